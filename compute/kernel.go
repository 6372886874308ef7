package compute

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Kernel is a compiled shader. One that is dropped without Close is freed by the
// garbage collector.
type Kernel struct {
	state *kernelState
	spare atomic.Pointer[Call] // has no arguments, and saves the next Launch from making one
}

// kernelState is apart from Kernel so that a cleanup can hold it.
type kernelState struct {
	*program
	object queue.Object // every run uses it, so that none is queued once it is closed
}

// Args are a kernel's arguments. A name is that of a block, its instance or one of
// its members, of a plain uniform, image or sampler, or a binding: "ssbo:0",
// "ubo:1", "image:0", "sampler:2", "texture:3", "atomic:0", or with a descriptor
// set "ssbo:1.0". A part of a uniform is named as in GLSL: "lights[1].color".
//
// A buffer block takes a *Buffer. A uniform block takes a *Buffer, a Go struct with
// fields of its members' names, its raw []byte, or its members one by one. A
// uniform takes Go numbers and bools, or arrays, slices and structs of them,
// matrices by column and with no padding. An image or texture takes an *Image,
// and a separate sampler a Sampler.
type Args map[string]any

func newKernel(p *program) *Kernel {
	k := &Kernel{state: &kernelState{p, queue.Object{Owner: kernelName(p.Name)}}}
	runtime.AddCleanup(k, (*kernelState).close, k.state)
	return k
}

type kernelName string

func (n kernelName) String() string { return "the kernel " + string(n) }

func (k *kernelState) close() {
	if k.device.queue.Shut(&k.object) {
		k.device.programs.Drop(k.key, k.program)
	}
}

func (k *Kernel) check() error {
	if k == nil || k.state == nil {
		return errorf(ErrInvalid, "there is no kernel; make one with Compile")
	}
	return nil
}

// Close ends the kernel and its bound calls. Queued runs go on. Closing again does nothing.
func (k *Kernel) Close() error {
	if k.check() == nil {
		k.state.close()
	}
	return nil
}

// Device returns the device that the kernel was compiled for.
func (k *Kernel) Device() *Device {
	if k.check() != nil {
		return nil
	}
	return k.state.device
}

// String names the kernel and its arguments.
func (k *Kernel) String() string {
	if k.check() != nil {
		return "no kernel"
	}
	return "kernel " + k.state.Name + " (" + k.state.params.List() + ")"
}

// Program returns the checked shader, with its resources and their layouts. It
// must not be changed.
func (k *Kernel) Program() *shaders.Program {
	if k.check() != nil {
		return nil
	}
	return k.state.Program
}

// Param is what the name of an argument stands for.
type Param struct {
	Resource *resource.Resource
	// Value is the type of the uniform that the name picks out of a uniform block.
	// It is nil when the name stands for the whole resource.
	Value *layout.Type
	// Image is the kind of image to bind, if the resource is an image or a texture.
	Image ImageKind
}

// Param looks up the name of an argument, as Args describes them.
func (k *Kernel) Param(name string) (Param, error) {
	if err := k.check(); err != nil {
		return Param{}, err
	}
	t, err := k.state.params.Find(name)
	if err != nil {
		return Param{}, err
	}
	r := &k.state.Resources[t.Resources[0]]
	return Param{Resource: r, Value: t.Value, Image: imageKindFor(r.Type)}, nil
}

// GroupSize returns the shader's local_size.
func (k *Kernel) GroupSize() [3]int {
	if k.check() != nil {
		return [3]int{}
	}
	return k.state.Module.LocalSize
}

// Code returns the text that the driver was given, or "" on a device that runs
// the checked shader itself. For SPIR-V it is the same program in the manner of GLSL.
func (k *Kernel) Code() string {
	if k.check() != nil {
		return ""
	}
	if code := k.state.first.kernel.Code(); code != nil {
		return code.Text
	}
	return ""
}

// Warnings returns the compiler's warnings.
func (k *Kernel) Warnings() diag.List {
	if k.check() != nil {
		return nil
	}
	return k.state.record.Warnings()
}

// Run queues exactly n invocations. gl_NumWorkGroups reads ⌈n / local_size⌉. A
// shader whose invocations cooperate, or whose loop steps by that, needs whole groups.
func (k *Kernel) Run(n int, args Args) error { return k.Launch(Count(n, 1, 1), args) }

// Run2D queues exactly x by y invocations.
func (k *Kernel) Run2D(x, y int, args Args) error { return k.Launch(Count(x, y, 1), args) }

// Run3D queues exactly x by y by z invocations.
func (k *Kernel) Run3D(x, y, z int, args Args) error { return k.Launch(Count(x, y, z), args) }

// RunGroups queues x by y by z whole workgroups.
func (k *Kernel) RunGroups(x, y, z int, args Args) error { return k.Launch(Groups(x, y, z), args) }

// Launch queues the invocations of a grid.
func (k *Kernel) Launch(grid Grid, args Args) error {
	return k.LaunchContext(context.Background(), grid, args)
}

// Start is Launch with an event, which gives the launch's outcome and GPU time.
func (k *Kernel) Start(grid Grid, args Args) (*Event, error) {
	c, err := k.Bind(args)
	if err != nil {
		return nil, err
	}
	return c.Start(grid)
}

// RunSliced is Call.RunSliced with arguments.
func (k *Kernel) RunSliced(ctx context.Context, grid Grid, args Args, progress func(done, total int64)) error {
	c, err := k.Bind(args)
	if err != nil {
		return err
	}
	return c.RunSliced(ctx, grid, progress)
}
