package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
)

var harmonicShader = shader("buffer Y { float y[]; }; uniform int n;", "for (int j = 0; j < n; j++)\ny[i] += 1/(j+1);")

func TestRunTracesAnInvocation(t *testing.T) {
	inFolder(t, "s.comp", harmonicShader, "race.comp", shader("buffer Y { float y[]; };", "y[0] = i;"))
	const line = "s.comp --n 4 --zero y=4 --set n=1000 --trace 3,0,0"
	for _, more := range []string{"", " --check", " --device wgpu"} {
		trace := run(t, line+more).succeeds(t)
		wantPhrases(t, trace, "Trace of s.comp, invocation (3,0,0), local (1,0,0) of group (1,0,0), replayed on the CPU:\n",
			"s.comp:6:   y[3] = 1.0  |  y[i] += 1 / (j + 1) with i = 3, y[3] = 1.0, j = 1, 1 / (j + 1) = 0 (integer division of 1 by 2)\n",
			"s.comp:5: … 979 rounds left out, from round 21", "the loop ends after 1000 rounds")
		if !strings.HasSuffix(trace, "The invocation ended after 3004 steps.\n") {
			t.Errorf("with%s the trace is\n%s", more, trace)
		}
	}
	wantPhrases(t, run(t, line+" --trace-rounds 990 --steps 5 --trace-step 3").succeeds(t), "… 9 rounds left out", "y[3] = 3.0")

	// An output that is printed has standard output to itself.
	r := run(t, line+" --out y=-")
	if r.fails(t, 0, "Trace of s.comp"); r.stdout != "1\n1\n1\n1\n" {
		t.Errorf("the output is %q", r.stdout)
	}
	wantPhrases(t, run(t, "s.comp race.comp --n 4 --n 2 --zero y=4 --set n=1 --trace 3").succeeds(t), "Trace of s.comp", "No trace: no such invocation: race.comp is launched with 2 by 1 by 1")
	wantPhrases(t, run(t, "race.comp --n 2 --zero y=1 --trace 0").succeeds(t), "Tandem CPU (cpu) left y[0] = 1, where this trace leaves 0.")
	r = run(t, "race.comp --n 2 --zero y=1 --trace 0 --check")
	r.fails(t, statusFailed, "data race")
	wantPhrases(t, r.stdout, "y[0] = 0.0")
}

func TestRunSurvivesATraceThatDoesNotEnd(t *testing.T) {
	calls := "buffer Y { float y[]; }; void f0() { y[0]++; }"
	for i := range 15 {
		calls += fmt.Sprintf("void f%d() { f%d(); f%[2]d(); }", i+1, i)
	}
	inFolder(t, "endless.comp", shader("buffer Y { float y[]; };", "while (y[i] < 1e30) y[i]++;"), "long.comp", shader(calls, "f15();"))
	for flags, want := range map[string]string{"": "did not end in 1ms either", " --check": "did not end", " --device wgpu": "endless.comp was not launched"} {
		r := run(t, "endless.comp --n 1 --zero y=1 --trace 0 --trace-timeout 1ms"+flags)
		r.fails(t, statusFailed, want, "--trace-timeout")
		wantPhrases(t, r.stdout, "rounds left out", "very long, or endless")
	}
	r := run(t, "long.comp --n 1 --zero y=1 --trace 0 --trace-timeout 1h --out y=-")
	if r.fails(t, 0, "grown too long"); r.stdout != "32768\n" {
		t.Errorf("the output is %q", r.stdout)
	}
}

func TestRunRefusesAWrongTrace(t *testing.T) {
	inFolder(t, "s.comp", harmonicShader)
	for flags, want := range map[string]string{
		"--trace 4": "launched with 4 by 1 by 1, and ids start at 0", "--trace 0,1": "no such invocation", "--trace=": "such as 7 or 7,3,0",
		"--trace -1": `got "-1"`, "--trace 1,2,3,4": "such as", "--trace 4294967296": "such as",
		"--trace-rounds 5": "which invocation", "--trace 0 --trace-step 2": "from 1 to 1", "--trace 0 --trace-rounds 0": "above 0",
	} {
		run(t, "s.comp --n 4 --zero y=4 --set n=1 "+flags).fails(t, statusWrongCall, want)
	}
}

// captureOfSaxpy returns the file of a launch that made y = 12, 24, after change has had its way.
func captureOfSaxpy(t *testing.T, change func(*capture.Capture)) string {
	t.Helper()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	dev, err := compute.Open(t.Context(), compute.Select("cpu"))
	check(err)
	defer dev.Close()
	k, err := dev.Compile(t.Context(), saxpyShader, compute.Name("saxpy"))
	check(err)
	x, err := compute.Upload(dev, []float32{1, 2})
	check(err)
	y, err := compute.Upload(dev, []float32{10, 20})
	check(err)
	call, err := k.Bind(compute.Args{"x": x, "y": y, "a": 2})
	check(err)
	c, err := call.Capture(t.Context(), compute.Count(2, 1, 1))
	check(err)
	change(c)
	var file bytes.Buffer
	check(c.Save(&file))
	return file.String()
}

func TestRunReplaysACapture(t *testing.T) {
	good := captureOfSaxpy(t, func(*capture.Capture) {})
	inFolder(t, "good.tcap", good, "renamed", good, "s.comp", saxpyShader, "cut.tcap", good[:len(good)/2], "text.tcap", "hello",
		"wrong.tcap", captureOfSaxpy(t, func(c *capture.Capture) { c.Device, c.Arguments[1].After = "A GPU", []byte(raw([]float32{12, 25})) }),
		"failed.tcap", captureOfSaxpy(t, func(c *capture.Capture) { c.Arguments[1].After = nil }),
		"unfit.tcap", captureOfSaxpy(t, func(c *capture.Capture) { c.Arguments = c.Arguments[1:] }))
	for _, line := range []string{"good.tcap", "renamed --check", "good.tcap --device wgpu"} {
		wantPhrases(t, run(t, line).succeeds(t), "The replay agrees with what Tandem CPU (cpu) gave, on:\n")
	}
	wantOutput(t, "good.tcap --out y=- --out x=-", "# y\n12\n24\n# x\n1\n2\n")
	wantPhrases(t, run(t, "good.tcap --trace 1").succeeds(t), "saxpy:7: out_.y[1] = 24.0")
	wantPhrases(t, run(t, "failed.tcap").succeeds(t), "holds no results")

	r := run(t, "wrong.tcap --trace 1 --out y=y.csv")
	r.fails(t, statusFailed, "the replay differs from what A GPU gave", "first in out_.y[1]: 25 in the capture, 24 on cpu:0")
	wantPhrases(t, r.stdout, "A GPU left out_.y[1] = 25, where this trace leaves 24.")
	if _, err := os.Stat("y.csv"); err != nil {
		t.Errorf("a difference cost the output: %v", err)
	}
	run(t, "wrong.tcap --tolerance 0.1").succeeds(t)

	run(t, "cut.tcap").fails(t, statusFailed, "cut.tcap: the capture is damaged or cut short")
	run(t, "text.tcap").fails(t, statusFailed, "text.tcap: this is not a capture")
	run(t, "unfit.tcap").fails(t, statusFailed, "unfit.tcap: the capture has nothing for the block X")
	run(t, "good.tcap --n 3").fails(t, statusWrongCall, "holds its whole launch; leave out --n")
	run(t, "s.comp good.tcap").fails(t, statusWrongCall, "replayed by itself")
	tandem(t, "translate", "good.tcap").fails(t, statusFailed, "good.tcap is a capture, not a shader")
}
