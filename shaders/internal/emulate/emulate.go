// Package emulate writes the types that a device lacks in those that all have.
//
//	8- and 16-bit integers   an int or a uint with the same value
//	float16_t                a uint of its bits
//	int64_t, uint64_t,       a uvec2 of the bits, the low word first
//	double
//
// A vector or matrix that no such type can hold is an array of its items. Package eval breaks
// each operation into the CPU device's steps on scalars, and the library has those steps.
// A block whose layout this would change is declared as plain words.
package emulate

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Features are those that Types can stand in for.
const Features = tree.FeatureInt8 | tree.FeatureInt16 | tree.FeatureHalf | tree.FeatureInt64 | tree.FeatureDouble

type lowering struct {
	m      *tree.Module
	lacks  tree.Features
	robust bool // the device checks accesses against the end of a buffer, which has at most 2³¹ bytes
	lib    *library.Linker
	report *diag.Reporter
	at     diag.Pos // of the expression at hand
	warned []string

	types     map[*tree.Type]*tree.Type
	constants map[*tree.Var]*tree.Var
	packed    map[*tree.Var]*memory
	made      map[any]*tree.Func
}

// Types rewrites a flattened module, whose indices have their guards, for a device that lacks
// some features, and leaves it flattened. It returns the bytes by which shared memory grows.
//
// WGSL reads from words what it cannot declare in a uniform block, and has no way to a double from
// there. So for wgsl, such a block becomes words here even if the device has doubles.
func Types(m *tree.Module, lacks tree.Features, wgsl, robust bool, quirks quirk.Set, report *diag.Reporter) int {
	l := &lowering{
		m: m, lacks: lacks, robust: robust, lib: library.NewLinker(m, quirks), report: report, types: map[*tree.Type]*tree.Type{},
		constants: map[*tree.Var]*tree.Var{}, packed: map[*tree.Var]*memory{}, made: map[any]*tree.Func{},
	}
	growth := l.planMemory(wgsl)
	m.Structs = slices.Clone(m.Structs)
	for i, t := range m.Structs {
		m.Structs[i] = l.typeOf(t)
	}
	for i, v := range m.Globals {
		m.Globals[i] = l.variable(v)
	}
	funcs := m.Funcs
	m.Funcs = nil
	for _, fn := range funcs {
		fn.Result = l.typeOf(fn.Result)
		for _, p := range fn.Params {
			l.variable(p)
		}
		tree.Statements(fn.Body, func(s tree.Stmt) {
			if d, ok := s.(*tree.Decl); ok {
				d.Var = l.variable(d.Var)
			}
		})
		tree.Roots(fn.Body, func(e *tree.Expr) { *e = l.expr(*e) })
		m.Funcs = append(m.Funcs, fn)
	}
	l.lib.Flush()
	return growth
}

func (l *lowering) emulates(k tree.Kind) bool { return l.lacks&k.Feature() != 0 }

// warn says once what is costly.
func (l *lowering) warn(text string) {
	if !slices.Contains(l.warned, text) {
		l.warned = append(l.warned, text)
		l.report.Warnf(l.at, "this device has no %s", text)
	}
}

// holder returns the 32-bit kind that holds the integers of a smaller one, or the bits of any.
func holder(k tree.Kind) tree.Kind {
	if k.IsSigned() && k.Size() <= 4 {
		return tree.Int
	}
	return tree.Uint
}

var (
	uintType = tree.ScalarOf(tree.Uint)
	pairType = tree.VectorOf(tree.Uint, 2)
)

// typeOf returns the type that stands for t, which is t itself if the device has all of it.
func (l *lowering) typeOf(t *tree.Type) *tree.Type {
	if known := l.types[t]; known != nil {
		return known
	}
	u := t
	switch {
	case t.Class == tree.Struct:
		for i, f := range t.Fields {
			if field := l.typeOf(f.Type); field != f.Type {
				if u == t {
					u = &tree.Type{Class: tree.Struct, Name: t.Name, Fields: slices.Clone(t.Fields)}
				}
				u.Fields[i].Type, u.Fields[i].Default = field, nil
			}
		}
	case t.Class == tree.Array && l.typeOf(t.Elem) != t.Elem:
		u = tree.ArrayOf(l.typeOf(t.Elem), t.Len)
	case !t.IsNumeric() || !l.emulates(t.Kind):
	case t.Kind.Size() < 4 && t.Class != tree.Matrix:
		u = t.WithKind(holder(t.Kind))
	case t.Class == tree.Scalar:
		u = pairType
	default:
		u = tree.ArrayOf(l.typeOf(t.Item()), t.Items())
	}
	l.types[t] = u
	return u
}

// variable gives v its new type. A constant is shared with other modules, so it is copied.
func (l *lowering) variable(v *tree.Var) *tree.Var {
	if l.typeOf(v.Type) == v.Type {
		return v
	}
	if v.Space == tree.Constant {
		if known := l.constants[v]; known != nil {
			return known
		}
		copied := *v
		l.constants[v], v = &copied, &copied
	}
	if v.Type = l.typeOf(v.Type); v.Init != nil {
		v.Init = l.expr(v.Init)
	}
	return v
}

// eachPart calls f with the type of each field or item of t.
func eachPart(t *tree.Type, f func(int, *tree.Type)) {
	for i := range t.Fields {
		f(i, t.Fields[i].Type)
	}
	for i := range t.Items() {
		f(i, t.Item())
	}
}

func (l *lowering) constant(c *tree.Const) *tree.Const {
	t := l.typeOf(c.T)
	if t == c.T {
		return c
	}
	out, bits := &tree.Const{Node: tree.Node{At: c.At, T: t}}, c.Bits
	var add func(int, *tree.Type)
	add = func(_ int, t *tree.Type) {
		if t.Class != tree.Scalar {
			eachPart(t, add)
			return
		}
		switch size := t.Kind.Size(); {
		case !l.emulates(t.Kind), size < 4 && !t.Kind.IsSigned():
			out.Bits = append(out.Bits, bits[0])
		case size < 4:
			out.Bits = append(out.Bits, uint64(uint32(int32(bits[0])<<(32-8*size)>>(32-8*size))))
		default:
			out.Bits = append(out.Bits, uint64(uint32(bits[0])), bits[0]>>32)
		}
		bits = bits[1:]
	}
	if add(0, c.T); c.Var != nil && c.Var.Type.Equal(c.T) {
		out.Var = l.variable(c.Var)
	}
	return out
}

// value is a rewritten expression, with the type that it stands for.
type value struct {
	tree.Expr
	of *tree.Type
}

// expr returns the rewritten e, which it takes apart.
func (l *lowering) expr(e tree.Expr) tree.Expr {
	if at := e.Pos(); at != 0 {
		l.at = at
	}
	if c, ok := e.(*tree.Const); ok {
		return l.constant(c)
	}
	t := e.Type()
	affected := l.typeOf(t) != t
	tree.Operands(e, func(x *tree.Expr) { affected = affected || l.typeOf((*x).Type()) != (*x).Type() })
	if a, ok := e.(*tree.Assign); ok && a.Op != "" && (affected || l.isPacked(a.X)) {
		a.Y, a.Op = &tree.Binary{Node: a.Node, Op: a.Op, X: clone(a.X), Y: a.Y}, ""
	}
	if access := l.access(e); access != nil {
		return access
	}
	at := l.at
	var args []value
	tree.Operands(e, func(x *tree.Expr) {
		of := (*x).Type()
		*x = l.expr(*x)
		args = append(args, value{*x, of})
	})
	l.at = at
	computes := affected
	switch e := e.(type) {
	case *tree.Comma: // a store may have become a call
		e.T = e.Y.Type()
		return e
	case *tree.Swizzle:
		if computes = e.X.Type().Class == tree.Array; computes && len(e.Lanes) == 1 {
			return tree.NewIndex(e.X, tree.NewInt(e.Lanes[0]))
		}
	case *tree.Construct:
		computes = affected && t.IsNumeric() && (l.typeOf(t).Class == tree.Array || slices.ContainsFunc(args, func(x value) bool { return x.of.Class == tree.Matrix }))
	case *tree.Unary, *tree.Binary, *tree.Convert, *tree.Builtin:
	default:
		computes = false
	}
	if computes {
		return l.operation(e, args)
	}
	e.(interface{ SetType(*tree.Type) }).SetType(l.typeOf(t))
	return e
}

// builder writes the body of a new function.
type builder struct {
	*lowering
	list []tree.Stmt
}

// define returns a call of the function known by key. The first time, body writes it from its
// parameters and returns its result, if it has one. The passes that guard arithmetic still see it.
func (l *lowering) define(key any, name string, args []value, body func(b *builder, params []value) tree.Expr) tree.Expr {
	fn := l.made[key]
	if fn == nil {
		fn = &tree.Func{Name: name, At: l.at, Result: tree.VoidType}
		params := make([]value, len(args))
		for i, arg := range args {
			fn.Params = append(fn.Params, &tree.Var{Name: string(rune('a' + i)), Type: arg.Type(), Space: tree.Param, Binding: -1})
			params[i] = value{tree.NewRef(fn.Params[i]), arg.of}
		}
		b := &builder{lowering: l}
		if result := body(b, params); result != nil {
			fn.Result, b.list = result.Type(), append(b.list, &tree.Return{X: result})
		}
		fn.Body, l.made[key], l.m.Funcs = tree.NewBlock(b.list...), fn, append(l.m.Funcs, fn)
	}
	return tree.NewCall(fn, expressions(args)...)
}

func expressions(values []value) []tree.Expr {
	list := make([]tree.Expr, len(values))
	for i, v := range values {
		list[i] = v.Expr
	}
	return list
}

func (b *builder) emit(list ...tree.Stmt) { b.list = append(b.list, list...) }

// hold returns a variable with the value of e. Each further use of it must be a clone.
func (b *builder) hold(name string, e tree.Expr) tree.Expr {
	b.emit(pass.Hold(name, &e))
	return e
}

// count emits a loop over a uint from 0 to below end, of the statements that body emits.
func (b *builder) count(end tree.Expr, body func(i tree.Expr)) {
	outer := b.list
	b.list = nil
	i := b.hold("i", tree.NewUint(0))
	loop := &tree.Loop{Init: b.list, Cond: tree.NewBinary(tree.Lt, clone(i), end), Post: tree.NewStore(clone(i), with(clone(i), tree.Add, 1)).X}
	b.list = nil
	body(i)
	loop.Body, b.list = tree.NewBlock(b.list...), append(outer, loop)
}

// part returns field or item i of x.
func (x value) part(i int) value {
	switch {
	case x.of.Class == tree.Struct:
		return value{tree.NewMember(clone(x.Expr), i), x.of.Fields[i].Type}
	case x.Type().Class == tree.Vector:
		return value{tree.NewSwizzle(clone(x.Expr), i), x.of.Item()}
	}
	return value{tree.NewIndex(clone(x.Expr), tree.NewInt(i)), x.of.Item()}
}

// scalars lists those of x, in the order of tree.Const.Bits.
func (x value) scalars() (list []value) {
	if x.of.Class == tree.Scalar {
		return []value{x}
	}
	eachPart(x.of, func(i int, _ *tree.Type) { list = append(list, x.part(i).scalars()...) })
	return list
}

// assemble returns a value of type t whose scalars next gives, one by one.
func (l *lowering) assemble(t *tree.Type, next func(tree.Kind) tree.Expr) tree.Expr {
	if t.Class == tree.Scalar {
		return next(t.Kind)
	}
	var parts []tree.Expr
	eachPart(t, func(_ int, part *tree.Type) { parts = append(parts, l.assemble(part, next)) })
	return tree.NewConstruct(l.typeOf(t), parts...)
}

func clone(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }

// with returns x op n for an integer x, or x itself where that changes nothing.
func with(x tree.Expr, op tree.Op, n int) tree.Expr {
	if n == 0 && op != tree.BitAnd || n == 1 && op == tree.Mul {
		return x
	}
	return tree.NewBinary(op, x, tree.NewScalar(x.Type().Kind, uint64(uint32(n))))
}

func choose(cond, yes, no tree.Expr) tree.Expr {
	return &tree.Select{Node: tree.Node{T: yes.Type()}, Cond: cond, Then: yes, Else: no}
}
