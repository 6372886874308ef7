package runner

import (
	"errors"
	"math"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func TestAgreement(t *testing.T) {
	bits := func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }
	for _, c := range []struct {
		kind           tree.Kind
		a, b           uint64
		rounded, agree bool
	}{
		{tree.Float, bits(1000), bits(1000.05), false, true},
		{tree.Float, bits(1000), bits(1000.2), false, false},
		{tree.Float, bits(0), bits(-5e-5), false, true},
		{tree.Float, bits(math.NaN()), bits(math.NaN()) + 1, false, true},
		{tree.Float, bits(math.NaN()), bits(1), false, false},
		{tree.Float, bits(math.Inf(1)), bits(1), false, false},
		{tree.Uint, 1 << 30, 1<<30 + 1, false, false},
		{tree.Uint8, 127, 128, true, true},
		{tree.Uint8, 127, 129, true, false},
		{tree.Int8, 0xff, 0, true, true},
		{tree.Int8, 127, 128, true, false},
	} {
		if got := (scalarAt{kind: c.kind}).agree(c.a, c.b, 1e-4, c.rounded); got != c.agree {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

type quiet struct{}

func (quiet) Show(float64) {}

func (quiet) Clear() {}

// saxpy returns a job, in a new folder, that adds a times x to y.
func saxpy(t *testing.T, count int, a string) Job {
	t.Helper()
	t.Chdir(t.TempDir())
	const text = "buffer X { float x[]; }; buffer Y { float y[]; }; uniform float a; void main() { y[gl_GlobalInvocationID.x] += a * x[gl_GlobalInvocationID.x]; }"
	return Job{
		Shaders: []Shader{{Name: "s.comp", Text: text, Grid: compute.Count(count, 1, 1)}}, Device: "cpu", Steps: 1, Progress: quiet{},
		Values: []Given[[]string]{{Ref{Name: "a"}, []string{a}}},
	}
}

func open(t *testing.T, job Job) *Runner {
	t.Helper()
	r, err := Open(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// Two sessions that differ in a uniform stand for devices that disagree.
func TestADifferenceIsPlaced(t *testing.T) {
	job := saxpy(t, 4, "1")
	job.Values = append(job.Values, Given[[]string]{Ref{Name: "x"}, strings.Fields("0 0 3 4")})
	job.Zeros = []Given[int]{{Ref{Name: "y"}, 4}}
	r := open(t, job)
	if err := errors.Join(r.openSession(t.Context(), "cpu"), r.resolve(t.Context())); err != nil {
		t.Fatal(err)
	}
	for a, s := range r.sessions {
		if r.stages[0].uniforms["a"] = a + 1; s.load(t.Context()) != nil {
			t.Fatal("could not load")
		}
	}
	const want = "y differs in 2 of 4 values, first in element 2: 3 on cpu:0, 6 on cpu:0"
	if err := r.runSteps(t.Context()); !errors.Is(err, Investigate{}) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}
