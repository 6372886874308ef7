package texel

import "math"

// The floats of 16, 11 and 10 bits share a five-bit exponent (OpenGL 4.6,
// section 2.3.4), and differ in the width of the mantissa and in having a sign.
const (
	exponentBias = 15
	exponentMax  = 31
	halfMantissa = 10
	halfSign     = 0x8000
)

// ToHalf returns the bits of the 16-bit float nearest to x, ties to even.
func ToHalf(x float64) uint16 {
	bits := uint16(narrow(math.Abs(x), halfMantissa))
	if math.Signbit(x) {
		bits |= halfSign
	}
	return bits
}

// FromHalf returns the value of a 16-bit float.
func FromHalf(bits uint16) float32 {
	x := widen(uint32(bits&^halfSign), halfMantissa)
	return math.Float32frombits(math.Float32bits(x) | uint32(bits&halfSign)<<16)
}

// narrow rounds x, which is not negative, to a float with so wide a mantissa.
func narrow(x float64, mantissa int) uint32 {
	infinity := uint32(exponentMax) << mantissa
	switch {
	case math.IsNaN(x):
		return infinity | 1<<(mantissa-1)
	case x >= 1<<(exponentBias+1):
		return infinity
	}
	exponent := max(int(math.Float64bits(x)>>52&0x7FF)-1023, 1-exponentBias)
	// The leading one of a normal number, and a carry from rounding, add to the exponent field.
	steps := uint32(math.RoundToEven(math.Ldexp(x, mantissa-exponent)))
	return uint32(exponent+exponentBias-1)<<mantissa + steps
}

func widen(bits uint32, mantissa int) float32 {
	exponent, fraction := bits>>mantissa, bits&(1<<mantissa-1)
	switch exponent {
	case 0:
		return float32(fraction) / float32(uint32(1)<<(exponentBias-1+mantissa))
	case exponentMax:
		exponent = 0xFF
	default:
		exponent += 127 - exponentBias
	}
	return math.Float32frombits(exponent<<23 | fraction<<(23-mantissa))
}
