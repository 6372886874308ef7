// Package jsmodule gives the files of Tandem's JavaScript module, for pages that
// have no Go of their own. `tandem build --js` writes them, and the playground
// is built on them.
//
// The script and its declarations are in module/. The WebAssembly that they call
// is the program wasm/internal/engine, which is built on first use and cached, or under
// the build tag "release" is embedded.
package jsmodule

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tandem-gpu/tandem/internal/atomicfile"
)

var (
	//go:embed module/tandem.js
	script []byte
	//go:embed module/tandem.d.ts
	declarations []byte
)

// The names of the files. Go's wasm_exec.js has to match the WebAssembly, so it
// has a name of its own, and cannot clash with that of another program.
const (
	scriptName = "tandem.js"
	wasmName   = "tandem.wasm"
	execName   = "tandem_exec.js"
)

// Files returns the module's files by name. If they have to be built, which needs
// the go command, it first calls building, unless that is nil.
func Files(ctx context.Context, building func()) (map[string][]byte, error) {
	e := embedded()
	if e.wasm == nil {
		from, err := findSource(ctx)
		if err != nil {
			return nil, err
		}
		if e, err = from.engine(ctx, building); err != nil {
			return nil, fmt.Errorf("building the JavaScript module: %w", err)
		}
	}
	return map[string][]byte{
		scriptName: bytes.Clone(script), "tandem.d.ts": bytes.Clone(declarations), wasmName: e.wasm, execName: e.exec,
	}, nil
}

// Write puts the module's files in dir. It replaces those of any version of the
// module, and no other file. building is as for Files.
func Write(ctx context.Context, dir string, building func()) error {
	files, err := Files(ctx, building)
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(filepath.Join(dir, scriptName)); !bytes.HasPrefix(old, []byte("// Tandem: ")) {
		for name := range files {
			path := filepath.Join(dir, name)
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists, and is not part of the module: choose another folder", path)
			}
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// The script goes first, so that an interrupted call can be repeated.
	err = atomicfile.WriteBytes(filepath.Join(dir, scriptName), script)
	for name, data := range files {
		if err == nil && name != scriptName {
			err = atomicfile.WriteBytes(filepath.Join(dir, name), data)
		}
	}
	return err
}
