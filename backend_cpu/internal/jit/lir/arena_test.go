package lir_test

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit"
	. "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/portable"
)

// eachTarget runs a subtest on each target that this machine has, with the lanes that its vectors may have, widest first.
func eachTarget(t *testing.T, test func(t *testing.T, target Target, lanes []int)) {
	for _, target := range []Target{portable.Target{}, jit.Native()} {
		if target != nil {
			t.Run(fmt.Sprintf("%T", target), func(t *testing.T) {
				test(t, target, slices.Compact([]int{target.Lanes(32), target.Lanes(16), target.Lanes(8), target.Lanes(1)}))
			})
		}
	}
}

const (
	maxFrames = 3
	roomBytes = 1 << 18 // for the state, and for each frame
	// farBytes is more than an instruction of arm64 holds as an offset.
	farBytes  = 1 << 17
	dataBytes = 4096
)

// arena is all the memory that a program reaches: a state, and then its frames.
type arena struct {
	bytes  []byte
	frames int
}

func newArena(frames int) *arena {
	m := &arena{make([]byte, (1+maxFrames)*roomBytes+Align), frames}
	m.bytes = m.bytes[-m.address(0)%Align:]
	return m
}

func frameAt(frame int) int32 { return int32(1+frame) * roomBytes }

func (m *arena) address(offset int32) uint64 {
	return uint64(uintptr(unsafe.Pointer(&m.bytes[offset])))
}

func (m *arena) at(address uint64) []byte { return m.bytes[address-m.address(0):] }

// start readies the arena to run code from its entry.
func (m *arena) start(code Code) {
	for i := range m.frames {
		le.PutUint64(m.bytes[frameAt(i)+ResumeAt:], code.Entry())
		le.PutUint64(m.bytes[frameAt(i)+NextAt:], m.address(frameAt((i+1)%m.frames)))
	}
	le.PutUint64(m.bytes[ResumeAt:], code.Entry())
	le.PutUint64(m.bytes[FrameAt:], m.address(frameAt(0)))
}

func (m *arena) resume(code Code, budget uint64) int32 {
	le.PutUint64(m.bytes[BudgetAt:], budget)
	return code.Run(unsafe.Pointer(&m.bytes[0]))
}

// run runs code until it returns, with a small budget, and gives the Imm of each Call.
func (m *arena) run(code Code) (calls []int32) {
	for m.start(code); ; {
		switch why := m.resume(code, 40); why {
		case Done:
			return calls
		case Poll:
		default:
			calls = append(calls, why)
		}
	}
}

// writer writes a program that has dataBytes of the state to itself.
type writer struct {
	*Program
	data  int32
	depth uint8
	cold  bool
}

func newWriter(lanes int, far bool) *writer {
	w := &writer{Program: New(lanes)}
	if far {
		w.InState(farBytes)
		w.InFrame(farBytes)
	}
	w.data = w.InState(dataBytes)
	return w
}

func (w *writer) emit(in Instr) {
	in.Depth, in.Cold = w.depth, w.cold
	w.Code = append(w.Code, in)
}

func (w *writer) result(vector bool, in Instr) Reg {
	in.Dst = w.NewReg(vector)
	w.emit(in)
	return in.Dst
}

// whole returns the Size with which all of a register is loaded or stored.
func (w *writer) whole(r Reg) uint8 {
	if w.IsVector(r) {
		return 4
	}
	return 8
}

func (w *writer) load(r Reg, at int) {
	w.emit(Instr{Op: Load, Size: w.whole(r), Dst: r, A: State, Imm: w.data + int32(at)})
}

func (w *writer) store(r Reg, at int) {
	w.emit(Instr{Op: Store, Size: w.whole(r), C: r, A: State, Imm: w.data + int32(at)})
}

// assemble leaves the writer's program as it is.
func (w *writer) assemble(t *testing.T, target Target) Code {
	p := *w.Program
	p.Code = slices.Clone(p.Code)
	code, err := target.Assemble(&p)
	if err != nil {
		t.Fatal(err)
	}
	if p.FrameBytes > roomBytes || p.StateBytes > roomBytes {
		t.Fatalf("a frame of %d bytes and a state of %d", p.FrameBytes, p.StateBytes)
	}
	return code
}

// both runs a program as the reference and then as code, from the same data. It returns the data after each.
func (m *arena) both(t *testing.T, w *writer, code Code) (want, got []byte) {
	data := m.bytes[w.data:][:dataBytes]
	before := slices.Clone(data)
	wantCalls := m.interpret(w.Program)
	want = slices.Clone(data)
	copy(data, before)
	if calls := m.run(code); !slices.Equal(calls, wantCalls) {
		t.Errorf("the calls are %v, and should be %v", calls, wantCalls)
	}
	return want, data
}

// firstDifference returns the offset of the first word that differs.
func firstDifference(a, b []byte) (at int) {
	for a[at] == b[at] {
		at++
	}
	return at &^ 3
}
