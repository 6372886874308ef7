package steps_test

import (
	"encoding/binary"
	"math/bits"
	"testing"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/portable"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/widen"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
)

// targets returns those that run here, the fastest first.
func targets() (list []lir.Target) {
	if native := jit.Native(); native != nil {
		list = append(list, native)
	}
	return append(list, portable.Target{})
}

// source is how the code comes by an operand.
type source struct {
	uniform  bool // each lane has that of lane 0
	short    bool // it is seen to be under 2³¹
	constant bool
	bits     uint64
}

// given returns what the code takes for an item of a column.
func (s source) given(column []uint64, item, width int) uint64 {
	switch {
	case s.constant:
		return s.bits
	case s.uniform:
		return column[item&-width]
	case s.short:
		return column[item] & (1<<31 - 1)
	}
	return column[item]
}

// kernel applies one step to columns of operands.
type kernel struct {
	layout *widen.Code
	code   lir.Code
	state  []byte
	asked  int // lanes that have gone to Go
}

func newKernel(tb testing.TB, target lir.Target, width int, step eval.Step, sources []source) *kernel {
	tb.Helper()
	b := flow.NewBuilder(width, 0)
	m, first := steps.Machine{B: b}, b.Input(flow.Input{What: flow.Position}, uint32(width), 1<<30)
	access := func(region int, item flow.Value) *flow.Access {
		return &flow.Access{Region: flow.Region(region), Unit: 4, Index: b.With(lir.Mul, item, 2), Offsets: []int{0, 4}}
	}
	item := b.Op(lir.Add, first, b.Lane())
	var operands []eval.Value
	for i, s := range sources {
		a := access(1+i, item)
		if s.uniform {
			a = access(1+i, first)
		}
		b.Access(a, steps.InVectors(step.Kind), steps.InVectors(step.Kind))
		switch {
		case s.constant:
			operands = append(operands, m.Const(s.bits))
		case s.short:
			operands = append(operands, steps.Pair(b.With(lir.And, a.Loaded[0], 1<<31-1), flow.Zero))
		default:
			operands = append(operands, steps.Pair(a.Loaded[0], a.Loaded[1]))
		}
	}
	result, out := m.Apply(step, operands...), access(0, item)
	out.Stored = []flow.Value{steps.Low(result), steps.High(result)}
	b.Access(out)

	k := &kernel{layout: widen.Widen(b.Finish(), target.Lanes(width))}
	var err error
	if k.code, err = target.Assemble(k.layout.Program); err != nil {
		tb.Fatal(err)
	}
	k.state = make([]byte, k.layout.StateBytes+k.layout.FrameBytes+2*lir.Align)
	k.state = k.state[-uintptr(unsafe.Pointer(&k.state[0]))%lir.Align:]
	for at, vector := range k.layout.Vectors {
		copy(k.state[at:], vector)
	}
	return k
}

// column returns room for n scalars. It is on the heap, where it does not move.
//
//go:noinline
func column(n int) []uint64 { return make([]uint64, n, n+widen.Slack) }

// run takes columns whose length is a multiple of the width, that of the results first.
func (k *kernel) run(columns ...[]uint64) {
	put := func(at int32, n uint64) { binary.LittleEndian.PutUint64(k.state[at:], n) }
	for region, at := range k.layout.Regions {
		put(at, uint64(uintptr(unsafe.Pointer(&columns[region][0]))))
	}
	put(k.layout.Position, 0)
	put(k.layout.End, uint64(len(columns[0])))
	put(lir.ResumeAt, k.code.Entry())
	put(lir.FrameAt, uint64(uintptr(unsafe.Pointer(&k.state[(k.layout.StateBytes+lir.Align-1)&-lir.Align]))))
	for why := int32(lir.Poll); why != lir.Done; {
		put(lir.BudgetAt, 1<<20)
		if why = k.code.Run(unsafe.Pointer(&k.state[0])); why >= 0 {
			k.call(&k.layout.Calls[why].Host)
		}
	}
}

func (k *kernel) call(host *flow.Host) {
	for active := binary.LittleEndian.Uint32(k.state[k.layout.Active:]); active != 0; active &= active - 1 {
		lane := k.state[int(k.layout.Rows)+4*bits.TrailingZeros32(active):]
		var args [3]uint64
		row := lane
		for i, wide := range host.WideArgs {
			if args[i], row = eval.Load(row, 4), row[widen.RowBytes:]; wide {
				args[i], row = args[i]|eval.Load(row, 4)<<32, row[widen.RowBytes:]
			}
		}
		result := host.Func(args[0], args[1], args[2])
		eval.Store(lane, 4, result)
		eval.Store(lane[widen.RowBytes:], 4, result>>32)
		k.asked++
	}
}
