package steps

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
)

// long is the arithmetic of 64-bit integers, in pairs of words. The work on a word that is known to be zero folds away.
type long struct {
	words
	signed bool
}

func (n long) step(name string, x, y eval.Value) eval.Value {
	m := Machine{n.Builder}
	switch name {
	case "&", "|", "^":
		return n.each(integerOps[name], x, y)
	case "~":
		return Pair(n.Not(Low(x)), n.Not(High(x)))
	case "+":
		return n.add(x, y)
	case "-":
		return n.sub(x, y)
	case "*":
		return n.mul(x, y)
	case "negate":
		return n.sub(0, x)
	case "<<":
		return n.left(x, Low(y))
	case ">>":
		return n.right(x, Low(y))
	case "min":
		return m.Select(n.less(y, x), y, x)
	case "max":
		return m.Select(n.less(x, y), y, x)
	case "abs":
		return n.negateIf(n.negative(x), x)
	case "sign":
		return Pair(n.or(n.negative(x), n.Flag(n.Not(n.equal(x, 0)))), n.negative(x))
	case "/", "%":
		quotient, remainder := n.divide(n.negateIf(n.negative(x), x), n.negateIf(n.negative(y), y))
		if name == "/" {
			return n.negateIf(n.xor(n.negative(x), n.negative(y)), quotient)
		}
		return n.negateIf(n.negative(x), remainder)
	case "bitCount":
		return single(n.Op(lir.Add, n.count(Low(x)), n.count(High(x))))
	case "findLSB":
		return single(n.Op(lir.MinU, n.lowest(Low(x)), n.With(lir.Or, n.lowest(High(x)), 32)))
	case "findMSB":
		x = n.each(lir.Xor, x, Pair(n.negative(x), n.negative(x)))
		return single(n.Op(lir.Max, n.highest(Low(x)), n.With(lir.Or, n.highest(High(x)), 32)))
	}
	return compare(n.words, name, n.equal, n.less, x, y)
}

func (n long) each(op lir.Op, x, y eval.Value) eval.Value {
	return Pair(n.Op(op, Low(x), Low(y)), n.Op(op, High(x), High(y)))
}

func (n long) equal(x, y eval.Value) flow.Value {
	return n.and(n.Op(lir.Equal, Low(x), Low(y)), n.Op(lir.Equal, High(x), High(y)))
}

func (n long) less(x, y eval.Value) flow.Value {
	high := integer{n.words, 32, n.signed}
	return n.or(high.less(High(x), High(y)), n.and(high.equal(High(x), High(y)), n.Below(Low(x), Low(y))))
}

func (n long) negative(x eval.Value) flow.Value {
	return integer{n.words, 32, n.signed}.negative(High(x))
}

func (n long) negateIf(mask flow.Value, x eval.Value) eval.Value {
	return n.sub(n.each(lir.Xor, x, Pair(mask, mask)), Pair(mask, mask))
}

// add takes away the mask of the carry, which is -1.
func (n long) add(x, y eval.Value) eval.Value {
	sum := n.each(lir.Add, x, y)
	return Pair(Low(sum), n.Op(lir.Sub, High(sum), n.Below(Low(sum), Low(y))))
}

func (n long) sub(x, y eval.Value) eval.Value {
	if y == 0 {
		return x
	}
	difference := n.each(lir.Sub, x, y)
	return Pair(Low(difference), n.Op(lir.Add, High(difference), n.Below(Low(x), Low(y))))
}

func (n long) mul(x, y eval.Value) eval.Value {
	cross := n.Op(lir.Add, n.Op(lir.Mul, Low(x), High(y)), n.Op(lir.Mul, High(x), Low(y)))
	return Pair(n.Op(lir.Mul, Low(x), Low(y)), n.Op(lir.Add, n.Op(lir.MulHigh, Low(x), Low(y)), cross))
}

// counts splits that of a shift. The bits that cross between the words move by 1 and then by rest, since no shift is by 32.
func (n long) counts(count flow.Value) (by, rest, wholeWord flow.Value) {
	by = n.With(lir.And, count, 31)
	return by, n.With(lir.Xor, by, 31), n.With(lir.Equal, n.With(lir.And, count, 32), 32)
}

func (n long) left(x eval.Value, count flow.Value) eval.Value {
	by, rest, wholeWord := n.counts(count)
	low := n.Op(lir.Shl, Low(x), by)
	high := n.or(n.Op(lir.Shl, High(x), by), n.Op(lir.Shr, n.With(lir.Shr, Low(x), 1), rest))
	return Pair(n.and(low, n.Not(wholeWord)), n.choose(wholeWord, low, high))
}

func (n long) right(x eval.Value, count flow.Value) eval.Value {
	by, rest, wholeWord := n.counts(count)
	high := n.Op(integer{signed: n.signed}.pick(lir.Shr, lir.Sar), High(x), by)
	low := n.or(n.Op(lir.Shr, Low(x), by), n.Op(lir.Shl, n.With(lir.Shl, High(x), 1), rest))
	return Pair(n.choose(wholeWord, high, low), n.choose(wholeWord, n.negative(x), high))
}

// divide is unsigned, and divides by one in place of zero. An estimate in doubles, made to fall
// short, finds 48 bits of the quotient, and a second one leaves at most 1.
func (n long) divide(x, y eval.Value) (quotient, remainder eval.Value) {
	m, r := Machine{n.Builder}, real{n.words, true}
	n.signed = false
	y = Pair(n.or(Low(y), n.Flag(n.equal(y, 0))), High(y))
	if d, constant := m.IsConst(y); constant && d&(d-1) == 0 {
		return n.right(x, n.Const(uint32(bits.TrailingZeros64(d)))), n.each(lir.And, x, m.Const(d-1))
	}
	reciprocal := r.div(r.number(1-0x1p-49), r.fromLong(y, false))
	for range 2 {
		part := r.toLong(r.Op(lir.Floor, r.mul(r.fromLong(x, false), reciprocal)))
		quotient, x = n.add(part, quotient), n.sub(x, n.mul(part, y))
	}
	short := n.Not(n.less(x, y))
	return n.add(quotient, n.flag(short)), n.sub(x, n.each(lir.And, y, Pair(short, short)))
}
