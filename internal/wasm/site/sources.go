package site

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

// sources says what a program is built from. Paths are absolute.
type sources struct {
	name    string          // of the main package's folder
	dir     string          // that folder
	static  string          // the folder of extra files, which need not exist
	folders map[string]bool // those to watch
	embeds  []string        // the go:embed patterns
}

// listed is what `go list` says of a package.
type listed struct {
	Dir, Name, ImportPath     string
	Standard, DepOnly         bool
	EmbedPatterns, EmbedFiles []string
	Module                    *module
	Error                     *struct{ Err string }
}

type module struct {
	Version, Dir string
	Replace      *module
}

// editable reports whether the package lies outside Go itself and the module cache.
func (l *listed) editable() bool {
	m := l.Module
	if m != nil && m.Replace != nil {
		m = m.Replace
	}
	return l.Dir != "" && !l.Standard && (m == nil || m.Version == "")
}

// sources lists the program's files. It succeeds for code that does not compile.
func (p *Program) sources(ctx context.Context) (*sources, error) {
	const fields = "-json=Dir,Name,ImportPath,Standard,DepOnly,EmbedPatterns,EmbedFiles,Module,Error"
	dir, pattern := p.target()
	output, err := toolchain.Go(ctx, dir,
		slices.Concat([]string{"list", "-e", "-deps", "-buildvcs=false", fields}, p.BuildFlags, []string{"--", pattern})...)
	if err != nil {
		return nil, err
	}
	src := &sources{folders: map[string]bool{}}
	var roots []listed
	for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if pkg.editable() {
			src.addPackage(&pkg)
		}
		if !pkg.DepOnly {
			roots = append(roots, pkg)
		}
	}
	if err := p.checkRoots(roots); err != nil {
		return nil, err
	}
	src.dir = roots[0].Dir
	src.name, src.static = filepath.Base(roots[0].Dir), filepath.Join(roots[0].Dir, "static")
	_ = filepath.WalkDir(src.static, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			src.folders[path] = true
		}
		return nil // compile reports what cannot be read.
	})
	return src, nil
}

func (p *Program) checkRoots(roots []listed) error {
	switch {
	case len(roots) != 1:
		return fmt.Errorf("%s matches %d packages: name one main package", p.Package, len(roots))
	case roots[0].Error != nil && !hasGoFiles(roots[0].Dir):
		return fmt.Errorf("%s: %s", p.Package, roots[0].Error.Err)
	case roots[0].Name != "main" && roots[0].Name != "":
		return fmt.Errorf("%s is package %s, and only a main package can run in a page", p.Package, roots[0].Name)
	}
	return nil
}

// hasGoFiles tells a package that does not compile yet from a folder that is none.
func hasGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir) // One that cannot be read has none.
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}

func (s *sources) addPackage(pkg *listed) {
	s.folders[pkg.Dir] = true
	if pkg.Module != nil && pkg.Module.Dir != "" {
		s.folders[pkg.Module.Dir] = true
	}
	for _, file := range pkg.EmbedFiles {
		s.folders[filepath.Dir(filepath.Join(pkg.Dir, file))] = true
	}
	for _, pattern := range pkg.EmbedPatterns {
		pattern = filepath.Join(pkg.Dir, strings.TrimPrefix(pattern, "all:"))
		s.embeds = append(s.embeds, pattern)
		s.folders[filepath.Dir(pattern)] = true // Its files may be missing just now.
	}
}

// dependsOn reports whether a change to the file can change the site.
func (s *sources) dependsOn(path string) bool {
	name := filepath.Base(path)
	switch {
	case isHidden(name) || strings.HasSuffix(name, "_test.go"):
		return false
	case slices.Contains([]string{".go", ".s", ".mod", ".sum", ".work"}, filepath.Ext(name)) || s.isStatic(path):
		return true
	}
	// A pattern that matches a folder embeds all that is in it.
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		for _, pattern := range s.embeds {
			if matched, _ := filepath.Match(pattern, path); matched || pattern == path {
				return true
			}
		}
	}
	return false
}

func (s *sources) isStatic(path string) bool {
	relative, err := filepath.Rel(s.static, path)
	return err == nil && filepath.IsLocal(relative)
}
