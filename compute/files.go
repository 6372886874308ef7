package compute

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tandem-gpu/tandem/compute/internal/sources"
)

// systemFiles opens the system's files by any path, absolute ones and ".." too.
type systemFiles struct{}

func (systemFiles) Open(name string) (fs.File, error) { return os.Open(filepath.FromSlash(name)) }

// load reads a shader's file, looking in the search path if it is not where its
// name says, and names the shader after the place where it was found.
func (c *compileConfig) load(name string) (string, error) {
	if isNil(c.files) {
		return "", errorf(ErrLoad, "cannot read %s: the file system is nil", name)
	}
	if strings.Contains(name, "\n") && strings.Contains(name, "{") {
		return "", errorf(ErrLoad, "the shader's file name looks like GLSL source; give source to Compile")
	}
	places := []string{path.Clean(name)}
	if !path.IsAbs(name) {
		for _, dir := range c.dirs {
			places = append(places, path.Join(dir, name))
		}
	}
	for _, place := range places {
		source, err := sources.Read(c.files, place)
		if err == nil {
			c.name = place
			return source, nil
		}
		if runtime.GOOS == "js" && errors.Is(err, errors.ErrUnsupported) {
			return "", errorf(ErrLoad, "cannot read %s: a page has no files; embed the shader with //go:embed, and use Compile or CompileFS", name)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return "", errorf(ErrLoad, "cannot read the shader: %w", err)
		}
	}
	return "", errorf(ErrLoad, "shader %s: %w; tried %s", name, fs.ErrNotExist, strings.Join(places, ", "))
}

// isFileName reports whether what was given as source is rather the name of a
// file: one line that has an extension, and no function.
func isFileName(source string) bool {
	return !strings.ContainsAny(source, "\n{;#") && len(path.Ext(source)) > 1
}

// cacheOff is the value of TANDEM_CACHE that turns the disk cache off.
const cacheOff = "off"

// CacheDir keeps the driver's program binaries in a folder, in place of the one
// that TANDEM_CACHE names, or else "tandem" in the user's cache folder. Only
// OpenGL has such binaries.
func CacheDir(dir string) OpenOption { return func(c *openConfig) { c.cacheDir = dir } }

// NoDiskCache keeps nothing on disk, as does TANDEM_CACHE=off.
func NoDiskCache() OpenOption { return CacheDir(cacheOff) }

// cacheFolder returns the disk cache's folder, or "" if there is none.
func (c *openConfig) cacheFolder() string {
	dir := cmp.Or(c.cacheDir, os.Getenv("TANDEM_CACHE"))
	if dir == cacheOff || runtime.GOOS == "js" {
		return ""
	}
	if base, err := os.UserCacheDir(); dir == "" && err == nil {
		return filepath.Join(base, "tandem")
	}
	return dir
}
