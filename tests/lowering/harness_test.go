package lowering

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_vk"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// underTest names the backend that is compared with the CPU device.
func underTest() string {
	if os.Getenv("TANDEM_TEST_DEVICES") == "vk" {
		return "vk"
	}
	return "wgpu"
}

var devices sync.Map

// open returns the first device of a backend, which all tests share.
func open(t *testing.T, name string) driver.Device {
	t.Helper()
	if d, ok := devices.Load(name); ok {
		return d.(driver.Device)
	}
	backends := driver.Backends()
	adapters, err := backends[slices.IndexFunc(backends, func(b driver.Backend) bool { return b.Name() == name })].Adapters(t.Context())
	prereq.Met(t, err)
	d, err := adapters[0].Open(t.Context(), driver.Config{Log: func(int, string) {}, Lost: func(error) {}})
	must(t, err)
	devices.Store(name, d)
	return d
}

// trial is how a shader is run.
type trial struct {
	sampler   driver.Sampler
	floats    tree.Format // of textures that hold floats
	reference string      // what the CPU device runs, if not the same source
}

// agree runs one workgroup of a shader on both devices, and compares what it wrote.
func agree(t *testing.T, source string, with trial) {
	t.Helper()
	p, err := shaders.Parse("test.comp", source, shaders.Options{})
	must(t, err)
	gpu := open(t, underTest())
	if !gpu.Info().Features.Has(p.Features()) {
		t.Skipf("the device lacks one of %v", p.Features().Names())
	}
	reference, err := shaders.Parse("test.comp", cmp.Or(with.reference, source), shaders.Options{})
	must(t, err)
	got, want := run(t, gpu, p, with), run(t, open(t, "cpu"), reference, with)
	for i, r := range p.Resources {
		switch {
		case !r.Written:
		case r.Kind.IsBlock():
			compareBlocks(t, &r, got[i], want[i])
		case !slices.Equal(got[i], want[i]):
			t.Errorf("%s:\n got %x\nwant %x", r.Name, got[i], want[i])
		}
	}
}

// rows is the length that a run-time array is given.
const rows = 4

// scalars calls f with each scalar of a block that is bound to a buffer.
func scalars(r *resource.Resource, f func(kind tree.Kind, offset int)) {
	r.Layout.Scalars(0, f)
	if tail, ok := r.Layout.Tail(); ok {
		for i := range rows {
			tail.Type.Element.Scalars(tail.Offset+i*tail.Type.Stride, f)
		}
	}
}

// compareBlocks allows floats some rounding, and padding any bytes.
func compareBlocks(t *testing.T, r *resource.Resource, got, want []byte) {
	t.Helper()
	scalars(r, func(kind tree.Kind, offset int) {
		a, b := binary.LittleEndian.Uint32(got[offset&^3:]), binary.LittleEndian.Uint32(want[offset&^3:])
		x, y, slack := float64(math.Float32frombits(a)), float64(math.Float32frombits(b)), 1e-4
		switch kind {
		case tree.Half:
			x, y, slack = float64(texel.FromHalf(uint16(a>>(offset%4*8)))), float64(texel.FromHalf(uint16(b>>(offset%4*8)))), 1e-2
		case tree.Float:
		default:
			x, y, slack = float64(int32(a)), float64(int32(b)), 0
		}
		if a != b && !(math.Abs(x-y) <= slack*max(1, math.Abs(y))) {
			t.Errorf("%s, %s at byte %d: got %v, want %v", r.Name, kind, offset, x, y)
		}
	})
}

// small returns the bits of a value from 0 to 7, or for a float of eighths.
func small(rng *rand.Rand, kind tree.Kind) uint32 {
	switch n := rng.Uint32N(8); kind {
	case tree.Float:
		return math.Float32bits(float32(n+1) / 8)
	case tree.Half:
		return uint32(texel.ToHalf(float64(n+1) / 8))
	case tree.Bool:
		return n & 1
	default:
		return n
	}
}

func blockData(rng *rand.Rand, r *resource.Resource) []byte {
	size := r.MinBinding()
	if tail, ok := r.Layout.Tail(); ok {
		size = layout.RoundUp(tail.Offset+rows*tail.Type.Stride, 4)
	}
	data := slices.Repeat([]byte{0x77}, size)
	scalars(r, func(kind tree.Kind, offset int) {
		copy(data[offset:], binary.LittleEndian.AppendUint32(nil, small(rng, kind))[:kind.Size()])
	})
	return data
}

// launch gathers the commands of one run.
type launch struct {
	t             *testing.T
	device        driver.Device
	rng           *rand.Rand
	before, after []driver.Command
}

// run returns the bytes of each resource that the program writes.
func run(t *testing.T, d driver.Device, p *shaders.Program, with trial) [][]byte {
	t.Helper()
	k, err := d.NewKernel(t.Context(), driver.KernelDesc{Program: p})
	must(t, err)
	defer k.Release()
	l := launch{t: t, device: d, rng: rand.New(rand.NewPCG(1, 2))}
	bindings, reads := make([]driver.Binding, len(p.Resources)), map[int]int{}
	for i, r := range p.Resources {
		if r.Used {
			if bindings[i] = l.bind(&r, with); r.Written {
				reads[i] = len(l.after) - 1
			}
		}
	}
	last := [3]uint32{math.MaxUint32, math.MaxUint32, math.MaxUint32}
	commands := slices.Concat(l.before, []driver.Command{{
		Kernel: k, Bindings: bindings, Groups: [3]uint32{1, 1, 1}, Launch: &driver.Launch{Total: [3]uint32{1, 1, 1}, Last: last},
	}}, l.after)
	fence, err := d.Submit(commands)
	must(t, err)
	defer fence.Release()
	must(t, fence.Wait(t.Context()))
	for _, c := range commands {
		must(t, c.Err)
	}
	results := make([][]byte, len(p.Resources))
	for i, read := range reads {
		results[i] = make([]byte, l.after[read].Size)
		must(t, fence.Data(len(l.before)+1+read, 0, results[i]))
		if p.Resources[i].Kind == resource.Image {
			results[i] = withoutPadding(results[i], p.Resources[i].Format)
		}
	}
	return results
}

func (l *launch) upload(data []byte) driver.Buffer {
	b, err := l.device.NewBuffer(int64(len(data)))
	must(l.t, err)
	l.t.Cleanup(b.Release)
	l.before = append(l.before, driver.Command{Op: driver.OpWrite, Dst: b, Data: data, Size: int64(len(data))})
	return b
}

func (l *launch) bind(r *resource.Resource, with trial) driver.Binding {
	switch {
	case r.Kind == resource.Sampler:
		return driver.Binding{Sampler: with.sampler}
	case !r.Kind.IsBlock():
		return l.bindImage(r, with)
	}
	data := blockData(l.rng, r)
	b := l.upload(data)
	l.after = append(l.after, driver.Command{Op: driver.OpRead, Src: b, Size: int64(len(data))})
	return driver.Binding{Buffer: b, Size: int64(len(data))}
}

// side is the length of every axis of an image.
const side = 4

func describe(r *resource.Resource, with trial) driver.ImageDesc {
	desc := driver.ImageDesc{Dim: r.Type.Dim, Arrayed: r.Type.Arrayed, Format: r.Format, Size: [3]int{side, side, 1}, Levels: 1}
	switch r.Type.Dim {
	case tree.Dim1D, tree.DimBuffer:
		desc.Dim, desc.Size[1] = tree.Dim1D, 1
	case tree.DimRect:
		desc.Dim = tree.Dim2D
	case tree.Dim3D:
		desc.Size[2] = side
	case tree.DimCube:
		desc.Size[2] = 6
	}
	if desc.Arrayed {
		desc.Size[2] *= 2
	}
	if r.Kind != resource.Image {
		desc.Format = map[tree.Kind]tree.Format{tree.Float: with.floats, tree.Int: "rgba16i", tree.Uint: "rgba8ui"}[r.Type.Kind]
		if r.Type.Dim == tree.Dim2D {
			desc.Levels = 3
		}
	}
	return desc
}

func (l *launch) bindImage(r *resource.Resource, with trial) driver.Binding {
	desc := describe(r, with)
	image, err := l.device.NewImage(desc)
	must(l.t, err)
	l.t.Cleanup(image.Release)
	info, _ := desc.Format.Info()
	for level := range desc.Levels {
		size := desc.LevelSize(level)
		data := make([]byte, size[1]*size[2]*driver.BindAlign)
		for row := range size[1] * size[2] {
			for x := range size[0] {
				var v texel.Value
				for c := range v {
					v[c] = small(l.rng, info.Kind())
				}
				texel.Encode(&info, data[row*driver.BindAlign+x*info.Size():], v)
			}
		}
		b, point := l.upload(data), driver.ImagePoint{Image: image, Level: level}
		box := &driver.Texels{Src: point, Dst: point, Size: size, RowPitch: driver.BindAlign}
		l.before = append(l.before, driver.Command{Op: driver.OpBufferToImage, Src: b, Texels: box})
		if r.Written {
			l.after = append(l.after, driver.Command{Op: driver.OpImageToBuffer, Dst: b, Texels: box},
				driver.Command{Op: driver.OpRead, Src: b, Size: int64(len(data))})
		}
	}
	if r.Type.Kind != tree.Float {
		with.sampler.Filter, with.sampler.MipFilter = driver.Nearest, driver.Nearest
	}
	return driver.Binding{Image: image, Sampler: with.sampler}
}

func withoutPadding(data []byte, format tree.Format) []byte {
	info, _ := format.Info()
	var texels []byte
	for row := range slices.Chunk(data, driver.BindAlign) {
		texels = append(texels, row[:side*info.Size()]...)
	}
	return texels
}
