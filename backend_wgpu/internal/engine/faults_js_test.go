package engine

import (
	"context"
	"errors"
	"strings"
	"syscall/js"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/browser"
	"github.com/tandem-gpu/tandem/compute/driver"
)

func TestADestroyedDeviceIsLostAndReadsNothing(t *testing.T) {
	adapters, err := Backend(listAdapters).Adapters(t.Context())
	must(t, err)
	lost := make(chan error, 1)
	opened, err := adapters[0].Open(t.Context(), driver.Config{Log: func(int, string) {}, Lost: func(err error) { lost <- err }})
	must(t, err)
	d := opened.(*Device)
	b := newBuffer(t, d, 16)
	read := func() driver.Fence {
		f, err := d.Submit([]driver.Command{{Op: driver.OpRead, Src: b, Size: 16}})
		must(t, err)
		return f
	}
	finished := read()
	must(t, finished.Wait(t.Context()))
	underWay := read()

	d.gpu.(*browser.Device).Handle().Call("destroy")
	unaware := read()
	data := make([]byte, 16)
	for what, err := range map[string]error{
		"data that was mapped": finished.Data(0, 0, data),
		"work under way":       underWay.Wait(t.Context()),
		"later work":           unaware.Wait(t.Context()),
		"a large read":         d.Read(t.Context(), b, 0, data),
		"the callback":         <-lost,
	} {
		if !errors.Is(err, driver.ErrDeviceLost) {
			t.Errorf("%s: %v", what, err)
		}
	}
	underWay.Release()
	b.Release()
	must(t, d.Close())
	again := open(t)
	submit(t, again, []driver.Command{{Op: driver.OpRead, Src: newBuffer(t, again, 16), Size: 16}})
}

// hide makes a global object's property read as value until the test ends.
func hide(t *testing.T, object js.Value, name string, value any) {
	class := js.Global().Get("Object")
	old := class.Call("getOwnPropertyDescriptor", object, name)
	class.Call("defineProperty", object, name, map[string]any{"value": value, "configurable": true})
	t.Cleanup(func() {
		if object.Delete(name); old.Truthy() {
			class.Call("defineProperty", object, name, old)
		}
	})
}

func TestAPageWithoutWebGPUIsToldWhy(t *testing.T) {
	expect := func(words string) {
		t.Helper()
		if _, err := listAdapters(t.Context()); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	navigator := js.Global().Get("navigator")
	hide(t, navigator.Get("gpu"), "requestAdapter", js.Global().Get("Function").New("return Promise.resolve(null)"))
	expect("offers no adapter")
	hide(t, navigator, "gpu", js.Undefined())
	expect("has no WebGPU")
	hide(t, js.Global(), "isSecureContext", false)
	expect("secure context")
}

// Firefox notices that work has ended at a submission, or else on a slow timer, which this queue lacks.
func TestAWaitInFirefoxIsHurried(t *testing.T) {
	hide(t, js.Global().Get("navigator"), "userAgent", js.ValueOf("Firefox/153.0"))
	d := open(t)
	js.Global().Get("Function").New("queue", `let done;
		queue.onSubmittedWorkDone = () => new Promise((resolve) => done = resolve);
		queue.submit = () => done();`).Invoke(d.gpu.(*browser.Device).Handle().Get("queue"))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var c binding.Commands
	c.Fence()
	must(t, d.run(ctx, &c))
}
