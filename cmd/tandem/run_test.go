package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

// shader returns a compute shader with the declarations, whose main has i and at.
func shader(declarations, body string) string {
	return "#version 450\nlayout(local_size_x = 2) in;\n" + declarations +
		"\nvoid main() { uint i = gl_GlobalInvocationID.x; ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n" + body + "}\n"
}

var saxpyShader = shader(`layout(std430, binding = 0) readonly buffer X { float x[]; };
layout(std430, binding = 1) buffer Y { float y[]; } out_;
uniform float a;`, "out_.y[i] += a * x[i];")

func raw(values ...any) string {
	var data []byte
	for _, value := range values {
		data, _ = binary.Append(data, binary.LittleEndian, value)
	}
	return string(data)
}

// run runs `tandem run` with a line of arguments on the CPU device, unless the line names another.
func run(t *testing.T, line string) result {
	t.Helper()
	t.Setenv("TANDEM_DEVICE", "cpu")
	return tandem(t, strings.Fields("run "+line)...)
}

func wantOutput(t *testing.T, line, want string) {
	t.Helper()
	if got := run(t, line).succeeds(t); got != want {
		t.Errorf("tandem run %s\nprinted %q\n   want %q", line, got, want)
	}
}

func TestRunTakesEveryFormatAndName(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader, "x.bin", raw([]float32{1, 2, 3}), "y.csv", "Title\r\n\r\nY;\r\n0,5;\r\n1;\r\n2;\r\n")
	wantOutput(t, "s.comp --n 3 --in x=x.bin --in y=y.csv --set a=2 --out y=-", "2.5\n5\n8\n")
	wantOutput(t, "s.comp --groups 1 --in ssbo:0=x.bin --zero Y=3 --set a=-1 --out out_=-", "-1\n-2\n0\n")
	for _, name := range []string{"y.npy", "y.json", "y.tsv", "y.txt", "y.bin"} {
		wantOutput(t, "s.comp --n 3 --in x=x.bin --in y=y.csv --set a=2 --out y="+name, "")
		if got, err := datafile.Load[float32](name, nil); !slices.Equal(got, []float32{2.5, 5, 8}) {
			t.Errorf("%s holds %v, %v", name, got, err)
		}
	}
}

func TestRunSetsEveryKindOfValue(t *testing.T) {
	inFolder(t, "s.comp", shader(`layout(constant_id = 4) const int count = 1;
layout(push_constant) uniform Push { bool on; uint mask; } push;
layout(std140, binding = 1) uniform Params { mat2 m; };
layout(std430, binding = 0) buffer Result { float result[count]; };`,
		"result[0] = m[0][1]; result[1] = float(push.on); result[2] = float(push.mask >> 28) + EXTRA;"),
		"m.json", "[[1, 9], [3, 4]]")
	const rest = " --n 1 -D EXTRA=0.5 --out result=-"
	wantOutput(t, "s.comp --set count=3 --set m=1,2,3,4 --set on=1 --set push.mask=4294967295"+rest, "2\n1\n15.5\n")
	wantOutput(t, "s.comp --set 4=3 --in Params=m.json --set on=false --set mask=0x10000000"+rest, "9\n0\n1.5\n")
}

func TestRunReadsAValueAlikeWhereverItGoes(t *testing.T) {
	for _, c := range [][3]string{
		{"uint", "5u", "5"}, {"uint", "0xFFu", "255"}, {"uint", "1e3", "1000"}, {"int", "-0x10", "-16"}, {"int", "+3", "3"},
		{"float", "1.5f", "1.5"}, {"float", ".5", "0.5"}, {"float", "0x10", "16"}, {"float", "-0", "-0"}, {"float", "-inf", "-Inf"},
		{"bool", "TRUE", "true"}, {"bool", "0", "false"}, {"uvec2", "1u,2U", "1 2"},
		{"uint", "-1", ""}, {"int", "1.5", ""}, {"bool", "2", ""}, {"float", "1e39", ""}, {"uvec2", "1,2,3", ""},
	} {
		inFolder(t, "s.comp", shader("uniform T u; buffer B { T member; T copy; };", "copy = u;"))
		line := "s.comp --n 1 -D T=" + c[0] + " --out member=- --out copy=- --set "
		if zero := map[bool]string{false: "0", true: "0,0"}[c[0] == "uvec2"]; c[2] == "" {
			run(t, line+"u="+c[1]+" --set member="+zero).fails(t, 1)
			run(t, line+"member="+c[1]+" --set u="+zero).fails(t, 1)
		} else {
			wantOutput(t, line+"u="+c[1]+" --set member="+c[1], "# member\n"+c[2]+"\n# copy\n"+c[2]+"\n")
		}
	}
}

func TestRunReachesMembersBeforeAnArray(t *testing.T) {
	inFolder(t, "s.comp", shader(`struct Body { vec3 pos; uint id; float mass; };
layout(std430, binding = 0) buffer Bodies { uint count; Body bodies[]; };`, "atomicAdd(count, bodies[i].id); bodies[i].pos *= bodies[i].mass;"),
		"in.csv", "ID,name,mass,x,y,z\n7,a,2,1,2,3\n8,b,0.5,4,5,6\n")
	got := run(t, "s.comp --n 2 --in bodies=in.csv --set count=100 --out count=- --out bodies=- --out Bodies=all.bin")
	if want := "# count\n115\n# bodies\npos.x pos.y pos.z id mass\n2 4 6 7 2\n2 2.5 3 8 0.5\n"; got.stdout != want {
		t.Errorf("printed %q, want %q", got.stdout, want)
	}
	got.fails(t, 0, `warning: in.csv: left out "name"`)
	if data := contents(t, "all.bin"); len(data) != 16+2*32 || data[0] != 115 {
		t.Errorf("all.bin holds %q", data)
	}
}

func TestRunSimulates(t *testing.T) {
	inFolder(t, "start.txt", "1 2",
		"double.comp", shader("layout(binding = 0) buffer A { int cur[]; }; layout(binding = 1) buffer B { int next[]; };", "next[i] = 2 * cur[1u - i];"),
		"add.comp", shader("layout(binding = 0) buffer C { int next[]; }; uniform int amount;", "next[i] += amount;"))
	const line = "double.comp add.comp --n 2 --n 1 --in cur=start.txt --set amount=1 --swap cur,next --steps 5"
	wantOutput(t, line+" --every 2 --out cur=c-%03d.txt --out cur=last.txt", "")
	state := [2]int32{1, 2}
	want := map[int]string{2: "c-002.txt", 4: "c-004.txt", 5: "c-005.txt last.txt"}
	for step := 1; step <= 5; step++ {
		state = [2]int32{2*state[1] + 1, 2 * state[0]}
		for name := range strings.FieldsSeq(want[step]) {
			if got, err := datafile.Load[int32](name, nil); !slices.Equal(got, state[:]) {
				t.Errorf("%s holds %v, %v; want %v", name, got, err, state)
			}
		}
	}
	if names, _ := filepath.Glob("c-*"); len(names) != 3 {
		t.Errorf("wrote %v", names)
	}
	run(t, line+" --every 2 --out cur=last.txt").fails(t, 2, "%05d")
	run(t, line+" --zero next=3").fails(t, 1, "differ in size")
}

func TestRunOnPictures(t *testing.T) {
	source := &image.NRGBA{Pix: []byte{10, 20, 30, 255, 40, 50, 60, 128}, Stride: 4, Rect: image.Rect(0, 0, 1, 2)}
	var file bytes.Buffer
	if err := png.Encode(&file, source); err != nil {
		t.Fatal(err)
	}
	inFolder(t, "in.png", file.String(), "s.comp", shader("layout(binding = 0) uniform sampler2D source; layout(binding = 1) writeonly uniform image2D result;",
		"vec4 c = texelFetch(source, at, 0); imageStore(result, at, vec4(1.0 - c.rgb, c.a));"))
	const line = "s.comp --n 1,2 --image result=rgba8:1x2 "
	wantOutput(t, line+"--in source=in.png --out result=out.png --out result=out.npy --out result=-", "245 235 225 255\n215 205 195 128\n")
	wantPhrases(t, contents(t, "out.npy"), "'shape': (2, 1, 4)")
	wantOutput(t, line+"--in source=out.npy --image source=rgba8 --out result=-", "10 20 30 255\n40 50 60 128\n")
	wantOutput(t, line+"--in source=out.png --out result=again.png", "")
	if contents(t, "again.png") != file.String() {
		t.Error("inverting twice changed the picture")
	}
	run(t, line+"--in source=in.png --image source=4x4").fails(t, 1, "the file is 1x2")
	run(t, line+"--in source=out.npy").fails(t, 1, "--image source=FORMAT:WxH")
}

func TestRunComparesAllDevices(t *testing.T) {
	if strings.Count(tandem(t, "devices").stdout, "\n") < 3 {
		prereq.Met(t, errors.New("only one device"))
	}
	inFolder(t, "s.comp", saxpyShader, "x.txt", "1 2 3")
	const line = "s.comp --device all --n 3 --in x=x.txt --zero y=3 --set a=2"
	wantPhrases(t, run(t, line).succeeds(t), "cpu:0", "agree")
	wantOutput(t, line+" --out y=-", "2\n4\n6\n")
}

func TestRunInTheBrowser(t *testing.T) {
	chromiumtest.Require(t)
	inFolder(t, "s.comp", shader("layout(binding = 0, r32f) uniform image2D heights; layout(binding = 1) buffer B { float y[]; };",
		"y[i] += imageLoad(heights, at).r; imageStore(heights, at, vec4(y[i]));"), "grid.txt", "1 2\n3 4")
	const line = "s.comp --n 2 --in heights=grid.txt --zero y=2 --steps 3 --device "
	wantOutput(t, line+"browser --out heights=-", "4\n8\n3\n4\n")
	wantPhrases(t, run(t, line+"all").succeeds(t), "browser:0", "agree")
}

func TestRunWithoutABrowser(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	const line = doubling + "--set x=1,2 --out y=- --device "
	t.Setenv("TANDEM_BROWSER", "./absent")
	run(t, line+"browser").fails(t, 1, "TANDEM_BROWSER", "absent")
	run(t, line+"all").fails(t, 0, "warning: left out browser")
}

func TestRunCheckFindsARace(t *testing.T) {
	inFolder(t, "s.comp", shader("layout(binding = 0) buffer B { uint total; };", "total += i;"))
	run(t, "s.comp --check --n 4 --out total=total.csv").fails(t, 1, "s.comp:5", "total")
	run(t, "s.comp --check --n 4 --zero total=1").fails(t, 1, "s.comp:5")
	wantOutput(t, "s.comp --check --n 1 --out total=-", "0\n")
}

func TestRunCheckSeesTheWholeLaunch(t *testing.T) {
	inFolder(t, "s.comp", shader("layout(binding = 0) buffer B { float last; };", "if (i % 5000 == 0) last = log(float(i));"))
	run(t, "s.comp --check --n 6000 --zero last=1").fails(t, 1, "s.comp:5", "another workgroup")
	run(t, "s.comp --check-nan --n 1 --zero last=1").fails(t, 1, "s.comp:5", "log gives a NaN or an infinity for 0")
	run(t, "s.comp --check --n 1 --zero last=1").fails(t, 1, "s.comp:5", "GLSL leaves log(0) undefined")
	inFolder(t, "s.comp", shader("layout(binding = 0) buffer B { float last; };", "last = 1.0 / float(i);"))
	wantOutput(t, "s.comp --check --n 1 --zero last=1", "")
}

func TestRunDebugPrintsAndAsserts(t *testing.T) {
	inFolder(t, "s.comp", shader("#extension GL_EXT_debug_printf : require", `debugPrintfEXT("i is %u", i); assert(i < 2);`))
	wantOutput(t, "s.comp --n 3", "")
	run(t, "s.comp --debug --n 2").fails(t, 0, "s.comp:5: (0,0,0) i is 0\ns.comp:5: (1,0,0) i is 1\n")
	run(t, "s.comp --debug --n 3").fails(t, 1, "i is 2", "failed assert")
}

func TestRunMistakes(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader, "odd.bin", "12345", "bad.csv", "x\n1\nlots\n", "two.csv", "1,5\n2,5\n")
	const ok = "s.comp --n 2 --zero y=2 --set a=1 "
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"s.comp", 2, "--n for invocations"},
		{"s.comp --n 1 --groups 1", 2, "give one"},
		{"s.comp --n 1,2,3,4", 2, "one to three counts"},
		{ok + "--in x", 2, "NAME=FILE"},
		{ok + "--zero x=-1", 2, "from 1"},
		{ok + "--zero x=2 --zero X=3", 2, "already"},
		{ok + "--zero x=2 --set a=lots", 2, `"lots" is not a number`},
		{ok + "--zero x=2 --out y=y.xlsx", 2, ".npy"},
		{ok + "--zero x=2 --check --device gl", 2, "CPU device"},
		{ok, 1, "add --in x=FILE or --zero x=COUNT"},
		{ok + "--out x=-", 1, "nothing gives x a length"},
		{ok + "--zero x=2 --zero outt_=2", 1, `did you mean "out_"?`},
		{ok + "--zero x=2 --set a=1,2", 1, "takes 1 number, not 2"},
		{ok + "--zero x=2 --out y=absent/y.npy", 1, "no folder absent"},
		{ok + "--zero x=2 --device abacus", 1, "abacus"},
		{ok + "--in x=odd.bin", 1, "ends 1 bytes into a float"},
		{ok + "--in x=bad.csv", 1, `bad.csv: row 3, column 1: "lots"`},
		{ok + "--in x=two.csv", 1, "--decimal comma"},
	} {
		t.Run(c.line, func(t *testing.T) { run(t, c.line).fails(t, c.status, c.want) })
	}
	wantOutput(t, ok+"--in x=two.csv --decimal comma --out y=-", "1.5\n2.5\n")
	wantOutput(t, ok+"--in x=two.csv --decimal point --columns x=2 --out y=-", "5\n5\n")
}

// cancelOnWrite ends a context at the first output.
type cancelOnWrite context.CancelFunc

func (c cancelOnWrite) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}

func TestRunStopsWhenInterrupted(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	args := strings.Fields("run s.comp --device cpu --n 2 --zero x=2 --zero y=2 --set a=1 --steps 2000000000 --every 10 --out y=- --out y=y.npy")
	status := execute(ctx, args, nil, cancelOnWrite(cancel), io.Discard)
	if entries, _ := os.ReadDir("."); status != statusInterrupted || len(entries) != 1 {
		t.Errorf("status %d, files %v", status, entries)
	}
}

func TestRunReadsAUniformFromAFile(t *testing.T) {
	inFolder(t, "w.csv", "2\n3\n", "s.comp", shader(`struct Light { vec2 at; }; uniform Light lights[2];
uniform float weights[2]; uniform float gain = 10.0; layout(binding = 0) buffer B { float sum; };`,
		"sum = gain * weights[1] + lights[1].at.y;"))
	wantOutput(t, "s.comp --n 1 --in weights=w.csv --set lights[1].at=4,5 --out sum=-", "35\n")
	run(t, "s.comp --n 1 --out sum=-").fails(t, 1, "no value for lights, weights")
}

func TestRunStaysForTheDashboard(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout, stderr strings.Builder
	args := strings.Fields("run s.comp --device cpu --n 1 --set x=3 --zero y=1 --set a=2 --out y=- --dash")
	status := execute(ctx, args, nil, &stdout, io.MultiWriter(&stderr, cancelOnWrite(cancel)))
	if status != 0 || stdout.String() != "6\n" || !strings.HasPrefix(stderr.String(), "Dashboard: http://127.0.0.1:") {
		t.Errorf("status %d, output %q and %q", status, &stdout, &stderr)
	}
}
