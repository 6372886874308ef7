//go:build release

package jsmodule

import _ "embed"

// Git ignores these files. Before a release build, write them with
//
//	go run ./cmd/tandem build --js -o internal/wasm/jsmodule/prebuilt
var (
	//go:embed prebuilt/tandem.wasm
	prebuiltWasm string
	//go:embed prebuilt/tandem_exec.js
	prebuiltExec string
)

func embedded() engine { return engine{[]byte(prebuiltWasm), []byte(prebuiltExec)} }
