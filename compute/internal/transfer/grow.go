package transfer

import (
	"context"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/internal/alloc"
)

// Append adds size bytes to the end of the buffer that s starts: data, or with nil zeros. It returns where
// they start. Nobody sees the new length before their write is queued, nor at all after an error.
func (s Span) Append(size int64, data []byte) (at int64, err error) {
	defer runtime.KeepAlive(s.Handle)
	d, m := s.device, s.Memory
	err = d.Queue.With(d.Queue.Life(), d.growing, func() error {
		at = m.Bytes()
		if _, err := d.Queue.Version(s.Use(0)); err != nil || size == 0 {
			return err
		}
		if err := m.Reserve(d.Queue.Life(), at+size, at); err != nil {
			return err
		}
		if data == nil && s.mirror != nil { // which a fill would leave out of date
			data = make([]byte, size)
		}
		if data == nil {
			err = s.Cut(at, size).Fill(context.Background(), []byte{0})
		} else {
			err = s.Cut(at, size).Write(data)
		}
		if err == nil {
			m.Extend(at + size)
		}
		return err
	})
	return at, err
}

// Spare returns the device's spare buffer of a number, with room for size bytes. All launches share
// these, so their contents last only for one queue.Run. Numbers are asked for in order.
func (d *Device) Spare(ctx context.Context, n int, size int64) (s Span, err error) {
	err = d.Queue.With(ctx, d.lending, func() error {
		if n < len(d.spares) {
			s = d.spares[n]
			return s.Memory.Reserve(ctx, size, 0)
		}
		if s, err = d.Temporary(ctx, alloc.RoundUp(size, 4)); err == nil {
			if s.Handle = s.Memory.NewHandle(); n == len(d.spares) { // else Trim has come between
				d.spares = append(d.spares, s)
			}
		}
		return err
	})
	return s, err
}

// Trim leaves the spare buffers to the garbage collector, which frees each once no bound call has it.
func (d *Device) Trim() {
	_ = d.Queue.With(d.Queue.Life(), d.lending, func() error { // it fails only once all is freed
		d.spares = nil
		return nil
	})
}
