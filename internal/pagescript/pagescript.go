// Package pagescript turns the WebGPU backend's script into a module that a page can
// load, for pages whose content security policy forbids evaluating text.
//
// The script replays its program's commands, so the two must be of one version. The
// module is therefore cut from the program itself, and leaves its function in a global
// that is named after the text. Programs of several versions can then share a page.
package pagescript

import (
	"bytes"
	"strconv"
)

// File is the module's name in a site.
const File = "tandem_gpu.js"

// The script's first and last words.
const first, last = "// Tandem's WebGPU script:", "// End of Tandem's WebGPU script."

// Module returns the module of a WebAssembly program, as Go's linker wrote that. It
// is empty if the program has no WebGPU backend.
func Module(program []byte) []byte {
	for {
		end := bytes.Index(program, []byte(last))
		if end < 0 {
			return []byte{}
		}
		// A program that links this function holds the two constants by themselves too.
		if start := bytes.LastIndex(program[:end], []byte(first)); start >= 0 {
			if script := string(program[start : end+len(last)]); bytes.Contains(program[start:end], []byte("\nexport function attach(")) {
				return []byte(script + "\nglobalThis." + Global(script) + " = attach;\n")
			}
		}
		program = program[end+len(last):]
	}
}

// Global returns the name under which the module of a script leaves its function.
// Line ends do not count.
func Global(script string) string {
	hash := uint64(14695981039346656037) // FNV-1a
	for _, c := range []byte(script) {
		if c != '\r' && c != '\n' {
			hash = (hash ^ uint64(c)) * 1099511628211
		}
	}
	return "tandemScript_" + strconv.FormatUint(hash, 36)
}
