package compute

import (
	"context"
	"encoding/binary"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// launchInputs is where things are in a variant's launch block.
type launchInputs struct {
	size                                     int
	base, serial, last, rounds, total, shift int
	lengths                                  []lengthInput
}

// lengthInput is the length of a resource's run-time array.
type lengthInput struct{ resource, offset int }

func newLaunchInputs(block *resource.Resource, resources []resource.Resource) launchInputs {
	in := launchInputs{size: block.MinBinding()}
	fixed := map[string]*int{"base": &in.base, "serial": &in.serial, "last": &in.last, "rounds": &in.rounds, "total": &in.total, "shift": &in.shift}
	next := 0
	for _, m := range block.Layout.Members {
		if offset := fixed[m.Name]; offset != nil {
			*offset = m.Offset
		}
		if m.Type.Base().Kind == tree.Int { // the lengths, in the order of the resources
			m.Type.Scalars(m.Offset, func(_ tree.Kind, offset int) {
				for !resources[next].Measured {
					next++
				}
				in.lengths = append(in.lengths, lengthInput{next, offset})
				next++
			})
		}
	}
	return in
}

func putWords(dst []byte, words ...int64) {
	for i, word := range words {
		binary.LittleEndian.PutUint32(dst[4*i:], uint32(word))
	}
}

// commonInputs returns a launch block, in the call's scratch, with all that does
// not depend on the dispatch.
func (c *Call) commonInputs(v *variant, t tiling) []byte {
	in := &v.inputs
	c.scratch = withZeros(c.scratch[:0], in.size)
	putWords(c.scratch[in.rounds:], t.rounds)
	putWords(c.scratch[in.shift:], int64(t.shift[0]), int64(t.shift[1]))
	for _, length := range in.lengths {
		tail, _ := c.p.Resources[length.resource].Layout.Tail()
		size := roundUp(c.slots[length.resource].buffer.size, 4)
		putWords(c.scratch[length.offset:], max(size-int64(tail.Offset), 0)/int64(tail.Type.Stride))
	}
	return c.scratch
}

// runOptions are the unusual parts of a launch.
type runOptions struct {
	event *Event
	timed bool
	trace *trace
	more  bool // further dispatches of the launch follow
	// A slice of a launch has the caller's context, and its part of the grid.
	ctx  context.Context
	part *box
	// plain says that the launch has none of the above and is one dispatch, so that it can be repeated.
	plain bool
}

func (c *Call) launch(grid Grid, options runOptions) (err error) {
	defer runtime.KeepAlive(c.kernel)
	d := c.p.device
	if err := d.Err(); err != nil {
		return err
	}
	if options.ctx == nil {
		options.ctx = d.life
	}
	var all box
	if options.part != nil {
		all = *options.part
	} else if !grid.indirect {
		if all, err = c.p.boxOf(grid); err != nil {
			return d.refused(err)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = lastRun{grid: grid}
	var done func() error
	if !c.prepared {
		if err = c.prepare(); err == nil {
			done, err = c.standIn()
		}
	}
	if inspect.Watching() && err == nil {
		options.trace = c.traceLaunch(grid, options.part)
		options.timed = options.timed || options.trace != nil && d.info.Timers
		if finish := c.startCapture(options.trace); finish != nil {
			defer func() { finish(err) }()
		}
	}
	options.plain = options.event == nil && options.trace == nil && options.part == nil && !d.info.Interprets
	switch {
	case err != nil:
	case grid.indirect:
		err = c.launchIndirect(grid.counts, options)
	case all.invocations() == 0:
		if _, err = c.reserve(options.ctx, 0); err == nil {
			d.commit()
		}
	default:
		err = c.launchBox(all, options)
	}
	if done != nil {
		if late := done(); err == nil {
			err = late
		}
	}
	if err != nil {
		return d.refused(err)
	}
	return nil
}

// variant returns the variant for the images that are bound.
func (c *Call) variant(ctx context.Context, folded bool) (v *variant, err error) {
	cached := &c.variants[0]
	if folded {
		cached = &c.variants[1]
	}
	if *cached == nil {
		formats := c.p.formats(func(i int) tree.Format { return c.slots[i].image.Format() })
		*cached, err = c.p.variant(ctx, variantKey{folded, formats})
	}
	return *cached, err
}

// launchBox queues as many dispatches as the device's limit on groups calls for.
func (c *Call) launchBox(all box, options runOptions) error {
	v, err := c.variant(options.ctx, false)
	if err != nil {
		return err
	}
	t := c.p.tilingFor(all.count)
	var step [3]int64
	dispatches := int64(1)
	for axis, extent := range t.extent { // offsets within a dispatch must stay clear of overflow
		step[axis] = min(int64(c.p.device.info.Limits.Groups[axis]), maxOnAxis/2/extent) * extent
		dispatches *= ceilDiv(all.count[axis], step[axis])
	}
	if dispatches > maxDispatches {
		return errorf(ErrLimit, "cannot run %s: the launch would take %d dispatches on this device, and the limit is %d; run it in parts",
			c.p.Name, dispatches, maxDispatches)
	}
	options.plain = options.plain && dispatches == 1
	for n := range dispatches {
		part, i := all, n
		options.more = i < dispatches-1
		for axis := range step {
			pieces := ceilDiv(all.count[axis], step[axis])
			at := i % pieces * step[axis]
			part.first[axis], part.count[axis], i = all.first[axis]+at, min(all.count[axis]-at, step[axis]), i/pieces
		}
		if err := c.dispatch(v, t, part, options); err != nil {
			if n > 0 {
				c.p.device.endSteps(classify(ErrRun, "a launch of "+c.p.Name+" was left unfinished", err), c.uses...)
			}
			return err
		}
	}
	return nil
}

// reserve is the device's reserve, with the check that the kernel is open.
func (c *Call) reserve(ctx context.Context, bytes int) (*batch, error) {
	d := c.p.device
	b, err := d.reserve(ctx, bytes, c.uses...)
	if err == nil && c.kernel.state.closed {
		d.mu.Unlock()
		return nil, c.p.closedError()
	}
	return b, err
}

func (c *Call) dispatch(v *variant, t tiling, part box, options runOptions) error {
	b, err := c.reserve(options.ctx, v.inputs.size+v.debugSize())
	if err != nil {
		return err
	}
	defer c.p.device.commit()
	command := c.command(b, v, options)
	var firstGroup [3]int64
	for axis := range firstGroup {
		firstGroup[axis] = part.first[axis] / int64(c.p.Module.LocalSize[axis])
		command.Groups[axis] = uint32(ceilDiv(part.count[axis], t.extent[axis]))
		if l := command.Launch; l != nil {
			l.Base[axis], l.Total[axis] = uint32(firstGroup[axis]), uint32(part.total[axis])
			l.Last[axis] = uint32(part.first[axis] + part.count[axis] - 1)
		}
	}
	if v.launch >= 0 && v.Resources[v.launch].Used {
		in, data := &v.inputs, c.commonInputs(v, t)
		if c.p.shape.Threads == 0 {
			putWords(data[in.base:], firstGroup[:]...)
		} else {
			putWords(data[in.base:], part.first[:]...)
		}
		putWords(data[in.last:], part.count[0]-1, part.count[1]-1, part.count[2]-1)
		putWords(data[in.total:], part.total[:]...)
		putWords(data[in.serial:], int64(len(b.commands)))
		command.Bindings[v.launch].Data = b.keepData(data)
	}
	c.add(b, v, &command, v.status >= 0, options, c.uses)
	if options.plain {
		c.remember(b, v)
	}
	return nil
}

// command returns a dispatch with the call's arguments, copied into the batch.
func (c *Call) command(b *batch, v *variant, options runOptions) driver.Command {
	d := c.p.device
	start := len(b.bindings)
	b.bindings = append(b.bindings, c.bindings...)
	b.bindings = withZeros(b.bindings, len(v.Resources)-len(c.bindings))
	command := driver.Command{Op: driver.OpDispatch, Kernel: v.kernel, Bindings: b.bindings[start:], Timed: options.timed}
	for i := range c.bindings {
		if binding := &command.Bindings[i]; !v.Resources[i].Used { // only its length was asked for
			*binding = driver.Binding{}
		} else if binding.Data != nil {
			binding.Data = b.keepData(binding.Data)
		}
	}
	if v.status >= 0 {
		command.Bindings[v.status] = driver.Binding{Buffer: d.status.buffer, Size: d.status.size}
	}
	if v.debug >= 0 {
		command.Bindings[v.debug] = driver.Binding{Buffer: d.debug.buffer, Size: int64(v.debugSize())}
	}
	if d.info.Interprets {
		b.launches = append(b.launches, driver.Launch{Cancel: options.ctx.Done()})
		command.Launch = &b.launches[len(b.launches)-1]
	}
	return command
}

// add puts a dispatch in the batch.
func (c *Call) add(b *batch, v *variant, command *driver.Command, guarded bool, options runOptions, uses []use) {
	s := b.add(command, c.p.Name, options.event, uses...)
	c.noteRun(s, &options)
	s.guarded, b.guarded = guarded, b.guarded || guarded
	if v.Debug != nil {
		c.p.device.collect(b, s, v.Debug)
	}
}
