package workload

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

// The sizes and the marked places of Awkward's data.
const (
	PairLength = 900

	BigLength          = 3_000_000
	BigNaNAt, BigInfAt = 2_500_123, 1_000_001

	SkyWidth, SkyHeight = 3000, 1000
	SkyNaNX, SkyNaNY    = 1501, 701
	SkyInfX, SkyInfY    = 2999, 3

	WideRow, WideColumn = 137, 55

	SlicedLength = 512
)

const (
	header = "#version 430\nlayout(local_size_x = 64) in;\n"

	pairSource = header + `
layout(std430, binding = 0) buffer Idle { uint idle[]; };
layout(std430, binding = 1) buffer Many { uint many[]; };
layout(std430, binding = 2) buffer Few { uint few[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i > 10000u) idle[i] = 1u;
    many[i]++;
    if (i == 3u || i == 5u) few[i]++;
}`
	clockSource = header + `
layout(std430, binding = 0) buffer State { uint ticks; float gain; float limits[2]; float c[]; };
void main() { ticks++; }`

	sweepSource = header + `
layout(std430, binding = 0) buffer Swept { uint swept[]; };
void main() { swept[gl_GlobalInvocationID.x]++; }`
)

// Packed holds two texels of each format whose channels are not whole bytes. The first is
// full red. The second has no red, a green of about a half, and full blue.
var Packed = map[compute.Format][]uint32{
	"rgb10_a2":       {1023 | 3<<30, 512<<10 | 1023<<20 | 1<<30},
	"rgb10_a2ui":     {1023 | 3<<30, 512<<10 | 1023<<20 | 1<<30},
	"r11f_g11f_b10f": {15 << 6, 14<<6<<11 | 15<<5<<22}, // an exponent of 15 is 1: OpenGL 4.6, sections 2.3.4.3 and 2.3.4.4
}

// noise fills the range from 0 to 1 within any few elements.
func noise(count int) []float32 {
	all := make([]float32, count)
	for i := range all {
		all[i] = float32(i*7%11) / 10
	}
	return all
}

// awkwardData makes what no kernel uses.
func awkwardData(p *program, dev *compute.Device) (all []any) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	floats, image := keep[*compute.Buffer[float32]](p), keep[*compute.Image](p)

	narrow := make([]float64, 100)
	for i := range narrow {
		narrow[i] = 1000 + float64(i)*1e-9
	}
	wide := make([][60]float32, 200)
	wide[WideRow][WideColumn] = nan
	big := noise(BigLength)
	big[BigNaNAt], big[BigInfAt] = nan, inf
	all = append(all,
		keep[*compute.Buffer[float64]](p)(compute.Upload(dev, narrow, compute.Label("narrow"))),
		keep[*compute.Buffer[[60]float32]](p)(compute.Upload(dev, wide, compute.Label("wide"))),
		keep[*compute.Buffer[[1030]float32]](p)(compute.Alloc[[1030]float32](dev, 2, compute.Label("too wide"))),
		floats(compute.Upload(dev, big, compute.Label("big"))),
	)

	texels := noise(SkyWidth * SkyHeight)
	texels[SkyNaNY*SkyWidth+SkyNaNX], texels[SkyInfY*SkyWidth+SkyInfX] = nan, -inf
	sky := image(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32F, Width: SkyWidth, Height: SkyHeight}, compute.Label("sky")))
	depth := image(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32F, Width: 3, Height: 1}, compute.Label("depth")))
	p.err = errors.Join(p.err, compute.WriteTexels(sky, texels), compute.WriteTexels(depth, []float32{100, 151, 355}))
	for format, words := range Packed {
		packed := image(compute.NewImage(dev, compute.ImageSpec{Format: format, Width: 2, Height: 1}, compute.Label(string(format))))
		data, _ := binary.Append(nil, binary.LittleEndian, words)
		p.err, all = errors.Join(p.err, compute.WriteTexels(packed, data)), append(all, packed)
	}
	return append(all, sky, depth)
}

// Awkward is Run with the data and the kernels that are easy to show wrongly.
func Awkward(ctx context.Context, dev *compute.Device) error {
	p := new(program)
	kernel, words := keep[*compute.Kernel](p), keep[*compute.Buffer[uint32]](p)
	var unnamed []*compute.Kernel
	for _, source := range []string{sweepSource, sweepSource + "\n"} {
		unnamed = append(unnamed, kernel(dev.Compile(ctx, source)))
	}
	pair := kernel(dev.Compile(ctx, pairSource, compute.Name("pair")))
	clock := kernel(dev.Compile(ctx, clockSource, compute.Name("clock")))
	sweep := kernel(dev.Compile(ctx, sweepSource, compute.Name("sweep")))

	outputs := compute.Args{}
	for _, name := range []string{"idle", "many", "few"} {
		outputs[name] = words(compute.Alloc[uint32](dev, PairLength, compute.Label(name)))
	}
	start, _ := binary.Append(nil, binary.LittleEndian, append([]float32{0, float32(math.NaN()), 0, float32(math.Inf(-1))}, noise(Length)...))
	state := keep[*compute.Buffer[byte]](p)(compute.Upload(dev, start, compute.Label("state")))
	swept := words(compute.Alloc[uint32](dev, SlicedLength, compute.Label("swept")))
	data := awkwardData(p, dev)
	defer runtime.KeepAlive(data)

	for p.err == nil && ctx.Err() == nil {
		p.err = errors.Join(
			pair.Run(PairLength, outputs),
			clock.Run(1, compute.Args{"State": state}),
			clock.Run(1, compute.Args{"State": state}),
			unnamed[1].Run(1, compute.Args{"swept": swept}),
			sweep.RunSliced(ctx, compute.Count(SlicedLength, 1, 1), compute.Args{"swept": swept}, nil),
		)
		time.Sleep(50 * time.Millisecond)
	}
	return p.outcome()
}
