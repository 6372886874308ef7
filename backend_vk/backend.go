// Package backendvk runs Tandem's kernels on Vulkan 1.1 and later, and needs no cgo. Import
// it for its effect, and package compute can open its devices under the name "vk":
//
//	import _ "github.com/tandem-gpu/tandem/backend_vk"
//
// It loads the system's Vulkan loader when devices are first looked for, on Linux, Windows
// and macOS with amd64 or arm64. A Linux program that imports it is dynamically linked, even
// without cgo; the novk build tag keeps it static. With that tag, and on other systems, the
// backend has no device and says why.
package backendvk

import (
	"context"

	"github.com/tandem-gpu/tandem/backend_vk/internal/device"
	"github.com/tandem-gpu/tandem/compute/driver"
)

func init() { driver.Register(backend{}) }

type backend struct{}

func (backend) Name() string { return "vk" }

func (backend) Adapters(ctx context.Context) ([]driver.Adapter, error) { return device.Adapters(ctx) }
