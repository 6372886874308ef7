package algo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

// A contender is one way to do a piece of work. reset, if any, restores its input and is not timed.
type contender struct{ reset, run func() }

// A track is where a contender runs: on a device or, if that is nil, in plain Go.
type track struct {
	*testing.B
	*rand.Rand
	ctx context.Context
	dev *compute.Device
}

func (t track) ok(err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// either returns the contender for the track.
func (t track) either(plain func(), call func() error) contender {
	if t.dev == nil {
		return contender{run: plain}
	}
	return contender{run: func() { t.ok(call()) }}
}

func random[T Number](t track) T {
	return choose(glslType[T]() == "float", T(t.Float32()), T(t.Uint32()))
}

// data returns random elements, and on a device their buffer.
func data[T Number](t track, n int) ([]T, *compute.Buffer[T]) {
	x := generate(n, func(int) T { return random[T](t) })
	if t.dev == nil {
		return x, nil
	}
	buffer, err := compute.Upload(t.dev, x)
	t.ok(err)
	t.Cleanup(func() { t.ok(buffer.Close()) })
	return x, buffer
}

func errorOf[T any](_ T, err error) error { return err }

// spare is how much longer than its windows a pool is.
const spare = 1 << 18

// windows gives other elements of a pool each time, as a processor would learn the branches of one short sort.
func windows[T any](n int, pool []T) func() []T {
	at := 0
	return func() []T {
		at = (at + n) % spare
		return pool[at:][:n]
	}
}

func sorting[K Number](t track, n int) contender {
	y, keys := data[K](t, n)
	next := windows(n, generate(n+spare, func(int) K { return random[K](t) }))
	c := t.either(func() { slices.Sort(y) }, func() error { return Sort(t.ctx, keys, Ascending) })
	c.reset = t.either(func() { copy(y, next()) }, func() error { return keys.Write(0, next()) }).run
	return c
}

func sortingPairs(t track, n int) contender {
	_, keys := data[uint32](t, n)
	_, values := data[uint32](t, n)
	nextKeys := windows(n, generate(n+spare, func(int) uint32 { return t.Uint32() }))
	nextPairs, pairs := windows(n, generate(n+spare, func(int) uint64 { return t.Uint64() })), make([]uint64, n)
	c := t.either(func() { slices.Sort(pairs) }, func() error { return SortPairs(t.ctx, keys, values, Ascending) })
	c.reset = t.either(func() { copy(pairs, nextPairs()) }, func() error { return keys.Write(0, nextKeys()) }).run
	return c
}

// reducing keeps the result of the plain loop, so that it is computed.
func reducing[T Number, R any](plain func([]T) R, call func(context.Context, *compute.Buffer[T]) (R, error)) func(track, int) contender {
	return func(t track, n int) contender {
		x, buffer := data[T](t, n)
		return t.either(func() { runtime.KeepAlive(plain(x)) }, func() error { return errorOf(call(t.ctx, buffer)) })
	}
}

func plainSum[T Number](x []T) (sum T) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func plainArgMax(x []float32) (place int) {
	greatest := x[0]
	for i, v := range x {
		if v > greatest {
			place, greatest = i, v
		}
	}
	return place
}

//go:noinline
func plainDot(x, y []float32) (sum float32) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

//go:noinline
func plainAxpy(y []float32, a float32, x []float32) {
	for i, v := range x[:len(y)] {
		y[i] += a * v
	}
}

// between is for work with a source and a destination of one length.
func between[T Number](plain func(dst, src []T), call func(ctx context.Context, dst, src *compute.Buffer[T]) error) func(track, int) contender {
	return func(t track, n int) contender {
		x, src := data[T](t, n)
		y, dst := data[T](t, n)
		return t.either(func() { plain(y, x) }, func() error { return call(t.ctx, dst, src) })
	}
}

func scanning[T Number]() func(track, int) contender {
	return between(func(dst, src []T) {
		var sum T
		for i, v := range src {
			sum += v
			dst[i] = sum
		}
	}, func(ctx context.Context, dst, src *compute.Buffer[T]) error {
		return InclusiveScan(ctx, dst, src, OpAdd)
	})
}

func gathering(t track, n int) contender {
	x, src := data[float32](t, n)
	y, dst := data[float32](t, n)
	places, indices := data[uint32](t, n)
	for i := range places {
		places[i] %= uint32(n)
	}
	t.either(func() {}, func() error { return indices.Write(0, places) }).run()
	return t.either(func() {
		for i, place := range places {
			y[i] = x[place]
		}
	}, func() error { return Gather(t.ctx, dst, src, indices) })
}

func counting(t track, n int) contender {
	x, src := data[float32](t, n)
	bins, counts := data[uint32](t, 256)
	return t.either(func() {
		clear(bins)
		for _, v := range x {
			if v >= 0 && v < 1 {
				bins[int(v*256)]++
			}
		}
	}, func() error { return Histogram(t.ctx, counts, src, 0, 1) })
}

// multiplying takes the layouts of a and b as two bits. The plain loops are ordered to suit them.
func multiplying(t track, m, k, n, layouts int) contender {
	x, a := data[float32](t, m*k)
	y, b := data[float32](t, k*n)
	z, c := data[float32](t, m*n)
	return t.either(func() {
		clear(z)
		for i := range choose(n == 1 && layouts == 1, 0, m) {
			if layouts == 2 || n == 1 {
				for j := range n {
					z[i*n+j] = plainDot(x[i*k:][:k], y[j*k:][:k])
				}
				continue
			}
			row, first, step := z[i*n:][:n], choose(layouts == 1, i, i*k), choose(layouts == 1, m, 1)
			for term := range k {
				factor := x[first+term*step]
				for j, v := range y[term*n:][:n] {
					row[j] += factor * v
				}
			}
		}
		for term := range choose(n == 1 && layouts == 1, k, 0) {
			plainAxpy(z, y[term], x[term*m:])
		}
	}, func() error {
		return MatMul(t.ctx, Matrix{c, m, n, false}, Matrix{a, m, k, layouts == 1}, Matrix{b, k, n, layouts == 2})
	})
}

func transposing(t track, rows, cols int) contender {
	return between(func(dst, src []float32) {
		for row := range rows {
			for col, v := range src[row*cols:][:cols] {
				dst[col*rows+row] = v
			}
		}
	}, func(ctx context.Context, dst, src *compute.Buffer[float32]) error {
		return Transpose(ctx, dst, src, rows, cols)
	})(t, rows*cols)
}

// selecting compares with an insertion into a sorted list of the best so far.
func selecting(t track, rows, cols, k int) contender {
	x, src := data[float32](t, rows*cols)
	_, values := data[float32](t, rows*k)
	places, indices := data[uint32](t, rows*k)
	return t.either(func() {
		for r := range rows {
			row, best, least := x[r*cols:][:cols], places[r*k:r*k], float32(-1)
			for col, v := range row {
				if v <= least {
					continue
				}
				at, _ := slices.BinarySearchFunc(best, v, func(i uint32, v float32) int { return cmp.Compare(v, row[i]) })
				if best = slices.Insert(best[:min(len(best), k-1)], at, uint32(col)); len(best) == k {
					least = row[best[k-1]]
				}
			}
		}
	}, func() error { return TopK(t.ctx, values, indices, src, rows, cols, k) })
}

// BenchmarkProcessor times plain Go on one goroutine, the CPU device and llvmpipe in turn, and reports
// the best times as ratios. Both devices get the cores that -cpu gives, of which pass one number.
func BenchmarkProcessor(b *testing.B) {
	b.Setenv("LP_NUM_THREADS", strconv.Itoa(runtime.GOMAXPROCS(0)))
	devices := []*compute.Device{nil, computetest.Open(b, compute.Select("cpu"))}
	infos, _ := compute.Devices(b.Context(), compute.Select("gl")) // without one, its ratio is left out
	if i := slices.IndexFunc(infos, func(info compute.Info) bool { return strings.Contains(info.Name, "llvmpipe") }); i >= 0 {
		devices = append(devices, computetest.Open(b, compute.Select(infos[i].Selector())))
	}
	race := func(name string, enter func(t track) contender) {
		b.Run(name, func(b *testing.B) { raceOn(b, devices, enter) })
	}
	for _, work := range []struct {
		name  string
		enter func(t track, n int) contender
	}{
		{"SortUints", sorting[uint32]}, {"SortInts", sorting[int32]}, {"SortFloats", sorting[float32]}, {"SortPairs", sortingPairs},
		{"SumUints", reducing(plainSum[uint32], Sum)}, {"SumFloats", reducing(plainSum[float32], Sum)},
		{"MinInts", reducing(slices.Min[[]int32], Min)}, {"MinFloats", reducing(slices.Min[[]float32], Min)}, {"ArgMax", reducing(plainArgMax, ArgMax)},
		{"Dot", between(func(x, y []float32) { plainDot(x, y) }, func(ctx context.Context, x, y *compute.Buffer[float32]) error { return errorOf(Dot(ctx, x, y)) })},
		{"ScanUints", scanning[uint32]()}, {"ScanFloats", scanning[float32]()},
		{"Map", between(func(y, x []float32) { plainAxpy(y, 2, x) }, func(ctx context.Context, y, x *compute.Buffer[float32]) error {
			return Map(ctx, y, "a * x + y", compute.Args{"a": 2.0, "x": x, "y": y})
		})},
		{"Random", between(func(dst, _ []uint32) {
			for i := range len(dst) / 4 {
				*(*[4]uint32)(dst[4*i:]) = philox([4]uint32{uint32(i)}, 1)
			}
		}, func(ctx context.Context, dst, _ *compute.Buffer[uint32]) error { return Random(ctx, dst, 1) })},
		{"Compact", between(func(dst, src []float32) {
			dst = dst[:0]
			for _, v := range src {
				if v < 0.5 {
					dst = append(dst, v)
				}
			}
		}, func(ctx context.Context, dst, src *compute.Buffer[float32]) error {
			return errorOf(Compact(ctx, dst, src, "x < 0.5", nil))
		})},
		{"Histogram", counting}, {"Gather", gathering},
	} {
		for _, n := range choose(strings.HasPrefix(work.name, "Sort"), []int{1000, 100_003, 1 << 20}, []int{10_007, 100_003, 1 << 20, 1 << 24}) {
			race(fmt.Sprint(work.name, "/", n), func(t track) contender { return work.enter(t, n) })
		}
	}
	for _, s := range [][3]int{{32, 32, 32}, {255, 257, 253}, {512, 512, 512}, {2, 50021, 2}, {16, 4096, 4096}, {2, 2048, 2048}, {2048, 2048, 2}, {1024, 3, 1024},
		{32, 100_003, 32}, {100_003, 3, 3}, {3, 3, 100_003}, {1000, 1, 1000}, {10_007, 64, 1},
		{4096, 4096, 1}, {300, 301, 1}, {100_003, 3, 1}, {3, 100_003, 1}} {
		for layouts, name := range []string{"AB", "AtB", "ABt"}[:min(s[2]+1, 3)] {
			race(fmt.Sprintf("MatMul/%dx%dx%d/%s", s[0], s[1], s[2], name), func(t track) contender { return multiplying(t, s[0], s[1], s[2], layouts) })
		}
	}
	for _, s := range [][2]int{{300, 301}, {2048, 2048}, {3, 100_003}, {100_003, 3}} {
		race(fmt.Sprintf("Transpose/%dx%d", s[0], s[1]), func(t track) contender { return transposing(t, s[0], s[1]) })
	}
	for _, s := range [][3]int{{256, 4096, 16}, {1, 1 << 20, 10}, {1, 1 << 20, 1000}, {10_000, 100, 5}} {
		race(fmt.Sprintf("TopK/%dx%d/%d", s[0], s[1], s[2]), func(t track) contender { return selecting(t, s[0], s[1], s[2]) })
	}
}

func raceOn(b *testing.B, devices []*compute.Device, enter func(t track) contender) {
	var contenders []contender
	for _, dev := range devices {
		contenders = append(contenders, enter(track{b, rand.New(rand.NewPCG(7, 11)), b.Context(), dev}))
	}
	once := func(i int) float64 {
		wait := track{B: b, dev: devices[i]}.either(func() {}, func() error { return devices[i].Wait(b.Context()) }).run
		if reset := contenders[i].reset; reset != nil {
			reset()
			wait()
		}
		start := time.Now()
		contenders[i].run()
		wait()
		return float64(time.Since(start))
	}
	best := slices.Repeat([]float64{math.Inf(1)}, len(devices))
	for i := range devices {
		once(i) // which compiles
	}
	for b.Loop() {
		for i := range devices {
			// Short work repeats, so that the caches and threads are as a program that does it often has them.
			for spent := 0.0; spent < float64(2*time.Millisecond); {
				took := once(i)
				best[i], spent = min(best[i], took), spent+took
			}
		}
	}
	b.ReportMetric(best[1], "ns/op")
	b.ReportMetric(best[1]/best[0], "cpu/go")
	if len(best) > 2 {
		b.ReportMetric(best[1]/best[2], "cpu/llvmpipe")
	}
}
