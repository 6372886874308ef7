package differential

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// Most of these tests' time is Mesa's compiler's, which these settings shorten by a quarter.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"GALLIVM_PERF": "nopt", "LP_NATIVE_VECTOR_WIDTH": "128"} {
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value) // it fails only for a malformed name
		}
	}
	m.Run()
}

// onDevice returns an executor that goes through the public API, and opens a lost device again.
func onDevice(t *testing.T, selector string) executor {
	return func(source string, buffers [][]byte) error {
		return execute(t.Context(), backends.Shared(t, selector), source, buffers)
	}
}

func execute(ctx context.Context, dev *compute.Device, source string, buffers [][]byte) (err error) {
	k, err := dev.Compile(ctx, source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, k.Close()) }()
	args, uploaded := compute.Args{}, map[int]*compute.Buffer[byte]{}
	for _, r := range k.Program().Resources {
		if r.Binding < 0 && r.Var.Space != tree.Storage { // push constants, which take the first buffer's bytes
			args[r.Name] = buffers[0][:r.Layout.Size]
			continue
		}
		if r.Binding < 0 || r.Binding >= len(buffers) || uploaded[r.Binding] != nil {
			return fmt.Errorf("%s has no buffer of its own", r.Name)
		}
		if uploaded[r.Binding], err = compute.Upload(dev, buffers[r.Binding]); err != nil {
			return err
		}
		args[r.Name] = uploaded[r.Binding]
	}
	err = k.RunGroups(1, 1, 1, args)
	for binding, b := range uploaded {
		err = errors.Join(err, b.Read(ctx, 0, buffers[binding]), b.Close())
	}
	return err
}

// judge returns the OpenGL driver's own compiler, or the device that
// TANDEM_REFERENCE selects. NVIDIA's miscompiles too many of the untouched
// programs to judge them, so there the CPU device does, which Mesa vouches for.
func judge(t *testing.T) executor {
	if selector := os.Getenv("TANDEM_REFERENCE"); selector != "" {
		return onDevice(t, selector)
	}
	return reference(t)
}

// agree checks that devices give what want does for random programs, and shows a small shader that fails where one does not.
func agree(t *testing.T, want executor, selectors []string, count uint64, wild bool) {
	const maxShown = 3
	failures, compared := 0, 0
	for seeds := range batches(t, count, perShader) {
		source := shader(seeds, wild)
		expected, err := traces(want, source)
		if err != nil {
			t.Fatalf("seeds %v: %v: %v\n%s", seeds, errReference, err, source)
		}
		for _, selector := range selectors {
			got := onDevice(t, selector)
			if err := check(got, expected, source); err != nil {
				failures++
				t.Errorf("seeds %v on %s: %v", seeds, selector, err)
				small := explain(t, want, got, source)
				t.Logf("it reduces to:\n%s\n%v", small, compare(want, got, small))
			}
		}
		if compared += len(seeds); failures >= maxShown {
			break
		}
	}
	t.Logf("compared %d programs", compared)
}

func TestRandomPrograms(t *testing.T) {
	t.Parallel()
	agree(t, judge(t), backends.Selectors(), 120, false)
}

// interpreter is the device that defines what a shader means.
const interpreter = "cpu:interpret"

// wildPrograms is how many are tried unless TANDEM_PROGRAMS says otherwise.
const wildPrograms = 120

func TestWildPrograms(t *testing.T) {
	t.Parallel()
	agree(t, onDevice(t, interpreter), backends.Selectors(), wildPrograms, true)
}

func TestWildProgramsHaveEveryBugButARace(t *testing.T) {
	t.Parallel()
	found := map[diag.Bug]int{}
	for seeds := range batches(t, wildPrograms, perShader) {
		source := shader(seeds, true)
		bugs, ended := findBugs(t, source, time.Minute)
		if !ended || slices.Contains(bugs, diag.DataRace) {
			t.Fatalf("seeds %v have a race, or fail:\n%s", seeds, source)
		}
		slices.Sort(bugs)
		for _, bug := range slices.Compact(bugs) {
			found[bug]++
		}
	}
	t.Log("shaders with each bug:", found)
	for _, bug := range []diag.Bug{diag.OutOfRange, diag.UnwrittenRead, diag.DivergentBarrier, diag.DivisionByZero, diag.WideShift, diag.DoesNotFit} {
		if found[bug] == 0 {
			t.Errorf("no program has the bug %q", bug)
		}
	}
}
