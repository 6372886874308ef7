package widen

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// Every form of a value is written where the value is set, and so outside the loops that only read it.
// Pruning then removes the forms that nothing uses.

func (w *widener) stride(v flow.Value) flow.Stride { return w.shapes.Strides[v] }

func (w *widener) isUniform(v flow.Value) bool { return w.stride(v) == flow.Uniform }

// scalarOf returns lane 0 of a value that is not Varying.
func (w *widener) scalarOf(v flow.Value) lir.Reg {
	if word, ok := w.source.IsConst(v); ok {
		return w.scalar(lir.Const, lir.None, int32(word))
	}
	return w.forms[v].scalar
}

// second makes v the second operand of a scalar instruction.
func (w *widener) second(in lir.Instr, v flow.Value) lir.Instr {
	if word, ok := w.source.IsConst(v); ok {
		in.Imm = int32(word)
	} else {
		in.B = w.forms[v].scalar
	}
	return in
}

// partsOf returns the vectors of a value. Cold code makes them anew where it can, which costs the rest nothing.
func (w *widener) partsOf(v flow.Value) []lir.Reg {
	switch n := &w.source.Nodes[v]; {
	case n.Kind == flow.Constant:
		return w.same(w.filled(n.Bits), false)
	case w.cold && w.stride(v) != flow.Varying && !w.livesInVector(v):
		return w.spread(w.forms[v].scalar, w.stride(v))
	}
	return w.forms[v].parts
}

func (w *widener) livesInVector(v flow.Value) bool { return w.isUniform(v) && w.source.Nodes[v].Float }

// same returns the parts of a Uniform value.
func (w *widener) same(r lir.Reg, wide bool) []lir.Reg {
	if wide {
		return slices.Repeat([]lir.Reg{r}, 2*w.parts)
	}
	return slices.Repeat([]lir.Reg{r}, w.parts)
}

func (w *widener) ramp(part int, stride flow.Stride) lir.Reg {
	return w.pattern(func(lane int) uint32 { return uint32(part*w.Lanes+lane) * uint32(stride) })
}

// spread returns the parts of a value, given that of lane 0.
func (w *widener) spread(first lir.Reg, stride flow.Stride) []lir.Reg {
	all := w.vector(lir.Splat, first, lir.None)
	if stride == flow.Uniform {
		return w.same(all, false)
	}
	return w.each(func(part int) lir.Reg { return w.vector(lir.Add, all, w.ramp(part, stride)) })
}

// holders returns new registers for a value that statements set: its scalar, its one vector, or its parts.
func (w *widener) holders(v flow.Value) []lir.Reg {
	if w.stride(v) == flow.Varying {
		return w.each(func(int) lir.Reg { return w.NewReg(true) })
	}
	return []lir.Reg{w.NewReg(w.livesInVector(v))}
}

// like returns the registers of arg that match the holders of v.
func (w *widener) like(v, arg flow.Value) []lir.Reg {
	switch {
	case w.stride(v) == flow.Varying:
		return w.partsOf(arg)
	case w.livesInVector(v):
		return w.partsOf(arg)[:1]
	}
	return []lir.Reg{w.scalarOf(arg)}
}

// define gives v its forms, from registers such as holders gives.
func (w *widener) define(v flow.Value, regs ...lir.Reg) {
	switch {
	case w.stride(v) == flow.Varying:
		w.forms[v] = form{parts: regs}
	case w.IsVector(regs[0]):
		w.forms[v] = form{w.scalar(lir.First, regs[0], 0), w.same(regs[0], w.source.Nodes[v].Wide)}
	default:
		w.forms[v] = form{regs[0], w.spread(regs[0], w.stride(v))}
	}
}

// give defines the inputs, but for the one that changes during a run, which it returns.
func (w *widener) give() (position flow.Value) {
	for v, n := range w.source.Nodes {
		if n.Kind != flow.Given {
			continue
		}
		switch in := w.source.Inputs[n.Bits]; {
		case in.What == flow.Position && in.Axis == 0:
			position = flow.Value(v)
		case in.What == flow.Position:
			w.define(flow.Value(v), w.word(w.Position+8*int32(in.Axis)))
		default:
			var r lir.Reg
			w.Inputs[n.Bits], r = w.newField(in.What == flow.Chunk)
			w.define(flow.Value(v), r)
		}
	}
	return position
}

func (w *widener) computeAll(values []flow.Value) {
	for _, v := range values {
		w.compute(v)
	}
}

func (w *widener) compute(v flow.Value) {
	switch n := &w.source.Nodes[v]; {
	case n.Kind == flow.Lane:
		w.forms[v] = form{w.scalarOf(flow.Zero), w.each(func(part int) lir.Reg { return w.ramp(part, 1) })}
	case n.Kind != flow.Computed:
		w.define(v, w.repack(n, w.isUniform(v))...)
	case w.stride(v) == flow.Varying:
		w.define(v, w.lanewise(n, len(w.same(lir.None, n.Wide)))...)
	case w.livesInVector(v) && w.isUniform(n.Args[0]):
		w.define(v, w.lanewise(n, 1)...)
	default:
		in := lir.Instr{Op: n.Op, A: w.scalarOf(n.Args[0])}
		if n.Op == lir.Select {
			in.B, in.C = w.scalarOf(n.Args[1]), w.scalarOf(n.Args[2])
		} else {
			in = w.second(in, n.Args[1])
		}
		w.define(v, w.result(false, in))
	}
}

// lanewise computes the first so many parts of an operation.
func (w *widener) lanewise(n *flow.Node, count int) []lir.Reg {
	in, args := lir.Instr{Op: n.Op, Size: 4}, n.Args[:operandsOf(n.Op)]
	if n.Wide {
		in.Size = 8
	}
	if by, ok := w.source.IsConst(n.Args[1]); ok && n.Op >= lir.Shl && n.Op <= lir.Sar {
		in.Imm, args = int32(by), args[:1]
	}
	for i := 0; i < 2 && in.Op == lir.And; i++ {
		if x, ok := w.source.Negated(args[i]); ok {
			in.Op, args = lir.AndNot, []flow.Value{args[1-i], x}
		}
	}
	var operands [3][]lir.Reg
	for i := range operands {
		if operands[i] = make([]lir.Reg, count); i < len(args) {
			operands[i] = w.partsOf(args[i])
		}
	}
	parts := make([]lir.Reg, count)
	for i := range parts {
		in.A, in.B, in.C = operands[0][i], operands[1][i], operands[2][i]
		parts[i] = w.result(true, in)
	}
	return parts
}

func operandsOf(op lir.Op) int {
	switch {
	case op == lir.Select, op == lir.FMA:
		return 3
	case op == lir.SqrtF, op >= lir.Nearest:
		return 1
	}
	return 2
}

// repack goes between words and wide values.
func (w *widener) repack(n *flow.Node, uniform bool) (parts []lir.Reg) {
	a, b := w.partsOf(n.Args[0]), w.partsOf(n.Args[1])
	low, lowKnown := w.source.IsConst(n.Args[0])
	if high, ok := w.source.IsConst(n.Args[1]); ok && lowKnown && n.Kind == flow.Joined {
		return []lir.Reg{w.pattern(func(lane int) uint32 { return [...]uint32{low, high}[lane%2] })}
	}
	for i := 0; i < w.parts && (i == 0 || !uniform); i++ {
		switch n.Kind {
		case flow.Joined:
			parts = append(parts, w.vector(lir.ZipLow, a[i], b[i]), w.vector(lir.ZipHigh, a[i], b[i]))
		case flow.Widened:
			parts = append(parts, w.vector(lir.WidenLow, a[i], lir.None), w.vector(lir.WidenHigh, a[i], lir.None))
		case flow.Low:
			parts = append(parts, w.vector(lir.Evens, a[2*i], a[2*i+1]))
		case flow.High:
			parts = append(parts, w.vector(lir.Odds, a[2*i], a[2*i+1]))
		case flow.Narrowed:
			parts = append(parts, w.vector(lir.Narrow, a[2*i], a[2*i+1]))
		}
	}
	return parts
}

// moveAll makes the moves as if at once.
func (w *widener) moveAll(to, from []lir.Reg) {
	written := make(map[lir.Reg]bool, len(to))
	from = slices.Clone(from)
	for i, r := range from {
		if written[r] {
			from[i] = w.result(w.IsVector(r), lir.Instr{Op: lir.Move, A: r})
		}
		written[to[i]] = to[i] != r
	}
	for i := range to {
		if to[i] != from[i] {
			w.move(to[i], from[i])
		}
	}
}
