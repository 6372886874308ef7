package conformance

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

const printingShader = `#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 8) in;
buffer Data { uint data[]; };
uniform uint limit, every;
void main() {
	uint i = gl_GlobalInvocationID.x;
	if (i % every == every - 1) {
		debugPrintfEXT("was %u", data[i]++);
		debugPrintfEXT("%d %.1v2f %d", -int(i), vec2(i, 0.5), i > 10);
	}
	assert(i < limit, "past the limit");
}`

func TestDebugging(t *testing.T) {
	for _, selector := range backends.Selectors() {
		var reports []compute.Report
		dev := backends.Open(t, selector, compute.DebugBytes(1000), compute.Debug(func(r compute.Report) { reports = append(reports, r) }))
		k := compile(t, dev, printingShader, compute.Name("print.comp"))
		run := func(t *testing.T, grid compute.Grid, times int, limit, every uint32) error {
			t.Helper()
			reports = nil
			args := compute.Args{"data": upload(t, dev, counting(1000)), "limit": limit, "every": every}
			for range times {
				check(t, k.Launch(grid, args))
			}
			return dev.Wait(t.Context())
		}

		t.Run(selector+"/lines", func(t *testing.T) {
			for _, grid := range []compute.Grid{compute.Count(21, 1, 1), compute.Indirect(upload(t, dev, []uint32{3, 1, 1}))} {
				const times = 100 // more than a batch holds
				check(t, run(t, grid, times, 1000, 10))
				var got []string
				for _, r := range reports {
					got = append(got, r.Output())
				}
				same(t, got, sequence(times, func(n int) string {
					return fmt.Sprintf("print.comp:9: (9,0,0) was %d\nprint.comp:10: (9,0,0) -9 9.0, 0.5 0\n"+
						"print.comp:9: (19,0,0) was %d\nprint.comp:10: (19,0,0) -19 19.0, 0.5 1\n", 9+n, 19+n)
				}))
			}
		})
		t.Run(selector+"/overflow hides no assert", func(t *testing.T) {
			err := run(t, compute.Count(1000, 1, 1), 1, 999, 1)
			refused(t, err, compute.ErrRun, "print.comp:12:2: failed assert: past the limit")
			var f *compute.Finding
			last := diag.Invocation{Global: [3]uint32{999}, Group: [3]uint32{124}, Local: [3]uint32{7}}
			if !errors.As(err, &f) || f.Count != 1 || f.Invocation != last {
				t.Errorf("got %v", err)
			}
			if r := reports[0]; len(r.Lines) < 1000/32-1 || len(r.Lines) > 1000/20 || len(r.Lines)+int(r.Dropped) != 2000 {
				t.Errorf("%d lines came back and %d were dropped, of 2000", len(r.Lines), r.Dropped)
			}
		})
		t.Run(selector+"/silence", func(t *testing.T) {
			if check(t, run(t, compute.Count(5, 1, 1), 1, 5, 10)); reports != nil {
				t.Errorf("got %v", reports)
			}
		})
	}
}

func TestDebuggingIsOffByDefault(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, printingShader)
		data := zeros[uint32](t, dev, 4)
		check(t, k.Run(4, compute.Args{"data": data, "limit": 0, "every": 2}))
		holds(t, data, []uint32{0, 1, 0, 1})

		plain := compile(t, dev, `layout(local_size_x = 8) in; buffer Data { uint data[]; }; void main() { data[0] = 1; }`)
		noisy := compile(t, dev, `#extension GL_EXT_debug_printf : require
			layout(local_size_x = 8) in; buffer Data { uint data[]; };
			void main() { debugPrintfEXT("%u", data[1]); data[0] = 1; assert(data[2] > 0); }`)
		if noisy.Code() != plain.Code() {
			t.Errorf("the calls left a trace:\n%s", noisy.Code())
		}
	})
}

func TestPrintingWideNumbers(t *testing.T) {
	for _, selector := range backends.Selectors() {
		var text string
		dev := backends.Open(t, selector, compute.Debug(func(r compute.Report) { text = r.Lines[0].Text }))
		k := compile(t, dev, `#extension GL_EXT_debug_printf : require
			#extension GL_ARB_gpu_shader_int64 : require
			layout(local_size_x = 1) in;
			uniform int n;
			void main() { debugPrintfEXT("%.12f %ld", n / 3.0lf, int64_t(-n) << 40); }`)
		check(t, k.Run(1, compute.Args{"n": 1}))
		if check(t, dev.Wait(t.Context())); text != "0.333333333333 -1099511627776" {
			t.Errorf("%s printed %q", selector, text)
		}
	}
}
