package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// A batch is one submission with all that it needs, and is its driver.Fence.
type batch struct {
	d                   *Device
	pool, buffer, fence vk.Handle
	number              uint64
	commands            []driver.Command

	pages [routeCount][]*hostBuffer
	reads [][]byte // by command

	setPools  []vk.Handle
	usedPools int

	queries vk.Handle
	ticks   []uint64 // its capacity is that of queries
	timed   []int    // the commands, each of which has two ticks
}

// A route is the way that a page's bytes travel.
type route uint8

const (
	toShaders route = iota
	toDevice        // to be copied, which a card does far faster than the host can write to its memory
	fromDevice
	routeCount
)

var pagePurposes = [routeCount]purpose{forUniforms, forUpload, forDownload}

const (
	pageSize = driver.MaxInline
	// These bound what is kept for later batches.
	maxIdlePages   = 8
	maxIdleBatches = 16

	poolSets        = 256
	poolDescriptors = 1024 // of each type, and in all
)

// prepareBatch makes sure that a batch is ready for its first command.
func (d *Device) prepareBatch() (err error) {
	var b *batch
	switch n := len(d.idle); {
	case d.ready != nil:
		return nil
	case n > 0:
		b, d.idle = d.idle[n-1], d.idle[:n-1]
		err = b.reset()
	default:
		b = &batch{d: d}
		d.owned[b] = struct{}{}
		err = b.create()
	}
	if err == nil {
		err = d.check(d.fn.BeginCommandBuffer.Call(vk.N(b.buffer), vk.P(&d.recorder.beginInfo)), "recording commands")
	}
	if err != nil {
		d.free(b, 0)
		return err
	}
	d.ready = b
	return nil
}

func (b *batch) create() (err error) {
	const doing = "making a command buffer"
	d := b.d
	if b.fence, err = create(d, d.fn.CreateFence, &vk.FenceCreateInfo{}, doing); err != nil {
		return err
	}
	if b.pool, err = create(d, d.fn.CreateCommandPool, &vk.CommandPoolCreateInfo{Flags: vk.CommandPoolCreateTransient, QueueFamilyIndex: d.adapter.family}, doing); err != nil {
		return err
	}
	info := vk.Typed(&vk.CommandBufferAllocateInfo{CommandPool: b.pool, CommandBufferCount: 1})
	return d.check(d.fn.AllocateCommandBuffers.Call(vk.N(d.handle), vk.P(info), vk.P(&b.buffer)), doing)
}

func (b *batch) reset() error {
	d := b.d
	r := cmp.Or(d.fn.ResetCommandPool.Call(vk.N(d.handle), vk.N(b.pool), vk.Null), d.fn.ResetFences.Call(vk.N(d.handle), vk.N(1), vk.P(&b.fence)))
	for _, pool := range b.setPools[:b.usedPools] {
		r = cmp.Or(r, d.fn.ResetDescriptorPool.Call(vk.N(d.handle), vk.N(pool), vk.Null))
	}
	b.usedPools = 0
	return d.check(r, "resetting a command buffer")
}

func (b *batch) destroy() {
	d := b.d
	d.drop(d.fn.DestroyCommandPool, b.pool)
	d.drop(d.fn.DestroyFence, b.fence)
	d.drop(d.fn.DestroyQueryPool, b.queries)
	for _, pool := range b.setPools {
		d.drop(d.fn.DestroyDescriptorPool, pool)
	}
}

// recycle takes back a batch that is not running.
func (d *Device) recycle(b *batch) {
	for way, pages := range b.pages {
		for _, p := range pages {
			if len(d.idlePages[way]) < maxIdlePages && len(p.bytes) == pageSize {
				d.idlePages[way] = append(d.idlePages[way], p)
			} else {
				d.free(p, 0)
			}
		}
		b.pages[way] = pages[:0]
	}
	b.commands, b.timed = nil, b.timed[:0]
	if len(d.idle) < maxIdleBatches {
		d.idle = append(d.idle, b)
	} else {
		d.free(b, 0)
	}
}

// reserve finds size bytes in the last of the batch's pages, or adds a page.
func (b *batch) reserve(way route, size int) (page *hostBuffer, offset int, err error) {
	d := b.d
	if n := len(b.pages[way]); n > 0 && b.pages[way][n-1].used+size <= len(b.pages[way][n-1].bytes) {
		page = b.pages[way][n-1]
	} else {
		if n := len(d.idlePages[way]); n > 0 && size <= pageSize {
			page, d.idlePages[way] = d.idlePages[way][n-1], d.idlePages[way][:n-1]
		} else if page, err = d.newHostBuffer(max(size, pageSize), pagePurposes[way]); err != nil {
			return nil, 0, err
		}
		page.used, b.pages[way] = 0, append(b.pages[way], page)
	}
	// No device may ask for a larger alignment.
	offset = page.used
	page.used += (size + driver.BindAlign - 1) &^ (driver.BindAlign - 1)
	return page, offset, nil
}

// send puts data where the device can read it.
func (b *batch) send(way route, data []byte) (*buffer, int64, error) {
	page, offset, err := b.reserve(way, len(data))
	if err != nil {
		return nil, 0, err
	}
	copy(page.bytes[offset:], data)
	return &page.buffer, int64(offset), nil
}

// poll waits a while for the batch, and reports whether it has ended. Any error loses the
// device, as nothing could tell afterwards when the batch's memory is free.
func (b *batch) poll(patience time.Duration) (bool, error) {
	d := b.d
	if err := d.err(); err != nil {
		return false, err
	}
	var r vk.Result
	if patience == 0 {
		r = d.fn.GetFenceStatus.Call(vk.N(d.handle), vk.N(b.fence))
	} else {
		r = d.fn.WaitForFences.Call(vk.N(d.handle), vk.N(1), vk.P(&b.fence), vk.N(1), vk.N(patience))
	}
	switch r {
	case vk.NotReady, vk.Timeout:
		return false, nil
	case vk.Success:
		// A fence's signal covers all earlier submissions.
		for seen := d.completed.Load(); seen < b.number && !d.completed.CompareAndSwap(seen, b.number); {
			seen = d.completed.Load()
		}
		return true, nil
	case vk.ErrorDeviceLost:
		return false, d.check(r, "waiting for the GPU")
	}
	return false, d.lose(fmt.Errorf("%w: waiting for the GPU: %v", driver.ErrDeviceLost, r))
}

func (b *batch) ended() bool {
	ended, _ := b.poll(0) // the device keeps the error
	return ended
}

// await spins at first, since a thread that sleeps in the driver takes tens of microseconds to wake.
// A software device needs the core itself.
func (b *batch) await(ctx context.Context) error {
	const spin, nap = 500 * time.Microsecond, 5 * time.Millisecond
	for start := time.Now(); ; {
		patience := nap
		if b.d.info.Type != driver.CPU && time.Since(start) < spin {
			patience = 0
		}
		if ended, err := b.poll(patience); ended || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// Wait implements driver.Fence.
func (b *batch) Wait(ctx context.Context) error {
	if err := b.await(ctx); err != nil {
		return err
	}
	for _, page := range b.pages[fromDevice] {
		if err := page.refresh(); err != nil {
			return err
		}
	}
	return b.fillTimes()
}

func (b *batch) fillTimes() error {
	if len(b.timed) == 0 {
		return nil
	}
	d, ticks := b.d, b.ticks[:2*len(b.timed)]
	r := d.fn.GetQueryPoolResults.Call(vk.N(d.handle), vk.N(b.queries), vk.N(0), vk.N(len(ticks)), vk.N(8*len(ticks)), vk.S(ticks), vk.N(8), vk.N(vk.QueryResult64|vk.QueryResultWait))
	if err := d.check(r, "reading timers"); err != nil {
		return err
	}
	// The counter may be narrow and wrap round, so the clock is the sum of its steps.
	mask := uint64(1)<<d.adapter.timerBits - 1
	at := func(tick uint64) time.Duration {
		if d.clock.started {
			d.clock.ticks += (tick - d.clock.last) & mask
		}
		d.clock.last, d.clock.started = tick, true
		return time.Duration(float64(d.clock.ticks) * float64(d.adapter.properties.Limits.TimestampPeriod))
	}
	for i, command := range b.timed {
		c := &b.commands[command]
		c.Start = at(ticks[2*i])
		c.End = at(ticks[2*i+1])
	}
	return nil
}

// Data implements driver.Fence.
func (b *batch) Data(i, skip int, dst []byte) error {
	if c := &b.commands[i]; c.Op != driver.OpRead || c.Err != nil {
		return cmp.Or(c.Err, errors.New("the command read nothing"))
	}
	copy(dst, b.reads[i][skip:])
	return nil
}

// Release implements driver.Fence.
func (b *batch) Release() {
	b.d.mu.Lock()
	defer b.d.mu.Unlock()
	b.d.released = append(b.d.released, b)
}
