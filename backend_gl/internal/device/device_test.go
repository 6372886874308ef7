//go:build cgo && !darwin

package device

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

func TestEachDispatchSeesItsOwnUniformsAcrossPages(t *testing.T) {
	onBothPaths(t, func(t *testing.T, d *Device) {
		d.thread.Do(func() { d.can.bindAlign, d.info.UnifiedMemory = pageSize/2, driver.No })
		k, b := must(addKernel(t, d, addSource, nil)), must(d.NewBuffer(16))
		var want uint32
		for _, runs := range []uint32{30, 3, 30, 3} { // long and short batches take different routes
			var commands []driver.Command
			for i := range runs {
				commands, want = append(commands, add(k, b, i)), want*3+i
			}
			if got := submit(t, d, append(commands, read(b, 16))...)[0]; !bytes.Equal(got, four(want)) {
				t.Fatalf("got %v, want four times %d", got, want)
			}
		}
	})
}

func TestBufferCommandsTakeEffectInOrder(t *testing.T) {
	onBothPaths(t, func(t *testing.T, d *Device) {
		k, a, b := must(addKernel(t, d, addSource, nil)), must(d.NewBuffer(16)), must(d.NewBuffer(32))
		indirect := add(k, a, 5)
		indirect.Src, indirect.SrcOffset, indirect.Groups, indirect.Timed = b, 4, [3]uint32{}, true
		commands := []driver.Command{
			read(b, 32),
			{Op: driver.OpWrite, Dst: b, DstOffset: 4, Data: words(1, 1, 1)},
			indirect,
			{Op: driver.OpCopy, Src: a, SrcOffset: 4, Dst: b, DstOffset: 20, Size: 12},
			{Op: driver.OpClear, Dst: b, DstOffset: 24, Size: 4},
			read(b, 32),
		}
		got := submit(t, d, commands...)
		if !bytes.Equal(got[0], make([]byte, 32)) || !bytes.Equal(got[1], words(0, 1, 1, 1, 0, 5, 0, 5)) {
			t.Errorf("got %v", got)
		}
		if c := commands[2]; c.Start == 0 || c.End <= c.Start {
			t.Errorf("the dispatch ran from %v to %v", c.Start, c.End)
		}
	})
}

func TestLargeTransfers(t *testing.T) {
	onBothPaths(t, func(t *testing.T, d *Device) {
		want := noise(21<<20 + 4)
		b, got := must(d.NewBuffer(int64(len(want))+8)), make([]byte, len(want)+4)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := d.Read(cancelled, b, 0, got); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled read returned %v", err)
		}
		if err := errors.Join(d.Write(t.Context(), b, 8, want), d.Read(t.Context(), b, 4, got)); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got[:4], words(0)) || !bytes.Equal(got[4:], want) {
			t.Error("the data came back changed")
		}
	})
}

func TestSubmittingDoesNotAllocate(t *testing.T) {
	d := openDevice(t)
	b := must(d.NewBuffer(16))
	commands := []driver.Command{add(must(addKernel(t, d, addSource, nil)), b, 1), read(b, 16)}
	allocations := testing.AllocsPerRun(50, func() {
		fence := must(d.Submit(commands))
		if err := fence.Wait(context.Background()); err != nil {
			t.Error(err)
		}
		fence.Release()
	})
	if allocations != 0 {
		t.Errorf("%v allocations a batch", allocations)
	}
}

func TestDriverErrorsAreNamedAndLeaveTheDeviceUsable(t *testing.T) {
	d := openDevice(t)
	var logged []string
	d.thread.Do(func() { d.config.Log = func(_ int, message string) { logged = append(logged, message) } })
	b := must(d.NewBuffer(16))
	fence := must(d.Submit([]driver.Command{read(b, 32)}))
	if err := fence.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "GL_INVALID_VALUE") || len(logged) == 0 {
		t.Errorf("a read past the end returned %v, and logged %q", err, logged)
	}
	fence.Release()
	if _, err := d.NewBuffer(1 << 46); !errors.Is(err, driver.ErrOutOfMemory) ||
		d.info.Type == driver.CPU && !strings.Contains(err.Error(), "GL_OUT_OF_MEMORY") {
		t.Errorf("allocating 64 TiB returned %v", err)
	}
	if _, err := addKernel(t, d, strings.Replace(addSource, "add;", "ad;", 1), nil); err == nil || !strings.Contains(err.Error(), "add") {
		t.Errorf("a bad shader returned %v", err)
	}
	if _, err := addKernel(t, d, strings.Replace(addSource, "= 4", "= 40000", 1), nil); err == nil {
		t.Error("a group of 40,000 compiled")
	}
	if got := submit(t, d, add(must(addKernel(t, d, addSource, nil)), b, 7), read(b, 16)); !bytes.Equal(got[0], four(7)) {
		t.Errorf("afterwards got %v", got)
	}
}

func TestResetFailsEverything(t *testing.T) {
	d := openDevice(t)
	b, reports := must(d.NewBuffer(16)), 0
	d.thread.Do(func() {
		d.config.Lost = func(error) { reports++ }
		status := uint32(gl.GUILTY_CONTEXT_RESET) // a driver reports it only while the reset lasts
		d.can.resetStatus = func() (s uint32) { s, status = status, gl.NO_ERROR; return s }
	})
	err := must(d.Submit([]driver.Command{read(b, 16)})).Wait(t.Context())
	if !errors.Is(err, driver.ErrDeviceLost) || !strings.Contains(err.Error(), "GL_GUILTY_CONTEXT_RESET") || reports != 1 {
		t.Fatalf("the read returned %v, with %d reports", err, reports)
	}
	_, submitErr := d.Submit(nil)
	_, bufferErr := d.NewBuffer(4)
	_, kernelErr := addKernel(t, d, addSource, nil)
	for i, err := range []error{submitErr, bufferErr, kernelErr, d.Write(t.Context(), b, 0, four(1)), d.Read(t.Context(), b, 0, four(1))} {
		if !errors.Is(err, driver.ErrDeviceLost) {
			t.Errorf("call %d on the lost device returned %v", i, err)
		}
	}
	b.Release()
	must(openDevice(t).NewBuffer(4))
}

func TestContextIsRobust(t *testing.T) {
	if d := openDevice(t); !d.can.robust && slices.Contains(d.info.Extensions, "EGL_EXT_create_context_robustness") {
		t.Error("the driver has robust contexts, and this is not one")
	}
}

type mapCache struct {
	entries map[string][]byte
	puts    int
}

func (c *mapCache) Get(key string) []byte { return c.entries[key] }

func (c *mapCache) Put(key string, binary []byte) {
	c.entries[key] = binary
	c.puts++
}

func TestProgramOfManyVariablesIsNotStored(t *testing.T) {
	const source = `#version 430
		layout(local_size_x = 1) in; struct Light { float a, b, c; }; struct World { Light lights[700]; };
		layout(std430) buffer Scene { World world; }; void main() { world.lights[699].a = 1.0; }`
	cache := &mapCache{entries: map[string][]byte{}}
	if must(addKernel(t, openDevice(t), source, cache)); cache.puts != 0 {
		t.Error("the binary of a program with 2,100 buffer variables was stored")
	}
}

func TestBinariesAreReusedUnlessDamaged(t *testing.T) {
	cache := &mapCache{entries: map[string][]byte{}}
	for i, step := range []struct {
		damage func([]byte) []byte
		puts   int
	}{
		{nil, 1}, {bytes.Clone, 1},
		{func(b []byte) []byte { return b[:len(b)/2] }, 2},
		{func(b []byte) []byte { b[0]++; return b }, 3},
		{func(b []byte) []byte { return b[:2] }, 4},
	} {
		d := openDevice(t)
		if !d.can.binaries {
			t.Skip("the driver has no program binaries; Mesa's need its shader cache")
		}
		for key, binary := range cache.entries {
			cache.entries[key] = step.damage(binary)
		}
		b := must(d.NewBuffer(16))
		got := submit(t, d, add(must(addKernel(t, d, addSource, cache)), b, 9), read(b, 16))[0]
		if !bytes.Equal(got, four(9)) || cache.puts != step.puts {
			t.Errorf("step %d: got %v after %d compiles, want %d", i, got, cache.puts, step.puts)
		}
	}
}

// A software driver runs commands one by one, so only this test sees barriers.
func TestBarriers(t *testing.T) {
	const storage, update, uniform = gl.SHADER_STORAGE_BARRIER_BIT, gl.BUFFER_UPDATE_BARRIER_BIT, gl.UNIFORM_BARRIER_BIT
	var b barriers
	var x, y history
	for _, step := range []struct {
		name   string
		h      *history
		how    use
		stores bool
		want   uint32
	}{
		{"first store", &x, asStorage, true, 0},
		{"independent store", &y, asStorage, true, 0},
		{"load after store", &x, asStorage, false, storage},
		{"load that the last barrier covers", &y, asStorage, false, 0},
		{"load after load", &x, asStorage, false, 0},
		{"copy after store", &x, asBufferUpdate, false, update},
		{"second copy", &y, asBufferUpdate, false, 0},
		{"uniform after store", &y, asUniform, false, uniform},
		{"store after load", &x, asStorage, true, storage},
		{"store after store", &x, asStorage, true, storage},
	} {
		b.need(step.h, step.how, step.stores)
		if got := b.step(); got != step.want {
			t.Errorf("%s: bits %#x, want %#x", step.name, got, step.want)
		}
	}
}

// Mesa's GLX has no robust contexts, so under Xvfb this tests the clamped code.
func TestStrayAccessesTouchNothingElse(t *testing.T) {
	d := openDevice(t)
	program := must(shaders.Parse("stray.comp", `#version 430
layout(local_size_x = 64) in;
buffer B { uint v[]; };
shared uint common_[4];
void main() {
    uint i = gl_GlobalInvocationID.x, far = 4u + i * i * i, own[4];
    own[far] = common_[far] = v[far];
    v[far] = own[far + 1u] + common_[far + 1u] + 1u;
}`, shaders.Options{}))
	k := must(d.NewKernel(t.Context(), driver.KernelDesc{Program: program}))
	const size = 1 << 16
	before, b, after := must(d.NewBuffer(size)), must(d.NewBuffer(16)), must(d.NewBuffer(size))
	stray := driver.Command{Op: driver.OpDispatch, Kernel: k, Bindings: []driver.Binding{{Buffer: b, Size: 16}}, Groups: [3]uint32{64, 1, 1}}
	for _, got := range submit(t, d, stray, read(before, size), read(after, size)) {
		if !bytes.Equal(got, make([]byte, size)) {
			t.Error("another buffer has changed")
		}
	}
}

func TestCloseDoesNotWaitForADriverThatIsStuck(t *testing.T) {
	d := openDevice(t)
	stuck := make(chan struct{})
	d.thread.Go(func() { <-stuck })
	if err := d.Close(); err != nil {
		t.Error(err)
	}
	close(stuck)
	// Its last job frees the context, and after that the thread takes no more.
	for d.thread.Do(func() {}) {
		runtime.Gosched()
	}
}

func TestAResultNeedsNoCopy(t *testing.T) {
	onBothPaths(t, func(t *testing.T, d *Device) {
		k, b := must(addKernel(t, d, strings.Replace(addSource, "v[gl_GlobalInvocationID.x] * 3u + ", "", 1), nil)), must(d.NewBuffer(16))
		launch, result, left := add(k, b, 7), read(b, 16), four(0)
		if launch.Result, result.Result = true, true; !d.can.persistent {
			left = four(7)
		}
		got := submit(t, d, launch, result, read(b, 16))
		if !bytes.Equal(got[0], four(7)) || !bytes.Equal(got[1], left) {
			t.Errorf("the result is %v and the buffer %v, want %v and %v", got[0], got[1], four(7), left)
		}
	})
}
