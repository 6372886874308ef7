//go:build !js

package suites

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// validate hands the program to the driver with no rewriting for a launch. A
// driver takes only what is within its limits, so the rest is left to the browser's test.
func validate(ctx context.Context, dev *compute.Device, p *shaders.Program) error {
	limits, size := dev.Info().Limits, p.Module.LocalSize
	if size[0]*size[1]*size[2] > limits.GroupInvocations || p.SharedBytes > limits.SharedBytes || storageBuffers(p) > limits.StorageBuffers {
		return nil
	}
	formats := map[int]tree.Format{}
	for i, r := range p.Resources {
		if r.Kind == resource.Image && r.Format == tree.NoFormat {
			formats[i] = r.DefaultFormat()
		}
	}
	p, err := p.Variant(shaders.VariantOptions{Formats: formats})
	if err != nil {
		return err
	}
	return bridge.Kit.InOrder(ctx, dev, func(d driver.Device, _ bridge.Memory) error {
		k, err := d.NewKernel(ctx, driver.KernelDesc{Program: p})
		if err == nil {
			k.Release()
		}
		return err
	})
}

func storageBuffers(p *shaders.Program) (n int) {
	for _, r := range p.Resources {
		if r.Used && r.Kind == resource.Storage {
			n++
		}
	}
	return n
}
