package bench

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// A shaped is an operation at a size that programs commonly have, as a row.
type shaped struct {
	group, kind string
	full, quick []int
	build       func(r *rig, shape []int) task
}

// everydayShapes lists the rows of package algo that are small, thin or oblong.
func everydayShapes() (list []shaped) {
	for _, kind := range []shaped{
		{kind: "map", build: buildAffine}, {kind: "sum to host", build: buildSumToHost},
		{kind: "float scan", build: buildFloatScan}, {kind: "sort pairs", build: buildCopyAndSort},
	} {
		for _, power := range []int{16, 20, 24} {
			list = append(list, shaped{"shape", kind.kind, []int{1 << power}, []int{1 << (power / 2)}, kind.build})
		}
	}
	for _, sizes := range [][2][]int{ // the result's rows and columns, and the terms of a sum
		{{512, 512, 512}, {32, 32, 32}},
		{{1024, 1024, 1024}, {64, 64, 64}},
		{{16, 4096, 4096}, {4, 128, 128}},
		{{128, 128, 65536}, {8, 8, 4096}},
		{{4096, 768, 3072}, {64, 12, 48}},
	} {
		list = append(list, shaped{"shape", "product", sizes[0], sizes[1], buildProduct})
	}
	return list
}

func shapeText(shape []int) string {
	var sides []string
	for _, side := range shape {
		sides = append(sides, strconv.Itoa(side))
	}
	return strings.Join(sides, "x")
}

func (w shaped) work() work {
	return work{w.group + " " + w.kind + " " + shapeText(w.full), w.run}
}

func (w shaped) run(ctx context.Context, s *session) (Row, error) {
	defer s.device.Trim()
	problem := &Problem{Kind: w.group + " " + w.kind, Shape: w.full}
	if s.quick {
		problem.Shape = w.quick
	}
	err := withRig(ctx, s.device, func(r *rig) task { return w.build(r, problem.Shape) }, func(r *rig, t task) (err error) {
		if err = r.settleAndCheck(t, s.quick); err == nil {
			problem.Calls, err = s.callsFor(ctx, func(calls int) error { return r.repeat(t, calls) })
		}
		if err != nil {
			return err
		}
		took, err := r.measure(t, problem.Calls, s.warmUp())
		problem.Seconds = took.median.Seconds() / float64(problem.Calls)
		return err
	})
	return Row{Unit: "µs", Tandem: problem.Seconds * 1e6, Problem: problem, resized: !slices.Equal(problem.Shape, w.full)}, err
}

func buildAffine(r *rig, shape []int) task {
	x, y := input[float32](r, shape[0]), output[float32](r, shape[0])
	return task{
		onDevice: func() error { return algo.Map(r.ctx, y.Buffer, "2.0 * x + 1.0", compute.Args{"x": x.Buffer}) },
		inGo: func() {
			for i, v := range x.host {
				y.host[i] = 2*v + 1
			}
		},
	}
}

// runningSums returns the inclusive scan of x, rounded once.
func runningSums(x []float32) []float32 {
	sums, sum := make([]float32, len(x)), 0.0
	for i, v := range x {
		sum += float64(v)
		sums[i] = float32(sum)
	}
	return sums
}

func buildSumToHost(r *rig, shape []int) task {
	x := input[float32](r, shape[0])
	var sum float32
	return task{
		onDevice: func() (err error) {
			sum, err = algo.Sum(r.ctx, x.Buffer)
			return err
		},
		verify: func() error { return near([]float32{sum}, runningSums(x.host)[len(x.host)-1:]) },
	}
}

func buildFloatScan(r *rig, shape []int) task {
	x, sums := input[float32](r, shape[0]), output[float32](r, shape[0])
	return task{
		onDevice: func() error { return algo.InclusiveScan(r.ctx, sums.Buffer, x.Buffer, algo.OpAdd) },
		verify:   func() error { return near(sums.got, runningSums(x.host)) },
	}
}

// buildCopyAndSort copies the keys in each call, as sorted ones would go faster.
func buildCopyAndSort(r *rig, shape []int) task {
	from, keys, values := input[uint32](r, shape[0]), output[uint32](r, shape[0]), changed[uint32](r, shape[0])
	keys.start = from.start
	return task{
		onDevice: func() error {
			if err := keys.CopyFrom(r.ctx, from.Buffer); err != nil {
				return err
			}
			return algo.SortPairs(r.ctx, keys.Buffer, values.Buffer, algo.Ascending)
		},
		verify: func() error { return sorted(keys, values) },
	}
}

func buildProduct(r *rig, shape []int) task {
	m, n, k := shape[0], shape[1], shape[2]
	a, b, c := input[float32](r, m*k), input[float32](r, k*n), output[float32](r, m*n)
	return productTask(r, c.host, c.got, a.host, b.host, n, rounding, func() error {
		return algo.MatMul(r.ctx, algo.Matrix{Data: c.Buffer, Rows: m, Cols: n},
			algo.Matrix{Data: a.Buffer, Rows: m, Cols: k}, algo.Matrix{Data: b.Buffer, Rows: k, Cols: n})
	})
}

// productTask is for the product of a and b, which has n columns. Go leaves it in host, and the device's is read into got.
func productTask(r *rig, host, got, a, b []float32, n int, tolerance float64, onDevice func() error) task {
	k := len(b) / n
	return task{
		onDevice: onDevice, learns: true,
		inGo: func() {
			clear(host)
			for i, factor := range a {
				row := host[i/k*n:][:n]
				for j, v := range b[i%k*n:][:n] {
					row[j] += factor * v
				}
			}
		},
		verify: func() error { return r.isProduct(got, a, b, n, tolerance) },
	}
}

// isProduct is Freivalds's check of a product with so many columns: c·v is a·(b·v).
func (r *rig) isProduct(c, a, b []float32, columns int, tolerance float64) error {
	v := make([]float64, columns)
	for i := range v {
		v[i] = 1 + float64(r.random.Uint64()%1024)/1024
	}
	if err := within(times(c, v), times(a, times(b, v)), tolerance); err != nil {
		return fmt.Errorf("the product by a vector: %w", err)
	}
	return nil
}
