// Package headless adds the device "browser": WebGPU in a headless Chromium, used
// from a native program. It shows what a shader will do in a web page, without a
// WebAssembly build.
//
//	import _ "github.com/tandem-gpu/tandem/backend_wgpu/headless"
//
//	dev, err := compute.Open(ctx, compute.Select("browser"))
//
// The backend's logic and its script are those of a Go program in a page. Only the
// way between them differs: a WebSocket on the loopback interface.
//
// Each open device has a browser of its own, which ends when the device is closed
// or the program ends. Only a selector that names the backend starts one. In a wasm
// program the package is empty.
package headless
