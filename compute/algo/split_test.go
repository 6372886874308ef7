package algo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// eachSmall is each for devices that bind little more than two tiles.
func eachSmall(t *testing.T, test func(b bed)) {
	const most = 2*job.Grain + 100
	t.Setenv("TANDEM_LOWER", fmt.Sprint("binding=", 4*most))
	each(t, func(b bed) {
		b.replan(func(p *job.Plan) { p.Most = most }) // the CPU device is not lowered
		test(b)
	})
}

// inside returns a view of data that starts one element into a buffer. The test fails if its neighbours change.
func inside[T Number](b bed, data []T) *compute.Buffer[T] {
	all := upload(b, slices.Concat([]T{7}, data, []T{7}))
	b.Cleanup(func() {
		var first, last [1]T
		b.ok(errors.Join(all.Read(context.Background(), 0, first[:]), all.Read(context.Background(), len(data)+1, last[:])))
		same(b, "the neighbours of a view", []T{first[0], last[0]}, []T{7, 7})
	})
	return part(b, all, 1, len(data)+1)
}

func ascendingPlaces[T Number](keys []T, sign int) []uint32 {
	places := generate(len(keys), func(i int) uint32 { return uint32(i) })
	slices.SortStableFunc(places, func(i, j uint32) int { return sign * cmp.Compare(keys[i], keys[j]) })
	return places
}

const severalPieces = 4*job.Grain + 1003

func TestElementsInPieces(t *testing.T) {
	eachSmall(t, func(b bed) {
		const n = severalPieces
		ctx, xs := b.Context(), noise[uint32](b, n)
		x, dst := inside(b, xs), inside(b, make([]uint32, n))
		b.ok(Map(ctx, dst, "x + i", compute.Args{"x": x}))
		same(b, "Map", download(b, dst), generate(n, func(i int) uint32 { return xs[i] + uint32(i) }))

		var sum uint32
		sums := generate(n, func(i int) uint32 { sum += xs[i]; return sum })
		b.ok(InclusiveScan(ctx, dst, x, OpAdd))
		same(b, "InclusiveScan", download(b, dst), sums)
		total, err := Sum(ctx, x)
		b.ok(err)
		xs[n-5] = 0
		b.ok(x.Write(n-5, xs[n-5:n-4]))
		least, err := ArgMin(ctx, x)
		b.ok(err)
		equal(b, "Sum and ArgMin", []int64{int64(total), int64(least)}, []int64{int64(sum), n - 5})

		kept, err := Compact(ctx, dst, x, "x % 8u != 0u || i == 20000u", nil)
		b.ok(err)
		var want []uint32
		for i, v := range xs {
			if v%8 != 0 || i == 20000 {
				want = append(want, v)
			}
		}
		same(b, "Compact", download(b, dst), append(want, sums[kept:]...))

		b.ok(Histogram(ctx, dst, x, 0, 1<<32))
		want = make([]uint32, n)
		for _, v := range xs {
			want[uint64(v)*n>>32]++
		}
		same(b, "Histogram", download(b, dst), want)

		places := generate(n, func(i int) uint32 { return uint32(i * 7 % (n + 10)) }) // all differ, and a few are out of range
		indices := inside(b, places)
		b.ok(Gather(ctx, dst, x, indices))
		want = picked(append(xs, make([]uint32, 10)...), places)
		same(b, "Gather", download(b, dst), want)
		b.ok(Scatter(ctx, dst, x, indices))
		for i, place := range places {
			if place < n {
				want[place] = xs[i]
			}
		}
		same(b, "Scatter", download(b, dst), want)
	})
}

func TestManyOperandsInPieces(t *testing.T) {
	const operands, n = 14, 12*job.Grain + 5
	t.Setenv("TANDEM_LOWER", fmt.Sprint("buffers=8,binding=", 4*12*(job.Grain+64)))
	each(t, func(b bed) {
		args, names, want := compute.Args{}, []string{}, make([]uint32, n)
		for i := range operands {
			xs := noise[uint32](b, n)
			names = append(names, fmt.Sprint("x", i))
			args[names[i]] = upload(b, xs)
			for at, x := range xs {
				want[at] += x
			}
		}
		dst := poisoned[uint32](b, n)
		b.ok(Map(b.Context(), dst, strings.Join(names, " + "), args))
		same(b, "the sums", download(b, dst), want)
	})
}

func TestOrderInPieces(t *testing.T) {
	eachSmall(t, func(b bed) {
		const n = 2*job.Grain + 1004
		ctx, xs := b.Context(), generate(n, func(int) int32 { return b.Int32() >> 20 << 16 })
		x := inside(b, xs)
		for _, shape := range [][2]int{{1, 5}, {3, 5}} {
			rows, cols, k := shape[0], n/shape[0], shape[1]
			values, indices := inside(b, make([]int32, rows*k)), inside(b, make([]uint32, rows*k))
			b.ok(TopK(ctx, values, indices, x, rows, cols, k))
			last := xs[n-cols:]
			same(b, "TopK", download(b, indices)[(rows-1)*k:], ascendingPlaces(last, -1)[:k])
			same(b, "TopK", download(b, values)[(rows-1)*k:], picked(last, ascendingPlaces(last, -1)[:k]))
		}
		values := inside(b, generate(n, func(i int) uint32 { return uint32(i) }))
		b.ok(SortPairs(ctx, x, values, Ascending))
		same(b, "the values", download(b, values), ascendingPlaces(xs, 1))
		same(b, "the keys", download(b, x), picked(xs, ascendingPlaces(xs, 1)))
	})
}

func TestMatricesInPieces(t *testing.T) {
	eachSmall(t, func(b bed) {
		b.replan(func(p *job.Plan) { p.Terms = 128 })
		shapes := [][3]int{{150, 130, 5}, {130, 2, 131}, {2, 130, 131}, {5, 1, 4100}, {17000, 1, 3}, {1, 1, 17000}}
		for number, shape := range shapes {
			m, n, k := shape[0], shape[1], shape[2]
			for layout := range 2 {
				if !b.manyForms() && layout != number%2 {
					continue
				}
				as, bs, cs := small(b, m*k), small(b, k*n), small(b, m*n)
				left, right := Matrix{inside(b, as), m, k, layout == 1}, Matrix{inside(b, bs), k, n, false}
				c := Matrix{inside(b, cs), m, n, false}
				b.ok(Gemm(b.Context(), c, left, right, 2, 3))
				equal(b, fmt.Sprint("Gemm of ", shape, layout), download(b, c.Data), generate(m*n, func(i int) float32 {
					sum := 3 * cs[i]
					for term := range k {
						sum += 2 * as[choose(layout == 1, term*m+i/n, i/n*k+term)] * bs[term*n+i%n]
					}
					return sum
				}))
			}
		}
		for _, shape := range [][2]int{{190, 101}, {2, 17000}} {
			rows, cols := shape[0], shape[1]
			xs := noise[uint32](b, rows*cols)
			dst := inside(b, make([]uint32, len(xs)))
			b.ok(Transpose(b.Context(), dst, inside(b, xs), rows, cols))
			same(b, "Transpose", download(b, dst), generate(len(xs), func(i int) uint32 { return xs[i%rows*cols+i/rows] }))
		}
	})
}

// The order of a float sum shows in its last bits.
func TestPiecesChangeNoBit(t *testing.T) {
	each(t, func(b bed) {
		const n = 4 * 9000
		b.replan(func(p *job.Plan) { p.Terms = 128 })
		results := func() []float32 {
			ctx, x, scanned, products := b.Context(), poisoned[float32](b, n), poisoned[float32](b, n), poisoned[float32](b, 9365)
			a := Matrix{Data: x, Rows: 4, Cols: n / 4}
			b.ok(errors.Join(Random(ctx, x, 5), InclusiveScan(ctx, scanned, x, OpAdd), DotInto(ctx, part(b, products, 9364, 9365), x, scanned),
				MatVec(ctx, part(b, products, 9360, 9364), a, part(b, x, 0, n/4)), MatVec(ctx, part(b, products, 0, 9000), a.T(), part(b, x, 0, 4)),
				MatMul(ctx, Matrix{part(b, products, 9000, 9360), 180, 2, false}, Matrix{x, 180, 200, false}, Matrix{part(b, x, 0, 400), 200, 2, false})))
			return slices.Concat(download(b, x), download(b, scanned), download(b, products))
		}
		want := results()
		b.replan(func(p *job.Plan) { p.Most = 2*job.Grain + 64 })
		same(b, "the results in pieces", results(), want)
	})
}

func TestRowsOfOneBuffer(t *testing.T) {
	each(t, func(b bed) {
		const cols = 4099
		ctx, want := b.Context(), small(b, 3*cols)
		all := upload(b, want)
		row := func(i int) *compute.Buffer[float32] { return part(b, all, i*cols, (i+1)*cols) }
		b.ok(Map(ctx, row(2), "a + b", compute.Args{"a": row(0), "b": row(1)}))
		b.ok(ReduceInto(ctx, part(b, all, 0, 1), row(1), OpAdd))
		var sum float32
		for i := range cols {
			want[2*cols+i], sum = want[i]+want[cols+i], sum+want[cols+i]
		}
		want[0] = sum
		equal(b, "the rows", download(b, all), want)
	})
}

func TestPastTheRealBinding(t *testing.T) {
	each(t, func(b bed) {
		limits := b.dev.Info().Limits
		n := int(limits.StorageBytes/4) + 1<<20 + 3
		if b.interpreted() || 4*int64(n) > limits.BufferBytes || n > 1<<26 && !b.large() {
			n = 20011
		}
		ctx, x := b.Context(), allocate[uint32](b, n)
		b.ok(Map(ctx, x, "n - 1u - i", compute.Args{"n": uint(n)}))
		sum, err := Sum(ctx, x)
		b.ok(err)
		equal(b, "Sum", []uint32{sum}, []uint32{uint32(uint64(n) * uint64(n-1) / 2)})
		if b.large() {
			b.ok(Sort(ctx, x, Ascending))
			same(b, "Sort", download(b, x), generate(n, func(i int) uint32 { return uint32(i) }))
		}
	})
}
