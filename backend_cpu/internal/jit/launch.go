package jit

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lower"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// run is a launch in progress. Its work is a box of items, which are workgroups or else rows of Width invocations.
type run struct {
	*vm.Launch
	*variant
	source *shaders.Program

	lowest, highest [3]uint32 // gl_GlobalInvocationID
	memory          [][]byte  // by binding

	// The axes of these are counted from the one that rows follow.
	first  [3]uint32 // the Position of item 0
	counts [3]uint64
	items  uint64

	threads int
	next    atomic.Uint64
	failed  atomic.Pointer[error]
	others  sync.WaitGroup

	tallying sync.Mutex
	tallies  []tally
}

// Run runs a launch to its end.
func (p *Program) Run(launch *vm.Launch) error {
	r := &p.run
	*r = run{Launch: launch, source: p.shader.Program, items: 1, memory: r.memory}
	defer func() { clear(r.memory) }()
	partial := false
	for axis, size := range p.shader.Module.LocalSize {
		start := uint64(launch.Base[axis]) * uint64(size)
		end := start + uint64(launch.Groups[axis])*uint64(size)
		if start == end || start > uint64(launch.Last[axis]) {
			return nil
		}
		if end > math.MaxUint32-vm.SubgroupSize {
			return fmt.Errorf("%w, as its ids overflow", ErrDeclined)
		}
		r.lowest[axis], r.highest[axis] = uint32(start), min(uint32(end-1), launch.Last[axis])
		partial = partial || uint64(r.highest[axis]) < end-1
	}
	shape := p.shapeFor(r, partial)
	shape.Looks = lower.LooksOf(launch.Bindings)
	if r.variant = p.variant(shape); r.err != nil {
		return r.err
	}
	if err := r.bind(); err != nil {
		return err
	}
	for i := range r.counts {
		axis, size := (shape.Along+i)%3, r.step(i)
		if shape.Grouped {
			size = uint32(p.shader.Module.LocalSize[axis])
		}
		first := r.lowest[axis] / size
		r.first[i], r.counts[i] = first*r.step(i), uint64(r.highest[axis]/size-first)+1
		if r.items > math.MaxInt64/r.counts[i] {
			return fmt.Errorf("%w, as it has too many invocations", ErrDeclined)
		}
		r.items *= r.counts[i]
	}
	if r.threads = 1; r.items > 1 {
		r.threads = int(min(uint64(runtime.GOMAXPROCS(0)), r.items))
	}
	r.work(true)
	r.others.Wait()
	r.mergeTallies()
	if err := r.failed.Load(); err != nil {
		return *err
	}
	return nil
}

// step returns the distance between the Positions of items.
func (r *run) step(axis int) uint32 {
	if axis == 0 && !r.shape.Grouped {
		return uint32(r.Width)
	}
	return 1
}

func address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// bind checks what the code takes for granted of its bindings. It tests only the indices that
// the shader computes, and holds an index in 31 bits.
func (r *run) bind() error {
	if r.memory == nil {
		r.memory = make([][]byte, len(r.Bindings))
	}
	for i := range r.bound {
		use := &r.bound[i]
		region := use.region
		data, resource := r.Bindings[region].Data, &r.source.Resources[region]
		if r.Bindings[region].Image != nil {
			data = texels(&r.Bindings[region])
		}
		if cap(data)-len(data) < Slack && !resource.Written {
			data = slices.Grow(slices.Clip(data), Slack)
		}
		switch {
		case len(data) < use.fixedBytes || cap(data)-len(data) < Slack:
			return fmt.Errorf("%w, as the buffer of %s is short", ErrDeclined, resource.Name)
		case len(data)/use.Smallest > math.MaxInt32:
			return fmt.Errorf("%w, as the buffer of %s has 2³¹ scalars", ErrDeclined, resource.Name)
		case use.Atomic && address(data)%4 != 0:
			return fmt.Errorf("%w, as the buffer of %s is not aligned", ErrDeclined, resource.Name)
		}
		r.memory[region] = data
	}
	return nil
}

// fixedBytes returns where the last scalar of a block ends, leaving out an array of run-time length.
func fixedBytes(t *layout.Type) (end int) {
	switch t.Class {
	case tree.Struct:
		for _, m := range t.Members {
			if size := fixedBytes(m.Type); size > 0 {
				end = max(end, m.Offset+size)
			}
		}
	case tree.Array:
		if t.Len > 0 {
			end = (t.Len-1)*t.Stride + fixedBytes(t.Element)
		}
	default:
		t.Scalars(0, func(kind tree.Kind, offset int) { end = max(end, offset+kind.Size()) })
	}
	return end
}

// take returns the next items for a thread: many at first and fewer towards the end, which
// keeps the threads level. It takes enough that the time to take them does not count.
func (r *run) take() (first, end uint64) {
	const worthwhile = 1 << 12 // instructions
	n := r.items
	if r.threads > 1 {
		n = (r.items - min(r.next.Load(), r.items)) / uint64(8*r.threads)
		if !r.source.Loops {
			n = max(n, uint64(worthwhile/r.cost/max(r.Chunks, 1)))
		}
		n = max(n, 1)
	}
	end = r.next.Add(n)
	return end - n, min(end, r.items)
}

// work runs items, in order, until none is left. The first thread starts the others, once it finds that the launch is not short.
func (r *run) work(first bool) {
	defer func() {
		if bug := recover(); bug != nil {
			r.fail(fmt.Errorf("the CPU device failed in %s, which is a bug in Tandem: %v", r.source.Name, bug))
		}
	}()
	w, _ := r.workers.Get().(*worker)
	if w == nil {
		w = r.newWorker()
	}
	w.begin(r, first)
	for from, end := r.take(); from < end; from, end = r.take() {
		for from < end {
			x, row := from%r.counts[0], from/r.counts[0]
			n, rows := min(end-from, r.counts[0]-x), uint64(1)
			if n == r.counts[0] && !r.layout.Ring {
				rows = min((end-from)/n, math.MaxUint32)
			}
			if err := w.rows([3]uint64{x, row % r.counts[1], row / r.counts[1]}, n, rows); err != nil {
				r.fail(err)
				return
			}
			from += n * rows
		}
	}
	w.end()
	r.workers.Put(w)
}

func (r *run) fail(err error) { r.failed.CompareAndSwap(nil, &err) }

// input returns the value of one that is the same throughout the launch.
func (r *run) input(in flow.Input) uint64 {
	switch in.What {
	case flow.Total:
		return uint64(r.Total[in.Axis])
	case flow.Lowest:
		return uint64(r.lowest[in.Axis])
	case flow.Highest:
		return uint64(r.highest[in.Axis])
	case flow.Extent, flow.Border:
		return r.imageInput(in)
	case flow.Length:
		return uint64(uint32(max(len(r.Bindings[in.Binding].Data)-in.Offset, 0) / in.Size))
	}
	if data := r.Bindings[in.Binding].Data; in.Offset+in.Size <= len(data) {
		return eval.Load(data[in.Offset:], in.Size)
	}
	return 0
}
