//go:build cgo && !darwin

package device

import (
	"cmp"
	"context"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
)

// Write implements driver.Device.
func (d *Device) Write(ctx context.Context, dst driver.Buffer, offset int64, data []byte) error {
	if err := d.err(); err != nil {
		return err
	}
	var failure error // the thread's
	err := d.uploads.Upload(ctx, data, func(s *stagingBuffer, at, size int) error {
		return s.start(ctx, func() {
			s.push(size)
			copyBytes(s.id, d.forUpdate(dst), 0, offset+int64(at), int64(size))
			failure = cmp.Or(failure, d.watch(&s.ticket, "writing a buffer"))
		})
	})
	if err != nil {
		return err
	}
	return d.await(ctx, func() error { return cmp.Or(failure, d.err()) })
}

// Read implements driver.Device.
func (d *Device) Read(ctx context.Context, src driver.Buffer, offset int64, data []byte) error {
	if err := d.err(); err != nil {
		return err
	}
	return d.downloads.Download(ctx, data, func(s *stagingBuffer, at, size int) error {
		return s.start(ctx, func() {
			copyBytes(d.forUpdate(src), s.id, offset+int64(at), 0, int64(size))
			s.collect = func() error { return d.pull(&s.hostBuffer, size) }
			_ = d.watch(&s.ticket, "reading a buffer") // Map returns the error
		})
	})
}

// A stagingBuffer carries one chunk of a large transfer. The thread owns it
// from start until its ticket is done. Its memory is found at its first use, so
// that a caller never waits for the thread without its context.
type stagingBuffer struct {
	ticket
	hostBuffer
	d    *Device
	size int
	way  route
}

func (d *Device) newStagingPool(way route) *staging.Pool[*stagingBuffer] {
	return staging.NewPool(staging.Limit, func(size int) (*stagingBuffer, error) {
		s := &stagingBuffer{d: d, size: size, way: way}
		s.done.Set()
		return s, nil
	})
}

// start waits out the buffer's last use, which a cancelled transfer may have
// left running, and queues work that ends its ticket.
func (s *stagingBuffer) start(ctx context.Context, work func()) error {
	if err := s.done.Wait(ctx); err != nil {
		return err
	}
	s.done.Reset()
	queued := s.d.thread.Go(func() {
		err := s.d.err()
		if err == nil && s.bytes == nil {
			s.hostBuffer, err = s.d.newHostBuffer(s.size, s.way)
		}
		if err != nil {
			s.end(err)
			return
		}
		work()
	})
	if !queued {
		s.end(errClosed)
	}
	return nil
}

// Size implements staging.Buffer.
func (s *stagingBuffer) Size() int { return s.size }

// Ready implements staging.Buffer.
func (s *stagingBuffer) Ready() bool { return s.done.IsSet() }

// Map implements staging.Buffer.
func (s *stagingBuffer) Map(ctx context.Context) ([]byte, error) {
	if err := s.done.Wait(ctx); err != nil {
		return nil, err
	}
	if s.way == toDevice {
		s.err = s.d.err() // the last upload has reported its own failure
		if s.bytes == nil {
			if err := s.start(ctx, func() { s.end(nil) }); err != nil {
				return nil, err
			}
		}
	}
	if err := s.Wait(ctx); err != nil {
		return nil, err
	}
	return s.bytes, nil
}

// Free implements staging.Buffer.
func (s *stagingBuffer) Free() {
	s.d.thread.Go(func() {
		s.collect = nil
		s.d.free(object{gl.BUFFER, s.id})
	})
}
