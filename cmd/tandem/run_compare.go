package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A scalarAt is a number's kind and its offset in an element.
type scalarAt struct {
	kind   tree.Kind
	offset int
}

func scalarsOf(t *layout.Type) (list []scalarAt) {
	t.Scalars(0, func(kind tree.Kind, offset int) { list = append(list, scalarAt{kind, offset}) })
	return list
}

func (s scalarAt) bits(element []byte) (bits uint64) {
	for i, b := range element[s.offset : s.offset+s.kind.Size()] {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}

// value returns the number as a float64, an int64 or a uint64.
func (s scalarAt) value(element []byte) any {
	switch bits, spare := s.bits(element), 64-8*s.kind.Size(); {
	case s.kind == tree.Double:
		return math.Float64frombits(bits)
	case s.kind.IsFloat():
		return float32(eval.ToFloat(s.kind, bits))
	case s.kind.IsSigned():
		return int64(bits) << spare >> spare
	default:
		return bits
	}
}

// compared returns the outputs, or with none, all that the shaders write.
func (p *plan) compared() (list []*output) {
	if len(p.outputs) > 0 {
		return p.outputs
	}
	for _, v := range p.variables {
		whole := target{Resource: v.resource}
		if !v.written {
			continue
		}
		if !v.resource.Kind.IsBlock() {
			list = append(list, &output{assignment: assignment{name: v.name}, variable: v, target: whole})
			continue
		}
		for i, m := range v.resource.Layout.Members {
			part := target{Resource: v.resource, member: &v.resource.Layout.Members[i]}
			list = append(list, &output{assignment: assignment{name: m.Name}, variable: v, target: part})
		}
	}
	return list
}

// compare checks each session's results against the first one's.
func (p *plan) compare(ctx context.Context, sessions []*session, step int) error {
	var differences []error
	for _, other := range sessions[1:] {
		for _, o := range p.compared() {
			d, err := p.differ(ctx, sessions[0], other, o)
			if err != nil {
				return err
			}
			if d.count > 0 {
				differences = append(differences, fmt.Errorf("  %s differs in %d of %d values, first in element %d: %v on %s, %v on %s",
					o.name, d.count, d.of, d.element, d.values[0], sessions[0].selector, d.values[1], other.selector))
			}
		}
	}
	if differences == nil {
		return nil
	}
	return fmt.Errorf("the devices disagree after step %d:\n%w\n--check finds races and stray accesses, and --tolerance lets floats differ more",
		step, errors.Join(differences...))
}

// A difference counts the values on which two devices disagree, and holds the first.
type difference struct {
	count, of, element int
	values             [2]any
}

// differ compares values, and not the padding between them, which a shader may overwrite.
func (p *plan) differ(ctx context.Context, a, b *session, o *output) (difference, error) {
	rows := o.rows()
	scalars := scalarsOf(rows.Row)
	d := difference{of: rows.Count * len(scalars)}
	encoding := o.variable.image.format.Encoding
	rounded := encoding == tree.EncodingUnorm || encoding == tree.EncodingSnorm
	batch := max(1, chunkSize/rows.Stride)
	if !o.target.Kind.IsBlock() {
		batch = rows.Count
	}
	x, y := make([]byte, min(batch, rows.Count)*rows.Stride), make([]byte, min(batch, rows.Count)*rows.Stride)
	for first := 0; first < rows.Count; first += batch {
		n, offset := min(batch, rows.Count-first), rows.Head+first*rows.Stride
		if err := errors.Join(a.read(ctx, o.variable, offset, x[:n*rows.Stride]), b.read(ctx, o.variable, offset, y[:n*rows.Stride])); err != nil {
			return d, err
		}
		for i := range n {
			for _, s := range scalars {
				x, y := x[i*rows.Stride:], y[i*rows.Stride:]
				if s.agree(s.bits(x), s.bits(y), p.tolerance, rounded) {
					continue
				}
				if d.count++; d.count == 1 {
					d.element, d.values = first+i, [2]any{s.value(x), s.value(y)}
				}
			}
		}
	}
	return d, nil
}

// agree holds integers to equality, and floats to a share of their size, or of 1
// if they are smaller. Levels that were rounded from floats may be one apart.
func (s scalarAt) agree(a, b uint64, tolerance float64, rounded bool) bool {
	switch spare := 64 - 8*s.kind.Size(); {
	case a == b:
		return true
	case rounded && s.kind.IsSigned():
		apart := int64(a)<<spare>>spare - int64(b)<<spare>>spare
		return tolerance > 0 && apart*apart == 1
	case rounded:
		return tolerance > 0 && max(a, b)-min(a, b) == 1
	case !s.kind.IsFloat():
		return s.kind == tree.Bool && a != 0 && b != 0
	}
	if s.kind == tree.Half && tolerance > 0 {
		tolerance = max(tolerance, 1.0/1024)
	}
	x, y := eval.ToFloat(s.kind, a), eval.ToFloat(s.kind, b)
	if math.IsInf(x, 0) || math.IsInf(y, 0) {
		return false
	}
	return math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*max(1, math.Abs(x), math.Abs(y))
}
