package product

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// capacity returns the most elements of a size in a piece.
func capacity(j *job.Job, size int) int { return int(min(4*int64(j.Piece())/int64(size), mostBound)) }

// lengths returns an operand's shape. Along the terms, C has the parts of the sums.
func (p *Problem) lengths(o *Operand, span int) []int {
	lengths := slices.Clone(p.Shape)
	if o == &p.C {
		lengths[Term] = ceilDiv(lengths[Term], span)
	}
	for axis, step := range o.Steps {
		if step == 0 {
			lengths[axis] = 1
		}
	}
	return lengths
}

// extent returns the range of the buffer that holds an operand's elements.
func (o *Operand) extent(lengths []int) (low, high int) {
	low, high = o.At, o.At+1
	for axis, step := range o.Steps {
		reach := (lengths[axis] - 1) * step
		low, high = low+min(reach, 0), high+max(reach, 0)
	}
	return low, high
}

// outermost returns the axes along which an operand has several elements, those that reach furthest first.
func (o *Operand) outermost(lengths []int) (axes []int) {
	for axis, length := range lengths {
		if length > 1 {
			axes = append(axes, axis)
		}
	}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(abs(o.Steps[b]), abs(o.Steps[a])) })
	return axes
}

// inPieces launches the problem. If an operand is longer than a binding, it halves the problem, or copies
// that operand to where it is dense. It cuts a sum only where the method does, so that changes no result.
func (p *Problem) inPieces(j *job.Job, m *method) {
	if j.Err != nil {
		return
	}
	if len(p.Shape) > Batch+batchAxes {
		axis := Batch + slices.Index(p.Shape[Batch:], slices.Min(p.Shape[Batch:]))
		for i := range p.Shape[axis] {
			one := p.slice(m, axis, i, i+1)
			one.drop(axis)
			one.inPieces(j, m)
		}
		return
	}
	for o := range p.operands {
		if o.fits(j) {
			continue
		}
		lengths, count := p.lengths(o, m.span), 1
		low, high := o.extent(lengths)
		if high-low <= capacity(j, o.Size) {
			continue
		}
		for _, length := range lengths {
			count *= length
		}
		axes := o.outermost(lengths)
		// The pieces of an operand that is thinly spread would be many and small.
		const thin = 16
		if count <= capacity(j, o.Size) && (high-low > thin*count || p.middle(m, axes[0]) == 0) {
			j.Releasing(func() { p.packed(j, m, o, lengths) })
			return
		}
		axis := axes[slices.IndexFunc(axes, func(axis int) bool { return p.middle(m, axis) > 0 })]
		middle := p.middle(m, axis)
		p.slice(m, axis, 0, middle).inPieces(j, m)
		p.slice(m, axis, middle, p.Shape[axis]).inPieces(j, m)
		return
	}
	m.launch(p)
}

// middle returns where to halve an axis, or 0 if it must stay whole.
func (p *Problem) middle(m *method, axis int) int {
	const tile = 128
	length, grain := p.Shape[axis], 1
	switch {
	case axis == Term:
		grain = choose(length > m.span, m.span, m.run)
	case length > tile && axis < Batch:
		grain = tile
	case length > 4 && axis < Batch:
		grain = 4
	case axis == Row:
		grain = m.rows
	}
	return choose(length > grain, roundUp(length/2, grain), 0)
}

// slice returns the problem for a range of an axis.
func (p *Problem) slice(m *method, axis, from, to int) *Problem {
	q := p.clone()
	q.Shape[axis] = to - from
	for o := range q.operands {
		o.At += choose(o == &q.C && axis == Term, from/m.span, from) * o.Steps[axis]
	}
	if axis == Term && from%m.span != 0 { // it goes on with a sum
		q.Beta = 1
	}
	return q
}

// packed runs the problem with a dense copy of an operand.
func (p *Problem) packed(j *job.Job, m *method, o *Operand, lengths []int) {
	axes, spread := o.outermost(lengths), *o
	slices.Reverse(axes)
	dense := (&Problem{Shape: lengths}).scratch(j, o.Element, axes)
	if o != &p.C || p.Beta != 0 || p.Finish != nil && p.Finish.ReadsOld {
		move(j, dense, spread, lengths)
	}
	*o = dense
	p.inPieces(j, m)
	if *o = spread; o == &p.C {
		move(j, spread, dense, lengths)
	}
}

var bitsOfSize = map[int]string{1: "uint8_t", 2: "uint16_t", 4: "uint", 8: "uvec2"}

// move copies an operand to another layout.
func move(j *job.Job, dst, src Operand, lengths []int) {
	if j.Err != nil {
		return
	}
	args, starts, count := compute.Args{}, [2]uint32{}, 1
	var axes []int
	for i, o := range []*Operand{&src, &dst} {
		axes = o.outermost(lengths)
		low, high := o.extent(lengths)
		if high-low > capacity(j, o.Size) || len(axes) > 4 {
			axis, half := axes[0], slices.Clone(lengths)
			half[axis] /= 2
			move(j, dst, src, half)
			dst.At, src.At = dst.At+half[axis]*dst.Steps[axis], src.At+half[axis]*src.Steps[axis]
			half[axis] = lengths[axis] - half[axis]
			move(j, dst, src, half)
			return
		}
		data, at := o.view(j, low, high)
		args[choose(i == 0, "src", "dst")], starts[i] = data, uint32(at)
	}
	var sides, srcSteps, dstSteps []int
	for _, axis := range slices.Backward(axes) {
		sides, srcSteps, dstSteps, count = append(sides, lengths[axis]), append(srcSteps, src.Steps[axis]), append(dstSteps, dst.Steps[axis]), count*lengths[axis]
	}
	args["starts"], args["lengths"], args["srcSteps"], args["dstSteps"] = starts, padded(sides, 1), padded(srcSteps, 0), padded(dstSteps, 0)
	j.Launch(job.Kernel{File: "move.comp", Folder: folder, Macros: job.Macros{"ITEM": bitsOfSize[src.Size]}}, compute.Count(count, 1, 1), args)
}
