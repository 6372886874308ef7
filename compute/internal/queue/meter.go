package queue

import (
	"math/bits"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
)

const (
	// window is how much cancellable work may be beyond recall. It goes in
	// halves, so that the device has one to run while the host submits the other.
	window = 40 * time.Millisecond
	// A kernel's time may depend on its data, and more often on its uniforms. However short its earlier
	// launches were, these keep it to 64 in flight, or to 8 with values that it has not had.
	leastIfSame, leastIfSimilar = window / 64, window / 8
	// maxTimes bounds the meter's memory, which starts afresh when it is full.
	maxTimes = 4096
)

// likeness has two hashes of a step. Similar steps have one kernel, and sizes within a factor of two.
type likeness struct{ same, similar uint64 }

// mix is a step of the hash FNV-1a, over a word.
func mix(hash, word uint64) uint64 { return (hash ^ word) * 1099511628211 }

// likenessOf returns that of a command, whose kernel has a number.
func likenessOf(c *driver.Command, kernel uint64) (l likeness) {
	size := uint64(c.Size) + uint64(c.Groups[0])*uint64(c.Groups[1])*uint64(c.Groups[2])
	if box := c.Texels; box != nil {
		size += uint64(box.Size[0]) * uint64(box.Size[1]) * uint64(box.Size[2])
	}
	l.similar = mix(mix(1, kernel<<8|uint64(c.Op)), uint64(bits.Len64(size)))
	if size == 0 { // an indirect launch, of which no two are known to be the same
		return l
	}
	l.same = mix(l.similar, size)
	for i := range c.Bindings {
		l.same = mix(l.same, uint64(c.Bindings[i].Size))
		for _, b := range c.Bindings[i].Data {
			l.same = mix(l.same, uint64(b))
		}
	}
	return l
}

// meter estimates the time of the cancellable work in flight from that of earlier work. It is guarded by the queue's mu.
type meter struct {
	load    time.Duration
	times   map[uint64]time.Duration // by either hash of a likeness
	kernels uint64                   // how many have been given a number
}

// likenessOf returns that of a run that has not been given its status word.
func (m *meter) likenessOf(r *Run) likeness {
	if r.Tally.kernel == 0 {
		m.kernels++
		r.Tally.kernel = m.kernels
	}
	return likenessOf(&r.Command, r.Tally.kernel)
}

// admit reports whether a step may go in a piece now, and if so counts it. One of which nothing is known fills the window.
func (m *meter) admit(t *ticket, piece *batch) bool {
	if m.load >= window || piece.cost >= window/2 {
		return false
	}
	t.cost = window
	if took, known := m.times[t.same]; known && t.same != 0 {
		t.cost = max(took, leastIfSame)
	} else if took, known := m.times[t.similar]; known {
		t.cost = max(took, leastIfSimilar)
	}
	m.load, piece.cost = m.load+t.cost, piece.cost+t.cost
	return true
}

// learn shares the time of a piece that has ended among its steps. That time takes in the wait for
// earlier work, and so errs on the side of short pieces.
func (m *meter) learn(piece *batch, took time.Duration) {
	m.load -= piece.cost
	if m.times == nil || len(m.times) >= maxTimes {
		m.times = map[uint64]time.Duration{}
	}
	var ran time.Duration
	for i := range piece.tickets {
		ran += piece.tickets[i].cost
	}
	for i := range piece.tickets {
		if t := &piece.tickets[i]; t.cost > 0 && piece.err == nil && piece.steps[t.step].Err == nil {
			share := time.Duration(float64(took) * float64(t.cost) / float64(ran))
			m.times[t.same], m.times[t.similar] = share, share
		}
	}
}
