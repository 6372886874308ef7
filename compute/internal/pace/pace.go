// Package pace chooses the sizes of a long launch's slices from the times that they take.
//
// A slice costs the round trip to the device and the time of one group, however small it
// is, and a GPU runs many groups in the time of one. That floor is measured by a slice of
// one group, and only the time above it is taken for work that a smaller slice would save.
package pace

import "time"

const (
	// A slice's work should take three times the floor, which keeps the device busy, but
	// stay within these: far over a usual round trip, and far under a desktop's watchdog.
	// Where the floor itself is past them, the work may match it.
	leastWork, mostWork = 30 * time.Millisecond, 240 * time.Millisecond
	// Cheap groups say nothing of those that follow. So for each leastWork that it may
	// take, a slice has at most one part in shares of the launch, and mostInvocations.
	shares, mostInvocations = 256, 1 << 24
	// The floor is measured again after so many slices, and after one that was far too long.
	probeEvery = 16
)

// Pacer sizes the slices of one launch.
type Pacer struct {
	share, busy int64 // the bound on a slice's groups, and the least that it may be
	groups      int64 // in the next slice that is no probe
	floor       time.Duration
	untilProbe  int

	lastGroups int64 // of the last slice that was no probe
	lastTime   time.Duration
}

// New returns the pacer of a launch of so many groups of a size, on a device that
// it takes busy invocations to fill.
func New(groups, size, busy int64) *Pacer {
	return &Pacer{share: min(groups/shares, mostInvocations/size), busy: (busy + size - 1) / size, groups: 1, lastGroups: 1}
}

// Next returns the most groups that the next slice may have.
func (p *Pacer) Next() int64 {
	if p.untilProbe == 0 {
		return 1
	}
	return p.groups
}

// Took is told how many groups that slice had, and how long it took from start to end.
func (p *Pacer) Took(groups int64, took time.Duration) {
	if p.untilProbe == 0 {
		p.floor, p.untilProbe = took, probeEvery
	} else {
		p.floor, p.lastGroups, p.lastTime = min(p.floor, took), groups, took
		if p.untilProbe--; p.untilProbe == 0 || took-p.floor > p.work()*3/2 {
			p.untilProbe = 0
			return // that slice is judged by the new floor
		}
	}
	pace := min(float64(p.work())/float64(max(p.lastTime-p.floor, 1)), 2)
	if next := int64(float64(p.lastGroups) * pace); pace < 1 || next > p.groups { // the end of a row makes a slice short
		p.groups = next
	}
	p.groups = max(min(p.groups, max(p.share*int64(p.work()/leastWork), p.busy)), 1)
}

func (p *Pacer) work() time.Duration { return max(min(3*p.floor, mostWork), leastWork, p.floor) }
