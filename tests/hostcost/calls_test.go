package hostcost

import (
	"fmt"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

const saxpy = `#version 450
layout(local_size_x = 64) in;
readonly buffer X { float x[]; };
buffer Y { float y[]; };
uniform float a;
void main() { y[gl_GlobalInvocationID.x] += a * x[gl_GlobalInvocationID.x]; }`

// A call works on all but so many of the last rows of its buffers.
type call struct {
	name string
	run  func(fewer int) error
}

// lengths is how many a call can have, which is more than a device keeps the steps of.
const lengths = 4096

func calls(tb testing.TB) []call {
	const cols, rows = 64, 1 << 14
	ctx := tb.Context()
	dev := expect.Must(compute.Open(ctx, compute.Select("idle")))
	tb.Cleanup(func() { expect.OK(tb, dev.Close()) })
	floats := func() (views []*compute.Buffer[float32], arrays []*array.Array[float32]) {
		whole := expect.Must(compute.Alloc[float32](dev, rows*cols))
		for fewer := range lengths {
			view := expect.Must(whole.View(0, (rows-fewer)*cols))
			views, arrays = append(views, view), append(arrays, expect.Must(array.From(view, -1, cols)))
		}
		return views, arrays
	}
	x, a := floats()
	y, b := floats()
	square := expect.Must(array.New[float32](dev, cols, cols))
	row := square.At(0, 0)
	k := expect.Must(dev.Compile(ctx, saxpy))
	bound := expect.Must(k.Bind(compute.Args{"x": x[0], "y": y[0], "a": 2.0}))
	return []call{
		{"Call.Run", func(i int) error { return bound.Run(x[i].Len()) }},
		{"Kernel.Run", func(i int) error { return k.Run(x[i].Len(), compute.Args{"x": x[i], "y": y[i], "a": 2.0}) }},
		{"algo.Map", func(i int) error {
			return algo.Map(ctx, y[i], "a * x + y", compute.Args{"x": x[i], "y": y[i], "a": 2.0})
		}},
		{"algo.Sum", func(i int) error { return expect.Err(algo.Sum(ctx, x[i])) }},
		{"algo.InclusiveScan", func(i int) error { return algo.InclusiveScan(ctx, y[i], x[i], algo.OpAdd) }},
		{"algo.SortPairs", func(i int) error { return algo.SortPairs(ctx, x[i], y[i], algo.Ascending) }},
		{"array.Map", func(i int) error { return array.Map(ctx, b[i], "a + bias", compute.Args{"a": a[i], "bias": row}) }},
		{"array.Sum", func(i int) error { return array.Sum(ctx, row, a[i], 0) }},
		{"array.Softmax", func(i int) error { return array.Softmax(ctx, b[i], a[i], 1) }},
		{"array.MatMul", func(i int) error { return array.MatMul(ctx, b[i], a[i], square) }},
	}
}

func BenchmarkCalls(b *testing.B) {
	for _, c := range calls(b) {
		for _, kinds := range []int{1, lengths} {
			b.Run(fmt.Sprint(c.name, "/lengths=", kinds), func(b *testing.B) {
				for i := range kinds { // which compiles every kernel
					expect.OK(b, c.run(i))
				}
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if err := c.run(i % kinds); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// A call allocates its job, its scratch's records and what it reads. Working out its steps anew takes dozens more.
func TestACallLikeAnEarlierOneAllocatesLittle(t *testing.T) {
	for _, c := range calls(t) {
		if n := testing.AllocsPerRun(100, func() { expect.OK(t, c.run(0)) }); n > 16 {
			t.Errorf("%s allocates %v times", c.name, n)
		}
	}
}
