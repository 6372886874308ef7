package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func compile(t testing.TB, d *Device, source string) driver.Kernel {
	t.Helper()
	program, err := shaders.Parse("test.comp", "#version 430\nlayout(local_size_x = 1) in;\n"+source, shaders.Options{})
	must(t, err)
	k, err := d.NewKernel(t.Context(), driver.KernelDesc{Program: program})
	must(t, err)
	return k
}

func launch(k driver.Kernel, bindings ...driver.Binding) driver.Command {
	return driver.Command{Kernel: k, Bindings: bindings, Groups: [3]uint32{1, 1, 1}}
}

// words returns the bytes of some values, padded to whole vectors.
func words(values ...uint32) []byte {
	data := make([]byte, roundUp(4*len(values), 16))
	for i, v := range values {
		binary.LittleEndian.PutUint32(data[4*i:], v)
	}
	return data
}

func readWords(t testing.TB, d *Device, b driver.Buffer, count int) []uint32 {
	data := submit(t, d, []driver.Command{{Op: driver.OpRead, Src: b, Size: int64(4 * count)}})[0]
	values := make([]uint32, count)
	for i := range values {
		values[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return values
}

const accumulate = `buffer B { uint sum; }; uniform uint k; void main() { sum = sum * 31u + k; }`

// One batch overflows both the cache and the ring, so groups are evicted while
// commands that are not yet submitted use them.
func TestBindGroupsAreBoundedAndFollowTheirBuffers(t *testing.T) {
	d := open(t)
	const views, runs, stride = maxCachedGroups + 100, ringSize/driver.BindAlign + 50, driver.BindAlign / 4
	k := compile(t, d, accumulate)
	for range 2 { // The second buffer gets the id of the first.
		b, want := newBuffer(t, d, views*driver.BindAlign), make([]uint32, views*stride)
		var commands []driver.Command
		for i := range runs {
			view := i / 8 % views
			commands = append(commands, launch(k, driver.Binding{Buffer: b, Offset: int64(view * driver.BindAlign), Size: 4}, driver.Binding{Data: words(uint32(i))}))
			want[view*stride] = want[view*stride]*31 + uint32(i)
		}
		submit(t, d, commands)
		if !slices.Equal(readWords(t, d, b, len(want)), want) {
			t.Error("the sums are wrong")
		}
		if n := len(d.groups.byKey); n != maxCachedGroups {
			t.Errorf("%d groups are cached", n)
		}
		if b.Release(); len(d.groups.byKey)+len(d.groups.users) != 0 {
			t.Errorf("%d groups outlive their buffer", len(d.groups.byKey))
		}
	}
}

func TestARepeatedUniformSurvivesOtherUsesOfTheRing(t *testing.T) {
	d := open(t)
	k, b, other := compile(t, d, accumulate), newBuffer(t, d, 4), newBuffer(t, d, 2*maxRemembered)
	var want uint32
	for i, value := range []uint32{5, 5, 6, 5, 5, 5, 5} {
		submit(t, d, []driver.Command{launch(k, driver.Binding{Buffer: b, Size: 4}, driver.Binding{Data: words(value)})})
		if want = want*31 + value; i >= 4 {
			submit(t, d, []driver.Command{{Op: driver.OpWrite, Dst: other, Data: noise(1, []int{16, 2 * maxRemembered}[i%2])}})
		}
	}
	if got := readWords(t, d, b, 1)[0]; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestMoreUniformBlocksThanDynamicOffsets(t *testing.T) {
	d := open(t)
	d.caps.Limits.DynamicUniforms = 2
	const blocks = 5
	var source, body strings.Builder
	for i := range blocks {
		fmt.Fprintf(&source, "layout(std140) uniform U%d { uint u%[1]d; };\n", i)
		fmt.Fprintf(&body, "sum = sum * 31u + u%d;", i)
	}
	k, b := compile(t, d, source.String()+"buffer B { uint sum; }; void main() {"+body.String()+"}"), newBuffer(t, d, 4)
	var commands []driver.Command
	var want uint32
	for run := range uint32(3) {
		var bindings []driver.Binding
		for i := range uint32(blocks) {
			bindings = append(bindings, driver.Binding{Data: words(10*run + i)})
			want = want*31 + 10*run + i
		}
		commands = append(commands, launch(k, append(bindings, driver.Binding{Buffer: b, Size: 4})...))
	}
	submit(t, d, commands)
	if got := readWords(t, d, b, 1)[0]; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func newRow(t *testing.T, d *Device, format tree.Format, width int, data []byte) driver.Image {
	size, b := [3]int{width, 1, 1}, newBuffer(t, d, driver.BindAlign)
	m, err := d.NewImage(driver.ImageDesc{Dim: tree.Dim2D, Format: format, Size: size, Levels: 1})
	must(t, err)
	submit(t, d, []driver.Command{
		{Op: driver.OpWrite, Dst: b, Data: data},
		{Op: driver.OpBufferToImage, Src: b, Texels: &driver.Texels{Dst: driver.ImagePoint{Image: m}, Size: size, RowPitch: driver.BindAlign}},
	})
	return m
}

func TestEveryFormatCanBeReadAndWritten(t *testing.T) {
	d := open(t)
	out := newBuffer(t, d, 4)
	for _, f := range tree.Formats() {
		if known, _ := findFormat(f.Format); !known.available(d.caps) {
			continue
		}
		prefix := map[tree.Kind]string{tree.Int: "i", tree.Uint: "u"}[f.Kind()]
		k := compile(t, d, fmt.Sprintf(`layout(%s) uniform %simage2D m; buffer B { uint seen; };
			void main() {
				seen = uint(imageLoad(m, ivec2(1, 0)).r);
				imageStore(m, ivec2(1, 0), %[2]svec4(1));
			}`, f.Format, prefix))
		m := newRow(t, d, f.Format, 2, words(0, 0, 0, 0, 0, 0, 0, 0))
		for want := range uint32(2) {
			submit(t, d, []driver.Command{launch(k, driver.Binding{Image: m}, driver.Binding{Buffer: out, Size: 4})})
			if got := readWords(t, d, out, 1)[0]; got != want {
				t.Errorf("%s: run %d saw %d", f.Format, want, got)
			}
		}
		m.Release()
		k.Release()
	}
}

func TestTheShaderSamplesWhatTheDeviceCannot(t *testing.T) {
	d := open(t)
	k := compile(t, d, `uniform sampler2D s; buffer B { float seen; }; void main() { seen = textureLod(s, vec2(1.375, 0.5), 0.0).r; }`)
	m, out := newRow(t, d, "r32f", 2, words(math.Float32bits(8), math.Float32bits(16))), newBuffer(t, d, 4)
	repeat := [3]driver.Wrap{driver.Repeat}
	for _, unfilterable := range []bool{m.(*Image).unfilterable, true} {
		m.(*Image).unfilterable = unfilterable
		for sampler, want := range map[driver.Sampler]float32{{}: 16, {Wrap: repeat}: 8, {Wrap: repeat, Filter: driver.Linear}: 10} {
			submit(t, d, []driver.Command{launch(k, driver.Binding{Image: m, Sampler: sampler}, driver.Binding{Buffer: out, Size: 4})})
			if got := math.Float32frombits(readWords(t, d, out, 1)[0]); got != want {
				t.Errorf("unfilterable %v, %+v: got %v, want %v", unfilterable, sampler, got, want)
			}
		}
	}
}

// The further runs overflow the ring, and then do without dynamic offsets.
func TestFurtherRunsOfADispatch(t *testing.T) {
	for dynamic, count := range []int{9, ringSize/driver.BindAlign + 9} {
		d := open(t)
		d.caps.Limits.DynamicUniforms = int64(dynamic)
		b := newBuffer(t, d, 4)
		varying := launch(compile(t, d, accumulate), driver.Binding{Buffer: b, Size: 4}, driver.Binding{Data: words(7)})
		constant, want := varying, uint32(7)
		varying.Again, constant.Again.Count = driver.Again{Count: count, Block: 1}, 2
		for i := range uint32(count) {
			varying.Again.Values, want = append(varying.Again.Values, words(i)...), want*31+i
		}
		submit(t, d, []driver.Command{varying, constant})
		if got, want := readWords(t, d, b, 1)[0], ((want*31+7)*31+7)*31+7; got != want {
			t.Errorf("with %d dynamic offsets: got %d, want %d", dynamic, got, want)
		}
	}
}

func TestSharedMemoryThatTheCompilerAddsIsCounted(t *testing.T) {
	d := open(t)
	program, err := shaders.Parse("test.comp", `#version 430
		layout(local_size_x = 4) in; shared uint a[4000];
		void main() { for (uint i = 0u; i < a[0]; i++) barrier(); }`, shaders.Options{})
	must(t, err)
	for limit, want := range map[int]error{16000: driver.ErrLimit, 16016: nil} {
		d.info.Limits.SharedBytes = limit
		if _, err := d.NewKernel(t.Context(), driver.KernelDesc{Program: program}); !errors.Is(err, want) {
			t.Errorf("with %d bytes: %v", limit, err)
		}
	}
}

// A group is cached before anyone knows that it could be made, as it cannot when
// memory is short. Here it is taken away behind the cache's back.
func TestAGroupThatFailedIsMadeAnew(t *testing.T) {
	d := open(t)
	sum := newBuffer(t, d, 4)
	run := launch(compile(t, d, accumulate), driver.Binding{Buffer: sum, Size: 4}, driver.Binding{Data: words(1)})
	submit(t, d, []driver.Command{run})
	var c binding.Commands
	c.Release(d.batch.group)
	must(t, d.run(t.Context(), &c))
	f, err := d.Submit([]driver.Command{run})
	must(t, err)
	if f.Wait(t.Context()) == nil {
		t.Fatal("a run without its group succeeded")
	}
	f.Release()
	submit(t, d, []driver.Command{run})
	if got := readWords(t, d, sum, 1)[0]; got != 32 {
		t.Errorf("the sum is %d after two runs", got)
	}
}
