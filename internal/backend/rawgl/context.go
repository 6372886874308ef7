//go:build cgo && !darwin

package rawgl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// A Context is an OpenGL 4.3 core context of its own. It is safe for
// concurrent use.
type Context struct{ device rawDevice }

type rawDevice interface {
	driver.Device
	WithContext(f func()) error
}

// Open makes a context on the device that the selector "gl:index" names. The
// program must import backend_gl.
func Open(ctx context.Context, index int) (*Context, error) { return open(ctx, index, false) }

// OpenPlain is Open without robust access, as most applications make their contexts.
func OpenPlain(ctx context.Context, index int) (*Context, error) { return open(ctx, index, true) }

func open(ctx context.Context, index int, plain bool) (*Context, error) {
	backends := driver.Backends()
	i := slices.IndexFunc(backends, func(b driver.Backend) bool { return b.Name() == "gl" })
	if i < 0 {
		return nil, errors.New("the program does not import backend_gl")
	}
	backend := backends[i]
	adapters, err := backend.Adapters(ctx)
	if err != nil {
		return nil, err
	}
	if index >= len(adapters) {
		return nil, fmt.Errorf("there is no device gl:%d", index)
	}
	device, err := adapters[index].Open(ctx, driver.Config{Plain: plain, Log: func(int, string) {}, Lost: func(error) {}})
	if err != nil {
		return nil, err
	}
	raw, ok := device.(rawDevice)
	if !ok {
		return nil, fmt.Errorf("the gl backend has been replaced by %T", backend)
	}
	return &Context{raw}, nil
}

// Do runs f, which may call go-gl, on the context's thread. It returns the
// OpenGL error that the calls raised, if any.
func (c *Context) Do(f func()) error { return c.device.WithContext(f) }

// Close frees the context and all its objects.
func (c *Context) Close() error { return c.device.Close() }
