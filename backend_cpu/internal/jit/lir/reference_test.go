package lir_test

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	. "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/compute"
)

// This file is what op.go says, in plain Go. It runs virtual registers, so it owes nothing to the allocator.

var le = binary.LittleEndian

// value is a register's bytes. A scalar has the first 8.
type value [128]byte

func (v *value) word(i int) uint32       { return le.Uint32(v[4*i:]) }
func (v *value) wide(i int) uint64       { return le.Uint64(v[8*i:]) }
func (v *value) float(i int) float32     { return math.Float32frombits(v.word(i)) }
func (v *value) double(i int) float64    { return math.Float64frombits(v.wide(i)) }
func (v *value) setWord(i int, n uint32) { le.PutUint32(v[4*i:], n) }
func (v *value) setWide(i int, n uint64) { le.PutUint64(v[8*i:], n) }

// interpret runs a program on the arena until it returns, and gives the Imm of each Call.
func (m *arena) interpret(p *Program) (calls []int32) {
	marks, regs := make([]int, p.Labels), Frame+1
	for i, in := range p.Code {
		if regs = max(regs, in.Dst+1); in.Op == Mark {
			marks[in.Target] = i
		}
	}
	next, files := make([]int, m.frames), make([]value, m.frames*int(regs))
	for frame := 0; ; {
		in, r := &p.Code[next[frame]], files[frame*int(regs):]
		next[frame]++
		r[None] = value{}
		r[State].setWide(0, m.address(0))
		r[Frame].setWide(0, m.address(frameAt(frame)))
		a, b, c := &r[in.A], &r[in.B], &r[in.C]
		if in.B == None && (in.Op.OnScalars() || in.Op == Branch) {
			for i := range len(b) / 4 {
				b.setWord(i, uint32(in.Imm))
			}
		}
		switch {
		case in.Op == Return:
			return calls
		case in.Op == Call:
			calls = append(calls, in.Imm)
		case in.Op == Yield:
			frame = (frame + 1) % m.frames
		case in.Op == Jump, in.Op == Again, in.Op == Branch && holds(in, a, b) != in.Not:
			next[frame] = marks[in.Target]
		case in.Op >= Mark:
		case in.Op >= Move:
			r[in.Dst] = m.transfer(p, in, a, b, c)
		case p.IsVector(in.Dst):
			r[in.Dst] = onVectors(in, p.Lanes, a, b, c)
		default:
			r[in.Dst] = scalar(uint64(in.Op.Word(a.word(0), b.word(0), c.word(0))))
		}
	}
}

func scalar(n uint64) (v value) {
	v.setWide(0, n)
	return v
}

func holds(in *Instr, a, b *value) bool {
	if in.Size != 8 {
		return in.Test.Word(a.word(0), b.word(0), 0) != 0
	}
	x, y := a.wide(0), b.wide(0)
	if in.B == None {
		y = uint64(in.Imm)
	}
	return in.Test == Equal && x == y || in.Test == Less && int64(x) < int64(y) || in.Test == AtMostU && x <= y
}

func (m *arena) transfer(p *Program, in *Instr, a, b, c *value) (d value) {
	size, address := int(in.Size), a.wide(0)+b.wide(0)*uint64(in.Size)+uint64(in.Imm)
	switch in.Op {
	case Move:
		return *a
	case Const:
		return scalar(uint64(uint32(in.Imm)))
	case First:
		return scalar(uint64(a.word(0)))
	case LowestBit:
		return scalar(uint64(bits.TrailingZeros32(a.word(0))))
	case Address:
		return scalar(address)
	case Field:
		copy(d[:], m.at(address))
		return d
	case AtomicAdd, CompareSwap:
		word := m.at(a.wide(0))
		old := le.Uint32(word)
		if in.Op == AtomicAdd {
			le.PutUint32(word, old+b.word(0))
		} else if old == b.word(0) {
			le.PutUint32(word, c.word(0))
		}
		return scalar(uint64(old))
	}
	if in.Op == Load && !p.IsVector(in.Dst) {
		copy(d[:size], m.at(address))
		return d
	} else if in.Op == Store && !p.IsVector(in.C) {
		copy(m.at(address), c[:size])
		return d
	}
	for i := range p.Lanes {
		lane, inQuads := d[4*i:][:4], address+uint64(i/4*int(in.Step)+i%4*4)
		switch in.Op {
		case Splat:
			d.setWord(i, a.word(0))
		case Bits:
			d.setWord(0, d.word(0)|a.word(i)&1<<i)
		case Load:
			copy(lane[:size], m.at(address+uint64(i*size)))
		case LoadSplat:
			copy(lane, m.at(address))
		case LoadQuads:
			copy(lane, m.at(inQuads))
		case Gather:
			if c.word(i) != 0 {
				copy(lane, m.at(a.wide(0)+4*uint64(b.word(i))+uint64(in.Imm)))
			}
		case Store:
			le.PutUint32(m.at(address+uint64(4*i)), c.word(i))
		case StoreQuads:
			le.PutUint32(m.at(inQuads), c.word(i))
		}
	}
	return d
}

func onVectors(in *Instr, lanes int, a, b, c *value) (d value) {
	for i := range lanes {
		quad, half, n := i&^3, i/2, i%4
		ab := [2]*value{a, b}
		switch op := in.Op; {
		case op >= AddF && op <= Trunc && in.Size == 8:
			d.setWide(half, onFloats(op, a.double(half), b.double(half), c.double(half), a.wide(half), b.wide(half), math.Float64bits))
		case op >= AddF && op <= Trunc:
			d.setWord(i, onFloats(op, a.float(i), b.float(i), c.float(i), a.word(i), b.word(i), math.Float32bits))
		case in.Size == 8 && (op == Add || op == Sub || op == Shl || op == Shr):
			x, y := a.wide(half), b.wide(half)
			d.setWide(half, [...]uint64{Add: x + y, Sub: x - y, Shl: x << in.Imm, Shr: x >> in.Imm}[op])
		case op.OnScalars():
			d.setWord(i, op.Word(a.word(i), b.word(i), c.word(i)))
		case op == AndNot:
			d.setWord(i, a.word(i)&^b.word(i))
		case op == ToFloat:
			d.setWord(i, math.Float32bits(float32(int32(a.word(i)))))
		case op == ToInt:
			d.setWord(i, uint32(int32(a.float(i))))
		case op == FromHalf:
			d.setWord(i, math.Float32bits(compute.Half(a.word(i)).Float32()))
		case op == ToHalf:
			d.setWord(i, uint32(compute.ToHalf(a.float(i))))
		case op == ZipLow, op == ZipHigh:
			d.setWord(i, ab[n%2].word(quad+2*int(op-ZipLow)+n/2))
		case op == Evens, op == Odds:
			d.setWord(i, ab[n/2].word(quad+n%2*2+int(op-Evens)))
		case op == WidenLow, op == WidenHigh:
			d.setWide(half, math.Float64bits(float64(a.float(quad+2*int(op-WidenLow)+n/2))))
		case op == Narrow:
			d.setWord(i, math.Float32bits(float32(ab[n/2].double(quad/2+n%2))))
		}
	}
	return d
}

func onFloats[F float32 | float64, U uint32 | uint64](op Op, a, b, c F, aBits, bBits U, bits func(F) U) U {
	either := func(first bool, x, y U) U {
		if first {
			return x
		}
		return y
	}
	switch op {
	case AddF, SubF, MulF, DivF:
		return bits([...]F{AddF: a + b, SubF: a - b, MulF: a * b, DivF: a / b}[op])
	case FMA:
		return bits(fused(a, b, c))
	case LesserF, GreaterF:
		return either(op == LesserF && a < b || op == GreaterF && a > b, aBits, bBits)
	case EqualF, LessF, AtMostF:
		return either(op != LessF && a == b || op != EqualF && a < b, ^U(0), 0)
	}
	return bits(F(unary[op](float64(a))))
}

var unary = [...]func(float64) float64{SqrtF: math.Sqrt, Nearest: math.RoundToEven, Floor: math.Floor, Ceil: math.Ceil, Trunc: math.Trunc}

// fused computes a * b + c exactly, and rounds that.
func fused[F float32 | float64](a, b, c F) F {
	if a-a != 0 || b-b != 0 || c-c != 0 { // one is not finite
		return F(math.FMA(float64(a), float64(b), float64(c)))
	}
	exact := new(big.Float).SetPrec(1 << 13)
	exact.Add(exact.Mul(big.NewFloat(float64(a)), big.NewFloat(float64(b))), big.NewFloat(float64(c)))
	if _, narrow := any(a).(float32); narrow {
		x, _ := exact.Float32()
		return F(x)
	}
	x, _ := exact.Float64()
	return F(x)
}
