//go:build amd64 || arm64

package native

import "unsafe"

//go:noescape
func enter(code *byte, state unsafe.Pointer) int32
