//go:build cgo && !darwin

package device

import (
	"fmt"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// A batch is one Submit, and its driver.Fence. Batches are reused, so that
// submitting allocates nothing.
type batch struct {
	ticket
	d        *Device
	commands []driver.Command
	run      func() // execute, bound once

	pages    pages
	uniforms []span // in the order of their use
	spans    []span // by command: where a read or a result lands, or a write starts
	timers   []timer
}

// A timer is the pair of queries around a command.
type timer struct {
	command    *driver.Command
	start, end uint32
}

// maxSpareBatches is above the number that package compute keeps in flight.
const maxSpareBatches = 16

// Submit implements driver.Device. The thread makes the OpenGL calls later:
// that overlaps them with the caller's next work, and software drivers run a
// whole dispatch inside the call.
func (d *Device) Submit(commands []driver.Command) (driver.Fence, error) {
	if err := d.err(); err != nil {
		return nil, err
	}
	b := d.takeBatch()
	b.commands = commands
	if !d.thread.Go(b.run) {
		return nil, errClosed
	}
	return b, nil
}

// takeBatch runs on the caller's goroutine.
func (d *Device) takeBatch() *batch {
	d.mu.Lock()
	defer d.mu.Unlock()
	if n := len(d.spare); n > 0 {
		b := d.spare[n-1]
		d.spare = d.spare[:n-1]
		b.done.Reset()
		return b
	}
	b := &batch{d: d}
	b.run, b.collect = b.execute, b.fetchResults
	return b
}

// Data implements driver.Fence.
func (b *batch) Data(i, skip int, dst []byte) error {
	copy(dst, b.spans[i].data()[skip:])
	return nil
}

// Release implements driver.Fence. Waking the thread just to take the pages
// back is not worth it: they wait for the batch's next use.
func (b *batch) Release() {
	d := b.d
	b.commands = nil
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.spare) < maxSpareBatches && len(b.pages[toDevice])+len(b.pages[fromDevice])+len(b.pages[pushed]) <= int(routeCount) {
		d.spare = append(d.spare, b)
	} else {
		d.thread.Go(b.recycle)
	}
}

// recycle gives up what the batch's last use held.
func (b *batch) recycle() {
	d := b.d
	d.returnPages(&b.pages)
	for _, t := range b.timers {
		d.queries = append(d.queries, t.start, t.end)
	}
	b.uniforms, b.spans, b.timers = b.uniforms[:0], b.spans[:0], b.timers[:0]
}

func (b *batch) execute() {
	d := b.d
	b.recycle()
	err := d.err()
	if err == nil {
		err = b.place()
	}
	if err != nil {
		b.end(err)
		return
	}
	if d.shared {
		d.bound.forget() // another context's changes show only in an object that is bound anew
	}
	uniforms := b.uniforms
	for i := 0; i < len(b.commands) && d.err() == nil; i++ {
		c := &b.commands[i]
		if c.Op == driver.OpDispatch {
			uniforms = d.bind(c, uniforms, b.resultOf(i), b.spans[i])
		}
		if c.Timed {
			start := d.timestamp()
			b.issue(i)
			b.timers = append(b.timers, timer{c, start, d.timestamp()})
		} else {
			b.issue(i)
		}
	}
	_ = d.watch(&b.ticket, "running queued work") // Wait returns the error
}

// place copies the uniforms and writes into pages and finds room for the reads.
func (b *batch) place() (err error) {
	d := b.d
	for i := range b.commands {
		var s span
		switch c := &b.commands[i]; c.Op {
		case driver.OpDispatch:
			err = b.placeUniforms(c)
			if n := b.resultOf(i); err == nil && n >= 0 {
				s, err = d.reserve(&b.pages, fromDevice, int(c.Bindings[n].Size))
			}
		case driver.OpRead:
			if b.resultOf(i-1) >= 0 {
				s = span{b.spans[i-1].page, b.spans[i-1].offset, int(c.Size)}
			} else {
				s, err = d.reserve(&b.pages, fromDevice, int(c.Size))
			}
		case driver.OpWrite:
			s, err = b.placeData(toDevice, c.Data)
		default:
		}
		if err != nil {
			return err
		}
		b.spans = append(b.spans, s)
	}
	for _, way := range [...]route{toDevice, pushed} {
		for _, p := range b.pages[way] {
			p.push(p.used)
		}
	}
	return nil
}

// resultOf returns the binding through which command i writes to a mapped page what the next one reads, or -1.
func (b *batch) resultOf(i int) int {
	if i < 0 || !b.d.can.persistent {
		return -1
	}
	return driver.ResultOf(b.commands, i)
}

// outward returns the route of the batch's uniforms. On a discrete GPU, reading
// them across the bus costs each dispatch about 2 µs, and one copy of them all 7.
func (b *batch) outward() route {
	const worthACopy = 5
	if len(b.commands) >= worthACopy && b.d.info.UnifiedMemory != driver.Yes {
		return pushed
	}
	return toDevice
}

func (b *batch) placeUniforms(c *driver.Command) error {
	for _, slot := range c.Kernel.(*kernel).uniforms {
		binding := &c.Bindings[slot.resource]
		if binding.Buffer != nil {
			continue
		}
		s, err := b.placeData(b.outward(), binding.Data)
		if err != nil {
			return err
		}
		b.uniforms = append(b.uniforms, s)
	}
	return nil
}

func (b *batch) placeData(way route, data []byte) (span, error) {
	s, err := b.d.reserve(&b.pages, way, len(data))
	if err == nil {
		copy(s.data(), data)
	}
	return s, err
}

// issue makes the calls for command i. A dispatch's resources are bound already.
func (b *batch) issue(i int) {
	d, c := b.d, &b.commands[i]
	switch c.Op {
	case driver.OpDispatch:
		if c.Src != nil {
			gl.DispatchComputeIndirect(int(c.SrcOffset))
		} else {
			gl.DispatchCompute(c.Groups[0], c.Groups[1], c.Groups[2])
		}
	case driver.OpWrite:
		// glBufferSubData would do, but NVIDIA's driver may answer it by moving the
		// whole buffer to host memory, and an application's buffer may forbid it.
		s := b.spans[i]
		copyBytes(s.id, d.forUpdate(c.Dst), int64(s.offset), c.DstOffset, int64(s.size))
	case driver.OpRead:
		if b.resultOf(i-1) >= 0 {
			gl.MemoryBarrier(gl.CLIENT_MAPPED_BUFFER_BARRIER_BIT)
		} else {
			copyBytes(d.forUpdate(c.Src), b.spans[i].id, c.SrcOffset, int64(b.spans[i].offset), c.Size)
		}
	case driver.OpCopy:
		copyBytes(d.forUpdate(c.Src), d.forUpdate(c.Dst), c.SrcOffset, c.DstOffset, c.Size)
	case driver.OpClear:
		zero(d.forUpdate(c.Dst), c.DstOffset, c.Size)
	case driver.OpBufferToImage:
		d.bufferToImage(c)
	case driver.OpImageToBuffer:
		d.imageToBuffer(c)
	case driver.OpCopyImage:
		d.copyImage(c.Texels)
	default:
		c.Err = fmt.Errorf("the OpenGL backend has no operation %d", c.Op)
	}
}

// timestamp returns a query for the time at which the GPU gets this far.
func (d *Device) timestamp() (query uint32) {
	if n := len(d.queries); n > 0 {
		query, d.queries = d.queries[n-1], d.queries[:n-1]
	} else {
		query = d.generate(gl.QUERY)
	}
	gl.QueryCounter(query, gl.TIMESTAMP)
	return query
}

func (b *batch) fetchResults() error {
	for _, t := range b.timers {
		t.command.Start, t.command.End = queryTime(t.start), queryTime(t.end)
	}
	for _, p := range b.pages[fromDevice] {
		if err := b.d.pull(&p.hostBuffer, p.used); err != nil {
			return err
		}
	}
	return nil
}

func queryTime(query uint32) time.Duration {
	var ns int64
	gl.GetQueryObjecti64v(query, gl.QUERY_RESULT, &ns)
	return time.Duration(ns)
}
