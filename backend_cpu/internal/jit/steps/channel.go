package steps

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// codecs holds the conversions of the packing functions, by the names that follow "to" and "from" in their steps.
var codecs = map[string]struct {
	encoding tree.Encoding
	width    int
}{
	"Unorm8": {tree.EncodingUnorm, 8}, "Unorm16": {tree.EncodingUnorm, 16},
	"Snorm8": {tree.EncodingSnorm, 8}, "Snorm16": {tree.EncodingSnorm, 16}, "Half16": {tree.EncodingFloat, 16},
}

// Decode is texel.DecodeChannel.
func (m Machine) Decode(e tree.Encoding, width int, stored flow.Value) flow.Value {
	r := real{words: words{m.B}}
	signed, largest := integer{r.words, uint32(width), true}.extend(stored), uint32(1)<<width-1
	// A reciprocal in two floats is within 2⁻⁴⁷, and no quotient of these is within 2⁻⁴¹ of a tie.
	over := func(x flow.Value, divisor uint32) flow.Value {
		x, reciprocal := r.Op(lir.ToFloat, x), 1/float64(divisor)
		return r.fma(x, r.number(reciprocal), r.mul(x, r.number(reciprocal-float64(float32(reciprocal)))))
	}
	switch {
	case e == tree.EncodingUint || width == 32:
		return stored
	case e == tree.EncodingInt:
		return signed
	case e == tree.EncodingUnorm:
		return over(stored, largest)
	case e == tree.EncodingSnorm:
		return r.Op(lir.GreaterF, over(signed, largest/2), r.number(-1))
	}
	return r.Op(lir.FromHalf, r.With(lir.Shl, stored, uint32(max(15-width, 0))))
}

// Encode is texel.EncodeChannel, but for floats of fewer than 16 bits.
func (m Machine) Encode(e tree.Encoding, width int, x flow.Value) flow.Value {
	r, largest := real{words: words{m.B}}, uint32(1)<<width-1
	quantize := func(x flow.Value, low float64, scale uint32) flow.Value {
		x = r.Op(lir.LesserF, r.Op(lir.GreaterF, x, r.number(low)), r.number(1))
		return r.Op(lir.ToInt, r.Op(lir.Nearest, r.mul(x, r.number(float64(scale)))))
	}
	switch {
	case width == 32:
		return x
	case e == tree.EncodingUint:
		return r.With(lir.MinU, x, largest)
	case e == tree.EncodingInt:
		return r.With(lir.And, r.With(lir.Min, r.With(lir.Max, x, ^(largest/2)), largest/2), largest)
	case e == tree.EncodingUnorm:
		return quantize(x, 0, largest)
	case e == tree.EncodingSnorm:
		return r.With(lir.And, quantize(r.and(x, r.equal(x, x)), -1, largest/2), largest)
	}
	const quietNaN = 0x7E00 // it is an integer now, so its bits count
	return r.choose(r.equal(x, x), r.Op(lir.ToHalf, x), r.With(lir.Or, r.With(lir.Shr, r.signOf(x), 16), quietNaN))
}
