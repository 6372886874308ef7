// Package device fulfils the contract of package driver on Vulkan.
//
// A device has one queue. Each Submit records one command buffer, in a batch that owns all
// that the recording needs and is used again afterwards. Images stay in the general layout.
package device

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// An instance that has found a device serves the process from then on: making one loads every
// driver, and destroying one unloads them under any other library that uses them.
var shared struct {
	sync.Mutex
	instance *instance
}

type instance struct{ fn *vk.Session }

// Adapters lists the devices of Vulkan 1.1 and later that can compute.
func Adapters(ctx context.Context) ([]driver.Adapter, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	shared.Lock()
	defer shared.Unlock()
	if shared.instance != nil {
		return shared.instance.adapters()
	}
	session, err := vk.NewInstance()
	if err != nil {
		return nil, err
	}
	in := &instance{session}
	found, err := in.adapters()
	if err != nil {
		session.Close()
		return nil, err
	}
	shared.instance = in
	return found, nil
}

func (in *instance) adapters() (found []driver.Adapter, err error) {
	handles, r := vk.List[vk.Handle](in.fn.EnumeratePhysicalDevices, vk.N(in.fn.Handle))
	if r != vk.Success {
		return nil, vk.NoDriver(fmt.Errorf("no Vulkan driver has a device (%v)", r))
	}
	if len(handles) == 0 {
		return nil, vk.NoDriver(errors.New("no Vulkan driver has a device"))
	}
	var refusals []error
	for _, handle := range handles {
		if a, err := in.describe(handle); err != nil {
			refusals = append(refusals, err)
		} else {
			found = append(found, a)
		}
	}
	if len(found) == 0 {
		return nil, errors.Join(refusals...)
	}
	return found, nil
}

// An adapter is a physical device. It does not change once it is described.
type adapter struct {
	in     *instance
	handle vk.Handle
	info   driver.Info

	properties vk.PhysicalDeviceProperties
	memory     vk.PhysicalDeviceMemoryProperties
	family     uint32 // of the queue
	timerBits  uint32
	formats    map[uint32]uint32 // the features of each usable format
	abilities
}

// Info implements driver.Adapter.
func (a *adapter) Info() driver.Info { return a.info }
