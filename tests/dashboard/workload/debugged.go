package workload

import (
	"context"
	"errors"
	"testing/fstest"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

// TermSource is included by SeriesSource. Its comment must show as text.
const TermSource = `// <img src=x onerror="alert(1)">
float term(int j) {
    float t = 1/(j+1);
    return t;
}`

// SeriesSource is meant to sum Rounds terms of the harmonic series in each of the first 100 of its 128 invocations.
const SeriesSource = `#version 430
#include "term.glsl"
layout(local_size_x = 64) in;
struct Sum { float value; int terms; };
layout(std430, binding = 0) buffer Sums { Sum sums[]; };
uniform int rounds;
uniform sampler2D scale;
shared float tile[64];

void main() {
    uint i = gl_GlobalInvocationID.x;
    tile[i % 64] = float(i);
    barrier();
    Sum s = Sum(tile[63 - i % 64], 0);
    for (int j = 0; j < rounds; j++) {
        s.value += term(j);
        s.terms++;
    }
    s.value *= textureLod(scale, vec2(0), 1).x;
    if (i < 100) sums[i] = s;
}`

// Rounds is the length of that loop.
const Rounds = 500

// In crowdSource a replay lets invocation 0 write winner last, where a device lets a later one.
const crowdSource = `#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Tally { uint total; uint winner; };
layout(rgba8, binding = 0) uniform writeonly image2D canvas;
void main() {
    uint i = gl_GlobalInvocationID.x;
    atomicMax(total, i);
    if (i == 0) winner = 1; else winner = 2;
    imageStore(canvas, ivec2(i % 16, i / 16), vec4(0, i / 255.0, 0, 1));
}`

// Debugged runs two kernels with mistakes for the debugger to find, until ctx ends or a call fails.
func Debugged(ctx context.Context, dev *compute.Device) error {
	p := new(program)
	kernel, words, image := keep[*compute.Kernel](p), keep[*compute.Buffer[uint32]](p), keep[*compute.Image](p)
	series := kernel(dev.Compile(ctx, SeriesSource, compute.Name("series"), compute.IncludeFS(fstest.MapFS{"term.glsl": {Data: []byte(TermSource)}})))
	crowd := kernel(dev.Compile(ctx, crowdSource, compute.Name("crowd")))
	type sum struct {
		Value float32
		Terms int32
	}
	sums := keep[*compute.Buffer[sum]](p)(compute.Alloc[sum](dev, 128, compute.Label("sums")))
	groups, tally := words(compute.Upload(dev, []uint32{2, 1, 1})), words(compute.Alloc[uint32](dev, 2))
	scale := image(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32F, Width: 2, Height: 2, Levels: 2}))
	canvas := image(compute.NewImage(dev, compute.ImageSpec{Format: compute.RGBA8, Width: 16, Height: 16}))
	p.err = errors.Join(p.err, compute.WriteTexels(image(scale.Level(1)), []float32{2}))
	for p.err == nil && ctx.Err() == nil {
		p.err = errors.Join(
			sums.Fill(sum{}),
			tally.Fill(0),
			series.Launch(compute.Indirect(groups), compute.Args{"sums": sums, "rounds": Rounds, "scale": scale}),
			crowd.RunGroups(1, 1, 1, compute.Args{"Tally": tally, "canvas": canvas}),
			dev.Wait(ctx),
		)
		time.Sleep(50 * time.Millisecond)
	}
	if errors.Is(p.err, context.Canceled) {
		return nil
	}
	return p.err
}
