package vm

import (
	"fmt"
	"math"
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
				f.Message = "nothing has written " + whole.name + element + ", so it may hold any value; initialise it, or assign it on every path"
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
			return "the right side of " + string(b.Op) + " is 0, and devices differ on the result; test the divisor first"
		})
	case tree.Shl, tree.Shr:
		limit := c.constant(uint64(width))
		c.checkRight(b, operands[1], diag.WideShift, func(w *wave, y *row) []lane { return w.atLeast(y, w.row(limit)) }, func(n int64) string {
			return fmt.Sprintf("a %d-bit value is shifted by %d, and devices differ on the result; keep the count from 0 to %d", width, n, width-1)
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
			if _, finite := w.numbers(t.Kind, result[:t.Components()], l, false); !finite {
				w.notFinite(at, l, name, args, operands)
			}
		}
	})
}

// numbers reports whether a lane's scalars are all finite, and lists them if asked.
func (w *wave) numbers(k tree.Kind, regs []reg, l lane, list bool) (text string, finite bool) {
	for _, r := range regs {
		x := eval.ToFloat(k, w.get(r, l))
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return "", false
		}
		if list {
			text += fmt.Sprintf(", %.7g", x)
		}
	}
	if text = strings.TrimPrefix(text, ", "); list && len(regs) > 1 {
		text = "(" + text + ")"
	}
	return text, true
}

func (w *wave) notFinite(at diag.Pos, l lane, name string, args []tree.Expr, operands [][]reg) {
	for i, regs := range operands {
		if _, finite := w.numbers(args[i].Type().Kind, regs, l, false); !finite {
			return
		}
	}
	f := w.report(diag.NotFinite, at, l)
	if f == nil {
		return
	}
	var values []string
	for i, regs := range operands {
		text, _ := w.numbers(args[i].Type().Kind, regs, l, true)
		if values = append(values, text); nameOf(args[i]) != "" {
			f.Variable = nameOf(args[i])
		}
	}
	f.Message = name + " gives a NaN or an infinity for " + strings.Join(values, " and ") + "; keep the operands within its domain and range"
}
