//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/vulkan"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/hardware"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// known holds Vulkan's last answer, which takes an instance of its own to get.
var known struct {
	sync.Mutex
	devices []vulkan.Device
}

// findVulkan returns the nth device that Vulkan describes as info does.
func findVulkan(info *driver.Info, nth int) (vulkan.Device, bool) {
	known.Lock()
	defer known.Unlock()
	matches := func() []vulkan.Device {
		return slices.DeleteFunc(slices.Clone(known.devices), func(d vulkan.Device) bool {
			return d.VendorID != info.VendorID || d.DeviceID != info.DeviceID || d.Name != info.Name
		})
	}
	if len(matches()) <= nth {
		known.devices = vulkan.Devices()
	}
	if found := matches(); nth < len(found) {
		return found[nth], true
	}
	return vulkan.Device{}, false
}

// addVulkan fills in what Vulkan knows of the nth adapter of its model.
func addVulkan(caps *binding.Caps, nth int) {
	info := &caps.Hardware
	// Vulkan's storage images can all be both read and written.
	caps.ReadWriteImages = true
	d, ok := findVulkan(info, nth)
	if !ok {
		return
	}
	caps.TickNanos = d.TickNanos
	if d.MaxAllocation > 0 {
		caps.Limits.BufferSize = min(caps.Limits.BufferSize, d.MaxAllocation)
	}
	if d.Memory > 0 {
		caps.Limits.BufferSize = min(caps.Limits.BufferSize, d.Memory)
	}
	info.API = driver.Version{
		Text:  fmt.Sprintf("Vulkan %d.%d.%d", d.Version[0], d.Version[1], d.Version[2]),
		Major: d.Version[0], Minor: d.Version[1],
	}
	info.Driver = strings.TrimSpace(d.DriverName + " " + d.DriverInfo)
	info.Platform.Version = d.DriverInfo
	info.Quirks = quirk.Of(quirk.Vulkan, info.Name, info.Driver)
	info.Extensions = d.Extensions
	info.SubgroupSize, info.ComputeUnits = d.SubgroupSize, d.ComputeUnits
	info.GlobalMemory, info.UnifiedMemory = d.Memory, driver.Known(d.UnifiedMemory)
	if info.Type != driver.CPU {
		hardware.Describe(info, "")
	}
}
