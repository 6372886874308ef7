package jit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

const invocations = 80

// imageShape is an image type, with the components of a texel's coordinates and of a size.
type imageShape struct {
	name        string
	desc        driver.ImageDesc
	point, size string
}

var imageShapes = []imageShape{
	{"2D", driver.ImageDesc{Dim: tree.Dim2D, Size: [3]int{21, 5, 1}}, "xy", "xy"},
	{"1D", driver.ImageDesc{Dim: tree.Dim1D, Size: [3]int{70, 1, 1}}, "x", "x"},
	{"3D", driver.ImageDesc{Dim: tree.Dim3D, Size: [3]int{7, 4, 3}}, "xyz", "xyz"},
	{"1DArray", driver.ImageDesc{Dim: tree.Dim1D, Arrayed: true, Size: [3]int{9, 1, 4}}, "xy", "xy"},
	{"2DArray", driver.ImageDesc{Dim: tree.Dim2D, Arrayed: true, Size: [3]int{6, 5, 3}}, "xyz", "xyz"},
	{"CubeArray", driver.ImageDesc{Dim: tree.DimCube, Arrayed: true, Size: [3]int{4, 4, 12}}, "xyz", "xyz"},
}

func (s imageShape) random(r *rand.Rand, format tree.Format, levels int) *texture.Image {
	s.desc.Format, s.desc.Levels = format, levels
	m := texture.New(s.desc)
	for i := range m.Data {
		m.Data[i] = byte(r.Uint32())
	}
	return m
}

// imageShader has p, which is inside a small image or just outside, f, which is about from 0 to 1, and any bits in v. Its statements set o[0] to o[7].
func imageShader(f tree.FormatInfo, declarations, statements string) string {
	prefix := map[tree.Kind]string{tree.Int: "i", tree.Uint: "u"}[f.Kind()]
	return strings.NewReplacer("$", prefix, "FORMAT", string(f.Format)).Replace(fmt.Sprintf(`#version 460
		#extension GL_EXT_shader_atomic_float : require
		layout(local_size_x = %d) in;
		buffer P { ivec4 ps[]; }; buffer F { vec4 fs[]; }; buffer V { $vec4 vs[]; }; buffer O { $vec4 os[][8]; };
		%s
		#define o os[i]
		void main() { int i = int(gl_GlobalInvocationID.x); ivec4 p = ps[i]; vec4 f = fs[i]; $vec4 v = vs[i]; %s }`, invocations, declarations, statements))
}

func imageInputs(r *rand.Rand) map[string]vm.Binding {
	ps, fs, vs := make([]int32, 4*invocations), make([]float32, 4*invocations), make([]uint32, 4*invocations)
	for i := range ps {
		ps[i], fs[i], vs[i] = r.Int32N(6)-1, 4*r.Float32()-1.5, math.Float32bits(3*r.Float32()-1.5)
		switch r.IntN(12) {
		case 0:
			ps[i], vs[i] = []int32{math.MinInt32, math.MaxInt32, 1 << 16, 21}[r.IntN(4)], r.Uint32()
			fs[i] = []float32{float32(math.NaN()), float32(math.Inf(1)), -1e20, 1e8, -1e-20}[r.IntN(5)]
		case 1, 2:
			fs[i], vs[i] = float32(r.IntN(9)-2)/4, []uint32{0, 1, 200, 1<<32 - 3, 0x7FC00001, 0xFF800000}[r.IntN(6)]
		}
	}
	return map[string]vm.Binding{"P": {Data: bytesOf(ps)}, "F": {Data: bytesOf(fs)}, "V": {Data: bytesOf(vs)}, "O": {Data: make([]byte, 128*invocations)}}
}

func TestTexelsOfEveryFormatAndShape(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n, f := range tree.Formats() {
		for _, s := range []imageShape{imageShapes[0], imageShapes[1+n%(len(imageShapes)-1)]} {
			t.Run(string(f.Format)+s.name, func(t *testing.T) {
				statements := `ivec3 row = ivec3(i - 3, 1, 1); o[0] = imageLoad(a, p.XY); o[1] = imageLoad(a, row.XY); o[2] = imageLoad(a, ps[0].XY);
					o[3].SIZE += imageSize(a);
					imageStore(b, row.XY, v); if (p.w > 1) imageStore(c, ivec3(i % 8 - 1, i / 8 - 1, p.z).XY, v);`
				if s.name == "1D" {
					statements = strings.Replace(statements, "i % 8", "i", 1)
				}
				if s.desc.Dim != tree.DimCube {
					statements += "o[4] = texelFetch(s, p.XY, 0); o[5] = texelFetch(s, p.XY, p.w); o[6].SIZE += textureSize(s, p.w); o[6].w += textureQueryLevels(s);"
				}
				if s.name == "2D" {
					statements += "o[7] = texelFetchOffset(s, p.xy, 2, ivec2(-1, 2));"
				}
				p := newPair(t, imageShader(f, "layout(FORMAT) uniform $image"+s.name+" a, b, c; uniform $sampler"+s.name+" s;",
					strings.NewReplacer("XY", s.point, "SIZE", s.size).Replace(statements)))
				for _, levels := range []int{1, 3} {
					named := imageInputs(r)
					for _, name := range []string{"a", "b", "c"} {
						named[name] = vm.Binding{Image: s.random(r, f.Format, levels), Level: levels / 2}
					}
					named["s"] = vm.Binding{Image: s.random(r, f.Format, levels)}
					if p.compare(t, named, f.Kind()); f.Bits[0] != 11 && p.callsInterpreter() {
						t.Error("it calls the interpreter")
					}
				}
			})
		}
	}
}

func TestImageAtomics(t *testing.T) {
	r, s := rand.New(rand.NewPCG(3, 4)), imageShapes[0]
	for format, names := range map[tree.Format]string{"r32ui": "Add Min Max And Or Xor Exchange", "r32i": "Add Min Max", "r32f": "Exchange"} {
		f, _ := format.Info()
		statements := "ivec2 own = ivec2(i % 23 - 1, i / 23);"
		for i, name := range strings.Fields(names) {
			statements += fmt.Sprintf("o[%d].x = imageAtomic%s(a, own, v[%d]);", i, name, i%4)
		}
		if f.Kind() != tree.Float {
			statements += "o[7].x = imageAtomicCompSwap(a, own, i % 2 == 0 ? imageLoad(a, own).x : v.x, v.y); imageAtomicAdd(b, p.xy, v.x);"
		}
		p, named := newPair(t, imageShader(f, "layout(FORMAT) uniform $image2D a, b;", statements)), imageInputs(r)
		named["a"], named["b"] = vm.Binding{Image: s.random(r, format, 1)}, vm.Binding{Image: s.random(r, format, 1)}
		if p.compare(t, named, f.Kind()); p.callsInterpreter() {
			t.Errorf("that of %s calls the interpreter", format)
		}
	}
}

func TestSamplingWithEverySampler(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct {
		shape      int
		name       string
		statements string
	}{
		{0, "2D", "o[0] = texture(s, f.xy); o[1] = textureLodOffset(s, f.zw, 0.0, ivec2(-3, 2)); o[2] = textureProj(s, f);"},
		{0, "2D", "o[0] = textureGather(s, f.xy, 3); o[1] = textureGatherOffset(s, f.xy, ivec2(1, -2)); o[2] = texture(s, fs[1].xy);"},
		{0, "2D", "o[0] = textureLod(s, f.xy, f.z); o[1] = textureLod(s, f.xy, 1.0); o[2] = textureLod(s, f.xy, 0.75);"},
		{0, "2D", "o[0] = textureGrad(s, f.xy, f.zw, f.wz);"},
		{0, "2DRect", "o[0] = texture(s, 8.0 * f.xy); o[1] = texelFetch(s, p.xy);"},
		{1, "1D", "o[0] = texture(s, f.x);"}, {2, "3D", "o[0] = textureLod(s, f.xyz, f.w);"},
		{3, "1DArray", "o[0] = texture(s, f.xy * vec2(1, 2));"}, {4, "2DArray", "o[0] = textureLod(s, f.xyz, f.w); o[1] = textureGather(s, f.xyz);"},
	} {
		for _, format := range []tree.Format{"rgba8", "rg16f", "r32f", "r8_snorm", "rg16i"} {
			t.Run(string(format)+c.name, func(t *testing.T) {
				f, _ := format.Info()
				p := newPair(t, imageShader(f, "uniform $sampler"+c.name+" s;", c.statements))
				for i := range 10 {
					sampler := driver.Sampler{Wrap: [3]driver.Wrap{driver.Wrap(i % 4), driver.Wrap(r.IntN(4)), driver.Wrap(r.IntN(4))}, Border: [4]float32{0.25, -2, 3, 0.5}}
					if f.Kind() == tree.Float {
						sampler.Filter, sampler.MipFilter = driver.Filter(i/4%2|i/9), driver.Filter(i/8)
					}
					named, levels := imageInputs(r), 1+i/7*2
					named["s"] = vm.Binding{Image: imageShapes[c.shape].random(r, format, levels), Sampler: sampler}
					if p.compare(t, named, f.Kind()); (levels == 1 || !strings.Contains(c.statements, "Grad")) && p.callsInterpreter() {
						t.Errorf("with %+v it calls the interpreter", sampler)
					}
				}
			})
		}
	}
}

func TestHandlesThatAreChosenAtRunTime(t *testing.T) {
	r, s := rand.New(rand.NewPCG(7, 8)), imageShapes[0]
	f, _ := tree.Format("rgba8").Info()
	p := newPair(t, imageShader(f, "uniform texture2D a[2]; uniform sampler s; vec4 read(texture2D t, vec2 at) { return texture(sampler2D(t, s), at); }",
		"o[0] = read(a[p.w], f.xy); o[1] = read(a[1], f.xy); o[2] = read(a[0], f.zw);"))
	named := imageInputs(r)
	named["a[0]"], named["a[1]"] = vm.Binding{Image: s.random(r, "rgba8", 1)}, vm.Binding{Image: s.random(r, "r16f", 1)}
	named["s"] = vm.Binding{Sampler: driver.Sampler{Filter: driver.Linear, Wrap: [3]driver.Wrap{driver.ClampToBorder, driver.Repeat}, Border: [4]float32{1, 0.5}}}
	p.compare(t, named, tree.Float)
}
