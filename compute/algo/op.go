package algo

import (
	"math"

	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// An Op combines two elements, for a reduction or a scan.
type Op struct {
	// Expr is a GLSL expression of a and b, which have the elements' type, as in "a ^ b".
	// It must be associative. It need not be commutative: a comes before b in the buffer.
	Expr string
	// Identity is the value that leaves the other operand as it is. For integers it is
	// a whole number, or an infinity, which stands for the type's least or greatest.
	Identity float64
}

// The usual operators. Integers wrap around. OpMin and OpMax are Go's min and max: for
// floats a NaN wins, and -0 is less than +0.
var (
	OpAdd = Op{"a + b", 0}
	OpMul = Op{"a * b", 1}
	OpMin = Op{"min(a, b)", math.Inf(1)}
	OpMax = Op{"max(a, b)", math.Inf(-1)}
)

// An operator is an Op that has been checked for elements of type T.
type operator[T Number] struct {
	user, function     string
	identity           T
	commutes           bool
	adds, addsIntegers bool
}

func operatorOf[T Number](j *job.Job, op Op) operator[T] {
	scalar := glslType[T]()
	o := operator[T]{function: "expression", identity: identityOf[T](j, op.Identity)}
	o.user = j.Function(scalar, []string{scalar + " a", scalar + " b"}, op.Expr)
	traits := job.TraitsOf(op.Expr)
	o.commutes, o.adds = traits.Commutes, traits.Adds && o.identity == 0
	o.addsIntegers = o.adds && scalar != "float"
	if scalar == "float" && traits.OnFloats != "" {
		o.function = traits.OnFloats
	}
	return o
}

// rangeOf returns the least and the greatest value of T.
func rangeOf[T Number]() (least, greatest float64) {
	switch glslType[T]() {
	case "int":
		return math.MinInt32, math.MaxInt32
	case "uint":
		return 0, math.MaxUint32
	}
	return math.Inf(-1), math.Inf(1)
}

func identityOf[T Number](j *job.Job, value float64) T {
	least, greatest := rangeOf[T]()
	if math.IsInf(value, 0) {
		value = choose(value < 0, least, greatest)
	}
	j.Require(choose(glslType[T]() == "float", job.FitsFloat32(value), value == math.Trunc(value) && least <= value && value <= greatest),
		"the Op's Identity, %v, is not a value of %T", value, T(0))
	return T(value)
}

// kernel returns a kernel that includes operator.glsl.
func (o operator[T]) kernel(j *job.Job, file string) job.Kernel {
	scalar := glslType[T]()
	return job.Kernel{File: file, User: o.user, Threads: j.Team(), Macros: job.Macros{"T": scalar, "T4": vectorOf(scalar), "OPERATE": o.function, "QUADS": j.Quads}}
}
