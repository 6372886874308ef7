//go:build !amd64 && !arm64

package native

import "unsafe"

func enter(*byte, unsafe.Pointer) int32 { panic("no machine code is written for this processor") }
