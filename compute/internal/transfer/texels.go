package transfer

import (
	"context"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// Texels is a box in one level of an image. On the host and in a buffer its texels
// lie row after row with no padding; every transfer goes through a buffer that has some.
type Texels struct {
	place
	Level        int
	Origin, Size [3]int
}

// Level returns all of one level of an image.
func (d *Device) Level(m *alloc.Memory, level int) Texels {
	return Texels{place: place{Memory: m, device: d}, Level: level, Size: m.Desc.LevelSize(level)}
}

// Unseen is as for a Span.
func (t Texels) Unseen() *Texels {
	t.mark |= queue.Unseen
	return &t
}

// Bytes returns the size of the box.
func (t *Texels) Bytes() int64 { return t.Memory.TexelBytes(t.Size) }

// IsWhole reports whether the box is all of its level.
func (t *Texels) IsWhole() bool { return t.Size == t.Memory.Desc.LevelSize(t.Level) }

// Written returns how a write of the box uses its image.
func (t *Texels) Written() queue.Use {
	if t.IsWhole() {
		return t.Use(queue.Writes | queue.Replaces | queue.AtLevel(t.Level))
	}
	return t.Use(queue.Writes | queue.AtLevel(t.Level))
}

func (t *Texels) read() queue.Use { return t.Use(queue.Reads | queue.AtLevel(t.Level)) }

func (t *Texels) point() driver.ImagePoint {
	return driver.ImagePoint{Image: t.Memory.Image, Level: t.Level, Origin: t.Origin}
}

// rows returns the bytes in a row, that with padding, and how many rows there are.
func (t *Texels) rows() (bytes, pitch, count int64) {
	bytes = t.Memory.TexelBytes([3]int{t.Size[0], 1, 1})
	return bytes, alloc.RoundUp(bytes, driver.BindAlign), int64(t.Size[1]) * int64(t.Size[2])
}

// withPadded calls f with a buffer for the padded rows, and the box as a driver takes it.
func (t *Texels) withPadded(ctx context.Context, f func(padded Span, box *driver.Texels) error) error {
	defer runtime.KeepAlive(t.Handle)
	d := t.device
	_, pitch, count := t.rows()
	if most := d.Info.Limits.BufferBytes; pitch*count > most {
		return d.Queue.Refuse(fault.Errorf(driver.ErrLimit, "the rows of %v travel padded to %d bytes each, which makes %s, past the %s that %s allows; move it in parts, with Region",
			t.Memory, pitch, fault.Bytes(pitch*count), fault.Bytes(most), d.Info.Name))
	}
	padded, err := d.Temporary(ctx, pitch*count)
	if err != nil {
		return err
	}
	defer padded.Memory.Close()
	padded.mark = t.mark
	return f(padded, &driver.Texels{Size: t.Size, RowPitch: int(pitch)})
}

// store has fill put the rows in a padded buffer, and queues a copy of that to the image, which the end of ctx drops.
func (t *Texels) store(ctx context.Context, fill func(padded Span) error) error {
	return t.withPadded(t.device.Queue.Life(), func(padded Span, box *driver.Texels) error {
		if err := fill(padded); err != nil {
			return err
		}
		box.Dst = t.point()
		return t.device.Queue.AddUnder(ctx, &driver.Command{Op: driver.OpBufferToImage, Src: padded.Memory.Buffer, Texels: box},
			t.step("writing an image"), padded.Use(queue.Reads), t.Written())
	})
}

// step returns that of a copy of the box.
func (t *Texels) step(what string) queue.Step {
	return queue.Step{What: what, Kind: queue.Copy, Amount: uint64(t.Bytes())}
}

// adder is the queue's Add or AddUnder.
type adder func(context.Context, *driver.Command, queue.Step, ...queue.Use) error

// load has add queue a copy of the rows to a padded buffer, and has take use that.
func (t *Texels) load(ctx context.Context, add adder, take func(padded Span) error) error {
	return t.withPadded(ctx, func(padded Span, box *driver.Texels) error {
		box.Src = t.point()
		err := add(ctx, &driver.Command{Op: driver.OpImageToBuffer, Dst: padded.Memory.Buffer, Texels: box},
			t.step("reading an image"), t.read(), padded.Use(queue.Writes))
		if err != nil {
			return err
		}
		return take(padded)
	})
}

// Write queues the texels.
func (t *Texels) Write(data []byte) error {
	bytes, pitch, count := t.rows()
	return t.store(context.Background(), func(padded Span) error {
		if bytes == pitch {
			return padded.Write(data)
		}
		spread := make([]byte, padded.Size)
		for row := range count {
			copy(spread[row*pitch:], data[row*bytes:][:bytes])
		}
		return padded.Write(spread)
	})
}

// Read returns the texels.
func (t *Texels) Read(ctx context.Context) (data []byte, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = t.load(ctx, t.device.Queue.Add, func(padded Span) error {
		data = make([]byte, padded.Size)
		return padded.download(ctx, data)
	})
	if err != nil {
		return nil, t.giveUp(ctx, err)
	}
	bytes, pitch, count := t.rows()
	for row := int64(1); row < count && bytes != pitch; row++ {
		copy(data[row*bytes:], data[row*pitch:][:bytes])
	}
	return data[:bytes*count], nil
}

// Fill queues the setting of every texel to the same bytes.
func (t *Texels) Fill(value []byte) error {
	return t.store(context.Background(), func(padded Span) error { return padded.Fill(context.Background(), value) })
}

// CopyFrom is as for a Span. The formats are equal.
func (t *Texels) CopyFrom(ctx context.Context, src *Texels) error {
	defer runtime.KeepAlive(t.Handle)
	defer runtime.KeepAlive(src.Handle)
	q, under := t.device.Queue, queue.DropsWith(ctx)
	switch to, from := &t.Memory.Desc, &src.Memory.Desc; {
	case src.device != t.device:
		data, err := src.Read(ctx)
		if err != nil {
			return err
		}
		return t.Write(data)
	case to == from || to.Dim != from.Dim || to.Arrayed != from.Arrayed: // drivers copy directly only between two images of one kind
		return q.Under(under, "copying an image", []queue.Use{t.Written()}, src.load(under, q.AddUnder, func(from Span) error {
			return t.store(under, func(to Span) error { return to.copyWords(under, from) })
		}))
	}
	return q.AddUnder(under, &driver.Command{Op: driver.OpCopyImage, Texels: &driver.Texels{Src: src.point(), Dst: t.point(), Size: t.Size}},
		t.step("copying an image"), src.read(), t.Written())
}

// CopyFromBuffer queues a copy of a range of the same size on the same device.
func (t *Texels) CopyFromBuffer(src Span) error {
	defer runtime.KeepAlive(src.Handle)
	bytes, pitch, _ := t.rows()
	return t.store(context.Background(), func(padded Span) error { return padded.move(Helper{Kind: queue.Copy}, pitch, src, bytes, bytes) })
}

// CopyToBuffer is the reverse of CopyFromBuffer.
func (t *Texels) CopyToBuffer(dst Span) error {
	defer runtime.KeepAlive(dst.Handle)
	bytes, pitch, _ := t.rows()
	return t.load(t.device.Queue.Life(), t.device.Queue.Add, func(padded Span) error {
		return t.device.Queue.InSteps(dst.written(), func() error { return dst.move(Helper{Kind: queue.Copy}, bytes, padded, pitch, bytes) })
	})
}
