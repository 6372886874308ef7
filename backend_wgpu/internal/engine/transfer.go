package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
)

// Write streams data into a buffer.
func (d *Device) Write(ctx context.Context, dst driver.Buffer, offset int64, data []byte) error {
	if err := d.check(); err != nil {
		return err
	}
	if !d.caps.HostMapping {
		return d.writes.write(ctx, d, bufferID(dst), offset, data)
	}
	return d.uploads.Upload(ctx, data, func(s *stage, at, size int) error {
		return s.cycle(s.size, func(c *binding.Commands) { c.Copy(bufferID(dst), offset+int64(at), s.id, 0, int64(size)) })
	})
}

// Read streams a range of a buffer into data.
func (d *Device) Read(ctx context.Context, src driver.Buffer, offset int64, data []byte) error {
	if err := d.check(); err != nil {
		return err
	}
	fetch := func(s *stage, at, size int) error {
		if err := s.settle(ctx); err != nil {
			return err
		}
		return s.cycle(size, func(c *binding.Commands) { c.Copy(s.id, 0, bufferID(src), offset+int64(at), int64(size)) })
	}
	if d.caps.HostMapping {
		return d.downloads.Download(ctx, data, fetch)
	}
	for at := 0; at < len(data); at += staging.MaxChunk {
		if err := d.readChunk(ctx, data[at:min(at+staging.MaxChunk, len(data))], at, fetch); err != nil {
			return err
		}
	}
	return d.writes.failure(d)
}

// readChunk serves a browser, whose mapped memory lies outside Go's.
func (d *Device) readChunk(ctx context.Context, dst []byte, at int, fetch staging.Move[*stage]) error {
	s, err := d.downloads.Get(ctx, len(dst))
	if err != nil {
		return err
	}
	defer d.downloads.Put(s)
	if err := fetch(s, at, len(dst)); err != nil {
		return err
	}
	if err := d.wait(ctx, &s.result); err != nil {
		return err
	}
	return translate(d.gpu.ReadMapped(s.id, 0, dst))
}

// directWrites sends large data by the queue's own write, which in a browser is
// faster than mapping. It bounds how much the browser holds in staging, and
// watches for errors, which come after Write has returned.
type directWrites struct {
	mu      sync.Mutex
	pending []*directWrite // oldest first
}

type directWrite struct {
	size   int
	result binding.Result
}

func (w *directWrites) write(ctx context.Context, d *Device, dst binding.ID, offset int64, data []byte) error {
	for chunk := range slices.Chunk(data, staging.MaxChunk) {
		if err := w.makeRoom(ctx, d, len(chunk)); err != nil {
			return err
		}
		var c binding.Commands
		c.Write(dst, offset, len(chunk))
		c.Fence()
		next := &directWrite{size: len(chunk)}
		d.gpu.Run(&c, chunk, &next.result)
		w.mu.Lock()
		w.pending = append(w.pending, next)
		w.mu.Unlock()
		offset += int64(len(chunk))
	}
	return nil
}

func (w *directWrites) makeRoom(ctx context.Context, d *Device, size int) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.failure(d); err != nil {
			return err
		}
		oldest := w.blocker(size)
		if oldest == nil {
			return nil
		}
		err := d.gpu.Wait(ctx, &oldest.result)
		if ready, _ := oldest.result.Ready(); !ready {
			return err
		}
	}
}

// blocker returns the write to wait for before size bytes more may go, or nil.
func (w *directWrites) blocker(size int) *directWrite {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.pending {
		size += p.size
	}
	if size > staging.Limit {
		return w.pending[0]
	}
	return nil
}

// failure forgets the writes that have ended. If one failed, nobody can tell
// any more which results rest on it, so the device counts as lost.
func (w *directWrites) failure(d *Device) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = slices.DeleteFunc(w.pending, func(p *directWrite) bool {
		ready, err := p.result.Ready()
		if err != nil {
			d.mu.Lock()
			d.broken = fmt.Errorf("%w: an upload failed: %w", driver.ErrDeviceLost, translate(err))
			d.mu.Unlock()
		}
		return ready
	})
	return d.check()
}
