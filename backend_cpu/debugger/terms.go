package debugger

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/tape"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// shownTerms is the most terms of one step.
const shownTerms = 64

// evaluation knows the latest value of each expression, and lists those that went into a step.
type evaluation struct {
	speller
	latest map[tree.Expr][]uint64 // the words of its event
	terms  []Term
}

// scalars returns the latest value of e, or nil.
func (v *evaluation) scalars(e tree.Expr) []uint64 {
	if k, ok := e.(*tree.Const); ok {
		return k.Bits
	}
	if words := v.latest[e]; words != nil {
		return words[1:]
	}
	return nil
}

func (v *evaluation) value(e tree.Expr) string { return spellValue(e.Type(), v.scalars(e)) }

// name spells e with the values of its indices: x[3] for x[i].
func (v *evaluation) name(e tree.Expr) string {
	if parent := tree.Parent(e); parent != nil {
		return selection(v.name(parent), e, v.value)
	}
	return v.within(e, rankPostfix)
}

// read lists e, after the terms that it was computed from. What has had a step of its own is not gone into.
func (v *evaluation) read(e tree.Expr) {
	term := Term{Code: v.code(e), Inner: true}
	switch e := e.(type) {
	case *tree.Const:
		if d := e.Inexact; d != nil { // The compiler divided, so there is no event.
			quotient, _ := eval.Fold(d)
			v.latest[d] = append([]uint64{0}, quotient.Bits...)
			v.read(d)
		}
		if term.Inner = false; e.Var == nil {
			return
		}
	case *tree.Ref, *tree.Member, *tree.Index, *tree.Swizzle:
		v.indices(e)
		term.Code, term.Inner = v.name(e), false
	case *tree.Length:
		term.Inner = false
	case *tree.Call:
		term.Inner = false
	case *tree.Builtin:
		v.arguments(e.Args, e.Direction)
		term.Inner = false
	case *tree.Assign, *tree.IncDec:
	case *tree.Comma:
		v.read(e.Y)
		return
	case *tree.Select:
		v.read(map[bool]tree.Expr{true: e.Then, false: e.Else}[v.scalars(e.Cond)[0] != 0])
	case *tree.Binary:
		if v.read(e.X); e.Op != tree.And && e.Op != tree.Or || (v.scalars(e.X)[0] != 0) == (e.Op == tree.And) {
			v.read(e.Y)
		}
		term.Note = v.division(e.Op, e.X, e.Y)
	default:
		if tree.Operands(e, func(operand *tree.Expr) { v.read(*operand) }); written(e) != e {
			return
		}
	}
	if v.scalars(e) == nil || !isData(e.Type()) {
		return
	}
	if words := v.latest[e]; words != nil && words[0] == tape.Outside {
		term.Note = "out of range"
	}
	term.Value, term.Inner = v.value(e), term.Inner && term.Note == ""
	if !slices.Contains(v.terms, term) && (len(v.terms) < shownTerms || term.Note != "" && len(v.terms) < 2*shownTerms) {
		v.terms = append(v.terms, term)
	}
}

// indices lists the terms that say which part of a variable or value e is.
func (v *evaluation) indices(e tree.Expr) {
	switch parent := tree.Parent(e); parent.(type) {
	case nil, *tree.Ref, *tree.Const:
	case *tree.Member, *tree.Index, *tree.Swizzle:
		v.indices(parent)
	default:
		v.read(parent)
	}
	if index, ok := e.(*tree.Index); ok {
		v.read(index.I)
	}
}

func (v *evaluation) arguments(args []tree.Expr, direction func(int) tree.Direction) {
	for i, arg := range args {
		if direction(i) == tree.Out {
			v.indices(arg)
		} else {
			v.read(arg)
		}
	}
}

// division returns a note on a division of integers that drops a remainder, or is by zero.
func (v *evaluation) division(op tree.Op, x, y tree.Expr) string {
	k := x.Type().Kind
	if op != tree.Div && op != tree.Rem || !k.IsInteger() {
		return ""
	}
	a, b := v.scalars(x), v.scalars(y)
	if slices.Contains(b, 0) {
		return "integer division by zero"
	}
	for i := 0; i < max(len(a), len(b)) && op == tree.Div; i++ { // one may be a scalar
		p, q := a[i%len(a)], b[i%len(b)]
		if k.IsSigned() && eval.ToInt(k, p)%eval.ToInt(k, q) != 0 || k.IsUnsigned() && p%q != 0 {
			return fmt.Sprintf("integer division of %s by %s", v.value(x), v.value(y))
		}
	}
	return ""
}
