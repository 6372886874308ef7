package algo

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

func TestMap(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			x, y, z := small(b, n), small(b, n), noise[int32](b, n)
			bx, by, dst := upload(b, x), upload(b, y), poisoned[int32](b, n)
			b.ok(Map(b.Context(), dst, "T ? int(x) + (z >> THREADS) : int(i + u)",
				compute.Args{"x": bx, "z": upload(b, z), "THREADS": 3, "u": uint8(9), "T": n%2 == 0}))
			equal(b, "mixed types", download(b, dst), generate(n, func(i int) int32 { return choose(n%2 == 0, int32(x[i])+z[i]>>3, int32(i+9)) }))

			b.ok(Map(b.Context(), by, "a * x + y * same // saxpy", compute.Args{"a": 0.5, "x": bx, "y": by, "same": part(b, by, 0, n)}))
			equal(b, "in place", download(b, by), generate(n, func(i int) float32 { return 0.5*x[i] + y[i]*y[i] }))

			asInts, err := compute.Reinterpret[int32](bx)
			b.ok(err)
			b.ok(Map(b.Context(), asInts, "int(i)", compute.Args{"i": bx}))
			equal(b, "in place as another type", download(b, asInts), generate(n, func(i int) int32 { return int32(x[i]) }))
		}
	})
}

func TestIota(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			// The elements on both sides of a view stay as they are.
			whole := upload(b, make([]float32, 64+n+5))
			b.ok(Iota(b.Context(), part(b, whole, 64, 64+n)))
			equal(b, "iota", download(b, whole), slices.Concat(make([]float32, 64), generate(n, func(i int) float32 { return float32(i) }), make([]float32, 5)))
		}
	})
}

func philox(c [4]uint32, seed uint64) [4]uint32 {
	k0, k1 := uint32(seed), uint32(seed>>32)
	for range 10 {
		high0, low0 := bits.Mul32(0xD2511F53, c[0])
		high1, low1 := bits.Mul32(0xCD9E8D57, c[2])
		c = [4]uint32{high1 ^ c[1] ^ k0, low1, high0 ^ c[3] ^ k1, low0}
		k0, k1 = k0+0x9E3779B9, k1+0xBB67AE85
	}
	return c
}

func TestRandom(t *testing.T) {
	// The known answers that are published with Philox.
	const ones = math.MaxUint32
	if philox([4]uint32{}, 0) != [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8} ||
		philox([4]uint32{ones, ones, ones, ones}, math.MaxUint64) != [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd} {
		t.Fatal("the reference is not Philox4x32-10")
	}
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			seed := b.Uint64()
			want := generate(n, func(i int) uint32 { return philox([4]uint32{uint32(i / 4)}, seed)[i%4] })
			integers, floats := poisoned[uint32](b, n), poisoned[float32](b, n)
			b.ok(Random(b.Context(), integers, seed))
			b.ok(Random(b.Context(), floats, seed))
			same(b, "integers", download(b, integers), want)
			same(b, "floats", download(b, floats), generate(n, func(i int) float32 { return float32(want[i]>>8) / (1 << 24) }))
		}
	})
}

func TestGatherAndScatter(t *testing.T) {
	type record struct {
		Position [2]float32
		ID       uint32
	}
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			permutes(b, noise[int32](b, n))
		}
		permutes(b, generate(1009, func(i int) record { return record{[2]float32{b.Float32(), 1}, uint32(i)} }))
	})
}

func permutes[T comparable](b bed, src []T) {
	m := b.IntN(len(src) + 1)
	order := b.Perm(len(src))
	indices := generate(len(src), func(i int) uint32 { return choose(i%97 == 96, math.MaxUint32-uint32(i), uint32(order[i])) })
	gathered, scattered := make([]T, len(src)), slices.Clone(src[:m])
	for i, index := range indices {
		if int64(index) < int64(m) {
			gathered[i], scattered[index] = src[index], src[i]
		}
	}
	long, short, places := upload(b, src), upload(b, src[:m]), upload(b, indices)
	b.ok(Gather(b.Context(), long, short, places))
	equal(b, "gather", download(b, long), gathered)
	b.ok(Scatter(b.Context(), short, upload(b, src), places))
	equal(b, "scatter", download(b, short), scattered)
}

func TestExpressionsFindNaNs(t *testing.T) {
	each(t, func(b bed) {
		nan := float32(math.NaN())
		src, dst := upload(b, []float32{1.5, nan, 0, nan, -2}), poisoned[float32](b, 5)
		b.ok(Map(b.Context(), dst, "x != x ? 7.0 : x", compute.Args{"x": src}))
		equal(b, "replaced", download(b, dst), []float32{1.5, 7, 0, 7, -2})
		for predicate, want := range map[string]int{"x != 0.0": 4, "x != x": 2, "!(x < 1.0)": 3, "x >= 1.0": 1} {
			if got, err := Compact(b.Context(), dst, src, predicate, nil); err != nil || got != want {
				b.Errorf("%s keeps %d (%v), want %d", predicate, got, err, want)
			}
		}
	})
}

func compacts(b bed, n int, share float64) {
	src, limit := noise[uint32](b, n), uint32(share*math.MaxUint32)
	mask := generate(n, func(i int) int32 { return int32(choose(share == 1, 1, i%7)) })
	want := slices.Repeat([]uint32{0x7FC0DEAD}, n+1)
	kept := 0
	for i, x := range src {
		if x <= limit && mask[i] != 0 {
			want[kept] = x
			kept++
		}
	}
	dst, counts := poisoned[uint32](b, n+1), poisoned[uint32](b, 3)
	predicate, args := "x <= limit && mask != 0", compute.Args{"limit": limit, "mask": upload(b, mask)}
	var got int
	var err error
	if n%2 == 0 {
		got, err = Compact(b.Context(), dst, upload(b, src), predicate, args)
	} else {
		err = CompactInto(b.Context(), dst, part(b, counts, 1, 2), upload(b, src), predicate, args)
		got = int(download(b, counts)[1])
	}
	b.ok(err)
	equal(b, "count", []int{got}, []int{kept})
	same(b, fmt.Sprint("share ", share), download(b, dst), want)
}

func TestCompact(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			compacts(b, n, b.Float64())
		}
		compacts(b, 8209, 0)
		compacts(b, 8209, 1)
		b.plain(func(b bed) { compacts(b, 8209, 0.5) })
	})
}

func TestHistogram(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			integerHistogram(b, noise[uint32](b, n), 256, 0, 1<<32)
		}
		for _, n := range b.few() {
			near := generate(n, func(int) int32 { return int32(b.IntN(6000) - 1000) })
			for _, bins := range []int{0, 1, 7, 1000, 4096, 5003} {
				integerHistogram(b, near, bins, -500, 4503)
				integerHistogram(b, awkward[int32](b, n), bins, math.MinInt32+1, math.MaxInt32)
			}
			integerHistogram(b, near, 100, 3, 10)

			x, want := awkward[float32](b, n), make([]uint32, 10)
			for i := range x {
				if i%2 == 0 {
					x[i] = float32(b.IntN(80)-20) / 10
				}
				if x[i] >= -1 && x[i] < 4.5 {
					want[min(int((x[i]+1)*float32(10/5.5)), 9)]++
				}
			}
			counts := poisoned[uint32](b, 10)
			b.ok(Histogram(b.Context(), counts, upload(b, x), -1, 4.5))
			same(b, "floats", download(b, counts), want)
		}
	})
}

func integerHistogram[T int32 | uint32](b bed, x []T, bins int, low, high int64) {
	want := make([]uint32, bins)
	for _, v := range x {
		if bins > 0 && int64(v) >= low && int64(v) < high {
			want[(int64(v)-low)*int64(bins)/(high-low)]++
		}
	}
	counts := poisoned[uint32](b, bins)
	b.ok(Histogram(b.Context(), counts, upload(b, x), float64(low), float64(high)))
	same(b, fmt.Sprintf("%d elements from %d to %d", len(x), low, high), download(b, counts), want)
}
