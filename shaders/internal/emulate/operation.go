package emulate

import (
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// operatorNames are the library's words for operators.
var operatorNames = [...][2]string{
	{"+", "add"}, {"-", "subtract"}, {"*", "multiply"}, {"/", "divide"}, {"%", "remainder"}, {"<<", "left"}, {">>", "right"},
	{"<", "less"}, {"<=", "at_most"}, {"==", "equal"}, {"!=", "unequal"}, {"&", "and"}, {"|", "or"}, {"^", "xor"}, {"~", "not"},
}

func wordFor(operator string) string {
	for _, pair := range operatorNames {
		if pair[0] == operator {
			return pair[1]
		}
	}
	return operator
}

type operationKey struct {
	text  string
	first *tree.Type // as structs may share a name
}

// operation returns what computes the node e from its rewritten operands.
func (l *lowering) operation(e tree.Expr, args []value) tree.Expr {
	tree.Operands(e, func(x *tree.Expr) { // eval asks for their types
		*x = &tree.Ref{Node: tree.Node{T: args[0].of}}
		args = append(args[1:], args[0])
	})
	name := "make"
	call, _ := e.(*tree.Builtin)
	switch e := e.(type) {
	case *tree.Unary:
		name = strings.Replace(wordFor(string(e.Op)), "subtract", "negate", 1)
	case *tree.Binary:
		name = wordFor(string(e.Op))
	case *tree.Convert:
		name = "to"
	case *tree.Swizzle:
		name = "pick"
		for _, lane := range e.Lanes {
			name += strconv.Itoa(lane)
		}
	case *tree.Builtin:
		name = e.Fn.String()
	}
	name += "_" + e.Type().String()
	key, simple := operationKey{name, args[0].of}, call == nil && e.Type().Class == tree.Scalar
	for _, arg := range args {
		key.text, simple = key.text+" "+arg.of.String(), simple && arg.of.Class == tree.Scalar
	}
	switch {
	case simple: // one step, which uses each operand once
		return (&machine{builder: &builder{lowering: l}, inline: true}).expand(e, args)
	case call == nil:
	case call.IsSubgroup():
		return l.subgroup(call, name, args)
	case call.IsAtomic():
		return l.refuseAtomic(call, args[0].of.Kind)
	case call.Fn.Class() != tree.ClassMath:
		return l.define(key, name, args, func(b *builder, p []value) tree.Expr { return b.reinterpret(p[0], call.T) })
	}
	return l.define(key, name, args, func(b *builder, p []value) tree.Expr { return (&machine{builder: b}).expand(e, p) })
}

// machine is the eval.Machine that writes steps as statements.
type machine struct {
	*builder
	inline bool // they stay one expression
	values []operand
}

// operand is a value, or else the bits of a constant whose kind only its use tells.
type operand struct {
	value
	bits uint64
}

func (m *machine) add(o operand) eval.Value {
	m.values = append(m.values, o)
	return eval.Value(len(m.values) - 1)
}

func (m *machine) use(v eval.Value, k tree.Kind) value {
	if o := m.values[v]; o.Expr != nil {
		if !m.inline {
			o.Expr = clone(o.Expr)
		}
		return o.value
	}
	return m.literal(k, m.values[v].bits)
}

func (l *lowering) literal(k tree.Kind, bits uint64) value {
	return value{l.constant(tree.NewScalar(k, bits)), tree.ScalarOf(k)}
}

func (m *machine) Const(bits uint64) eval.Value { return m.add(operand{bits: bits}) }

func (m *machine) Apply(s eval.Step, operands ...eval.Value) eval.Value {
	args := make([]value, len(operands))
	for i, v := range operands {
		args[i] = m.use(v, s.Kind)
	}
	result := m.step(s.Name, s.Result, args...)
	if !m.inline {
		result = m.hold("t", result)
	}
	return m.add(operand{value: value{result, tree.ScalarOf(s.Result)}})
}

func (m *machine) expand(e tree.Expr, args []value) tree.Expr {
	operands := make([][]eval.Value, len(args))
	for i, arg := range args {
		for _, x := range arg.scalars() {
			operands[i] = append(operands[i], m.add(operand{value: x}))
		}
	}
	results, _ := eval.Expand(m, e, operands)
	next := func(k tree.Kind) tree.Expr {
		results = results[1:]
		return m.use(results[0], k).Expr
	}
	results = append([]eval.Value{0}, results...)
	result := m.assemble(e.Type(), next)
	if len(results) > 1 { // modf and frexp
		tree.Root(args[1].Expr).Direction = tree.Out
		m.emit(tree.NewStore(args[1].Expr, m.assemble(args[1].of, next)))
	}
	return result
}

func stem(k tree.Kind) string { return strings.TrimSuffix(k.String(), "_t") }

// call returns a call of the library's function for a kind, or nil if it has none.
func (l *lowering) call(k tree.Kind, name string, args ...tree.Expr) tree.Expr {
	if fn := l.lib.Find(library.Emulation, stem(k)+"_"+name); fn != nil {
		return tree.NewCall(fn, args...)
	}
	if k == tree.Int64 {
		return l.call(tree.Uint64, name, args...)
	}
	return nil
}

// step returns one of package eval's steps on scalars. It uses each of them once, but for mod.
func (l *lowering) step(name string, result tree.Kind, x ...value) tree.Expr {
	k := x[0].of.Kind
	switch name {
	case "convert":
		return l.convert(x[0], result)
	case "select":
		return choose(x[2].Expr, x[1].Expr, x[0].Expr)
	case "!=":
		return tree.NewUnary(tree.Not, l.step("==", result, x...))
	case ">", ">=":
		return l.step("<"+name[1:], result, x[1], x[0])
	case "<<", ">>":
		if x[1] = (value{l.convert(x[1], tree.Uint), uintType}); k.Size() < 4 {
			x[1].Expr = with(x[1].Expr, tree.BitAnd, 8*k.Size()-1)
		}
	}
	args := expressions(x)
	if !l.emulates(k) {
		return native(name, result, args)
	}
	l.warnOfStep(name, k)
	if call := l.call(k, wordFor(name), args...); call != nil {
		return call
	}
	if k != tree.Half {
		if r := native(name, result, args); result != k || k.Size() == 8 || !strings.Contains(" + - * / << ~ negate abs ", " "+name+" ") {
			return r
		}
		return wrap(k, native(name, result, args))
	}
	for i := range x {
		if x[i].of.Kind == k {
			args[i] = l.convert(x[i], tree.Float)
		}
	}
	switch r := native(name, result, args); {
	case result != k:
		return r
	case name == "mod":
		return l.call(k, "modulo", r, clone(x[1].Expr))
	default:
		return l.call(tree.Float, "to_float16", r)
	}
}

func (l *lowering) warnOfStep(name string, k tree.Kind) {
	scales := name == "*" || name == "/" || name == "%"
	switch rounds := scales || name == "+" || name == "-" || name == "fma" || name == "sqrt" || name == "mod"; {
	case k == tree.Double && rounds:
		l.warn("double, so its arithmetic is emulated in integers, at a hundred operations or more for each; use float where that is precise enough")
	case k == tree.Half && rounds:
		l.warn("float16, so its arithmetic is emulated by rounding after each operation; compute in float, and convert only to store")
	case k.Size() == 8 && scales:
		l.warn("int64, so its products and quotients are emulated, at about 20 and 200 operations; use 32 bits where they are enough")
	}
}

// native returns a step as an operator or a built-in function of the device.
func native(name string, result tree.Kind, x []tree.Expr) tree.Expr {
	t := x[0].Type()
	switch {
	case name == "negate":
		return tree.NewUnary(tree.Sub, x[0])
	case name == "~":
		return tree.NewUnary(tree.BitNot, x[0])
	case t.Kind == tree.Bool && len(name) == 1:
		return tree.NewBinary(tree.Op(name+name), x[0], x[1])
	case result == tree.Bool:
		t = tree.ScalarOf(result)
	}
	for fn := range tree.Functions() {
		if fn.String() == name || fn == tree.FnAtan && name == "atan2" {
			return tree.NewBuiltin(fn, t, x...)
		}
	}
	return tree.NewBinary(tree.Op(name), x[0], x[1])
}

// wrap returns the low bits of the 32-bit integer x, as what holds a smaller kind.
func wrap(k tree.Kind, x tree.Expr) tree.Expr {
	x, spare := tree.NewConvert(holder(k), x), 32-8*k.Size()
	if k.IsSigned() {
		return with(with(x, tree.Shl, spare), tree.Shr, spare)
	}
	return with(x, tree.BitAnd, 1<<(32-spare)-1)
}
