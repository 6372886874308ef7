package compute

import (
	_ "embed" // the kit's own kernels
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute/driver"
)

var (
	//go:embed patch.comp
	patchSource string
	//go:embed move.comp
	moveSource string
)

// runHelper queues a run of one of the kit's own kernels, which the device's cache
// keeps compiled.
func (d *Device) runHelper(source string, macros map[string]string, grid Grid, args Args) error {
	k, err := d.Compile(d.life, source, Name("tandem helper"), func(c *compileConfig) { c.internal, c.defines = true, macros })
	if err != nil {
		if ended := d.Err(); ended != nil {
			return ended
		}
		return err
	}
	defer k.state.close()
	return k.Launch(grid, args)
}

// window returns the smallest range around s that can be bound, and where s starts in it.
func (s span) window() (*Buffer[byte], int64) {
	at := s.offset % driver.BindAlign
	s = s.cut(-at, roundUp(at+s.size, 4))
	s.element = nil // fits any block
	return &Buffer[byte]{s}, at
}

const (
	// maxMoved is the most bytes that one run of the move kernel spans. It is well
	// within the 128 MiB that every device can bind.
	maxMoved = 64 << 20
	// maxPattern is the longest row that a fill passes as a uniform.
	maxPattern = 256
)

// moveRows queues a copy of rows of rowBytes each between two memories.
func moveRows(to span, toPitch int64, from span, fromPitch, rowBytes, rows int64) error {
	return eachMove(to, toPitch, fromPitch, rowBytes, rows, nil, func(args Args, first, n int64) {
		args["from"], args["fromStart"] = from.cut(first*fromPitch, (n-1)*fromPitch+rowBytes).window()
	})
}

// eachMove runs the move kernel on as many rows at a time as can be bound. source
// adds the arguments that say where n rows from first on come from.
func eachMove(to span, toPitch, fromPitch, rowBytes, rows int64, macros map[string]string, source func(args Args, first, n int64)) error {
	step := max(maxMoved/max(toPitch, fromPitch), 1)
	for first := int64(0); first < rows; first += step {
		n := min(rows-first, step)
		part := to.cut(first*toPitch, (n-1)*toPitch+rowBytes)
		args := Args{"toSize": part.size, "toPitch": toPitch, "fromPitch": fromPitch, "rowBytes": rowBytes}
		args["to"], args["toStart"] = part.window()
		source(args, first, n)
		if err := to.memory.device.runHelper(moveSource, macros, Count(int(part.words().size/4), 1, 1), args); err != nil {
			return err
		}
	}
	return nil
}

// fill queues the repeating of value, whose length divides that of s.
func (s span) fill(value []byte) error {
	defer runtime.KeepAlive(s.owner)
	d := s.memory.device
	zero := !slices.ContainsFunc(value, func(b byte) bool { return b != 0 })
	if to := s.padded(); zero && to.aligned() && s.size > 0 {
		c := driver.Command{Op: driver.OpClear, Dst: s.memory.buffer, DstOffset: s.offset, Size: to.size}
		return d.queue(&c, "filling", use{s.memory, s.writeAccess()})
	}
	if s.size == 0 {
		return s.touch(s.writeAccess())
	}
	return s.memory.inSteps(s.writeAccess(), func() error { return s.repeat(value) })
}

// repeat is fill by a kernel.
func (s span) repeat(value []byte) error {
	d, size := s.memory.device, int64(len(value))
	if size <= maxPattern {
		var words [maxPattern / 4]uint32
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&words)), maxPattern), value)
		return eachMove(s, size, 0, size, s.size/size, map[string]string{"PATTERN": strconv.Itoa(maxPattern)}, func(args Args, _, _ int64) {
			args["from"], args["fromStart"] = words[:roundUp(size, 16)/4], 0
		})
	}
	pattern, err := d.newScratch(size)
	if err != nil {
		return err
	}
	defer pattern.close()
	if err := pattern.span().write(value); err != nil {
		return err
	}
	return moveRows(s, size, pattern.span(), 0, size, s.size/size)
}
