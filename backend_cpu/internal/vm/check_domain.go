package vm

import (
	"fmt"
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// domain is the arguments for which GLSL defines a function, component by component.
// A NaN is outside only where that is said: it is the result of an earlier mistake.
type domain struct {
	needs string
	first int // the first argument that matters
	// outside judges that argument and the next. If it is nil, the first must be from low to high.
	outside   func(a, b float64) bool
	low, high float64 // if they differ, a first argument from low to high is inside
	ordered   bool    // a first argument that is less than the next is inside
}

func between(low, high float64, needs string) domain {
	return domain{needs: needs, low: low, high: high}
}

// domainOf holds each "results are undefined if" of GLSL 4.30, chapter 8, that is
// about the arguments of a pure function.
func domainOf(e *tree.Builtin) (d domain, limited bool) {
	belowOne, infinity := math.Nextafter(1, 0), math.Inf(1)
	switch e.Fn {
	case tree.FnAsin, tree.FnAcos:
		d = between(-1, 1, "-1 <= x <= 1")
	case tree.FnAcosh:
		d = between(1, infinity, "x >= 1")
	case tree.FnAtanh:
		d = between(-belowOne, belowOne, "-1 < x < 1")
	case tree.FnSqrt:
		d = between(0, infinity, "x >= 0")
	case tree.FnLog, tree.FnLog2, tree.FnInverseSqrt:
		d = between(math.SmallestNonzeroFloat64, infinity, "x > 0")
	case tree.FnAtan:
		if len(e.Args) == 2 {
			d = domain{needs: "y != 0 or x != 0", outside: func(y, x float64) bool { return y == 0 && x == 0 }}
		}
	case tree.FnPow:
		d = between(math.SmallestNonzeroFloat64, infinity, "x > 0, or x == 0 and y > 0")
		d.outside = func(x, y float64) bool { return x < 0 || x == 0 && y <= 0 }
	case tree.FnClamp:
		d = domain{needs: "minVal <= maxVal", first: 1, ordered: true, outside: func(low, high float64) bool { return low > high }}
	case tree.FnSmoothstep:
		d = domain{needs: "edge0 < edge1", ordered: true, outside: func(low, high float64) bool { return low >= high }}
	case tree.FnFrexp:
		d = domain{needs: "a finite x", outside: func(x, _ float64) bool { return !isFinite(x) }}
	case tree.FnLdexp:
		kind := e.T.Kind
		most := map[tree.Kind]float64{tree.Half: 16, tree.Float: 128, tree.Double: 1024}[kind]
		d = domain{needs: fmt.Sprintf("exp <= %v and a finite result", most), outside: func(x, exp float64) bool {
			return exp > most || isFinite(x) && !isFinite(eval.ToFloat(kind, eval.FromFloat(kind, math.Ldexp(x, int(exp)))))
		}}
	case tree.FnBitfieldExtract, tree.FnBitfieldInsert:
		d = domain{needs: "offset >= 0, bits >= 0 and offset + bits <= 32", first: len(e.Args) - 2, outside: func(offset, bits float64) bool {
			return offset < 0 || bits < 0 || offset+bits > 32
		}}
	}
	return d, d.needs != ""
}

func isFinite(x float64) bool { return x-x == 0 }

// checkDomain reports arguments for which GLSL leaves an operation undefined.
func (c *compiler) checkDomain(e tree.Expr, operands [][]reg, result []reg) {
	if c.mode == Unchecked {
		return
	}
	switch e := e.(type) {
	case *tree.Convert:
		if e.X.Type().Kind.IsFloat() && e.T.Kind.IsInteger() {
			c.checkFit(e, operands[0])
		}
	case *tree.Builtin:
		if d, limited := domainOf(e); limited {
			c.checkArguments(e, d, operands)
		} else if e.Fn == tree.FnInverse {
			c.checkSingular(e, operands, result)
		}
	}
}

func (c *compiler) checkArguments(e *tree.Builtin, d domain, operands [][]reg) {
	i, j := d.first, min(d.first+1, len(operands)-1)
	if d.holds(e.Args[i], e.Args[j]) {
		return
	}
	at, a, b, kindA, kindB := c.at, operands[i], operands[j], e.Args[i].Type().Kind, e.Args[j].Type().Kind
	outside := d.outside
	if outside == nil {
		outside = func(x, _ float64) bool { return !math.IsNaN(x) }
	}
	c.emit(func(w *wave) {
		for n := range max(len(a), len(b)) {
			x, y, suspects := w.row(a[n%len(a)]), w.row(b[n%len(b)]), w.active
			if d.low != d.high {
				suspects = w.beyond(x, kindA, d.low, d.high)
			} else if d.ordered && kindA == tree.Float {
				suspects = w.unordered(x, y)
			}
			for _, l := range where(suspects, outside, x, y, kindA, kindB) {
				w.outOfDomain(at, l, e, operands, d)
			}
		}
	})
}

// holds reports whether two arguments are constants within the domain, as most bounds of clamp are.
func (d domain) holds(first, second tree.Expr) bool {
	a, okA := first.(*tree.Const)
	b, okB := second.(*tree.Const)
	if !okA || !okB || d.outside == nil {
		return false
	}
	for n := range a.Bits {
		if d.outside(eval.ToFloat(a.T.Kind, a.Bits[n]), eval.ToFloat(b.T.Kind, b.Bits[n])) {
			return false
		}
	}
	return true
}

// checkSingular reports the inverse of a matrix whose determinant is zero, or too near it to divide by.
func (c *compiler) checkSingular(e *tree.Builtin, operands [][]reg, result []reg) {
	at := c.at
	c.emit(func(w *wave) {
		for _, l := range w.active {
			if !w.finite(e.T.Kind, result, l) && w.finite(e.T.Kind, operands[0], l) {
				w.outOfDomain(at, l, e, operands, domain{needs: "a matrix that is not singular"})
			}
		}
	})
}

func (w *wave) outOfDomain(at diag.Pos, l lane, e *tree.Builtin, operands [][]reg, d domain) {
	if w.checker.known[findingKey{diag.NotFinite, at}] != nil { // one bug is one finding
		return
	}
	if f := w.report(diag.OutOfDomain, at, l); f != nil {
		f.Variable = nameOf(e.Args[d.first])
		f.Message = fmt.Sprintf("GLSL leaves %s(%s) undefined; it needs %s", e.Fn, strings.Join(w.values(e.Args, operands, l), ", "), d.needs)
		w.checker.madeNaN = true
	}
}

// checkFit reports a float whose whole part is outside the integer that it is
// converted to. GLSL also leaves every negative one undefined as an unsigned integer.
func (c *compiler) checkFit(e *tree.Convert, value []reg) {
	from, to := e.X.Type().Kind, e.T.Kind
	low, end := 0.0, math.Ldexp(1, 8*to.Size())
	if to.IsSigned() {
		end /= 2
		low = min(math.Nextafter(-end-1, 0), -end) // for 64 bits, -end-1 is -end
	}
	at, high := c.at, math.Nextafter(end, 0)
	c.emit(func(w *wave) {
		for _, r := range value {
			for _, l := range w.beyond(w.row(r), from, low, high) {
				if !isFinite(number(from, w.get(r, l))) && w.checker.madeNaN {
					continue
				}
				if f := w.report(diag.DoesNotFit, at, l); f != nil {
					f.Variable = nameOf(e.X)
					f.Message = fmt.Sprintf("%s is outside the range of %s, and GLSL leaves the conversion undefined; test or clamp the value first", spell(from, w.get(r, l)), to)
				}
			}
		}
	})
}

// beyond lists the active lanes in which a float is not from low to high.
//
//go:norace
func (w *wave) beyond(a *row, k tree.Kind, low, high float64) (lanes []lane) {
	if k != tree.Float {
		return where(w.active, func(x, _ float64) bool { return !(low <= x && x <= high) }, a, a, k, k)
	}
	least, most := float32(low), float32(high)
	if float64(least) < low {
		least = math.Nextafter32(least, most)
	}
	if float64(most) > high {
		most = math.Nextafter32(most, least)
	}
	for _, l := range w.active {
		if x := float(a[l&laneMask]); !(least <= x && x <= most) {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// unordered lists the active lanes in which the float a is not less than b.
//
//go:norace
func (w *wave) unordered(a, b *row) (lanes []lane) {
	for _, l := range w.active {
		if !(float(a[l&laneMask]) < float(b[l&laneMask])) {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// where lists those of the lanes in which two scalars pass a test.
//
//go:norace
func where(lanes []lane, test func(a, b float64) bool, a, b *row, kindA, kindB tree.Kind) (passed []lane) {
	for _, l := range lanes {
		if test(number(kindA, a[l&laneMask]), number(kindB, b[l&laneMask])) {
			passed = append(passed, l)
		}
	}
	return passed
}

// number is eval.ToFloat, with its commonest case inline.
func number(k tree.Kind, bits uint64) float64 {
	if k == tree.Float {
		return float64(float(bits))
	}
	return eval.ToFloat(k, bits)
}
