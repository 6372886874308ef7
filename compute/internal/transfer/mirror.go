package transfer

import (
	"context"

	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// mirror is the copy in RAM of a buffer.
type mirror struct {
	// busy guards the rest. It is held while a write is queued, so that both copies see one order.
	busy    queue.Lock
	data    []byte
	version uint64 // the memory's version that data reflects
	edits   uint64 // counts the host's writes
}

// Mirror gives s, which is all of a new buffer, a copy in RAM that serves the reads
// of s and its parts until the device writes the buffer.
func (s *Span) Mirror() { s.mirror = &mirror{busy: queue.NewLock(), data: make([]byte, s.Size)} }

func (m *mirror) write(s Span, data []byte) error {
	q := s.device.Queue
	return q.With(q.Life(), m.busy, func() error {
		m.edits++
		s.mark |= queue.Mirrored
		if err := s.upload(data); err != nil {
			m.version = ^uint64(0) // some of it may have been queued
			return err
		}
		m.data = append(m.data, data[copy(m.data[s.Offset:], data):]...) // a write that grows the buffer starts at its end
		return nil
	})
}

func (m *mirror) read(ctx context.Context, s Span, dst []byte) error {
	q, fresh := s.device.Queue, false
	var version, edits uint64
	var size int64
	err := q.With(ctx, m.busy, func() (err error) {
		version, err = q.Version(s.Use(queue.Reads))
		if size, edits, fresh = int64(len(m.data)), m.edits, version == m.version; fresh && err == nil {
			copy(dst, m.data[s.Offset:])
		}
		return err
	})
	if fresh || err != nil {
		return err
	}
	data := make([]byte, size)
	if err := s.device.Whole(s.Memory).Cut(0, size).download(ctx, data); err != nil {
		return err
	}
	copy(dst, data[s.Offset:])
	_ = q.With(ctx, m.busy, func() error { // if that fails, the next read fetches it again
		if m.edits == edits {
			m.data, m.version = data, version
		}
		return nil
	})
	return nil
}
