package array

import (
	"fmt"
	"math"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Element is what an array can hold.
type Element interface{ Float | Integer | complex64 }

// Float is a real element with a fraction.
type Float interface {
	float32 | float64 | compute.Half
}

// Integer is a whole element.
type Integer interface {
	Index | int8 | int16 | uint8 | uint16
}

// Index is an element that can hold any position in an array.
type Index interface {
	int32 | int64 | uint32 | uint64
}

// A kind is an element as the kernels see it: an Element, or a vector that holds a partial result.
type kind struct {
	scalar  tree.Kind
	lanes   int
	complex bool
}

func scalarKind(k tree.Kind) kind { return kind{scalar: k, lanes: 1} }

var (
	kindInt     = scalarKind(tree.Int)
	kindUint    = scalarKind(tree.Uint)
	kindFloat   = scalarKind(tree.Float)
	kindDouble  = scalarKind(tree.Double)
	kindComplex = kind{tree.Float, 2, true}
)

func kindOf[T Element]() kind {
	switch any(T(0)).(type) {
	case float32:
		return kindFloat
	case float64:
		return kindDouble
	case compute.Half:
		return scalarKind(tree.Half)
	case int8:
		return scalarKind(tree.Int8)
	case int16:
		return scalarKind(tree.Int16)
	case int32:
		return kindInt
	case int64:
		return scalarKind(tree.Int64)
	case uint8:
		return scalarKind(tree.Uint8)
	case uint16:
		return scalarKind(tree.Uint16)
	case uint32:
		return kindUint
	case uint64:
		return scalarKind(tree.Uint64)
	}
	return kindComplex
}

// glsl returns the type's name in a shader.
func (k kind) glsl() string { return tree.VectorOf(k.scalar, k.lanes).String() }

// size is in bytes.
func (k kind) size() int { return k.scalar.Size() * k.lanes }

// times returns the vector of n of k's scalars.
func (k kind) times(n int) kind { return kind{scalar: k.scalar, lanes: n} }

// value returns the kind that k is computed in. A small unsigned integer becomes an int, as in C, so that x - 128 can be negative.
func (k kind) value() kind {
	switch {
	case k.scalar == tree.Half:
		return kindFloat
	case k.scalar.IsInteger() && k.size() < 4:
		return kindInt
	}
	return k
}

// bits returns a kind of the same size whose loads and stores change no bit, and which no device emulates if it can be helped.
func (k kind) bits() kind {
	switch k.size() {
	case 1:
		return scalarKind(tree.Uint8)
	case 2:
		return scalarKind(tree.Uint16)
	}
	return kindUint.times(k.size() / 4)
}

// bounds returns the least and the greatest of an integer kind.
func (k kind) bounds() (least int64, greatest uint64) {
	greatest = math.MaxUint64 >> (64 - 8*k.size())
	if k.scalar.IsSigned() {
		return ^int64(greatest >> 1), greatest >> 1
	}
	return 0, greatest
}

// convert returns GLSL that makes a k of a variable. Integers wrap round, and a float that does not fit becomes the nearest integer that does.
func (k kind) convert(variable string, from kind) string {
	switch {
	case k.glsl() == from.glsl():
		return variable
	case k.complex:
		return "vec2(float(" + variable + "), 0.0)"
	case from.scalar.IsFloat() && k.scalar.IsInteger():
		least, greatest := k.bounds()
		return fmt.Sprintf("isnan(%s) ? %s(0) : %[1]s >= %.1[3]f ? %[4]s : %[1]s <= %[5]d.0 ? %[6]s : %[2]s(%[1]s)", variable, k.glsl(),
			float64(greatest)+1, constantText(tree.ScalarOf(k.scalar), []uint64{greatest}),
			least, constantText(tree.ScalarOf(k.scalar), []uint64{choose(least < 0, greatest+1, 0)}))
	}
	return k.glsl() + "(" + variable + ")"
}
