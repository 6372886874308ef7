package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// access says which folders the program may use. They are absolute and free of
// symbolic links.
type access struct {
	cwd, temp          string
	readable, writable []string
}

func newAccess(p *Program, scratch string) (access, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return access{}, err
	}
	a := access{cwd: cwd, temp: filepath.Join(scratch, "tmp")}
	if err := os.Mkdir(a.temp, 0o700); err != nil {
		return a, err
	}
	if a.writable, err = realFolders(slices.Concat(p.Writable, testOutputs(p.Args), []string{a.temp})); err != nil {
		return a, err
	}
	a.readable, err = realFolders(slices.Concat(p.Readable, a.writable, []string{moduleRoot(cwd)}))
	return a, err
}

// testOutputs returns the folders in which go test expects coverage data.
func testOutputs(args []string) (folders []string) {
	for _, arg := range args {
		switch flag, path, _ := strings.Cut(arg, "="); flag {
		case "-test.gocoverdir":
			folders = append(folders, path)
		case "-test.coverprofile":
			folders = append(folders, filepath.Dir(path))
		}
	}
	return folders
}

// moduleRoot returns the nearest folder around dir that has a go.mod, or dir.
func moduleRoot(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, "go.mod")); err == nil {
			return at
		}
	}
	return dir
}

func realFolders(folders []string) (resolved []string, err error) {
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		if folder, err = filepath.Abs(folder); err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		if err != nil {
			return nil, fmt.Errorf("a folder that the program was to use: %w", err)
		}
		resolved = append(resolved, folder)
	}
	return resolved, nil
}

// allow returns the host's path for one of the program's, if it leads into
// one of the folders.
func allow(folders []string, guest string) (string, error) {
	path := hostPath(guest)
	if !filepath.IsAbs(path) {
		return "", fs.ErrPermission
	}
	target := resolveLinks(path)
	for _, folder := range folders {
		if relative, err := filepath.Rel(folder, target); err == nil && filepath.IsLocal(relative) {
			return path, nil
		}
	}
	return "", fs.ErrPermission
}

// resolveLinks follows the links in the part of path that exists. It returns ""
// for a link that leads nowhere, since writing there would make its target.
func resolveLinks(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) || parent == path {
		return ""
	}
	if parent = resolveLinks(parent); parent == "" {
		return ""
	}
	return filepath.Join(parent, filepath.Base(path))
}

// guestPath spells a host's absolute path as wasm programs do: C:\a is /C:/a.
func guestPath(host string) string {
	return "/" + strings.TrimPrefix(filepath.ToSlash(host), "/")
}

func hostPath(guest string) string {
	if runtime.GOOS == "windows" {
		guest = strings.TrimPrefix(guest, "/")
	}
	return filepath.Clean(filepath.FromSlash(guest))
}
