package backend_cpu_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// check runs two groups of four invocations, with doubles in v and zeros in a and n.
func check(t *testing.T, dev *compute.Device, source string, v ...float64) compute.Findings {
	t.Helper()
	k := must(dev.Compile(t.Context(), `#version 450
		#extension GL_EXT_shader_explicit_arithmetic_types : enable
		layout(local_size_x = 4) in; buffer V { double v[]; }; buffer A { int a[]; }; coherent buffer N { int n[]; };
		layout(r32i) uniform iimage2D picture;
		#define ID int(gl_GlobalInvocationID.x)
		`+source))
	if err := k.Run(8, compute.Args{
		"v": must(compute.Upload(dev, append(v, 0, 0))), "a": must(compute.Alloc[int32](dev, 8)), "n": must(compute.Alloc[int32](dev, 8)),
		"picture": must(compute.NewImage(dev, compute.ImageSpec{Format: "r32i", Width: 2, Height: 2})),
	}); err != nil {
		t.Fatal(err)
	}
	return findingsOf(t, dev)
}

func bugsOf(found compute.Findings) (bugs []diag.Bug) {
	for _, f := range found {
		bugs = append(bugs, f.Bug)
	}
	return bugs
}

// evaluating returns a shader that computes an expression of x and y, or of i and j.
func evaluating(expr string) string {
	return "void main() { float x = float(v[0]), y = float(v[1]); int e;\n#define i int(v[0])\n#define j int(v[1])\n" + expr + "; }"
}

// The limits are those of GLSL 4.30, chapter 8 and section 5.4.1.
func TestUndefinedArgumentsAreFoundAndTheirNeighboursAreNot(t *testing.T) {
	type pairs = [][2]float64
	const tiny, step = 0x1p-100, 0x1p-23
	nan, inf := math.NaN(), math.Inf(1)
	dev := open(t, "cpu:check")
	for _, c := range []struct {
		exprs              string
		bug                diag.Bug
		defined, undefined pairs
	}{
		{"asin(x); acos(x); asin(vec3(0, 0, x))", diag.OutOfDomain, pairs{{-1}, {1}, {nan}}, pairs{{1 + step}, {-1 - step}, {inf}}},
		{"acosh(x)", diag.OutOfDomain, pairs{{1}, {inf}}, pairs{{1 - step}, {-2}}},
		{"atanh(x)", diag.OutOfDomain, pairs{{1 - step}, {step - 1}}, pairs{{1}, {-1}}},
		{"sqrt(x); sqrt(v[0]); sqrt(vec2(1, x))", diag.OutOfDomain, pairs{{0}, {math.Copysign(0, -1)}, {inf}, {nan}}, pairs{{-tiny}, {-inf}}},
		{"sqrt(float16_t(x))", diag.OutOfDomain, pairs{{0}}, pairs{{-1}}},
		{"log(x); log2(x); inversesqrt(x); inversesqrt(v[0])", diag.OutOfDomain, pairs{{tiny}, {inf}}, pairs{{0}, {-1}}},
		{"atan(x, y); atan(vec2(1, x), vec2(0, y))", diag.OutOfDomain, pairs{{0, -1}, {tiny, 0}}, pairs{{0, 0}}},
		{"atan(x)", diag.OutOfDomain, pairs{{0}}, nil},
		{"pow(x, y)", diag.OutOfDomain, pairs{{0, tiny}, {tiny, -1}, {2, 0}}, pairs{{-2, 2}, {0, 0}, {0, -1}}},
		{"pow(x, 2.0)", diag.OutOfDomain, pairs{{0}}, pairs{{-2}}},
		{"clamp(0.5, x, y); clamp(vec2(0), x, y); clamp(3, i, j); clamp(ivec2(0), ivec2(0, i), ivec2(0, j))", diag.OutOfDomain, pairs{{-1, -1}, {-1, 1}}, pairs{{1, -1}}},
		{"clamp(x, 1.0, 0.0); smoothstep(1.0, 0.0, x); bitfieldExtract(i, 30, 3)", diag.OutOfDomain, nil, pairs{{0}}},
		{"clamp(x, 0.0, 1.0); smoothstep(0.0, 1.0, x); bitfieldExtract(i, 29, 3)", diag.OutOfDomain, pairs{{7}}, nil},
		{"smoothstep(x, y, 0.5); smoothstep(x, y, vec2(0))", diag.OutOfDomain, pairs{{0, tiny}}, pairs{{1, 1}, {1, 0}}},
		{"frexp(x, e); frexp(v[0], e)", diag.OutOfDomain, pairs{{0}, {3e38}}, pairs{{inf}, {nan}}},
		{"ldexp(x, j)", diag.OutOfDomain, pairs{{0.5, 128}, {1, -200}}, pairs{{1, 128}, {0, 129}, {3e38, 1}}},
		{"ldexp(v[0], j)", diag.OutOfDomain, pairs{{0.5, 1024}}, pairs{{1, 1024}, {0, 1025}}},
		{"inverse(mat2(1, 2, x, y))", diag.OutOfDomain, pairs{{2, 5}, {nan, 1}}, pairs{{2, 4}, {0, 0}}},
		{"bitfieldExtract(5, i, j); bitfieldExtract(uvec2(5), i, j); bitfieldInsert(5u, 1u, i, j)", diag.OutOfDomain,
			pairs{{0, 32}, {32, 0}, {31, 1}}, pairs{{-1, 1}, {1, -1}, {1, 32}, {1 << 30, 1 << 30}}},

		{"int(x); ivec2(vec2(0, x)); ivec2(1, x)", diag.DoesNotFit, pairs{{-0x1p31}, {0x1p31 - 128}}, pairs{{0x1p31}, {-0x1p31 - 256}, {inf}, {nan}}},
		{"int(v[0])", diag.DoesNotFit, pairs{{-0x1p31 - 0.5}, {0x1p31 - 0.5}}, pairs{{-0x1p31 - 1}, {0x1p31}, {nan}}},
		{"uint(x)", diag.DoesNotFit, pairs{{math.Copysign(0, -1)}, {0x1p32 - 256}}, pairs{{-1}, {-0.5}, {0x1p32}}},
		{"int64_t(x); int64_t(v[0])", diag.DoesNotFit, pairs{{-0x1p63}, {0x1p62}}, pairs{{0x1p63}, {-0x1p64}}},
		{"uint64_t(v[0])", diag.DoesNotFit, pairs{{0x1p63}}, pairs{{0x1p64}}},
		{"uint8_t(x); uint8_t(float16_t(x))", diag.DoesNotFit, pairs{{255.5}}, pairs{{256}}},
		{"int16_t(x)", diag.DoesNotFit, pairs{{-32768.5}, {32767.5}}, pairs{{-32769}, {32768}}},
		{"bool(x); uint(i); packUnorm4x8(vec4(x)); x >= 0.0 ? sqrt(x) : 0.0", diag.DoesNotFit, pairs{{-5}}, nil},
		{"int(sqrt(x))", diag.OutOfDomain, nil, pairs{{-1}}}, // and not the NaN that follows
	} {
		for expr := range strings.SplitSeq(c.exprs, "; ") {
			for n, args := range slices.Concat(c.defined, c.undefined) {
				var want []diag.Bug
				if n >= len(c.defined) {
					want = append(want, c.bug)
				}
				if found := check(t, dev, evaluating(expr), args[:]...); !slices.Equal(bugsOf(found), want) {
					t.Errorf("%s of %v: want %q, got:\n%v", expr, args, want, found)
				}
			}
		}
	}
}

func TestUndefinedValuesAreNamed(t *testing.T) {
	dev := open(t, "cpu:check")
	for source, want := range map[string]string{
		evaluating("pow(x, y)"):                                          "out of domain: GLSL leaves pow(-1.5, 2) undefined; it needs x > 0, or x == 0 and y > 0",
		evaluating("clamp(ivec2(1, 7), j, i)"):                           "out of domain: GLSL leaves clamp((1, 7), 2, -1) undefined; it needs minVal <= maxVal",
		evaluating("uint(x)"):                                            "does not fit: -1.5 is outside the range of uint",
		"vec2 f() { if (ID < 3) return vec2(1); }\n" + evaluating("f()"): "missing return: f ends here without returning its vec2",
	} {
		if found := check(t, dev, source, -1.5, 2); len(found) != 1 || !strings.Contains(found.Error(), want) {
			t.Errorf("want %q, got:\n%v", want, found)
		}
	}
	found := check(t, open(t, "cpu:check-nan"), evaluating("int(log(x)); smoothstep(y, x, 0.0)"), -1.5, 2)
	if !slices.Equal(bugsOf(found), []diag.Bug{diag.NotFinite, diag.OutOfDomain}) {
		t.Errorf("with check-nan, each bug should be one finding:\n%v", found)
	}
	if found := check(t, open(t, "cpu"), evaluating("uint(x); pow(x, y)"), -1.5, 2); found != nil {
		t.Errorf("without checking:\n%v", found)
	}
}

func TestFunctionsThatLeaveAValueUndefined(t *testing.T) {
	dev := open(t, "cpu:check")
	for _, c := range []struct {
		function string
		bug      diag.Bug
		count    int64
	}{
		{"int f(int k) { if (k < 3) return 1; }", diag.MissingReturn, 5},
		{"int f(int k) { for (int m = 0; m < 6; m++) if (m == k) return m; }", diag.MissingReturn, 2},
		{"int f(int k) { switch (k) { case 0: return 1; case 1: break; default: return 2; } }", diag.MissingReturn, 1},
		{"struct S { int m[2]; }; S g(int k) { if (k > 0) return S(int[](1, 2)); } int f(int k) { return g(k).m[1]; }", diag.MissingReturn, 1},
		{"int f(int k) { if (k < 8) return 1; }", "", 0},
		{"int f(int k) { while (true) if (++k > 9) return k; }", "", 0},
		{"int f(int k) { if (k < 3) return 1; return 0; }", "", 0},
		{"void g(out int o) { o += 1; } int f(int k) { g(k); return k; }", diag.UnwrittenRead, 8},
		{"void g(out ivec2 o) { o.x = 1; o.x = o.y; } int f(int k) { ivec2 p = ivec2(k); g(p); return p.x; }", diag.UnwrittenRead, 8},
		{"void g(out int o) { } int f(int k) { g(n[k]); return k; }", diag.UnwrittenRead, 8},
		{"void g(out int o) { o = 1; o += 1; } int f(int k) { g(k); return k; }", "", 0},
	} {
		found := check(t, dev, c.function+"\nvoid main() { a[ID] = f(ID); }")
		if c.bug == "" && found != nil || c.bug != "" && (len(found) != 1 || found[0].Bug != c.bug || found[0].Count != c.count) {
			t.Errorf("%s: want %q %d times, got:\n%v", c.function, c.bug, c.count, found)
		}
	}
}

func TestWaivedRaces(t *testing.T) {
	const mark = "tandem:allow-race"
	dev := open(t, "cpu:check")
	for body, want := range map[string][]diag.Bug{
		"a[0] = 1; // %s":                                nil,
		"a[0] = 1; /* %s: all store the same */":         nil,
		"\t// %s\r\na[0] = 1;":                           nil,
		"/* %s */\na[0] = 1;":                            nil,
		"#pragma %s\na[0] += 1;":                         nil,
		"a[ID] = 1; // %s\nn[ID] = a[7 - ID];":           nil,
		"a[ID] = 1;\nn[ID] = a[7 - ID]; // %s":           nil,
		"atomicAdd(a[0], 1); // %s\nn[ID] = a[0];":       nil,
		"s = 1; // %s\nbarrier(); a[ID] = s;":            nil,
		"imageStore(picture, ivec2(0), ivec4(1)); // %s": nil,
		"#define SET(x) x = 1\nSET(a[0]); // %s":         nil,

		"a[0] = 1; // %s\na[1] = 1;":    {diag.DataRace},
		"/* %s */ a[0] = 1;\na[1] = 1;": {diag.DataRace},
		"// %s\n\na[0] = 1;":            {diag.DataRace},
		"a[0] = 1;\n// %s":              {diag.DataRace},
		"a[8] = 1; // %s":               {diag.OutOfRange},
		"a[ID] = s; // %s":              {diag.UnwrittenRead},
		"if (ID == 0) a[0] = 1;\na[0] = 2; // %s\nif (ID == 1) n[0] = a[0];": {diag.DataRace},
	} {
		source := "shared int s; void main() {\n" + body + "\n}"
		if found := check(t, dev, fmt.Sprintf(source, mark)); !slices.Equal(bugsOf(found), want) {
			t.Errorf("%q: want %q, got:\n%v", body, want, found)
		}
		if found := check(t, dev, fmt.Sprintf(source, "no waiver")); found == nil {
			t.Errorf("%q has no bug without its waiver", body)
		} else if found[0].Bug == diag.DataRace && !strings.Contains(found[0].Message, "// "+mark) {
			t.Errorf("%q: the message does not say how to waive: %s", body, found[0].Message)
		}
	}
}
