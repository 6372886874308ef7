package array

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// A monoid is an operator with its meaning in plain Go, and elements on which that is exact.
type monoid[T Element] struct {
	algo.Op
	identity T
	combine  func(a, b T) T
	elements func(b bed, n int) []T
}

func adding[T Integer | float32 | float64 | complex64]() monoid[T] {
	return monoid[T]{algo.OpAdd, 0, func(a, b T) T { return a + b }, small[T]}
}

// composing composes maps x → ax + b of 16 bits, which do not commute.
var composing = monoid[uint32]{
	algo.Op{Expr: "(a >> 16) * (b >> 16) << 16 | (a & 0xFFFFu) * (b >> 16) + b & 0xFFFFu", Identity: 1 << 16}, 1 << 16,
	func(a, b uint32) uint32 { return (a>>16)*(b>>16)<<16 | ((a&0xFFFF)*(b>>16)+b)&0xFFFF },
	func(b bed, n int) []uint32 { return generate(n, func(int) uint32 { return b.Uint32() | 1<<16 }) },
}

var greatestHalf = monoid[compute.Half]{
	algo.OpMax, 0xFC00, func(a, b compute.Half) compute.Half { return compute.ToHalf(max(a.Float32(), b.Float32())) }, normal[compute.Half],
}

// scanned scans each line, starting anew at the places in starts.
func (m monoid[T]) scanned(data []T, lines [][]int, starts []int, inclusive bool) []T {
	want := make([]T, len(data))
	for _, line := range lines {
		total := m.identity
		for place, i := range line {
			if _, found := slices.BinarySearch(starts, place); found {
				total = m.identity
			}
			next := m.combine(total, data[i])
			want[i], total = choose(inclusive, next, total), next
		}
	}
	return want
}

func (m monoid[T]) scans(b bed, shape []int, axis int) {
	b.Helper()
	x, inclusive := strided(b, m.elements(b, product(shape)), shape...), b.IntN(2) == 0
	dst := choose(b.IntN(3) == 0, x, strided[T](b, nil, shape...))
	lines, _, _ := rowsOf(shape, []int{axis})
	b.ok(choose(inclusive, InclusiveScan[T], ExclusiveScan[T])(b.Context(), dst.Array, m.Op, x.Array, axis))
	equal(b, fmt.Sprintf("%T %v %v to %v along %d", x.data, shape, x.Strides(), dst.Strides(), axis), dst.read(b), m.scanned(x.data, lines, nil, inclusive))
}

func TestScansOverRandomShapes(t *testing.T) {
	forms := []func(bed, []int, int){composing.scans, adding[int8]().scans, adding[complex64]().scans, adding[float32]().scans, greatestHalf.scans, adding[int64]().scans, adding[float64]().scans}
	eachQuick(t, func(b bed) {
		for round := range b.rounds(7) {
			shape := b.shape(1+b.IntN(3), 2000)
			forms[round%len(forms)](b, shape, b.axis(shape))
		}
	})
}

// Lines that are whole vectors take wide loads. With short bindings, segments then reach over several spans.
func TestScansOfPackedLines(t *testing.T) {
	eachQuick(t, func(b bed) {
		const n = 8400
		x := plain(b, composing.elements(b, n), 21, n/21)
		lines, _, _ := rowsOf(x.shape, []int{1})
		b.ok(InclusiveScan(b.Context(), x.Array, composing.Op, x.Array, 1))
		equal(b, "rows", x.read(b), composing.scanned(x.data, lines, nil, true))

		b.shortBindings()
		x, starts := plain(b, composing.elements(b, n), n), []int{5, 2040, 2041, 7000}
		offsets := plain(b, generate(len(starts), func(i int) uint16 { return uint16(starts[i]) }), len(starts))
		b.ok(SegmentedExclusiveScan(b.Context(), x.Array, composing.Op, x.Array, offsets.Array))
		equal(b, "segments", x.read(b), composing.scanned(x.data, [][]int{upTo(n)}, starts, false))
	})
}

// With short bindings these take several spans, several pieces, and a copy where one step is longer than a binding.
func TestScansOfLongLines(t *testing.T) {
	eachQuick(t, func(b bed) {
		b.shortBindings()
		shapes := [][]int{{2, 5004}, {300, 40}, {2, 9001}, {4500, 3}}
		for i, shape := range shapes[:choose(b.checked() && !full, 2, len(shapes))] {
			composing.scans(b, shape, choose(i == 0, 1, 0))
		}
	})
}

func TestScansAtTheEdges(t *testing.T) {
	b, ctx := onCPU(t), t.Context()
	for _, shape := range [][]int{{0}, {3, 0}, {0, 3}, {1, 1}} {
		composing.scans(b, shape, 0)
	}
	bytes, sums := plain(b, []uint8{200, 100, 50, 7}, 4), plain[int32](b, nil, 4)
	b.ok(InclusiveScan(ctx, sums.Array, algo.OpAdd, bytes.Array, 0))
	equal(b, "bytes summed as ints", sums.read(b), []int32{200, 300, 350, 357})
	b.ok(InclusiveScan(ctx, sums.Slice(0, 1, 4), algo.OpAdd, sums.Slice(0, 0, 3), 0))
	equal(b, "a scan over its own input", sums.read(b), []int32{200, 200, 500, 850})
	nan := plain(b, []float64{1, 2, math.NaN(), 3}, 4)
	b.ok(InclusiveScan(ctx, nan.Array, algo.OpMax, nan.Array, 0))
	equal(b, "a NaN wins", nan.read(b), []float64{1, 2, math.NaN(), math.NaN()})

	// In order, the last of these sums is wrong in its fourth digit.
	const n = 100_000
	many, err := New[float32](b.dev, n)
	b.ok(err)
	defer many.Close()
	b.ok(InclusiveScan(ctx, many, algo.OpAdd, plain(b, []float32{0.1}, 1).Broadcast(n), 0))
	got, err := many.Download(ctx)
	b.ok(err)
	near(b, "a pairwise sum", got, generate(n, func(i int) float64 { return float64(i+1) * float64(float32(0.1)) }), 6e-7, 0)
}
