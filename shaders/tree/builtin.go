package tree

import (
	"iter"
	"slices"
)

// Function identifies a built-in function. Its overloads share it.
type Function uint16

type definition struct {
	name    string // GLSL 4.60's
	class   FnClass
	action  Action
	traits  Traits
	outputs uint8 // if not 0, the arguments from this one on are Out
	op      Op
}

// FnClass is a kind of built-in function.
type FnClass uint8

// The classes.
const (
	ClassMath FnClass = iota // pure, as are the next four
	ClassBitCast
	ClassPack
	ClassUnpack
	ClassNoise
	ClassAtomic // on a buffer or shared memory
	ClassCounter
	ClassImageAtomic
	ClassImage // imageLoad and imageStore
	ClassImageQuery
	ClassTextureQuery
	ClassFetch
	ClassSample
	ClassGather
	ClassBarrier // waits for the workgroup
	ClassFence   // orders accesses to memory, and does not wait
	ClassSubgroupBarrier
	ClassVote
	ClassBallot
	ClassShuffle
	ClassQuad
	ClassCooperative // on a cooperative matrix
	ClassScan        // a subgroup's reductions too
	ClassDebug
	ClassTarget // a target language's own
)

// Action is what an atomic or image function does to memory, or how a subgroup combines values.
type Action uint8

// The actions.
const (
	NoAction Action = iota
	ActMul
	ActAdd
	ActMin
	ActMax
	ActAnd
	ActOr
	ActXor
	ActExchange
	ActCompSwap
	ActLoad
	ActStore
	ActSubtract
	ActIncrement
	ActDecrement
)

// String returns the word for a in the names of GLSL's functions.
func (a Action) String() string {
	return [...]string{"", "Mul", "Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap", "Load", "Store", "Subtract", "Increment", "Decrement"}[a]
}

// Operands counts the values that an atomic function takes beside the memory.
func (a Action) Operands() int {
	switch a {
	case ActLoad, ActIncrement, ActDecrement:
		return 0
	case ActCompSwap:
		return 2
	}
	return 1
}

// Traits tell apart the variants of a function.
type Traits uint16

// The traits of packing functions, of texture functions, and of subgroup functions.
const (
	Unorm Traits = 1 << iota
	Snorm
	Halves

	Proj
	Lod
	Grad
	Offset
	FourOffsets

	Inclusive
	Exclusive
	Clustered
	LowBits // a ballot as one integer
)

// Functions yields every built-in function.
func Functions() iter.Seq[Function] {
	return func(yield func(Function) bool) {
		for f := Function(1); int(f) < len(functions) && yield(f); f++ {
		}
	}
}

// FindFunction returns the first function of a class with this action and exactly these traits, or NoFunction.
func FindFunction(class FnClass, action Action, traits Traits) Function {
	return Function(max(0, slices.IndexFunc(functions, func(d definition) bool {
		return d.class == class && d.action == action && d.traits == traits
	})))
}

// String returns the function's name in GLSL.
func (f Function) String() string { return functions[f].name }

// Class returns the function's class.
func (f Function) Class() FnClass { return functions[f].class }

// Action returns the function's action, or NoAction.
func (f Function) Action() Action { return functions[f].action }

// Has reports whether the function has any of the traits.
func (f Function) Has(traits Traits) bool { return functions[f].traits&traits != 0 }

// Variant returns the function like f that gains some traits and loses others.
func (f Function) Variant(gain, lose Traits) Function {
	return FindFunction(f.Class(), f.Action(), functions[f].traits&^lose|gain)
}

// Comparison returns the operator that lessThan or one of its kin applies to each component, or "".
func (f Function) Comparison() Op { return functions[f].op }

// Direction says what f does with argument i: In if it only reads it. The memory
// of an atomic, and an image that is stored to, count as Out or InOut, though
// they are used in place and not copied.
func (f Function) Direction(i int) Direction {
	switch d := &functions[f]; {
	case d.outputs != 0 && i >= int(d.outputs), i == 0 && d.action == ActStore:
		return Out
	case i == 0 && d.action != ActLoad && f.in(ClassAtomic, ClassImageAtomic):
		return InOut
	}
	return In
}

func (f Function) in(first, last FnClass) bool { return first <= f.Class() && f.Class() <= last }

// Direction is that of b's function.
func (b *Builtin) Direction(i int) Direction { return b.Fn.Direction(i) }

// IsPure reports whether b only computes from its arguments.
func (b *Builtin) IsPure() bool { return b.Fn.in(ClassMath, ClassNoise) }

// IsAtomic reports whether b operates atomically on the memory, counter or image
// that is its first argument.
func (b *Builtin) IsAtomic() bool { return b.Fn.in(ClassAtomic, ClassImageAtomic) }

// IsImage reports whether b's first argument is an image.
func (b *Builtin) IsImage() bool { return b.Fn.in(ClassImageAtomic, ClassImageQuery) }

// IsTexture reports whether b's first argument is a texture.
func (b *Builtin) IsTexture() bool { return b.Fn.in(ClassTextureQuery, ClassGather) }

// IsBarrier reports whether b waits for the other invocations of the workgroup.
func (b *Builtin) IsBarrier() bool { return b.Fn.Class() == ClassBarrier }

// IsFence reports whether b orders accesses to memory without waiting.
func (b *Builtin) IsFence() bool { return b.Fn.Class() == ClassFence }

// IsSubgroup reports whether b involves the other invocations of the subgroup.
func (b *Builtin) IsSubgroup() bool { return b.Fn.in(ClassSubgroupBarrier, ClassScan) }
