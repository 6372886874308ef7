//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

// #include <stdlib.h>
// #include "native.h"
import "C"

import (
	"context"
	"strings"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
)

// NewPipeline compiles without mu, as that can take minutes. The library cannot stop
// it, so when ctx ends it goes on by itself and its result is thrown away.
func (d *device) NewPipeline(ctx context.Context, id binding.ID, wgsl, entry string, layout binding.ID) error {
	if strings.ContainsRune(wgsl+entry, 0) {
		return &binding.Error{Fault: binding.Invalid, Message: "the WGSL holds a NUL character"}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil {
		return d.lost
	}
	group := C.tandem_get(d.c, C.u32(layout))
	if d.borrowed { // its errors come through the device's one stack of scopes
		return d.keepPipeline(id, compile(d.c, wgsl, entry, group))
	}
	if group != nil {
		C.wgpuBindGroupLayoutReference(group)
	}
	d.compiles++
	result := make(chan C.tandem_made)
	d.compiler.Go(func() { d.compileApart(ctx, wgsl, entry, group, result) })
	d.mu.Unlock()
	select {
	case made := <-result:
		d.mu.Lock()
		return d.keepPipeline(id, made)
	case <-ctx.Done():
		d.mu.Lock()
		return ctx.Err()
	}
}

// compileApart gives up one of compiles, and a reference to group.
func (d *device) compileApart(ctx context.Context, wgsl, entry string, group C.handle, result chan<- C.tandem_made) {
	made := compile(d.c, wgsl, entry, group)
	select {
	case result <- made:
		made = C.tandem_made{}
	case <-ctx.Done():
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	C.free(unsafe.Pointer(made.error.message))
	if made.ref != nil {
		C.wgpuComputePipelineRelease(made.ref)
	}
	if group != nil {
		C.wgpuBindGroupLayoutRelease(group)
	}
	d.compiles--
	d.freeIfUnused()
}

func compile(c *C.tandem_device, wgsl, entry string, group C.handle) C.tandem_made {
	cWGSL, cEntry := C.CString(strings.ToValidUTF8(wgsl, "?")), C.CString(entry)
	defer C.free(unsafe.Pointer(cWGSL))
	defer C.free(unsafe.Pointer(cEntry))
	return C.tandem_pipeline(c, cWGSL, cEntry, group)
}

// keepPipeline gives what was compiled its id. The caller holds mu.
func (d *device) keepPipeline(id binding.ID, made C.tandem_made) error {
	C.tandem_put_pipeline(d.c, C.u32(id), made.ref)
	if made.error.fault == C.FAULT_PANIC {
		made.error.fault = C.FAULT_INVALID // The shader compiler holds none of the device's state.
	}
	return asError(d.note(made.error))
}
