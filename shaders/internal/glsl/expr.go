package glsl

import (
	"fmt"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// level is how tightly an expression binds (GLSL 4.60, section 5.1).
type level int

const (
	commaLevel level = iota
	assignLevel
	selectLevel
	logicalLevel // &&, || and ^^, which get parentheses when mixed, for the reader
	bitLevel     // likewise &, | and ^
	equalLevel
	compareLevel
	shiftLevel
	addLevel
	mulLevel
	unaryLevel
	postfixLevel
)

func opLevel(op tree.Op) level {
	switch op {
	case tree.And, tree.Or, tree.Xor:
		return logicalLevel
	case tree.BitAnd, tree.BitOr, tree.BitXor:
		return bitLevel
	case tree.Eq, tree.Ne:
		return equalLevel
	case tree.Shl, tree.Shr:
		return shiftLevel
	case tree.Add, tree.Sub:
		return addLevel
	case tree.Mul, tree.Div, tree.Rem:
		return mulLevel
	}
	return compareLevel
}

func levelOf(e tree.Expr) level {
	switch e := e.(type) {
	case *tree.Comma:
		return commaLevel
	case *tree.Assign:
		return assignLevel
	case *tree.Select:
		return selectLevel
	case *tree.Binary:
		return opLevel(e.Op)
	case *tree.Unary, *tree.IncDec:
		return unaryLevel
	case *tree.Const:
		if k := e.T.Kind; e.T.Class == tree.Scalar && !k.IsUnsigned() && e.Bits[0]>>(8*k.Size()-1) != 0 {
			return unaryLevel // it starts with a minus sign
		}
	}
	return postfixLevel
}

// expr prints e, in parentheses if it binds less tightly than least.
func (w *writer) expr(e tree.Expr, least level) {
	if levelOf(e) >= least {
		w.bare(e)
		return
	}
	w.print("(")
	w.bare(e)
	w.print(")")
}

func (w *writer) bare(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Const:
		if name, ok := w.vars[e.Var]; ok && e.Var.Type.Equal(e.T) {
			w.print(name)
		} else {
			w.literal(e.T, e.Bits)
		}
	case *tree.Text:
		w.print(strconv.Quote(e.Value))
	case *tree.IncDec:
		w.print(when(!e.Postfix, string(e.Op+e.Op)))
		w.expr(e.X, postfixLevel)
		w.print(when(e.Postfix, string(e.Op+e.Op)))
	case *tree.Ref:
		w.print(w.vars[e.Var])
	case *tree.Member, *tree.Index, *tree.Swizzle, *tree.Length:
		w.selection(e)
	case *tree.Unary, *tree.Binary, *tree.Assign, *tree.Select, *tree.Comma:
		w.operator(e)
	case *tree.Convert:
		w.call(w.typeName(e.T), e.X)
	case *tree.Construct:
		w.call(w.typeName(e.T), e.Args...)
	case *tree.Call:
		w.call(w.funcs[e.Func], e.Args...)
	case *tree.Builtin:
		w.call(e.Fn.String(), e.Args...)
	default:
		w.err = fmt.Errorf("the GLSL writer cannot print a %T", e)
	}
}

func (w *writer) call(name string, args ...tree.Expr) {
	w.print(name, "(")
	for i, arg := range args {
		w.separate(i)
		w.expr(arg, assignLevel)
	}
	w.print(")")
}

func (w *writer) selection(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Member:
		names := w.fields[e.X.Type()]
		if ref, ok := e.X.(*tree.Ref); ok && ref.Var.Space.IsBlock() {
			if names = w.members[ref.Var]; w.vars[ref.Var] == "" {
				w.print(names[e.Field])
				return
			}
		}
		w.expr(e.X, postfixLevel)
		w.print(".", names[e.Field])
	case *tree.Index:
		w.expr(e.X, postfixLevel)
		w.print("[")
		w.expr(e.I, assignLevel)
		w.print("]")
	case *tree.Swizzle:
		w.expr(e.X, postfixLevel)
		w.print(".")
		for _, lane := range e.Lanes {
			w.print("xyzw"[lane : lane+1])
		}
	case *tree.Length:
		w.expr(e.X, postfixLevel)
		w.print(".length()")
	}
}

func (w *writer) operator(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Unary:
		w.print(string(e.Op))
		w.expr(e.X, postfixLevel)
	case *tree.Binary:
		w.binary(e)
	case *tree.Assign:
		w.expr(e.X, postfixLevel)
		w.print(" ", string(e.Op), "= ")
		w.expr(e.Y, assignLevel)
	case *tree.Select:
		w.expr(e.Cond, logicalLevel)
		w.print(" ? ")
		w.expr(e.Then, logicalLevel)
		w.print(" : ")
		w.expr(e.Else, selectLevel)
	case *tree.Comma:
		w.expr(e.X, commaLevel)
		w.print(", ")
		w.expr(e.Y, commaLevel)
	}
}

func (w *writer) binary(e *tree.Binary) {
	own := opLevel(e.Op)
	left, right := own, own+1
	if own == logicalLevel || own == bitLevel {
		if own == bitLevel {
			right = unaryLevel
		}
		if x, ok := e.X.(*tree.Binary); !ok || x.Op != e.Op {
			left = right
		}
	}
	w.expr(e.X, left)
	w.print(" ", string(e.Op), " ")
	w.expr(e.Y, right)
}
