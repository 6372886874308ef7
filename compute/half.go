package compute

import (
	"math"
	"reflect"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/internal/host"
)

// Half is the bits of a 16-bit float, which is GLSL's float16_t. It can be the element of
// a Buffer, a field of one, or the value of a uniform. Half(1) is not 1.0: use ToHalf.
type Half uint16

func init() { host.HalfType = reflect.TypeFor[Half]() }

// ToHalf returns the Half nearest to x, and of two the even one. From 65520 on that is an infinity.
func ToHalf(x float32) Half {
	bits := math.Float32bits(x)
	size := bits &^ (1 << 31)
	h := min((size-0x38000000+0xfff+size>>13&1)>>13, 0x7c00)
	if size < 0x38800000 { // beside 0.5, a float's last bit is worth a denormal half's
		h = math.Float32bits(math.Float32frombits(size)+0.5) & 0x7ff
	}
	if size > 0x7f800000 {
		h = 0x7e00
	}
	return Half(h | bits>>16&0x8000)
}

// Float32 returns the value of h, which is exact.
func (h Half) Float32() float32 {
	bits := uint32(h&0x7fff)<<13 + 0x38000000
	if h&0x7c00 == 0 {
		bits = math.Float32bits(float32(h&0x3ff) * 0x1p-24)
	}
	if h&0x7c00 == 0x7c00 {
		bits += 0x38000000
	}
	return math.Float32frombits(bits | uint32(h&0x8000)<<16)
}

// String returns the value of h in decimal.
func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', -1, 32) }

// ToHalves converts floats as ToHalf does. Like copy, it stops at the end of the shorter slice, and returns the count.
func ToHalves(dst []Half, src []float32) int {
	n := min(len(dst), len(src))
	for i, x := range src[:n] {
		dst[i] = ToHalf(x)
	}
	return n
}

// FromHalves converts halves to floats. Like copy, it stops at the end of the shorter slice, and returns the count.
func FromHalves(dst []float32, src []Half) int {
	n := min(len(dst), len(src))
	for i, h := range src[:n] {
		dst[i] = h.Float32()
	}
	return n
}
