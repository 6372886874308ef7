package browser

import (
	"cmp"
	"context"
	"sync"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/internal/backend/jscallback"
)

// Calls matches the reports of replay.js with the calls that they answer.
type Calls struct {
	Events binding.Events

	// mu guards the rest. Nothing blocks while holding it, so JavaScript's
	// callbacks never wait for it.
	mu       sync.Mutex
	lost     error
	lastKey  int                     // counts in step with the script
	waiting  map[int]*binding.Result // by key
	unwanted binding.Result
}

// The keys of reports that answer no call.
const (
	keyLost  = 0
	keyStray = -1
)

const logWarning = 4

// Expect gives r, which may be nil, the script's next key. Unless it returns false,
// for a lost device, the caller makes its call before anybody else calls Expect.
func (c *Calls) Expect(r *binding.Result) bool {
	r = cmp.Or(r, &c.unwanted)
	c.mu.Lock()
	defer c.mu.Unlock()
	r.Begin()
	if c.lost != nil {
		r.End(c.lost)
		return false
	}
	if c.waiting == nil {
		c.waiting = map[int]*binding.Result{}
	}
	c.lastKey++
	c.waiting[c.lastKey] = r
	return true
}

// Report takes one report of the script. A fault of zero is success.
func (c *Calls) Report(key int, fault binding.Fault, message string) {
	var err error
	if fault != 0 {
		err = &binding.Error{Fault: fault, Message: message}
	}
	// The events get goroutines, where they are free to block.
	switch key {
	case keyLost:
		if c.Lose(err) {
			go c.Events.Lost(err)
		}
	case keyStray:
		go c.Events.Log(logWarning, message)
	default:
		c.mu.Lock()
		defer c.mu.Unlock()
		if r := c.waiting[key]; r != nil {
			delete(c.waiting, key)
			r.End(err)
		}
	}
}

// Lose fails every call, now and later. It reports whether the loss is news.
func (c *Calls) Lose(err error) (first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first = c.lost == nil; first {
		c.lost = err
	}
	for _, r := range c.waiting {
		r.End(c.lost)
	}
	clear(c.waiting)
	return first
}

// Lost returns the reason why the device no longer works, or nil.
func (c *Calls) Lost() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lost
}

// Wait blocks until r is ready or ctx ends.
func (c *Calls) Wait(ctx context.Context, r *binding.Result) error {
	if ready := r.Unready(); ready != nil {
		if err := cmp.Or(ctx.Err(), jscallback.Check()); err != nil {
			return err
		}
		select {
		case <-ready:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return r.Err()
}

// ErrUnmapped is the error of reading a buffer that is no longer mapped. Destroying
// a device empties its mappings before it reports the loss.
var ErrUnmapped = &binding.Error{Fault: binding.DeviceLost, Message: "the data was unmapped before it could be read"}
