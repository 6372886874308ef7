package compute

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// launchInputs is where things are in a variant's launch block.
type launchInputs struct {
	size                                             int
	base, serial, last, rounds, total, shift, ranges int
	lengths                                          []lengthInput
}

// lengthInput is the length of a resource's run-time array.
type lengthInput struct{ resource, offset int }

func newLaunchInputs(block *resource.Resource, resources []resource.Resource, options *shape.Options) launchInputs {
	in := launchInputs{size: block.MinBinding()}
	fixed := map[string]*int{"base": &in.base, "serial": &in.serial, "last": &in.last, "rounds": &in.rounds, "total": &in.total, "shift": &in.shift, shape.RangesMember: &in.ranges}
	next := 0
	for _, m := range block.Layout.Members {
		if offset := fixed[m.Name]; offset != nil {
			*offset = m.Offset
		}
		if m.Type.Base().Kind == tree.Int { // the lengths, in the order of the resources
			m.Type.Scalars(m.Offset, func(_ tree.Kind, offset int) {
				for !options.Measures(next, &resources[next]) {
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

// commonInputs returns a launch block, in the call's inputs, with all that does
// not depend on the dispatch.
func (c *Call) commonInputs(v *variant, t tiling) []byte {
	in := &v.inputs
	c.inputs = zeros(c.inputs, in.size)
	putWords(c.inputs[in.rounds:], t.rounds)
	putWords(c.inputs[in.shift:], int64(t.shift[0]), int64(t.shift[1]))
	for _, length := range in.lengths {
		putWords(c.inputs[length.offset:], c.length(length.resource))
	}
	for i, n := 0, 0; n < len(c.arranged.Starts); i++ {
		if form, _ := c.pooling.Of(i); form != shape.Unpooled {
			putWords(c.inputs[in.ranges+16*n:], c.arranged.Starts[n], c.length(i))
			n++
		}
	}
	return c.inputs
}

// length returns that of the run-time array of the block in a slot, if it has one.
func (c *Call) length(slot int) int64 {
	r := &c.p.Resources[slot]
	tail, open := r.Layout.Tail()
	if !open {
		return 0
	}
	return max(params.Reach(r, c.slots[slot].Buffer.Size)-int64(tail.Offset), 0) / int64(tail.Type.Stride)
}

// runOptions are the unusual parts of a launch.
type runOptions struct {
	event *queue.Event
	timed bool
	trace any
	// ctx bounds the launch's waits. A cancellable launch is dropped when it ends.
	ctx         context.Context
	cancellable bool
	// A slice of a launch has its part of the grid, and what observers know it by.
	part  *box
	slice *observe.Slice
}

func (c *Call) launch(grid Grid, options runOptions) (err error) {
	d := c.p.device
	if err := d.Err(); err != nil {
		return err
	}
	if options.ctx == nil {
		options.ctx = d.queue.Life()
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
	c.repeats, c.grid, c.marked = false, grid, 0
	if err = c.catchUp(); err == nil && !c.prepared {
		err = c.prepare(options.ctx)
	}
	if hook := d.observed.Hook(); hook != nil && err == nil {
		var finish func(error)
		if options.trace, finish = hook.Launch(c.describe(grid, options.slice)); finish != nil {
			defer func() { finish(err) }()
		}
		options.timed = options.timed || options.trace != nil && d.info.Timers
	}
	switch {
	case err != nil:
	case grid.indirect:
		err = grid.counts.launch(c, options)
	case all.invocations() == 0:
		if _, err = d.queue.Version(c.uses...); err == nil { // it uses nothing, but checks its arguments and waits for room
			err = d.queue.Add(options.ctx, nil, queue.Step{})
		}
	default:
		err = c.launchBox(all, &options)
	}
	if options.cancellable {
		err = d.queue.Under(options.ctx, c.p.Name, c.uses, err)
	}
	return d.refused(err)
}

// describe returns a launch as an observer is shown it.
func (c *Call) describe(grid Grid, slice *observe.Slice) observe.Launch {
	l := observe.Launch{Kernel: c.p.record, Slots: c.slots, Kind: c.kind, Amount: c.amount, Unit: "invocations", Slice: slice}
	switch l.Size = [3]int64{int64(grid.size[0]), int64(grid.size[1]), int64(grid.size[2])}; {
	case grid.indirect:
		counts, _ := grid.counts.whole() // launch reports a mistake
		l.Counts = counts.Span
	case grid.inGroups:
		l.Unit = "groups"
	}
	return l
}

// variant returns the variant for the buffers and images that are bound.
func (c *Call) variant(ctx context.Context, kind launchKind) (v *variant, err error) {
	cached := &c.variants[kind]
	if *cached == nil {
		*cached, err = c.p.variant(ctx, variantKey{kind, c.ragged, c.pooling, c.p.formats(c.format)})
	}
	return *cached, err
}

// launchBox queues as many dispatches as the device's limit on groups calls for.
func (c *Call) launchBox(all box, options *runOptions) error {
	v, err := c.variant(options.ctx, c.p.kindOf(all))
	if err != nil {
		return err
	}
	t := c.p.tilingFor(all.count)
	var step [3]int64
	dispatches, room := int64(1), cmp.Or(v.groups, math.MaxInt64)
	for axis, extent := range t.extent { // offsets within a dispatch must stay clear of overflow
		groups := min(int64(c.p.device.info.Limits.Groups[axis]), maxOnAxis/2/extent, ceilDiv(all.count[axis], extent), room)
		step[axis], room = groups*extent, room/groups
		dispatches *= ceilDiv(all.count[axis], step[axis])
	}
	if dispatches > maxDispatches {
		return errorf(ErrLimit, "cannot run %s: the launch would take %d dispatches on this device, and the limit is %d; run it in parts",
			c.p.Name, dispatches, maxDispatches)
	}
	for n := range dispatches {
		part, i := all, n
		for axis := range step {
			pieces := ceilDiv(all.count[axis], step[axis])
			at := i % pieces * step[axis]
			part.first[axis], part.count[axis], i = all.first[axis]+at, min(all.count[axis]-at, step[axis]), i/pieces
		}
		c.newRun(v, options)
		c.aim(v, &t, &part)
		if n < dispatches-1 {
			c.run.Step.More, c.run.Step.Amount = true, 0
		}
		if err := c.dispatch(options.ctx); err != nil {
			if n > 0 && (!options.cancellable || !fault.OfContext(err)) { // else launch marks it
				c.p.device.queue.Conclude(queue.Step{Err: fault.Classify(ErrRun, "a launch of "+c.p.Name+" was left unfinished", err)}, c.uses...)
			}
			return err
		}
	}
	c.repeats = dispatches == 1 && options.event == nil && options.trace == nil && !options.cancellable
	return nil
}

// newRun makes the call's run a dispatch of v with its arguments, and with the buffers
// that the rewriting added. The counts and the launch block are left to the caller.
func (c *Call) newRun(v *variant, options *runOptions) {
	d, bindings := c.p.device, zeros(c.run.Command.Bindings, len(v.Resources))
	for i := range c.bindings {
		if v.Resources[i].Used { // else only its length was asked for
			bindings[i] = c.bindings[i]
		}
	}
	for pool, i := range v.pools {
		if v.Resources[i].Used {
			bindings[i] = c.arranged.Pools[pool]
		}
	}
	c.run = queue.Run{Before: c.arranged.Before, After: c.arranged.After, Uses: c.uses, Tally: &c.p.record.Runs, Guarded: v.status >= 0}
	command, step := &c.run.Command, &c.run.Step
	command.Op, command.Kernel, command.Bindings, command.Timed = driver.OpDispatch, v.kernel, bindings, options.timed
	step.What, step.Kind, step.Amount, step.Event, step.Trace = c.p.Name, c.kind, c.amount, options.event, options.trace
	if options.cancellable {
		c.run.Context = options.ctx
	}
	if v.status >= 0 || d.debugger.output != nil {
		step.Judge = v.judge
	}
	v.bindAdded(bindings)
	if v.status >= 0 {
		bindings[v.status] = d.queue.Status()
	}
	if v.debug >= 0 {
		c.run.Output = driver.Binding{Buffer: d.debugger.output, Size: int64(v.debugSize())}
		bindings[v.debug] = c.run.Output
	}
	if d.info.Interprets {
		c.ids, command.Launch = driver.Launch{Cancel: options.ctx.Done()}, &c.ids
	}
}

// aim has the call's run cover a box.
func (c *Call) aim(v *variant, t *tiling, part *box) {
	var firstGroup [3]int64
	for axis := range firstGroup {
		firstGroup[axis] = part.first[axis] / int64(c.p.Module.LocalSize[axis])
		c.run.Command.Groups[axis] = uint32(ceilDiv(part.count[axis], t.extent[axis]))
		c.ids.Base[axis], c.ids.Total[axis] = uint32(firstGroup[axis]), uint32(part.total[axis])
		c.ids.Last[axis] = uint32(part.first[axis] + part.count[axis] - 1)
	}
	if v.launch >= 0 && v.Resources[v.launch].Used {
		in, data := &v.inputs, c.commonInputs(v, *t)
		if c.p.shape.Threads == 0 {
			putWords(data[in.base:], firstGroup[:]...)
		} else {
			putWords(data[in.base:], part.first[:]...)
		}
		putWords(data[in.last:], part.count[0]-1, part.count[1]-1, part.count[2]-1)
		putWords(data[in.total:], part.total[:]...)
		c.run.Command.Bindings[v.launch].Data, c.run.Slot = data, data[in.serial:][:4]
	}
}

// dispatch queues the call's run. Every launch ends here. The caller holds mu.
func (c *Call) dispatch(ctx context.Context) error {
	err := c.p.device.queue.Dispatch(ctx, &c.run)
	if err == nil {
		c.marked = c.p.record.Ran(c.slots, c.marked)
	}
	return err
}
