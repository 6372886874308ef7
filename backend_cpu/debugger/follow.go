package debugger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/tape"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/capture"
)

const (
	defaultRounds = 20
	mostSteps     = 1 << 20
	// comparedStores is how many of the scalars and texels that an invocation stores are compared with the device's.
	comparedStores = 1 << 12
)

// ErrNoInvocation says that a launch does not have the invocation that was asked for.
var ErrNoInvocation = errors.New("no such invocation")

var errTooLong = errors.New("too long")

// Follow replays the invocation that has this gl_GlobalInvocationID, and returns its steps.
func Follow(ctx context.Context, c *capture.Capture, invocation [3]uint32, options Options) (*Trace, error) {
	r, err := newReplay(ctx, c, options)
	if err != nil {
		return nil, err
	}
	group, index, err := r.locate(invocation)
	if err != nil {
		return nil, err
	}
	rounds := min(max(cmp.Or(options.Rounds, defaultRounds), 0), mostSteps)
	f := &follower{replay: r, stores: map[store]bool{}}
	f.tape.Limits = tape.Limits{Rounds: rounds, Steps: min(max(cmp.Or(options.Steps, 100*rounds), 0), mostSteps), Loop: options.From.Loop, Round: options.From.Round}
	if options.Watch != (Element{}) {
		if f.watched, err = r.watch(options.Watch); err != nil {
			return nil, err
		}
	}
	plain, err := vm.NewReplay(r.Program, &r.launch, vm.Onlooker{})
	if err != nil {
		return nil, err
	}
	inOrder := options.InOrder || plain.Synchronises()
	if r.wanted = group + 1; inOrder {
		if err := r.run(plain, group, nil); err != nil {
			return nil, err
		}
	}
	t := &Trace{Kernel: r.Program.Name, Device: c.Device, Invocation: plain.Invocation(group, index), Cautions: r.cautions(plain)}
	if t.Stopped, err = f.record(group, index, !inOrder && !r.Program.Cooperates); err != nil {
		return nil, err
	}
	if t.Stopped == "" {
		t.follower = f
	}
	describe(t, &f.tape, r.Program)
	f.tape = tape.Tape{}
	return t, nil
}

// locate returns the number of an invocation's workgroup, and its index there.
func (r *replay) locate(invocation [3]uint32) (group uint64, index int, err error) {
	for axis := 2; axis >= 0; axis-- {
		id, size := int64(invocation[axis]), int64(r.Program.Module.LocalSize[axis])
		if id >= r.Count[axis] {
			return 0, 0, fmt.Errorf("%w: %s is launched with %d by %d by %d, and ids start at 0", ErrNoInvocation, r.Program.Name, r.Count[0], r.Count[1], r.Count[2])
		}
		group, index = group*uint64(r.Groups[axis])+uint64(id/size), index*int(size)+int(id%size)
	}
	return group, index, nil
}

// follower records one invocation of a replay.
type follower struct {
	*replay
	tape    tape.Tape
	watched watched
	writes  int64 // of that
	stores  map[store]bool
}

type store struct{ resource, offset int }

// record runs the invocation's workgroup. It returns why the tape ends early, or "".
func (f *follower) record(group uint64, index int, alone bool) (stopped string, err error) {
	launch := f.launch
	launch.Poll = func(groupBegan time.Time) error {
		if f.tape.Full() {
			return errTooLong
		}
		return f.launch.Poll(groupBegan)
	}
	machine, err := vm.NewReplay(f.Program, &launch, vm.Onlooker{Tape: &f.tape, Index: index, Alone: alone, Wrote: f.wrote})
	if err != nil {
		return "", err
	}
	switch err := machine.Run(group); {
	case f.tape.Full():
		return "The trace ends here, as it has grown too long, and the invocation may go on.", nil
	case errors.Is(err, errTooSlow):
		return fmt.Sprintf("The replay was stopped here after %v, as the workgroup had not ended. The loop is very long, or endless.", f.options.Patience), nil
	default:
		return "", err
	}
}

func (f *follower) wrote(write vm.Write) {
	if !write.Atomic && len(f.stores) < comparedStores {
		f.stores[store{write.Resource, write.Offset}] = true
	}
	if f.watched.data == nil {
		return
	}
	if _, hit := f.watched.hit(write); hit {
		f.writes++
		f.tape.Mark(f.writes == f.options.WatchedWrite)
	}
}

// Differences compares what the invocation stored with the results in its capture, as far
// as there are any by now. It has an entry for each argument in which a value is further
// off than the tolerance, such as capture.Tolerance, allows. Atomic functions are left out.
func (t *Trace) Differences(tolerance float64) (list []capture.Difference) {
	f := t.follower
	if f == nil {
		return nil
	}
	offsets := map[int][]int{}
	for s := range f.stores {
		offsets[s.resource] = append(offsets[s.resource], s.offset)
	}
	for _, i := range slices.Sorted(maps.Keys(offsets)) {
		slices.Sort(offsets[i])
		if d := f.CompareAt(i, f.places[i].data, tolerance, offsets[i]); d.Count > 0 {
			list = append(list, d)
		}
	}
	return list
}
