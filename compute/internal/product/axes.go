package product

import "slices"

// simplify leaves the problem with as few axes as it can. A batch that shares one operand becomes more rows or columns of the other.
func (p *Problem) simplify() {
	for o := range p.operands {
		for axis, length := range p.Shape {
			if length == 1 {
				o.Steps[axis] = 0
			}
		}
	}
	for axis := len(p.Shape) - 1; axis >= Batch; axis-- {
		merged := p.Shape[axis] == 1
		for inner := 0; inner < len(p.Shape) && !merged; inner++ {
			merged = p.merge(axis, inner)
		}
		if merged {
			p.drop(axis)
			axis = len(p.Shape) // the longer axis may now meet one that it did not
		}
	}
}

// merge lengthens an axis by one of the batch, if that follows on from it in every operand.
func (p *Problem) merge(outer, inner int) bool {
	switch {
	case inner == outer, inner == Term, inner == Row && !p.ones() && p.B.Steps[outer] != 0, inner == Col && (p.ones() || p.A.Steps[outer] != 0):
		return false
	case p.Shape[inner] == 1:
		p.swap(inner, outer)
		return true
	}
	for o := range p.operands {
		if o.Steps[outer] != p.Shape[inner]*o.Steps[inner] {
			return false
		}
	}
	p.Shape[inner] *= p.Shape[outer]
	return true
}

// drop leaves out an axis of the batch.
func (p *Problem) drop(axis int) {
	p.Shape = slices.Delete(p.Shape, axis, axis+1)
	for o := range p.operands {
		o.Steps = slices.Delete(o.Steps, axis, axis+1)
	}
}

func (p *Problem) swap(a, b int) {
	p.Shape[a], p.Shape[b] = p.Shape[b], p.Shape[a]
	for o := range p.operands {
		o.Steps[a], o.Steps[b] = o.Steps[b], o.Steps[a]
	}
}

// transpose makes the problem Cᵀ = Bᵀ·Aᵀ.
func (p *Problem) transpose() {
	p.swap(Row, Col)
	p.A, p.B = p.B, p.A
}

// intoBatch makes the rows or the columns the batch's first axis, and leaves one.
func (p *Problem) intoBatch(axis int) {
	p.Shape = slices.Insert(p.Shape, Batch, 1)
	for o := range p.operands {
		o.Steps = slices.Insert(slices.Clip(o.Steps), Batch, 0)
	}
	p.swap(axis, Batch)
}

// along reports whether an operand's terms lie closer together than its rows or columns, which are the given axis.
func (p *Problem) along(o *Operand, axis int) bool {
	return p.Shape[Term] > 1 && (p.Shape[axis] == 1 || abs(o.Steps[Term]) <= abs(o.Steps[axis]))
}

// wide reports whether an operand is made of aligned runs of four elements along an axis, which a kernel can read as a vec4.
func (p *Problem) wide(o *Operand, axis int) bool {
	_, has := quads[o.Element]
	return has && p.Sum == Float32 && p.inRuns(o, axis, 4)
}

func (p *Problem) inRuns(o *Operand, axis, run int) bool {
	if o.Steps[axis] != 1 || p.Shape[axis]%run != 0 || o.At%run != 0 {
		return false
	}
	for other, step := range o.Steps {
		if other != axis && step%run != 0 {
			return false
		}
	}
	return true
}
