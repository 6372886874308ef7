// Package texel converts between the bytes of an image's texels and the values
// that a shader sees. Constant evaluation, the CPU device and the transfer of
// images to and from Go all round through it, so they agree.
package texel

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Value is the red, green, blue and alpha of a texel, each as the bits of a
// float32, an int32 or a uint32, as the format's Kind says.
type Value [4]uint32

// Floats returns the Value of a texel in a format whose Kind is Float.
func Floats(r, g, b, a float32) Value {
	return Value{math.Float32bits(r), math.Float32bits(g), math.Float32bits(b), math.Float32bits(a)}
}

// Float returns one channel of a texel in a format whose Kind is Float.
func (v Value) Float(channel int) float32 { return math.Float32frombits(v[channel]) }

// Decode reads the texel at the start of src. A colour that the format lacks is
// 0, and a missing alpha 1.
func Decode(f *tree.FormatInfo, src []byte) Value {
	v := Value{3: 1}
	if f.Encoding < tree.EncodingInt {
		v[3] = math.Float32bits(1)
	}
	var pending uint64 // bits read from src and not yet used
	held := 0
	for c, width := range f.Bits[:f.Channels] {
		for ; held < width; held += 8 {
			pending |= uint64(src[0]) << held
			src = src[1:]
		}
		v[c] = DecodeChannel(f.Encoding, width, uint32(pending&(1<<width-1)))
		pending >>= width
		held -= width
	}
	return v
}

// Encode writes v to the start of dst, clamped to the range of the format.
func Encode(f *tree.FormatInfo, dst []byte, v Value) {
	var pending uint64
	held := 0
	for c, width := range f.Bits[:f.Channels] {
		pending |= uint64(EncodeChannel(f.Encoding, width, v[c])) << held
		for held += width; held >= 8; held -= 8 {
			dst[0] = byte(pending)
			dst, pending = dst[1:], pending>>8
		}
	}
}

// DecodeChannel returns the value of a channel that is stored in width bits
// (OpenGL 4.6, section 2.3.5.1).
func DecodeChannel(e tree.Encoding, width int, stored uint32) uint32 {
	signed := int32(stored<<(32-width)) >> (32 - width)
	switch {
	case e == tree.EncodingUint || width == 32:
		return stored
	case e == tree.EncodingInt:
		return uint32(signed)
	case e == tree.EncodingUnorm:
		return math.Float32bits(float32(stored) / largest(width))
	case e == tree.EncodingSnorm:
		return math.Float32bits(max(float32(signed)/largest(width-1), -1))
	case width == 16:
		return math.Float32bits(FromHalf(uint16(stored)))
	}
	return math.Float32bits(widen(stored, width-5))
}

// EncodeChannel returns the width bits that store a channel's value (OpenGL 4.6,
// section 2.3.5.2).
func EncodeChannel(e tree.Encoding, width int, value uint32) uint32 {
	mask, x := uint32(1)<<width-1, math.Float32frombits(value)
	switch {
	case width == 32:
		return value
	case e == tree.EncodingUint:
		return min(value, mask)
	case e == tree.EncodingInt:
		return uint32(min(max(int32(value), ^int32(mask>>1)), int32(mask>>1))) & mask
	case e == tree.EncodingUnorm:
		return quantize(x, 0, largest(width))
	case e == tree.EncodingSnorm:
		return quantize(x, -1, largest(width-1)) & mask
	case width == 16:
		return uint32(ToHalf(float64(x)))
	}
	bits := narrow(float64(max(x, 0)), width-5)
	if x <= math.MaxFloat32 { // section 2.3.4.3: a finite value stays finite
		bits = min(bits, exponentMax<<(width-5)-1)
	}
	return bits
}

func largest(width int) float32 { return float32(uint32(1)<<width - 1) }

func quantize(x, low, scale float32) uint32 {
	if math.IsNaN(float64(x)) {
		return 0
	}
	return uint32(int32(math.RoundToEven(float64(float32(min(max(x, low), 1) * scale)))))
}
