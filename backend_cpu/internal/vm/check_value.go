package vm

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// checkWritten reports a read of a variable that nothing wrote. A struct or array
// is often passed on with parts that are never used, so with partly set it is
// enough that some of it was written.
func (c *compiler) checkWritten(p place, partly bool) {
	marks := c.marks(p)
	if marks == nil {
		return
	}
	whole, cells, address := c.places[p.root], c.cells(p), c.addressOf(p)
	join := "&"
	if partly {
		join = "|"
	}
	written, zero := marks[0], c.constant(0)
	for _, mark := range marks[1:] {
		written = c.apply(join, tree.Bool, written, mark)
	}
	c.emit(func(w *wave) {
		for _, l := range w.atLeast(w.row(zero), w.row(written)) {
			if w.get(address, l) >= nowhere {
				continue
			}
			if f := w.report(diag.UnwrittenRead, p.at, l); f != nil {
				i := 0
				for w.get(marks[i], l) != 0 {
					i++
				}
				element := partOf(f, whole.t, cells[i].offset+int(w.get(address, l))-whole.offset)
				f.Action, f.Variable = "read", p.name
				f.Message = "nothing has written " + whole.name + element + ", and GLSL leaves its value undefined; initialise it, or assign it on every path"
			}
		}
	})
}

// partOf returns the selectors that lead to the nth scalar of a t, and gives f their indices.
func partOf(f *diag.Finding, t *tree.Type, n int) string {
	switch t.Class {
	case tree.Vector:
		return "." + "xyzw"[n:n+1]
	case tree.Array, tree.Matrix:
		size := t.Item().Components()
		f.Index = append(f.Index, int64(n/size))
		return fmt.Sprintf("[%d]", n/size) + partOf(f, t.Item(), n%size)
	}
	for _, field := range t.Fields {
		if n < field.Type.Components() {
			return "." + field.Name + partOf(f, field.Type, n)
		}
		n -= field.Type.Components()
	}
	return ""
}

// checkOperands reports an integer division by zero, or a shift past the width.
func (c *compiler) checkOperands(e tree.Expr, operands [][]reg) {
	b, ok := e.(*tree.Binary)
	if c.mode == Unchecked || !ok || !b.T.Kind.IsInteger() {
		return
	}
	switch width := 8 * b.T.Kind.Size(); b.Op {
	case tree.Div, tree.Rem:
		zero := c.constant(0)
		c.checkRight(b, operands[1], diag.DivisionByZero, func(w *wave, y *row) []lane { return w.atLeast(w.row(zero), y) }, func(int64) string {
			return "the right side of " + string(b.Op) + " is 0, and GLSL leaves the result undefined; test the divisor first"
		})
	case tree.Shl, tree.Shr:
		limit := c.constant(uint64(width))
		c.checkRight(b, operands[1], diag.WideShift, func(w *wave, y *row) []lane { return w.atLeast(y, w.row(limit)) }, func(n int64) string {
			return fmt.Sprintf("a %d-bit value is shifted by %d, and GLSL leaves the result undefined; keep the count from 0 to %d", width, n, width-1)
		})
	}
}

// checkRight reports the lanes that wrong finds for a component of b's right side.
func (c *compiler) checkRight(b *tree.Binary, right []reg, bug diag.Bug, wrong func(*wave, *row) []lane, message func(int64) string) {
	at := c.at
	c.emit(func(w *wave) {
		for _, y := range right {
			for _, l := range wrong(w, w.row(y)) {
				if f := w.report(bug, at, l); f != nil {
					f.Variable, f.Message = nameOf(b.Y), message(eval.ToInt(b.Y.Type().Kind, w.get(y, l)))
				}
			}
		}
	})
}

// checkReturn reports the end of a function that should have returned a value.
func (c *compiler) checkReturn(s *tree.Return) {
	if c.mode == Unchecked || !s.Implicit {
		return
	}
	fn := c.frame.fn
	c.emit(func(w *wave) {
		for _, l := range w.active {
			if f := w.report(diag.MissingReturn, s.At, l); f != nil {
				f.Variable = fn.Name
				f.Message = fmt.Sprintf("%s ends here without returning its %s, and GLSL leaves the result undefined; return a value on every path", fn.Name, fn.Result)
			}
		}
	})
}

// checkFinite reports an operation that makes a NaN or infinity of finite numbers.
// One that is made from bits is taken to be meant.
func (c *compiler) checkFinite(e tree.Expr, operands [][]reg, result []reg) {
	if c.mode < CheckedFinite || !e.Type().Kind.IsFloat() {
		return
	}
	var name string
	switch e := e.(type) {
	case *tree.Binary:
		name = string(e.Op)
	case *tree.Convert:
		name = "the conversion to " + e.T.String()
	case *tree.Builtin:
		if e.Fn.Class() == tree.ClassMath { // the others only move bits
			name = e.Fn.String()
		}
	}
	if name == "" {
		return
	}
	var args []tree.Expr
	tree.Operands(e, func(arg *tree.Expr) { args = append(args, *arg) })
	at, t := c.at, e.Type()
	c.emit(func(w *wave) {
		for _, l := range w.active {
			if !w.finite(t.Kind, result[:t.Components()], l) {
				w.notFinite(at, l, name, args, operands)
			}
		}
	})
}

// finite reports whether a lane's scalars are all finite.
func (w *wave) finite(k tree.Kind, regs []reg, l lane) bool {
	for _, r := range regs {
		if !isFinite(number(k, w.get(r, l))) {
			return false
		}
	}
	return true
}

// values spells a lane's value of each operand.
func (w *wave) values(args []tree.Expr, operands [][]reg, l lane) []string {
	texts := make([]string, len(operands))
	for i, regs := range operands {
		var scalars []string
		for _, r := range regs {
			scalars = append(scalars, spell(args[i].Type().Kind, w.get(r, l)))
		}
		if texts[i] = strings.Join(scalars, ", "); len(regs) > 1 {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return texts
}

func spell(k tree.Kind, bits uint64) string {
	switch {
	case k == tree.Double:
		return fmt.Sprint(number(k, bits))
	case k.IsFloat():
		return fmt.Sprint(float32(number(k, bits)))
	case k.IsSigned():
		return fmt.Sprint(eval.ToInt(k, bits))
	}
	return fmt.Sprint(bits)
}

func (w *wave) notFinite(at diag.Pos, l lane, name string, args []tree.Expr, operands [][]reg) {
	for i, regs := range operands {
		if !w.finite(args[i].Type().Kind, regs, l) {
			return
		}
	}
	f := w.report(diag.NotFinite, at, l)
	if f == nil {
		return
	}
	for _, arg := range args[:len(operands)] {
		f.Variable = cmp.Or(nameOf(arg), f.Variable)
	}
	f.Message = name + " gives a NaN or an infinity for " + strings.Join(w.values(args, operands, l), " and ") + "; keep the operands within its domain and range"
	w.checker.madeNaN = true
}
