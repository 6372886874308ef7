package compute

import (
	_ "embed" // the kernel that plans a launch
	"runtime"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
)

//go:embed plan.comp
var planSource string

// Where things are in the plan buffer, as plan.comp has them.
const (
	planGroups = 0
	planStatus = 12
	planInputs = driver.BindAlign
	planLeast  = planInputs + 64
)

// planner is the buffer through which a device's indirect launches go.
type planner struct {
	mu   sync.Mutex // held from writing the plan until its dispatch is queued
	plan *memory
}

func (c *Call) launchIndirect(counts *Buffer[uint32], options runOptions) error {
	d := c.p.device
	from, err := counts.whole()
	switch {
	case err != nil:
		return err
	case from.memory.device != d:
		return errorf(ErrBind, "the counts of an indirect launch of %s are on another device", c.p.Name)
	case counts.Len() < 3:
		return errorf(ErrInvalid, "an indirect launch needs three counts, and %v has %d", from.memory, counts.Len())
	}
	defer runtime.KeepAlive(counts)
	v, err := c.variant(options.ctx, !d.info.Interprets)
	if err != nil {
		return err
	}
	d.planner.mu.Lock()
	defer d.planner.mu.Unlock()
	plan, err := c.plan(v, from.cut(0, 12))
	if err != nil {
		return err
	}
	b, err := c.reserve(options.ctx, 4+v.debugSize())
	if err != nil {
		return err
	}
	defer d.commit()
	serial := len(b.commands) + 1
	command := c.command(b, v, options)
	command.Src, command.SrcOffset = plan.buffer, planGroups
	if v.launch >= 0 {
		serial++
		command.Bindings[v.launch] = driver.Binding{Buffer: plan.buffer, Offset: planInputs, Size: int64(v.inputs.size)}
		var word [4]byte
		putWords(word[:], int64(serial))
		b.add(&driver.Command{Op: driver.OpWrite, Dst: plan.buffer, DstOffset: int64(planInputs + v.inputs.serial), Data: b.keepData(word[:])},
			"planning a launch", nil, use{plan, writes})
	}
	b.add(&driver.Command{Op: driver.OpCopy, Src: plan.buffer, SrcOffset: planStatus, Dst: d.status.buffer, DstOffset: int64(4 * serial), Size: 4},
		"planning a launch", nil, use{plan, writes})
	c.add(b, v, &command, true, options, append(slices.Clip(c.uses), use{plan, reads}))
	return nil
}

// plan queues the filling of the plan buffer, and returns it.
func (c *Call) plan(v *variant, counts span) (_ *memory, err error) {
	d, size := c.p.device, max(int64(planInputs+v.inputs.size), planLeast)
	if old := d.planner.plan; old == nil || old.size < size {
		plan, err := d.newScratch(size)
		if err != nil {
			return nil, err
		}
		plan.record.unseen = true
		if d.planner.plan = plan; old != nil {
			old.close()
		}
	}
	plan := d.planner.plan
	group := c.p.Module.LocalSize // the counts are not known, so only x is taken to be long
	t := c.p.tilingFor([3]int64{1 << 16, int64(group[1]), int64(group[2])})
	t.extent[0] /= t.rounds
	data := make([]byte, plan.size)
	args := Args{"width": 0, "maxRounds": 1, "busyGroups": busyGroups, "tooLarge": statusTooLarge, "size": group, "tile": t.extent}
	if v.launch >= 0 {
		copy(data[planInputs:], c.commonInputs(v, t))
		args["width"] = shape.FoldWidth
	}
	if c.p.shape.Repeat {
		args["maxRounds"] = maxRounds
	}
	window, at := counts.window()
	args["counts"], args["at"] = window, at/4
	args["Plan"], _ = plan.span().window()
	if err := plan.span().write(data); err != nil {
		return nil, err
	}
	return plan, d.runHelper(planSource, nil, Count(1, 1, 1), args)
}
