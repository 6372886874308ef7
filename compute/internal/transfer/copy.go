package transfer

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // the kernel
	"errors"
	"runtime"
	"slices"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/internal/raw"
)

//go:embed move.comp
var moveSource string

//go:embed copy.comp
var copySource string

// Helper is a launch of one of the kit's own kernels.
type Helper struct {
	Source string
	Macros map[string]string
	Count  [3]int         // of invocations
	Args   map[string]any // with a Span for a buffer
	// Kind and Bytes are the transfer that it shows as.
	Kind  queue.Kind
	Bytes int64
	// Context, if not nil, makes it cancellable.
	Context context.Context
}

const (
	// maxMoved is the most bytes that one run of the move kernel spans. It is well
	// within the 128 MiB that every device can bind.
	maxMoved = 64 << 20
	// maxPattern is the longest row that a fill passes as a uniform.
	maxPattern = 256
	// From leastByKernel bytes on, a GPU's kernels copy sooner than its driver does. On an H200
	// they are five times as fast as Vulkan's copy of 256 MiB, and over twenty times as fast as OpenGL's.
	leastByKernel = 256 << 10
	quad          = 16
)

// CopyFrom queues a copy of a range of the same size. From another device it goes
// through the host, and waits for it until ctx ends. Within one, ctx drops it as queue.DropsWith says.
func (s Span) CopyFrom(ctx context.Context, src Span) error {
	defer runtime.KeepAlive(s.Handle)
	defer runtime.KeepAlive(src.Handle)
	const piece = 32 << 20 // of the host's memory
	d := s.device
	if src.device == d && s.Size == 0 {
		return d.add(nil, "", queue.Hidden, 0, src.Use(0), s.Use(0))
	}
	under := context.Background()
	if src.device == d {
		under = queue.DropsWith(ctx)
	}
	// WebGPU has no copy within one buffer, and later writes must not show in later pieces.
	if src.Memory == s.Memory || src.device != d && src.Size > piece {
		var err error
		if src, err = src.snapshot(under, &alloc.Memory{}); err != nil {
			return d.Queue.Under(under, "copying", []queue.Use{s.written()}, err)
		}
		defer src.Memory.Close()
	}
	if src.device != d {
		return s.copyAcross(ctx, src, make([]byte, min(s.Size, piece)))
	}
	inQuads := s.inQuads() && src.Offset%quad == 0
	if to := s.padded(); !inQuads && to.aligned() && src.Offset%4 == 0 && (to.Size == s.Size || src.padded().Size == to.Size) { // the padding stays zero
		return to.copyWords(under, src)
	}
	return s.inLaunches(under, func() (err error) {
		for at, n := int64(0), int64(0); at < s.Size && err == nil; at += n {
			if n = min(s.Size-at, maxMoved); inQuads && n >= quad {
				n -= n % quad
				from, start := src.Cut(at, n).Window()
				err = s.Cut(at, n).setQuads(Helper{Kind: queue.Copy, Context: under, Args: map[string]any{"from": from, "fromStart": start / quad}})
			} else {
				err = s.Cut(at, n).move(Helper{Kind: queue.Copy, Bytes: n, Context: under}, n, src.Cut(at, n), n, n)
			}
		}
		return err
	}, src.Use(0))
}

// inLaunches is InSteps for a write of all of s by launches that the end of ctx drops.
func (s Span) inLaunches(ctx context.Context, launches func() error, sources ...queue.Use) error {
	return cmp.Or(s.device.Queue.InSteps(s.written(), func() error {
		if err := launches(); !errors.Is(err, ctx.Err()) { // else the launch has marked s
			return err
		}
		return nil
	}, sources...), ctx.Err())
}

// copyWords queues a copy that the end of ctx drops.
func (s Span) copyWords(ctx context.Context, src Span) error {
	c := driver.Command{Op: driver.OpCopy, Src: src.Memory.Buffer, SrcOffset: src.Offset, Dst: s.Memory.Buffer, DstOffset: s.Offset, Size: s.Size}
	return s.device.Queue.AddUnder(ctx, &c, queue.Step{What: "copying", Kind: queue.Copy, Amount: uint64(s.Size)}, src.Use(queue.Reads), s.written())
}

// inQuads reports whether the copy kernel should write a range.
func (s Span) inQuads() bool {
	info := s.device.Info
	return info.Quirks.Tuned() && info.Limits.StorageBytes > maxMoved && s.Size >= leastByKernel && s.Offset%quad == 0
}

// setQuads runs the copy kernel, as h, whose Args have the source.
func (s Span) setQuads(h Helper) error {
	to, start := s.Window()
	h.Source, h.Count, h.Bytes = copySource, [3]int{int(s.Size / quad), 1, 1}, s.Size
	h.Args["to"], h.Args["toStart"] = to, start/quad
	return s.device.Run(h)
}

// Snapshot allocates m and returns a copy of s in it. The caller closes m.
func (s Span) Snapshot(m *alloc.Memory) (Span, error) { return s.snapshot(context.Background(), m) }

// snapshot is Snapshot by a copy that the end of ctx drops.
func (s Span) snapshot(ctx context.Context, m *alloc.Memory) (Span, error) {
	defer runtime.KeepAlive(s.Handle)
	d, words := s.device, s.Words()
	m.Size = words.Size
	err := d.Allocator.Buffer(d.Queue.Life(), m)
	if err == nil && m.Size > 0 {
		if err = d.Whole(m).copyWords(ctx, words); err != nil {
			m.Close()
		}
	}
	return d.Whole(m).Cut(s.Offset-words.Offset, s.Size), err
}

// copyAcross copies from another device, through data.
func (s Span) copyAcross(ctx context.Context, src Span, data []byte) error {
	piece := int64(len(data))
	if err := src.Cut(0, piece).Read(ctx, data); err != nil {
		return err
	}
	return s.device.Queue.InSteps(s.written(), func() error {
		err := s.Cut(0, piece).Write(data)
		for at := piece; at < s.Size && err == nil; at += piece {
			n := min(s.Size-at, piece)
			if err = src.Cut(at, n).Read(ctx, data[:n]); err == nil {
				err = s.Cut(at, n).Write(data[:n])
			}
		}
		return err
	})
}

// move runs the move kernel, as h, on as many rows at a time as can be bound. s and from
// start a row at each multiple of their pitch. With no from, h.Args has the one row.
func (s Span) move(h Helper, pitch int64, from Span, fromPitch, rowBytes int64) error {
	if h.Source = moveSource; h.Args == nil {
		h.Args = map[string]any{}
	}
	h.Args["toPitch"], h.Args["fromPitch"], h.Args["rowBytes"] = pitch, fromPitch, rowBytes
	for first, rows, step := int64(0), s.Size/pitch, max(maxMoved/max(pitch, fromPitch), 1); first < rows; first += step {
		n := min(rows-first, step)
		part := s.Cut(first*pitch, (n-1)*pitch+rowBytes)
		h.Args["to"], h.Args["toStart"] = part.Window()
		h.Args["toSize"], h.Count = part.Size, [3]int{int(part.Words().Size / 4), 1, 1}
		if from.Memory != nil {
			h.Args["from"], h.Args["fromStart"] = from.Cut(first*fromPitch, (n-1)*fromPitch+rowBytes).Window()
		}
		if err := s.device.Run(h); err != nil {
			return err
		}
	}
	return nil
}

// repeat runs the move kernel, as h, with a row of at most maxPattern bytes as a uniform.
func (s Span) repeat(h Helper, row []byte) error {
	var words [maxPattern / 4]uint32
	size := int64(copy(raw.Bytes(words[:]), row))
	h.Macros = map[string]string{"PATTERN": strconv.Itoa(maxPattern)}
	h.Args = map[string]any{"from": words[:alloc.RoundUp(size, 16)/4], "fromStart": 0}
	return s.move(h, size, Span{}, 0, size)
}

// fillQuads is Fill by the copy kernel.
func (s Span) fillQuads(ctx context.Context, value []byte) (err error) {
	var words [quad / 4]uint32
	copy(raw.Bytes(words[:]), bytes.Repeat(value, quad/len(value)))
	whole := s.Size - s.Size%quad
	for at := int64(0); at < whole && err == nil; at += maxMoved {
		err = s.Cut(at, min(whole-at, maxMoved)).setQuads(Helper{Kind: queue.Fill, Context: ctx, Macros: map[string]string{"PATTERN": ""}, Args: map[string]any{"from": words}})
	}
	if err == nil && whole < s.Size {
		err = s.Cut(whole, s.Size-whole).repeat(Helper{Kind: queue.Fill, Context: ctx}, value)
	}
	return err
}

// Fill queues the repeating of value, whose length divides that of s. It is dropped when ctx ends, if that is cancellable.
func (s Span) Fill(ctx context.Context, value []byte) error {
	defer runtime.KeepAlive(s.Handle)
	d, size, ctx := s.device, int64(len(value)), queue.DropsWith(ctx)
	if s.Size == 0 {
		return d.add(nil, "", queue.Hidden, 0, s.written())
	}
	if s.inQuads() && quad%size == 0 {
		return s.inLaunches(ctx, func() error { return s.fillQuads(ctx, value) })
	}
	if to := s.padded(); to.aligned() && !slices.ContainsFunc(value, func(b byte) bool { return b != 0 }) {
		c := driver.Command{Op: driver.OpClear, Dst: s.Memory.Buffer, DstOffset: s.Offset, Size: to.Size}
		return d.Queue.AddUnder(ctx, &c, queue.Step{What: "filling", Kind: queue.Fill, Amount: uint64(to.Size)}, s.written())
	}
	return s.inLaunches(ctx, func() error {
		if size <= maxPattern {
			return s.repeat(Helper{Kind: queue.Fill, Context: ctx}, value)
		}
		pattern, err := d.Temporary(d.Queue.Life(), size)
		if err != nil {
			return err
		}
		defer pattern.Memory.Close()
		if err := pattern.Write(value); err != nil {
			return err
		}
		return s.move(Helper{Kind: queue.Copy, Context: ctx}, size, pattern, 0, size)
	})
}
