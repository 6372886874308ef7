//go:build js && wasm

package browser

import (
	"context"
	"errors"
	"strings"
	"syscall/js"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
)

// Adapters lists the adapters that the browser offers: its fastest and, if that
// is another, its most frugal.
func Adapters(ctx context.Context) ([]binding.Adapter, error) {
	if err := usable(); err != nil {
		return nil, err
	}
	var list []binding.Adapter
	for _, preference := range []string{"high-performance", "low-power"} {
		a := &adapter{preference: preference}
		found, err := a.request(ctx)
		if err != nil {
			if len(list) > 0 && ctx.Err() == nil {
				break
			}
			return nil, err
		}
		a.caps = describe(found, found.Get("info"))
		if len(list) == 0 || list[0].Caps().Hardware.Name != a.caps.Hardware.Name {
			list = append(list, a)
		}
	}
	return list, nil
}

// usable says why this page cannot have WebGPU.
func usable() error {
	if navigator := js.Global().Get("navigator"); navigator.Truthy() && navigator.Get("gpu").Truthy() {
		_, err := attachFunction()
		return err
	}
	if js.Global().Get("isSecureContext").Equal(js.ValueOf(false)) {
		return errors.New("this page is not in a secure context, so the browser hides WebGPU; serve it over https, or from localhost")
	}
	return errors.New("this browser has no WebGPU (there is no navigator.gpu); use one that has, such as a current Chrome, Edge, Firefox or Safari")
}

type adapter struct {
	preference string
	caps       *binding.Caps
}

func (a *adapter) Caps() *binding.Caps { return a.caps }

// request asks for the adapter anew, since each one gives a single device.
func (a *adapter) request(ctx context.Context) (js.Value, error) {
	found, err := await(ctx, func() js.Value {
		return js.Global().Get("navigator").Get("gpu").Call("requestAdapter", map[string]any{"powerPreference": a.preference})
	}, func(js.Value) {})
	if err == nil && !found.Truthy() {
		err = errors.New("this browser has WebGPU but offers no adapter; turn on hardware acceleration or update the GPU's driver " +
			"(Chromium explains at chrome://gpu, and has a software adapter under --enable-unsafe-webgpu)")
	}
	return found, err
}

func (a *adapter) Open(ctx context.Context, events binding.Events) (binding.Device, error) {
	found, err := a.request(ctx)
	if err != nil {
		return nil, err
	}
	limits := plainValues(found.Get("limits"))
	gpu, err := await(ctx, func() js.Value {
		return found.Call("requestDevice", map[string]any{"requiredFeatures": found.Get("features"), "requiredLimits": limits})
	}, func(late js.Value) { late.Call("destroy") })
	if err != nil {
		return nil, err
	}
	return attach(gpu, describe(gpu, found.Get("info")), events, true)
}

// Borrow returns an adapter that opens as an application's GPUDevice. Closing it
// leaves the device to the application.
func Borrow(device js.Value) binding.Adapter {
	return borrowed{device, describe(device, device.Get("adapterInfo"))}
}

type borrowed struct {
	device js.Value
	caps   *binding.Caps
}

func (b borrowed) Caps() *binding.Caps { return b.caps }

func (b borrowed) Open(_ context.Context, events binding.Events) (binding.Device, error) {
	return attach(b.device, b.caps, events, false)
}

func stringsOf(iterable js.Value) []string {
	return strings.Fields(js.Global().Get("Array").Call("from", iterable).Call("join", " ").String())
}

// describe reads a GPUAdapter or a GPUDevice, and its GPUAdapterInfo.
func describe(gpu, info js.Value) *binding.Caps {
	var language []string
	if set := js.Global().Get("navigator").Get("gpu").Get("wgslLanguageFeatures"); set.Truthy() {
		language = stringsOf(set)
	}
	return Describe(Facts{
		Language:  language,
		UserAgent: js.Global().Get("navigator").Get("userAgent").String(),
		Features:  stringsOf(gpu.Get("features")),
		Limits:    plainValues(gpu.Get("limits")),
		Info:      plainValues(info),
	})
}

// plainValues copies an object's numbers, strings and booleans. WebGPU's are
// getters on the prototype.
func plainValues(v js.Value) map[string]any {
	values, object := map[string]any{}, js.Global().Get("Object")
	if !v.Truthy() {
		return values
	}
	for _, name := range stringsOf(object.Call("keys", object.Call("getPrototypeOf", v))) {
		switch value := v.Get(name); value.Type() {
		case js.TypeNumber:
			values[name] = value.Float()
		case js.TypeString:
			values[name] = value.String()
		case js.TypeBoolean:
			values[name] = value.Bool()
		}
	}
	return values
}
