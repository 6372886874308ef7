package compute

import (
	"errors"
	"strings"
	"testing"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu" // the device with the cheapest run
)

func tinyCall(t testing.TB) *Call {
	t.Helper()
	d, err := Open(t.Context(), Select("cpu"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	k, compileErr := d.Compile(t.Context(), `#version 430
		layout(local_size_x = 1) in;
		layout(std430) buffer X { float x[]; };
		layout(std430) buffer Y { float y[]; };
		void main() { y[0] += x[0]; }`)
	x, xErr := Alloc[float32](d, 1)
	y, yErr := Alloc[float32](d, 1)
	c, bindErr := k.Bind(Args{"x": x, "y": y})
	if err := errors.Join(compileErr, xErr, yErr, bindErr, c.Run(1), d.Wait(t.Context())); err != nil {
		t.Fatal(err)
	}
	return c
}

// unwatchedHooks does all that inspection adds to one run while nobody watches.
func unwatchedHooks(c *Call) bool {
	c.marked = c.p.record.Ran(c.slots, c.marked)
	return c.p.device.queue.Observer() != nil
}

func TestUnwatchedHooksDoNotAllocate(t *testing.T) {
	c := tinyCall(t)
	if n := testing.AllocsPerRun(100, func() { unwatchedHooks(c) }); n != 0 {
		t.Errorf("%v allocations a run", n)
	}
}

func TestLossIsCountedAndShown(t *testing.T) {
	d := tinyCall(t).p.device
	d.queue.Lose(errors.New("unplugged"))
	if s := d.observed.Snapshot(); !s.Counters.Lost || s.Counters.Errors != 1 || !strings.Contains(s.Lost, "unplugged") {
		t.Errorf("the counters are %+v, and the reason %q", s.Counters, s.Lost)
	}
}

// BenchmarkUnwatched times inspection's part of a tiny run, and the whole of
// one, in turns. The least time of each is the one that other processes disturbed least.
func BenchmarkUnwatched(b *testing.B) {
	const runs = 2048
	c := tinyCall(b)
	hooks, whole := time.Hour, time.Hour
	for b.Loop() {
		began := time.Now()
		for range runs {
			if unwatchedHooks(c) {
				b.Fatal("somebody is watching")
			}
		}
		hooks, began = min(hooks, time.Since(began)), time.Now()
		for range runs {
			if err := c.Run(1); err != nil {
				b.Fatal(err)
			}
		}
		if err := c.p.device.Wait(b.Context()); err != nil {
			b.Fatal(err)
		}
		whole = min(whole, time.Since(began))
	}
	b.ReportMetric(float64(hooks)/runs, "ns/hooks")
	b.ReportMetric(float64(whole)/runs, "ns/run")
	b.ReportMetric(100*float64(hooks)/float64(whole-hooks), "%added")
	b.ReportMetric(testing.AllocsPerRun(runs, func() { _ = c.Run(1) }), "allocs/run")
}
