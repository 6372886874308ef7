package eval

import (
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Func computes a Step on bits that are as in tree.Const. It ignores the operands
// that the step does not have.
type Func func(a, b, c uint64) uint64

// Func returns the function of the step, or nil if there is no such step.
func (s Step) Func() Func {
	switch {
	case s.Name == "convert":
		return conversion(s.Kind, s.Result)
	case s.Name == "select":
		return func(a, b, c uint64) uint64 { return a ^ (a^b)&-c }
	case strings.HasPrefix(s.Name, "to"):
		return channel(s.Name[2:], texel.EncodeChannel)
	case strings.HasPrefix(s.Name, "from"):
		return channel(s.Name[4:], texel.DecodeChannel)
	case s.Kind.IsFloat():
		return floatStep(s.Name, s.Kind)
	}
	return integerStep(s.Name, s.Kind)
}

// ToFloat returns the value of a scalar of any kind.
func ToFloat(k tree.Kind, bits uint64) float64 {
	switch {
	case k == tree.Float:
		return float64(math.Float32frombits(uint32(bits)))
	case k == tree.Double:
		return math.Float64frombits(bits)
	case k == tree.Half:
		return float64(texel.FromHalf(uint16(bits)))
	case k.IsSigned():
		return float64(ToInt(k, bits))
	}
	return float64(bits)
}

// FromFloat returns the bits of x as a scalar of any kind: the nearest float, or
// x without its fraction and clamped to the range of an integer.
func FromFloat(k tree.Kind, x float64) uint64 {
	switch {
	case k == tree.Float:
		return uint64(math.Float32bits(float32(x)))
	case k == tree.Double:
		return math.Float64bits(x)
	case k == tree.Half:
		return uint64(texel.ToHalf(x))
	case k == tree.Bool:
		return flag(x != 0)
	case math.IsNaN(x):
		return 0
	}
	all := mask(k)
	if k.IsUnsigned() {
		if x >= float64(all) {
			return all
		}
		return uint64(max(x, 0))
	}
	if x >= float64(all>>1) {
		return all >> 1
	}
	return uint64(int64(max(x, -float64(all>>1)-1))) & all
}

// ToInt returns the value of an integer or bool, with its sign if its kind has one.
func ToInt(k tree.Kind, bits uint64) int64 {
	if !k.IsSigned() {
		return int64(bits)
	}
	spare := 64 - 8*k.Size()
	return int64(bits<<spare) >> spare
}

func mask(k tree.Kind) uint64 { return math.MaxUint64 >> (64 - 8*k.Size()) }

func flag(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func conversion(from, to tree.Kind) Func {
	switch {
	case from == tree.Int64 && to == tree.Float: // by way of a double it would be rounded twice
		return func(a, _, _ uint64) uint64 { return uint64(math.Float32bits(float32(int64(a)))) }
	case from == tree.Uint64 && to == tree.Float:
		return func(a, _, _ uint64) uint64 { return uint64(math.Float32bits(float32(a))) }
	case from.IsFloat() && to.IsInteger():
		// WGSL, "Floating Point Conversion": the result is a value that both types hold.
		below := func(limit float64) float64 { return ToFloat(from, FromFloat(from, limit)-1) }
		low, high := -below(math.Inf(1)), below(float64(FromFloat(to, math.Inf(1)))+1)
		return func(a, _, _ uint64) uint64 { return FromFloat(to, min(max(ToFloat(from, a), low), high)) }
	case from.IsFloat() || to.IsFloat() || to == tree.Bool:
		return func(a, _, _ uint64) uint64 { return FromFloat(to, ToFloat(from, a)) }
	}
	all := mask(to)
	return func(a, _, _ uint64) uint64 { return uint64(ToInt(from, a)) & all }
}

// channel converts one component for a packing function; see codec.
func channel(name string, convert func(tree.Encoding, int, uint32) uint32) Func {
	encoding, width := tree.EncodingFloat, 16
	switch name[0] {
	case 'U':
		encoding = tree.EncodingUnorm
	case 'S':
		encoding = tree.EncodingSnorm
	}
	if strings.HasSuffix(name, "8") {
		width = 8
	}
	return func(a, _, _ uint64) uint64 { return uint64(convert(encoding, width, uint32(a))) }
}

// An ordering is how two scalars compare; a comparison accepts a set of them.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

func accepted(comparison string) int {
	switch comparison {
	case "<":
		return less
	case "<=":
		return less | equal
	case "==":
		return equal
	case ">=":
		return greater | equal
	case ">":
		return greater
	case "!=":
		return less | greater | unordered
	}
	return 0
}

func ordering[T uint64 | float64](a, b T) int {
	switch {
	case a < b:
		return less
	case a == b:
		return equal
	case a > b:
		return greater
	}
	return unordered
}

// StepOf returns the Step.Name by which an action combines two values, or "".
func StepOf(action tree.Action) string {
	return [...]string{
		tree.ActMul: "*", tree.ActAdd: "+", tree.ActSubtract: "-", tree.ActMin: "min", tree.ActMax: "max",
		tree.ActAnd: "&", tree.ActOr: "|", tree.ActXor: "^", tree.ActDecrement: "",
	}[action]
}

// Identity returns the value with which an action leaves its other operand as it is.
func Identity(action tree.Action, k tree.Kind) uint64 {
	switch action {
	case tree.ActMul:
		return FromFloat(k, 1)
	case tree.ActAnd:
		if k == tree.Bool {
			return 1
		}
		return mask(k)
	case tree.ActMin:
		return FromFloat(k, math.Inf(1))
	case tree.ActMax:
		return FromFloat(k, math.Inf(-1))
	}
	return 0
}
