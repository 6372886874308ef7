package vm

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// Binding is what a resource is bound to.
type Binding struct {
	// Data is a block's bytes. What they were allocated in has a multiple of eight.
	Data []byte
	// Buffer stands for what they are part of, which other bindings may share, and Offset is where they start in it.
	Buffer any
	Offset int64

	Image   *texture.Image
	Level   int
	Sampler driver.Sampler
}

// Launch is one run of a Program.
type Launch struct {
	driver.Launch
	Groups   [3]uint32
	Bindings []Binding // parallel to the shader's resources
	// Poll is called every so often, from several goroutines, with about when the
	// caller's current workgroup began. An error from it stops the launch.
	Poll func(groupBegan time.Time) error
}

// run is a Launch in progress.
type run struct {
	*Launch
	program *Program
	checker *checker // nil in unchecked mode

	groups uint64
	pack   uint64 // groups in a wave
	next   atomic.Uint64
	failed atomic.Pointer[error]
}

// Run runs a launch to its end. In checked mode, bugs come back as diag.Findings.
func (p *Program) Run(launch *Launch) error {
	r := &run{Launch: launch, program: p}
	r.groups = uint64(launch.Groups[0]) * uint64(launch.Groups[1]) * uint64(launch.Groups[2])
	if r.groups == 0 {
		return nil
	}
	workers := min(uint64(runtime.GOMAXPROCS(0)), r.groups)
	if p.mode >= Checked {
		workers = 1 // one order of events, so the same findings every time
	}
	r.pack = min(uint64(p.pack), (r.groups+workers-1)/workers)
	if p.mode >= Checked {
		r.checker = newChecker(r)
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(r.work)
	}
	r.work()
	others.Wait()
	if err := r.failed.Load(); err != nil {
		return *err
	}
	return r.checker.err()
}

// work runs waves, in order of their groups, until none is left.
func (r *run) work() {
	defer func() {
		if bug := recover(); bug != nil {
			r.fail(fmt.Errorf("the CPU device failed in %s, which is a bug in Tandem: %v", r.program.source.Name, bug))
		}
	}()
	w, _ := r.program.waves.Get().(*wave)
	if w == nil {
		w = r.program.newWave()
	}
	w.run, w.work = r, pollWork
	for i, b := range r.Bindings {
		w.memory[i] = b.Data
	}
	for r.failed.Load() == nil {
		first := r.next.Add(r.pack) - r.pack
		if first >= r.groups {
			break
		}
		w.begin(first, int(min(r.pack, r.groups-first)))
		if w.execute(r.program.body); w.stopped != nil {
			r.fail(w.stopped)
			return // its lanes are halted for good
		}
	}
	w.run = nil
	clear(w.memory[:len(r.Bindings)])
	r.program.waves.Put(w)
}

func (r *run) fail(err error) { r.failed.CompareAndSwap(nil, &err) }

// poll returns why the wave should stop, or nil.
func (w *wave) poll() error {
	if err := w.failed.Load(); err != nil {
		return *err
	}
	if w.began.IsZero() {
		w.began = time.Now()
	}
	return w.Poll(w.began)
}
