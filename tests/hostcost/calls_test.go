package hostcost

import (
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

type call struct {
	name string
	run  func() error
}

func calls(tb testing.TB) []call {
	const side, n = 1 << 10, 1 << 20
	ctx := tb.Context()
	dev := expect.Must(compute.Open(ctx, compute.Select("idle")))
	tb.Cleanup(func() { expect.OK(tb, dev.Close()) })
	floats := func(n int) *compute.Buffer[float32] { return expect.Must(compute.Alloc[float32](dev, n)) }
	x, y, z, row := floats(n), floats(n), floats(n), expect.Must(array.From(floats(side), side))
	a, b, c := expect.Must(array.From(x, side, side)), expect.Must(array.From(y, side, side)), expect.Must(array.From(z, side, side))
	keys := expect.Must(compute.Alloc[uint32](dev, n))
	k := expect.Must(dev.Compile(ctx, saxpy))
	bound := expect.Must(k.Bind(compute.Args{"x": x, "y": y, "a": 2.0}))
	var word [1]float32
	return []call{
		{"Call.Run", func() error { return bound.Run(n) }},
		{"Kernel.Run", func() error { return k.Run(n, compute.Args{"x": x, "y": y, "a": 2.0}) }},
		{"Buffer.Read", func() error { return x.Read(ctx, 0, word[:]) }},
		{"algo.Map", func() error { return algo.Map(ctx, y, "a * x + y", compute.Args{"x": x, "y": y, "a": 2.0}) }},
		{"algo.Sum", func() error { return expect.Err(algo.Sum(ctx, x)) }},
		{"algo.InclusiveScan", func() error { return algo.InclusiveScan(ctx, y, x, algo.OpAdd) }},
		{"algo.SortPairs", func() error { return algo.SortPairs(ctx, keys, y, algo.Ascending) }},
		{"array.Map", func() error { return array.Map(ctx, c, "a + bias", compute.Args{"a": a, "bias": row}) }},
		{"array.Sum", func() error { return array.Sum(ctx, row, a, 0) }},
		{"array.Softmax", func() error { return array.Softmax(ctx, c, a, 1) }},
		{"array.MatMul", func() error { return array.MatMul(ctx, c, a, b) }},
	}
}

func BenchmarkCalls(b *testing.B) {
	for _, c := range calls(b) {
		b.Run(c.name, func(b *testing.B) {
			expect.OK(b, c.run())
			for b.ReportAllocs(); b.Loop(); {
				if err := c.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// A call allocates its job, its scratch's records and what it reads. Working out its steps anew takes dozens more.
func TestACallLikeAnEarlierOneAllocatesLittle(t *testing.T) {
	for _, c := range calls(t) {
		if n := testing.AllocsPerRun(100, func() { expect.OK(t, c.run()) }); n > 16 {
			t.Errorf("%s allocates %v times", c.name, n)
		}
	}
}
