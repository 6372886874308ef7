package job

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/diskcache"
)

// Which shape of a kernel is fastest depends on the card, the driver and the problem. A contest finds out from
// the program's own calls, so that none waits for a result or does any work twice: each of a few takes another
// way, under the device's timer. A round tries them all between two tries of the first, and counts only if those agree,
// since a GPU that was idle raises its clocks as it goes.
const (
	casualCalls  = 3 // which take the first way, so that a program with few calls compiles nothing more
	mostRounds   = 6
	mostContests = 256
	agreement    = 20 // times differ only if by more than one part in so many
)

// A contest is the search for the fastest way to do one problem.
type contest struct {
	calls, rounds int
	tries         []*try // of this round
	way           int
	decided       bool
}

// A try is the launches of one call.
type try struct {
	events []*compute.Event
	queued bool
}

// Choose calls launch with the number of the fastest of some ways to do a problem, or while that is
// unknown with any. They must give the same bits. The name must tell apart all that decides their speed.
func (j *Job) Choose(name string, ways int, launch func(way int)) {
	if j.Err != nil || j.cancellable || !j.Measures {
		launch(0)
		return
	}
	l := j.library
	l.mu.Lock()
	c := j.contestFor(name, ways)
	way, t := c.next(j, name, ways)
	if !c.decided {
		j.doNotKeep()
	}
	l.mu.Unlock()
	j.try = t
	launch(way)
	if j.try = nil; t != nil {
		j.take(func(*Job) {
			l.mu.Lock()
			t.queued = true
			l.mu.Unlock()
		})
	}
}

// entry returns the name of a problem's choice in the disk cache.
func (j *Job) entry(name string) string {
	info := j.Device.Info()
	return diskcache.Name(fmt.Sprint("choice\n", info.Backend, "\n", info.Name, "\n", info.Driver, "\n", name))
}

// contestFor is for the holder of the library's mu.
func (j *Job) contestFor(name string, ways int) *contest {
	l := j.library
	c := l.contests[name]
	if c != nil {
		return c
	}
	if c = new(contest); len(l.contests) >= mostContests {
		clear(l.contests)
	}
	if folder := j.Device.CacheFolder(); folder != "" {
		if way, err := strconv.Atoi(string(diskcache.Get(folder, j.entry(name)))); err == nil && way >= 0 && way < ways {
			c.way, c.decided = way, true
		}
	}
	l.contests[name] = c
	return c
}

// next returns the way for a call, and where to keep its launches if they are to be timed.
func (c *contest) next(j *Job, name string, ways int) (int, *try) {
	if c.calls++; c.decided || c.calls <= casualCalls {
		return c.way, nil
	}
	if len(c.tries) > ways {
		times := c.times()
		if times == nil {
			return c.way, nil
		}
		c.tries, c.rounds = nil, c.rounds+1
		way, steady := winner(times)
		// In the first round the compiler ran between the tries.
		if steady = steady && c.rounds > 1; steady {
			c.way = way
			if folder := j.Device.CacheFolder(); folder != "" {
				_ = diskcache.Put(folder, j.entry(name), []byte(strconv.Itoa(way))) // the next process would only measure again
			}
		}
		if c.decided = steady || c.rounds == mostRounds; c.decided {
			return c.way, nil
		}
	}
	c.tries = append(c.tries, new(try))
	return (len(c.tries) - 1) % ways, c.tries[len(c.tries)-1]
}

// times returns how long each try took, with 0 for one that failed, or nil if some have not ended.
func (c *contest) times() []time.Duration {
	for _, t := range c.tries {
		if !t.queued || slices.ContainsFunc(t.events, func(e *compute.Event) bool { return !e.Done() }) {
			return nil
		}
	}
	times := make([]time.Duration, len(c.tries))
	for i, t := range c.tries {
		for _, e := range t.events {
			took, err := e.Time(context.Background())
			if times[i] += took; err != nil {
				times[i] = 0
				break
			}
		}
	}
	return times
}

// winner returns the fastest way of a round, and whether the round counts.
func winner(times []time.Duration) (way int, steady bool) {
	first, last := times[0], times[len(times)-1]
	return slices.Index(times, slices.Min(times)) % (len(times) - 1), slices.Min(times) > 0 && (first-last).Abs() <= first/agreement
}
