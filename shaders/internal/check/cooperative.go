package check

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file has the rules of GL_KHR_cooperative_matrix.

const (
	scopeWorkgroup, scopeSubgroup = 2, 3
	saturating                    = 0x10 // gl_MatrixOperandsSaturatingAccumulation

	coopmatForm = "write coopmat<TYPE, gl_ScopeSubgroup, ROWS, COLUMNS, USE>"
)

func isCooperative(t *tree.Type) bool { return t.Class == tree.Cooperative }

// writtenType resolves a type's name, with the parameters that coopmat has.
func (c *checker) writtenType(name syntax.Ident, params []*syntax.Expr) *tree.Type {
	if params == nil {
		return c.namedType(name)
	}
	if len(params) != 5 {
		c.fail(name.Pos, "coopmat has 5 parameters, and here are %d; %s", len(params), coopmatForm)
	}
	t := &tree.Type{Class: tree.Cooperative, Elem: c.namedType(syntax.Ident{Text: params[0].Text, Pos: params[0].Pos})}
	if t.Elem.Class != tree.Scalar || t.Elem == boolType {
		c.fail(params[0].Pos, "the components of a coopmat are numbers, and this is %s; use a type such as float16_t, float or int8_t", a(t.Elem))
	}
	size := func(e *syntax.Expr) int {
		k := c.constantInteger(e, "a coopmat's size")
		n := integer(k)
		if n == 0 && c.specialized[k] { // common where the default is a placeholder
			c.r.Warnf(e.Start(), "the specialization constants make this size 0, so it is taken as 1; set the constants")
			return 1
		}
		if n < 1 || n > maxMatrixSide {
			c.fail(e.Start(), "a coopmat's rows and columns number from 1 to the limit of %d, and this is %d", maxMatrixSide, n)
		}
		return n
	}
	t.Tile = tree.Tile{
		Workgroup: c.choice(params[1], "a coopmat's scope", "gl_ScopeSubgroup or gl_ScopeWorkgroup", scopeSubgroup, scopeWorkgroup) == scopeWorkgroup,
		Rows:      size(params[2]), Cols: size(params[3]),
		Use: c.choice(params[4], "a coopmat's use", "gl_MatrixUseA, gl_MatrixUseB or gl_MatrixUseAccumulator", tree.UseA, tree.UseB, tree.UseAccumulator),
	}
	return t
}

// choice checks a constant that must have one of some values.
func (c *checker) choice(e *syntax.Expr, what, names string, values ...int) int {
	n := integer(c.constantInteger(e, what))
	if !slices.Contains(values, n) {
		c.fail(e.Start(), "%s cannot be %d; use %s", what, n, names)
	}
	return n
}

// checkStorable refuses a cooperative matrix in memory that has a layout.
func (c *checker) checkStorable(t *tree.Type, pos diag.Pos) {
	if c.measure(t).features.Has(tree.FeatureCooperativeMatrix) {
		c.fail(pos, "a coopmat cannot be in a buffer, a uniform or shared memory; keep an array there, and use coopMatLoad and coopMatStore")
	}
}

// constructMatrix checks a constructor, which fills a matrix or converts one.
func (c *checker) constructMatrix(t *tree.Type, e *syntax.Expr) tree.Expr {
	x, node := c.value(e.Args[0]), tree.Node{At: e.Pos, T: t}
	switch from := x.Type(); {
	case len(e.Args) > 1:
	case from.Equal(t):
		return x
	case from.Class == tree.Scalar:
		if k, constant := c.cast(x, t.Elem.Kind).(*tree.Const); constant {
			return &tree.Const{Node: node, Bits: k.Bits}
		}
		return &tree.Construct{Node: node, Args: []tree.Expr{c.cast(x, t.Elem.Kind)}}
	case from.Tile == t.Tile:
		return &tree.Builtin{Node: node, Fn: tree.FnCoopMatConvert, Args: []tree.Expr{x}}
	}
	c.fail(e.Pos, "%s is made from one scalar, or from one coopmat of the same scope, size and use; pass one of those", a(t))
	return nil
}

// operateOnMatrix types a binary operator with a cooperative matrix on either side.
func (c *checker) operateOnMatrix(op tree.Op, x, y tree.Expr, e *syntax.Expr) *tree.Binary {
	b := &tree.Binary{Node: tree.Node{At: e.Pos, T: x.Type()}, Op: op, X: x, Y: y}
	other := &b.Y
	if !isCooperative(b.T) {
		b.T, other = y.Type(), &b.X
	}
	switch t := (*other).Type(); {
	case op == tree.Mul && typeCost(t, b.T.Elem) != impossible:
		*other = c.convert(*other, b.T.Elem.Kind)
	case !t.Equal(b.T) || op != tree.Add && op != tree.Sub && op != tree.Mul && op != tree.Div:
		c.fail(e.Pos, "'%s' cannot combine %s and %s; +, -, * and / take two matrices of one type, and * also takes %s; for a matrix product use coopMatMulAdd",
			e.Op, a(x.Type()), a(y.Type()), a(b.T.Elem))
	}
	return b
}

// matrixCall checks a call of one of the extension's functions.
func (c *checker) matrixCall(fn tree.Function, args []tree.Expr, e *syntax.Expr) tree.Expr {
	b := &tree.Builtin{Node: tree.Node{At: e.Pos, T: tree.VoidType}, Fn: fn}
	if fn == tree.FnCoopMatMulAdd {
		return c.mulAdd(b, args, e)
	}
	if len(args) != 5 || !isCooperative(args[0].Type()) {
		c.fail(e.Pos, "%s takes a coopmat, an array, the index of an element, a stride and a layout; pass those five", fn)
	}
	m, array, where := args[0], args[1], e.Args[1]
	root, item := tree.Root(array), array.Type().Elem
	if root == nil || root.Space != tree.Storage && root.Space != tree.Shared || array.Type().Class != tree.Array ||
		item.Class > tree.Vector || item.Kind == tree.Bool || item.Rows == 3 {
		c.fail(where.Start(), "%s needs an array of numbers, or of vectors of 2 or 4, in a buffer block or shared memory; name such an array here", fn)
	}
	if c.implicit[array.Type()] {
		c.fail(where.Start(), "'%s' is declared without a size; give it one, or make it the last member of a buffer block", pathName(where))
	}
	count := func(i int, what string) tree.Expr {
		c.checkData(args[i], e.Args[i])
		return c.coerce(args[i], uintType, e.Args[i], what)
	}
	byColumns := c.choice(e.Args[4], "the layout", "gl_CooperativeMatrixLayoutRowMajor or gl_CooperativeMatrixLayoutColumnMajor", 0, 1)
	first := tree.NewIndex(array, count(2, "the index of the first element"))
	b.Args = []tree.Expr{first, count(3, "the stride"), tree.NewInt(byColumns)}
	if t := m.Type(); fn == tree.FnCoopMatLoad {
		c.checkWritable(m, e.Args[0])
		c.tolerateRead(first, where)
		b.T = t
		return &tree.Assign{Node: b.Node, X: m, Y: b}
	} else if bytes := [...]int{t.Tile.Cols, t.Tile.Rows}[byColumns] * t.Elem.Kind.Size(); bytes%item.Kind.Size() != 0 {
		c.fail(where.Start(), "each line of the matrix has %d bytes, which is no whole number of %s; store it in an array of %s", bytes, item.Kind, t.Elem)
	}
	c.checkWritable(first, where)
	b.Args = append(b.Args, m)
	return b
}

func (c *checker) mulAdd(b *tree.Builtin, args []tree.Expr, e *syntax.Expr) tree.Expr {
	if len(args) != 3 && len(args) != 4 {
		c.fail(e.Pos, "coopMatMulAdd takes the matrices A, B and C, and then any flags; pass those")
	}
	for use, name := range [...]string{"A", "B", "Accumulator"} {
		if t := args[use].Type(); !isCooperative(t) || t.Tile.Use != use {
			c.fail(e.Args[use].Start(), "this is %s; pass a coopmat of gl_MatrixUse%s", a(t), name)
		}
	}
	x, y, z := args[0].Type(), args[1].Type(), args[2].Type()
	floats, flags := z.Elem.Kind.IsFloat(), 0
	if len(args) == 4 {
		flags = c.choice(e.Args[3], "the flags of coopMatMulAdd", "0 or gl_MatrixOperandsSaturatingAccumulation", 0, saturating)
	}
	switch p, q, r := x.Tile, y.Tile, z.Tile; {
	case p.Cols != q.Rows || p.Rows != r.Rows || q.Cols != r.Cols:
		c.fail(e.Pos, "A is %dx%d, B is %dx%d and C is %dx%d; make them MxK, KxN and MxN", p.Rows, p.Cols, q.Rows, q.Cols, r.Rows, r.Cols)
	case p.Workgroup != r.Workgroup || q.Workgroup != r.Workgroup:
		c.fail(e.Pos, "these matrices differ in their scope; give all three one")
	case x.Elem.Kind.IsFloat() != floats || y.Elem.Kind.IsFloat() != floats:
		c.fail(e.Pos, "these matrices hold %s, %s and %s; convert them, so that all hold floats or all integers", x.Elem, y.Elem, z.Elem)
	case floats && flags != 0:
		c.fail(e.Args[3].Start(), "only sums of integers saturate; remove the flag")
	}
	b.T, b.Args = z, append(args[:3], tree.NewBool(flags != 0))
	return b
}
