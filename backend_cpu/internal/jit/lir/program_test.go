package lir_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	. "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// author writes a random program, whose every result op.go defines.
type author struct {
	*writer
	*rand.Rand
	// These hold, by class, the registers that are set on every way here, and those of them that may be set again.
	readable, writable [2][]Reg
	yields             bool
}

// The first fieldBytes of the data are never written.
const fieldBytes = 1024

func class(vector bool) uint32 { return Mask(vector) & 1 }

func (a *author) read(vector bool) Reg {
	regs := a.readable[class(vector)]
	if a.IntN(2) == 0 { // a recent one, which makes short lives
		regs = regs[max(len(regs)-3, 0):]
	}
	return regs[a.IntN(len(regs))]
}

func (a *author) have(r Reg, writable bool) {
	c := class(a.IsVector(r))
	if a.readable[c] = append(a.readable[c], r); writable {
		a.writable[c] = append(a.writable[c], r)
	}
}

// set gives an instruction a Dst, new or old.
func (a *author) set(vector bool, in Instr) {
	if regs := a.writable[class(vector)]; a.IntN(2) == 0 {
		in.Dst = regs[a.IntN(len(regs))]
		a.emit(in)
	} else {
		a.have(a.result(vector, in), true)
	}
}

func (a *author) place(op Op) Instr {
	index := a.result(false, Instr{Op: And, A: a.read(false), Imm: 127})
	return Instr{Op: op, Size: 4, A: State, B: index, Imm: a.data + fieldBytes + a.Int32N(2048)}
}

var (
	scalarOps = []Op{Add, Add, Sub, Sub, Xor, Xor, Mul, MulHigh, Or, Min, MaxU}
	vectorOps = slices.Concat(scalarOps, []Op{AndNot, LesserF, ZipLow, ZipHigh, Evens, Odds})
)

func (a *author) statement() {
	vector := a.IntN(2) == 0
	switch n := a.IntN(40); {
	case n < 2:
		a.sumOfProduct()
	case n < 16:
		ops := [...][]Op{scalarOps, vectorOps}[class(vector)]
		a.set(vector, Instr{Op: ops[a.IntN(len(ops))], A: a.read(vector), B: a.read(vector)})
	case n < 22:
		a.set(vector, Instr{Op: Move, A: a.read(vector)})
	case n < 24:
		mask := a.result(vector, Instr{Op: Equal + Op(a.IntN(3)), A: a.read(vector), B: a.read(vector)})
		a.set(vector, Instr{Op: Select, A: mask, B: a.read(vector), C: a.read(vector)})
	case n < 26:
		a.set(vector, Instr{Op: [...]Op{First, Splat}[class(vector)], A: a.read(!vector)})
	case n < 29:
		a.set(vector, a.place(Load))
	case n < 32:
		in := a.place(Store)
		in.C = a.read(vector)
		a.emit(in)
	case n < 33:
		a.emit(Instr{Op: Call, Imm: a.Int32N(1 << 20)})
	case n < 34 && a.yields:
		a.emit(Instr{Op: Yield})
	case len(a.Code) > 400:
	case n < 37:
		a.branch()
	case a.depth < 3:
		a.loop()
	}
}

// sumOfProduct writes what a target may join into one step, with what must keep it from that.
func (a *author) sumOfProduct() {
	finite := func() Instr { return Instr{Op: ToFloat, A: a.read(true)} }
	x, y := a.result(true, finite()), a.result(true, finite())
	terms := []Reg{a.result(true, Instr{Op: MulF, A: x, B: y}), a.result(true, Instr{Op: MulF, A: x, B: a.result(true, finite())}), y}
	switch again := finite(); a.IntN(6) {
	case 0:
		again.Dst = []Reg{x, y, terms[0]}[a.IntN(3)]
		a.emit(again)
	case 1:
		a.have(terms[0], false)
	case 2:
		a.block(1)
	}
	a.set(true, Instr{Op: AddF + Op(a.IntN(2)), A: terms[a.IntN(3)], B: terms[a.IntN(3)]})
}

// block writes statements whose new registers are not used after them.
func (a *author) block(length int) {
	readable, writable := a.readable, a.writable
	for range length {
		a.statement()
	}
	a.readable, a.writable = readable, writable
}

func (a *author) branchTo(l Label) {
	a.emit(Instr{Op: Branch, Test: Less + Op(a.IntN(2)), Not: a.IntN(2) == 0, A: a.read(false), B: a.read(false), Target: l})
}

// branch writes two ways, of which the second may be cold.
func (a *author) branch() {
	other, end, cold := a.NewLabel(), a.NewLabel(), a.cold
	a.branchTo(other)
	a.block(a.IntN(6))
	a.emit(Instr{Op: Jump, Target: end})
	a.cold = cold || a.IntN(2) == 0
	a.emit(Instr{Op: Mark, Target: other})
	a.block(a.IntN(6))
	a.emit(Instr{Op: Jump, Target: end})
	a.cold = cold
	a.emit(Instr{Op: Mark, Target: end})
}

// loop writes a few rounds, which may be left in the middle.
func (a *author) loop() {
	head, end, left := a.NewLabel(), a.NewLabel(), a.result(false, Instr{Op: Const, Imm: 1 + a.Int32N(4)})
	a.depth++
	a.emit(Instr{Op: Mark, Target: head})
	if a.block(a.IntN(12)); a.IntN(3) == 0 {
		a.branchTo(end)
		a.block(a.IntN(6))
	}
	a.emit(Instr{Op: Sub, Dst: left, A: left, Imm: 1})
	if a.IntN(3) == 0 {
		a.emit(Instr{Op: Branch, Test: Equal, Not: true, A: left, Target: head})
	} else {
		a.emit(Instr{Op: Branch, Test: Equal, A: left, Target: end})
		a.emit(Instr{Op: Again, Imm: a.Int32N(30), Target: head})
	}
	a.depth--
	a.emit(Instr{Op: Mark, Target: end})
}

func randomProgram(seed uint64, lanes int) *writer {
	a := &author{writer: newWriter(lanes, seed%8 == 0), Rand: rand.New(rand.NewPCG(seed, 0)), yields: seed%3 != 0}
	for i := range 8 {
		vector, in := i%2 == 0, Instr{Op: Field, A: State, Imm: a.data + 128*int32(i)}
		if i < 4 {
			in.A, in.Imm = Frame, a.InFrame(128)
		}
		a.have(a.result(vector, in), false)
	}
	for i := range 2 + a.IntN(72) {
		r := a.NewReg(i%2 == 0)
		a.load(r, a.IntN(dataBytes-128))
		a.have(r, true)
	}
	a.block(20 + a.IntN(100))
	for c, regs := range a.writable {
		sum := a.result(c == 1, Instr{Op: Move, A: regs[0]})
		for _, r := range regs[1:] {
			a.emit(Instr{Op: Add, Dst: sum, A: a.result(c == 1, Instr{Op: Mul, A: sum, B: r}), B: r})
		}
		a.store(sum, dataBytes-128<<c)
	}
	a.emit(Instr{Op: Return})
	return a.writer
}

// The programs have up to 40 registers of each class alive at once, and run in three frames that take different ways.
// Every target agrees with the reference, and so with the others.
func TestRandomProgramsUnderPressure(t *testing.T) {
	programs := uint64(300)
	if os.Getenv("TANDEM_LONG") != "" {
		programs = 50_000
	}
	eachTarget(t, func(t *testing.T, target Target, lanes []int) {
		m, noise := newArena(maxFrames), rand.NewChaCha8([32]byte{})
		_, _ = noise.Read(m.bytes) // it never fails
		for seed := range programs {
			w := randomProgram(seed, lanes[seed%uint64(len(lanes))])
			_, _ = noise.Read(m.bytes[w.data:][:dataBytes])
			pruned := *w.Program
			if pruned.Code = slices.Clone(w.Code); seed%5 < 3 {
				pruned.Prune()
			}
			code := (&writer{Program: &pruned}).assemble(t, target)
			if want, got := m.both(t, w, code); t.Failed() || !bytes.Equal(want, got) {
				t.Fatalf("seed %d, with %d lanes, differs", seed, w.Lanes)
			}
			code.Release()
		}
	})
}

func TestALoopStopsWhenItsBudgetIsSpent(t *testing.T) {
	eachTarget(t, func(t *testing.T, target Target, lanes []int) {
		for _, price := range []int32{1, 5000, 1 << 30} {
			w, m := newWriter(lanes[0], false), newArena(1)
			head, rounds := w.NewLabel(), w.result(false, Instr{Op: Const})
			w.emit(Instr{Op: Mark, Target: head})
			w.emit(Instr{Op: Add, Dst: rounds, A: rounds, Imm: 1})
			w.store(rounds, 0)
			w.emit(Instr{Op: Again, Imm: price, Target: head})
			code, before := w.assemble(t, target), uint64(0)
			m.start(code)
			for range 3 {
				why := m.resume(code, 1000*uint64(price))
				now := le.Uint64(m.bytes[w.data:])
				if left := int64(le.Uint64(m.bytes[BudgetAt:])); why != Poll || left >= 0 || now-before < 10 || now-before > 1001 {
					t.Errorf("at a price of %d it stopped for %d after %d rounds, with %d left", price, why, now-before, left)
				}
				before = now
			}
			code.Release()
		}
	})
}

// A conditional branch of arm64 reaches 1 MiB, and a gather takes 72 bytes.
func TestBranchesReachOverALongProgram(t *testing.T) {
	eachTarget(t, func(t *testing.T, target Target, lanes []int) {
		w, m := newWriter(lanes[len(lanes)-1], false), newArena(1)
		_, _ = rand.NewChaCha8([32]byte{}).Read(m.bytes[w.data:][:dataBytes]) // it never fails
		head, skip, end := w.NewLabel(), w.NewLabel(), w.NewLabel()
		left := w.result(false, Instr{Op: Const, Imm: 6})
		sum := w.result(true, Instr{Op: Splat, A: left})
		all := w.result(true, Instr{Op: Equal, A: sum, B: sum})
		w.emit(Instr{Op: Mark, Target: head})
		w.emit(Instr{Op: Sub, Dst: left, A: left, Imm: 1})
		w.emit(Instr{Op: Branch, Test: Equal, A: left, Target: end})
		w.emit(Instr{Op: Branch, Test: Less, Not: true, A: left, Imm: 4, Target: skip})
		for i := range int32(16_000) {
			word := w.result(true, Instr{Op: Gather, A: State, B: w.result(true, Instr{Op: Shr, A: sum, Imm: 24}), C: all, Imm: w.data + i%999})
			w.emit(Instr{Op: Add, Dst: sum, A: sum, B: word})
		}
		w.emit(Instr{Op: Mark, Target: skip})
		w.emit(Instr{Op: Call, Imm: 1})
		w.emit(Instr{Op: Branch, Test: Equal, A: left, Imm: 3, Target: head})
		w.emit(Instr{Op: Again, Imm: 30, Target: head})
		w.emit(Instr{Op: Mark, Target: end})
		w.store(sum, 0)
		w.emit(Instr{Op: Return})
		code := w.assemble(t, target)
		defer code.Release()
		if want, got := m.both(t, w, code); !bytes.Equal(want, got) {
			t.Errorf("the sums are %x, and should be %x", got[:16], want[:16])
		}
	})
}

func TestAtomicOperationsLoseNoUpdate(t *testing.T) {
	const threads, rounds = 4, 20_000
	eachTarget(t, func(t *testing.T, target Target, lanes []int) {
		w, counters := newWriter(lanes[0], false), newArena(0)
		head, retry, end := w.NewLabel(), w.NewLabel(), w.NewLabel()
		added := w.result(false, Instr{Op: Field, A: State, Imm: w.data})
		swapped, left := w.result(false, Instr{Op: Address, A: added, Imm: 4}), w.result(false, Instr{Op: Const, Imm: rounds})
		w.emit(Instr{Op: Mark, Target: head})
		w.result(false, Instr{Op: AtomicAdd, A: added, B: w.result(false, Instr{Op: Const, Imm: 1})})
		w.emit(Instr{Op: Mark, Target: retry})
		old := w.result(false, Instr{Op: Load, Size: 4, A: swapped})
		found := w.result(false, Instr{Op: CompareSwap, A: swapped, B: old, C: w.result(false, Instr{Op: Add, A: old, Imm: 1})})
		w.emit(Instr{Op: Branch, Test: Equal, Not: true, A: found, B: old, Target: retry})
		w.emit(Instr{Op: Sub, Dst: left, A: left, Imm: 1})
		w.emit(Instr{Op: Branch, Test: Equal, A: left, Target: end})
		w.emit(Instr{Op: Again, Target: head})
		w.emit(Instr{Op: Mark, Target: end})
		w.emit(Instr{Op: Return})
		code := w.assemble(t, target)
		defer code.Release()
		var running sync.WaitGroup
		for range threads {
			m := newArena(1)
			le.PutUint64(m.bytes[w.data:], counters.address(0))
			running.Go(func() { m.run(code) })
		}
		running.Wait()
		if a, b := le.Uint32(counters.bytes), le.Uint32(counters.bytes[4:]); a != threads*rounds || b != threads*rounds {
			t.Errorf("the counts are %d and %d, and should be %d", a, b, threads*rounds)
		}
	})
}
