//go:build !cgo || darwin

package differential

import "testing"

// reference returns the CPU device, which is checked against Mesa where there is OpenGL.
func reference(t *testing.T) executor { return onDevice(t, "cpu") }
