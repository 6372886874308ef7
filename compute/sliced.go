package compute

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/pace"
)

// RunSliced runs a long launch as slices of a few tens of milliseconds and waits
// for it. That keeps it under a desktop's GPU watchdog and lets other work in.
// Slices are longer where a round trip to the device, or one workgroup, takes that long.
// Every id reads as in one launch. A slice is at least one workgroup. In checked
// mode the launch is one slice, so that no race between groups goes unseen.
//
// After each slice progress, if not nil, is told how many invocations have run.
// When ctx ends no further slice starts, and the buffers hold a partial result. The
// CPU device also stops the slice under way, and reads of what that wrote say so.
func (c *Call) RunSliced(ctx context.Context, grid Grid, progress func(done, total int64)) (err error) {
	if err := c.check(); err != nil {
		return err
	}
	if grid.indirect {
		return errorf(ErrInvalid, "an indirect launch cannot be sliced, as the host does not know its size; read the counts and use Groups")
	}
	all, err := c.p.boxOf(grid)
	if err != nil {
		return err
	}
	ctx = orBackground(ctx)
	c, d := c.Clone(), c.p.device
	var at [3]int64                                  // the next group
	size, busy := c.p.Module.LocalSize, int64(1<<18) // about the threads of a large GPU
	if d.info.Type == CPU {
		busy = 128 * int64(runtime.NumCPU())
	}
	pacer := pace.New(all.total[0]*all.total[1]*all.total[2], int64(size[0]*size[1]*size[2]), busy)
	if hook := d.observed.Hook(); hook != nil {
		defer hook.Waited(inspect.Now())
	}
	slice := &observe.Slice{Total: all.invocations()}
	defer func() { slice.End(err) }()
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		part, taken := all, int64(0)
		if all.invocations() > 0 && d.config.mode == "" {
			part, taken = c.p.nextSlice(all, &at, pacer.Next())
		}
		start := time.Now()
		slice.Size, slice.First = part.count, part.first
		e, err := c.start(grid, runOptions{ctx: ctx, part: &part, slice: slice})
		if err == nil {
			err = e.await(ctx)
		}
		if errors.Is(err, context.Canceled) && ctx.Err() != nil { // a device that stops a slice does not know why the context ended
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		pacer.Took(taken, time.Since(start))
		c.amount = 0 // the first slice has counted the run
		if slice.Done += part.invocations(); progress != nil {
			progress(slice.Done, slice.Total)
		}
		if slice.Done == slice.Total {
			return nil
		}
	}
}

// nextSlice returns the largest box of at most so many groups that starts at the
// group at, and how many it has. It moves at past them.
func (p *program) nextSlice(all box, at *[3]int64, groups int64) (part box, taken int64) {
	axis, per := 0, int64(1) // whole rows, or planes, once one fits
	for axis < 2 && at[axis] == 0 && groups >= per*all.total[axis] {
		axis, per = axis+1, per*all.total[axis]
	}
	n := min(groups/per, all.total[axis]-at[axis])
	part = all
	for a := axis; a < 3; a++ {
		size, length := int64(p.Module.LocalSize[a]), int64(1)
		if a == axis {
			length = n
		}
		part.first[a] = at[a] * size
		part.count[a] = min(length*size, all.count[a]-part.first[a])
	}
	for at[axis] += n; axis < 2 && at[axis] == all.total[axis]; axis++ {
		at[axis] = 0
		at[axis+1]++
	}
	return part, n * per
}
