package wgsl

import (
	"slices"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// expr writes the value of an expression of the flattened tree.
func (w *writer) expr(e tree.Expr) code {
	if at := e.Pos(); at != 0 {
		w.at = at
	}
	switch e := e.(type) {
	case *tree.Const:
		return w.constant(e)
	case *tree.Member:
		c := w.load(w.place(e))
		if v := tree.Root(e); w.has(quirk.PackedMembers) && e.T.Class == tree.Vector && e.T.Rows == 3 &&
			(v == nil || (v.Space == tree.Local || v.Space == tree.Param) && !w.addressed[v]) { // a load from a variable unpacks it
			return construct(w.typeName(e.T), c)
		}
		return c
	case *tree.Ref, *tree.Index:
		return w.load(w.place(e))
	case *tree.Swizzle:
		if len(e.Lanes) == 1 {
			return w.load(w.place(e))
		}
		return w.expr(e.X).then(lanes(e.Lanes...))
	case *tree.Length:
		return code{text: "i32(arrayLength(&" + w.place(e.X).inline().text + "))"}
	case *tree.Unary:
		return w.unary(e)
	case *tree.Binary:
		return w.operate(w.expr(e.X), e.X.Type(), e.Op, e.Y)
	case *tree.Select:
		return construct("select", w.expr(e.Else), w.expr(e.Then), w.expr(e.Cond))
	case *tree.Convert:
		if c, ok := e.X.(*tree.Const); ok && c.T.Kind == tree.Int && e.T.Kind == tree.Uint {
			return w.unsigned(c)
		}
		return call(w.typeName(e.T), w.deferred(w.expr(e.X), e.X.Type()))
	case *tree.Construct:
		return w.construct(e)
	case *tree.Call:
		args := w.arguments(e, e.Args)
		w.inputs[e.Func].each(func(id tree.InputID) { args = append(args, w.input(id)) })
		return w.result(e.T, call(w.funcs[e.Func], args...))
	case *tree.Builtin:
		return w.builtin(e)
	}
	return w.unsupported(e.Pos(), "expression of this kind", "give it a statement of its own")
}

func (w *writer) unary(e *tree.Unary) code {
	x := w.expr(e.X)
	switch {
	case e.Op == tree.Sub && e.T.Class == tree.Matrix:
		return infix(x, tree.Mul, number("-1.0"))
	case e.Op == tree.Sub && e.T.Kind == tree.Uint:
		return infix(number("0u"), tree.Sub, w.deferred(x, e.T))
	}
	return code{text: string(e.Op) + x.within(primary), level: unary, constant: x.constant}
}

// operate writes x op right, where x has the type t.
func (w *writer) operate(x code, t *tree.Type, op tree.Op, right tree.Expr) code {
	y, u := w.rightOperand(t, op, right), right.Type()
	if y.constant {
		x = w.deferred(x, t)
	}
	switch op {
	case tree.Xor:
		op = tree.Ne
	case tree.And, tree.Or:
		if w.branchless {
			op = op[:1]
		}
	case tree.Eq, tree.Ne:
		return w.compare(x, op, y, t)
	case tree.Shl, tree.Shr:
		if _, err := strconv.Atoi(x.text); err == nil { // naga would give a bare number the count's type
			x.text += "i"
		}
	case tree.BitAnd, tree.BitOr, tree.BitXor:
		x = w.widen(x, t, max(t.Rows, u.Rows))
	case tree.Add, tree.Sub, tree.Div:
		if (t.Class == tree.Matrix || u.Class == tree.Matrix) && (op == tree.Div || t != u) {
			return w.byColumns(argument{"a", t, x}, op, argument{"b", u, y})
		}
	}
	return infix(x, op, y)
}

// rightOperand writes the right side of an operator whose left has the type t.
func (w *writer) rightOperand(t *tree.Type, op tree.Op, e tree.Expr) code {
	c, isConst := e.(*tree.Const)
	switch op {
	case tree.Shl, tree.Shr:
		if isConst && slices.Max(c.Bits) > 31 { // undefined in GLSL, an error in WGSL
			masked := tree.NewZero(c.T)
			for i, b := range c.Bits {
				masked.Bits[i] = b & 31
			}
			e = masked
		}
		return w.widen(w.unsigned(e), e.Type().WithKind(tree.Uint), t.Rows)
	case tree.BitAnd, tree.BitOr, tree.BitXor:
		return w.widen(w.expr(e), e.Type(), max(t.Rows, e.Type().Rows))
	case tree.Div, tree.Rem:
		if !isConst || slices.Contains(c.Bits, 0) && c.T.Kind.IsInteger() {
			return w.deferred(w.expr(e), e.Type())
		}
	}
	return w.expr(e)
}

var operatorNames = map[tree.Op]string{tree.Add: "add", tree.Sub: "subtract", tree.Mul: "multiply", tree.Div: "divide"}

// byColumns applies op to each component of a matrix, and a matrix or a scalar.
func (w *writer) byColumns(a argument, op tree.Op, b argument) code {
	t := a.t
	if t.Class != tree.Matrix {
		t = b.t
	}
	columns := make([]code, t.Cols)
	for i := range columns {
		column := func(arg argument) code {
			if arg.t.Class == tree.Matrix {
				return code{text: "#" + arg.name + subscript(i)}
			}
			return code{text: "#" + arg.name}
		}
		columns[i] = infix(column(a), op, column(b))
	}
	return w.apply(operatorNames[op]+"_"+w.tag(t), t, []argument{a, b}, call(w.typeName(t), columns...).text)
}

func subscript(i int) string { return "[" + strconv.Itoa(i) + "]" }

// maxUnrolled is the most scalars of an array that a helper handles without a loop. See quirk.LoopBudget.
const maxUnrolled = 64

// relation compares scalars or vectors of type t. WGSL's compilers make != false for a NaN.
func relation(x code, op tree.Op, y code, t *tree.Type) code {
	if op == tree.Ne && t.Kind.IsFloat() {
		return code{text: "!" + infix(x, tree.Eq, y).within(primary), level: unary}
	}
	return infix(x, op, y)
}

// compare writes whether two whole values are equal, or are not.
func (w *writer) compare(x code, op tree.Op, y code, t *tree.Type) code {
	switch {
	case t.Class == tree.Scalar:
		return relation(x, op, y, t)
	case t.Class == tree.Vector && op == tree.Eq:
		return call("all", infix(x, op, y))
	case t.Class == tree.Vector:
		return call("any", relation(x, op, y, t))
	}
	if w.comparers[t] == "" {
		name := w.typeName(t)
		w.comparers[t] = w.helper("equal_"+w.tag(t), "(#a: "+name+", #b: "+name+") -> bool", w.comparison(t)...)
	}
	c := call(w.comparers[t], x, y)
	if op == tree.Ne {
		return code{text: "!" + c.text, level: unary}
	}
	return c
}

func (w *writer) comparison(t *tree.Type) []string {
	var lines []string
	differ := func(a, b, selector string, item *tree.Type) string {
		return "if " + w.compare(code{text: a + selector}, tree.Ne, code{text: b + selector}, item).text + " { return false; }"
	}
	if t.Class == tree.Array && t.Components() > maxUnrolled {
		lines = []string{"var #x = #a;", "var #y = #b;", countTo("#i", t.Len), indent + differ("#x", "#y", "[#i]", t.Elem), "}"}
	} else {
		items(t, func(i int, item *tree.Type) { lines = append(lines, differ("#a", "#b", w.selector(t, i), item)) })
	}
	return append(lines, "return true;")
}

func countTo(counter string, n int) string {
	return "for (var " + counter + " = 0; " + counter + " < " + strconv.Itoa(n) + "; " + counter + "++) {"
}

// selector returns what follows a value of type t to pick its item i.
func (w *writer) selector(t *tree.Type, i int) string {
	switch t.Class {
	case tree.Struct:
		return "." + w.namesOf(t).fields[i]
	case tree.Vector:
		return lanes(i)
	}
	return subscript(i)
}

func (w *writer) construct(e *tree.Construct) code {
	args := w.arguments(e, e.Args)
	t, first := e.T, e.Args[0].Type()
	every := func(test func(*tree.Type) bool) bool {
		return !slices.ContainsFunc(e.Args, func(arg tree.Expr) bool { return !test(arg.Type()) })
	}
	switch {
	case len(args) == 1 && first == t:
		return args[0]
	case t.Class == tree.Vector && every(func(u *tree.Type) bool { return u.Class != tree.Matrix }):
		missing := t.Rows
		for i, arg := range e.Args {
			if n := arg.Type().Rows; n > missing {
				if args[i] = args[i].then(leading(missing, n)); i == 0 {
					return args[0]
				}
			}
			missing -= arg.Type().Rows
		}
	case !t.IsNumeric():
	case t.Class == tree.Matrix && len(args) > 1 && every(func(u *tree.Type) bool { return u == t.Item() }):
	case len(args) > 1 && every(func(u *tree.Type) bool { return u.Class == tree.Scalar }):
	default:
		return w.rearrange(e, args)
	}
	return construct(w.typeName(t), args...)
}

// rearrange writes a constructor that WGSL lacks, scalar by scalar.
func (w *writer) rearrange(e *tree.Construct, values []code) code {
	var scalars []code
	args := make([]argument, len(values))
	for i, value := range values {
		t := e.Args[i].Type()
		args[i] = argument{string(rune('a' + i)), t, value}
		for n := range t.Components() {
			text := "#" + args[i].name
			if t.Class == tree.Matrix {
				text += subscript(n / t.Rows)
			}
			if t.Rows > 1 {
				text += lanes(n % t.Rows)
			}
			scalars = append(scalars, code{text: text})
		}
	}
	if from := args[0].t; e.T.Class == tree.Matrix && len(args) == 1 && from.Class != tree.Vector {
		scalars = resize(scalars, from, e.T)
	}
	return w.apply(w.tag(e.T)+"_from_"+w.tag(args[0].t), e.T, args, call(w.typeName(e.T), scalars[:e.T.Components()]...).text)
}

// resize returns the scalars of a matrix that is made from one scalar or matrix.
func resize(given []code, from, to *tree.Type) []code {
	var scalars []code
	for col := range to.Cols {
		for row := range to.Rows {
			switch {
			case from.Class == tree.Scalar && col == row:
				scalars = append(scalars, given[0])
			case col < from.Cols && row < from.Rows:
				scalars = append(scalars, given[col*from.Rows+row])
			case col == row:
				scalars = append(scalars, number("1.0"))
			default:
				scalars = append(scalars, number("0.0"))
			}
		}
	}
	return scalars
}
