package conformance

import (
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// A backend may allocate for a batch, but nothing may for a run.
func TestHotLoopsDoNotAllocate(t *testing.T) {
	type params struct {
		Scale float32
		Shift [3]float32
	}
	each(t, func(t *testing.T, dev *compute.Device) {
		if dev.Info().Interprets {
			t.Skip("the device itself is Go, and allocates as it executes")
		}
		a, b := zeros[float32](t, dev, 4), zeros[float32](t, dev, 4)
		call := must(compile(t, dev, `layout(local_size_x = 4) in;
			readonly buffer From { float from[]; }; buffer To { float to[]; };
			uniform Params { float scale; vec3 shift; }; uniform int step_; uniform mat2 turn;
			void main() { uint i = gl_GlobalInvocationID.x; to[i] = from[i] * scale + shift.x + turn[1][1] + float(step_); }`,
		).Bind(compute.Args{"from": a, "to": b, "Params": params{}, "step_": 0, "turn": [4]float32{}}))
		i := 1000
		for name, set := range map[string]func() error{
			"nothing":   func() error { return nil },
			"an int":    func() error { return call.Set("step_", i) },
			"a float64": func() error { return call.Set("scale", 1/float64(i)) },
			"a matrix":  func() error { return call.Set("turn", [4]float32{float32(i)}) },
			"a struct":  func() error { return call.Set("Params", params{Scale: 1 / float32(i)}) },
			"buffers": func() error {
				a, b = b, a
				check(t, call.Set("from", a))
				return call.Set("to", b)
			},
		} {
			step := func() {
				if i++; set() != nil || call.Run(4) != nil {
					t.Fatal(name, " failed")
				}
			}
			if n := testing.AllocsPerRun(1000, step); n > 0 {
				t.Errorf("setting %s and running allocates %v times", name, n)
			}
			check(t, dev.Wait(t.Context()))
		}
	})
}
