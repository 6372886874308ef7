package device

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// samplers are made as they are first bound.
type samplers struct {
	cache map[samplerKey]*sampler
	alive uint32 // with those that wait to be destroyed
}

// A samplerKey has the border colour as the driver takes it, which depends on the kind of the texels.
type samplerKey struct {
	filter, mipFilter driver.Filter
	wrap              [3]driver.Wrap
	border            [4]uint32
	integer           bool
}

type sampler struct {
	d      *Device
	handle vk.Handle
}

func (s *sampler) destroy() {
	s.d.drop(s.d.fn.DestroySampler, s.handle)
	s.d.samplers.alive--
}

// mostSamplers is how many can exist at once.
func (a *adapter) mostSamplers() uint32 {
	if most := a.properties.Limits.MaxSamplerAllocationCount; a.borderSamplers == 0 || most < a.borderSamplers {
		return most
	}
	return a.borderSamplers
}

// trimSamplers bounds the cache, which a changing border colour would fill. It is called between batches.
func (d *Device) trimSamplers() {
	if len(d.samplers.cache) >= int(min(256, d.adapter.mostSamplers()/2)) {
		for _, s := range d.samplers.cache {
			d.free(s, d.submitted)
		}
		clear(d.samplers.cache)
	}
}

var (
	filters    = [...]uint32{driver.Nearest: vk.FilterNearest, driver.Linear: vk.FilterLinear}
	mipFilters = [...]uint32{driver.Nearest: vk.SamplerMipmapModeNearest, driver.Linear: vk.SamplerMipmapModeLinear}
	wrapModes  = [...]uint32{
		driver.ClampToEdge: vk.SamplerAddressModeClampToEdge, driver.Repeat: vk.SamplerAddressModeRepeat,
		driver.MirroredRepeat: vk.SamplerAddressModeMirroredRepeat, driver.ClampToBorder: vk.SamplerAddressModeClampToBorder,
	}
)

// sampler returns a sampler with which to read an image, which is nil if it reads none.
func (d *Device) sampler(s driver.Sampler, reads *image) (vk.Handle, error) {
	key, kind := samplerKey{wrap: s.Wrap}, tree.Float
	if reads != nil {
		kind = reads.texel.Kind()
	}
	if key.integer = kind != tree.Float; !key.integer {
		key.filter, key.mipFilter = s.Filter, s.MipFilter
	}
	if reads != nil && max(key.filter, key.mipFilter) == driver.Linear &&
		d.adapter.formats[formats[reads.desc.Format]]&vk.FormatFeatureSampledImageFilterLinear == 0 {
		return 0, fmt.Errorf("%w: it cannot filter %s; use the Nearest filter or another format", driver.ErrLimit, reads.desc.Format)
	}
	bordered := slices.Contains(s.Wrap[:], driver.ClampToBorder)
	if bordered {
		key.border = borderBits(s.Border, kind)
	}
	if found := d.samplers.cache[key]; found != nil {
		return found.handle, nil
	}
	if most := d.adapter.mostSamplers(); d.samplers.alive >= most {
		return 0, fmt.Errorf("%w: it has room for %d different samplers; wait for earlier runs first", driver.ErrLimit, most)
	}
	info := &vk.SamplerCreateInfo{
		MagFilter: filters[key.filter], MinFilter: filters[key.filter], MipmapMode: mipFilters[key.mipFilter], MaxLod: vk.LodClampNone,
		AddressModeU: wrapModes[s.Wrap[0]], AddressModeV: wrapModes[s.Wrap[1]], AddressModeW: wrapModes[s.Wrap[2]],
	}
	if bordered {
		info.Chain(&vk.Typed(&vk.SamplerCustomBorderColorCreateInfoEXT{CustomBorderColor: key.border}).Header)
		if info.BorderColor = vk.BorderColorFloatCustomEXT; key.integer {
			info.BorderColor = vk.BorderColorIntCustomEXT
		}
	}
	handle, err := create(d, d.fn.CreateSampler, info, "making a sampler")
	if err != nil {
		return 0, err
	}
	if d.samplers.cache == nil {
		d.samplers.cache = map[samplerKey]*sampler{}
	}
	made := &sampler{d, handle}
	d.samplers.cache[key], d.owned[made] = made, struct{}{}
	d.samplers.alive++
	return handle, nil
}

func borderBits(color [4]float32, kind tree.Kind) (bits [4]uint32) {
	for i, c := range color {
		switch kind {
		case tree.Int:
			bits[i] = uint32(int32(min(max(float64(c), math.MinInt32), math.MaxInt32)))
		case tree.Uint:
			bits[i] = uint32(min(max(float64(c), 0), math.MaxUint32))
		default:
			bits[i] = math.Float32bits(c)
		}
	}
	return bits
}
