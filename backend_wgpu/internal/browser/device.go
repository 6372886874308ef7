//go:build js && wasm

package browser

import (
	"context"
	"errors"
	"sync"
	"syscall/js"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/internal/raw"
)

// Device is a GPUDevice behind replay.js.
type Device struct {
	Calls
	caps  *binding.Caps
	owned bool

	script, data, commands js.Value
	report                 js.Func

	calling sync.Mutex // keeps a key and the calls that use it together
}

func attach(gpu js.Value, caps *binding.Caps, events binding.Events, owned bool) (binding.Device, error) {
	function, err := attachFunction()
	if err != nil {
		return nil, err
	}
	d := &Device{Calls: Calls{Events: events}, caps: caps, owned: owned}
	d.report = js.FuncOf(func(_ js.Value, args []js.Value) any {
		fault, message := binding.Fault(args[1].Int()), ""
		if fault != 0 {
			message = args[2].String()
		}
		d.Report(args[0].Int(), fault, message)
		return nil
	})
	d.script = function.Invoke(gpu, d.report)
	d.data, d.commands = d.script.Get("data"), d.script.Get("commands")
	return d, nil
}

// Caps describes the device.
func (d *Device) Caps() *binding.Caps { return d.caps }

// Run replays the commands.
func (d *Device) Run(c *binding.Commands, data []byte, r *binding.Result) {
	commands := raw.Bytes(c.Words())
	d.calling.Lock()
	defer d.calling.Unlock()
	if !d.Expect(r) {
		return
	}
	if len(data) > 0 {
		js.CopyBytesToJS(d.data, data)
	}
	js.CopyBytesToJS(d.commands, commands)
}

// NewPipeline compiles WGSL.
func (d *Device) NewPipeline(ctx context.Context, id binding.ID, wgsl, entry string, layout binding.ID) error {
	r := new(binding.Result)
	d.calling.Lock()
	if d.Expect(r) {
		d.script.Call("pipeline", uint32(id), wgsl, entry, uint32(layout))
	}
	d.calling.Unlock()
	return d.Wait(ctx, r)
}

// Mapped always fails: a browser maps buffers outside WebAssembly's memory.
func (d *Device) Mapped(binding.ID, int) ([]byte, error) { return nil, errors.ErrUnsupported }

// ReadMapped copies from a mapped buffer.
func (d *Device) ReadMapped(buffer binding.ID, offset int, dst []byte) error {
	if err := d.Lost(); err != nil {
		return err
	}
	memory, err := try(func() js.Value { return d.script.Call("mapped", uint32(buffer), offset) })
	if err != nil || !memory.Truthy() || js.CopyBytesToGo(dst, memory) != len(dst) {
		return ErrUnmapped
	}
	return nil
}

// Handle returns the GPUDevice.
func (d *Device) Handle() js.Value { return d.script.Get("device") }

// Object returns the JavaScript object that has an id.
func (d *Device) Object(id binding.ID) js.Value { return d.script.Get("objects").Index(int(id)) }

// Import gives an application's buffer an id. Releasing that leaves the buffer as it is.
func (d *Device) Import(id binding.ID, buffer js.Value) { d.script.Call("borrow", uint32(id), buffer) }

// Close releases every object, and destroys the device unless it is an application's.
func (d *Device) Close() {
	d.Lose(binding.ErrClosed)
	d.script.Call("close", d.owned)
	d.report.Release()
}
