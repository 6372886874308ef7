// Package lir is the low-level code that every target runs: a list of instructions over any number
// of scalar and vector registers. It knows nothing of shaders. It also holds what targets share,
// which is the removal of dead code and the allocation of registers.
package lir

import (
	"slices"
	"unsafe"
)

// Reg is a virtual register: a scalar of 64 bits, or a vector. It may be set in several places.
type Reg int32

// The registers that every program has.
const (
	None  Reg = iota
	State     // points to the memory of one running copy of the code
	Frame     // points to the memory of the coroutine that runs
)

// Label names a place in the code.
type Label int32

// Instr is one instruction. Op says which fields it uses.
type Instr struct {
	Op   Op
	Test Op // Equal, Less or AtMostU
	Not  bool
	Size uint8 // in bytes

	Dst, A, B, C Reg
	Imm, Step    int32
	Target       Label

	// Depth counts the loops around the instruction.
	Depth uint8
	// Cold code seldom runs, and is moved to the end. Control enters and leaves it only by jumps.
	Cold bool
}

// The start of a state and of a frame, as offsets. Both are aligned to Align bytes.
const (
	ResumeAt = 0 // in both, 8 bytes: where the code goes on, which at first is Code.Entry
	NextAt   = 8 // in a frame: the address of the next frame

	FrameAt  = 8  // in a state: the value of Frame
	BudgetAt = 16 // an int64; see Again
	SavedAt  = 64 // the target's own, up to stateHeader

	stateHeader = SavedAt + 960
	frameHeader = 16
	Align       = 64
)

// Why code has stopped, if not for a Call, whose Imm is not negative.
const (
	Done = -1
	Poll = -2
)

// Target makes code for one kind of processor.
type Target interface {
	// Width returns how many words it is best to work on at once, where nothing else decides.
	Width() int
	// Lanes returns the words in a vector, for code that works on width words at once.
	// The width is a power of two up to 32, and so is the result, which is at least 4.
	Lanes(width int) int
	// Assemble may change the program, and sets its FrameBytes.
	Assemble(*Program) (Code, error)
}

// Code is a program that can run, in several states at once.
type Code interface {
	Entry() uint64
	// Run goes on from the state's ResumeAt until the code stops, and returns why.
	Run(state unsafe.Pointer) int32
	// Release frees the code, which must not be running.
	Release()
}

// Program is code for a Target.
type Program struct {
	Lanes int // the words in a vector
	Code  []Instr

	StateBytes, FrameBytes int
	Labels                 int
	vectors                []bool // by Reg
}

// New returns an empty program.
func New(lanes int) *Program {
	return &Program{Lanes: lanes, StateBytes: stateHeader, FrameBytes: frameHeader, vectors: make([]bool, Frame+1)}
}

// NewReg returns an unused register.
func (p *Program) NewReg(vector bool) Reg {
	p.vectors = append(p.vectors, vector)
	return Reg(len(p.vectors) - 1)
}

// IsVector returns the class of r.
func (p *Program) IsVector(r Reg) bool { return p.vectors[r] }

// NewLabel returns an unused label.
func (p *Program) NewLabel() Label {
	p.Labels++
	return Label(p.Labels - 1)
}

// InState returns the offset of new room in the state.
func (p *Program) InState(bytes int) int32 { return reserve(&p.StateBytes, bytes) }

// InFrame returns the offset of new room in each frame.
func (p *Program) InFrame(bytes int) int32 { return reserve(&p.FrameBytes, bytes) }

func reserve(used *int, bytes int) int32 {
	align := min(bytes&-bytes, Align)
	*used = (*used+align-1)&^(align-1) + bytes
	return int32(*used - bytes)
}

func (in *Instr) operands() [3]Reg { return [3]Reg{in.A, in.B, in.C} }

// Prune removes the instructions that no effect depends on.
func (p *Program) Prune() {
	// The instructions that set each register form a chain, by their indices plus one.
	last, before := make([]int32, len(p.vectors)), make([]int32, len(p.Code))
	needed := make([]bool, len(p.vectors))
	var work []Reg
	need := func(in *Instr) {
		for _, r := range in.operands() {
			if r != None && !needed[r] {
				needed[r], work = true, append(work, r)
			}
		}
	}
	for i := range p.Code {
		in := &p.Code[i]
		if before[i], last[in.Dst] = last[in.Dst], int32(i+1); in.Op >= Store {
			need(in)
		}
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		work = work[:len(work)-1]
		for i := last[r]; i > 0; i = before[i-1] {
			need(&p.Code[i-1])
		}
	}
	p.Code = slices.DeleteFunc(p.Code, func(in Instr) bool { return in.Op < Store && !needed[in.Dst] })
}

// layOut moves cold code to the end, and drops the jumps that then lead nowhere.
func (p *Program) layOut() {
	code := make([]Instr, 0, len(p.Code))
	for _, cold := range []bool{false, true} {
		for _, in := range p.Code {
			if in.Cold != cold {
				continue
			}
			if in.Op == Mark {
				i := len(code) - 1
				for i >= 0 && code[i].Op == Mark {
					i--
				}
				if i >= 0 && (code[i].Op == Jump || code[i].Op == Branch) && code[i].Target == in.Target {
					code = slices.Delete(code, i, i+1)
				}
			}
			code = append(code, in)
		}
	}
	p.Code = code
}
