package algo

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// affine composes maps x*scale + offset of 16-bit numbers: it is associative, and not commutative.
var affine = Op{"(a >> 16) * (b >> 16) << 16 | (a & 0xFFFFu) * (b >> 16) + b & 0xFFFFu", 1 << 16}

func compose(a, b uint32) uint32 { return (a>>16)*(b>>16)<<16 | ((a&0xFFFF)*(b>>16)+b)&0xFFFF }

// affineMaps have odd scales, so that no element is forgotten.
func affineMaps(b bed, n int) []uint32 {
	return generate(n, func(int) uint32 { return b.Uint32() | 1<<16 })
}

// running returns the identity, and then the inclusive scan of x.
func running[T any](x []T, identity T, combine func(a, b T) T) []T {
	all := append(make([]T, 0, len(x)+1), identity)
	for i, v := range x {
		all = append(all, combine(all[i], v))
	}
	return all
}

func add[T Number](a, b T) T { return a + b }

func reduces[T Number](b bed, x []T, op Op, identity T, combine func(a, b T) T) {
	b.Helper()
	got, err := Reduce(b.Context(), upload(b, x), op)
	b.ok(err)
	if want := running(x, identity, combine)[len(x)]; cmp.Compare(got, want) != 0 {
		b.Fatalf("%q of %d %T is %v, want %v", op.Expr, len(x), want, got, want)
	}
}

func TestReduce(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			reduces(b, noise[uint32](b, n), OpAdd, 0, add)
			reduces(b, affineMaps(b, n), affine, 1<<16, compose)
		}
		for _, n := range append(b.few(), 0) {
			reduces(b, generate(n, func(int) int32 { return b.Int32() | 1 }), OpMul, 1, func(a, b int32) int32 { return a * b })
			reduces(b, noise[int32](b, n), OpMin, math.MaxInt32, func(a, b int32) int32 { return min(a, b) })
			reduces(b, noise[uint32](b, n), OpMax, 0, func(a, b uint32) uint32 { return max(a, b) })

			x, y, results := small(b, n), small(b, n), poisoned[float32](b, 2)
			bx, by := upload(b, x), upload(b, y)
			dot, err := Dot(b.Context(), bx, by)
			b.ok(err)
			b.ok(DotInto(b.Context(), part(b, results, 1, 2), by, bx))
			b.ok(ReduceInto(b.Context(), part(b, results, 0, 1), bx, OpAdd))
			want := running(generate(n, func(i int) float32 { return x[i] * y[i] }), 0, add)[n]
			equal(b, "sum, dot and dot", append(download(b, results), dot), []float32{running(x, 0, add)[n], want, want})
		}
		b.plain(func(b bed) { reduces(b, affineMaps(b, 8209), affine, 1<<16, compose) })
	})
}

func TestExtremes(t *testing.T) {
	negativeZero, nan := float32(math.Copysign(0, -1)), float32(math.NaN())
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			places(b, generate(n, func(int) int32 { return int32(b.IntN(2000) - 1000) }))
		}
		for _, n := range b.few() {
			places(b, awkward[uint32](b, n))
			withNaN := small(b, n)
			withNaN[n/2], withNaN[n-1] = nan, -nan
			numbers := slices.DeleteFunc(awkward[float32](b, n+9), func(v float32) bool { return math.IsNaN(float64(v)) })
			for _, x := range [][]float32{numbers, withNaN, {0, negativeZero}, {negativeZero, 0}} {
				places(b, x)
				least, err := Min(b.Context(), upload(b, x))
				b.ok(err)
				greatest, err := Max(b.Context(), upload(b, x))
				b.ok(err)
				if got, want := fmt.Sprint(least, greatest), fmt.Sprint(slices.Min(x), slices.Max(x)); got != want {
					b.Errorf("the least and greatest of %d are %s, want %s", len(x), got, want)
				}
			}
		}
	})
}

func places[T Number](b bed, x []T) {
	b.Helper()
	want := []int{-1, -1}
	if len(x) > 0 {
		for i, extreme := range []T{slices.Min(x), slices.Max(x)} {
			want[i] = slices.IndexFunc(x, func(v T) bool { return cmp.Compare(v, extreme) == 0 })
		}
	}
	bx, results := upload(b, x), poisoned[uint32](b, 2)
	if len(x)%2 == 1 || len(x) == 0 {
		b.ok(ArgMinInto(b.Context(), part(b, results, 0, 1), bx))
		b.ok(ArgMaxInto(b.Context(), part(b, results, 1, 2), bx))
		equal(b, "stored places", download(b, results), []uint32{uint32(want[0]), uint32(want[1])})
	}
	if len(x)%2 == 0 {
		least, err := ArgMin(b.Context(), bx)
		b.ok(err)
		greatest, err := ArgMax(b.Context(), bx)
		b.ok(err)
		equal(b, fmt.Sprintf("places among %d %T", len(x), x), []int{least, greatest}, want)
	}
}

func scans[T Number](b bed, x []T, op Op, identity T, combine func(a, b T) T) {
	b.Helper()
	want, src, dst := running(x, identity, combine), upload(b, x), poisoned[T](b, len(x))
	b.ok(InclusiveScan(b.Context(), dst, src, op))
	equal(b, "inclusive "+op.Expr, download(b, dst), want[1:])
	b.ok(ExclusiveScan(b.Context(), src, src, op))
	equal(b, "exclusive in place "+op.Expr, download(b, src), want[:len(x)])
}

func TestScan(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			scans(b, noise[uint32](b, n), OpAdd, 0, add)
		}
		for _, n := range b.few() {
			scans(b, affineMaps(b, n), affine, 1<<16, compose)
		}
		scans(b, generate(1009, func(int) float32 { return b.Float32() }), OpMax, float32(math.Inf(-1)), func(a, b float32) float32 { return max(a, b) })
		b.plain(func(b bed) { scans(b, affineMaps(b, 8209), affine, 1<<16, compose) })
		if !b.plan().Processor {
			scansInOnePass(b)
		} else if b.plan().ScanAlone > 0 {
			scans(b, noise[uint32](b, job.Grain+256), OpAdd, 0, add)
			b.replan(func(p *job.Plan) { p.ScanAlone = 0 })
			scans(b, affineMaps(b, 2*job.Grain+777), affine, 1<<16, compose)
		}
	})
}

func scansInOnePass(b bed) {
	// With no spins, every tile acts as if no earlier one had started.
	for _, spins := range []int{0, 1, 64} {
		b.sub(fmt.Sprint("one pass with spins ", spins), func(b bed) {
			b.replan(func(p *job.Plan) { p.Window, p.Spins, p.FewTiles = 2, spins, 0 })
			scans(b, noise[int32](b, choose(b.large(), 2_000_003, 33013)), OpAdd, 0, add)
			looksBack := func(k *compute.Kernel) bool {
				return slices.ContainsFunc(k.Program().Resources, func(r resource.Resource) bool { return r.Name == "States" })
			}
			if !slices.ContainsFunc(job.LibraryOf(b.dev).Kernels(), looksBack) {
				b.Error("no scan took one pass")
			}
		})
	}
}

// A pairwise sum of n positive floats is within log2(n) roundings of the truth. One in
// order is hundreds of times further off for these.
func TestFloatSumsAreAccurateAndRepeat(t *testing.T) {
	each(t, func(b bed) {
		n := choose(b.large(), 1<<24+1, choose(b.interpreted(), 20011, 300007))
		x := generate(n, func(i int) float32 { return 0.1 + choose(i%64 == 0, b.Float32(), 0) })
		exact := running(generate(n, func(i int) float64 { return float64(x[i]) }), 0, func(a, b float64) float64 { return a + b })
		src := upload(b, x)
		var first []float32
		for range 2 {
			dst := poisoned[float32](b, n+1)
			b.ok(InclusiveScan(b.Context(), part(b, dst, 0, n), src, OpAdd))
			b.ok(ReduceInto(b.Context(), part(b, dst, n, n+1), src, OpAdd))
			if first != nil {
				same(b, "second run", download(b, dst), first)
			}
			first = download(b, dst)
		}
		for i, got := range first {
			terms := min(i+1, n)
			if off := math.Abs(float64(got)/exact[terms]-1) * (1 << 24); !(off <= math.Ceil(math.Log2(float64(terms)))) {
				b.Fatalf("the sum of %d terms is %v, which is %.1f roundings from %v", terms, got, off, exact[terms])
			}
		}
	})
}

// The host finishes a sum that it waits for.
func TestSumsHaveTheSameBitsWithAndWithoutAWait(t *testing.T) {
	each(t, func(b bed) {
		if !b.interpreted() && !b.large() || strings.Contains(b.Name(), ":check") {
			return
		}
		ctx, tile, into := b.Context(), job.Fastest.Tile(), allocate[float32](b, 2)
		all := allocate[float32](b, 1500*tile+5)
		b.ok(Random(ctx, all, 3))
		b.ok(Map(ctx, all, "(x - 0.5) * float(1 << i / 4096u % 13u)", compute.Args{"x": all}))
		for _, n := range []int{3 * tile, 77*tile + 1, all.Len()} {
			x := part(b, all, 0, n)
			sum, err := Sum(ctx, x)
			b.ok(err)
			dot, err := Dot(ctx, x, x)
			b.ok(err)
			b.ok(ReduceInto(ctx, part(b, into, 0, 1), x, OpAdd))
			b.ok(DotInto(ctx, part(b, into, 1, 2), x, x))
			equal(b, fmt.Sprint("the sum and dot product of ", n), []float32{sum, dot}, download(b, into))
		}
	})
}

// TestLongest runs on the most that a device can bind, with data whose results are known.
func TestLongest(t *testing.T) {
	if !full {
		t.Skip("set TANDEM_LONG=1")
	}
	each(t, func(b bed) {
		limits := b.dev.Info().Limits
		n := int(choose(b.large(), min(limits.StorageBytes, limits.BufferBytes)/4, 20011))
		b.Log(n, "elements")
		ctx := b.Context()
		x, y := allocate[uint32](b, n), allocate[uint32](b, n)
		wrong := func(what, expr string, of *compute.Buffer[uint32]) {
			b.Helper()
			b.ok(Map(ctx, of, "uint(v != ("+expr+"))", compute.Args{"v": of, "n": uint(n)}))
			count, err := Sum(ctx, of)
			b.ok(err)
			equal(b, "wrong elements after "+what, []uint32{count}, []uint32{0})
		}
		b.ok(Iota(ctx, x))
		sum, err := Sum(ctx, x)
		b.ok(err)
		last, err := ArgMax(ctx, x)
		b.ok(err)
		equal(b, "sum and place", []int{int(sum), last}, []int{int(uint32(n * (n - 1) / 2)), n - 1})
		b.ok(ExclusiveScan(ctx, y, x, OpAdd))
		wrong("scan", "i % 2u == 0u ? i / 2u * (i - 1u) : i * (i / 2u)", y)
		kept, err := Compact(ctx, y, x, "x % 3u == 0u", nil)
		b.ok(err)
		equal(b, "kept", []int{kept}, []int{ceilDiv(n, 3)})
		wrong("compact", "3u * i", part(b, y, 0, kept))
		b.ok(Histogram(ctx, y, x, 0, float64(n)))
		wrong("histogram", "1u", y)
		b.ok(Iota(ctx, y))
		b.ok(SortPairs(ctx, x, y, Descending))
		wrong("sort", "n - 1u - i", x)
		wrong("sort", "n - 1u - i", y)
	})
}

func allocate[T any](b bed, n int) *compute.Buffer[T] {
	b.Helper()
	buffer, err := compute.Alloc[T](b.dev, n)
	b.ok(err)
	b.Cleanup(func() { b.ok(buffer.Close()) })
	return buffer
}
