package check

import (
	"slices"

	pp "github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func isArithmetic(t *tree.Type) bool { return t.IsNumeric() && t.Kind != tree.Bool }

func isInteger(t *tree.Type) bool { return t.IsNumeric() && t.Kind.IsInteger() }

func (c *checker) unary(e *syntax.Expr) tree.Expr {
	x := c.value(e.X)
	t := x.Type()
	node := tree.Node{At: e.Pos, T: t}
	switch {
	case e.Op == pp.Minus && isCooperative(t):
		return &tree.Unary{Node: node, Op: tree.Sub, X: x}
	case e.Op == pp.Not && t.Kind == tree.Bool && t.Class == tree.Vector:
		c.fail(e.Pos, "'!' needs a bool, and this is %s; use not()", a(t))
	case e.Op == pp.Not && t != boolType:
		c.fail(e.Pos, "'!' needs a bool, and this is %s; compare it with something", a(t))
	case e.Op == pp.Tilde && !isInteger(t):
		c.fail(e.Pos, "'~' needs an integer, and this is %s; convert it first", a(t))
	case e.Op != pp.Not && !isArithmetic(t):
		c.fail(e.Pos, "'%s' needs a number, and this is %s; convert it first", e.Op, a(t))
	case e.Op == pp.Plus:
		return x
	case e.Op == pp.Inc || e.Op == pp.Dec:
		c.checkWritable(x, e.X)
		return &tree.IncDec{Node: node, Op: tree.Op(e.Op.String()[:1]), Postfix: e.Kind == syntax.Postfix, X: x}
	}
	return c.fold(&tree.Unary{Node: node, Op: tree.Op(e.Op.String()), X: x})
}

func (c *checker) binary(e *syntax.Expr) tree.Expr {
	if e.Op == pp.Comma {
		return c.comma(e)
	}
	b := c.operate(tree.Op(e.Op.String()), c.value(e.X), c.value(e.Y), e)
	if isCooperative(b.T) {
		return b
	}
	x := c.fold(b)
	// A driver makes a chain of the comparisons, and Mesa's overflows its stack on a long one.
	if _, folded := x.(*tree.Const); !folded && (b.Op == tree.Eq || b.Op == tree.Ne) && b.X.Type().Components() > syntax.MaxChain {
		c.fail(e.Pos, "%s holds more than the limit of %d scalars for '%s'; compare its elements in a loop", b.X.Type(), syntax.MaxChain, e.Op)
	}
	if k, folded := x.(*tree.Const); folded && (b.Op == tree.Div || b.Op == tree.Rem) && isInteger(b.T) {
		if slices.Contains(b.Y.(*tree.Const).Bits, 0) && !c.specialized[k] {
			c.r.Warnf(e.Pos, "this constant is an integer divided by zero, which has no defined value; correct the divisor")
		}
	}
	return x
}

func (c *checker) comma(e *syntax.Expr) tree.Expr {
	x, y := c.valueOrVoid(e.X), c.valueOrVoid(e.Y)
	return &tree.Comma{Node: tree.Node{At: e.Pos, T: y.Type()}, X: x, Y: y}
}

func (c *checker) valueOrVoid(e *syntax.Expr) tree.Expr {
	x := c.expr(e)
	if x.Type().Class != tree.Void {
		c.checkData(x, e)
	}
	return x
}

// operate types a binary operator (GLSL 4.60, section 5.9).
func (c *checker) operate(op tree.Op, x, y tree.Expr, e *syntax.Expr) *tree.Binary {
	tx, ty := x.Type(), y.Type()
	if isCooperative(tx) || isCooperative(ty) {
		return c.operateOnMatrix(op, x, y, e)
	}
	var t *tree.Type
	switch op {
	case tree.And, tree.Or, tree.Xor:
		if tx == boolType && ty == boolType {
			t = boolType
		}
	case tree.Eq, tree.Ne:
		if c.unifyTypes(&x, &y) && !tx.HoldsCooperative() {
			t = boolType
		}
	case tree.Lt, tree.Le, tree.Gt, tree.Ge:
		if tx.Class == tree.Scalar && isArithmetic(tx) && c.unifyTypes(&x, &y) {
			t = boolType
		}
	case tree.Shl, tree.Shr:
		if isInteger(tx) && isInteger(ty) && (ty.Rows == 1 || ty.Rows == tx.Rows) {
			t = tx
		}
	case tree.Rem, tree.BitAnd, tree.BitOr, tree.BitXor:
		if isInteger(tx) && isInteger(ty) && c.unify(&x, &y) {
			t = resultShape(op, x.Type(), y.Type())
		}
	default:
		if isArithmetic(tx) && isArithmetic(ty) && c.unify(&x, &y) {
			t = resultShape(op, x.Type(), y.Type())
		}
	}
	if t == nil {
		c.fail(e.Pos, "'%s' cannot combine %s and %s; %s", e.Op, a(tx), a(ty), operatorAdvice(op, tx, ty))
	}
	return &tree.Binary{Node: tree.Node{At: e.Pos, T: t}, Op: op, X: x, Y: y}
}

// resultShape returns the type of x op y for operands of one kind, or nil if their shapes do not fit.
func resultShape(op tree.Op, x, y *tree.Type) *tree.Type {
	switch {
	case x.Class == tree.Scalar:
		return y
	case y.Class == tree.Scalar:
		return x
	case op == tree.Mul && x.Class == tree.Matrix:
		if x.Cols == y.Rows {
			return tree.MatrixOf(x.Kind, y.Cols, x.Rows)
		}
	case op == tree.Mul && y.Class == tree.Matrix:
		if x.Rows == y.Rows {
			return tree.VectorOf(x.Kind, y.Cols)
		}
	case x == y:
		return x
	}
	return nil
}

func operatorAdvice(op tree.Op, x, y *tree.Type) string {
	ordering := map[tree.Op]string{tree.Lt: "lessThan", tree.Le: "lessThanEqual", tree.Gt: "greaterThan", tree.Ge: "greaterThanEqual"}[op]
	bitwise := op == tree.BitAnd || op == tree.BitOr || op == tree.BitXor
	switch {
	case !x.IsNumeric() || !y.IsNumeric():
		return "work on their members or elements"
	case op == tree.And || op == tree.Or || op == tree.Xor:
		return "it needs two bools: compare numbers with 0, and reduce vectors with any() or all()"
	case ordering != "" && (x.Class == tree.Vector || y.Class == tree.Vector):
		return "compare vectors with " + ordering + "()"
	case bitwise && x.Kind == tree.Bool && y.Kind == tree.Bool:
		return "on bools use '" + string(op+op) + "'"
	case op == tree.Rem && (x.Kind.IsFloat() || y.Kind.IsFloat()):
		return "on floats use mod()"
	case (bitwise || op == tree.Shl || op == tree.Shr) && (!isInteger(x) || !isInteger(y)):
		return "it needs integers: convert with int(...) or uint(...)"
	case x.Kind == tree.Bool || y.Kind == tree.Bool:
		return "convert the bool with int(...) or float(...)"
	case x.WithKind(y.Kind) == y:
		return "convert one to the other's type"
	}
	return "make their sizes agree"
}

func (c *checker) assign(e *syntax.Expr) tree.Expr {
	x := c.expr(e.X)
	c.checkWritable(x, e.X)
	t, y := x.Type(), c.value(e.Y)
	out := &tree.Assign{Node: tree.Node{At: e.Pos, T: t}, X: x}
	if e.Op == pp.Assign {
		if out.Y = y; y.Type() != t {
			out.Y = c.coerce(y, t, e.Y, "'"+pathName(e.X)+"'")
		}
		return out
	}
	c.tolerateRead(x, e.X)
	spelling := e.Op.String()
	b := c.operate(tree.Op(spelling[:len(spelling)-1]), x, y, e)
	if !b.T.Equal(t) {
		c.fail(e.Pos, "'%s' gives %s here, which cannot be stored in %s; convert the right side", e.Op, a(b.T), a(t))
	}
	out.Op, out.Y = b.Op, b.Y
	return out
}

func (c *checker) conditional(e *syntax.Expr) tree.Expr {
	cond, yes, no := c.condition(e.X), c.valueOrVoid(e.Args[0]), c.valueOrVoid(e.Args[1])
	if !c.unifyTypes(&yes, &no) {
		c.fail(e.Pos, "the two sides of '?:' are %s and %s; give them one type", a(yes.Type()), a(no.Type()))
	}
	return c.fold(&tree.Select{Node: tree.Node{At: e.Pos, T: yes.Type()}, Cond: cond, Then: yes, Else: no})
}
