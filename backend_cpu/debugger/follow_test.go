package debugger_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// prelude is line 1 of each shader.
const prelude = "layout(local_size_x = 4) in; buffer Y { float y[]; }; buffer U { uint u[]; }; layout(rgba8) uniform image2D img; uniform int n = 3;"

var library = fstest.MapFS{"lib.glsl": {Data: []byte("// A library.\nfloat twice(float x) {\nreturn 2 * x;\n}\n")}}

// bind gives a shader y = 0, 10, … 70, eight zeros in u, and an image of 4 by 2.
func bind(t testing.TB, source string) *compute.Call {
	t.Helper()
	dev := must(compute.Open(t.Context(), compute.Select("cpu")))
	t.Cleanup(func() { _ = dev.Close() })
	k, err := dev.Compile(t.Context(), "#version 450\n#line 1\n"+prelude+source, compute.Name("s"), compute.IncludeFS(library))
	if err != nil {
		t.Fatal(err)
	}
	return must(k.Bind(compute.Args{
		"y": must(compute.Upload(dev, []float32{0, 10, 20, 30, 40, 50, 60, 70})), "u": must(compute.Alloc[uint32](dev, 8)),
		"img": must(compute.NewImage(dev, compute.ImageSpec{Format: compute.RGBA8, Width: 4, Height: 2})),
	}))
}

// snapshot returns a launch of eight invocations that has not run.
func snapshot(t *testing.T, source string) *capture.Capture {
	t.Helper()
	return must(bind(t, source).Snapshot(t.Context(), compute.Count(8, 1, 1)))
}

func captured(t *testing.T, source string) *capture.Capture {
	t.Helper()
	return must(bind(t, source).Capture(t.Context(), compute.Count(8, 1, 1)))
}

func follow(t *testing.T, c *capture.Capture, x uint32, options debugger.Options) *debugger.Trace {
	t.Helper()
	trace, err := debugger.Follow(t.Context(), c, [3]uint32{x}, options)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// Each line of a shader is followed by the steps that invocation 5 takes there, after ">".
var listings = map[string]string{
	"integer division": `
		void main() { float sum = 0;
			> float sum = 0.0
		for (int j = 0; j < 2; j++) sum += 1/(j+1);
			> int j = 0
			> round 1: j < 2 is true  |  j = 0
			> sum = 1.0  |  sum += 1 / (j + 1) with sum = 0.0, j = 0
			> j = 1  |  j++ with j = 0
			> round 2: j < 2 is true  |  j = 1
			> sum = 1.0  |  sum += 1 / (j + 1) with sum = 1.0, j = 1, 1 / (j + 1) = 0 (integer division of 1 by 2)
			> j = 2  |  j++ with j = 1
			> the loop ends after 2 rounds: j < 2 is false  |  j = 2
		ivec2 v = ivec2(6, -7) / n; v.x /= 4; u[0] = 7 % u[1];
			> ivec2 v = (2, -2)  |  ivec2(6, -7) / n with n = 3, ivec2(6, -7) / n = (2, -2) (integer division of (6, -7) by 3)
			> v.x = 0 (integer division of 2 by 4)  |  v.x /= 4 with v.x = 2
			> u[0] = 0  |  7u % u[1] with u[1] = 0, 7u % u[1] = 0 (integer division by zero)
		}`,
	"integer division of constants": `
		const int W = 7; const float THIRD = 1/3; void main() {
		float h = 1/2, whole = 4/2; y[W/2] = n * (2.0 + sqrt(3/4/1));
			> float h = 0.0  |  1 / 2 = 0 (integer division of 1 by 2)
			> float whole = 2.0
			> y[3] = 6.0  |  n * 2.0 with W = 7, W / 2 = 3 (integer division of 7 by 2), n = 3, 3 / 4 = 0 (integer division of 3 by 4)
		h = pow(y[1], THIRD); ivec2 v = ivec2(6, -7) / 3;
			> h = 1.0  |  pow(y[1], THIRD) with y[1] = 10.0, 1 / 3 = 0 (integer division of 1 by 3), THIRD = 0.0
			> ivec2 v = (2, -2)  |  ivec2(6, -7) / 3 = (2, -2) (integer division of (6, -7) by 3)
		}`,
	"structs, arrays and matrices": `
		struct P { vec2 at; int ids[2]; }; void main() {
		P p = P(vec2(y[1], 0.5), int[](1, n)); p.ids[n - 3]++; P q;
			> P p = {at: (10.0, 0.5), ids: [1, 3]}  |  P(vec2(y[1], 0.5), int[2](1, n)) with y[1] = 10.0, n = 3
			> p.ids[0] = 2  |  p.ids[n - 3]++ with n = 3, p.ids[0] = 1
			> P q = {at: (0.0, 0.0), ids: [0, 0]} (not initialised)
		mat2 m = mat2(2); m[1].yx = p.at; q.at = m * p.at;
			> mat2 m = ((2.0, 0.0), (0.0, 2.0))
			> m[1].yx = (10.0, 0.5)  |  p.at
			> q.at = (20.25, 5.0)  |  m * p.at with m = ((2.0, 0.0), (0.5, 10.0)), p.at = (10.0, 0.5)
		bool big[300];
			> bool[300] big = [false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, … 284 more] (not initialised)
		}`,
	"branches": `
		void main() { uint i = gl_GlobalInvocationID.x;
			> uint i = 5  |  gl_GlobalInvocationID.x
		if (i < 2 && y[i] > 0) return; else if (i == 5 || y[0] > 0) y[i] = i > 9 ? y[0] : -(y[2] - 1);
			> if (i < 2u && y[i] > 0.0) is false  |  i = 5
			> if (i == 5u || y[0] > 0.0) is true  |  i = 5
			> the condition of ?: (i > 9u) is false  |  i = 5
			> y[5] = -19.0  |  i > 9u ? y[0] : -(y[2] - 1.0) with i = 5, y[2] = 20.0
		switch (n) { case 2: return; case 3: i = 0; default: break; }
			> switch (n) is 3: case 3
			> i = 0
			> break
		do { if (i++ == 0) continue; } while (i < 1);
			> round 1
			> i = 1  |  i++ with i = 0
			> if (i++ == 0u) is true
			> continue
			> the loop ends after 1 round: i < 1u is false  |  i = 1
		}`,
	"calls": `
		float f(inout int k, out float r) { for (;;) { r = k--; return modf(1.5, y[7]); } }
		void main() { int k = n; y[0] = f(k, y[k]); }
			> int k = 3  |  n
			> call f(k = 3, out r)  |  f(k, y[k])
			1> round 1
			1> k = 2  |  k-- with k = 3
			1> r = 3.0  |  k--
			1> y[7] = 1.0  |  modf(1.5, y[7])
			1> return 0.5  |  modf(1.5, y[7])
			> k = 2 (from k of f)
			> y[3] = 3.0 (from r of f)  |  k = 3
			> y[0] = 0.5  |  f(k, y[k])`,
	"shared memory": `
		shared float tile[4]; void main() { uint l = gl_LocalInvocationIndex;
			> uint l = 1  |  gl_LocalInvocationIndex
		tile[l] = y[gl_GlobalInvocationID.x]; barrier(); float other = tile[3 - l];
			> tile[1] = 50.0  |  y[gl_GlobalInvocationID.x] with l = 1, gl_GlobalInvocationID.x = 5, y[5] = 50.0
			> barrier()  |  tile = [40.0, 50.0, 60.0, 70.0]
			> float other = 60.0  |  tile[3u - l] with l = 1, tile[2] = 60.0
		}`,
	"atomics, after the invocations before it": `
		void main() { uint slot = atomicAdd(u[0], 2); atomicCompSwap(u[1], 9, 1); }
			> u[0] = 12 (was 10)  |  atomicAdd(u[0], 2u)
			> uint slot = 10  |  atomicAdd(u[0], 2u)
			> u[1] = 0 (was 0)  |  atomicCompSwap(u[1], 9u, 1u)`,
	"images, and what is out of range": `
		void main() { imageStore(img, ivec2(n, 1), vec4(2, 1, 0, 0.2)); y[n + 5] = y[-n] + imageLoad(img, ivec2(4, 0)).x; }
			> img(3, 1) = (2.0, 1.0, 0.0, 0.2) (its format makes that (1.0, 1.0, 0.0, 0.2))  |  imageStore(img, ivec2(n, 1), vec4(2.0, 1.0, 0.0, 0.2)) with n = 3
			> y[8] = 0.0 (out of range, so nothing is stored)  |  y[-n] + imageLoad(img, ivec2(4, 0)).x with n = 3, y[-3] = 0.0 (out of range), imageLoad(img, ivec2(4, 0)) = (0.0, 0.0, 0.0, 0.0) (out of range), imageLoad(img, ivec2(4, 0)).x = 0.0`,
}

func TestEachStepHasItsLineAndValues(t *testing.T) {
	for name, listing := range listings {
		t.Run(name, func(t *testing.T) {
			var source, want, got []string
			for line := range strings.Lines(strings.TrimSpace(listing)) {
				switch number, step, isStep := strings.Cut(strings.TrimSpace(line), "> "); {
				case isStep && number == "":
					want = append(want, fmt.Sprint(len(source), ": ", step))
				case isStep && len(number) == 1:
					want = append(want, number+": "+step)
				default:
					source = append(source, line)
				}
			}
			for _, s := range follow(t, snapshot(t, strings.Join(source, "")), 5, debugger.Options{}).Steps {
				got = append(got, fmt.Sprint(s.Line, ": ", s))
			}
			if !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestStepsKnowTheirFiles(t *testing.T) {
	trace := follow(t, snapshot(t, "\n#include \"lib.glsl\"\nvoid main() {\n#line 70\ny[0] = twice(4); }"), 0, debugger.Options{})
	want := "Trace of s, invocation (0,0,0), local (0,0,0) of group (0,0,0), replayed on the CPU:\n" +
		"s:70:       call twice(x = 4.0)  |  twice(4.0)\n" +
		"lib.glsl:3:   return 8.0  |  2.0 * x with x = 4.0\n" +
		"s:70:       y[0] = 8.0  |  twice(4.0)\n" +
		"The invocation ended after 3 steps.\n"
	if trace.String() != want {
		t.Errorf("got\n%swant\n%s", trace, want)
	}
	for i, text := range []string{"y[0] = twice(4); }", "return 2 * x;"} {
		at := trace.Steps[i].At
		if got := strings.Split(trace.Sources[at.Source].Text, "\n")[at.Line-1]; got != text {
			t.Errorf("step %d is at %q, want %q", i, got, text)
		}
	}
}

// variables calls f with each step, and the value that each part of a variable in its scope then has.
func variables(trace *debugger.Trace, f func(s debugger.Step, values map[string]string)) {
	state := map[[2]int]string{}
	for _, s := range trace.Steps {
		for _, set := range s.Sets {
			state[[2]int{set.Variable, set.Part}] = set.Value
		}
		values := map[string]string{}
		for v := s.Scope; v >= 0; v = trace.Variables[v].Outer {
			for i, part := range trace.Variables[v].Parts {
				values[trace.Variables[v].Name+part] = state[[2]int{v, i}]
			}
		}
		f(s, values)
	}
}

const nested = `void main() { int counts[3] = int[](0, 0, 0); int rare = 0;
	for (int i = 0; i < 50; i++) {
		for (int j = 0; j < 40; j++) { counts[(i + j) % 3] += j; if (i == 20 && j == 17) { rare = 1; y[0] = 1; } }
	}
	u[0] = counts[0]; }`

// checkNested holds the variables at each round that a trace shows to those of the same loops in Go.
func checkNested(t *testing.T, trace *debugger.Trace) (shown [][2]int) {
	t.Helper()
	want, counts, rare := map[string]string{}, [3]int{}, 0
	for i := range 50 {
		for j := range 40 {
			want[fmt.Sprint(i, j)] = fmt.Sprint(counts[0], counts[1], counts[2], rare)
			if counts[(i+j)%3] += j; i == 20 && j == 17 {
				rare = 1
			}
		}
	}
	next := int64(1)
	variables(trace, func(s debugger.Step, v map[string]string) {
		if s.Number != next {
			t.Errorf("step %d follows step %d", s.Number, next-1)
		}
		if next++; s.Gap != nil {
			next += s.Gap.Steps - 1
		}
		if s.Kind != debugger.Loop || s.Loops != 2 || s.Value != "true" {
			return
		}
		var at [2]int
		must(fmt.Sscan(v["i"]+" "+v["j"], &at[0], &at[1]))
		got := strings.Join([]string{v["counts[0]"], v["counts[1]"], v["counts[2]"], v["rare"]}, " ")
		if shown = append(shown, at); got != want[v["i"]+" "+v["j"]] || s.Round != int64(at[1]+1) {
			t.Errorf("round %d, at %v, has the variables %s, want %s", s.Round, at, got, want[v["i"]+" "+v["j"]])
		}
	})
	// A round of the inner loop has four steps, and one of the outer loop four more.
	if total := int64(3 + 50*(4+40*4) + 2 + 2); trace.Total != total || next != total+1 {
		t.Errorf("the trace counts %d steps and numbers %d, want %d", trace.Total, next-1, total)
	}
	return shown
}

func TestLongLoopsAreCutAndCounted(t *testing.T) {
	c := snapshot(t, nested)
	trace := follow(t, c, 0, debugger.Options{Rounds: 2})
	if got, want := checkNested(t, trace), [][2]int{{0, 0}, {0, 1}, {0, 39}, {1, 0}, {1, 1}, {1, 39}, {49, 0}, {49, 1}, {49, 39}}; !slices.Equal(got, want) {
		t.Errorf("the rounds shown are %v, want %v", got, want)
	}
	outer := trace.Steps[slices.IndexFunc(trace.Steps, func(s debugger.Step) bool { return s.Gap != nil && s.Loops == 1 })]
	if want := "… 47 rounds left out, from round 3, with 7710 steps"; outer.Text != want || len(outer.Gap.Lines) != 2 {
		t.Errorf("the gap is %q over %v, want %q over two lines", outer.Text, outer.Gap.Lines, want)
	}

	from := debugger.Round{Loop: outer.Gap.First.Loop, Round: 30}
	if shown := checkNested(t, follow(t, c, 0, debugger.Options{Rounds: 2, From: from})); !slices.Contains(shown, [2]int{29, 0}) || !slices.Contains(shown, [2]int{30, 1}) {
		t.Errorf("from round 30 on, the rounds shown are %v", shown)
	}
	if shown := checkNested(t, follow(t, c, 0, debugger.Options{Rounds: 100})); len(shown) != 50*40 {
		t.Errorf("%d rounds are shown, want all", len(shown))
	}
	short := follow(t, c, 0, debugger.Options{Rounds: 100, Steps: 300})
	if checkNested(t, short); len(short.Steps) > 350 {
		t.Errorf("a trace of about 300 steps has %d", len(short.Steps))
	}
}

func TestTheWatchedWriteIsNeverLeftOut(t *testing.T) {
	c, options := snapshot(t, nested), debugger.Options{Rounds: 2, Watch: debugger.Element{Name: "ssbo Y", Size: 4}}
	for write, want := range []string{"… 47 rounds", "y[0] = 1.0"} {
		options.WatchedWrite = int64(write)
		trace := follow(t, c, 0, options)
		checkNested(t, trace)
		watched := slices.DeleteFunc(trace.Steps, func(s debugger.Step) bool { return !s.Watched })
		if len(watched) != 1 || !strings.HasPrefix(watched[0].Text, want) {
			t.Errorf("the watched steps are %v, want %q", watched, want)
		}
	}
}

func TestALongLoopTakesLittleMemory(t *testing.T) {
	c := snapshot(t, "void main() { uint x = 0; for (int i = 0; i < 200000; i++) x += 2; u[0] = x; }")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	trace := follow(t, c, 0, debugger.Options{Patience: time.Hour})
	runtime.ReadMemStats(&after)
	if got := trace.Values("u[0]"); !slices.Equal(got, []string{"400000"}) || after.TotalAlloc-before.TotalAlloc > 2<<20 {
		t.Errorf("the result is %v, and the trace allocated %d bytes", got, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestWhatNeverEndsIsStopped(t *testing.T) {
	endless := snapshot(t, "void main() { atomicAdd(u[1], 1); while (n > 0) u[0]++; }")
	hasty := debugger.Options{Patience: time.Millisecond}
	if trace := follow(t, endless, 0, hasty); !strings.Contains(trace.Stopped, "or endless") || !strings.Contains(trace.String(), "rounds left out") {
		t.Errorf("got\n%v", trace)
	}
	if _, err := debugger.Follow(t.Context(), endless, [3]uint32{4}, hasty); err == nil || !strings.Contains(err.Error(), "workgroup (0,0,0) ran for 1ms") {
		t.Errorf("after an endless workgroup: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := debugger.Follow(ctx, endless, [3]uint32{}, debugger.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}

	calls := "void f0() { u[0]++; }"
	for i := range 20 {
		calls += fmt.Sprintf("void f%d() { f%d(); f%[2]d(); }", i+1, i)
	}
	trace := follow(t, snapshot(t, calls+"void main() { f20(); }"), 0, debugger.Options{Patience: time.Hour})
	if !strings.Contains(trace.Stopped, "too long") || len(trace.Steps) > 30000 {
		t.Errorf("2^20 calls gave %d steps, and %q", len(trace.Steps), trace.Stopped)
	}
}

func TestInvocationsAreFoundOnEveryAxis(t *testing.T) {
	c := must(bind(t, "void main() { uvec3 id = gl_GlobalInvocationID, groups = gl_NumWorkGroups; }").Snapshot(t.Context(), compute.Count(7, 3, 2)))
	trace := must(debugger.Follow(t.Context(), c, [3]uint32{6, 2, 1}, debugger.Options{}))
	if got := fmt.Sprint(trace.Values("id"), trace.Values("groups"), trace.Invocation.Local); got != "[(6, 2, 1)] [(2, 3, 2)] [2 0 0]" {
		t.Errorf("got %s", got)
	}
	for _, id := range [][3]uint32{{7, 0, 0}, {0, 3, 0}, {0, 0, 2}} {
		if _, err := debugger.Follow(t.Context(), c, id, debugger.Options{}); !errors.Is(err, debugger.ErrNoInvocation) {
			t.Errorf("invocation %v: %v", id, err)
		}
	}
}

func TestATraceSaysWhereTheDeviceDisagreed(t *testing.T) {
	c := captured(t, "void main() { y[gl_GlobalInvocationID.x] += 1; }")
	copy(c.Arguments[0].After[4*2:], []byte{0, 0, 0, 0})
	if text := follow(t, c, 1, debugger.Options{}).Disagreement(capture.Tolerance); text != "" {
		t.Errorf("for another invocation's value: %s", text)
	}
	if text := follow(t, c, 2, debugger.Options{}).String(); !strings.Contains(text, "Tandem CPU (cpu) left y[2] = 0, where this trace leaves 21.") {
		t.Errorf("got\n%s", text)
	}
}

// BenchmarkLongLoop reports what a round costs that a trace leaves out, and its ratio to one that is not traced.
func BenchmarkLongLoop(b *testing.B) {
	const rounds = 1_000_000
	call := bind(b, fmt.Sprintf("void main() { float s = 0; for (int j = 0; j < %d; j++) s += 1 / (j + 1); y[0] = s; }", rounds))
	c := must(call.Snapshot(b.Context(), compute.Count(1, 1, 1)))
	var traced, plain time.Duration
	for b.Loop() {
		start := time.Now()
		must(debugger.Follow(b.Context(), c, [3]uint32{}, debugger.Options{}))
		traced, start = traced+time.Since(start), time.Now()
		must(debugger.FindWriters(b.Context(), c, debugger.Element{Name: "ssbo Y", Size: 4}, debugger.Options{}))
		plain += time.Since(start)
	}
	b.ReportMetric(float64(traced)/float64(b.N)/rounds, "ns/round")
	b.ReportMetric(float64(traced)/float64(plain), "×untraced")
}
