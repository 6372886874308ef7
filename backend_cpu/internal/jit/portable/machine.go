package portable

import (
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// function does what a step says, and returns the next, or nil to stop.
//
// Each is go:norace, since a shader's races are not the program's. Each is go:nocheckptr,
// since it sees a row as one of maxLanes, though it touches only the step's lanes.
type function func(*step, *machine) *step

// step is an instruction.
type step struct {
	run          function
	next, taken  *step
	d, a, b, c   place
	imm, stride  int32
	lanes, scale uint8 // scale is the logarithm of Size
}

// place is an even offset from the frame, or with inState from the state.
type place uint32

const inState = 1

// machine is the start of a state.
type machine struct {
	resume, frame uint64
	budget        int64
	_             [lir.SavedAt - lir.BudgetAt - 8]byte

	zero, state uint64
	bases       [2]uintptr // by a place's lowest bit, and less that bit
	why         int32
}

// These compile only if the fields are where lir says.
var (
	_ [lir.ResumeAt]byte = [unsafe.Offsetof(machine{}.resume)]byte{}
	_ [lir.FrameAt]byte  = [unsafe.Offsetof(machine{}.frame)]byte{}
	_ [lir.BudgetAt]byte = [unsafe.Offsetof(machine{}.budget)]byte{}
)

// pointer is safe because the host keeps alive all memory that the code reaches, and keeps it off the stack.
func pointer(address uint64) unsafe.Pointer { return unsafe.Add(nil, uintptr(address)) }

func (s *step) address() uint64 { return uint64(uintptr(unsafe.Pointer(s))) }

func (m *machine) at(p place) unsafe.Pointer { return unsafe.Add(nil, m.bases[p&inState]+uintptr(p)) }

func (m *machine) word(p place) uint32 { return *(*uint32)(m.at(p)) }

func (m *machine) scalar(p place) *uint64 { return (*uint64)(m.at(p)) }

// address returns the one that a step names.
func (m *machine) address(s *step) uint64 {
	return *m.scalar(s.a) + *m.scalar(s.b)<<(s.scale&3) + uint64(s.imm)
}

func (s *step) branch(taken bool) *step {
	if taken {
		return s.taken
	}
	return s.next
}

//go:norace
//go:nocheckptr
func ifEqual(s *step, m *machine) *step { return s.branch(m.word(s.a) == m.word(s.b)+uint32(s.imm)) }

//go:norace
//go:nocheckptr
func ifLess(s *step, m *machine) *step {
	return s.branch(int32(m.word(s.a)) < int32(m.word(s.b))+s.imm)
}

//go:norace
//go:nocheckptr
func ifAtMost(s *step, m *machine) *step { return s.branch(m.word(s.a) <= m.word(s.b)+uint32(s.imm)) }

//go:norace
//go:nocheckptr
func ifEqual64(s *step, m *machine) *step {
	return s.branch(*m.scalar(s.a) == *m.scalar(s.b)+uint64(s.imm))
}

//go:norace
//go:nocheckptr
func ifLess64(s *step, m *machine) *step {
	return s.branch(int64(*m.scalar(s.a)) < int64(*m.scalar(s.b))+int64(s.imm))
}

//go:norace
//go:nocheckptr
func ifAtMost64(s *step, m *machine) *step {
	return s.branch(*m.scalar(s.a) <= *m.scalar(s.b)+uint64(s.imm))
}

//go:norace
func jump(s *step, _ *machine) *step { return s.next }

//go:norace
func again(s *step, m *machine) *step {
	if m.budget -= int64(s.imm); m.budget >= 0 {
		return s.next
	}
	m.resume, m.why = s.next.address(), lir.Poll
	return nil
}

//go:norace
//go:nocheckptr
func yield(s *step, m *machine) *step {
	*m.scalar(lir.ResumeAt) = s.next.address()
	m.frame = *m.scalar(lir.NextAt)
	m.bases[0] = uintptr(m.frame)
	return (*step)(pointer(*m.scalar(lir.ResumeAt)))
}

//go:norace
func exit(s *step, m *machine) *step {
	m.resume, m.why = s.next.address(), s.imm
	return nil
}
