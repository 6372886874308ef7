//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package interop

import (
	"context"
	"errors"
	"testing"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

type application struct {
	adapter *wgpu.Adapter
	device  *wgpu.Device
	queue   *wgpu.Queue
}

func newApplication(t *testing.T) application {
	adapters := NewInstance().EnumerateAdapters(nil)
	if len(adapters) == 0 {
		prereq.Met(t, errors.New("there is no WebGPU adapter"))
	}
	device := must(adapters[0].RequestDevice(nil))
	return application{adapters[0], device, device.GetQueue()}
}

func (a application) open(ctx context.Context) (*compute.Device, error) {
	return Open(ctx, a.adapter, a.device)
}

func (a application) newBuffer(size uint64, usage binding.BufferUsage) *wgpu.Buffer {
	return must(a.device.CreateBuffer(&wgpu.BufferDescriptor{Size: size, Usage: wgpu.BufferUsage(usage)}))
}

func (a application) write(b *wgpu.Buffer, offset uint64, values ...uint32) {
	check(a.queue.WriteBuffer(b, offset, wgpu.ToBytes(values)))
}

func (a application) copy(dst *wgpu.Buffer, offset int64, src *wgpu.Buffer, size uint64) {
	defer dst.Release()
	encoder := must(a.device.CreateCommandEncoder(nil))
	check(encoder.CopyBufferToBuffer(src, 0, dst, uint64(offset), size))
	a.queue.Submit(must(encoder.Finish(nil)))
}

func (application) width(texture *wgpu.Texture) int {
	defer texture.Release()
	return int(texture.GetWidth())
}
