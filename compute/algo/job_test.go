package algo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

func cpuBed(t *testing.T) bed { return bedOn(t, computetest.Open(t, compute.Select("cpu"))) }

func TestMistakesAreExplainedAndChangeNothing(t *testing.T) {
	b := cpuBed(t)
	ctx := b.Context()
	start := small(b, 128)
	x, y, short, one := upload(b, start), upload(b, start), allocate[float32](b, 6), allocate[float32](b, 1)
	u, bytes, empty, closed := allocate[uint32](b, 128), allocate[uint8](b, 128), allocate[uint32](b, 0), allocate[float32](b, 128)
	b.ok(closed.Close())
	counts, err := compute.Reinterpret[uint32](x)
	b.ok(err)
	long, elsewhere := allocate[float32](b, 164), allocate[float32](cpuBed(t), 128)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	matrix := func(data *compute.Buffer[float32], rows, cols int) Matrix {
		return Matrix{Data: data, Rows: rows, Cols: cols}
	}
	second := func(_ any, err error) error { return err }
	invalid, wrong := compute.ErrInvalid, compute.ErrCompile
	for _, c := range []struct {
		err, kind error
		text      string
	}{
		{Map[float32](ctx, nil, "1", nil), invalid, "algo.Map: dst is nil"},
		{Map(ctx, x, "y", compute.Args{"y": (*compute.Buffer[int32])(nil)}), invalid, "y is nil"},
		{Map(ctx, x, "y", compute.Args{"y": short}), invalid, "dst has 128 elements and y has 6"},
		{Map(ctx, x, "y", compute.Args{"y": elsewhere}), invalid, "y is on another device"},
		{Map(ctx, x, "y", compute.Args{"y": bytes}), invalid, "Buffer[uint8]"},
		{Map(ctx, x, "y", compute.Args{"y": nil}), invalid, "give a number"},
		{Map(ctx, x, "y", compute.Args{"y": closed}), compute.ErrClosed, "closed"},
		{Map(ctx, x, "1", compute.Args{"a) { }": 1}), invalid, "not a GLSL name"},
		{Map(ctx, x, "1; } void main() {", nil), invalid, "one GLSL expression"},
		{Map(ctx, x, "1 /* open", nil), invalid, "comment"},
		{Map(ctx, x, " ", nil), invalid, "empty"},
		{Map(ctx, x, "2 * velocty", compute.Args{"velocity": y}), wrong, "expression:1:5: 'velocty' is not declared"},
		{Map(ctx, u, "y", compute.Args{"y": y}), wrong, "float"},
		{Map(ctx, empty, "1 + // more", nil), wrong, "expression:1:4: expected an expression"},
		{Map(ctx, x, "/* ; */ sqrt(2", nil), wrong, "expression:1:15: expected ')'"},
		{Map(ctx, x, "// nothing", nil), invalid, "empty"},
		{Map(ctx, x, "1 // a\r; }", nil), invalid, "one GLSL expression"},
		{Map(ctx, x, "1 /* *\\\n/ ; */", nil), invalid, "one GLSL expression"},
		{Map(ctx, x, "1", compute.Args{"in": y}), wrong, "args:1:7: 'in' is a reserved word"},
		{Map(ctx, x, "k", compute.Args{"k": 1e300}), invalid, `"k" is 1e+300`},
		{Histogram(ctx, counts, closed, 0, 1), compute.ErrClosed, "closed"},
		{ReduceInto(ctx, nil, x, OpAdd), invalid, "dst is nil"},
		{second(Reduce(ctx, x, Op{"a + b", 1e300})), invalid, "is not a value of float32"},
		{Map(ctx, u, "n", compute.Args{"n": int64(math.MaxInt32) + 1}), invalid, `"n" is 2147483648`},
		{Map(ctx, part(b, long, 0, 100), "y", compute.Args{"y": part(b, long, 64, 164)}), invalid, "overlaps a part of y"},
		{Iota(cancelled, x), context.Canceled, "algo.Iota"},
		{second(Reduce(ctx, empty, Op{"a + c", 0})), wrong, "'c' is not declared"},
		{second(Reduce(ctx, u, Op{"a & b", -1})), invalid, "Identity, -1, is not a value of uint32"},
		{second(Reduce(ctx, x, Op{})), invalid, "empty"},
		{second(Dot(ctx, x, short)), invalid, "x has 128 elements and y has 6"},
		{second(Dot(ctx, x, nil)), invalid, "y is nil"},
		{second(ArgMax[int32](ctx, nil)), invalid, "x is nil"},
		{second(Sum(ctx, closed)), compute.ErrClosed, "closed"},
		{ReduceInto(ctx, y, x, OpAdd), invalid, "dst.View(i, i+1)"},
		{InclusiveScan(ctx, short, x, OpAdd), invalid, "same length"},
		{ExclusiveScan(ctx, empty, empty, Op{"a +", 0}), wrong, "expression:"},
		{Sort(ctx, x, 2), invalid, "not an Order"},
		{SortPairs(ctx, x, short, Ascending), invalid, "keys has 128 elements and values has 6"},
		{SortPairs(ctx, x, x, Ascending), invalid, "values overlaps keys"},
		{second(Compact(ctx, short, x, "true", nil)), invalid, "room for all 128"},
		{second(Compact(ctx, x, x, "true", nil)), invalid, "dst overlaps src"},
		{second(Compact(ctx, y, x, "x", nil)), wrong, "bool"},
		{second(Compact(ctx, y, x, "x > 0", compute.Args{"x": 1})), invalid, "another name"},
		{second(Compact(ctx, y, nil, "x > 0", nil)), invalid, "src is nil"},
		{Histogram(ctx, u, x, 1, math.NaN()), invalid, "low must be less"},
		{Histogram(ctx, u, x, 0, math.Inf(1)), invalid, "float32 cannot divide"},
		{Histogram(ctx, u, empty, -1, 5), invalid, "whole numbers from 0 to 4294967296"},
		{Gather(ctx, short, x, u), invalid, "indices has 128"},
		{Scatter(ctx, bytes, allocate[uint8](b, 128), u), invalid, "multiple of 4"},
		{MatMul(ctx, matrix(one, 1, 1), matrix(x, 1, 128), matrix(short, 6, 1)), invalid, "a is 1×128 and b is 6×1"},
		{MatMul(ctx, matrix(short, 2, 3), matrix(x, 1, 128), matrix(y, 128, 1)), invalid, "c is 2×3, and the product is 1×1"},
		{MatMul(ctx, matrix(one, 1, 1), matrix(x, -1, -128), matrix(y, 128, 1)), invalid, "not -1 rows of -128"},
		{MatMul(ctx, matrix(x, 128, 1), matrix(x, 128, 1), matrix(one, 1, 1)), invalid, "c overlaps a"},
		{MatMul(ctx, Matrix{}, Matrix{}, Matrix{}), invalid, "c.Data is nil"},
		{MatVec(ctx, short, matrix(x, 2, 64), y), invalid, "x needs 64 elements and y 2; they have 128 and 6"},
		{Transpose(ctx, y, x, 3, 40), invalid, "not 3 rows of 40"},
		{TopK(ctx, y, u, x, 16, 8, 9), invalid, "k is 9"},
		{TopK(ctx, y, u, x, 16, 8, 2), invalid, "values has 128 elements"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("got %v; want %q, of the kind %q", c.err, c.text, c.kind)
		}
	}
	same(b, "x", download(b, x), start)
	same(b, "y", download(b, y), start)
}

func TestABufferPastOneBindingIsSorted(t *testing.T) {
	cpuBed(t).inBothShapes(func(b bed) {
		b.replan(func(p *job.Plan) { p.Most = job.Grain + 64 })
		for _, n := range []int{job.Grain + 65, 2 * job.Grain, 7*job.Grain + 1} {
			for name, key := range map[string]func(i int) uint32{
				"random": func(int) uint32 { return b.Uint32() }, "equal": func(int) uint32 { return 0xFF00FF }, "greatest": func(int) uint32 { return math.MaxUint32 },
				"rising": func(i int) uint32 { return uint32(i) << 9 }, "falling": func(i int) uint32 { return uint32(n-i) * 70001 },
				"nearly all equal": func(int) uint32 { return choose(b.IntN(999) == 0, b.Uint32(), 0x80808080) },
			} {
				start := generate(n, key)
				keys, values := upload(b, start), upload(b, generate(n, func(i int) uint32 { return uint32(i) }))
				b.ok(SortPairs(b.Context(), keys, values, Ascending))
				same(b, name+" keys' values", download(b, values), ascendingPlaces(start, 1))
				b.ok(Sort(b.Context(), keys, Descending))
				same(b, name+" keys", download(b, keys), picked(start, ascendingPlaces(start, -1)))
			}
		}
	})
}

func TestCommentsDoNotChangeAnExpression(t *testing.T) {
	b := cpuBed(t)
	x := upload(b, []float32{3, float32(math.NaN()), 1})
	b.ok(Map(b.Context(), x, "x /* \"twice\"; {\n# // */ * 2 // and; /* no more", compute.Args{"x": x}))
	equal(b, "doubled", download(b, x)[:1], []float32{6})
	least, err := Reduce(b.Context(), x, Op{"min(a,\tb) // the least\n", math.Inf(1)})
	if b.ok(err); !math.IsNaN(float64(least)) {
		t.Errorf("the least is %v, and OpMin gives NaN", least)
	}
}

func TestResultsMayBeViewsOfOneBuffer(t *testing.T) {
	cpuBed(t).inBothShapes(func(b bed) {
		for _, k := range []int{64, mostSelected + 64} {
			both := allocate[uint32](b, 2*k)
			b.ok(TopK(b.Context(), part(b, both, 0, k), part(b, both, k, 2*k), upload(b, generate(k, func(i int) uint32 { return uint32(i) })), 1, k, k))
			equal(b, "values and indices", download(b, both), generate(2*k, func(i int) uint32 { return uint32(k - 1 - i%k) }))
		}
	})
}

func TestScratchIsReusedAndAsDocumented(t *testing.T) {
	scratchIsAsDocumented(t, 1<<14+1, 128<<10)
	scratchIsAsDocumented(t, 1<<20+1, 0)
}

// A short sort may take so many bytes more.
func scratchIsAsDocumented(t *testing.T, n int, short float64) {
	cpuBed(t).inBothShapes(func(b bed) {
		size := 4 * float64(n)
		ctx, x, y, z := b.Context(), upload(b, noise[uint32](b, n)), allocate[uint32](b, n), allocate[uint32](b, n)
		for name, c := range map[string]struct {
			most float64
			call func() error
		}{
			"sort":    {1.05*size + short, func() error { return Sort(ctx, x, Ascending) }},
			"pairs":   {2.1*size + short, func() error { return SortPairs(ctx, x, y, Ascending) }},
			"scan":    {0.001 * size, func() error { return InclusiveScan(ctx, y, x, OpAdd) }},
			"compact": {0.032 * size, func() error { return CompactInto(ctx, y, part(b, z, 0, 1), x, "x > 5u", nil) }},
			"top k":   {4.1*size + short, func() error { return TopK(ctx, y, z, x, 1, n, n) }},
		} {
			b.ok(c.call())
			first := b.dev.Memory()
			b.ok(c.call())
			if again := b.dev.Memory(); again != first || first.IdleBytes == 0 || float64(first.IdleBytes) > c.most+2048 {
				b.Errorf("%s of %.0f bytes: the memory is %+v, and then %+v", name, size, first, again)
			}
			if b.dev.Trim(); b.dev.Memory().IdleBytes != 0 {
				b.Errorf("%s: Trim left %+v", name, b.dev.Memory())
			}
		}
	})
}

func TestCallsAtOnceShareNoScratch(t *testing.T) {
	each(t, func(b bed) {
		if !b.manyForms() { // each goroutine would compile the kernels
			sorts(b, noise[uint32](b, 3000), Ascending, false)
		}
		var group sync.WaitGroup
		for range 4 {
			keys := noise[uint32](b, choose(b.large(), 1<<20, 3000)+b.IntN(999))
			buffer := upload(b, keys)
			group.Go(func() {
				ctx := b.Context()
				err := errors.Join(Sort(ctx, buffer, Descending), Sort(ctx, buffer, Ascending), ExclusiveScan(ctx, buffer, buffer, OpAdd))
				got, readErr := buffer.Download(ctx)
				slices.Sort(keys)
				if err = errors.Join(err, readErr, computetest.Diff(got, running(keys, 0, add)[:len(keys)], computetest.Tolerance{})); err != nil {
					b.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestAFailureReachesResultsButNoLaterCall(t *testing.T) {
	ctx := t.Context()
	dev, err := compute.Open(ctx, compute.Select("cpu:check"))
	b := bedOn(t, dev)
	b.ok(err)
	t.Cleanup(func() { b.ok(dev.Close()) })
	bad, good := allocate[uint32](b, 9), upload(b, []uint32{3, 1, 2})
	b.ok(Map(ctx, bad, "1u / x", compute.Args{"x": bad}))
	b.ok(Sort(ctx, bad, Ascending))
	if _, err := Sum(ctx, bad); !errors.Is(err, compute.ErrRun) {
		t.Errorf("the sum of a division by zero: %v", err)
	}
	b.ok(Sort(ctx, good, Ascending))
	sum, err := Sum(ctx, good)
	b.ok(err)
	equal(b, "keys and sum", append(download(b, good), sum), []uint32{1, 2, 3, 6})
}

func TestKernelsAreBoundedAndEndWithTheirDevice(t *testing.T) {
	var ended *compute.Device
	t.Run("first device", func(t *testing.T) {
		b := cpuBed(t)
		x := allocate[int32](b, 1)
		for i := range job.MaxKernels + 5 {
			b.ok(Map(b.Context(), x, fmt.Sprint("x + ", i), compute.Args{"x": x}))
		}
		equal(b, "sum and kernels", []int{int(download(b, x)[0]), len(job.LibraryOf(b.dev).Kernels())}, []int{(job.MaxKernels + 5) * (job.MaxKernels + 4) / 2, job.MaxKernels})
		ended = b.dev
	})
	job.LibraryOf(cpuBed(t).dev)
	if len(job.LibraryOf(ended).Kernels()) != 0 {
		t.Error("a closed device's kernels are kept")
	}
}

// WebGPU's least limits are 256 invocations and 16 KiB.
func TestKernelsFitTheLeastSharedMemory(t *testing.T) {
	b := cpuBed(t)
	b.replan(func(p *job.Plan) {
		*p = job.PlanFor(compute.Info{Type: compute.DiscreteGPU, Limits: compute.Limits{SharedBytes: 16 << 10}})
	})
	sorts(b, awkward[int32](b, 8209), Descending, true)
	scans(b, noise[uint32](b, 8209), OpAdd, 0, add)
	integerHistogram(b, noise[uint32](b, 99), 4096, 0, 1<<32)
	multiplies(b, 3, 5, 7, 0, 0)
	for _, k := range job.LibraryOf(b.dev).Kernels() {
		if p := k.Program(); p.SharedBytes > 16<<10 {
			t.Errorf("%s takes %d bytes of shared memory", p.Name, p.SharedBytes)
		}
	}
}

// Each of a GPU's kernels goes through a driver's compiler here, though not in all its forms.
func TestGPUShapesOnSoftwareDrivers(t *testing.T) {
	each(t, func(b bed) {
		if b.manyForms() { // every test has them
			return
		}
		b.replanAsGPU()
		b.replan(func(p *job.Plan) { p.Quads, p.SortKeys, p.Window, p.Spins, p.FewTiles = 4, 4, 2, 1, 0 }) // short kernels compile sooner
		integers := noise[uint32](b, 4*job.Grain)
		reduces(b, integers, OpAdd, 0, add)
		sums := poisoned[uint32](b, len(integers))
		b.ok(InclusiveScan(b.Context(), sums, upload(b, integers), OpAdd))
		same(b, "a scan in one pass", download(b, sums), running(integers, 0, add)[1:])
		sorts(b, awkward[float32](b, 8209), Descending, true)
		tops(b, awkward[float32](b, 2*4099), 2, 100)
		compacts(b, 8191, 0.5)
		integerHistogram(b, noise[uint32](b, 8209), 256, 0, 1<<32)
		multiplies(b, 67, 5, 19, 6, 2)
		multiplies(b, 300, 1, 8, 0, 0)
		multiplies(b, 7, 1, 1013, 1, 2)
		transposes(b, 67, 131)
		x := upload(b, make([]uint32, 4099))
		b.ok(Iota(b.Context(), x))
		same(b, "Iota", download(b, x), generate(x.Len(), func(i int) uint32 { return uint32(i) }))
	})
}

// A processor cuts some work by the number of its cores.
func TestCoresChangeNoBit(t *testing.T) {
	b := cpuBed(t)
	const m, n, k = 8, 200, 70
	results := func(cores int) []float32 {
		info := b.dev.Info()
		info.ComputeUnits = cores
		b.replan(func(p *job.Plan) { *p = job.PlanFor(info) })
		ctx, x, scanned, c := b.Context(), poisoned[float32](b, 1<<18+5), poisoned[float32](b, 1<<18+5), poisoned[float32](b, m*n+1)
		b.ok(errors.Join(Random(ctx, x, 5), InclusiveScan(ctx, scanned, x, OpAdd), ReduceInto(ctx, part(b, c, m*n, m*n+1), x, OpAdd),
			MatMul(ctx, Matrix{part(b, c, 0, m*n), m, n, false}, Matrix{part(b, x, 0, m*k), m, k, false}, Matrix{part(b, x, 0, k*n), k, n, false})))
		return slices.Concat(download(b, scanned), download(b, c))
	}
	same(b, "the results on 64 cores", results(64), results(1))
}
