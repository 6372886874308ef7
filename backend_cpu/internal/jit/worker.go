package jit

import (
	"encoding/binary"
	"math/bits"
	"time"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/widen"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/shaders/layout"
)

// Budgets, in instructions. Go cannot stop a thread in generated code, so between polls it delays the garbage collector.
const (
	firstBudget = 1 << 17 // about as long as it takes to wake another thread
	pollBudget  = 1 << 20
	callCost    = 1 << 9
)

// worker is the memory of one thread's copy of the code.
type worker struct {
	*run
	state  []byte
	frames [][]byte
	held   [][]byte // other memory that the state points to
	caller vm.Caller

	recruits bool        // it is the only thread so far, and may start others
	at       [3 * 8]byte // the Position at the last poll
	began    time.Time   // the first poll at that Position
}

// aligned returns zeroed memory, with room to spare after it.
func aligned(size int) []byte {
	b := make([]byte, size+lir.Align+Slack)
	return b[-address(b)%lir.Align:][:size]
}

func put(b []byte, at int32, n uint64) { binary.LittleEndian.PutUint64(b[at:], n) }

func get(b []byte, at int32) uint64 { return binary.LittleEndian.Uint64(b[at:]) }

func (v *variant) newWorker() *worker {
	l := v.layout
	w := &worker{state: aligned(l.StateBytes)}
	for at, vector := range l.Vectors {
		copy(w.state[at:], vector)
	}
	hold := func(in []byte, region flow.Region, size int) (memory []byte) {
		if at, ok := l.Regions[region]; ok {
			memory = aligned(size)
			w.held = append(w.held, memory)
			put(in, at, address(memory))
		}
		return memory
	}
	hold(w.state, flow.Shared, layout.RoundUp(v.SharedBytes, widen.ClearedAtOnce))
	copy(hold(w.state, flow.Tables, len(v.Tables)), v.Tables)

	leaders := 0
	if l.Ring {
		leaders = 1
	}
	count, size := leaders+max(v.Chunks, 1), layout.RoundUp(l.FrameBytes, lir.Align)|lir.Align // an odd number of lines spreads over the cache
	all := aligned(count * size)
	for i := range count {
		frame := all[i*size:][:size]
		w.frames = append(w.frames, frame)
		if put(frame, lir.NextAt, address(all[(i+1)%count*size:])); i < leaders {
			put(frame, l.Leader, 1)
			continue
		}
		hold(frame, flow.Own, v.OwnBytes)
		for n, in := range v.Inputs {
			if in.What == flow.Chunk {
				put(frame, l.Inputs[n], uint64((i-leaders)*v.Width))
			}
		}
	}
	if v.operations != nil {
		w.caller = v.operations.NewCaller()
	}
	return w
}

// begin readies the worker for a launch.
func (w *worker) begin(r *run, first bool) {
	w.run, w.recruits = r, first && r.threads > 1
	put(w.state, lir.BudgetAt, firstBudget)
	for i, in := range r.Inputs {
		if in.What != flow.Position && in.What != flow.Chunk {
			put(w.state, r.layout.Inputs[i], r.input(in))
		}
	}
	for i := range r.bound {
		b := &r.bound[i]
		memory := r.memory[b.region]
		if b.alone >= 0 {
			tallies := !first && r.tallied(b.region)
			if put(w.state, b.alone, uint64(lir.Mask(first || tallies))); tallies {
				memory = r.newTally(b.region)
			}
		}
		if b.address >= 0 {
			put(w.state, b.address, address(memory))
		}
	}
	if r.operations != nil {
		w.caller.Use(r.Launch)
	}
}

// end finishes the worker's part, and lets go of the launch.
func (w *worker) end() {
	if w.operations != nil {
		w.caller.Use(nil)
	}
	w.run = nil
}

// rows runs n items from one, in each of so many rows. Several rows must be whole.
func (w *worker) rows(item [3]uint64, n, rows uint64) error {
	if err := w.failed.Load(); err != nil {
		return *err
	}
	for axis, end := range [3]uint64{item[0] + n, w.counts[1], w.counts[2]} {
		at, first, step := 8*int32(axis), uint64(w.first[axis]), uint64(w.step(axis))
		put(w.state, w.layout.Position+at, first+item[axis]*step)
		put(w.state, w.layout.First+at, first)
		put(w.state, w.layout.End+at, first+end*step)
	}
	put(w.state, w.layout.More, rows-1)
	entry := w.code.Entry()
	for _, frame := range w.frames {
		put(frame, lir.ResumeAt, entry)
	}
	put(w.state, lir.ResumeAt, entry)
	put(w.state, lir.FrameAt, address(w.frames[0]))
	for w.began = (time.Time{}); ; {
		why := w.code.Run(unsafe.Pointer(&w.state[0]))
		if why >= 0 {
			w.call(int(why))
		}
		// A row of one item, and a call, take time that no loop counts.
		budget := int64(get(w.state, lir.BudgetAt)) - callCost
		if why == lir.Done {
			budget -= int64(w.cost)
		}
		if budget < 0 {
			if err := w.poll(); err != nil {
				return err
			}
			budget = pollBudget
		}
		if put(w.state, lir.BudgetAt, uint64(budget)); why == lir.Done {
			return nil
		}
	}
}

// poll returns why the worker should stop, or nil.
func (w *worker) poll() error {
	if err := w.failed.Load(); err != nil {
		return *err
	}
	if r := w.run; w.recruits && r.next.Load() < r.items {
		w.recruits = false
		for region, at := range r.layout.Alone {
			put(w.state, at, uint64(lir.Mask(r.tallied(region))))
		}
		for range r.threads - 1 {
			r.others.Go(func() { r.work(false) })
		}
	}
	if at := [3 * 8]byte(w.state[w.layout.Position:]); at != w.at || w.began.IsZero() {
		w.at, w.began = at, time.Now()
	}
	return w.Poll(w.began)
}

// words has one for each lane.
type words = [widen.RowBytes / 4]uint32

// call computes what the code has asked for.
//
//go:norace
func (w *worker) call(n int) {
	host, op := &w.layout.Calls[n].Host, w.calls[n]
	rows := unsafe.Slice((*words)(unsafe.Pointer(&w.state[w.layout.Rows])), widen.MaxRows)
	active := uint32(get(w.state, w.layout.Active))
	var own [3][vm.SubgroupSize]uint64
	from := rows
	for i, wide := range host.WideArgs {
		lanes := &own[min(i, 2)]
		if op != nil {
			lanes = w.caller.Arg(op, i)
		}
		for lane, word := range from[0][:w.Width] {
			if lanes[lane] = uint64(word); wide {
				lanes[lane] |= uint64(from[1][lane]) << 32
			}
		}
		from = from[1+lir.Mask(wide)&1:]
	}
	if op != nil {
		w.caller.Call(op, active)
	}
	for ; op == nil && active != 0; active &= active - 1 {
		lane := bits.TrailingZeros32(active) % vm.SubgroupSize
		own[0][lane] = host.Func(own[0][lane], own[1][lane], own[2][lane])
	}
	for i, wide := range host.WideResults {
		lanes := &own[0]
		if op != nil {
			lanes = w.caller.Result(op, i)
		}
		for lane, scalar := range lanes[:w.Width] {
			if rows[0][lane] = uint32(scalar); wide {
				rows[1][lane] = uint32(scalar >> 32)
			}
		}
		rows = rows[1+lir.Mask(wide)&1:]
	}
}
