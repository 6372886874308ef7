//go:build cgo && !darwin

package device

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/backend_gl/internal/thread"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/probe"
)

// Adapters lists the devices of the first window system that has any.
func Adapters(ctx context.Context) ([]driver.Adapter, error) {
	systems, err := glcontext.Systems()
	if err != nil {
		return nil, err
	}
	var reasons []string
	for _, system := range systems {
		adapters, err := adaptersOf(ctx, system)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case len(adapters) > 0:
			return adapters, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s: %v", system.Name, err))
	}
	return nil, errors.New(strings.Join(reasons, "\n"))
}

// adaptersOf returns the devices that work, and why the others do not.
func adaptersOf(ctx context.Context, system glcontext.System) (adapters []driver.Adapter, err error) {
	sources, err := system.Sources()
	for _, source := range sources {
		if ctx.Err() != nil {
			break
		}
		a, probeErr := listed(source)
		if err = errors.Join(err, probeErr); probeErr == nil {
			a.info = withMonitors(a.info, source)
			adapters = append(adapters, &a)
		}
	}
	return adapters, err
}

// probed holds the Adapter of each sourceKey. OpenGL describes a device only
// through a context, which is slow to make.
var probed sync.Map

type sourceKey struct {
	system string
	handle uintptr
}

func listed(source glcontext.Source) (Adapter, error) {
	key := sourceKey{source.System, source.Handle}
	if known, ok := probed.Load(key); ok {
		return known.(Adapter), nil
	}
	a, err := examine(source)
	if err == nil {
		probed.Store(key, a)
	}
	return a, err
}

// examine works on a thread of its own, to leave the caller's current context alone.
func examine(source glcontext.Source) (a Adapter, err error) {
	thread.Once(func() {
		var c *glcontext.Context
		if c, err = source.Open(); err == nil {
			defer c.Destroy()
			a, err = current(source, c)
		}
	})
	return a, err
}

// current returns the adapter behind the calling thread's context.
func current(source glcontext.Source, c *glcontext.Context) (Adapter, error) {
	info, err := describe(source, c)
	a := Adapter{source: source, info: info, gpus: make([]glcontext.UUID, 1)}
	if err == nil && slices.Contains(info.Extensions, "GL_EXT_memory_object") {
		const numDeviceUUIDs = 0x9596 // GL_NUM_DEVICE_UUIDS_EXT
		a.gpus = make([]glcontext.UUID, max(integer(numDeviceUUIDs), 1))
		for i := range a.gpus {
			a.gpus[i] = glcontext.DeviceUUID(i)
		}
	}
	return a, err
}

func withMonitors(info driver.Info, source glcontext.Source) driver.Info {
	if source.System == "GLFW" {
		info.Monitors = glcontext.Monitors()
	}
	return info
}

// Adapter is an OpenGL device that is not open.
type Adapter struct {
	source glcontext.Source
	info   driver.Info
	gpus   []glcontext.UUID // several if they are linked, as by SLI; zeros if unknown
	shared bool             // its contexts share an application's objects
}

// Info implements driver.Adapter.
func (a *Adapter) Info() driver.Info {
	info := a.info
	info.Extensions, info.VectorWidths = slices.Clone(info.Extensions), maps.Clone(info.VectorWidths)
	return info
}

// Open implements driver.Adapter.
func (a *Adapter) Open(ctx context.Context, config driver.Config) (driver.Device, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	d, err := open(a.source, config)
	if err != nil {
		return nil, err
	}
	d.info.Index, d.shared = a.info.Index, a.shared
	if err := probe.Settle(ctx, d, &d.info); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}
