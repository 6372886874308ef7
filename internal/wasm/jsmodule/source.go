package jsmodule

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/tandem-gpu/tandem/internal/pagescript"
	"github.com/tandem-gpu/tandem/internal/wasm/site"
	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

const (
	modulePath = "github.com/tandem-gpu/tandem"
	engineDir  = "wasm/internal/engine"
)

// An engine is the WebAssembly, and one module of the scripts that must match it: that of
// the Go release that built it, and the WebGPU backend's.
type engine struct{ wasm, exec []byte }

// A source is the code that the running program was built from: a version in the
// module cache, or else a checkout.
type source struct {
	version  string // as PATH@VERSION
	checkout string // its root
}

func findSource(ctx context.Context) (source, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		if version := publishedVersion(info); version != "" {
			return source{version: version}, nil
		}
	}
	// The compiler recorded where this file is, unless it was told to trim paths.
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		if root := filepath.Join(file, "..", "..", "..", ".."); hasEngine(root) {
			return source{checkout: root}, nil
		}
	}
	if root, err := toolchain.Go(ctx, "", "list", "-m", "-f", "{{.Dir}}", modulePath); err == nil && hasEngine(root) {
		return source{checkout: root}, nil
	}
	return source{}, errors.New("this is a development build, and the checkout that it was built from is not at hand: " +
		"run it in a checkout, or use the command from a release archive")
}

func hasEngine(root string) bool {
	_, err := os.Stat(filepath.Join(root, engineDir))
	return err == nil
}

// publishedVersion returns "" unless Tandem came from the module cache. Only then
// does it have a checksum; a build in a checkout has a version too.
func publishedVersion(info *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path != modulePath {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if m.Sum != "" {
			return m.Path + "@" + m.Version
		}
	}
	return ""
}

func (s source) engine(ctx context.Context, building func()) (engine, error) {
	slot, stamp, err := s.identify(ctx)
	if err != nil {
		return engine{}, err
	}
	file := cacheFile(slot)
	if e, ok := loadEngine(file, stamp); ok {
		return e, nil
	}
	if building != nil {
		building()
	}
	e, err := s.build(ctx)
	if err == nil {
		_ = saveEngine(file, stamp, e) // Without a cache the next start only takes longer.
	}
	return e, err
}

// identify gives the source's place in the cache, and a stamp that changes when
// its code does. A checkout keeps one place, so that edits do not fill the disk.
func (s source) identify(ctx context.Context) (slot, stamp string, err error) {
	if s.version != "" {
		return s.version, s.version, nil
	}
	const inputs = `{{if not .Standard}}{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$dir}}/{{.}}
{{end}}{{end}}`
	list, err := toolchain.Go(ctx, filepath.Join(s.checkout, engineDir), "list", "-deps", "-buildvcs=false", "-f", inputs)
	if err != nil {
		return "", "", err
	}
	sum := sha256.New()
	for _, path := range strings.FieldsFunc(list, func(r rune) bool { return r == '\n' }) {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", "", err
		}
		fmt.Fprintf(sum, "%s %d %s", path, len(text), text)
	}
	return s.checkout, fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (s source) build(ctx context.Context) (engine, error) {
	scratch, err := os.MkdirTemp("", "tandem-module-")
	if err != nil {
		return engine{}, err
	}
	defer os.RemoveAll(scratch)
	root := s.checkout
	if s.version != "" {
		if root, err = download(ctx, scratch, s.version); err != nil {
			return engine{}, err
		}
	}
	// The user's GOFLAGS may ask for a vendor folder, which Tandem does not have.
	program := site.Program{Package: filepath.Join(root, engineDir), BuildFlags: []string{"-mod=readonly"}}
	if err := program.Build(ctx, scratch); err != nil {
		return engine{}, err
	}
	wasm, wasmErr := os.ReadFile(filepath.Join(scratch, "main.wasm"))
	exec, execErr := os.ReadFile(filepath.Join(scratch, "wasm_exec.js"))
	gpu, gpuErr := os.ReadFile(filepath.Join(scratch, pagescript.File))
	return engine{wasm, append(exec, gpu...)}, errors.Join(wasmErr, execErr, gpuErr)
}

// download returns a version's folder in the module cache, and fetches it if it
// has been cleaned away. dir is outside any module, so that no go.sum changes.
func download(ctx context.Context, dir, version string) (string, error) {
	output, err := toolchain.Go(ctx, dir, "mod", "download", "-json", version)
	var module struct{ Dir string }
	if err == nil {
		err = json.Unmarshal([]byte(output), &module)
	}
	if err != nil {
		return "", fmt.Errorf("the source is not at hand; try `go mod download %s`: %w", version, err)
	}
	return module.Dir, nil
}
