package compute

import (
	_ "embed" // the kernel that plans a launch
	"encoding/binary"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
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
	plan transfer.Span
}

// indirect is the counts of an indirect launch. It is an interface so that a program
// that never calls Indirect does not link this file.
type indirect interface {
	whole() (span, error)
	launch(*Call, runOptions) error
}

type countsIn struct{ *Buffer[uint32] }

func (counts countsIn) launch(c *Call, options runOptions) error {
	d := c.p.device
	from, err := counts.whole()
	switch {
	case err != nil:
		return err
	case from.device != d:
		return errorf(ErrBind, "the counts of an indirect launch of %s are on another device", c.p.Name)
	case counts.Len() < 3:
		return errorf(ErrInvalid, "an indirect launch needs three counts, and %v has %d", from.Memory, counts.Len())
	}
	if c.p.first.groups > 0 {
		return c.launchCounted(from.Cut(0, 12), options)
	}
	kind := foldedLaunch
	if d.info.Interprets {
		kind = plainLaunch
	}
	v, err := c.variant(options.ctx, kind)
	if err != nil {
		return err
	}
	d.planner.mu.Lock()
	defer d.planner.mu.Unlock()
	if err := c.plan(v, from.Cut(0, 12)); err != nil {
		return err
	}
	c.newRun(v, &options)
	plan, r := &d.planner.plan, &c.run
	r.Command.Src, r.Command.SrcOffset, r.Uses = plan.Memory.Buffer, planGroups, append(slices.Clip(c.uses), plan.Use(queue.Reads))
	if r.Guarded, r.StatusAt, r.Step.Judge = true, planStatus, v.judge; v.launch >= 0 {
		r.Command.Bindings[v.launch] = driver.Binding{Buffer: plan.Memory.Buffer, Offset: planInputs, Size: int64(v.inputs.size)}
		r.SlotAt = int64(planInputs + v.inputs.serial)
	}
	return c.dispatch(options.ctx)
}

// launchCounted waits for the counts, since only the host can split a launch to fit its scratch memory.
func (c *Call) launchCounted(counts transfer.Span, options runOptions) error {
	var words [12]byte
	if err := counts.Read(options.ctx, words[:]); err != nil {
		return err
	}
	count := func(axis int) int { return int(binary.LittleEndian.Uint32(words[4*axis:])) }
	all, err := c.p.boxOf(Groups(count(0), count(1), count(2)))
	if err != nil {
		return err
	}
	if all.invocations() == 0 {
		return c.p.device.queue.Add(options.ctx, nil, queue.Step{})
	}
	err = c.launchBox(all, &options)
	c.repeats = false
	return err
}

// plan queues the filling of the plan buffer.
func (c *Call) plan(v *variant, counts transfer.Span) error {
	d, plan := c.p.device, &c.p.device.planner.plan
	if size := max(int64(planInputs+v.inputs.size), planLeast); plan.Size < size {
		larger, err := d.transfers.Temporary(d.queue.Life(), size)
		if err != nil {
			return err
		}
		if plan.Memory != nil {
			plan.Memory.Close()
		}
		*plan = larger
	}
	group := c.p.Module.LocalSize // the counts are not known, so only x is taken to be long
	t := c.p.tilingFor([3]int64{1 << 16, int64(group[1]), int64(group[2])})
	t.extent[0] /= t.rounds
	data := make([]byte, plan.Size)
	args := Args{"width": 0, "maxRounds": 1, "busyGroups": busyGroups, "tooLarge": statusTooLarge, "size": group, "tile": t.extent}
	if v.launch >= 0 {
		copy(data[planInputs:], c.commonInputs(v, t))
		args["width"] = shape.FoldWidth
	}
	if c.p.shape.Repeat && !c.p.Loops {
		args["maxRounds"] = maxRounds
	}
	window, at := counts.Window()
	args["counts"], args["at"], args["Plan"] = window, at/4, *plan
	if err := plan.Unseen().Write(data); err != nil {
		return err
	}
	return d.runHelper(transfer.Helper{Source: planSource, Count: [3]int{1, 1, 1}, Args: args})
}
