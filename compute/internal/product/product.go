// Package product multiplies matrices for packages algo and array: any strides, a batch, several
// kinds of element, and operands that are longer than a binding.
//
// Multiply first chooses a method, which fixes the order of every sum. That depends on the problem's
// shape and layout and the kind of device, and not on its cores. A sum may be cut into parts, each for
// workgroups of its own. The parts' totals are then added up by another product, with a vector of ones.
package product

import (
	"embed"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

//go:embed glsl
var sources embed.FS

var folder = &job.Folder{Package: "product", Files: sources}

// An Element is a kind of number, with its GLSL type in a buffer and its size in bytes.
type Element struct {
	GLSL string
	Size int
}

// These are the elements that the kernels treat specially. Any other is converted to the type of the sums.
var (
	Float32   = Element{"float", 4}
	Half      = Element{"float16_t", 2}
	Int8      = Element{"int8_t", 1}
	Uint8     = Element{"uint8_t", 1}
	Complex64 = Element{"vec2", 8}
)

// A problem's axes. Those of the batch follow from Batch on.
const (
	Row = iota
	Col
	Term
	Batch
)

// An Operand is a strided view of a buffer.
type Operand struct {
	Element
	Data *compute.Buffer[byte] // An extra may have none; each element is then its own place, as a uint.
	// At is the place of the first element, and Steps has the distance to the next along each of the problem's axes.
	// Both count elements. A step is 0 along an axis that the operand does not have.
	At    int
	Steps []int
}

// A Problem is C = Alpha·A·B + Beta·C for each matrix of a batch. C is not read if Beta is 0.
// It overlaps no other operand, and the problem has no more than job.MostElements results.
type Problem struct {
	Shape   []int // along each axis
	A, B, C Operand
	// Sum is the type of the arithmetic: float, double, vec2, or an integer of 32 or 64 bits. Without a Finish, it is C's too.
	Sum         Element
	Alpha, Beta float32

	// Finish, if any, makes each element of C in place of Alpha and Beta. It may read the Extras, which have C's axes.
	Finish *Finish
	Extras []Operand
}

// A Finish is a caller's expression on a product's result.
type Finish struct {
	// Value is GLSL for the element to store. It may use `product`, which is a sum; `old`, which is
	// what C holds, if ReadsOld says so; and EXTRA0, EXTRA1 and so on, which are the elements of the Extras.
	Value    string
	ReadsOld bool
	// Kernel has the User and Header that Value needs, and is Bare if Value needs no guards. Args has what they declare.
	Kernel job.Kernel
	Args   compute.Args
}

// Multiply queues the problem's kernels. It may change the problem's slices.
func Multiply(j *job.Job, p Problem) {
	if j.Err != nil || p.results() == 0 {
		return
	}
	if p.Shape[Term] == 0 {
		zero := p.scratch(j, p.Sum, nil)
		job.Fill(j, zero.Data, 0)
		p.A, p.B, p.Shape[Term] = zero, Operand{}, 1
		p.intoBatch(Col)
	}
	p.simplify()
	m := methodFor(j, &p)
	// A sum of several runs is kept in C between them, which only plain sums can be.
	if terms := p.Shape[Term]; terms <= m.span && (terms <= m.run || p.Finish == nil) {
		p.inPieces(j, &m)
		return
	}
	j.Releasing(func() {
		parts := p.clone()
		parts.Alpha, parts.Beta, parts.Finish, parts.Extras = 1, 0, nil, nil
		// The totals lie along the axis that the kernel's neighbouring threads have.
		axes := []int{m.inner, Row + Col - m.inner}
		for axis := Batch; axis < len(p.Shape); axis++ {
			axes = append(axes, axis)
		}
		p.Shape[Term] = ceilDiv(p.Shape[Term], m.span)
		parts.C = p.scratch(j, p.Sum, append(axes, Term))
		p.A, p.B = parts.C, Operand{}
		p.A.Steps = slices.Clone(p.A.Steps)
		parts.inPieces(j, &m)
		if m.inner == Col {
			p.swap(Row, Col)
		}
		p.intoBatch(Col)
		Multiply(j, p)
	})
}

// ones reports whether B is left out, and stands for a vector of ones. There is then one column.
func (p *Problem) ones() bool { return p.B.Steps == nil }

func (p *Problem) matrices() int {
	count := 1
	for _, length := range p.Shape[Batch:] {
		count *= length
	}
	return count
}

func (p *Problem) results() int { return p.matrices() * p.Shape[Row] * p.Shape[Col] }

// operands yields each operand that the problem has.
func (p *Problem) operands(yield func(*Operand) bool) {
	if !yield(&p.A) || !p.ones() && !yield(&p.B) || !yield(&p.C) {
		return
	}
	for i := range p.Extras {
		if !yield(&p.Extras[i]) {
			return
		}
	}
}

func (p *Problem) clone() *Problem {
	q := *p
	q.Shape, q.Extras = slices.Clone(p.Shape), slices.Clone(p.Extras)
	for o := range q.operands {
		o.Steps = slices.Clone(o.Steps)
	}
	return &q
}

// scratch returns a dense operand with these of the problem's axes, the innermost first.
func (p *Problem) scratch(j *job.Job, e Element, axes []int) Operand {
	o, count := Operand{Element: e, Steps: make([]int, len(p.Shape))}, 1
	for _, axis := range axes {
		o.Steps[axis], count = count, count*p.Shape[axis]
	}
	o.Data = job.Scratch[byte](j, count*e.Size)
	return o
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }
func roundUp(n, to int) int { return ceilDiv(n, to) * to }
func abs(n int) int         { return max(n, -n) }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
