//go:build cgo && !darwin

package device

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// The functions of this file serve package interop. They run on the
// application's thread, and change none of its context's state.

// Shared returns the adapter for contexts that share an application's objects.
func Shared(ctx context.Context, source glcontext.Source) (*Adapter, error) {
	a, err := examine(source)
	if err != nil {
		return nil, err
	}
	a.info.Index, a.shared = a.identify(ctx)[0].Index, true
	return &a, nil
}

// IsShared reports whether the device was opened from Shared.
func (d *Device) IsShared() bool { return d.shared }

// ErrNoContext says that a call needs the application's context.
var ErrNoContext = errors.New("no OpenGL context is current on this thread; " +
	"call runtime.LockOSThread and make your context current first")

func requireContext() error {
	if glcontext.LoadFunctions() != nil || gl.GetString(gl.VERSION) == nil {
		return ErrNoContext
	}
	return nil
}

// Behind describes each GPU behind the calling thread's context.
func Behind(ctx context.Context) ([]driver.Info, error) {
	if err := requireContext(); err != nil {
		return nil, err
	}
	a, err := current(glcontext.Source{System: "application"}, &glcontext.Context{})
	if err != nil {
		return nil, err
	}
	return a.identify(ctx), ctx.Err()
}

// identify describes each of a's GPUs with its index among Adapters, or -1.
func (a *Adapter) identify(ctx context.Context) []driver.Info {
	// GLFW is the application's, so it is not asked. It would list one device.
	var known []driver.Adapter
	if systems, err := glcontext.Systems(); err == nil && systems[0].Name == "EGL" {
		known, _ = adaptersOf(ctx, systems[0]) // with none, Adapters turns to GLFW too
	}
	list := make([]driver.Info, len(a.gpus))
	for i, gpu := range a.gpus {
		index := slices.IndexFunc(known, func(k driver.Adapter) bool {
			return k.(*Adapter).info.Name == a.info.Name && slices.Contains(k.(*Adapter).gpus, gpu)
		})
		switch list[i] = a.Info(); {
		case index >= 0:
			list[i] = known[index].Info()
		case len(known) == 0:
			index = 0
		}
		list[i].Backend, list[i].Index = "gl", index
	}
	return list
}

// ErrNotShared says that the application's context cannot see the device's objects.
var ErrNotShared = errors.New("the current OpenGL context does not share objects with the device; " +
	"open the device with interop.Open or interop.OpenCurrent")

// FollowApplication makes the device's later work wait for the calls that the
// calling thread's context has made.
func (d *Device) FollowApplication(ctx context.Context) error {
	if err := requireContext(); err != nil {
		return err
	}
	fence := flushedFence()
	err := d.await(ctx, func() error { return d.follow(fence) })
	// If the thread has not come to the fence yet, it must still find it.
	if ctx.Err() == nil || !d.thread.Go(func() { deleteFence(fence) }) {
		gl.DeleteSync(fence) // takes effect once nothing waits for it
	}
	return err
}

// LeadApplication makes the later calls of the calling thread's context wait
// for the work submitted to the device.
func (d *Device) LeadApplication(ctx context.Context) error {
	if err := requireContext(); err != nil {
		return err
	}
	var fence uintptr
	defer d.thread.Go(func() { deleteFence(fence) })
	err := d.await(ctx, func() error {
		gl.MemoryBarrier(gl.ALL_BARRIER_BITS) // the application may use the results in any way
		fence = flushedFence()
		return d.check("handing objects to the application")
	})
	if err != nil {
		return err
	}
	return d.follow(fence)
}

func deleteFence(fence uintptr) {
	if gl.IsSync(fence) {
		gl.DeleteSync(fence)
	}
}

// flushedFence returns a fence that another context can wait for.
func flushedFence() uintptr {
	fence := gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
	gl.Flush()
	return fence
}

// follow makes the calling thread's context wait for another's fence.
func (d *Device) follow(fence uintptr) error {
	switch {
	case !gl.IsSync(fence):
		return ErrNotShared
	case d.info.Type == driver.CPU:
		// A software driver has no queue to hold back, and may ignore glWaitSync.
		gl.ClientWaitSync(fence, 0, math.MaxInt64)
	default:
		gl.WaitSync(fence, 0, gl.TIMEOUT_IGNORED)
	}
	return nil
}

// BufferName returns the OpenGL name of one of this backend's buffers.
func BufferName(b driver.Buffer) uint32 { return b.(*buffer).id }

// TextureName returns the OpenGL target and name of one of this backend's images.
func TextureName(m driver.Image) (target, name uint32) { return m.(*image).target, m.(*image).id }
