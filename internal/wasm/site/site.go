// Package site turns a Go main package into a web page: once, into a folder, for
// `tandem build`, or at every change, on loopback, for `tandem serve`.
//
// A site is main.wasm, Go's wasm_exec.js, the WebGPU backend's module, program.json
// and the files in page/.
// The files of a folder "static" in the package are added, and replace ours.
package site

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/internal/atomicfile"
	"github.com/tandem-gpu/tandem/internal/pagescript"
	"github.com/tandem-gpu/tandem/internal/wasm/shrink"
	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

//go:embed page
var pageFiles embed.FS

// A Program is a Go main package, and how its page runs it.
type Program struct {
	// Package is an import path, a folder or a Go file, as for go build.
	Package string
	// BuildFlags are passed to go build, such as -tags=fast.
	BuildFlags []string
	// Args are the program's arguments, without its name.
	Args []string
	// Env is its whole environment: nothing of the host's reaches a page. If it
	// sets TANDEM_DASH, the program joins the dashboard hub at that URL.
	Env map[string]string
	// Token, if set, makes a Server tell TANDEM_DASH, which holds the hub's token,
	// only to a page that is opened with ?token=Token.
	Token string
}

// files holds a site's contents by slash-separated name.
type files map[string][]byte

// manifestName is the file that tells the loader how to run the program.
const manifestName = "program.json"

// generator marks a folder as one that Build may overwrite.
const generator = "tandem"

type manifest struct {
	Generator string            `json:"generator"`
	Name      string            `json:"name"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Version   string            `json:"version,omitempty"` // set only by a live server
}

// releaseFlags make a site's program small. The shader compiler is half of it,
// and runs only when a kernel is compiled, so it does without inlining.
var releaseFlags = []string{"-trimpath", "-ldflags=-s -w", "-gcflags=github.com/tandem-gpu/tandem/shaders/...=-l"}

// Build writes a static site for the program into dir. It overwrites files only
// in a folder that it wrote before.
func (p *Program) Build(ctx context.Context, dir string) error {
	src, err := p.sources(ctx)
	if err != nil {
		return err
	}
	if absolute, err := filepath.Abs(dir); err == nil && src.isStatic(absolute) {
		return fmt.Errorf("%s is in the package's static folder, which is copied into the site: choose another", dir)
	}
	site, err := p.compile(ctx, src, releaseFlags...)
	if err != nil {
		return err
	}
	site["main.wasm"] = shrink.Module(site["main.wasm"])
	site[manifestName] = p.manifest(src.name, "")
	if err := checkOverwrite(dir, site); err != nil {
		return err
	}
	// The manifest goes first, so that an interrupted build can be repeated.
	if err := save(dir, manifestName, site[manifestName]); err != nil {
		return err
	}
	delete(site, manifestName)
	for name, data := range site {
		if err := save(dir, name, data); err != nil {
			return err
		}
	}
	return nil
}

func save(dir, name string, data []byte) error {
	path := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data)
}

func checkOverwrite(dir string, site files) error {
	var old manifest
	data, _ := os.ReadFile(filepath.Join(dir, manifestName))
	if json.Unmarshal(data, &old) == nil && old.Generator == generator {
		return nil
	}
	for name := range site {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, and tandem did not write it: choose another folder, or move it into the package's static folder", path)
		}
	}
	return nil
}

func (p *Program) manifest(name, version string) []byte {
	data, _ := json.MarshalIndent(manifest{generator, name, p.Args, p.Env, version}, "", "  ") // Strings always marshal.
	return append(data, '\n')
}

// compile returns all of a site but its manifest.
func (p *Program) compile(ctx context.Context, src *sources, flags ...string) (files, error) {
	scratch, err := os.MkdirTemp("", "tandem-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "main.wasm")
	target, err := p.withHubClient(ctx, src, scratch)
	if err != nil {
		return nil, err
	}
	dir, _ := p.target()
	args := slices.Concat([]string{"build", "-buildvcs=false", "-o", binary}, flags, p.BuildFlags, target)
	if _, err := toolchain.Go(ctx, dir, args...); err != nil {
		return nil, err
	}
	site := ownFiles()
	if site["wasm_exec.js"], err = toolchain.ExecScript(ctx, dir); err != nil {
		return nil, err
	}
	if err := site.addStatic(src.static); err != nil {
		return nil, fmt.Errorf("reading %s: %w", src.static, err)
	}
	site["main.wasm"], err = os.ReadFile(binary)
	site[pagescript.File] = pagescript.Module(site["main.wasm"])
	return site, err
}

// target says where to run the go command, and on what. A folder is entered, so
// that it may belong to another module than the working directory.
func (p *Program) target() (dir, pattern string) {
	if info, err := os.Stat(p.Package); err == nil && info.IsDir() {
		return p.Package, "."
	}
	return "", p.Package
}

// ownFiles returns the page and its loader.
func ownFiles() files {
	site := files{}
	page, _ := fs.Sub(pageFiles, "page") // Embedded files are always there.
	_ = site.add(page)
	return site
}

// addStatic copies the user's folder, if it exists. A link that leads out of it
// is an error, since what it names would be published.
func (f files) addStatic(dir string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	return f.add(root.FS())
}

// add copies a folder, but not the hidden files in it.
func (f files) add(folder fs.FS) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !isHidden(entry.Name()) && !entry.IsDir():
			if f[name], err = fs.ReadFile(folder, name); err != nil && entry.Type() == fs.ModeSymlink {
				return fmt.Errorf("%s is a link, but no relative one to a file in this folder; put a copy in its place", name)
			}
		}
		return err
	})
}

// isHidden reports dot files, and the backups and locks of editors.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~")
}
