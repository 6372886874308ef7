package eval

import "github.com/tandem-gpu/tandem/shaders/tree"

// values are the scalars of a GLSL value.
type values = []Value

// expander gives a Machine the steps for operands of one kind.
type expander struct {
	m    Machine
	kind tree.Kind
}

func (x expander) of(k tree.Kind) expander { return expander{x.m, k} }

func (x expander) bits(bits uint64) values { return values{x.m.Const(bits)} }

func (x expander) number(f float64) values { return x.bits(FromFloat(x.kind, f)) }

// to applies a step to each component. A scalar operand serves every component.
func (x expander) to(result tree.Kind, name string, operands ...values) values {
	n := 0
	for _, o := range operands {
		n = max(n, len(o))
	}
	out := make(values, n)
	var picked [3]Value
	for i := range out {
		for j, o := range operands {
			picked[j] = o[i%len(o)]
		}
		out[i] = x.m.Apply(Step{name, x.kind, result}, picked[:len(operands)]...)
	}
	return out
}

func (x expander) do(name string, operands ...values) values { return x.to(x.kind, name, operands...) }

func (x expander) test(name string, operands ...values) values {
	return x.to(tree.Bool, name, operands...)
}

func (x expander) add(a, b values) values { return x.do("+", a, b) }
func (x expander) sub(a, b values) values { return x.do("-", a, b) }
func (x expander) mul(a, b values) values { return x.do("*", a, b) }
func (x expander) div(a, b values) values { return x.do("/", a, b) }

// reduce joins the components of a, from the left.
func (x expander) reduce(name string, a values) values {
	total := a[:1:1]
	for i := 1; i < len(a); i++ {
		total = x.do(name, total, a[i:i+1])
	}
	return total
}

func (x expander) dot(a, b values) values { return x.reduce("+", x.mul(a, b)) }

func (x expander) unary(op tree.Op, a values) values {
	if op == tree.Sub {
		return x.do("negate", a)
	}
	return x.do(string(op), a)
}

func (x expander) binary(e *tree.Binary, a, b values) values {
	left, right := e.X.Type(), e.Y.Type()
	x = x.of(left.Kind)
	switch e.Op {
	case tree.Eq:
		return x.of(tree.Bool).reduce("&", x.compare("==", left, a, b))
	case tree.Ne:
		return x.of(tree.Bool).reduce("|", x.compare("!=", left, a, b))
	case tree.And, tree.Or, tree.Xor:
		return x.do(string(e.Op[:1]), a, b)
	case tree.Mul:
		if left.Class == tree.Matrix && right.Class != tree.Scalar || left.Class == tree.Vector && right.Class == tree.Matrix {
			return x.product(a, b, right.Rows)
		}
	}
	return x.to(e.T.Kind, string(e.Op), a, b)
}

// compare tests each scalar of two values of any data type.
func (x expander) compare(name string, t *tree.Type, a, b values) values {
	if t.IsNumeric() {
		return x.of(t.Kind).test(name, a[:t.Components()], b[:t.Components()])
	}
	var out values
	for range t.Len {
		out = append(out, x.compare(name, t.Elem, a[len(out):], b[len(out):])...)
	}
	for _, f := range t.Fields {
		out = append(out, x.compare(name, f.Type, a[len(out):], b[len(out):])...)
	}
	return out
}

// product multiplies a matrix of inner columns by one of inner rows.
func (x expander) product(a, b values, inner int) values {
	rows := len(a) / inner
	var out values
	for ; len(b) > 0; b = b[inner:] {
		column := x.mul(a[:rows], b[:1])
		for i := 1; i < inner; i++ {
			column = x.add(column, x.mul(a[i*rows:][:rows], b[i:i+1]))
		}
		out = append(out, column...)
	}
	return out
}

// construct follows GLSL 4.60, section 5.4.2.
func (x expander) construct(e *tree.Construct, operands []values) values {
	var all values
	for _, o := range operands {
		all = append(all, o...)
	}
	t := e.T
	if !t.IsNumeric() {
		return all
	}
	from := e.Args[0].Type()
	resized := t.Class == tree.Matrix && from.Class == tree.Matrix && len(operands) == 1
	if len(all) > 1 && !resized {
		return all[:t.Components()]
	}
	out := make(values, t.Components())
	for i := range out {
		switch col, row := i/t.Rows, i%t.Rows; {
		case resized && col < from.Cols && row < from.Rows:
			out[i] = all[col*from.Rows+row]
		case t.Class == tree.Matrix && col != row:
			out[i] = x.m.Const(0)
		case resized:
			out[i] = x.number(1)[0]
		default:
			out[i] = all[0]
		}
	}
	return out
}
