// Package driver is the contract between package compute and its backends, and
// the registry in which backends announce themselves. Programs do not use it.
// It is unstable: any release may change it.
//
// Package compute validates every size, binding, limit and lifetime, gathers
// commands in batches and tracks what failed. A backend runs what it is given and
// reports only what could not be foreseen.
package driver

import (
	"context"
	"errors"

	"github.com/tandem-gpu/tandem/shaders"
)

// Errors that a backend wraps, with the driver's own words and code names.
var (
	ErrOutOfMemory = errors.New("out of device memory")
	ErrDeviceLost  = errors.New("device lost")
	ErrLimit       = errors.New("past a limit of the device")
)

// Backend finds the devices of one API. It is safe for concurrent use.
type Backend interface {
	// Name is the word that selects the backend: "gl", "wgpu", "vk", "cpu".
	Name() string
	// Adapters looks afresh for devices, and keeps none open. If it finds none, the
	// error says why and what to install.
	Adapters(ctx context.Context) ([]Adapter, error)
}

// OnRequest is a Backend that is costly to look at, as it starts another program. Its
// devices are found only by a selector that names it.
type OnRequest interface {
	Backend
	OnRequest()
}

// Adapter is a device that is not open. It needs no release.
type Adapter interface {
	Info() Info
	// Open opens the device; each call gives a new one with its own queue.
	Open(ctx context.Context, config Config) (Device, error)
}

// Config is what a device is opened with.
type Config struct {
	// Mode is the word after the backend in a selector such as "cpu:check", and is
	// one of Info.Modes; or it is empty.
	Mode string
	// Plain asks for none of the API's optional checks. It is for a benchmark's baseline.
	Plain bool
	// Log takes the driver's messages; Level has the values of log/slog's levels.
	// Lost is called when the device is lost while no call could report it. Both
	// may be called from any goroutine, return quickly, and are never nil.
	Log  func(level int, message string)
	Lost func(err error)
}

// Device is an open device.
//
// Its methods, and Release of its buffers, images and kernels, are called one at
// a time, from any goroutine. They take effect in that order: each command sees
// all that earlier ones wrote. A method keeps no slice after it returns, except
// as Submit says. Once a device is lost, every method returns ErrDeviceLost
// promptly, and Release and Close still work.
//
// Offsets and sizes in buffers are multiples of 4, and sizes are never zero.
type Device interface {
	// Info describes the device, with the limits and features that it was opened with.
	Info() Info
	// NewBuffer makes a zeroed buffer that serves every use.
	NewBuffer(size int64) (Buffer, error)
	// NewImage makes a zeroed image that serves every use.
	NewImage(desc ImageDesc) (Image, error)
	// NewKernel writes the program in the device's language and builds it.
	NewKernel(ctx context.Context, desc KernelDesc) (Kernel, error)
	// Submit starts the commands and returns without waiting for them. They, and
	// all that they point to, stay unchanged until the Fence is released, and the
	// backend may fill in their results until Wait returns nil. An error means
	// that none of them can be relied on; one command's failure goes in its Err.
	Submit(commands []Command) (Fence, error)
	// Write is for data too large for a Command. It streams through bounded staging
	// memory, and returns once it no longer needs data. It may wait for earlier work.
	Write(ctx context.Context, dst Buffer, offset int64, data []byte) error
	// Read is Write's counterpart. It returns when data is filled, or ctx is done;
	// either way it does not touch data afterwards. The Fences of earlier work may
	// or may not be waited for meanwhile.
	Read(ctx context.Context, src Buffer, offset int64, data []byte) error
	// Close frees the device and all that it still owns, released or not, and stops
	// unfinished work if it can. No call is in progress, and none follows.
	Close() error
}

// Fence stands for one Submit. Fences are used in the order of their making, by
// one goroutine at a time, while another may be in a method of the Device.
type Fence interface {
	// Wait returns nil when the commands have ended and their results are filled
	// in. It returns ctx's error if that is done first, and may then be called
	// again. Any other error fails every command. It should notice the end of
	// short work within microseconds, and not hold a core during long work.
	Wait(ctx context.Context) error
	// Data copies into dst what command i, an OpRead, read from byte skip on. It is
	// called only after Wait returned nil.
	Data(i int, skip int, dst []byte) error
	// Release ends the use of the Fence. It is called once, after Wait returned for
	// any reason but its context. Fences left at Close are not released.
	Release()
}

// Abandoner is a Device that wants to know when a caller has given up waiting, so
// that it can stop work that would never end. Abandon may be called at any time,
// from any goroutine, and does not block.
type Abandoner interface{ Abandon() }

// Repeater is a Device that runs a Command's Again, if Repeats says so. Any other is
// given a Command for each run.
type Repeater interface{ Repeats() bool }

// Buffer is device memory. It is released only when no unfinished command uses it.
type Buffer interface{ Release() }

// Image is a texture. It is released only when no unfinished command uses it.
type Image interface{ Release() }

// KernelDesc is what a Kernel is built from.
type KernelDesc struct {
	// Program is within the device's limits and features, and each of its storage
	// images has a format.
	Program *shaders.Program
	// Binaries, if not nil, keeps what the driver compiled.
	Binaries BinaryCache
	// Plain asks for code with no workarounds and no checks of buffers, as Config.Plain does of the device.
	Plain bool
}

// BinaryCache stores drivers' binaries. A key holds all that the binary depends
// on: the driver's identity and the generated code. A backend that is given a
// binary which its driver refuses compiles afresh.
type BinaryCache interface {
	Get(key string) []byte // nil if there is none
	Put(key string, binary []byte)
}

// Kernel is a built program. It is released only when no unfinished command uses it.
type Kernel interface {
	// Code returns what the driver was given, or nil on a device that Interprets. It may be
	// called at any time.
	Code() *shaders.Code
	Release()
}
