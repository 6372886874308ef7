package processor

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// each returns a kernel that sets every element to an expression of x and n.
func each(name, expression string, plain func(a []float32, u []uint32, c []float32)) work {
	const n = 1 << 16
	return work{name, [2]int{64, 1}, [2]int{n / 64, 1}, n, `#extension GL_KHR_shader_subgroup_arithmetic : enable
		#extension GL_KHR_shader_subgroup_ballot : enable
		#extension GL_KHR_shader_subgroup_shuffle : enable
		#extension GL_ARB_gpu_shader_int64 : enable
		MAIN { float x = a[GID.x]; uint n = u[GID.x]; c[GID.x] = float(` + expression + `); }`, plain}
}

func function(name, expression string, f func(float64) float64) work {
	return each(name, expression, func(a []float32, _ []uint32, c []float32) {
		for i, x := range a {
			c[i] = float32(f(float64(x + 0.25)))
		}
	})
}

func arithmetic() []work {
	return []work{
		function("exp", "exp(x + 0.25)", math.Exp),
		function("log", "log(x + 0.25) + 2.0", func(x float64) float64 { return math.Log(x) + 2 }),
		function("sin", "sin(x + 0.25)", math.Sin),
		function("tanh", "tanh(x + 0.25)", math.Tanh),
		function("atan", "atan(x + 0.25)", math.Atan),
		function("pow", "pow(x + 0.25, 2.2)", func(x float64) float64 { return math.Pow(x, 2.2) }),
		each("division", "n / (n % 1000u + 1u)", func(_ []float32, u []uint32, c []float32) {
			for i, n := range u {
				c[i] = float32(n / (n%1000 + 1))
			}
		}),
		each("modularProduct", "uint(uint64_t(n) * uint64_t(n) % uint64_t(u[0]))", func(_ []float32, u []uint32, c []float32) {
			for i, n := range u {
				c[i] = float32(uint32(uint64(n) * uint64(n) % uint64(u[0])))
			}
		}),
		each("doubles", "(double(x) * x + 1.0) * (double(x) + 2.0) - 0.5", func(a []float32, _ []uint32, c []float32) {
			for i, x := range a {
				d := float64(x)
				c[i] = float32((d*d+1)*(d+2) - 0.5)
			}
		}),
	}
}

// subgroups returns kernels for subgroups of 32.
func subgroups() []work {
	return []work{
		each("subgroupAdd", "subgroupAdd(x)", func(a []float32, _ []uint32, c []float32) {
			for start := 0; start < len(a); start += 32 {
				var sum float32
				for _, x := range a[start:][:32] {
					sum += x
				}
				for i := range 32 {
					c[start+i] = sum
				}
			}
		}),
		each("subgroupMax", "subgroupMax(n)", func(_ []float32, u []uint32, c []float32) {
			for start := 0; start < len(u); start += 32 {
				most := float32(slices.Max(u[start:][:32]))
				for i := range 32 {
					c[start+i] = most
				}
			}
		}),
		each("subgroupScan", "subgroupInclusiveAdd(x)", func(a []float32, _ []uint32, c []float32) {
			for start := 0; start < len(a); start += 32 {
				var sum float32
				for i, x := range a[start:][:32] {
					sum += x
					c[start+i] = sum
				}
			}
		}),
		each("subgroupBallot", "subgroupBallotExclusiveBitCount(subgroupBallot(n % 2u == 1u))", func(_ []float32, u []uint32, c []float32) {
			for start := 0; start < len(u); start += 32 {
				var votes uint32
				for i, n := range u[start:][:32] {
					c[start+i], votes = float32(bits.OnesCount32(votes)), votes<<1|n%2
				}
			}
		}),
		each("subgroupShuffle", "subgroupShuffleXor(x, 5u)", func(a []float32, _ []uint32, c []float32) {
			for i := range c {
				c[i] = a[i^5]
			}
		}),
	}
}

// BenchmarkOperations is BenchmarkOneCore for kernels of one operation.
func BenchmarkOperations(b *testing.B) {
	devices := rivals(b)
	for _, w := range arithmetic() {
		b.Run(w.name, func(b *testing.B) { oneCore(b, w.ready, devices) })
	}
	for _, w := range subgroups() {
		b.Run(w.name, func(b *testing.B) { oneCore(b, w.ready, devices[:1]) })
	}
	for _, f := range filters() {
		b.Run(f.name, func(b *testing.B) { oneCore(b, f.ready, devices) })
	}
}

func TestOperationsAgreeWithGo(t *testing.T) {
	dev := backends.Open(t, "cpu")
	for _, w := range slices.Concat(arithmetic(), subgroups()) {
		w.ready(t, dev)
	}
	for _, f := range filters() {
		f.ready(t, dev)
	}
}
