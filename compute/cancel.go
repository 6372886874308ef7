package compute

import (
	"context"

	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// Cancellable returns a context under which the functions of packages algo and array, and
// CopyFrom, queue their work as LaunchContext does. So do the contexts that are derived
// from it: the work is dropped when the one that was passed to the call ends. Under any other
// context, work that those calls have queued always runs.
func Cancellable(ctx context.Context) context.Context { return queue.Cancellable(orBackground(ctx)) }

// IsCancellable reports whether ctx comes from Cancellable, and can end. A library of
// kernels can use it to choose between LaunchContext and Launch.
func IsCancellable(ctx context.Context) bool { return queue.DropsWith(orBackground(ctx)).Done() != nil }

// LaunchContext is Call.LaunchContext with arguments.
func (k *Kernel) LaunchContext(ctx context.Context, grid Grid, args Args) error {
	if err := k.check(); err != nil {
		return err
	}
	c := k.borrowCall()
	defer k.giveBack(c)
	if err := c.setAll(args); err != nil {
		return err
	}
	return c.LaunchContext(ctx, grid)
}

// LaunchContext is Launch for work that is dropped if ctx ends before it has gone to the device.
// Such work goes there about 40 ms at a time, so other work does not wait long for it once ctx
// has ended. Keep ctx alive until the results are read.
//
// What a dropped launch would have written is marked, as after a failure: a read of it returns
// an ErrRun that wraps the context's error. OnError, and a Device.Wait under another context, are
// not told. If ctx has ended by the time that LaunchContext returns, it returns the context's error.
func (c *Call) LaunchContext(ctx context.Context, grid Grid) error {
	if ctx == nil || ctx.Done() == nil || c.check() != nil {
		return c.Launch(grid)
	}
	return c.launch(grid, runOptions{ctx: ctx, cancellable: true})
}
