package array

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// offsets returns m+1 offsets into n records, some of them wrong, and what they count as. Segments are empty, short and long.
func (b bed) offsets(m, n int) (given sample[int64], sound []int) {
	data := generate(m+1, func(int) int64 { return int64(float64(n+1) * math.Pow(b.Float64(), 6)) })
	slices.Sort(data)
	data[b.IntN(m+1)], data[b.IntN(m+1)] = -1<<40, data[b.IntN(m+1)]/2
	data[m] = []int64{int64(n), int64(n), data[m], 1<<32 + 1}[b.IntN(4)]
	highest := int64(0)
	for _, offset := range data {
		highest = max(highest, min(offset, int64(n)))
		sound = append(sound, int(highest))
	}
	return strided(b, data, m+1), sound
}

// record returns the shape of a small one, with fewer axes than this.
func (b bed) record(axes int) []int {
	return generate(b.IntN(axes), func(int) int { return 1 + b.IntN(4) })
}

// totals combines each record of data into the one that its key names, if any.
func (m monoid[T]) totals(data []T, count, width int, key func(record int) int) []T {
	want := slices.Repeat([]T{m.identity}, count*width)
	for i, x := range data {
		if k := key(i / width); 0 <= k && k < count {
			want[k*width+i%width] = m.combine(want[k*width+i%width], x)
		}
	}
	return want
}

func segmentIn(offsets []int) func(int) int {
	return func(record int) int {
		after, _ := slices.BinarySearch(offsets, record+1)
		return after - 1
	}
}

// groups tries one of the operations that combine records.
func (m monoid[T]) groups(b bed, shape []int, count, form int) {
	b.Helper()
	n, width := shape[0], product(shape[1:])
	x, dst := strided(b, m.elements(b, product(shape)), shape...), strided[T](b, nil, slices.Concat([]int{count}, shape[1:])...)
	offsets, sound := b.offsets(count, n)
	what := fmt.Sprintf("form %d of %T %v %v in %d", form%3, x.data, shape, x.Strides(), count)
	switch form % 3 {
	case 0:
		keys := strided(b, generate(n, func(int) int64 {
			return choose(b.IntN(20) == 0, 1<<32, int64(float64(count+2)*math.Pow(b.Float64(), 3))-1)
		}), n)
		b.ok(ReduceByKey(b.Context(), dst.Array, m.Op, x.Array, keys.Array))
		equal(b, what, dst.read(b), m.totals(x.data, count, width, func(i int) int { return int(min(keys.data[i], int64(count))) }))
	case 1:
		lines, _, _ := rowsOf(shape, []int{0})
		inclusive := b.IntN(2) == 0
		b.ok(choose(inclusive, SegmentedInclusiveScan[T], SegmentedExclusiveScan[T])(b.Context(), x.Array, m.Op, x.Array, offsets.Array))
		equal(b, what, x.read(b), m.scanned(x.data, lines, sound, inclusive))
	default:
		b.ok(SegmentedReduce(b.Context(), dst.Array, m.Op, x.Array, offsets.Array))
		equal(b, what, dst.read(b), m.totals(x.data, count, width, segmentIn(sound)))
	}
}

func TestSegmentsAndKeysOverRandomShapes(t *testing.T) {
	forms := []func(bed, []int, int, int){composing.groups, adding[complex64]().groups, greatestHalf.groups, adding[int8]().groups, adding[float64]().groups}
	eachQuick(t, func(b bed) {
		for round := range b.rounds(6) {
			shape := slices.Concat(b.shape(1, 400), b.record(3))
			forms[round%len(forms)](b, shape, 1+b.IntN(12), round)
		}
	})
}

func TestSegmentsAndKeysAtTheEdges(t *testing.T) {
	b := onCPU(t)
	b.shortBindings()
	for form := range 3 {
		for _, shape := range [][]int{{0}, {1}, {3, 0}} {
			composing.groups(b, shape, 0, form)
			composing.groups(b, shape, 2, form)
		}
		composing.groups(b, []int{9001}, choose(form == 2, 8300, 3), form)
		if composing.groups(b, []int{2, 8300}, 2, form); full && form == 0 {
			composing.groups(b, []int{12000, 9}, 5, form)
		}
	}
	counts, labels := plain[int32](b, nil, 3), plain(b, []uint8{2, 0, 2, 200}, 4)
	b.ok(ReduceByKey(t.Context(), counts.Array, algo.OpAdd, plain(b, []int8{1}).Array, labels.Array))
	equal(b, "counts of labels", counts.read(b), []int32{1, 0, 2})
}

func findsUnique[T Float | Integer](b bed, shape []int) {
	b.Helper()
	x := strided(b, awkward[T](b, product(shape)), shape...)
	n, group := x.Len(), make([]int, x.Len())
	var want []T
	var wantCounts []int32
	for _, i := range inOrder(x.data, upTo(n), algo.Ascending) {
		if len(want) == 0 || compareElements(want[len(want)-1], x.data[i]) != 0 {
			want, wantCounts = append(want, x.data[i]), append(wantCounts, 0)
		}
		group[i] = len(want) - 1
		wantCounts[group[i]]++
	}
	values, counts, what := strided[T](b, nil, len(want)+1), strided[int32](b, nil, len(want)+1), fmt.Sprintf("%T %v %v", x.data, shape, x.Strides())
	found, err := Unique(b.Context(), values.Array, counts.Array, x.Array)
	if b.ok(err); found != len(want) {
		b.Fatalf("%s has %d unique elements, want %d", what, found, len(want))
	}
	identical(b, "the unique "+what, values.read(b), append(want, elementOf[T](99)))
	if equal(b, "the counts of "+what, counts.read(b), append(wantCounts, 99)); len(shape) == 1 {
		terms, dst, unique := strided(b, composing.elements(b, 2*n), n, 2), strided[uint32](b, nil, found, 2), strided[T](b, nil, found)
		again, err := ReduceByUniqueKey(b.Context(), dst.Array, unique.Array, composing.Op, terms.Array, x.Array)
		b.ok(err)
		identical(b, "the keys "+what, unique.read(b)[:again], want)
		equal(b, "the totals by "+what, dst.read(b), composing.totals(terms.data, found, 2, func(i int) int { return group[i] }))
	}
}

// Its kernels are those of the sorts and the segments, which run on every device.
func TestUnique(t *testing.T) {
	test := func(b bed) {
		findsUnique[float64](b, b.shape(1, 2000))
		findsUnique[compute.Half](b, b.shape(3, 500))
		findsUnique[float32](b, b.shape(1, 30))
		findsUnique[float32](b, []int{0})
		findsUnique[float32](b, []int{1})
	}
	if test(onCPU(t)); full {
		each(t, test)
	}
}

// multipliesSparse has positive terms, so that the error of a sum in order would show in a long row.
func multipliesSparse[T, V Float](b bed, rows, entries int, shape []int, tolerance float64) {
	b.Helper()
	offsets, sound := b.offsets(rows, entries)
	columns := strided(b, generate(entries, func(int) int32 { return int32(b.IntN(shape[0]+2) - 1) }), entries)
	values := strided(b, slices.Repeat([]V{elementOf[V](0.1)}, entries), entries)
	x := strided(b, generate(product(shape), func(int) T { return elementOf[T](complex(float64(1+b.IntN(8)), 0)) }), shape...)
	width, rowOf := product(shape[1:]), segmentIn(sound)
	dst, want := strided[T](b, nil, slices.Concat([]int{rows}, shape[1:])...), make([]float64, rows*width)
	for entry, column := range columns.data {
		for i, row := 0, rowOf(entry); i < width && 0 <= row && row < rows && 0 <= column && int(column) < shape[0]; i++ {
			want[row*width+i] += real(number(values.data[entry]) * number(x.data[int(column)*width+i]))
		}
	}
	b.ok(SparseMatVec(b.Context(), dst.Array, CSR{offsets.Array, columns.Array, values.Array}, x.Array))
	near(b, fmt.Sprint(rows, " rows with ", entries, " entries by ", shape), dst.read(b), want, tolerance, 0)
}

func TestSparseMatVec(t *testing.T) {
	eachQuick(t, func(b bed) {
		for round := range b.rounds(3) {
			multipliesSparse[float32, float32](b, 1+b.IntN(20), b.shape(1, 4000)[0], append(b.shape(1, 50), b.record(1+round%3)...), 1e-6)
		}
	})
	b := onCPU(t)
	multipliesSparse[float32, float32](b, 2, 30000, []int{7}, 1e-6)
	multipliesSparse[float32, float32](b, 3, 0, []int{7}, 0)
	multipliesSparse[float32, float32](b, 3, 5, []int{0}, 0)
	multipliesSparse[float32, float32](b, 0, 5, []int{7}, 0)
	b.shortBindings()
	multipliesSparse[float64, compute.Half](b, 40, 9000, []int{4500}, 1e-14)
}

func TestLinesAndKeysRefuseMistakes(t *testing.T) {
	b := onCPU(t)
	ctx, x, row, ints := t.Context(), plain(b, generate(12, func(i int) float32 { return float32(i) }), 3, 4), plain[float32](b, nil, 3), plain[int32](b, nil, 3)
	errorOf := func(_ int, err error) error { return err }
	for words, err := range map[string]error{
		"dst has the shape (3,), and x has (3, 4)":   InclusiveScan(ctx, row.Array, algo.OpAdd, x.Array, 0),
		"(3, 4) has no axis 2":                       ExclusiveScan(ctx, x.Array, algo.OpAdd, x.Array, 2),
		"() has no axis 0":                           Sort(ctx, row.At(0, 0), row.At(0, 0), algo.Ascending, 0),
		"x is complex":                               InclusiveScan(ctx, row.Array, algo.OpAdd, plain[complex64](b, nil, 3).Array, 0),
		"dst has the shape (4, 3), and x has (3, 4)": Sort(ctx, x.T(), x.Array, algo.Ascending, 0),
		"7 is not an Order":                          ArgSort(ctx, ints.Array, row.Array, 7, 0),
		"values overlaps keys":                       SortPairs(ctx, row.Array, row.Array, algo.Ascending, 0),
		"values has the shape (3,), and x has (3, 4); they may differ only": TopK(ctx, row.Array, ints.Array, x.Array, nil, 1),
		"mask has the shape (3, 4), which does not broadcast to (3,)":       TopK(ctx, row.Array, ints.Array, row.Array, x.Array, 0),
		"indices has the shape (2,), and values has (3,)":                   TopK(ctx, row.Array, ints.Slice(0, 0, 2), row.Array, nil, 0),
		"sorted has the shape (3, 4); it must have one axis":                SearchSorted(ctx, ints.Array, x.Array, row.Array, Left),
		"2 is not a Side": SearchSorted(ctx, ints.Array, row.Array, row.Array, 2),
		"dst has the shape (3,), and offsets has (3,)":                  SegmentedReduce(ctx, row.Array, algo.OpAdd, row.Array, ints.Array),
		"dst has the shape (3,), and x has (3, 4); they must":           SegmentedReduce(ctx, row.Array, algo.OpAdd, x.Array, ints.Array),
		"offsets must be an array of integers":                          SegmentedInclusiveScan(ctx, row.Array, algo.OpAdd, row.Array, row.Array),
		"x has the shape (3,), which does not broadcast to (3, 4)":      ReduceByKey(ctx, x.Array, algo.OpAdd, row.Array, ints.Array),
		"keys: there is no array":                                       ReduceByKey(ctx, x.Array, algo.OpAdd, x.Array, nil),
		"there are 12 distinct elements, and values has the shape (3,)": errorOf(Unique(ctx, row.Array, ints.Array, x.Array)),
		"dst has the shape (4, 3), and unique has (3,)":                 errorOf(ReduceByUniqueKey(ctx, x.T(), ints.Array, algo.OpAdd, row.Array, ints.Array)),
		"Values has the shape (3, 4), and Columns has (3,)":             SparseMatVec(ctx, row.Array, CSR{ints.Array, ints.Array, x.Array}, row.Array),
		"Offsets: there is no array":                                    SparseMatVec(ctx, row.Array, CSR{}, row.Array),
	} {
		b.refused(err, compute.ErrInvalid, words)
	}
	b.refused(InclusiveScan(ctx, x.Slice(0, 0, 0), algo.Op{Expr: "a + c"}, x.Slice(0, 0, 0), 1), compute.ErrCompile, "expression:1:5")
	equal(b, "x", x.read(b), x.data)
	equal(b, "row", row.read(b), row.data)
	equal(b, "ints", ints.read(b), ints.data)
}
