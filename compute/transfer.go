package compute

import (
	"context"
	"encoding/binary"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
)

// Drivers move whole 32-bit words. Reads of other ranges are widened; the edges of
// other writes are merged on the device by small kernels.

// span returns all of a memory that the kit owns.
func (m *memory) span() span { return span{memory: m, size: m.size} }

// writeAccess returns how a write of all of s uses its memory.
func (s span) writeAccess() access {
	if s.offset == 0 && s.size >= s.memory.size {
		return writes | replaces
	}
	return writes
}

// padded returns s with the padding after it, if it ends where its memory does.
// That padding is nobody's, so the last word can be written whole.
func (s span) padded() span {
	if end := s.offset + s.size; end == s.memory.size {
		s.size = roundUp(end, 4) - s.offset
	}
	return s
}

func (s span) aligned() bool { return (s.offset|s.size)%4 == 0 }

// touch checks that s can be used. With an access it records a step with no command.
func (s span) touch(a access) error {
	return s.memory.device.queue(nil, "", use{s.memory, a})
}

// write queues data, which is as long as s.
func (s span) write(data []byte) error {
	defer runtime.KeepAlive(s.owner)
	if mirror := s.memory.mirror; mirror != nil {
		return mirror.write(s, data)
	}
	return s.upload(data, 0)
}

func (s span) upload(data []byte, extra access) error {
	if s.aligned() {
		return s.uploadWords(data, s.writeAccess()|extra)
	}
	return s.memory.inSteps(s.writeAccess()|extra, func() error { return s.uploadRagged(data, extra) })
}

func (s span) uploadRagged(data []byte, extra access) error {
	head := min(-s.offset&3, s.size)
	body := (s.size - head) &^ 3
	tail := s.cut(head+body, s.size-head-body)
	err := s.cut(head, body).uploadWords(data[head:head+body], writes|extra)
	if err == nil && head > 0 {
		err = s.cut(0, head).patch(data[:head])
	}
	if err != nil || tail.size == 0 {
		return err
	}
	if tail.padded().aligned() {
		var word [4]byte
		copy(word[:], data[head+body:])
		return tail.padded().uploadWords(word[:], writes|extra)
	}
	return tail.patch(data[head+body:])
}

func (s span) uploadWords(data []byte, a access) error {
	d, u := s.memory.device, use{s.memory, a}
	switch {
	case s.size == 0:
		return s.touch(a)
	case s.size > driver.MaxInline:
		return d.alone(d.life, "uploading", nil, s, a, func(ctx context.Context) error {
			return d.driver.Write(ctx, s.memory.buffer, s.offset, data)
		})
	}
	b, err := d.reserve(d.life, len(data), u)
	if err != nil {
		return err
	}
	b.add(&driver.Command{Op: driver.OpWrite, Dst: s.memory.buffer, DstOffset: s.offset, Data: b.keepData(data)}, "uploading", nil, u)
	d.commit()
	return nil
}

// patch writes up to three bytes within one word.
func (s span) patch(data []byte) error {
	var value, mask [4]byte
	copy(value[s.offset%4:], data)
	copy(mask[s.offset%4:], []byte{0xff, 0xff, 0xff}[:len(data)])
	window, at := s.window()
	s.memory.device.countMove(inspect.KindUpload, s.size)
	return s.memory.device.runHelper(patchSource, nil, Count(1, 1, 1), Args{
		"words": window, "at": at / 4, "value": binary.LittleEndian.Uint32(value[:]), "mask": binary.LittleEndian.Uint32(mask[:]),
	})
}

// read fills dst, which is as long as s.
func (s span) read(ctx context.Context, dst []byte) error {
	defer runtime.KeepAlive(s.owner)
	ctx = orBackground(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	if mirror := s.memory.mirror; mirror != nil {
		return s.memory.device.giveUp(ctx, mirror.read(ctx, s, dst))
	}
	return s.memory.device.giveUp(ctx, s.download(ctx, dst))
}

// words returns the whole words that s lies in.
func (s span) words() span {
	return s.cut(-(s.offset % 4), roundUp(s.offset%4+s.size, 4))
}

func (s span) download(ctx context.Context, dst []byte) error {
	if s.words().size > driver.MaxInline {
		return s.stream(ctx, dst)
	}
	e, err := s.startRead(ctx, dst, reads)
	if err != nil {
		return err
	}
	defer e.forget()
	return e.await(ctx)
}

// startRead queues a read of at most MaxInline bytes.
func (s span) startRead(ctx context.Context, dst []byte, a access) (*Event, error) {
	d, words, u := s.memory.device, s.words(), use{s.memory, a}
	e := d.newEvent()
	e.dst, e.skip = dst, int(s.offset-words.offset)
	b, err := d.reserve(ctx, int(words.size), u)
	if err != nil {
		return nil, err
	}
	var c *driver.Command
	if s.size > 0 {
		c = &driver.Command{Op: driver.OpRead, Src: s.memory.buffer, SrcOffset: words.offset, Size: words.size}
	}
	b.add(c, "downloading", e, u)
	b.bytes += int(words.size)
	b.events = append(b.events, e)
	d.commit()
	return e, nil
}

// stream reads a large range while nothing else reaches the driver.
func (s span) stream(ctx context.Context, dst []byte) error {
	d := s.memory.device
	e := d.newEvent()
	err := d.alone(ctx, "downloading", e, s, reads, func(ctx context.Context) error {
		for at, rest := s.offset, dst; len(rest) > 0; {
			n, err := len(rest)&^3, error(nil)
			if at%4 == 0 && n > 0 {
				err = d.driver.Read(ctx, s.memory.buffer, at, rest[:n])
			} else {
				var word [4]byte
				err = d.driver.Read(ctx, s.memory.buffer, at&^3, word[:])
				n = copy(rest, word[at%4:])
			}
			if err != nil {
				return err
			}
			at, rest = at+int64(n), rest[n:]
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.await(ctx)
}

// copyFrom queues a copy of a range of the same size on the same device.
func (s span) copyFrom(src span) error {
	defer runtime.KeepAlive(s.owner)
	defer runtime.KeepAlive(src.owner)
	d := s.memory.device
	if s.size == 0 {
		return d.queue(nil, "", use{src.memory, 0}, use{s.memory, 0})
	}
	if s.memory == src.memory { // WebGPU has no copy within one buffer
		between, err := src.snapshot()
		if err != nil {
			return err
		}
		defer between.memory.close()
		return s.copyFrom(between)
	}
	if to := s.padded(); to.aligned() && src.offset%4 == 0 {
		c := driver.Command{Op: driver.OpCopy, Src: src.memory.buffer, SrcOffset: src.offset, Dst: s.memory.buffer, DstOffset: s.offset, Size: to.size}
		if to.size == s.size || src.padded().size == to.size { // the padding stays zero
			return d.queue(&c, "copying", use{src.memory, reads}, use{s.memory, s.writeAccess()})
		}
	}
	return s.memory.inSteps(s.writeAccess(), func() (err error) {
		d.countMove(inspect.KindCopy, s.size)
		for at := int64(0); at < s.size && err == nil; at += maxMoved {
			n := min(s.size-at, maxMoved)
			err = moveRows(s.cut(at, n), n, src.cut(at, n), n, n, 1)
		}
		return err
	}, use{src.memory, 0})
}

// snapshot returns a copy of s in new memory, which the caller closes.
func (s span) snapshot() (span, error) {
	words := s.words()
	m, err := s.memory.device.newScratch(words.size)
	if err != nil {
		return span{}, err
	}
	if err := m.span().copyFrom(words); err != nil {
		m.close()
		return span{}, err
	}
	return m.span().cut(s.offset-words.offset, s.size), nil
}

// copyAcross copies from another device, through a bounded piece of host memory.
func (s span) copyAcross(ctx context.Context, src span) error {
	const piece = 32 << 20
	if src.size > piece { // later writes to src must not show in later pieces
		copied, err := src.snapshot()
		if err != nil {
			return err
		}
		defer copied.memory.close()
		src = copied
	}
	data := make([]byte, min(s.size, piece))
	if err := src.cut(0, int64(len(data))).read(ctx, data); err != nil {
		return err
	}
	return s.memory.inSteps(s.writeAccess(), func() error {
		err := s.cut(0, int64(len(data))).write(data)
		for at := int64(piece); at < s.size && err == nil; at += piece {
			n := min(s.size-at, piece)
			if err = src.cut(at, n).read(ctx, data[:n]); err == nil {
				err = s.cut(at, n).write(data[:n])
			}
		}
		return err
	})
}
