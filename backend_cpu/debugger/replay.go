// Package debugger replays a captured launch on the CPU device's interpreter, to follow
// one invocation or to find those that wrote a value. The launch may have run on any
// device. Importing the package registers no backend.
//
//	launch, err := call.Capture(ctx, compute.Count(n, 1, 1))
//	trace, err := debugger.Follow(ctx, launch, [3]uint32{7, 0, 0}, debugger.Options{})
//	fmt.Print(trace)
//
// A replay runs the workgroups one after another, and the invocations of each in step,
// so it does the same every time. It changes nothing in the capture or on any device.
package debugger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Options are the settings of a replay. The zero value is the default.
type Options struct {
	// Rounds is how many rounds from the start of each loop a trace shows: 20 unless it
	// is given. The last two are always shown, and those between are counted.
	Rounds int
	// Steps is the length from which a trace shows only the last two rounds of any
	// loop: a hundred times Rounds unless it is given.
	Steps int
	// From starts both counts anew at a round that an earlier trace left out.
	From Round
	// Patience is how long one workgroup may run before the replay stops: 10 s unless it is given.
	Patience time.Duration

	// InOrder runs the workgroups before the traced one first, as FindWriters does. Without it
	// they run only if the shader has atomics or coherent memory, as else only a race could tell.
	InOrder bool
	// Watch marks the steps that write an element. The rounds of write number
	// WatchedWrite, counting from 1, are never left out.
	Watch        Element
	WatchedWrite int64

	// Progress, if not nil, is told now and then what share of the workgroups has run.
	Progress func(share float64)
}

// Round names a round of one of the times that an invocation runs a loop. Both count from 1.
type Round struct{ Loop, Round int64 }

// Element is Size bytes at Offset in the argument of a capture that has this Name.
type Element struct {
	Name         string
	Offset, Size int
}

// replay is a captured launch with memory of its own.
type replay struct {
	*capture.Launch
	options Options
	launch  vm.Launch
	places  []place // parallel to the program's Resources

	done, wanted uint64 // workgroups
	told         time.Time
}

// place is the bytes of a resource, and where they are in a memory that others may share.
type place struct {
	data           []byte
	memory, offset int
}

var errTooSlow = errors.New("too slow")

func newReplay(ctx context.Context, c *capture.Capture, options Options) (*replay, error) {
	if c == nil {
		return nil, errors.New("there is no capture to replay; make one with Call.Capture")
	}
	l, err := c.Open()
	if err != nil {
		return nil, err
	}
	options.Patience = cmp.Or(options.Patience, 10*time.Second)
	r := &replay{Launch: l, options: options, places: make([]place, len(l.Bound)), told: time.Now()}
	for axis, groups := range l.Groups {
		r.launch.Groups[axis], r.launch.Total[axis], r.launch.Last[axis] = uint32(groups), uint32(groups), uint32(l.Count[axis]-1)
	}
	r.launch.Poll = func(groupBegan time.Time) error { return r.poll(ctx, groupBegan) }
	r.bind()
	return r, nil
}

func (r *replay) bind() {
	r.launch.Bindings = make([]vm.Binding, len(r.Bound))
	for n, m := range r.Memories() {
		for _, v := range m.Views {
			r.launch.Bindings[v.Resource].Data = m.Data[v.Offset : v.Offset+v.Reach]
			r.places[v.Resource] = place{m.Data[v.Offset : v.Offset+v.Size], n + 1, v.Offset}
		}
	}
	for i, a := range r.Bound {
		res, b := &r.Program.Resources[i], &r.launch.Bindings[i]
		if a == nil || res.Kind.IsBlock() {
			continue
		}
		if b.Sampler = a.Sampler; res.Kind == resource.Sampler {
			continue
		}
		b.Image = texture.New(a.Image(res))
		for level := range a.Levels {
			copy(b.Image.Level(level).Data, a.Before[a.LevelStart(res, level):])
		}
		r.places[i] = place{data: b.Image.Level(0).Data, memory: -1 - i}
	}
}

func (r *replay) poll(ctx context.Context, groupBegan time.Time) error {
	if time.Since(groupBegan) > r.options.Patience {
		return errTooSlow
	}
	if r.options.Progress != nil && time.Since(r.told) > 100*time.Millisecond {
		r.told = time.Now()
		r.options.Progress(float64(r.done) / float64(r.wanted))
	}
	return ctx.Err()
}

// run runs the workgroups up to the nth, and calls after, if not nil, with the number of each.
func (r *replay) run(machine *vm.Replay, n uint64, after func(group uint64)) error {
	for ; r.done < n; r.done++ {
		if err := machine.Run(r.done); errors.Is(err, errTooSlow) {
			return fmt.Errorf("the replay of %s was stopped, as workgroup %s ran for %v; look for an endless loop, or a wait for a later workgroup",
				r.Program.Name, ids(machine.Invocation(r.done, 0).Group), r.options.Patience)
		} else if err != nil {
			return err
		}
		if after != nil {
			after(r.done)
		}
	}
	return nil
}

func ids(v [3]uint32) string { return fmt.Sprintf("(%d,%d,%d)", v[0], v[1], v[2]) }

// watched is an Element in a replay's memory.
type watched struct {
	place
	resource int
	places   []place
}

func (r *replay) watch(e Element) (w watched, err error) {
	for i, a := range r.Bound {
		if a == nil || a.Name != e.Name {
			continue
		}
		p := r.places[i]
		if e.Offset < 0 || e.Size < 1 || e.Offset > len(p.data)-e.Size {
			return w, fmt.Errorf("%d bytes from %d on do not lie within %s, which has %d", e.Size, e.Offset, e.Name, len(p.data))
		}
		return watched{place{p.data[e.Offset:][:e.Size], p.memory, p.offset + e.Offset}, i, r.places}, nil
	}
	return w, fmt.Errorf("the capture has no argument %q", e.Name)
}

// hit reports whether a write touches the element, under any name, and how far after its start it begins.
func (w *watched) hit(write vm.Write) (from int, ok bool) {
	p := &w.places[write.Resource]
	from = p.offset + write.Offset - w.offset
	return from, p.memory == w.memory && from < len(w.data) && from+len(write.Data) > 0
}

// cautions lists the ways in which the captured device may rightly have done otherwise.
func (r *replay) cautions(machine *vm.Replay) (list []string) {
	if machine.Synchronises() {
		list = append(list, "The replay takes workgroups one after another, and the invocations of each in step. "+
			"A device may order atomic functions otherwise.")
	}
	if size := r.SubgroupSize; r.Program.Features().Has(tree.FeatureSubgroups) && size[0] != 0 && size != [2]int{vm.SubgroupSize, vm.SubgroupSize} {
		sizes := fmt.Sprint(size[0])
		if size[1] != size[0] {
			sizes += fmt.Sprint(" to ", size[1])
		}
		list = append(list, fmt.Sprintf("The replay has subgroups of %d, and %s has them of %s.", vm.SubgroupSize, r.Device, sizes))
	}
	return list
}
