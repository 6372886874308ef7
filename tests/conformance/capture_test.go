package conformance

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
)

// everyArgument uses each thing that a capture must hold.
const everyArgument = `
#include "sum.glsl"
layout(local_size_x = 2) in;
layout(constant_id = 0) const float bias = 0;
buffer A { float a[]; };
buffer B { float b[]; };
uniform Block { float fromBuffer; };
uniform float plain;
uniform sampler2D ramp;
layout(r32f) uniform writeonly image2D picture;
void run() {
	uint i = gl_GlobalInvocationID.x;
	b[i] = sum(a[i + 4], SCALE * bias) + fromBuffer + plain + textureLod(ramp, vec2(1.25, 0.5), 1).x;
	float result = a[i + 4];
	imageStore(picture, ivec2(i, 0), vec4(result));
}`

func TestACaptureReplaysItsLaunch(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, everyArgument, compute.Entry("run"), compute.Define("SCALE", 2), compute.Constant("bias", 50),
			compute.IncludeFS(fstest.MapFS{"sum.glsl": {Data: []byte("float sum(float x, float y) { return x + y; }")}}))
		all := upload(t, dev, sequence(100, func(i int) float32 { return float32(i) }))
		ramp := must(compute.NewImage(dev, compute.ImageSpec{Format: compute.RGBA8, Width: 4, Height: 1, Levels: 2}))
		picture := must(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32F, Width: 8, Height: 2, Levels: 2}))
		defer ramp.Close()
		defer picture.Close()
		check(t, compute.WriteTexels(must(ramp.Level(1)), []byte{255, 0, 0, 0, 0, 0, 0, 0}))
		call := must(k.Bind(compute.Args{
			"a": must(all.View(65, 80)), "b": must(all.View(69, 90)), "Block": upload(t, dev, []float32{1000, 0, 0, 0}), "plain": 0.5,
			"ramp": ramp.With(compute.Sampler{Wrap: [3]compute.Wrap{compute.Repeat}}), "picture": must(picture.Level(1)),
		}))
		var file bytes.Buffer
		check(t, must(call.Capture(t.Context(), compute.Indirect(upload(t, dev, []uint32{2, 1, 1})))).Save(&file))
		launch := must(capture.Load(&file))
		want := sequence(4, func(i int) float32 { return float32(69+i) + 2*50 + 1000 + 0.5 + 1 })
		holds(t, must(all.View(69, 73)), want)

		trace := must(debugger.Follow(t.Context(), launch, [3]uint32{3}, debugger.Options{}))
		same(t, trace.Values("result"), []string{"1173.5"})
		writers := must(debugger.FindWriters(t.Context(), launch, debugger.Element{Name: "image picture", Offset: 8, Size: 4}, debugger.Options{}))
		if writers.Count != 1 || writers.List[0].Global[0] != 2 || writers.Captured == nil || writers.Differences != nil {
			t.Errorf("the texel's writers are %+v", writers)
		}

		restored := must(dev.Restore(t.Context(), launch))
		defer restored.Close()
		check(t, restored.Call.Launch(restored.Grid))
		image := restored.Memory[len(restored.Memory)-1].(*compute.Image)
		same(t, must(compute.ReadTexels[float32](t.Context(), image)), want)
	})
}
