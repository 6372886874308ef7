// Package portable runs lir in plain Go: in WebAssembly, on processors that have no target of their own,
// and where the system refuses executable memory.
//
// Each instruction becomes a step, whose function works on a whole row of lanes and returns the next step.
// Every register is kept in the frame or the state. The host is little-endian, with addresses of 32 or 64 bits.
package portable

//go:generate go run generate.go

import (
	"math"
	"math/bits"
	"runtime"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// maxLanes is the length of the longest row.
const maxLanes = 32

// Target implements lir.Target.
type Target struct{}

// Width implements lir.Target. The longer a row is, the less of the time goes between steps.
func (Target) Width() int { return maxLanes }

// Lanes implements lir.Target.
func (Target) Lanes(width int) int { return max(width, 4) }

// slowness is about how many instructions of machine code take as long as a step. A loop pays that much more of the budget.
const slowness = 16

// Assemble implements lir.Target.
func (Target) Assemble(p *lir.Program) (lir.Code, error) {
	pair(p)
	a := assembler{p, p.Allocate(0, 0)}
	marks, count := make([]int, p.Labels), 0
	for i := range p.Code {
		if in := &p.Code[i]; in.Op == lir.Mark {
			marks[in.Target] = count
		} else {
			count++
		}
	}
	steps, jumps := make(code, 0, count+1), map[*step]*step{}
	for i := range p.Code {
		in := &p.Code[i]
		if in.Op == lir.Mark {
			continue
		}
		steps = append(steps, a.step(in))
		s, all := &steps[len(steps)-1], steps[:count+1]
		switch s.next = &all[len(steps)]; in.Op {
		case lir.Branch:
			if s.taken = &all[marks[in.Target]]; in.Not {
				s.next, s.taken = s.taken, s.next
			}
		case lir.Jump:
			jumps[s] = &all[marks[in.Target]]
			fallthrough
		case lir.Again:
			s.next = &all[marks[in.Target]]
		}
	}
	for i := range steps {
		for _, link := range []**step{&steps[i].next, &steps[i].taken} {
			if to := jumps[*link]; to != nil {
				*link = to
			}
		}
	}
	return &steps, nil
}

type assembler struct {
	*lir.Program
	homes []lir.Home
}

// place returns where a register is. None reads as zero.
func (a assembler) place(r lir.Reg) place {
	switch h := a.homes[r]; {
	case r == lir.None:
		return inState | place(unsafe.Offsetof(machine{}.zero))
	case r == lir.State:
		return inState | place(unsafe.Offsetof(machine{}.state))
	case r == lir.Frame:
		return inState | lir.FrameAt
	case h.Base == lir.State:
		return inState | place(h.At)
	default:
		return place(h.At)
	}
}

func (a assembler) step(in *lir.Instr) step {
	s := step{
		run: a.function(in), d: a.place(in.Dst), a: a.place(in.A), b: a.place(in.B), c: a.place(in.C),
		imm: in.Imm, stride: in.Step, lanes: uint8(a.Lanes), scale: uint8(bits.TrailingZeros8(in.Size) & 3),
	}
	switch {
	case in.B != lir.None && (in.Op.OnScalars() || in.Op == lir.Branch):
		s.imm = 0 // the second operand is the sum of the two
	case in.Op == lir.Again:
		s.imm = min(in.Imm, math.MaxInt32/slowness) * slowness
	case in.Op == lir.Return:
		s.imm = lir.Done
	}
	return s
}

func (a assembler) function(in *lir.Instr) function {
	vector := a.IsVector(in.Dst)
	switch {
	case in.Op == lir.Move && vector:
		return moveRow
	case in.Op == lir.Load && vector:
		return [...]function{1: loadBytes, 2: loadHalves, 4: loadRow}[in.Size]
	case in.Op == lir.Load:
		return [...]function{1: load8, 2: load16, 4: load32, 8: load64}[in.Size]
	case in.Op == lir.Store && a.IsVector(in.C):
		return storeRow
	case in.Op == lir.Store:
		return [...]function{1: store8, 2: store16, 4: store32, 8: store64}[in.Size]
	case in.Op == lir.Branch && in.Size == 8:
		return [...]function{ifEqual64, ifLess64, ifAtMost64}[in.Test-lir.Equal]
	case in.Op == lir.Branch:
		return [...]function{ifEqual, ifLess, ifAtMost}[in.Test-lir.Equal]
	case in.Test == lir.AddF:
		return productPlus
	case in.Test == lir.SubF && in.Not:
		return minusProduct
	case in.Test == lir.SubF:
		return productMinus
	case in.Op >= lir.Move:
		return others[in.Op]
	case !vector:
		return onScalars[in.Op]
	case in.B == lir.None && in.Op >= lir.Shl && in.Op <= lir.Sar && in.Size == 8:
		return byImm64[in.Op]
	case in.B == lir.None && in.Op >= lir.Shl && in.Op <= lir.Sar:
		return byImm[in.Op]
	case in.Size == 8 && onRows64[in.Op] != nil:
		return onRows64[in.Op]
	}
	return onRows[in.Op]
}

// others holds the operations that have one form, or whose scalar form this is.
var others = [...]function{
	lir.Move: move, lir.Const: constant, lir.Splat: splat, lir.First: first, lir.Bits: maskBits, lir.LowestBit: lowestBit,
	lir.Address: address, lir.LoadSplat: loadSplat, lir.LoadQuads: loadQuads, lir.Gather: gather,
	lir.StoreQuads: storeQuads, lir.AtomicAdd: atomicAdd, lir.CompareSwap: compareSwap, lir.Fence: fence,
	lir.Jump: jump, lir.Again: again, lir.Yield: yield, lir.Call: exit, lir.Return: exit,
}

// code implements lir.Code. A place to go on at is the address of a step.
type code []step

func (c *code) Entry() uint64 { return (*c)[0].address() }

//go:norace
//go:nocheckptr
func (c *code) Run(state unsafe.Pointer) int32 {
	m := (*machine)(state)
	m.zero, m.state = 0, uint64(uintptr(state))
	m.bases = [2]uintptr{uintptr(m.frame), uintptr(state) - inState}
	for s := (*step)(pointer(m.resume)); s != nil; {
		s = s.run(s, m)
	}
	runtime.KeepAlive(c)
	return m.why
}

func (*code) Release() {}
