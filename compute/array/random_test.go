package array

import (
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// philoxWords returns Philox's words in order. algo's tests hold them to the published answers.
func philoxWords(b bed, n int, seed uint64) []uint32 {
	words := plain[uint32](b, nil, n)
	b.ok(algo.Random(b.Context(), words.buffer, seed))
	return words.read(b)
}

func draws[T Float](b bed, bits int, tolerance float64) {
	b.Helper()
	shape, seed := b.shape(1+b.IntN(3), 500), b.Uint64()
	x, words := strided[T](b, nil, shape...), philoxWords(b, 4*product(shape), seed)
	long := func(i int) float64 { return float64((uint64(words[2*i])<<32|uint64(words[2*i+1]))>>11) / (1 << 53) }
	b.ok(Random(b.Context(), x.Array, seed))
	near(b, "Random", x.read(b), generate(x.Len(), func(i int) float64 {
		if bits == 53 {
			return long(i)
		}
		return math.Ldexp(float64(words[i]>>(32-bits)), -bits)
	}), 0, 0)
	b.ok(RandomNormal(b.Context(), x.Array, seed))
	near(b, "RandomNormal", x.read(b), generate(x.Len(), func(i int) float64 {
		u, v := (float64(words[2*i])+0.5)/(1<<32), float64(words[2*i+1])/(1<<32)
		if bits == 53 {
			u, v = long(2*i), long(2*i+1)
		}
		return math.Sqrt(-2*math.Log1p(-u)) * math.Cos(2*math.Pi*v)
	}), tolerance, 1)
}

func TestRandomDependsOnTheSeedAndTheIndexAlone(t *testing.T) {
	eachSparingly(t, func(b bed) {
		if draws[float32](b, 24, 1e-6); !b.few() {
			draws[compute.Half](b, 11, 1e-3)
			draws[float64](b, 53, 1e-14)
		}
	})
}

func TestRandomNormalHasItsDistribution(t *testing.T) {
	const n = 20000
	b := onCPU(t)
	b.shortBindings()
	x := plain[float32](b, nil, n)
	b.ok(RandomNormal(b.Context(), x.Array, 1))
	got := x.read(b)
	var neighbours, furthest float64
	for i := range n - 1 {
		neighbours += float64(got[i] * got[i+1])
	}
	slices.Sort(got)
	for i, v := range got {
		furthest = max(furthest, math.Abs(math.Erfc(-float64(v)/math.Sqrt2)/2-(float64(i)+0.5)/n))
	}
	// One sample in a thousand would pass either bound. The first is Kolmogorov and Smirnov's.
	if furthest > 1.95/math.Sqrt(n) || math.Abs(neighbours) > 3.3*math.Sqrt(n) {
		t.Errorf("the distribution is out by %g, and the neighbours' correlation is %g", furthest, neighbours/n)
	}
	b.refused(Random(b.Context(), x.At(0, 0).Broadcast(2), 1), compute.ErrInvalid, "array.Random", "repeat")
}
