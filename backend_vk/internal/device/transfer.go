package device

import (
	"context"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// Write implements driver.Device.
func (d *Device) Write(ctx context.Context, dst driver.Buffer, offset int64, data []byte) error {
	if err := d.tidy(); err != nil {
		return err
	}
	return d.uploads.Upload(ctx, data, func(h *hostBuffer, at, size int) error {
		return d.transfer(h, func(r *recorder) {
			r.overwrite(dst.(*buffer), offset+int64(at), int64(size))
			r.order(false)
			r.copy(dst.(*buffer), offset+int64(at), &h.buffer, 0, int64(size))
		})
	})
}

// Read implements driver.Device.
func (d *Device) Read(ctx context.Context, src driver.Buffer, offset int64, data []byte) error {
	if err := d.tidy(); err != nil {
		return err
	}
	return d.downloads.Download(ctx, data, func(h *hostBuffer, at, size int) error {
		return d.transfer(h, func(r *recorder) {
			r.useBuffer(src.(*buffer), offset+int64(at), int64(size), hazard.Transfer, false)
			// The pool may give out a buffer that a cancelled read is still filling.
			r.use(&h.resource, 0, int64(size), hazard.Transfer, true)
			r.order(false)
			r.copy(&h.buffer, 0, src.(*buffer), offset+int64(at), int64(size))
			r.toHost = 1 << hazard.Transfer
		})
	})
}

// transfer submits a batch of the device's own, which uses h.
func (d *Device) transfer(h *hostBuffer, record func(*recorder)) error {
	r := &d.recorder
	if err := r.begin(nil); err != nil {
		return err
	}
	record(r)
	b, err := r.submit()
	if err == nil {
		h.last, d.transfers = b.number, append(d.transfers, b)
	}
	return err
}

// awaitTransfers waits for the device's own batches up to a number.
func (d *Device) awaitTransfers(ctx context.Context, number uint64) error {
	for _, b := range d.transfers {
		if b.number > number {
			break
		}
		if err := b.await(ctx); err != nil {
			return err
		}
	}
	return d.tidy()
}

// makeRoom gives back the memory that nobody needs. That of a released object may take a wait for its last transfer.
func (d *Device) makeRoom() error {
	var last uint64
	for _, g := range d.graveyard {
		last = max(last, g.after)
	}
	err := d.awaitTransfers(context.Background(), last)
	for way, pages := range d.idlePages {
		for _, p := range pages {
			d.free(p, 0)
		}
		d.idlePages[way] = nil
	}
	d.memory.trim()
	return err
}
