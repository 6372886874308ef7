package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// integerScalar checks one.
func (c *checker) integerScalar(e *syntax.Expr, what string) tree.Expr {
	x := c.lenientValue(e)
	if t := x.Type(); t.Class != tree.Scalar || !t.Kind.IsInteger() {
		c.fail(e.Start(), "%s must be an integer, and this is %s; convert it with int(...)", what, a(t))
	}
	return x
}

// in32Bits makes an int or a uint of an integer. One that does not fit becomes the nearest that does, which is no index of anything.
func (c *checker) in32Bits(x tree.Expr) tree.Expr {
	switch t := x.Type(); t.Kind {
	case tree.Int64:
		x = c.fold(tree.NewBuiltin(tree.FnClamp, t, x, tree.NewScalar(t.Kind, ^uint64(math.MaxInt32)), tree.NewScalar(t.Kind, math.MaxInt32)))
	case tree.Uint64:
		x = c.fold(tree.NewBuiltin(tree.FnMin, t, x, tree.NewScalar(t.Kind, math.MaxUint32)))
	}
	if x.Type().Kind.IsSigned() {
		return c.convert(x, tree.Int)
	}
	return c.convert(x, tree.Uint)
}

func (c *checker) index(e *syntax.Expr) tree.Expr {
	x := c.expr(e.X)
	t := x.Type()
	if t.Item() == nil {
		c.fail(e.Pos, "%s cannot be indexed; only arrays, vectors and matrices can", a(t))
	}
	if e.Y == nil {
		c.fail(e.Pos, "the index is missing; put one between the brackets")
	}
	i := c.in32Bits(c.integerScalar(e.Y, "an index"))
	if k, constant := i.(*tree.Const); constant {
		stray := k
		if k = c.checkIndex(x, k, e); k != stray {
			if _, bundled := x.(*bundle); !bundled {
				return strayItem(x, stray)
			}
		}
		if _, swizzled := x.(*tree.Swizzle); swizzled {
			return tree.NewSwizzle(x, integer(k))
		}
		i = k
	} else if c.implicit[t] && isResources(x) {
		c.fn.unbounded = cmp.Or(c.fn.unbounded, e)
	} else if c.implicit[t] {
		c.fail(e.Pos, "'%s' is declared without a size, so its index must be constant; give it a size, or make it the last member of a buffer block", pathName(e))
	}
	if b, ok := x.(*bundle); ok {
		return c.bundleItem(b, i, e)
	}
	return c.fold(tree.NewIndex(x, i))
}

// strayItem returns x[k] for a k that a specialization constant has put out of range.
// The same constant usually switches such code off, so it counts as an index that varies.
func strayItem(x tree.Expr, k *tree.Const) tree.Expr {
	if _, constant := x.(*tree.Const); constant {
		return tree.NewZero(x.Type().Item())
	}
	return tree.NewIndex(x, tree.NewBinary(tree.Add, k, tree.NewZero(k.T)))
}

// isResources reports whether the array x is one of blocks, images or samplers.
func isResources(x tree.Expr) bool {
	ref, ok := x.(*tree.Ref)
	return ok && (ref.Var.Space == tree.Handle || ref.Var.Space.IsBlock())
}

// checkBounded refuses f if it indexes resources that have no count. Shared headers
// often hold such functions, so only those that the entry reaches are asked.
func (c *checker) checkBounded(f *function) {
	if e := f.unbounded; e != nil {
		c.r.Errorf(e.Pos, "'%s' is an array of resources with no size, so its index must be constant; give it a size", pathName(e))
	}
}

// checkIndex holds a constant index to the bounds of x.
func (c *checker) checkIndex(x tree.Expr, k *tree.Const, e *syntax.Expr) *tree.Const {
	t, n := x.Type(), integer(k)
	if c.implicit[t] && n >= t.Len {
		c.checkValueSize(tree.ArrayOf(t.Elem, n+1), e.Pos)
		if isResources(x) {
			c.countResources((n+1-t.Len)*elements(t.Elem), e.Pos)
		}
		t.Len = n + 1
	}
	last := t.Items() - 1
	if last < 0 {
		last = maxArrayScalars - 1
	}
	if n >= 0 && n <= last {
		return k
	}
	if !c.specialized[k] && !c.specializedArrays[t] {
		c.fail(e.Y.Start(), "index %d is outside %s; use one from 0 to %d", n, t, last)
	}
	return tree.NewInt(min(max(n, 0), last))
}

func (c *checker) field(e *syntax.Expr) tree.Expr {
	x := c.expr(e.X)
	t := x.Type()
	switch {
	case t.Class == tree.Struct:
		return c.member(x, e)
	case e.Text == "length" && t.Item() != nil:
		c.fail(e.Pos, "length is a method; write .length()")
	case t.Class == tree.Scalar || t.Class == tree.Vector:
		return c.swizzle(x, e)
	case t.Item() != nil:
		c.fail(e.Pos, "%s has no member '%s'; index it first", a(t), e.Text)
	}
	c.fail(e.Pos, "%s has no members; remove '.%s'", a(t), e.Text)
	return nil
}

func (c *checker) member(x tree.Expr, e *syntax.Expr) tree.Expr {
	info := c.structs[x.Type()]
	if b, ok := x.(*bundle); ok {
		if m := c.bundleMember(b, e.Text); m != nil {
			return m
		}
	} else if i, ok := info.index[e.Text]; ok {
		return c.fold(tree.NewMember(x, i))
	}
	names := append(keys(info.index), keys(info.handleMembers)...)
	slices.Sort(names)
	c.fail(e.Pos, "%s has no member '%s'; %s", x.Type(), e.Text, remedy(e.Text, names, "it has "+list(slices.Compact(names))))
	return nil
}

func (c *checker) swizzle(x tree.Expr, e *syntax.Expr) tree.Expr {
	const letters = "xyzwrgbastpq"
	t := x.Type()
	set := max(strings.IndexByte(letters, e.Text[0]), 0) / 4
	valid := letters[4*set:][:t.Rows]
	lanes := make([]int, len(e.Text))
	for i := range lanes {
		if lanes[i] = strings.IndexByte(valid, e.Text[i]); lanes[i] < 0 || i >= 4 {
			c.fail(e.Pos, "%s has no component '%s'; pick up to four from one of the sets %s, %s and %s",
				a(t), e.Text, letters[:t.Rows], letters[4:][:t.Rows], letters[8:][:t.Rows])
		}
	}
	switch {
	case t.Class == tree.Vector:
		return c.fold(tree.NewSwizzle(x, lanes...))
	case len(lanes) == 1:
		return x
	}
	c.checkReadable(x, e.X)
	return c.fold(tree.NewConstruct(tree.VectorOf(t.Kind, len(lanes)), x))
}

// method checks x.length(), the only method there is.
func (c *checker) method(e *syntax.Expr) tree.Expr {
	x := c.expr(e.X.X)
	t, node := x.Type(), tree.Node{At: e.Pos, T: intType}
	switch {
	case e.X.Text != "length":
		c.fail(e.Pos, "there is no method '%s'; the only method is length()", e.X.Text)
	case len(e.Args) > 0:
		c.fail(e.Args[0].Start(), "length() takes no arguments; remove them")
	case t.Item() == nil:
		c.fail(e.Pos, "%s has no length; only arrays, vectors and matrices do", a(t))
	case c.implicit[t]:
		c.fail(e.Pos, "'%s' is declared without a size, so it has no length; give it a size", pathName(e.X.X))
	case t.Items() == 0:
		return &tree.Length{Node: node, X: x}
	}
	k := &tree.Const{Node: node, Bits: []uint64{uint64(t.Items())}}
	if c.specializedArrays[t] {
		c.specialized[k] = true
	}
	return k
}
