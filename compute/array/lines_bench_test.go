package array

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

// A duel times an operation against a plain loop.
type duel struct {
	*testing.B
	*rand.Rand
	ctx context.Context
	dev *compute.Device
}

// filled returns elements, and an array of them.
func filled[T Element](d duel, element func(i int) T, shape ...int) ([]T, *Array[T]) {
	data := generate(product(shape), element)
	a, err := Upload(d.dev, data, shape...)
	if err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { a.Close() })
	return data, a
}

func blank[T Element](d duel, shape ...int) ([]T, *Array[T]) {
	return filled(d, func(int) T { return 0 }, shape...)
}

func noise[T float32 | float64](d duel, shape ...int) ([]T, *Array[T]) {
	return filled(d, func(int) T { return T(d.NormFloat64()) }, shape...)
}

// between reports the best time of the call, and how many times as long the loop's best is.
func (d duel) between(loop func(), call func() error) {
	best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for d.Loop() {
		start := time.Now()
		loop()
		middle := time.Now()
		if err := cmp.Or(call(), d.dev.Wait(d.ctx)); err != nil {
			d.Fatal(err)
		}
		best = [2]time.Duration{min(best[0], middle.Sub(start)), min(best[1], time.Since(middle))}
	}
	d.ReportMetric(float64(best[1]), "ns/op")
	d.ReportMetric(float64(best[0])/float64(best[1]), "go/device")
}

func (d duel) scan(rows, cols, axis int) {
	xs, x := noise[float32](d, rows, cols)
	ys, y := blank[float32](d, rows, cols)
	d.between(func() {
		for row := range rows {
			from, to := xs[row*cols:][:cols], ys[row*cols:][:cols]
			if axis == 0 && row > 0 {
				for i, above := range ys[(row-1)*cols:][:cols] {
					to[i] = above + from[i]
				}
				continue
			}
			var sum float32
			for i, v := range from {
				sum += v
				to[i] = sum
			}
		}
	}, func() error { return InclusiveScan(d.ctx, y, algo.OpAdd, x, axis) })
}

func duelSort[T float32 | float64](d duel, rows, cols int) {
	xs, x := noise[T](d, rows, cols)
	ys, y := blank[T](d, rows, cols)
	d.between(func() {
		copy(ys, xs)
		for row := range slices.Chunk(ys, cols) {
			slices.Sort(row)
		}
	}, func() error { return Sort(d.ctx, y, x, algo.Ascending, 1) })
}

func (d duel) top(n, k int) {
	xs, x := noise[float32](d, n)
	passes, mask := filled(d, func(int) uint8 { return uint8(d.IntN(2)) }, n)
	best, values := blank[float32](d, k)
	_, indices := blank[int32](d, k)
	d.between(func() {
		clear(best)
		for i, v := range xs {
			if v > best[0] && passes[i] != 0 {
				best[0] = v
				slices.Sort(best)
			}
		}
	}, func() error { return TopK(d.ctx, values, indices, x, mask, 0) })
}

func (d duel) search(n int) {
	line, sorted := filled(d, func(i int) float32 { return 6*float32(i)/float32(n) - 3 }, n)
	xs, x := noise[float32](d, n)
	places, dst := blank[int64](d, n)
	d.between(func() {
		for i, v := range xs {
			at, _ := slices.BinarySearch(line, v)
			places[i] = int64(at)
		}
	}, func() error { return SearchSorted(d.ctx, dst, sorted, x, Left) })
}

func (d duel) byKey(n, width, count int) {
	xs, x := noise[float32](d, n, width)
	labels, keys := filled(d, func(int) int32 { return d.Int32N(int32(count)) }, n)
	sums, dst := blank[float32](d, count, width)
	d.between(func() {
		clear(sums)
		for i, label := range labels {
			sum := sums[int(label)*width:][:width]
			for c, v := range xs[i*width:][:width] {
				sum[c] += v
			}
		}
	}, func() error { return ReduceByKey(d.ctx, dst, algo.OpAdd, x, keys) })
}

// sparse has rows of equal lengths if skew is 1, and a few very long ones if it is large.
func (d duel) sparse(rows, entries int, skew float64, product bool) {
	starts, offsets := filled(d, func(i int) int32 { return int32(float64(entries) * math.Pow(float64(i)/float64(rows), skew)) }, rows+1)
	cs, columns := filled(d, func(int) int32 { return d.Int32N(int32(rows)) }, entries)
	vs, values := noise[float32](d, entries)
	xs, x := noise[float32](d, rows)
	ys, y := blank[float32](d, rows)
	d.between(func() {
		for row := range ys {
			var sum float32
			if terms := vs[starts[row]:starts[row+1]]; product {
				for i, c := range cs[starts[row]:][:len(terms)] {
					sum += terms[i] * xs[c]
				}
			} else {
				for _, v := range terms {
					sum += v
				}
			}
			ys[row] = sum
		}
	}, func() error {
		if product {
			return SparseMatVec(d.ctx, y, CSR{offsets, columns, values}, x)
		}
		return SegmentedReduce(d.ctx, y, algo.OpAdd, values, offsets)
	})
}

// BenchmarkLines compares the default device with plain Go on one goroutine. With -cpu 1 the CPU device has one core too.
func BenchmarkLines(b *testing.B) {
	dev := computetest.Open(b)
	run := func(name string, work func(d duel)) {
		b.Run(name, func(b *testing.B) { work(duel{b, rand.New(rand.NewPCG(7, 11)), b.Context(), dev}) })
	}
	for _, s := range [][3]int{{1024, 1024, 1}, {1023, 1023, 1}, {65536, 16, 1}, {1024, 1024, 0}} {
		run(fmt.Sprintf("Scan/%dx%d/%d", s[0], s[1], s[2]), func(d duel) { d.scan(s[0], s[1], s[2]) })
	}
	for _, s := range [][2]int{{16384, 16}, {2048, 100}, {256, 1000}, {64, 4096}, {2, 131072}} {
		run(fmt.Sprintf("Sort/%dx%d", s[0], s[1]), func(d duel) { duelSort[float32](d, s[0], s[1]) })
	}
	run("Sort/doubles", func(d duel) { duelSort[float64](d, 1, 1<<18) })
	run("TopK", func(d duel) { d.top(1<<20, 10) })
	run("SearchSorted", func(d duel) { d.search(1 << 18) })
	run("ReduceByKey/1", func(d duel) { d.byKey(1<<18, 1, 100) })
	run("ReduceByKey/64", func(d duel) { d.byKey(1<<15, 64, 100) })
	for _, skew := range []float64{1, 100} {
		run(fmt.Sprint("SegmentedReduce/", skew), func(d duel) { d.sparse(1<<16, 1<<20, skew, false) })
		run(fmt.Sprint("SparseMatVec/", skew), func(d duel) { d.sparse(1<<16, 1<<20, skew, true) })
	}
}
