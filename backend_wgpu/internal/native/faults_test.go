//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))

package native

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

func open(t *testing.T) binding.Device {
	t.Helper()
	adapters, err := Adapters(t.Context())
	prereq.Met(t, err)
	d, err := adapters[0].Open(t.Context(), binding.Events{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

func run(t *testing.T, d binding.Device, write func(c *binding.Commands)) error {
	var c binding.Commands
	var r binding.Result
	write(&c)
	d.Run(&c, nil, &r)
	return d.Wait(t.Context(), &r)
}

func expect(t *testing.T, err error, fault binding.Fault, words string) {
	t.Helper()
	if e, ok := errors.AsType[*binding.Error](err); !ok || e.Fault != fault || !strings.Contains(e.Message, words) {
		t.Fatalf("got %v, want fault %d with %q", err, fault, words)
	}
}

func TestAPanicOfTheShaderCompilerIsAnError(t *testing.T) {
	d := open(t)
	const fine = "fn f(p: ptr<function, u32>) { *p = 1u; }\n" +
		"@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { var a: array<u32, 4>; var b = a[i]; f(&b); }"
	for range 2 {
		expect(t, d.NewPipeline(t.Context(), 1, strings.Replace(fine, "&b", "&a[i]", 1), "main", 0), binding.Invalid, "is not cached")
		if err := d.NewPipeline(t.Context(), 1, fine, "main", 0); err != nil {
			t.Fatal(err)
		}
	}
}

// The library panics alike when a submission finds the device lost.
func TestAPanicInSubmitLosesTheDeviceForGood(t *testing.T) {
	d := open(t)
	if err := run(t, d, func(c *binding.Commands) { c.NewBuffer(1, binding.CopyDst, 16) }); err != nil {
		t.Fatal(err)
	}
	expect(t, run(t, d, func(c *binding.Commands) {
		c.NewBuffer(2, binding.CopyDst|binding.MapRead, 16)
		c.Map(2, binding.MapRead, 16)
		c.Clear(2, 0, 16)
		c.Submit()
	}), binding.DeviceLost, "still mapped")
	expect(t, run(t, d, (*binding.Commands).Fence), binding.DeviceLost, "still mapped")
	if err := run(t, open(t), (*binding.Commands).Fence); err != nil {
		t.Fatal("a new device: ", err)
	}
}

func TestMistakesOnWhichTheLibraryWouldPanicAreErrors(t *testing.T) {
	d := open(t)
	expect(t, run(t, d, func(c *binding.Commands) {
		c.NewBuffer(1, binding.Storage, 16)
		c.NewLayout(2, []binding.Slot{{Type: binding.StorageBuffer}})
		c.NewGroup(3, 2, []binding.Entry{{Object: 1}})
	}), binding.Invalid, "empty")
	expect(t, run(t, d, func(c *binding.Commands) {
		c.Clear(99, 0, 16)
		c.Submit()
	}), binding.Invalid, "could not be created")
	expect(t, run(t, d, func(c *binding.Commands) { c.NewView(4, binding.View{Texture: 1}) }), binding.Invalid, "empty")
	for _, step := range []func(c *binding.Commands){
		func(c *binding.Commands) { c.NewBuffer(5, binding.MapRead|binding.CopyDst, 32) },
		func(c *binding.Commands) { c.Map(5, binding.MapRead, 16) },
		func(c *binding.Commands) { c.Unmap(5) },
	} {
		if err := run(t, d, step); err != nil {
			t.Fatal(err)
		}
		expect(t, d.ReadMapped(5, 8, make([]byte, 16)), binding.Invalid, "not mapped")
	}
	if err := d.Lost(); err != nil {
		t.Fatal(err)
	}
}

func TestDevicesMayCloseInAnyOrder(t *testing.T) {
	devices := []binding.Device{open(t), open(t), open(t)}
	for _, i := range []int{1, 0, 2, 0, 1, 1, 2} {
		devices[i].Close()
		devices[i] = open(t)
		for _, d := range devices {
			if err := run(t, d, func(c *binding.Commands) {
				c.NewBuffer(1, binding.CopyDst, 16)
				c.Clear(1, 0, 16)
				c.Submit()
				c.Fence()
			}); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAnAbandonedCompileOutlivesItsLayoutAndItsDevice(t *testing.T) {
	d := open(t).(*device)
	long := "@group(0) @binding(0) var<storage, read_write> x: u32;\n@compute @workgroup_size(1) fn main() {" + strings.Repeat("x = x * x + 3u;\n", 3000) + "}"
	if err := run(t, d, func(c *binding.Commands) { c.NewLayout(2, []binding.Slot{{Type: binding.StorageBuffer}}) }); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := d.NewPipeline(ctx, 1, long, "main", 2); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if err := run(t, d, func(c *binding.Commands) { c.Release(2); c.Fence() }); err != nil {
		t.Fatal(err)
	}
	d.Close()
	for freed, deadline := false, time.Now().Add(time.Minute); !freed; time.Sleep(time.Millisecond) {
		d.mu.Lock()
		freed = d.c == nil
		d.mu.Unlock()
		if time.Now().After(deadline) {
			t.Fatal("the device was never freed")
		}
	}
}

func TestTheNameIsTheDevicesInEveryBuild(t *testing.T) {
	for _, info := range []wgpu.AdapterInfo{{Name: "0x2330", DriverDescription: "NVIDIA H100"}, {Name: "NVIDIA H100", DriverDescription: "580.65"}} {
		if got := deviceName(info); got != "NVIDIA H100" {
			t.Errorf("%+v gave %q", info, got)
		}
	}
}
