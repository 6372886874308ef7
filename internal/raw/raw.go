// Package raw gives the memory of Go's values as bytes.
package raw

import "unsafe"

// Bytes returns the memory of a slice's elements, which must hold no pointers. It copies nothing.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}
