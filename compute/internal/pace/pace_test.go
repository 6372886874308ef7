package pace

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const ms, us = time.Millisecond, time.Microsecond

// machine is a simulated device, which runs a launch of groups of 64 in waves.
type machine struct {
	groups, atOnce int64
	trip           func(slice int) time.Duration
	cost           func(group int64) time.Duration
}

func (m machine) time(from, to int64) (t time.Duration) {
	for ; from < to; from += m.atOnce {
		t += max(m.cost(from), m.cost(min(from+m.atOnce, to)-1))
	}
	return t
}

// run returns the longest slice and the time of all.
func (m machine) run(t *testing.T) (longest, all time.Duration) {
	p, most := New(m.groups, 64, m.atOnce*64), int64(1)
	for at, slice := int64(0), 0; at < m.groups; slice++ {
		if p.Next() < 1 || p.Next() > 2*most {
			t.Fatalf("a slice of %d groups follows ones of up to %d", p.Next(), most)
		}
		n := min(p.Next(), m.groups-at)
		took := m.trip(slice) + m.time(at, at+n)
		p.Took(n, took)
		at, most, longest, all = at+n, max(most, n), max(longest, took), all+took
	}
	return longest, all
}

// phases divides a range evenly among times.
func phases[T int | int64](n T, times ...time.Duration) func(T) time.Duration {
	return func(i T) time.Duration { return times[min(i, n-1)*T(len(times))/n] }
}

func TestSlicesStayShortAndTheDeviceBusy(t *testing.T) {
	const n = 1 << 20
	quick, noise := phases(1, 100*us), rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		machine
		longest time.Duration // that a slice may take
		slower  float64       // than one launch, at most
	}{
		"even work":                  {machine{n, 128, quick, phases[int64](n, ms)}, 40 * ms, 1.05},
		"a cheap first half":         {machine{n, 2, quick, phases[int64](n, 0, 30*us)}, 70 * ms, 1.05},
		"the same on a large GPU":    {machine{n, 4096, quick, phases[int64](n, us, 60*ms)}, 310 * ms, 1.5},
		"a cheap second half":        {machine{n, 128, quick, phases[int64](n, 20*ms, us)}, 130 * ms, 1.25},
		"cheap and dear in turns":    {machine{n, 2, quick, phases[int64](n, slices.Repeat([]time.Duration{0, 30 * us}, 8)...)}, 70 * ms, 1.05},
		"a round trip of 50 ms":      {machine{n, 128, phases(1, 50*ms), phases[int64](n, 5*ms)}, 230 * ms, 1.45},
		"a round trip that recovers": {machine{n, 128, phases(60, 100*us, 200*ms, 100*us), phases[int64](n, 5*ms)}, 500 * ms, 1.25},
		"a first slice that stalls":  {machine{n, 128, phases(2, 2000*ms, 100*us), phases[int64](n, 5*ms)}, 2010 * ms, 1.15},
		"groups of 35 ms":            {machine{n, 1024, quick, phases[int64](n, 35*ms)}, 220 * ms, 1.3},
		"groups of 400 ms":           {machine{n, 1024, quick, phases[int64](n, 400*ms)}, 810 * ms, 1.2},
		"groups that become long":    {machine{n, 1024, quick, phases[int64](n, ms, 40*ms)}, 260 * ms, 1.3},
		"few long groups":            {machine{2000, 4096, quick, phases[int64](n, 100*ms)}, 101 * ms, 12},
		"one group at a time":        {machine{200, 1, quick, phases[int64](n, 500*ms)}, 1010 * ms, 1.01},
		"a noisy host": {machine{n, 128, func(int) time.Duration { return time.Duration(noise.ExpFloat64() * float64(5*ms)) },
			phases[int64](n, 5*ms)}, 200 * ms, 1.35},
	} {
		longest, all := c.run(t)
		if slower := float64(all) / float64(c.time(0, c.groups)); longest > c.longest || slower > c.slower {
			t.Errorf("%s: the longest slice takes %v, and all %.2f times as long as one launch; want at most %v and %v", name, longest, slower, c.longest, c.slower)
		}
	}
}

func TestTheEndOfARowDoesNotShrinkSlices(t *testing.T) {
	p := New(1<<20, 64, 64)
	for range 8 {
		p.Took(p.Next(), ms)
	}
	before := p.Next()
	if p.Took(3, ms); p.Next() != before {
		t.Errorf("slices went from %d groups to %d", before, p.Next())
	}
}
