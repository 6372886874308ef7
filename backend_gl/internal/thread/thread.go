// Package thread runs functions in order on one operating-system thread, as an
// OpenGL context requires. Every call that backend_gl makes into a driver
// passes through here.
//
// Waking a parked thread costs tens of microseconds, more than a small launch.
// So both sides of a crossing spin for a moment before they park: a busy
// device is crossed without the kernel's help, and an idle one uses no CPU.
package thread

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/tandem-gpu/tandem/internal/backend/nap"
)

// Status is what a poll function found.
type Status uint8

// The findings.
const (
	Idle     Status = iota // nothing is under way
	Waiting                // work is under way, and none has ended
	Advanced               // work has just ended
)

// A Thread is a goroutine locked to an operating-system thread. Its methods
// may be called from any goroutine but its own.
type Thread struct {
	poll  func() Status
	timer *time.Timer

	mu      sync.Mutex // guards queue and stopped
	queue   []job
	stopped bool
	queued  Event

	doMu sync.Mutex // held for the whole of a Do, which owns done
	done Event
}

type job struct {
	run  func() // nil ends the thread
	done *Event // may be nil
}

// Start starts a thread. Between jobs the thread calls poll, if it is not nil,
// until that reports Idle: without a pause at first, and ever more rarely
// while nothing advances. poll does not block.
func Start(poll func() Status) *Thread {
	if poll == nil {
		poll = func() Status { return Idle }
	}
	t := &Thread{poll: poll, timer: time.NewTimer(time.Hour)}
	t.timer.Stop()
	go t.serve()
	return t
}

// Go queues f. It reports false, and f never runs, if the thread is stopped.
// Neither Go nor Do allocates.
func (t *Thread) Go(f func()) bool { return t.add(job{run: f}) }

// Do is like Go, but waits until f has run.
func (t *Thread) Do(f func()) bool {
	t.doMu.Lock()
	defer t.doMu.Unlock()
	t.done.Reset()
	return t.add(job{f, &t.done}) && t.done.Wait(context.Background()) == nil
}

// Stop ends the thread after the jobs already queued, and waits for them.
func (t *Thread) Stop() { t.Do(nil) }

// Once runs f on a thread of its own, which ends afterwards.
func Once(f func()) {
	t := Start(nil)
	t.Go(f)
	t.Stop()
}

func (t *Thread) add(j job) bool {
	t.mu.Lock()
	if t.stopped {
		t.mu.Unlock()
		return false
	}
	t.queue, t.stopped = append(t.queue, j), j.run == nil
	t.mu.Unlock()
	t.queued.Set()
	return true
}

func (t *Thread) serve() {
	// The goroutine ends while locked, so the runtime ends the thread too, and
	// with it whatever the driver left in thread-local storage.
	runtime.LockOSThread()
	var jobs []job
	for {
		t.awaitJobs()
		t.queued.Reset()
		t.mu.Lock()
		jobs, t.queue = t.queue, jobs[:0]
		t.mu.Unlock()
		for _, j := range jobs {
			if j.run == nil {
				j.done.Set()
				return
			}
			if j.run(); j.done != nil {
				j.done.Set()
			}
		}
		clear(jobs)
	}
}

// Past the first few milliseconds, the pauses between polls add about a hundredth
// to the time waited. A nap is exact but delays new jobs; a sleep yields to them,
// but can take twice as long as asked.
const (
	napAfter   = time.Millisecond
	napShare   = 256
	sleepAfter = 200 * time.Millisecond
	sleepFor   = time.Millisecond
)

// awaitJobs polls at least once, and returns when a job may have been queued.
func (t *Thread) awaitJobs() {
	since := time.Now()
	for {
		status := t.poll()
		switch waited := time.Since(since); {
		case t.queued.IsSet():
			return
		case status == Idle:
			_ = t.queued.Wait(context.Background()) // fails only with its context
			return
		case status == Advanced:
			since = since.Add(waited)
		case waited > sleepAfter:
			t.timer.Reset(sleepFor)
			t.queued.park(nil, t.timer.C)
		case waited > napAfter:
			nap.For(waited / napShare)
		}
	}
}
