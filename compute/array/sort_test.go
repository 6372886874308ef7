package array

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

func bitsOf[T Element](x T) (bits uint64) {
	*(*T)(unsafe.Pointer(&bits)) = x
	return bits
}

func identical[T Element](b bed, what string, got, want []T) {
	b.Helper()
	bits := func(x []T) []uint64 { return generate(len(x), func(i int) uint64 { return bitsOf(x[i]) }) }
	equal(b, "the bits of "+what, bits(got), bits(want))
}

// awkward returns elements of which many are equal, differ in one bit, or are extremes, zeros and NaNs of either sign.
func awkward[T Float | Integer](b bed, n int) []T {
	size := 8 * kindOf[T]().size()
	sign, infinity := uint64(1)<<(size-1), map[int]uint64{16: 0x7C00, 32: 0x7F800000, 64: 0x7FF << 52}[size]
	common := []uint64{0, sign, sign - 1, math.MaxUint64, infinity, sign | infinity, b.Uint64(), b.Uint64()}
	return generate(n, func(int) T {
		bits := choose(b.IntN(4) == 0, b.Uint64(), common[b.IntN(len(common))]^[]uint64{0, 0, 1, 1 << b.IntN(size)}[b.IntN(4)])
		return *(*T)(unsafe.Pointer(&bits))
	})
}

func compareElements[T Float | Integer](a, b T) int {
	if h, ok := any(a).(compute.Half); ok {
		return cmp.Compare(h.Float32(), any(b).(compute.Half).Float32())
	}
	return cmp.Compare(a, b)
}

// inOrder returns the places within a line in their stable order.
func inOrder[T Float | Integer](data []T, line []int, order algo.Order) []int {
	places := upTo(len(line))
	slices.SortFunc(places, func(p, q int) int {
		return cmp.Or(compareElements(data[line[p]], data[line[q]])*choose(order == algo.Descending, -1, 1), p-q)
	})
	return places
}

func sorts[T Float | Integer, V Element](b bed, shape []int, axis, form int) {
	b.Helper()
	x, order := strided(b, awkward[T](b, product(shape)), shape...), algo.Order(b.IntN(2))
	values := strided(b, small[V](b, x.Len()), shape...)
	sorted, moved, places := make([]T, x.Len()), make([]V, x.Len()), make([]int64, x.Len())
	lines, _, _ := rowsOf(shape, []int{axis})
	for _, line := range lines {
		for to, from := range inOrder(x.data, line, order) {
			sorted[line[to]], moved[line[to]], places[line[to]] = x.data[line[from]], values.data[line[from]], int64(from)
		}
	}
	what := fmt.Sprintf("%T %v %v along %d in order %d", x.data, shape, x.Strides(), axis, order)
	switch form % 3 {
	case 0:
		b.ok(SortPairs(b.Context(), x.Array, values.Array, order, axis))
		identical(b, "the keys "+what, x.read(b), sorted)
		identical(b, "the values of "+what, values.read(b), moved)
	case 1:
		dst := strided[int64](b, nil, shape...)
		b.ok(ArgSort(b.Context(), dst.Array, x.Array, order, axis))
		equal(b, "ArgSort of "+what, dst.read(b), places)
	default:
		dst := choose(b.IntN(2) == 0, x, strided[T](b, nil, shape...))
		b.ok(Sort(b.Context(), dst.Array, x.Array, order, axis))
		identical(b, "Sort of "+what, dst.read(b), sorted)
	}
}

func TestSortsOverRandomShapes(t *testing.T) {
	forms := []func(bed, []int, int, int){
		sorts[float64, int8], sorts[float32, int32], sorts[compute.Half, complex64], sorts[int64, float32], sorts[int8, uint16],
		sorts[uint64, uint64], sorts[int32, float32], sorts[uint8, uint8], sorts[int16, int16], sorts[uint32, float64], sorts[uint16, int32],
	}
	eachQuick(t, func(b bed) {
		for round := range b.rounds(len(forms)) {
			shape := b.shape(1+b.IntN(3), 600)
			forms[round%len(forms)](b, shape, b.axis(shape), round)
		}
	})
}

// These take package algo's radix sort, which its own tests run on every device.
func TestSortsOfLongLines(t *testing.T) {
	test := func(b bed) {
		b.sub("in pieces", func(b bed) {
			b.shortBindings()
			sorts[int64, int16](b, []int{4300}, 0, 0)
			sorts[uint8, uint8](b, []int{700, 7}, 1, 1)
		})
		sorts[float64, int16](b, []int{1531, 3}, 0, 1)
		sorts[compute.Half, int16](b, []int{2, 1100}, 1, 2)
		sorts[float32, int32](b, []int{1500}, 0, 0)
		sorts[int32, int32](b, []int{1, 1500}, 1, 2)
		if sorts[float64, int8](b, []int{4, 1025}, 1, 1); full && !b.checked() {
			sorts[int16, int32](b, []int{300, 4100}, 1, 1)
			sorts[uint64, int32](b, []int{9, 4096}, 1, 2)
			sorts[float32, int32](b, []int{2, 20000}, 1, 0)
			sorts[float64, int32](b, []int{17000, 2}, 0, 0)
			sorts[float32, int32](b, []int{5, 1024}, 1, 1)
		}
	}
	if test(onCPU(t)); full {
		each(t, test)
	}
}

func findsTop[T Float | Integer](b bed, shape []int, axis, k int, masked bool) {
	b.Helper()
	x, maskShape, share := strided(b, awkward[T](b, product(shape)), shape...), choose(b.IntN(3) == 0, b.within(shape), shape), b.Float64()
	mask := strided(b, generate(product(maskShape), func(int) uint8 { return choose[uint8](!masked || b.Float64() < share, 2, 0) }), maskShape...)
	passes := make([]bool, x.Len())
	for i, at := range everywhere(shape) {
		passes[i] = mask.data[indexIn(maskShape, at)] != 0
	}
	top := slices.Clone(shape)
	top[(axis+len(shape))%len(shape)] = k
	values, indices := strided[T](b, nil, top...), strided[int32](b, nil, top...)
	least := elementOf[T](complex(math.Inf(-1), 0))
	if kind := kindOf[T](); kind.scalar.IsInteger() {
		low, _ := kind.bounds()
		least = T(low)
	}
	wantValues, wantIndices := slices.Repeat([]T{least}, product(top)), slices.Repeat([]int32{-1}, product(top))
	lines, _, _ := rowsOf(shape, []int{axis})
	outs, _, _ := rowsOf(top, []int{axis})
	for number, line := range lines {
		best := slices.DeleteFunc(inOrder(x.data, line, algo.Descending), func(place int) bool { return !passes[line[place]] })
		for rank, place := range best[:min(k, len(best))] {
			wantValues[outs[number][rank]], wantIndices[outs[number][rank]] = x.data[line[place]], int32(place)
		}
	}
	b.ok(TopK(b.Context(), values.Array, indices.Array, x.Array, choose[Any](masked, mask.Array, nil), axis))
	what := fmt.Sprintf("the top %d of %T %v %v along %d, masked %v", k, x.data, shape, x.Strides(), axis, masked)
	equal(b, "the indices of "+what, indices.read(b), wantIndices)
	identical(b, what, values.read(b), wantValues)
}

func TestTopKOverRandomShapes(t *testing.T) {
	forms := []func(bed, []int, int, int, bool){findsTop[float32], findsTop[uint32], findsTop[float64], findsTop[compute.Half], findsTop[int64], findsTop[int8], findsTop[int32]}
	eachQuick(t, func(b bed) {
		for round := range b.rounds(len(forms)) {
			shape := b.shape(1+b.IntN(3), 300)
			axis := b.IntN(len(shape))
			forms[round%len(forms)](b, shape, axis, 1+b.IntN(shape[axis]+2), round < 6 || b.IntN(2) == 0)
		}
	})
}

func searches[T Float | Integer](b bed, n int, shape []int) {
	b.Helper()
	data := awkward[T](b, n+product(shape))
	slices.SortFunc(data[:n], compareElements)
	sorted, x, dst := strided(b, data[:n], n), strided(b, data[n:], shape...), strided[uint32](b, nil, shape...)
	for _, side := range []Side{Left, Right} {
		b.ok(SearchSorted(b.Context(), dst.Array, sorted.Array, x.Array, side))
		equal(b, fmt.Sprintf("%T %v in %d, side %d", data, shape, n, side), dst.read(b), generate(x.Len(), func(i int) uint32 {
			at, _ := slices.BinarySearchFunc(sorted.data, x.data[i], func(a, b T) int { return cmp.Or(compareElements(a, b), choose(side == Left, 1, -1)) })
			return uint32(at)
		}))
	}
}

func TestSearchSorted(t *testing.T) {
	forms := []func(bed, int, []int){searches[float64], searches[compute.Half], searches[int32]}
	eachQuick(t, func(b bed) {
		for round := range b.rounds(len(forms)) {
			forms[round%len(forms)](b, b.shape(1, 1000)[0], b.shape(1+b.IntN(3), 200))
		}
	})
}

func TestSortsAtTheEdges(t *testing.T) {
	b := onCPU(t)
	for form, shape := range [][]int{{0}, {3, 0}, {0, 3}, {1, 1}, {1}} {
		sorts[float32, int32](b, shape, 0, form)
		findsTop[float32](b, shape, 0, 2, form%2 == 0)
		searches[int32](b, shape[0], shape)
	}
	findsTop[float32](b, []int{5}, 0, 0, true)

	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	x, mask, indices := plain(b, []float32{9, nan, -inf, nan, -inf}, 5), plain(b, []float32{0, 0, 0, 0.5, -1}, 5), plain[uint64](b, nil, 3)
	b.ok(TopK(t.Context(), x.Slice(0, 0, 3), indices.Array, x.Array, mask.Array, 0))
	equal(b, "the indices beside masked NaNs", indices.read(b), []uint64{4, 3, math.MaxUint64})
	equal(b, "their values, over x", x.read(b), []float32{-inf, nan, -inf, nan, -inf})

	y := plain(b, []int16{3, 1, 2, 0}, 4)
	b.ok(Sort(t.Context(), y.Slice(0, 1, 4), y.Slice(0, 0, 3), algo.Ascending, 0))
	equal(b, "a sort over its own input", y.read(b), []int16{3, 1, 2, 3})

	b.shortBindings()
	searches[int64](b, 4500, []int{4200})
	findsTop[float64](b, []int{8500}, 0, 5, true)
}

// The context ends after the copy to dst is queued, or at any other step. dst must never be read half made.
func TestACancelledSortLeavesNoHalfResult(t *testing.T) {
	b := onCPU(t)
	x := plain(b, generate(1500, func(i int) int32 { return int32(-i) }), 1500)
	for looks := range int32(8) {
		ctx, cancel := context.WithCancel(t.Context())
		ending, dst := &endsAfter{Context: ctx, cancel: cancel}, plain[int32](b, nil, 1500)
		ending.looks.Store(looks)
		err := Sort(compute.Cancellable(ending), dst.Array, x.Array, algo.Ascending, 0)
		if got, unread := dst.Download(t.Context()); unread == nil && !slices.IsSorted(got) {
			t.Errorf("after %d looks at the context, Sort gave %v, and dst can be read unsorted", looks, err)
		}
		cancel()
	}
}

// endsAfter is a context that ends when it has been asked so many times.
type endsAfter struct {
	context.Context
	cancel func()
	looks  atomic.Int32
}

func (c *endsAfter) Err() error {
	if c.looks.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}
