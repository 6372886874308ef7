package processor

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

const side = 256

// filter is a kernel from one square image to another, and plain Go that does the same. Their channels are bytes.
type filter struct {
	name     string
	format   compute.Format
	channels int
	most     byte
	text     string
	plain    func(from, to []byte)
}

func filters() []filter {
	return []filter{
		{"imageInvert", "rgba8", 4, 255, `layout(rgba8) readonly uniform image2D from; layout(rgba8) writeonly uniform image2D to;
			void main() { imageStore(to, P, 1.0 - imageLoad(from, P)); }`, invert},
		{"imageBlur", "rgba8", 4, 255, `layout(rgba8) readonly uniform image2D from; layout(rgba8) writeonly uniform image2D to;
			void main() { vec4 sum = vec4(0.0);
			for (int y = -1; y <= 1; y++) for (int x = -1; x <= 1; x++) sum += imageLoad(from, clamp(P + ivec2(x, y), ivec2(0), imageSize(from) - 1));
			imageStore(to, P, sum / 9.0); }`, boxBlur},
		{"imageLife", "r8ui", 1, 1, `layout(r8ui) readonly uniform uimage2D from; layout(r8ui) writeonly uniform uimage2D to;
			void main() { uint n = 0u; ivec2 size = imageSize(from);
			for (int y = -1; y <= 1; y++) for (int x = -1; x <= 1; x++) n += imageLoad(from, (P + ivec2(x, y) + size) % size).x;
			imageStore(to, P, uvec4(n == 3u || n == 4u && imageLoad(from, P).x == 1u ? 1 : 0)); }`, life},
		{"bilinear", "rgba8", 4, 255, `uniform sampler2D from; layout(rgba8) writeonly uniform image2D to;
			void main() { imageStore(to, P, texture(from, (0.75 * vec2(P) + 0.5) / 256.0)); }`, zoom},
	}
}

// ready is as that of a work. The results may differ by a rounding.
func (f filter) ready(t testing.TB, devices ...*compute.Device) []func() {
	random := rand.New(rand.NewPCG(1, 2))
	from, want := make([]byte, side*side*f.channels), make([]byte, side*side*f.channels)
	for i := range from {
		from[i] = byte(random.Uint32()) & f.most
	}
	runs := []func(){func() { f.plain(from, want) }}
	runs[0]()
	for _, dev := range devices {
		spec := compute.ImageSpec{Format: f.format, Width: side, Height: side}
		in, out := must(compute.NewImage(dev, spec)), must(compute.NewImage(dev, spec))
		if must(0, compute.WriteTexels(in, from)); f.name == "bilinear" {
			in = in.With(compute.Sampler{Filter: compute.Linear})
		}
		source := "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n#define P ivec2(gl_GlobalInvocationID)\n" + f.text
		call := must(must(dev.Compile(t.Context(), source)).Bind(compute.Args{"from": in, "to": out}))
		run := func() {
			must(0, call.RunGroups(side/8, side/8, 1))
			must(0, dev.Wait(t.Context()))
		}
		run()
		for i, got := range must(compute.ReadTexels[byte](t.Context(), out)) {
			if max(got, want[i])-min(got, want[i]) > f.most/255 {
				t.Fatalf("%s on %s: byte %d is %d, and in plain Go %d", f.name, dev.Info().Selector(), i, got, want[i])
			}
		}
		runs = append(runs, run)
	}
	return runs
}

func invert(from, to []byte) {
	for i, x := range from {
		to[i] = 255 - x
	}
}

func boxBlur(from, to []byte) {
	for i := range side * side {
		var r, g, b, a int
		for y := i/side - 1; y <= i/side+1; y++ {
			for x := i%side - 1; x <= i%side+1; x++ {
				t := from[4*(min(max(y, 0), side-1)*side+min(max(x, 0), side-1)):][:4]
				r, g, b, a = r+int(t[0]), g+int(t[1]), b+int(t[2]), a+int(t[3])
			}
		}
		to[4*i], to[4*i+1], to[4*i+2], to[4*i+3] = byte((r+4)/9), byte((g+4)/9), byte((b+4)/9), byte((a+4)/9)
	}
}

func life(from, to []byte) {
	for i := range to {
		var n byte
		for y := i/side - 1; y <= i/side+1; y++ {
			for x := i%side - 1; x <= i%side+1; x++ {
				n += from[(y+side)%side*side+(x+side)%side]
			}
		}
		if to[i] = 0; n == 3 || n == 4 && from[i] == 1 {
			to[i] = 1
		}
	}
}

func zoom(from, to []byte) {
	for i := range side * side {
		u, v := 0.75*float64(i%side), 0.75*float64(i/side)
		x, y := math.Floor(u), math.Floor(v)
		corner := from[4*(int(y)*side+int(x)):]
		for c := range 4 {
			top := float64(corner[c])*(1-u+x) + float64(corner[c+4])*(u-x)
			bottom := float64(corner[c+4*side])*(1-u+x) + float64(corner[c+4*side+4])*(u-x)
			to[4*i+c] = byte(top*(1-v+y) + bottom*(v-y) + 0.5)
		}
	}
}
