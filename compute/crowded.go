package compute

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/arrange"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxStorageBuffers is how many a shader may have on any device.
const maxStorageBuffers = 32

// fewestBuffers returns how many storage buffers the shader binds if as many as can share one.
func (p *program) fewestBuffers() int {
	n := p.storageBuffers()
	if !p.device.info.Interprets {
		n -= max(p.count(resource.Storage)-1, 0)
	}
	if p.guarded() {
		n++
	}
	return n
}

// buildFirst builds the variant for small buffers that are whole and apart, and so finds how many
// blocks must share bindings. Only then is it known which images WebGPU keeps in buffers, and whether shared memory needs one.
func (p *program) buildFirst(ctx context.Context) (err error) {
	info := &p.device.info
	p.buffers = arrange.Shader{Program: p.Program, Info: info, Contents: sync.OnceValue(func() (list []shape.Contents) {
		for i := range p.Resources {
			list = append(list, shape.ContentsOf(p.Module, p.Resources[i].Var))
		}
		return list
	})}
	key := variantKey{formats: p.formats(func(i int) tree.Format { return p.Resources[i].DefaultFormat() })}
	images := p.count(resource.Image)
	least := -p.shape.Spare - images
	if info.Quirks.Has(quirk.FourthUniform) { // with the kit's own
		least += max(p.count(resource.Uniform, resource.Push, resource.Loose)-2, 0)
	}
	most := min(least+images+1, p.count(resource.Storage)-1)
	for p.buffers.Excess = max(min(least, most), 0); ; p.buffers.Excess++ {
		if key.pooling, err = p.firstPooling(ctx); err != nil {
			return err
		}
		if p.first, err = p.variant(ctx, key); !errors.Is(err, ErrLimit) || p.buffers.Excess >= most {
			break
		}
	}
	if err == nil && key.pooling != "" {
		r := diag.Reporter{Files: p.Module.Files}
		first := slices.IndexFunc(p.Resources, func(r resource.Resource) bool { return r.Used && r.Kind == resource.Storage })
		r.Warnf(p.Resources[first].Var.At, "the device binds %d storage buffers, which is %d too few, so each run copies the smallest ones into one and back; "+
			"merge some blocks to spare that", info.Limits.StorageBuffers, p.buffers.Excess)
		p.first.Warnings = slices.Concat(p.first.Warnings, r.Warnings)
	}
	return err
}

func (p *program) firstPooling(ctx context.Context) (shape.Pooling, error) {
	if p.buffers.Excess <= 0 {
		return "", nil
	}
	slots := p.params.Slots()
	for i := range slots {
		if r := &p.Resources[i]; r.Kind == resource.Storage {
			slots[i].Buffer = p.device.transfers.Whole(&alloc.Memory{Size: int64(r.MinBinding()), Capacity: math.MaxInt64})
		}
	}
	var plan arrange.Plan
	err := plan.Make(ctx, &p.buffers, slots, nil, nil)
	return shape.Pooling(plan.Pooling), err
}
