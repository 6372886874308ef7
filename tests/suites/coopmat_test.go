package suites

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

// subgroupSize returns the size in which a shader with cooperative matrices runs.
func subgroupSize(info compute.Info) int {
	if size := info.SubgroupSize; info.Features.Has(compute.FeatureSubgroups) && size[0] == size[1] && !info.NoSubgroupBarrier {
		return size[0]
	}
	return 32
}

// The product's sides are no multiples of a matrix's, so it stores whole ones and parts of others.
func TestGGMLMultipliesCooperativeMatrices(t *testing.T) {
	const m, n, k = 40, 36, 64
	files, random := ggml(t), rand.New(rand.NewPCG(1, 2))
	a, b, want := make([]compute.Half, m*k), make([]compute.Half, n*k), make([]float32, m*n)
	for _, list := range [][]compute.Half{a, b} {
		for i := range list {
			list[i] = compute.ToHalf(float32(random.IntN(33)-16) / 4)
		}
	}
	for i := range want {
		for j := range k {
			want[i] += a[i%m*k+j].Float32() * b[i/m*k+j].Float32()
		}
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		info, shape := dev.Info(), compute.MatrixShape{M: 8, N: 8, K: 8}
		native := slices.IndexFunc(info.Matrices, func(s compute.MatrixShape) bool { return s.A == "float16_t" && s.C == "float" })
		if native >= 0 {
			shape = info.Matrices[native]
		}
		options, lanes := ggmlMacros("mul_mm_cm1"), subgroupSize(info)
		for name, value := range map[string]int{
			"BLOCK_SIZE": 4 * lanes, "BM": 32, "BN": 32, "WM": 16, "WN": 16, "WMITER": 1, "TM": shape.M, "TN": shape.N, "TK": shape.K, "WARP": lanes, "ALIGNED": 0,
		} {
			options = append(options, compute.Constant(name, value))
		}
		kernel, err := dev.CompileFS(t.Context(), files, "mul_mm.comp", options...)
		expect.OK(t, err)
		defer kernel.Close()
		if kernel.Program().Features().Has(compute.FeatureCooperativeMatrix) != (native >= 0) {
			t.Errorf("the device has %v, and the kernel warns: %v", info.Matrices, kernel.Warnings())
		}
		product := expect.Must(compute.Alloc[float32](dev, m*n))
		defer product.Close()
		args := compute.Args{
			"M": m, "N": n, "K": k, "stride_a": k, "stride_b": k, "stride_d": m, "batch_stride_a": 0, "batch_stride_b": 0, "batch_stride_d": 0,
			"base_work_group_z": 0, "num_batches": 1, "k_split": k, "ne02": 1, "ne12": 1, "broadcast2": 1, "broadcast3": 1, "D": product,
		}
		for binding, data := range [][]compute.Half{a, b} {
			buffer := expect.Must(compute.Upload(dev, data))
			defer buffer.Close()
			args[fmt.Sprint("ssbo:", binding)] = buffer
		}
		expect.OK(t, kernel.RunGroups(2, 2, 1, args))
		expect.Holds(t, product, want)
	})
}
