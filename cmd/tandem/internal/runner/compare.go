package runner

import (
	"context"
	"errors"
	"fmt"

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

func (s scalarAt) bits(element []byte) uint64 { return eval.Load(element[s.offset:], s.kind.Size()) }

// compared returns the outputs, or with none, all that the shaders write.
func (r *Runner) compared() (list []*output) {
	if len(r.outputs) > 0 {
		return r.outputs
	}
	for _, v := range r.variables {
		whole := target{Resource: v.resource}
		if !v.written {
			continue
		}
		if !v.resource.Kind.IsBlock() {
			list = append(list, &output{Ref: Ref{Name: v.name}, variable: v, target: whole})
			continue
		}
		for i, m := range v.resource.Layout.Members {
			part := target{Resource: v.resource, member: &v.resource.Layout.Members[i]}
			list = append(list, &output{Ref: Ref{Name: m.Name}, variable: v, target: part})
		}
	}
	return list
}

// compare checks each session's results against the first one's.
func (r *Runner) compare(ctx context.Context, step int) error {
	if r.Capture != nil && r.Capture.HasResults() {
		return r.compareCapture(ctx)
	}
	var differences []error
	for _, other := range r.sessions[1:] {
		for _, o := range r.compared() {
			d, err := r.differ(ctx, r.sessions[0], other, o)
			if err != nil {
				return err
			}
			if d.count > 0 {
				differences = append(differences, fmt.Errorf("  %s differs in %d of %d values, first in element %d: %v on %s, %v on %s",
					o.Name, d.count, d.of, d.element, d.values[0], r.sessions[0], d.values[1], other))
			}
		}
	}
	if differences == nil {
		return nil
	}
	return fmt.Errorf("the devices disagree after step %d:\n%w\n%w", step, errors.Join(differences...), Investigate{})
}

// A difference counts the values on which two devices disagree, and holds the first.
type difference struct {
	count, of, element int
	values             [2]any
}

// differ compares values, and not the padding between them, which a shader may overwrite.
func (r *Runner) differ(ctx context.Context, a, b *session, o *output) (difference, error) {
	rows := o.rows()
	scalars := scalarsOf(rows.Row)
	d := difference{of: rows.Count * len(scalars)}
	encoding := o.variable.image.Format.Encoding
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
				if s.agree(s.bits(x), s.bits(y), r.Tolerance, rounded) {
					continue
				}
				if d.count++; d.count == 1 {
					d.element, d.values = first+i, [2]any{eval.GoValue(s.kind, s.bits(x)), eval.GoValue(s.kind, s.bits(y))}
				}
			}
		}
	}
	return d, nil
}

// agree lets levels that were rounded from floats be one apart.
func (s scalarAt) agree(a, b uint64, tolerance float64, rounded bool) bool {
	if rounded && a != b {
		apart := eval.ToInt(s.kind, a) - eval.ToInt(s.kind, b)
		return tolerance > 0 && apart*apart == 1
	}
	return eval.Agree(s.kind, a, b, tolerance)
}
