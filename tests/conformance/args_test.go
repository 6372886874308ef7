package conformance

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestArgumentNames(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 1) in;
			layout(set = 1, binding = 2) buffer Block { uint member[]; } instance;
			layout(binding = 3) uniform Config { uint step; } config;
			void main() { instance.member[0] += config.step; }`)
		b := zeros[uint32](t, dev, 1)
		for _, args := range []compute.Args{
			{"Block": b, "step": 1},
			{"instance": b, "config.step": 2},
			{"member": b, "Config": struct{ Step int }{4}},
			{"instance.member": b, "ubo:3": upload(t, dev, []uint32{8})},
			{"ssbo:1.2": b, "config": []byte{16, 0, 0, 0}},
		} {
			check(t, k.Run(1, args))
		}
		refused(t, k.Run(1, compute.Args{"membre": b, "step": 1}), compute.ErrBind, `did you mean "member"`, "instance (ssbo:1.2), config.step")
		refused(t, k.Run(1, compute.Args{"member": b}), compute.ErrBind, "no value for config.step")
		refused(t, k.Run(1, compute.Args{"step": 1}), compute.ErrBind, "no value for instance")
		refused(t, k.Run(1, compute.Args{"member": b, "Block": b, "step": 1}), compute.ErrBind, "both set")
		refused(t, k.Run(1, compute.Args{"member": []uint32{1}, "step": 1}), compute.ErrBind, "[]uint32", "Upload")
		refused(t, k.Run(1, compute.Args{"member": (*compute.Buffer[uint32])(nil), "step": 1}), compute.ErrBind, "nil")
		for _, bad := range []any{nil, -1, 1.5, "1", true, 1 << 32, []int{1, 2}, map[string]int{}} {
			refused(t, k.Run(1, compute.Args{"member": b, "step": bad}), compute.ErrBind, `"step"`)
		}
		holds(t, b, []uint32{31})
	})
}

func TestUniformsFromGoValues(t *testing.T) {
	type light struct {
		Where [3]float64
		On    bool
		Power int `glsl:"watts"`
	}
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 1) in;
			struct Light { vec3 where; bool on; int watts; };
			buffer Out { float o[]; };
			uniform Light lights[2]; uniform mat2x3 m; uniform float weights[3]; uniform ivec2 kept = ivec2(7, -8);
			layout(push_constant) uniform Push { float scale; layout(row_major) mat2 turn; };
			void main() {
				o[0] = lights[1].where.z; o[1] = float(lights[1].on); o[2] = float(lights[0].watts); o[3] = m[1][2];
				o[4] = weights[1] + weights[2]; o[5] = float(kept.y); o[6] = scale * turn[0][1];
			}`)
		out := zeros[float32](t, dev, 7)
		call := must(k.Bind(compute.Args{
			"o": out, "lights": []light{{Power: -60}, {Where: [3]float64{1, 2, 3}, On: true}},
			"m": [2][3]int{{1, 2, 3}, {4, 5, 6}}, "weights": []float32{1, 0.5}, "scale": 2, "turn": []float32{1, 2, 3, 4},
		}))
		check(t, call.Run(1))
		holds(t, out, []float32{3, 1, -60, 6, 0.5, -8, 4})
		check(t, call.Set("lights[1].where", []int{0, 0, 9}))
		refused(t, call.Set("m", []any{1, 2, 3, 4, 5, "six"}), compute.ErrBind, "string")
		refused(t, call.Set("lights[2].on", true), compute.ErrBind)
		check(t, call.Run(1))
		holds(t, out, []float32{9, 1, -60, 6, 0.5, -8, 4})
	})
}

func TestLayoutIsChecked(t *testing.T) {
	type tight struct{ Pos, Vel [3]float32 }
	type padded struct {
		Pos [3]float32
		_   [4]byte
		Vel [4]float32
	}
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 1) in; struct Body { vec3 pos, vel; };
			buffer Bodies { Body bodies[]; }; buffer Fixed { vec4 fixed4[2]; };
			void main() { bodies[1].pos += bodies[1].vel + fixed4[1].xyz; }`)
		fixed := upload(t, dev, []float32{0, 0, 0, 0, 100, 200, 300, 0})
		run := func(bodies any) error { return k.Run(1, compute.Args{"bodies": bodies, "Fixed": fixed}) }
		refused(t, run(zeros[tight](t, dev, 2)), compute.ErrBind, "vel", "offset 16", "at 12", "Pos [3]float32\n\t_ [4]byte\n\tVel [3]float32\n\t_ [4]byte")
		refused(t, run(zeros[float32](t, dev, 16)), compute.ErrBind)
		refused(t, run(zeros[struct{ Pos, Vel [3]float64 }](t, dev, 2)), compute.ErrBind, "pos at offset 0 needs float32", "has float64")
		refused(t, run(zeros[[8]int32](t, dev, 2)), compute.ErrBind, "float32", "int32")
		check(t, run(zeros[byte](t, dev, 64)))
		bodies := upload(t, dev, []padded{{}, {Pos: [3]float32{1, 2, 3}, Vel: [4]float32{10, 20, 30}}})
		check(t, run(bodies))
		same(t, must(bodies.Download(t.Context()))[1].Pos[:], []float32{111, 222, 333})
		refused(t, k.Run(1, compute.Args{"bodies": bodies, "Fixed": zeros[float32](t, dev, 7)}), compute.ErrBind, "28 bytes", "at least 32")
	})
}

func TestOneBufferTwice(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		b := upload(t, dev, counting(128))
		low, high := must(b.View(0, 64)), must(b.View(64, 128))
		check(t, compile(t, dev, copyShader).Run(1, compute.Args{"from": low, "to": high}))
		holds(t, must(high.View(0, 2)), []uint32{1, 65})
		const two = `layout(local_size_x = 1) in; buffer A { uint a[]; }; buffer B { uint b[]; }; buffer C { uint c[]; };`
		writer := compile(t, dev, two+`void main() { a[0] = 500u; b[0] = 600u; }`)
		check(t, writer.Run(1, compute.Args{"a": high, "b": high}))
		holds(t, must(high.View(0, 2)), []uint32{600, 65})
		check(t, writer.Run(1, compute.Args{"a": low, "b": high}))
		sum := zeros[uint32](t, dev, 1)
		check(t, compile(t, dev, two+`void main() { c[0] = a[0] + b[64]; }`).Run(1, compute.Args{"a": b, "b": b, "c": sum}))
		holds(t, sum, []uint32{1100})
	})
}

func TestBoundCalls(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		a, b := upload(t, dev, counting(3)), zeros[uint32](t, dev, 3)
		call := must(compile(t, dev, copyShader).Bind(nil))
		want := counting(3)
		for range 1000 { // several batches
			check(t, errors.Join(call.Set("from", a), call.Set("to", b), call.Run(3)))
			a, b = b, a
			for i := range want {
				want[i] = want[i]*3 + 1
			}
		}
		holds(t, a, want)

		data := zeros[uint32](t, dev, 1)
		add := must(compile(t, dev, addShader).Bind(compute.Args{"data": data, "amount": 1}))
		clone := add.Clone()
		check(t, errors.Join(clone.Set("amount", 100), add.Run(1), clone.Run(1)))
		holds(t, data, []uint32{101})
	})
}

func TestCompileErrors(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		_, err := dev.Compile(t.Context(), "#version 430\nlayout(local_size_x = 1) in;\nvoid main() { int count = 1; cuont++; }\n", compute.Name("a.comp"))
		refused(t, err, compute.ErrCompile, "a.comp:3:30:", "count", "\n    void main() { int count = 1; cuont++; }\n                                 ^")
		var list diag.List
		if !errors.As(err, &list) || list[0].Line != 3 {
			t.Errorf("got %#v, want a diagnostic for line 3", list)
		}
		_, err = dev.Compile(t.Context(), "#version 430\nlayout(local_size_x = 1) in; buffer B { float b; }; shared float s[1 << 20];\nvoid main() { b = s[int(b)]; }")
		refused(t, err, compute.ErrLimit, "shared memory")
		refused(t, errOf(dev.Compile(t.Context(), "#version 450\nlayout(local_size_x = 1) in; uniform sampler2DMS s; void main() { textureSize(s); }")), compute.ErrUnsupported, "multisampled")
		refused(t, errOf(dev.Compile(t.Context(), "kernels/blur.comp")), compute.ErrCompile, "use CompileFile")
		refused(t, errOf(dev.CompileFile(t.Context(), addShader)), compute.ErrLoad, "give source to Compile")
		for _, next := range []string{"layout(local_size_x = 1) in;", "buffer B { P p; };", "P p;", "struct Q { P p; };", ""} {
			refused(t, errOf(dev.Compile(t.Context(), "struct P { vec2 a; }\n"+next+"\nvoid main() {}")), compute.ErrCompile, "shader:1:", "';'")
		}

		_, err = dev.Compile(t.Context(), "#version 430\nlayout(local_size_x = 1) in; buffer B { float b; };\nvoid main() { b = float(double(b) * 3.0lf); }")
		check(t, err)
	})
}

func TestFilesMacrosConstantsAndEntries(t *testing.T) {
	files := fstest.MapFS{
		"kernels/two.comp": {Data: []byte(`#version 450
			#include "value.glsl"
			layout(local_size_x_id = 1) in; layout(constant_id = 0) const float SCALE = 1.0; buffer Out { float o[]; };
			void first() { o[0] = VALUE * SCALE + EXTRA; }
			void second() { o[0] = float(gl_WorkGroupSize.x); }`)},
		"late/value.glsl": {Data: []byte("#define VALUE 2.0")},
	}
	each(t, func(t *testing.T, dev *compute.Device) {
		out := zeros[float32](t, dev, 1)
		run := func(entry string, want float32) {
			t.Helper()
			k, err := dev.CompileFS(t.Context(), files, "two.comp", compute.SearchPath("kernels", "early", "late"),
				compute.Entry(entry), compute.Define("EXTRA", 0.5), compute.Constant("SCALE", 10), compute.Constant("1", 7))
			check(t, err)
			check(t, k.Run(1, compute.Args{"o": out}))
			holds(t, out, []float32{want})
		}
		delete(files, "early/value.glsl")
		run("first", 20.5)
		run("second", 7)
		files["early/value.glsl"] = &fstest.MapFile{Data: []byte("#define VALUE 3.0")} // the cache must notice
		run("first", 30.5)

		_, err := dev.CompileFS(t.Context(), files, "none.comp", compute.SearchPath("a", "b"))
		refused(t, err, compute.ErrLoad, "none.comp, a/none.comp, b/none.comp")
		refused(t, err, fs.ErrNotExist)
	})
}

func TestARunKeepsNothingOfTheLastOnesArguments(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, "buffer Data { uint data[]; }; uniform uint a, b = 5u; void main() { data[gl_GlobalInvocationID.x] = 10u * a + b; }")
		first, second := zeros[uint32](t, dev, 2), zeros[uint32](t, dev, 1)
		check(t, k.Run(2, compute.Args{"data": first, "a": 1, "b": 2}))
		for _, args := range []compute.Args{{"a": 9}, {"data": second}, {"data": second, "b": 9, "c": 9}} {
			if err := k.Run(1, args); !errors.Is(err, compute.ErrBind) {
				t.Errorf("%v gave %v", args, err)
			}
		}
		check(t, k.Run(1, compute.Args{"data": second, "a": 3}))
		holds(t, first, []uint32{12, 12})
		holds(t, second, []uint32{35})
	})
}
