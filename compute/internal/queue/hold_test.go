package queue

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// copyUnder queues a cancellable command.
func (r *rig) copyUnder(ctx context.Context, size int64, uses ...Use) error {
	return r.AddUnder(ctx, &driver.Command{Op: driver.OpCopy, Size: size}, Step{What: "copying", Kind: Copy}, uses...)
}

// step submits what the device may have now.
func (r *rig) step() { r.ok(r.submitInTurn(r.t.Context())) }

func TestOnlyTheStepsOfAnEndedContextAreDropped(t *testing.T) {
	r, lost, kept, derived := newRig(t, false), new(Object), new(Object), new(Object)
	ctx, cancel := context.WithCancelCause(t.Context())
	r.ok(errors.Join(r.copyUnder(ctx, 4, Use{kept, Writes}), r.copy(8), r.copyUnder(ctx, 16, Use{lost, Writes | Replaces}),
		r.copy(32, Use{lost, Reads}, Use{derived, Writes}), r.copyUnder(t.Context(), 64)))
	r.step()
	if _, depth := r.Load(); depth != 5 {
		t.Errorf("the depth is %d", depth)
	}
	cancel(errBroken)
	r.saw("submit 4, 8", "submit 32", "submit 64")
	for _, o := range []*Object{lost, derived} {
		if err := r.failure(o, 0); !errors.Is(err, context.Canceled) || !errors.Is(err, errBroken) || !errors.Is(err, fault.ErrRun) {
			t.Errorf("what was dropped reads as %v", err)
		}
	}
	r.ok(errors.Join(r.failure(kept, 0), r.TakeFailure()))
}

func TestGarbageKeepsItsPlaceAmongPieces(t *testing.T) {
	r := newRig(t, false)
	r.ok(errors.Join(r.copyUnder(t.Context(), 4), r.copyUnder(t.Context(), 8)))
	r.Discard(released{r})
	e, err := r.Mark(t.Context())
	r.ok(errors.Join(err, r.copyUnder(t.Context(), 16), r.copyUnder(t.Context(), 32), e.Await(t.Context())))
	if r.sent.Load() == r.position() {
		t.Error("a wait submitted all the work that came after its event")
	}
	r.saw("submit 4", "submit 8", "release", "submit 16", "submit 32")
}

func TestAQueueFullOfHeldWorkHoldsItsProducer(t *testing.T) {
	r, target := newRig(t, false), new(Object)
	r.stalled = true
	ctx, cancel := context.WithCancel(t.Context())
	for range (maxHeld + 1) * maxBatchCommands {
		r.ok(r.copyUnder(ctx, 4))
	}
	cancel()
	if err := r.copyUnder(ctx, 4, Use{target, Writes}); !errors.Is(err, context.Canceled) {
		t.Errorf("a full queue gave %v", err)
	}
	r.stalled = false
	if r.saw(); !errors.Is(r.failure(target, 0), context.Canceled) {
		t.Error("the step that found no room left no mark")
	}
}

func TestTheMeterBoundsWhatIsInFlight(t *testing.T) {
	launch := func(kernel uint64, groups uint32, value byte) likeness {
		return likenessOf(&driver.Command{Groups: [3]uint32{groups, 1, 1}, Bindings: []driver.Binding{{Data: []byte{value}}}}, kernel)
	}
	for name, c := range map[string]struct {
		took   time.Duration // the first launch below
		next   likeness
		pieces []int
	}{
		"short":          {time.Microsecond, launch(1, 100, 0), []int{32, 32}},
		"middling":       {4 * time.Millisecond, launch(1, 100, 0), []int{5, 5}},
		"long":           {time.Second, launch(1, 100, 0), []int{1}},
		"other values":   {time.Microsecond, launch(1, 100, 1), []int{4, 4}},
		"a like size":    {10 * time.Millisecond, launch(1, 120, 0), []int{2, 2}},
		"another size":   {time.Microsecond, launch(1, 1000, 0), []int{1}},
		"another kernel": {time.Microsecond, launch(2, 100, 0), []int{1}},
	} {
		var m meter
		first := &batch{steps: make([]Step, 1), tickets: []ticket{{likeness: launch(1, 100, 0)}}}
		m.admit(&first.tickets[0], first)
		m.learn(first, c.took)
		for i, want := range append(c.pieces, 0) {
			got := 0
			for piece := new(batch); m.admit(&ticket{likeness: c.next}, piece); {
				got++
			}
			if got != want {
				t.Errorf("%s: piece %d has %d launches, want %d", name, i, got, want)
			}
		}
	}
}
