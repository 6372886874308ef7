package check

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// expr checks an expression without asking whether its value can be read.
func (c *checker) expr(e *syntax.Expr) tree.Expr {
	c.fn.operands++
	switch e.Kind {
	case syntax.Name:
		return c.name(e)
	case syntax.Number:
		return c.number(e)
	case syntax.Unary, syntax.Postfix:
		return c.unary(e)
	case syntax.Binary:
		return c.binary(e)
	case syntax.Assign:
		return c.assign(e)
	case syntax.Conditional:
		return c.conditional(e)
	case syntax.Index:
		return c.index(e)
	case syntax.Field:
		return c.field(e)
	case syntax.Call:
		return c.call(e)
	case syntax.String:
		c.fail(e.Pos, "GLSL has no strings; one can only be the format of debugPrintfEXT or the message of assert")
	default:
		c.fail(e.Pos, "a list in braces can only initialize a variable; use a constructor")
	}
	return nil
}

// value checks an expression whose data is read.
func (c *checker) value(e *syntax.Expr) tree.Expr {
	x := c.expr(e)
	c.checkData(x, e)
	return x
}

func (c *checker) checkData(x tree.Expr, e *syntax.Expr) {
	if t := x.Type(); !t.IsNumeric() && c.measure(t).opaque {
		c.fail(e.Start(), "%s is not a value; index it, or pass it to a function", a(t))
	}
	c.checkReadable(x, e)
}

func (c *checker) checkReadable(x tree.Expr, e *syntax.Expr) {
	c.checkWhole(x.Type(), e)
	if x.Type().Base().Class != tree.Image && memoryOf(x)&tree.WriteOnly != 0 {
		c.fail(e.Start(), "'%s' is writeonly and cannot be read; remove the qualifier", pathName(e))
	}
}

// lenientValue is value for the places where tolerateRead applies.
func (c *checker) lenientValue(e *syntax.Expr) tree.Expr {
	x := c.expr(e)
	c.tolerateRead(x, e)
	c.checkData(x, e)
	return x
}

// tolerateRead makes the buffer that x is part of readable if it is writeonly.
// Khronos's compiler lets such a read pass in an argument, an index, a compound
// assignment and a return statement, so working shaders have them.
func (c *checker) tolerateRead(x tree.Expr, e *syntax.Expr) {
	if x.Type().Base().IsOpaque() || memoryOf(x)&tree.WriteOnly == 0 {
		return
	}
	c.r.Warnf(e.Start(), "'%s' is writeonly but is read here; remove the qualifier", pathName(e))
	v := tree.Root(x)
	v.Memory &^= tree.WriteOnly
	for i := range v.Type.Base().Fields {
		v.Type.Base().Fields[i].Memory &^= tree.WriteOnly
	}
}

// checkWhole refuses the types that cannot be read or written as one value.
func (c *checker) checkWhole(t *tree.Type, e *syntax.Expr) {
	switch {
	case t.IsNumeric():
	case t.Class == tree.Void:
		c.fail(e.Start(), "this is void and has no value; make it a statement of its own")
	case t.Base().Class == tree.Struct && c.structs[t.Base()].isBlock:
		c.fail(e.Start(), "block '%s' cannot be used as a whole; use its members", pathName(e))
	case !isSized(t) || c.implicit[t]:
		c.fail(e.Start(), "array '%s' has no fixed size, so it cannot be used as a whole; use its elements", pathName(e))
	default:
		c.checkValueSize(t, e.Start())
	}
}

// memoryOf returns the memory qualifiers of the image or buffer member that x is part of.
func memoryOf(x tree.Expr) (memory tree.Memory) {
	for ; x != nil; x = tree.Parent(x) {
		switch x := x.(type) {
		case *tree.Member:
			memory |= x.X.Type().Fields[x.Field].Memory
		case *tree.Ref:
			memory |= x.Var.Memory
		}
	}
	return memory
}

// pathName spells a variable and its members, without indices.
func pathName(e *syntax.Expr) string {
	switch {
	case e.Kind == syntax.Field:
		return pathName(e.X) + "." + e.Text
	case e.X != nil:
		return pathName(e.X)
	}
	return e.Text
}

// checkWritable refuses a store to x, which was checked from e.
func (c *checker) checkWritable(x tree.Expr, e *syntax.Expr) {
	base := e
	for base.Kind == syntax.Field || base.Kind == syntax.Index {
		base = base.X
	}
	inner := x
	for ; tree.Parent(inner) != nil; inner = tree.Parent(inner) {
		if s, ok := inner.(*tree.Swizzle); ok && repeats(s.Lanes) {
			c.fail(e.Pos, "a swizzle that repeats a component cannot be stored to; name each one once")
		}
	}
	if _, constant := inner.(*tree.Const); constant && base.Kind == syntax.Name {
		c.fail(e.Start(), "'%s' is a constant and cannot be changed; copy it to a variable", base.Text)
	}
	ref, ok := inner.(*tree.Ref)
	if !ok || base.Kind != syntax.Name {
		c.fail(e.Start(), "this is not a variable, so nothing can be stored in it; use a variable")
	}
	why := ""
	switch v := ref.Var; {
	case v.Immutable:
		why = "const and cannot be changed; remove the qualifier"
	case v.Space == tree.Input:
		why = "a built-in input and cannot be changed; copy it to a variable"
	case v.Space == tree.Uniform || v.Space == tree.Push || v.Space == tree.Loose:
		why = "a uniform and cannot be changed; copy it to a variable, or put it in a buffer block"
	case c.measure(x.Type()).opaque:
		why = a(x.Type()) + " and cannot be assigned; use the built-in functions on it"
	case memoryOf(x)&tree.ReadOnly != 0:
		why = "readonly and cannot be written; remove the qualifier"
	}
	if why != "" {
		c.fail(e.Start(), "'%s' is %s", pathName(e), why)
	}
	c.checkWhole(x.Type(), e)
}

func repeats(lanes []int) bool {
	seen := 0
	for _, lane := range lanes {
		if seen&(1<<lane) != 0 {
			return true
		}
		seen |= 1 << lane
	}
	return false
}

func (c *checker) name(e *syntax.Expr) tree.Expr {
	sym := c.names[e.Text]
	switch {
	case e.Args != nil:
		c.fail(e.Pos, "this is a type, not a value; construct one with coopmat<...>(...)")
	case sym == nil:
		return c.predeclared(e)
	case sym.isPoison():
		panic(bailout{})
	case sym.typ != nil:
		c.fail(e.Pos, "'%s' is a type, not a value; construct one with %[1]s(...)", e.Text)
	case sym.v == nil:
		c.fail(e.Pos, "'%s' is a function; call it with %[1]s(...)", e.Text)
	}
	v := sym.v
	if sym.inCase != nil && sym.inCase.arm != sym.arm {
		sym.inCase.shared[v] = true
	}
	if v.Space == tree.Constant {
		value := v.Init.(*tree.Const)
		k := &tree.Const{Node: tree.Node{At: e.Pos, T: v.Type}, Bits: value.Bits, Var: v, Inexact: value.Inexact}
		if c.specialized[value] {
			c.specialized[k] = true
		}
		return k
	}
	var x tree.Expr = &tree.Ref{Node: tree.Node{At: e.Pos, T: v.Type}, Var: v}
	if sym.isMember {
		x = tree.NewMember(x, sym.member)
	}
	if sym.handles != nil {
		return newBundle(x, sym.handles)
	}
	return x
}

// fold returns the value of x if its operands are constants, and otherwise x.
func (c *checker) fold(x tree.Expr) tree.Expr {
	constant, specialized, scalars := true, false, 0
	var inexact *tree.Binary
	tree.Operands(x, func(operand *tree.Expr) {
		k, ok := (*operand).(*tree.Const)
		if constant = constant && ok; constant {
			if specialized = specialized || c.specialized[k]; inexact == nil {
				inexact = k.Inexact
			}
			if !k.T.IsNumeric() {
				scalars += len(k.Bits)
			}
		}
	})
	if !constant {
		return x
	}
	if tree.Parent(x) == nil {
		c.countFolded(scalars, x.Pos())
	}
	k, ok := eval.Fold(x)
	if !ok {
		return x
	}
	if specialized {
		c.specialized[k] = true
	}
	if inexact != nil {
		k.Inexact = inexact
	} else if b, ok := x.(*tree.Binary); ok && dropsRemainder(b) {
		k.Inexact = b
	}
	return k
}

// dropsRemainder reports whether an operation on constants is an integer division with a remainder.
func dropsRemainder(b *tree.Binary) bool {
	if b.Op != tree.Div || !isInteger(b.T) {
		return false
	}
	rest, ok := eval.Fold(&tree.Binary{Node: b.Node, Op: tree.Rem, X: b.X, Y: b.Y})
	return ok && slices.ContainsFunc(rest.Bits, func(bits uint64) bool { return bits != 0 })
}

func (c *checker) countFolded(scalars int, pos diag.Pos) {
	if c.foldedScalars += scalars; c.foldedScalars > maxFoldedScalars {
		c.fail(pos, "the shader's constants hold more than the limit of %d scalars; put large tables in a buffer", maxFoldedScalars)
	}
}

func (c *checker) zero(t *tree.Type, pos diag.Pos) *tree.Const {
	c.countFolded(c.measure(t).scalars, pos)
	k := tree.NewZero(t)
	k.At = pos
	return k
}

func (c *checker) constantInteger(e *syntax.Expr, what string) *tree.Const {
	x := c.value(e)
	if t := x.Type(); t.Class != tree.Scalar || !t.Kind.IsInteger() {
		c.fail(e.Start(), "%s must be an integer, and this is %s; convert it with int(...)", what, a(t))
	}
	k, ok := x.(*tree.Const)
	if !ok {
		c.fail(e.Start(), "%s must be a constant expression; use literals, const variables or specialization constants", what)
	}
	return k
}

// integer returns the value of a scalar integer constant; one past int's range saturates.
func integer(k *tree.Const) int {
	const most = uint64(^uint(0) >> 1)
	if spare := 64 - 8*k.T.Kind.Size(); k.T.Kind.IsSigned() {
		return int(int64(k.Bits[0]<<spare) >> spare)
	}
	return int(min(k.Bits[0], most))
}

// a returns the type's name with its article.
func a(t *tree.Type) string {
	name := t.String()
	if strings.IndexByte("aeioAEIO", name[0]) >= 0 {
		return "an " + name
	}
	return "a " + name
}
