package eval

import (
	"encoding/binary"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Load returns the bits of the little-endian scalar of 1, 2, 4 or 8 bytes at the
// start of b. All that reads a scalar from a buffer's bytes starts here.
func Load(b []byte, size int) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

// Store is the inverse of Load.
func Store(b []byte, size int, bits uint64) {
	for i := range b[:size] {
		b[i] = byte(bits >> (8 * i))
	}
}

// GoValue returns a scalar exactly, as a bool, int64, uint64, float32 or float64.
func GoValue(k tree.Kind, bits uint64) any {
	switch {
	case k == tree.Bool:
		return bits != 0
	case k == tree.Double:
		return ToFloat(k, bits)
	case k.IsFloat():
		return float32(ToFloat(k, bits))
	case k.IsSigned():
		return ToInt(k, bits)
	}
	return bits
}
