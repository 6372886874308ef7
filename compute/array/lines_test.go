package array

import (
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// axis returns one of a shape's, counted from either end.
func (b bed) axis(shape []int) int { return b.IntN(2*len(shape)) - len(shape) }

func (b bed) borrowsShapes() bool { return strings.Contains(b.Name(), "GPU_shapes") }

// eachQuick is each for operations of many kernels. Unless the run is full, it leaves software
// drivers to the test below, and a GPU's shapes on the CPU device to checked mode.
func eachQuick(t *testing.T, test func(b bed)) {
	t.Helper()
	each(t, func(b bed) {
		if !b.slow() && (full || b.checked() || b.dev.Info().Type != compute.CPU || !b.borrowsShapes()) {
			test(b)
		}
	})
}

// One call of each kernel of the scans, the sorts and the segments, in a GPU's shapes.
func TestEachKernelOfLinesOnSoftwareDrivers(t *testing.T) {
	each(t, func(b bed) {
		if !b.slow() || !b.borrowsShapes() {
			return
		}
		const rows, n = 5, 301
		ctx, data := b.Context(), composing.elements(b, rows*n)
		x, dst := plain(b, data, rows, n), plain[uint32](b, nil, rows, n)
		lines, _, _ := rowsOf(x.shape, []int{1})
		b.ok(InclusiveScan(ctx, dst.Array, composing.Op, x.Array, 1))
		equal(b, "a scan", dst.read(b), composing.scanned(data, lines, nil, true))

		b.ok(ArgSort(ctx, dst.Array, x.Array, algo.Descending, 1))
		places := slices.Concat(generate(rows, func(row int) []int { return inOrder(data, lines[row], algo.Descending) })...)
		equal(b, "a sort", dst.read(b), generate(len(data), func(i int) uint32 { return uint32(places[i]) }))

		sorted := plain(b, slices.Sorted(slices.Values(data[:n])), n)
		b.ok(SearchSorted(ctx, dst.Array, sorted.Array, x.Array, Left))
		equal(b, "a search", dst.read(b), generate(len(data), func(i int) uint32 {
			at, _ := slices.BinarySearch(sorted.data, data[i])
			return uint32(at)
		}))

		offsets, sound := b.offsets(4, len(data))
		totals := plain[uint32](b, nil, 4)
		b.ok(SegmentedReduce(ctx, totals.Array, composing.Op, x.Reshape(-1), offsets.Array))
		equal(b, "segments", totals.read(b), composing.totals(data, 4, 1, segmentIn(sound)))
	})
}
