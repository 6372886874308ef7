package canvas

import (
	"cmp"
	"context"
	"syscall/js"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/internal/backend/jscallback"
)

// Frame is one turn of a Loop.
type Frame struct {
	// Index counts the frames from 0.
	Index int
	// Time has passed since the first frame, and Delta since the last. A hidden
	// page gets no frames, so Delta can be long.
	Time, Delta time.Duration
}

// framesInFlight lets the GPU work on one frame while the next is queued. More
// would only make the picture lag behind the input.
const framesInFlight = 2

// Loop calls frame each time the browser is about to paint, or less often if the
// device cannot keep up. It calls it on this goroutine, where it may wait. Loop
// returns frame's first error, or why ctx or the device has ended.
func (c *Canvas) Loop(ctx context.Context, frame func(Frame) error) error {
	var inFlight [framesInFlight]*compute.Event
	var start, last time.Duration
	for index := 0; ; index++ {
		oldest := &inFlight[index%framesInFlight]
		if *oldest != nil {
			if err := (*oldest).Wait(ctx); err != nil {
				return err
			}
		}
		now, err := c.NextPaint(ctx)
		if err != nil {
			return err
		}
		if index == 0 {
			start, last = now, now
		}
		if err := frame(Frame{Index: index, Time: now - start, Delta: now - last}); err != nil {
			return err
		}
		if *oldest, err = c.dev.Mark(); err != nil {
			return err
		}
		last = now
	}
}

// NextPaint waits until the browser is about to paint, for a program with a loop of
// its own, and returns the page's age.
func (c *Canvas) NextPaint(ctx context.Context) (time.Duration, error) {
	if err := cmp.Or(jscallback.Check(), ctx.Err()); err != nil {
		return 0, err
	}
	paint := make(chan float64, 1)
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		paint <- args[0].Float()
		return nil
	})
	defer callback.Release()
	defer js.Global().Call("cancelAnimationFrame", js.Global().Call("requestAnimationFrame", callback))
	select {
	case milliseconds := <-paint:
		return time.Duration(milliseconds * float64(time.Millisecond)), nil
	case <-c.dev.Lost():
		return 0, c.dev.Err()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// maxEvents is how many events wait for a slow reader.
const maxEvents = 256

// Events delivers a target's DOM events of the given types, such as "click", until
// ctx ends, and then closes the channel. Its reader is free to wait for the GPU.
// If the reader falls 256 events behind, the oldest are dropped.
func Events(ctx context.Context, target js.Value, types ...string) (<-chan js.Value, error) {
	if target.Type() != js.TypeObject || target.Get("addEventListener").Type() != js.TypeFunction {
		return nil, bridge.Invalid("the target is %v, which has no events; pass an element, the document or the window", target)
	}
	events := make(chan js.Value, maxEvents)
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if len(events) == maxEvents {
			<-events
		}
		events <- args[0]
		return nil
	})
	for _, name := range types {
		target.Call("addEventListener", name, listener)
	}
	context.AfterFunc(ctx, func() {
		for _, name := range types {
			target.Call("removeEventListener", name, listener)
		}
		listener.Release()
		close(events)
	})
	return events, nil
}
