package engine

import (
	"context"
	"math"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Backend is the driver's backend over a binding's list of adapters.
type Backend func(context.Context) ([]binding.Adapter, error)

// Name returns the backend's selector.
func (Backend) Name() string { return "wgpu" }

// Adapters lists the devices.
func (list Backend) Adapters(ctx context.Context) ([]driver.Adapter, error) {
	found, err := list(ctx)
	adapters := make([]driver.Adapter, len(found))
	for i, a := range found {
		adapters[i] = Adapter{a}
	}
	return adapters, err
}

// Adapter is the driver's adapter over a binding's.
type Adapter struct{ GPU binding.Adapter }

// Info describes the device.
func (a Adapter) Info() driver.Info { return describe(a.GPU.Caps()) }

// Open opens the device.
func (a Adapter) Open(ctx context.Context, config driver.Config) (driver.Device, error) {
	gpu, err := a.GPU.Open(ctx, binding.Events{
		Lost: func(err error) { config.Lost(translate(err)) },
		Log:  config.Log,
	})
	if err != nil {
		return nil, translate(err)
	}
	d, err := New(ctx, gpu)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// describe adds what follows from WebGPU's features and limits to what the
// binding has learnt of the hardware.
func describe(caps *binding.Caps) driver.Info {
	info := caps.Hardware
	info.Language = driver.Version{Text: "WGSL"}
	info.Extensions = append(caps.Features[:len(caps.Features):len(caps.Features)], info.Extensions...)
	info.Available, info.CompilerAvailable, info.LittleEndian = driver.Yes, driver.Yes, driver.Yes
	info.Timers = caps.Has(binding.TimestampQuery)
	info.Queue.Profiling = info.Timers
	info.Images, info.Writable3D, info.Formats = true, true, availableFormats(caps)
	info.Limits = limits(&caps.Limits)
	if info.Quirks == (quirk.Set{}) {
		info.Quirks = quirk.Of(quirk.OtherAPI, info.Name, info.Driver)
	}
	info.Limits.LoopRounds = info.Quirks.LoopRounds()
	// The WGSL writer makes these from integer atomics on buffers.
	info.Features = tree.FeatureImageAtomics | tree.FeatureFloatAtomics
	if caps.Has(binding.ShaderF16) {
		info.Features |= tree.FeatureHalf
	}
	if caps.Has(binding.ShaderF64) && !info.Quirks.Has(quirk.FlushedDoubles) {
		info.Features |= tree.FeatureDouble
	}
	if caps.Has(binding.Subgroups) {
		info.Features, info.NoSubgroupBarrier = info.Features|tree.FeatureSubgroups, true
	}
	return info
}

func limits(l *binding.Limits) driver.Limits {
	n := func(v int64) int { return int(min(v, math.MaxInt32)) }
	buffer, groups := l.BufferSize&^3, n(l.GroupsPerDimension)
	return driver.Limits{
		GroupSize:        [3]int{n(l.GroupSize[0]), n(l.GroupSize[1]), n(l.GroupSize[2])},
		GroupInvocations: n(l.GroupInvocations),
		Groups:           [3]int{groups, groups, groups},
		SharedBytes:      n(l.SharedMemory),

		BufferBytes:  buffer,
		StorageBytes: min(l.StorageBindingSize&^3, buffer),
		UniformBytes: min(l.UniformBindingSize, buffer),

		StorageBuffers: n(l.StorageBuffers),
		UniformBuffers: n(l.UniformBuffers),
		SampledImages:  n(l.SampledTextures),
		StorageImages:  n(l.StorageTextures),
		Samplers:       n(l.Samplers),

		Image1D:     n(l.Texture2D),
		Image2D:     n(l.Texture2D),
		Image3D:     n(l.Texture3D),
		ImageCube:   n(l.Texture2D),
		ImageLayers: n(l.TextureLayers),
	}
}
