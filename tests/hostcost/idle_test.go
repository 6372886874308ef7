package hostcost

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

// idle is a backend with one device, and each of its objects. All work ends at once, and reads give zeros.
type idle struct{}

func init() { driver.Register(idle{}) }

func (idle) Name() string                                               { return "idle" }
func (idle) Adapters(context.Context) ([]driver.Adapter, error)         { return []driver.Adapter{idle{}}, nil }
func (idle) Open(context.Context, driver.Config) (driver.Device, error) { return idle{}, nil }

func (idle) Info() driver.Info {
	return driver.Info{
		Name: "idle", Type: driver.DiscreteGPU, Features: compute.FeatureSubgroups, SubgroupSize: [2]int{32, 32},
		Limits: driver.Limits{
			GroupSize: [3]int{1024, 1024, 64}, GroupInvocations: 1024, Groups: [3]int{1 << 30, 65535, 65535}, SharedBytes: 48 << 10,
			BufferBytes: 1 << 30, StorageBytes: 1 << 30, UniformBytes: 64 << 10, StorageBuffers: 16, UniformBuffers: 12,
		},
	}
}

func (idle) NewBuffer(int64) (driver.Buffer, error)                              { return idle{}, nil }
func (idle) NewImage(driver.ImageDesc) (driver.Image, error)                     { return idle{}, nil }
func (idle) NewKernel(context.Context, driver.KernelDesc) (driver.Kernel, error) { return idle{}, nil }
func (idle) Submit([]driver.Command) (driver.Fence, error)                       { return idle{}, nil }
func (idle) Write(context.Context, driver.Buffer, int64, []byte) error           { return nil }
func (idle) Read(context.Context, driver.Buffer, int64, []byte) error            { return nil }
func (idle) Close() error                                                        { return nil }
func (idle) Wait(context.Context) error                                          { return nil }
func (idle) Data(int, int, []byte) error                                         { return nil }
func (idle) Code() *shaders.Code                                                 { return nil }
func (idle) Release()                                                            {}
