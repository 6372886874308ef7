package bench

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// blocks lists the rows of package algo.
var blocks = []block{
	{"map", "GB/s", 28, 14, 100, billions(12), buildMap},
	{"reduce", "G/s", 26, 14, 500, billions(1), buildReduce},
	{"scan", "G/s", 26, 14, 200, billions(1), buildScan},
	{"sort", "G/s", 26, 12, 1, billions(1), buildSort},
	{"sort pairs", "G/s", 26, 12, 1, billions(1), buildSortPairs},
	{"compact", "G/s", 26, 14, 100, billions(1), buildCompact},
	{"histogram", "G/s", 26, 14, 200, billions(1), buildHistogram},
	{"gather", "G/s", 24, 14, 100, billions(1), buildPermute(false)},
	{"scatter", "G/s", 24, 14, 100, billions(1), buildPermute(true)},
	{"random", "G/s", 26, 14, 200, billions(1), buildRandom},
	{"matrix product", "TFLOP/s", 24, 12, 20, teraflops, buildMatMul},
	{"half product", "TFLOP/s", 24, 12, 50, teraflops, buildHalfProduct},
	{"matrix by vector", "GB/s", 26, 14, 200, billions(4), buildMatVec},
	{"transpose", "GB/s", 26, 14, 100, billions(8), buildTranspose},
	{"top 16", "G/s", 26, 14, 50, billions(1), buildTopK},
}

func billions(each float64) func(float64) float64 {
	return func(n float64) float64 { return n * each / 1e9 }
}

func teraflops(n float64) float64 { return 2e-12 * n * math.Sqrt(n) }

func sideOf(n int) int { return int(math.Sqrt(float64(n))) }

func buildMap(r *rig, n int) task {
	const a = 0.5 // the product is exact, so fusing it changes nothing
	x, y := input[float32](r, n), changed[float32](r, n)
	return task{
		onDevice: func() error {
			return algo.Map(r.ctx, y.Buffer, "a * x + y", compute.Args{"a": a, "x": x.Buffer, "y": y.Buffer})
		},
		inGo: func() {
			out := y.host[:n]
			for i, v := range x.host[:n] {
				out[i] += a * v
			}
		},
	}
}

func buildReduce(r *rig, n int) task {
	x, total := input[uint32](r, n), output[uint32](r, 1)
	return task{
		onDevice: func() error { return algo.ReduceInto(r.ctx, total.Buffer, x.Buffer, algo.OpAdd) },
		inGo: func() {
			var sum uint32
			for _, v := range x.host {
				sum += v
			}
			total.host[0] = sum
		},
	}
}

func buildScan(r *rig, n int) task {
	x, sums := input[uint32](r, n), output[uint32](r, n)
	return task{
		onDevice: func() error { return algo.ExclusiveScan(r.ctx, sums.Buffer, x.Buffer, algo.OpAdd) },
		inGo: func() {
			sum, out := uint32(0), sums.host[:n]
			for i, v := range x.host[:n] {
				out[i] = sum
				sum += v
			}
		},
	}
}

func buildSort(r *rig, n int) task {
	keys := changed[uint32](r, n)
	return task{
		restore:  restorer(r, keys),
		onDevice: func() error { return algo.Sort(r.ctx, keys.Buffer, algo.Ascending) },
		inGo:     func() { slices.Sort(keys.host) },
		verify:   func() error { return sorted(keys, keys) },
	}
}

func buildSortPairs(r *rig, n int) task {
	keys, values, pairs := changed[uint32](r, n), changed[uint32](r, n), make([]uint64, n)
	return task{
		restore:  restorer(r, keys),
		onDevice: func() error { return algo.SortPairs(r.ctx, keys.Buffer, values.Buffer, algo.Ascending) },
		inGo: func() { // several times faster than a sort with a function
			for i, key := range keys.host {
				pairs[i] = uint64(key)<<32 | uint64(i)
			}
			slices.Sort(pairs)
			for i, pair := range pairs {
				keys.host[i], values.host[i] = uint32(pair>>32), values.start[uint32(pair)]
			}
		},
		verify: func() error { return sorted(keys, values) },
	}
}

// sorted checks the order, and by a sum of hashes that the pairs are those of the start.
func sorted(keys, values *paired[uint32]) error {
	hash := func(key, value uint32) uint64 {
		return rand.NewPCG(uint64(key), uint64(value)).Uint64()
	}
	var difference uint64
	for i, key := range keys.got {
		difference += hash(key, values.got[i]) - hash(keys.start[i], values.start[i])
	}
	if difference != 0 || !slices.IsSorted(keys.got) {
		return fmt.Errorf("%w: it is not the input in order", errWrong)
	}
	return nil
}

func buildCompact(r *rig, n int) task {
	x, kept, count := input[uint32](r, n), output[uint32](r, n), output[uint32](r, 1)
	return task{
		onDevice: func() error { return algo.CompactInto(r.ctx, kept.Buffer, count.Buffer, x.Buffer, "x % 2u == 0u", nil) },
		inGo: func() {
			out := kept.host[:0]
			for _, v := range x.host {
				if v%2 == 0 {
					out = append(out, v)
				}
			}
			count.host[0] = uint32(len(out))
		},
	}
}

func buildHistogram(r *rig, n int) task {
	x, counts := input[uint32](r, n), output[uint32](r, 256)
	return task{
		onDevice: func() error { return algo.Histogram(r.ctx, counts.Buffer, x.Buffer, 0, 1<<32) },
		inGo: func() {
			var bins [256]uint32
			for _, v := range x.host {
				bins[v>>24]++
			}
			copy(counts.host, bins[:])
		},
	}
}

func buildPermute(scatter bool) func(r *rig, n int) task {
	return func(r *rig, n int) task {
		x, indices, moved := input[uint32](r, n), input[uint32](r, n), output[uint32](r, n)
		for i, index := range rand.New(r.random).Perm(n) {
			indices.start[i] = uint32(index)
		}
		if scatter {
			return task{
				onDevice: func() error { return algo.Scatter(r.ctx, moved.Buffer, x.Buffer, indices.Buffer) },
				inGo: func() {
					for i, index := range indices.host {
						moved.host[index] = x.host[i]
					}
				},
			}
		}
		return task{
			onDevice: func() error { return algo.Gather(r.ctx, moved.Buffer, x.Buffer, indices.Buffer) },
			inGo: func() {
				for i, index := range indices.host {
					moved.host[i] = x.host[index]
				}
			},
		}
	}
}

func buildRandom(r *rig, n int) task {
	x := output[uint32](r, n)
	return task{
		onDevice: func() error { return algo.Random(r.ctx, x.Buffer, 0) },
		inGo: func() { // with the generator that a Go program would use
			for i := 0; i < n; i += 2 {
				bits := r.random.Uint64()
				x.host[i], x.host[i+1] = uint32(bits), uint32(bits>>32)
			}
		},
		verify: func() error {
			for i := 0; i < n; i += 4 {
				if [4]uint32(x.got[i:]) != philox(uint32(i/4)) {
					return fmt.Errorf("%w: the elements from %d are not Philox's", errWrong, i)
				}
			}
			return nil
		},
	}
}

// philox is Philox4x32-10 with a key of zero.
func philox(counter uint32) [4]uint32 {
	var b, c, d uint32
	for round := range uint32(10) {
		p, q := 0xD2511F53*uint64(counter), 0xCD9E8D57*uint64(c)
		counter, b, c, d = uint32(q>>32)^b^round*0x9E3779B9, uint32(q), uint32(p>>32)^d^round*0xBB67AE85, uint32(p)
	}
	return [4]uint32{counter, b, c, d}
}

func square(a *paired[float32]) algo.Matrix {
	return algo.Matrix{Data: a.Buffer, Rows: sideOf(a.Len()), Cols: sideOf(a.Len())}
}

// times returns the product of a matrix and a vector.
func times[T float32 | float64](matrix []float32, vector []T) []T {
	product := make([]T, len(matrix)/len(vector))
	for i := range product {
		var sum T
		for j, v := range matrix[i*len(vector):][:len(vector)] {
			sum += T(v) * vector[j]
		}
		product[i] = sum
	}
	return product
}

func near[T float32 | float64](got, want []T) error { return within(got, want, rounding) }

// The relative errors that a sum of floats may have: if each addition rounds, and on matrix units, which
// cut off up to 2⁻²³ of the total for each eight terms, of which the half product has 4,096.
const rounding, truncation = 2e-5, 4096 / 8 * 0x1p-23

func within[T float32 | float64](got, want []T, tolerance float64) error {
	for i := range want {
		if !(math.Abs(float64(got[i]/want[i]-1)) < tolerance) {
			return fmt.Errorf("%w: element %d is %v, not %v", errWrong, i, got[i], want[i])
		}
	}
	return nil
}

func buildMatMul(r *rig, n int) task {
	return buildProduct(r, []int{sideOf(n), sideOf(n), sideOf(n)})
}

func buildHalfProduct(r *rig, n int) task {
	side, c := sideOf(n), output[float32](r, n)
	var floats [2][]float32
	var operands [2]algo.HalfMatrix
	for i := range operands {
		halves := make([]compute.Half, n)
		floats[i] = make([]float32, n)
		for j := range floats[i] {
			floats[i][j] = float32(r.random.Uint64()%2048) / 2048 // which a half holds
		}
		compute.ToHalves(halves, floats[i])
		data, err := compute.Alloc[compute.Half](r.device, n)
		r.buffers, r.err = append(r.buffers, data), errors.Join(r.err, err)
		r.uploads = append(r.uploads, func() error { return data.Write(0, halves) })
		operands[i] = algo.HalfMatrix{Data: data, Rows: side, Cols: side}
	}
	return productTask(r, c.host, c.got, floats[0], floats[1], side, truncation, func() error {
		return algo.MatMulHalf(r.ctx, square(c), operands[0], operands[1])
	})
}

func buildMatVec(r *rig, n int) task {
	a, x, y := input[float32](r, n), input[float32](r, sideOf(n)), output[float32](r, sideOf(n))
	return task{
		onDevice: func() error { return algo.MatVec(r.ctx, y.Buffer, square(a), x.Buffer) },
		inGo:     func() { y.host = times(a.host, x.host) },
		verify:   func() error { return near(y.got, times(a.host, x.host)) },
	}
}

func buildTranspose(r *rig, n int) task {
	x, turned, side := input[float32](r, n), output[float32](r, n), sideOf(n)
	return task{
		onDevice: func() error { return algo.Transpose(r.ctx, turned.Buffer, x.Buffer, side, side) },
		inGo: func() {
			const strip = 16 // rows, so that the stores fill cache lines
			for top := 0; top < side; top += strip {
				for col := range side {
					for row := top; row < top+strip; row++ {
						turned.host[col*side+row] = x.host[row*side+col]
					}
				}
			}
		},
	}
}

func buildTopK(r *rig, n int) task {
	const k = 16
	side := sideOf(n)
	x, values, indices := input[float32](r, n), output[float32](r, side*k), output[uint32](r, side*k)
	return task{
		onDevice: func() error { return algo.TopK(r.ctx, values.Buffer, indices.Buffer, x.Buffer, side, side, k) },
		inGo: func() {
			for row := range side {
				best, places := values.host[row*k:][:k], indices.host[row*k:][:k]
				for col, v := range x.host[row*side:][:side] {
					if col >= k && v <= best[k-1] {
						continue
					}
					at := min(col, k-1)
					for ; at > 0 && best[at-1] < v; at-- {
						best[at], places[at] = best[at-1], places[at-1]
					}
					best[at], places[at] = v, uint32(col)
				}
			}
		},
	}
}
