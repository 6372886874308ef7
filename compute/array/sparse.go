package array

import (
	"context"
	"fmt"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// A CSR is a sparse matrix in compressed rows. Each array has one axis. Row r has the entries from Offsets[r] up to Offsets[r+1] of
// Columns and Values, which are SciPy's indptr, indices and data. A row's columns may be in any order, and repeat.
type CSR struct {
	Offsets, Columns Any // integers
	Values           Any // real numbers
}

// SparseMatVec sets dst to the product of a matrix and x. If x has further axes, so has dst, and each column of x is a vector.
// The sums are as in SegmentedReduce, so one long row does not hold the others up. They are of float64s if any array has those.
//
// Wrong offsets count as in SegmentedReduce. Where a column is not an index of x, the element of x counts as zero.
func SparseMatVec[T Float](ctx context.Context, dst *Array[T], a CSR, x Any) error {
	j := begin(ctx, "SparseMatVec", named{"dst", dst}, named{"Offsets", a.Offsets}, named{"Columns", a.Columns}, named{"Values", a.Values}, named{"x", x})
	if j.Recall() {
		return j.End()
	}
	out, src, columns, values := writable(j, "dst", dst.erased()), erase(x), erase(a.Columns), erase(a.Values)
	requireIndices(j, "Columns", columns)
	requireShape(j, "Values", values, "Columns", columns)
	requireSegments(j, out, "x", src, erase(a.Offsets))
	requireReal(j, src)
	if j.Require(!values.kind.complex, "Values is complex"); j.Err != nil || out.len() == 0 {
		return j.End()
	}
	k := choose(src.kind == kindDouble || values.kind == kindDouble, kindDouble, out.kind.value())
	if src = asRecords(j, src); src.shape[1] == 1 {
		src = src.at(1, 0)
	}
	args := compute.Args{"value": values.repeat(1, 1)}
	expr := fmt.Sprintf("%s(value) * %[1]s(%s)", k.glsl(), lookup(j, args, src, columns.repeat(1, 1)))
	reducer{operatorOf(j, algo.OpAdd, k), k}.into(j, out, values.len(), expr, args, soundOffsets(j, erase(a.Offsets), values.len()))
	return j.End()
}
