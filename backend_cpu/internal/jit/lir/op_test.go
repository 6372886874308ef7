package lir_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// kind is what an operand may hold. Those from count on rule some values out.
type kind int

const (
	absent kind = iota
	word
	float
	double
	count
	mask
	half
	nonzero
	base
	index
)

var edges = [...][]uint64{
	word: {0, 1, 2, 31, 127, 128, 0xFFFF, 1<<24 + 1, 1<<24 + 3, 1<<31 - 1, 1 << 31, 1<<31 + 1, 0x12345678, 0xFEDCBA98, 1<<32 - 2, 1<<32 - 1},
	float: {
		0, 1 << 31, 1, 0x80000003, 0x007FFFFF, 0x00800000, 0x7F7FFFFF, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFF800001,
		0x3EFFFFFF, 0x3F000000, 0xBF000000, 0x3F800000, 0x3FC00000, 0xC0200000, 0x4AFFFFFF, 0x4EFFFFFF, 0x4F000000, 0xCF000000,
		0x33000000, 0x33000001, 0x3F801000, 0x3F803000, 0x477FEFFF, 0x477FF000, // ties between halves, and their neighbours
		0x3F800001, 0x337FFFFE, 0x1A000001, 0x19FFFFFE, // an FMA of these is wrong if it is rounded to a double first
	},
	double: {
		0, 1 << 63, 1, 1<<52 - 1, 1 << 52, 0x7FEFFFFFFFFFFFFF, 0x7FF << 52, 0xFFF << 52, 0x7FF8 << 48, 0xFFF<<52 | 1,
		0x3FDFFFFFFFFFFFFF, 0xBFE << 52, 0x3FF << 52, 0x3FF8 << 48, 0xC004 << 48, 0x432FFFFFFFFFFFFF, 0x3FF<<52 | 1, 0x3C9FFFFFFFFFFFFE,
		0x3FF0000010000000, 0x3FF0000030000000, 0x47EFFFFFF0000000, 0x369 << 52, 0x369<<52 | 1, // ties between floats
	},
	count: {0, 1, 7, 16, 31}, mask: {0, 1<<32 - 1}, nonzero: {1, 6, 1 << 16, 1 << 31, 1<<32 - 1},
	half: {0, 1, 0x3FF, 0x400, 0x3C00, 0x7BFF, 0x7C00, 0x7C01, 0x7E00, 0x8000, 0x8001, 0xFC00},
	base: {0}, index: {0, 1, 2, 5, 31},
}

// These lie on both sides of what the instructions of each target can hold.
var (
	constants = []int32{
		0, 1, -1, 127, 128, -128, -129, 4095, 4096, 4097, -4095, -4096, 0xFFF000, 1 << 24, 0xFFFF, -1 << 16, -0x1235,
		0x3FF0, -0x7FFFFFFF, 0x0F0F0F0F, 0x12345678, math.MaxInt32, math.MinInt32,
	}
	offsets = []int32{0, 1, 4, 16, -4, 127, 128, 255, 257, -256, -257, 4095, 4096, 16380, 16384, 32760, 32768, 65520, 65536, -70001, 1 << 30}
)

// form is an instruction without its registers.
type form struct {
	Instr
	kinds   [4]kind // of Dst, A, B and C
	vectors [4]bool
	imms    []int32
}

// forms returns every operation, in each class and size.
func forms() (all []form) {
	// classes has a letter for each of Dst, A, B and C: s for a scalar, v for a vector, or - for none.
	add := func(in Instr, classes string, imms []int32, kinds ...kind) {
		f := form{Instr: in, imms: imms}
		for i, class := range classes {
			if class != '-' {
				f.kinds[i], f.vectors[i] = word, class == 'v'
				if i > 0 && len(kinds) > 0 {
					f.kinds[i] = kinds[min(i, len(kinds))-1]
				}
			}
		}
		all = append(all, f)
	}
	for op := Add; op < Select; op++ {
		if op < Shl || op > Sar {
			add(Instr{Op: op}, "sss", constants)
			add(Instr{Op: op}, "ss", constants)
			add(Instr{Op: op, Size: 4}, "vvv", nil)
			continue
		}
		for _, classes := range []string{"sss", "ss", "vvv", "vv"} {
			add(Instr{Op: op, Size: 4}, classes, []int32{0, 1, 15, 31}, word, count)
		}
	}
	for _, op := range []Op{Add, Sub, And, Or, Xor, AndNot} {
		add(Instr{Op: op, Size: 8}, "vvv", nil)
	}
	add(Instr{Op: Shl, Size: 8}, "vv", []int32{0, 1, 31, 32, 63})
	add(Instr{Op: Shr, Size: 8}, "vv", []int32{0, 1, 31, 32, 63})
	add(Instr{Op: Select}, "ssss", nil, mask, word)
	for size, k := range []kind{float, double} {
		size := uint8(4 << size)
		add(Instr{Op: Select, Size: size}, "vvvv", nil, mask, word)
		for op := AddF; op <= Trunc; op++ {
			switch in := (Instr{Op: op, Size: size}); {
			case op == FMA:
				add(in, "vvvv", nil, k)
			case op == SqrtF || op >= Nearest:
				add(in, "vv", nil, k)
			default:
				add(in, "vvv", nil, k)
			}
		}
		for test := Equal; test <= AtMostU; test++ {
			for _, not := range []bool{false, true} {
				add(Instr{Op: Branch, Test: test, Not: not, Size: size}, "-ss", constants)
				add(Instr{Op: Branch, Test: test, Not: not, Size: size}, "-s", constants)
			}
		}
	}
	for _, op := range []Op{AndNot, ZipLow, ZipHigh, Evens, Odds} {
		add(Instr{Op: op}, "vvv", nil)
	}
	for _, op := range []Op{ToInt, ToHalf, WidenLow, WidenHigh} {
		add(Instr{Op: op}, "vv", nil, float)
	}
	add(Instr{Op: ToFloat}, "vv", nil)
	add(Instr{Op: FromHalf}, "vv", nil, half)
	add(Instr{Op: Narrow}, "vvv", nil, double)

	add(Instr{Op: Move}, "ss", nil)
	add(Instr{Op: Move}, "vv", nil)
	add(Instr{Op: Const}, "s", constants)
	add(Instr{Op: Splat}, "vs", nil)
	add(Instr{Op: First}, "sv", nil)
	add(Instr{Op: Bits}, "sv", nil, mask)
	add(Instr{Op: LowestBit}, "ss", nil, nonzero)
	add(Instr{Op: Field}, "s", nil)
	add(Instr{Op: Field}, "v", nil)
	for _, b := range []string{"s", "-"} {
		at := func(in Instr, dst, c string) { add(in, dst+"s"+b+c, offsets, base, index, word) }
		for _, size := range []uint8{1, 2, 4, 8} {
			add(Instr{Op: Address, Size: size}, "ss"+b, constants)
			at(Instr{Op: Load, Size: size}, "s", "")
			if at(Instr{Op: Store, Size: size}, "-", "s"); size < 8 {
				at(Instr{Op: Load, Size: size}, "v", "")
			}
		}
		at(Instr{Op: LoadSplat, Size: 4}, "v", "")
		at(Instr{Op: LoadQuads, Size: 4, Step: 12}, "v", "")
		at(Instr{Op: Store, Size: 4}, "-", "v")
		at(Instr{Op: StoreQuads, Size: 4, Step: 48}, "-", "v")
	}
	add(Instr{Op: Gather}, "vsvv", offsets, base, index, mask)
	add(Instr{Op: AtomicAdd}, "sss", nil, base, word)
	add(Instr{Op: CompareSwap}, "ssss", nil, base, word)
	add(Instr{Op: Fence}, "", nil)
	return all
}

// placing says where Dst, A, B and C are.
type placing struct {
	same     [4]int // the first of them that is the same register
	inMemory [4]bool
}

// placings returns all that a form can have. The first has every register apart, and none in memory.
func (f *form) placings() []placing {
	all := []placing{{same: [4]int{0, 1, 2, 3}}}
	for i, k := range f.kinds {
		var longer []placing
		for _, p := range all {
			if longer = append(longer, p); k == absent {
				continue
			}
			p.inMemory[i] = true
			longer = append(longer, p)
			for j := range i {
				if other := f.kindOf(p, j); p.same[j] == j && other != absent && f.vectors[j] == f.vectors[i] && min(k, other) < count {
					p.same[i] = j
					longer = append(longer, p)
				}
			}
		}
		all = longer
	}
	return all
}

// kindOf returns what a register must hold, to be all the operands that it is.
func (f *form) kindOf(p placing, r int) (k kind) {
	for i := range f.kinds {
		if p.same[i] == r {
			k = max(k, f.kinds[i])
		}
	}
	return k
}

// Where things are in the data, in rows of 128 bytes.
const (
	inputsAt, outputsAt, othersAt = 0, 4 * 128, 8 * 128
	addressedAt                   = 16 * 128
)

// trial is a program around one instruction.
type trial struct {
	*writer
	form
	placing
}

// newTrial keeps a register in memory by having it last across a Yield. So many others of each class
// last across the instruction, and choose their registers first.
func newTrial(f form, p placing, lanes, others int) trial {
	w := newWriter(lanes, others%2 == 1)
	var regs [4]Reg
	each := func(inMemory bool, do func(Reg, int), at int) {
		for i, r := range regs {
			if r != None && p.same[i] == i && p.inMemory[i] == inMemory && (f.Op != Field || at != inputsAt) {
				do(r, at+128*i)
			}
		}
	}
	for i, k := range f.kinds {
		if regs[i] = regs[p.same[i]]; k != absent && regs[i] == None {
			regs[i] = w.NewReg(f.vectors[i])
		}
	}
	each(true, w.load, inputsAt)
	w.emit(Instr{Op: Yield})
	var kept []Reg
	for i := range 2 * others {
		w.depth = 4
		kept = append(kept, w.NewReg(i%2 == 1))
		w.load(kept[i], addressedAt+4*i)
	}
	w.depth = 0
	each(false, w.load, inputsAt)

	in, skip := f.Instr, w.NewLabel()
	if in.Dst, in.A, in.B, in.C, in.Target = regs[0], regs[1], regs[2], regs[3], skip; in.Op == Field {
		in.A, in.Imm = State, w.data+addressedAt
	}
	if w.emit(in); in.Op == Branch {
		w.emit(Instr{Op: Call, Imm: 7})
	}
	w.emit(Instr{Op: Mark, Target: skip})

	// Half of the time Dst is free to take the home of an operand, since that is not needed again.
	if others%4 >= 2 {
		regs = [4]Reg{regs[0]}
	}
	each(false, w.store, outputsAt)
	for i, r := range kept {
		w.store(r, othersAt+i%2*512+4*i)
	}
	w.emit(Instr{Op: Yield})
	each(true, w.store, outputsAt)
	w.emit(Instr{Op: Return})
	return trial{w, f, p}
}

// give sets the operands, with a function that chooses what each lane of each holds.
func (tr trial) give(m *arena, r *rand.Rand, choose func(operand, lane int, k kind) uint64) {
	data := m.bytes[tr.data:]
	for i := range tr.kinds {
		row, k := (*value)(data[inputsAt+128*i:]), tr.kindOf(tr.placing, i)
		switch {
		case k == absent:
		case k == base:
			row.setWide(0, m.address(tr.data+addressedAt)-uint64(tr.Imm))
			if tr.Op < AtomicAdd {
				row.setWide(0, row.wide(0)+r.Uint64N(4))
			}
		case !tr.vectors[i]: // only an address and a wide test may heed the high word
			if n := choose(i, 0, k); k == index {
				row.setWide(0, n)
			} else {
				row.setWide(0, uint64(uint32(n))|[]uint64{0, 1, 1<<32 - 1}[r.IntN(3)]<<32)
			}
		case k == double:
			for lane := range tr.Lanes / 2 {
				row.setWide(lane, choose(i, lane, k))
			}
		default:
			for lane := range tr.Lanes {
				row.setWord(lane, uint32(choose(i, lane, k)))
			}
		}
	}
	indices, masks := (*value)(data[inputsAt+128*tr.same[2]:]), (*value)(data[inputsAt+128*tr.same[3]:])
	switch {
	case tr.Op == Gather:
		for lane := range tr.Lanes {
			if masks.word(lane) == 0 { // it must not be read
				indices.setWord(lane, r.Uint32())
			}
		}
	case tr.Op == CompareSwap && r.IntN(2) == 0:
		copy(data[addressedAt:][:4], data[inputsAt+128*tr.same[2]:])
	case tr.Op == Branch && tr.kinds[2] == absent && r.IntN(2) == 0:
		le.PutUint64(data[inputsAt+128:], uint64(int64(tr.Imm)+r.Int64N(3)-1))
	}
}

// forgive makes the lanes of a result agree in what op.go leaves open.
func (tr trial) forgive(want, got []byte) {
	x, y := (*value)(want[outputsAt:]), (*value)(got[outputsAt:])
	op, a := tr.Op, (*value)(want[inputsAt+128*tr.same[1]:])
	computes := op >= AddF && op <= FMA || op >= Nearest && op <= Trunc
	for i := range tr.Lanes {
		var open bool
		switch {
		case computes && tr.Size == 8, op == WidenLow, op == WidenHigh:
			if math.IsNaN(x.double(i/2)) && math.IsNaN(y.double(i/2)) {
				y.setWide(i/2, x.wide(i/2))
			}
		case computes, op == FromHalf, op == Narrow:
			open = math.IsNaN(float64(x.float(i))) && math.IsNaN(float64(y.float(i)))
		case op == ToHalf:
			open = x.word(i)&^0x8000 > 0x7C00 && y.word(i)&^0x8000 > 0x7C00 && y.word(i) < 1<<16
		case op == ToInt:
			fits := a.float(i) >= -1<<31 && a.float(i) < 1<<31
			open = !fits
		}
		if open {
			y.setWord(i, x.word(i))
		}
	}
}

func (tr trial) check(t *testing.T, m *arena, code Code) {
	want, got := m.both(t, tr.writer, code)
	if tr.forgive(want, got); !bytes.Equal(want, got) {
		at := firstDifference(want, got)
		t.Errorf("row %d has %#x in lane %d, and should have %#x", at/128, le.Uint32(got[at:]), at%128/4, le.Uint32(want[at:]))
	}
	if t.Failed() {
		t.Fatalf("%+v, %+v, %d lanes, given\n%x", tr.form, tr.placing, tr.Lanes, slices.Collect(slices.Chunk(want[:outputsAt], 128)))
	}
}

func TestEveryOperation(t *testing.T) {
	all := forms()
	for op := Add; op < Mark; op++ {
		if !slices.ContainsFunc(all, func(f form) bool { return f.Op == op }) {
			t.Errorf("operation %d has no form", op)
		}
	}
	eachTarget(t, func(t *testing.T, target Target, lanes []int) {
		m, r := newArena(1), rand.New(rand.NewPCG(1, 2))
		_, _ = rand.NewChaCha8([32]byte{}).Read(m.bytes) // it never fails
		for _, f := range all {
			t.Run(fmt.Sprint(f.Op), func(t *testing.T) {
				sweep(t, m, r, newTrial(f, f.placings()[0], lanes[0], 0), target)
				scatter(t, m, r, f, target, lanes)
			})
		}
	})
}

// sweep tries every combination of the operands' edge values.
func sweep(t *testing.T, m *arena, r *rand.Rand, tr trial, target Target) {
	code, each := tr.assemble(t, target), 1
	defer code.Release()
	strides := [5]int{1: 1}
	for i := 1; i < 4; i++ {
		if strides[i+1] = strides[i] * max(len(edges[tr.kinds[i]]), 1); tr.vectors[i] {
			each = tr.Lanes / 2 // as many as it has doubles
		}
	}
	for first := 0; first < strides[4]; first += each {
		tr.give(m, r, func(operand, lane int, k kind) uint64 {
			return edges[k][(first+lane)/max(strides[operand], 1)%len(edges[k])]
		})
		tr.check(t, m, code)
	}
}

// scatter tries every placing and every constant, on random values.
func scatter(t *testing.T, m *arena, r *rand.Rand, f form, target Target, lanes []int) {
	placings := f.placings()
	for n := range max(len(placings), len(f.imms), 2*len(lanes)) {
		for _, others := range []int{0, 1 + r.IntN(28)} {
			if len(f.imms) > 0 {
				f.Imm = f.imms[n%len(f.imms)]
			}
			tr := newTrial(f, placings[n%len(placings)], lanes[r.IntN(len(lanes))], others)
			code := tr.assemble(t, target)
			for range 2 {
				tr.give(m, r, func(_, _ int, k kind) uint64 {
					if k < count && r.IntN(2) == 0 {
						return r.Uint64()
					}
					return edges[k][r.IntN(len(edges[k]))]
				})
				tr.check(t, m, code)
			}
			code.Release()
		}
	}
}
