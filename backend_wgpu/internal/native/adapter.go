//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

/*
#include <stdlib.h>
#include "native.h"

static void skip_device_selection_layer(void) {
#ifdef __linux__
	setenv("NODEVICE_SELECT", "1", 0);
#endif
}
*/
import "C"

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/internal/backend/hardware"
)

func init() {
	// This happens in init because setenv is unsafe once drivers have threads, and
	// in C so that child processes do not inherit it.
	if hardware.SkipDeviceSelection() {
		C.skip_device_selection_layer()
	}
}

// NewInstance makes an instance without wgpu's OpenGL backend, which would list
// each GPU again and take the calling thread's EGL context away. The Go package
// cannot: given any options it passes uninitialised memory, and aborts at random.
func NewInstance() *wgpu.Instance {
	instance := C.tandem_instance()
	return (*wgpu.Instance)(unsafe.Pointer(&instance))
}

// lister serves to list adapters. It lasts as long as the process and so keeps
// the drivers loaded: loading is slow, and they leak when unloaded.
var lister = sync.OnceValue(func() *wgpu.Instance {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	return NewInstance()
})

// loading serialises the making of instances and devices, in which drivers
// set up their global state.
var loading sync.Mutex

// Adapters lists the machine's GPUs afresh.
func Adapters(context.Context) ([]binding.Adapter, error) {
	if err := checkLink(); err != nil {
		return nil, err
	}
	loading.Lock()
	defer loading.Unlock()
	var list []binding.Adapter
	seen := map[wgpu.AdapterInfo]int{}
	for _, ref := range lister().EnumerateAdapters(nil) {
		model := ref.GetInfo()
		list = append(list, &adapter{model, seen[model], describe(ref, seen[model])})
		seen[model]++
		ref.Release()
	}
	if len(list) == 0 {
		return nil, errors.New(noDriver())
	}
	return list, nil
}

func noDriver() string {
	switch runtime.GOOS {
	case "darwin":
		return "no Metal device was found; this machine or virtual machine has no GPU that macOS supports"
	case "windows":
		return "no Vulkan or Direct3D 12 device was found; install the GPU's driver"
	}
	return "no Vulkan device was found; install the Vulkan loader and the GPU's driver " +
		"(on Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers, which includes a software device)"
}

// adapter is the nth GPU of a model.
type adapter struct {
	model wgpu.AdapterInfo
	nth   int
	caps  *binding.Caps
}

func (a *adapter) Caps() *binding.Caps { return a.caps }

// Open gives each device an instance of its own. An instance numbers devices
// and queues separately, and panics in every submission once closing devices
// has put the two out of step.
func (a *adapter) Open(context.Context, binding.Events) (binding.Device, error) {
	loading.Lock()
	defer loading.Unlock()
	instance := NewInstance()
	defer instance.Release() // The device keeps what it needs.
	var twins []*wgpu.Adapter
	for _, ref := range instance.EnumerateAdapters(nil) {
		defer ref.Release()
		if ref.GetInfo() == a.model {
			twins = append(twins, ref)
		}
	}
	if a.nth >= len(twins) {
		return nil, errors.New("the device is gone; list the devices again")
	}
	return a.request(instance, twins[a.nth])
}

func (a *adapter) request(instance *wgpu.Instance, ref *wgpu.Adapter) (binding.Device, error) {
	adapter := *(*C.handle)(unsafe.Pointer(ref))
	var wanted []C.u32
	for _, f := range features {
		if ref.HasFeature(f.code) {
			wanted = append(wanted, C.u32(f.code))
		}
	}
	made := C.tandem_request(adapter, unsafe.SliceData(wanted), C.size_t(len(wanted)), C.u64(a.caps.Limits.BufferSize))
	if err := takeError(made.error); err != nil {
		return nil, err
	}
	return attach(made.ref, *(*C.handle)(unsafe.Pointer(instance)), adapter, a.caps)
}
