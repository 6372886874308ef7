package array

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// operands are what one of the calls below may use. All have the shape (side, side).
type operands struct {
	dst, x, y *Array[float32]
	z         *Array[complex64]
	places    *Array[uint32]
}

const side = 6

// similarCalls returns calls of algo and array that differ from their neighbours in one parameter.
func similarCalls(b bed) (calls []func(ctx context.Context, o operands) error) {
	add := func(call func(ctx context.Context, o operands) error) { calls = append(calls, call) }
	floats := func(a *Array[float32]) *compute.Buffer[float32] { return must(a.Buffer()) }
	words := func(a *Array[uint32]) *compute.Buffer[uint32] { return must(a.Buffer()) }
	offsets := plain(b, []int32{0, 1, 1, 3, 4, 4, 6}, side+1).Array
	for bits := range 8 {
		one, two, three := bits&1, bits>>1&1, bits>>2
		op, order := []algo.Op{algo.OpAdd, algo.OpMax, {Expr: "a + b", Identity: 2}, algo.OpMul}[bits&3], algo.Order(one)
		expr, factor := choose(one == 0, "x * a + y", "x - a * y"), []any{2.0, 3.0, 5, float32(7)}[bits>>1]
		input := func(o operands) *Array[float32] {
			return []*Array[float32]{o.x, o.x.T(), o.x.Step(0, -1), o.dst}[bits>>1]
		}
		line := func(o operands) *Array[float32] { return o.dst.At(two, three) }
		matrix := func(a *Array[float32], turned int) algo.Matrix {
			return algo.Matrix{Data: floats(a), Rows: side, Cols: side, ColumnMajor: turned == 1}
		}
		add(func(ctx context.Context, o operands) error {
			return Map(ctx, o.dst, expr, compute.Args{"x": o.x, "y": o.y, "a": factor})
		})
		add(func(ctx context.Context, o operands) error {
			return Map(ctx, o.dst, "x - y(i1, 2)", compute.Args{"x": input(o), "y": Indexed(choose(one == 0, o.y, o.y.T()))})
		})
		add(func(ctx context.Context, o operands) error {
			return MapMany(ctx, []Output{{o.dst, expr}, {o.places, choose(two == 0, "i0", "i1")}}, compute.Args{"x": o.x, "y": o.y, "a": three})
		})
		add(func(ctx context.Context, o operands) error { return Copy(ctx, choose(one == 0, o.dst, o.y), input(o)) })
		add(func(ctx context.Context, o operands) error {
			return Reduce(ctx, o.dst.At(0, 0), op, "x * a", compute.Args{"x": o.x, "a": factor}, three)
		})
		add(func(ctx context.Context, o operands) error {
			return Reduce(ctx, o.dst.At(0, 0), algo.OpAdd, expr, compute.Args{"x": o.x, "y": o.y, "a": factor}, 0)
		})
		add(func(ctx context.Context, o operands) error { return Mean(ctx, line(o), o.x, one) })
		add(func(ctx context.Context, o operands) error {
			return choose(two == 0, Variance[float32], SampleVariance[float32])(ctx, o.dst.At(0, 0), o.x, one)
		})
		add(func(ctx context.Context, o operands) error {
			return choose(two == 0, ArgMin[uint32, float32], ArgMax[uint32, float32])(ctx, o.places.At(0, 0), o.x, one)
		})
		add(func(ctx context.Context, o operands) error { return Softmax(ctx, o.dst, input(o), one) })
		add(func(ctx context.Context, o operands) error {
			norm := []Norm{{}, {Gain: o.y}, {Bias: o.y}, {Epsilon: 9}}[bits>>1]
			return LayerNorm(ctx, o.dst, o.x, norm, one)
		})
		add(func(ctx context.Context, o operands) error {
			return RMSNorm(ctx, o.dst, o.x, Norm{Gain: choose(two == 0, o.y, o.y.T()), Epsilon: float64(three)}, one)
		})
		add(func(ctx context.Context, o operands) error {
			return MatMul(ctx, o.dst, input(o), choose(one == 0, o.x, o.y))
		})
		add(func(ctx context.Context, o operands) error {
			return MatMulMap(ctx, o.dst, o.x, o.y, choose(one == 0, "product * a", "product + a"), compute.Args{"a": factor})
		})
		add(func(ctx context.Context, o operands) error { return choose(two == 0, FFT, IFFT)(ctx, o.z, o.x, one) })
		add(func(ctx context.Context, o operands) error {
			return RFFT(ctx, o.z.Slice(1, 0, side/2+1), o.x, []int{0, 1}[one:]...)
		})
		add(func(ctx context.Context, o operands) error {
			return IRFFT(ctx, o.dst, o.z.Slice(1, 0, side/2+1), []int{0, 1}[one:]...)
		})
		add(func(ctx context.Context, o operands) error { return InclusiveScan(ctx, o.dst, op, o.x, three) })
		add(func(ctx context.Context, o operands) error {
			return ExclusiveScan(ctx, o.dst.Reshape(-1), op, choose(three == 0, o.x, o.dst).Reshape(-1), 0)
		})
		add(func(ctx context.Context, o operands) error { return Sort(ctx, o.dst, o.x, order, two) })
		add(func(ctx context.Context, o operands) error { return ArgSort(ctx, o.places, o.x, order, two) })
		add(func(ctx context.Context, o operands) error {
			return TopK(ctx, o.dst, o.places, o.x, []Any{nil, o.y, o.y.T(), nil}[bits>>1], one)
		})
		add(func(ctx context.Context, o operands) error {
			return SearchSorted(ctx, o.places, o.x.At(0, 0), o.x, Side(one))
		})
		add(func(ctx context.Context, o operands) error { return SegmentedReduce(ctx, o.dst, op, o.x, offsets) })
		add(func(ctx context.Context, o operands) error {
			return SegmentedInclusiveScan(ctx, o.dst, op, o.x, offsets)
		})
		add(func(ctx context.Context, o operands) error {
			return ReduceByKey(ctx, o.dst, op, o.x, o.places.At(0, three))
		})
		add(func(ctx context.Context, o operands) error {
			return choose(one == 0, Convolve[float32], Correlate[float32])(ctx, o.dst, o.x, o.y, Same)
		})
		add(func(ctx context.Context, o operands) error {
			b.refused(Convolve(ctx, o.dst, o.x, o.y, Full), compute.ErrInvalid, "shape")
			b.refused(algo.Transpose(ctx, floats(o.dst), floats(o.x), 2+one, side*side/(3-one)), compute.ErrInvalid, "rows")
			return algo.Map(ctx, floats(o.dst), expr, compute.Args{"x": floats(o.x), "y": floats(o.y), "a": factor})
		})
		add(func(ctx context.Context, o operands) error {
			return algo.CompactInto(ctx, floats(o.dst), words(o.places.At(0, 0).Slice(0, 0, 1)), floats(o.x), choose(one == 0, "x < 0", "x > 0"), nil)
		})
		add(func(ctx context.Context, o operands) error { return SortPairs(ctx, o.dst, o.places, order, two) })
		add(func(ctx context.Context, o operands) error { return Random(ctx, o.dst, uint64(one)<<32|uint64(two)) })
		add(func(ctx context.Context, o operands) error {
			return algo.Random(ctx, floats(o.dst), uint64(one)<<32|uint64(two))
		})
		add(func(ctx context.Context, o operands) error {
			return algo.ReduceInto(ctx, floats(o.dst.At(0, 0).Slice(0, three, three+1)), floats(o.x), op)
		})
		add(func(ctx context.Context, o operands) error {
			total, err := algo.Reduce(ctx, floats(o.x), op)
			b.ok(err)
			return Fill(ctx, o.dst, total)
		})
		add(func(ctx context.Context, o operands) error {
			return algo.InclusiveScan(ctx, floats(o.dst), floats(o.x), op)
		})
		add(func(ctx context.Context, o operands) error { return algo.Sort(ctx, floats(o.dst), order) })
		add(func(ctx context.Context, o operands) error {
			return algo.SortPairsUpTo(ctx, words(o.places), floats(o.dst), order, uint32(two)*side)
		})
		add(func(ctx context.Context, o operands) error {
			kept, err := algo.Compact(ctx, floats(o.dst), floats(o.x), choose(one == 0, "x < a", "x > a"), compute.Args{"a": factor})
			b.ok(err)
			return Fill(ctx, o.places, uint32(kept))
		})
		add(func(ctx context.Context, o operands) error {
			return algo.Histogram(ctx, words(o.places), floats(o.x), float64(-4-one), float64(4+two))
		})
		add(func(ctx context.Context, o operands) error {
			return algo.Gemm(ctx, matrix(o.dst, one), matrix(o.x, two), matrix(o.y, three), 1, 0)
		})
		add(func(ctx context.Context, o operands) error {
			return algo.Gemm(ctx, matrix(o.dst, 0), matrix(o.x, 0), matrix(o.y, 0), float32(1+one), float32(two))
		})
		add(func(ctx context.Context, o operands) error {
			return algo.Gemv(ctx, floats(o.dst.At(0, 0)), matrix(o.x, three), floats(o.y.At(0, 0)), float32(1+one), float32(two))
		})
		add(func(ctx context.Context, o operands) error {
			return algo.Transpose(ctx, floats(o.dst), floats(o.x), 2+one, side*side/(2+one))
		})
		add(func(ctx context.Context, o operands) error {
			return algo.TopK(ctx, floats(o.dst.At(0, 0)), words(o.places.At(0, 0)), floats(o.x), 2+one, side*side/(2+one), side/(2+one))
		})
	}
	return calls
}

// A call like an earlier one queues the steps that were recorded then. The other tests hold a first call to plain Go.
func TestEarlierCallsChangeNoResult(t *testing.T) {
	b := onCPU(t)
	calls, shape := similarCalls(b), []int{side, side}
	results := func(before func()) (all [][]float32) {
		b := bedOn(t, b.dev)
		for range 2 {
			for _, call := range calls {
				floats := func() *Array[float32] { return plain(b, small[float32](b, side*side), shape...).Array }
				places := generate(side*side, func(int) uint32 { return b.Uint32N(side) })
				o := operands{floats(), floats(), floats(), plain(b, small[complex64](b, side*side), shape...).Array, plain(b, places, shape...).Array}
				before()
				b.ok(call(b.Context(), o))
				var values []float32
				for _, a := range []Any{o.dst, o.x, o.y, Real(o.z), Imag(o.z), o.places} {
					copied := must(New[float32](b.dev, shape...))
					b.ok(Copy(b.Context(), copied, a))
					values = slices.Concat(values, must(copied.Download(b.Context())))
					b.ok(copied.Close())
				}
				all = append(all, values)
			}
		}
		return all
	}
	got := results(func() {})
	want := results(func() { b.replan(func(p *job.Plan) { p.Spins++ }) }) // steps serve only the plan that they were recorded for
	for i := range want {
		equal(b, fmt.Sprintf("call %d of form %d", i%(len(calls)/8), i%len(calls)/(len(calls)/8)), got[i], want[i])
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
