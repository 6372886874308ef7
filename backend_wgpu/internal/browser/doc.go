// Package browser is the binding to a browser's WebGPU, navigator.gpu.
//
// A call through syscall/js costs about ten times what WebGPU takes to encode a
// dispatch. So the logic's commands cross as bytes, and replay.js, which is
// part of the program, reads them straight from WebAssembly's memory.
//
// The parts that need no syscall/js build everywhere. Package headless uses them
// to drive the same script from outside the browser.
package browser

import _ "embed"

// Script is replay.js.
//
//go:embed replay.js
var Script string
