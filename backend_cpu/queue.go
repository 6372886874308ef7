package backend_cpu

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// patience is how long one workgroup may run on after a caller gave up waiting for
// it. Stopping at once would destroy work that was only being polled.
const patience = time.Second

var errEndless = fmt.Errorf("the launch was stopped, as one workgroup ran on for %v after the wait for it was cancelled; look for an endless loop: %w",
	patience, context.Canceled)

// queue runs batches in order, on a goroutine that exists while there are any.
type queue struct {
	opened time.Time
	closed atomic.Bool

	mu      sync.Mutex
	pending []*batch // the first is running
	last    *batch
	count   uint64 // of batches so far

	// The rest is for the goroutine that runs the batches.
	rested time.Time // see rest
	launch vm.Launch // the one that is running, of this batch and kernel
	batch  *batch
	kernel *kernel
}

// batch is the Fence of one Submit.
type batch struct {
	number    uint64
	commands  []driver.Command
	reads     map[int][]byte // by command
	done      chan struct{}
	abandoned time.Time // when a caller first gave up waiting; guarded by queue.mu
}

func newQueue() *queue {
	q := &queue{opened: time.Now()}
	q.launch.Poll = q.poll
	return q
}

func (q *queue) Submit(commands []driver.Command) (driver.Fence, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.count++
	q.last = &batch{number: q.count, commands: commands, done: make(chan struct{})}
	if q.pending = append(q.pending, q.last); len(q.pending) == 1 {
		go q.work(q.last)
	}
	return q.last, nil
}

func (q *queue) work(b *batch) {
	for b != nil {
		for i := range b.commands {
			c := &b.commands[i]
			if c.Timed {
				c.Start = time.Since(q.opened)
			}
			if c.Err = q.perform(b, i); c.Timed {
				c.End = time.Since(q.opened)
			}
		}
		clear(q.launch.Bindings[:cap(q.launch.Bindings)])
		q.batch, q.kernel = nil, nil
		b = q.finish(b)
	}
}

// finish ends the running batch and returns the next.
func (q *queue) finish(b *batch) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	close(b.done)
	q.pending[0] = nil
	if q.pending = q.pending[1:]; len(q.pending) == 0 {
		q.last = nil
		return nil
	}
	return q.pending[0]
}

// drain waits for all that was submitted.
func (q *queue) drain(ctx context.Context) error {
	q.mu.Lock()
	last := q.last
	q.mu.Unlock()
	if last == nil {
		return nil
	}
	return last.Wait(ctx)
}

// Abandon implements driver.Abandoner.
func (q *queue) Abandon() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, b := range q.pending {
		if b.abandoned.IsZero() {
			b.abandoned = time.Now()
		}
	}
}

// overdue reports whether a workgroup of the batch has used up its patience. If so,
// the launches of its kernel that were abandoned with it are given none.
func (q *queue) overdue(b *batch, k *kernel, groupBegan time.Time) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if b.number <= k.endless {
		return true
	}
	if b.abandoned.IsZero() || time.Since(b.abandoned) < patience || time.Since(groupBegan) < patience {
		return false
	}
	for _, later := range q.pending {
		if !later.abandoned.IsZero() {
			k.endless = later.number
		}
	}
	return true
}

// rest lets the rest of the program run now and then in WebAssembly, which has one
// thread and no preemption. Only sleeping gives the page's events their turn.
func (q *queue) rest() {
	if runtime.GOARCH == "wasm" && time.Since(q.rested) > 40*time.Millisecond {
		time.Sleep(time.Millisecond)
		q.rested = time.Now()
	}
}

func (q *queue) Close() error {
	q.closed.Store(true)
	return q.drain(context.Background())
}

func (b *batch) Wait(ctx context.Context) error {
	select {
	case <-b.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *batch) Data(i, skip int, dst []byte) error {
	copy(dst, b.reads[i][skip:])
	return nil
}

func (b *batch) Release() { b.commands, b.reads = nil, nil }
