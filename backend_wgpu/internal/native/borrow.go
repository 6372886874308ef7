//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

// #include "native.h"
import "C"

import (
	"context"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
)

// The Go package hides its handles. An instance, an adapter or a device is its
// handle alone, and a buffer or a texture is this.
type ownedHandle struct{ device, ref C.handle }

// These fail to compile if those types change their size.
var (
	_ [unsafe.Sizeof(wgpu.Instance{})]byte = [unsafe.Sizeof(C.handle(nil))]byte{}
	_ [unsafe.Sizeof(wgpu.Adapter{})]byte  = [unsafe.Sizeof(C.handle(nil))]byte{}
	_ [unsafe.Sizeof(wgpu.Device{})]byte   = [unsafe.Sizeof(C.handle(nil))]byte{}
	_ [unsafe.Sizeof(wgpu.Texture{})]byte  = [unsafe.Sizeof(ownedHandle{})]byte{}
	_ [unsafe.Sizeof(wgpu.Buffer{})]byte   = [unsafe.Sizeof(ownedHandle{})]byte{}
)

// Borrow returns an adapter that opens as an application's device, which was
// requested from a. Closing it leaves the device to the application.
func Borrow(a *wgpu.Adapter, d *wgpu.Device) binding.Adapter {
	caps := describe(a, 0)
	most := caps.Limits.BufferSize
	caps.Limits, caps.Features = usable(limits(d.GetLimits().Limits), caps.Hardware.Quirks), featureNames(d.HasFeature)
	caps.Limits.BufferSize = min(caps.Limits.BufferSize, most)
	return borrowed{*(*C.handle)(unsafe.Pointer(d)), caps}
}

type borrowed struct {
	device C.handle
	caps   *binding.Caps
}

func (b borrowed) Caps() *binding.Caps { return b.caps }

func (b borrowed) Open(context.Context, binding.Events) (binding.Device, error) {
	return attach(b.device, nil, nil, b.caps)
}

// Import gives an application's buffer an id, and keeps it alive until that is released.
func Import(to binding.Device, id binding.ID, b *wgpu.Buffer) error {
	d, handles := to.(*device), (*ownedHandle)(unsafe.Pointer(b))
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.lost != nil:
		return d.lost
	case handles.device != d.c.device:
		return &binding.Error{Fault: binding.Invalid, Message: "its device differs"}
	}
	C.tandem_put_buffer(d.c, C.u32(id), handles.ref)
	return nil
}

// ExportBuffer returns a new reference to a buffer, which the caller releases.
func ExportBuffer(from binding.Device, id binding.ID) (*wgpu.Buffer, error) {
	handles, err := from.(*device).export(id, func(ref C.handle) { C.wgpuBufferReference(ref) })
	return (*wgpu.Buffer)(handles), err
}

// ExportTexture is ExportBuffer for a texture.
func ExportTexture(from binding.Device, id binding.ID) (*wgpu.Texture, error) {
	handles, err := from.(*device).export(id, func(ref C.handle) { C.wgpuTextureReference(ref) })
	return (*wgpu.Texture)(handles), err
}

func (d *device) export(id binding.ID, retain func(C.handle)) (unsafe.Pointer, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil {
		return nil, d.lost
	}
	handles := &ownedHandle{d.c.device, C.tandem_get(d.c, C.u32(id))}
	retain(handles.ref)
	return unsafe.Pointer(handles), nil
}
