package vm

import (
	"fmt"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/tape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// Replay runs a launch one workgroup at a time, so that it does the same every time,
// and lets its caller look on.
type Replay struct {
	w     *wave
	alone []lane // the only lane that runs, if not nil
}

// Onlooker is what a Replay is to tell.
type Onlooker struct {
	// Wrote, if not nil, is told of each scalar that is written in a buffer, and each texel.
	Wrote func(Write)
	// Tape, if not nil, records the invocation whose gl_LocalInvocationIndex is Index.
	// Wrote is then told only of what that one writes. With Alone, no other runs.
	Tape  *tape.Tape
	Index int
	Alone bool
}

// Write is a store, or an atomic function that stores.
type Write struct {
	At       diag.Pos
	Index    int // gl_LocalInvocationIndex
	Atomic   bool
	Resource int
	Offset   int    // in its binding, or in the level of its image
	Data     []byte // valid during the call
}

// NewReplay compiles a program for a launch, whose Groups it takes to start at zero.
func NewReplay(source *shaders.Program, launch *Launch, on Onlooker) (*Replay, error) {
	p, err := compileWith(source, Unchecked, func(c *compiler) {
		writes := &writeProbes{c: c, Onlooker: on}
		if on.Tape != nil {
			c.probes = newTapeProbes(writes)
		} else if on.Wrote != nil {
			c.probes = writes
		}
	})
	if err != nil {
		return nil, err
	}
	p.pack = 1
	r := &Replay{w: p.newWave()}
	r.w.run, r.w.work = &run{Launch: launch, program: p, pack: 1}, pollWork
	for i, b := range launch.Bindings {
		r.w.memory[i] = b.Data
	}
	if on.Alone {
		r.alone = []lane{lane(on.Index)}
	}
	return r, nil
}

// Synchronises reports whether the shader has the means for one workgroup to tell another something.
func (r *Replay) Synchronises() bool { return r.w.program.synchronises }

// Invocation returns the ids of an invocation of the nth workgroup.
func (r *Replay) Invocation(n uint64, index int) diag.Invocation {
	return r.w.invocation(n, lane(index))
}

// Run runs the nth workgroup. After an error, which may be Poll's, it can run no other.
func (r *Replay) Run(n uint64) (err error) {
	w := r.w
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("the replay of %s failed, which is a bug in Tandem: %v", w.program.source.Name, bug)
		}
	}()
	if w.begin(n, 1); r.alone != nil {
		w.active = r.alone
	}
	w.execute(w.program.body)
	return w.stopped
}
