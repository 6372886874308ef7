//go:build !js

package headless

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/engine"
	"github.com/tandem-gpu/tandem/compute/driver"
)

func init() { driver.Register(backend{adapters}) }

type backend struct{ engine.Backend }

func (backend) Name() string { return "browser" }

func (backend) OnRequest() {}

// An adapter can be described only by a running browser. That one is kept for a
// moment, since Open usually follows.
type adapter struct {
	caps  *binding.Caps
	spare atomic.Pointer[device]
}

const spareFor = 2 * time.Second

func adapters(ctx context.Context) ([]binding.Adapter, error) {
	d, err := start(ctx)
	if err != nil {
		return nil, err
	}
	a := &adapter{caps: d.caps}
	a.spare.Store(d)
	time.AfterFunc(spareFor, func() {
		if d := a.spare.Swap(nil); d != nil {
			d.Close()
		}
	})
	return []binding.Adapter{a}, nil
}

func (a *adapter) Caps() *binding.Caps { return a.caps }

func (a *adapter) Open(ctx context.Context, events binding.Events) (_ binding.Device, err error) {
	d := a.spare.Swap(nil)
	if d == nil {
		if d, err = start(ctx); err != nil {
			return nil, err
		}
	}
	d.Events = events
	go d.listen()
	return d, nil
}
