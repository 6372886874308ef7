package faults

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

func TestMipLevelsFailAndRecoverOneByOne(t *testing.T) {
	f, dev := openFaulty(t)
	image := expect.Must(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32F, Width: 4, Levels: 3}))
	level := func(i int) *compute.Image { return expect.Must(image.Level(i)) }
	sampling := expect.Must(dev.Compile(t.Context(), `#version 450
		layout(local_size_x = 1) in; uniform sampler2D image; buffer Out { float last; };
		void main() { last = texelFetch(image, ivec2(0), 2).x; }`))
	// A nil level has failed, and so has whatever samples the image.
	holds := func(want ...[]float32) {
		t.Helper()
		for i := range want {
			if got, err := compute.ReadTexels[float32](t.Context(), level(i)); want[i] == nil {
				expect.Refused(t, err, compute.ErrRun)
			} else {
				expect.OK(t, err)
				expect.Same(t, got, want[i])
			}
		}
		out := expect.Must(compute.Alloc[float32](dev, 1))
		expect.OK(t, sampling.Run(1, compute.Args{"image": image, "last": out}))
		if slices.ContainsFunc(want, func(texels []float32) bool { return texels == nil }) {
			expect.Refused(t, expect.Err(out.Download(t.Context())), compute.ErrRun)
		} else {
			expect.Holds(t, out, want[2])
		}
	}
	top := []float32{1, 3, 5, 7}
	spoil := func() {
		t.Helper()
		f.failNext(atCommand, errInjected, driver.OpBufferToImage)
		expect.OK(t, errors.Join(compute.WriteTexels(image, top), image.GenerateMips()))
		holds(nil, nil, nil)
	}

	spoil()
	expect.OK(t, compute.WriteTexels(expect.Must(image.Region(0, 0, 0, 3, 1, 1)), top[:3]))
	holds(nil, nil, nil)
	expect.OK(t, compute.WriteTexels(image, top))
	holds(top, nil, nil)
	f.failNext(atCommand, errInjected, driver.OpDispatch)
	expect.OK(t, image.GenerateMips())
	holds(top, nil, nil)
	expect.OK(t, image.GenerateMips())
	holds(top, []float32{2, 6}, []float32{4})

	spoil()
	expect.OK(t, errors.Join(level(2).Clear(9, 0, 0, 0), compute.WriteTexels(image, top)))
	holds(top, nil, []float32{9})
	expect.OK(t, level(1).CopyFrom(t.Context(), expect.Must(image.Region(2, 0, 0, 2, 1, 1))))
	holds(top, []float32{5, 7}, []float32{9})
}

// A fill is several steps, between which another goroutine's read can come.
func TestAFailureLastsUntilItsReplacementIsWhole(t *testing.T) {
	f, dev := openFaulty(t)
	data := expect.Must(compute.Upload(dev, []uint32{1, 2}))
	f.failNext(atCommand, errInjected, driver.OpDispatch)
	expect.OK(t, addCall(t, dev, data).Run(2))
	expect.Refused(t, dev.Wait(t.Context()), compute.ErrRun)
	var between *compute.Pending[uint32]
	f.with(func() {
		f.fail = func(at site, _ *driver.Command) error {
			if at == atNewKernel {
				between = expect.Must(data.StartRead())
			}
			return nil
		}
	})
	expect.OK(t, data.Fill(9))
	expect.Refused(t, expect.Err(between.Wait(t.Context())), compute.ErrRun, "injected")
	expect.Holds(t, data, []uint32{9, 9})
}

func TestALaunchThatIsRefusedHalfWayFailsWhatItWrites(t *testing.T) {
	f := wrap(t, "cpu")
	f.info = func(info *driver.Info) { info.Limits.Groups[0] = 1 }
	dev := backends.Open(t, "faulty")
	data := expect.Must(compute.Alloc[uint32](dev, 1<<18))
	k := expect.Must(dev.Compile(t.Context(), addShader))
	resume := f.stall()
	_, ended := produce(t, 1, func() error { return k.Run(data.Len(), compute.Args{"data": data, "amount": 1}) })
	expect.OK(t, k.Close())
	resume()
	expect.Refused(t, receive(t, "the launch's end", ended), compute.ErrClosed)
	expect.Refused(t, expect.Err(data.Download(t.Context())), compute.ErrRun, "left unfinished")
}

const printShader = `#version 450
#extension GL_EXT_debug_printf : enable
layout(local_size_x = 1) in;
buffer Data { uint data[]; };
void main() { debugPrintfEXT("%u", ++data[0]); }`

func TestACarelessDebugFunctionDoesNoHarm(t *testing.T) {
	var dev *compute.Device
	var data *compute.Buffer[uint32]
	inside := make(chan error, 1)
	for name, c := range map[string]struct {
		misbehave     func()
		inside, after error
	}{
		"panics": {func() { inside <- nil; panic("oops") }, nil, compute.ErrRun},
		"exits":  {func() { inside <- nil; runtime.Goexit() }, nil, nil},
		"reads":  {func() { inside <- expect.Err(data.Download(context.Background())) }, compute.ErrInvalid, nil},
		"waits":  {func() { inside <- dev.Wait(context.Background()) }, compute.ErrInvalid, nil},
		"closes": {func() { inside <- dev.Close() }, nil, compute.ErrClosed},
	} {
		t.Run(name, func(t *testing.T) {
			dev = backends.Open(t, "cpu", compute.Debug(func(compute.Report) { c.misbehave() }))
			data = expect.Must(compute.Alloc[uint32](dev, 1))
			expect.OK(t, expect.Must(dev.Compile(t.Context(), printShader)).Run(1, compute.Args{"data": data}))
			if err := receive(t, "the function's end", inside); !errors.Is(err, c.inside) {
				t.Errorf("the function got %v", err)
			}
			err := receive(t, "the wait's end", start(func() error { return dev.Wait(t.Context()) }))
			if !errors.Is(err, c.after) || name == "panics" && !strings.Contains(fmt.Sprint(err), "oops") {
				t.Errorf("the wait gave %v", err)
			}
			if name != "closes" {
				works(t, dev)
			}
		})
	}
}

// Past the size of a card, OpenGL's drivers stall and wgpu fills the host's memory.
func TestACardHoldsNoMoreThanItsSize(t *testing.T) {
	wrap(t, "cpu").info = func(info *driver.Info) { info.Type, info.GlobalMemory = driver.DiscreteGPU, 3<<20 }
	dev := backends.Open(t, "faulty")
	spec := compute.ImageSpec{Format: compute.RGBA8, Width: 512, Height: 512}
	buffer, image := expect.Must(compute.Alloc[byte](dev, 1<<20)), expect.Must(compute.NewImage(dev, spec))
	expect.Refused(t, expect.Err(compute.Alloc[byte](dev, 1<<20)), compute.ErrOutOfMemory, "3 MiB")
	expect.Refused(t, expect.Err(compute.NewImage(dev, spec)), compute.ErrOutOfMemory, "3 MiB")
	works(t, dev)
	expect.OK(t, errors.Join(buffer.Close(), image.Close()))
	expect.OK(t, expect.Err(compute.Alloc[byte](dev, 2<<20)))
}

// Rows travel padded to 256 bytes, which makes a narrow image many times its size.
func TestANarrowImageIsRefusedBeforeItIsPadded(t *testing.T) {
	wrap(t, "cpu").info = func(info *driver.Info) { info.Limits.BufferBytes = 16 << 20 }
	dev := backends.Open(t, "faulty")
	image := expect.Must(compute.NewImage(dev, compute.ImageSpec{Kind: compute.Image3D, Format: "r8", Width: 1, Height: 1024, Depth: 1024}))
	texels := slices.Repeat([]byte{7}, 1<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := compute.WriteTexels(image, texels)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 16<<20 {
		t.Errorf("the refusal took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	expect.Refused(t, err, compute.ErrLimit, "Region")
	expect.Refused(t, expect.Err(compute.ReadTexels[byte](t.Context(), image)), compute.ErrLimit, "Region")
	part := expect.Must(image.Region(0, 0, 5, 1, 1024, 2))
	expect.OK(t, compute.WriteTexels(part, texels[:2048]))
	expect.Same(t, expect.Must(compute.ReadTexels[byte](t.Context(), part)), texels[:2048])
}
