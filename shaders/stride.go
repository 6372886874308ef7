package shaders

import "github.com/tandem-gpu/tandem/shaders/tree"

// strides reports whether a loop divides data among the invocations by gl_NumWorkGroups.
// With total computed from that, and from nothing that differs between invocations:
//
//	for (uint i = id; i < n; i += total) f(i);          // a step
//	for (uint k = 0; k < m; k++) f(id + k * total);     // a multiple
//	for (uint k = 0; k < n / total; k++) f(id * m + k); // a share
//
// A step or multiple counts if it reaches a condition or an index, and a share if it
// reaches a loop's condition. A loop that only runs up to gl_NumWorkGroups is none of them.
func strides(m *tree.Module) bool {
	f := flows{vars: map[*tree.Var]*value{}, results: map[*tree.Func]*value{}, repeated: map[*tree.Func]bool{}}
	var groups *value
	for _, v := range m.Globals {
		if v.Input == tree.NumWorkGroups {
			groups = f.variable(v)
		}
	}
	if groups == nil {
		return false
	}
	for _, v := range m.Globals {
		if v.Input != tree.NoInput && v.Input != tree.NumWorkGroups {
			f.ids.flowsTo(f.variable(v))
		} else if v.Init != nil {
			f.expr(v.Init).flowsTo(f.variable(v))
		}
	}
	for _, fn := range m.Funcs {
		f.results[fn] = new(value)
	}
	for i := range m.Funcs { // callers first
		f.fn = m.Funcs[len(m.Funcs)-1-i]
		f.inLoop = f.repeated[f.fn]
		f.stmt(f.fn.Body)
	}
	f.ids.spread(varies)
	f.counters.spread(counts)
	groups.spread(total)
	for _, o := range f.operations {
		switch {
		case o.y.marks&total == 0:
		case o.op == tree.Div:
			o.result.spread(share)
		case o.op == tree.Mul && o.x.marks&(counts|varies) == counts, o.op != tree.Mul && o.result.reaches(o.x, new(value)):
			o.result.spread(step)
		}
	}
	return (f.bounds.marks|f.choices.marks)&step != 0 || f.bounds.marks&share != 0
}

// value is a variable, or the result of an expression or function, with all that it
// is ever computed into. The order of statements plays no part.
type value struct {
	into       []*value
	marks      int
	arithmetic bool
	seenBy     *value
}

// The marks say what a value is computed from.
const (
	varies = 1 << iota // an id
	counts             // a variable that a loop changes
	total              // gl_NumWorkGroups, by no arithmetic with an id
	step
	share
)

func (v *value) flowsTo(w *value) { v.into = append(v.into, w) }

func (v *value) spread(mark int) {
	if v.marks&mark == 0 && (mark != total || !v.arithmetic || v.marks&varies == 0) {
		v.marks |= mark
		for _, w := range v.into {
			w.spread(mark)
		}
	}
}

// reaches reports whether v is computed into goal. search is new for each search.
func (v *value) reaches(goal, search *value) bool {
	for _, w := range v.into {
		if w.seenBy != search {
			if w.seenBy = search; w == goal || w.reaches(goal, search) {
				return true
			}
		}
	}
	return false
}

// operation is x op y, where y may be the total. A sum or product is listed both ways round.
type operation struct {
	op           tree.Op
	x, y, result *value
}

// flows is the graph of a module's values.
type flows struct {
	vars       map[*tree.Var]*value
	results    map[*tree.Func]*value
	repeated   map[*tree.Func]bool // it is called in a loop
	operations []operation

	ids, counters   value // flow to the inputs that vary, and to what loops change
	bounds, choices value // take loops' conditions; and the other conditions and the indices

	fn     *tree.Func
	inLoop bool
}

// variable returns a value that leads nowhere for memory, through which nothing is followed.
func (f *flows) variable(v *tree.Var) *value {
	if v == nil || v.Space.IsBlock() {
		return new(value)
	}
	if f.vars[v] == nil {
		f.vars[v] = new(value)
	}
	return f.vars[v]
}

func (f *flows) stmt(s tree.Stmt) {
	to := &f.choices
	switch s := s.(type) {
	case *tree.Loop:
		for _, inner := range s.Init {
			f.stmt(inner)
		}
		outside := f.inLoop
		if f.inLoop = true; s.Cond != nil {
			f.expr(s.Cond).flowsTo(&f.bounds)
		}
		if s.Post != nil {
			f.expr(s.Post)
		}
		f.stmt(s.Body)
		f.inLoop = outside
		return
	case *tree.Decl:
		to = f.variable(s.Var)
	case *tree.Return:
		to = f.results[f.fn]
	case *tree.Eval:
		to = new(value)
	}
	tree.Parts(s, func(e *tree.Expr) { f.expr(*e).flowsTo(to) }, f.stmt)
}

func (f *flows) expr(e tree.Expr) *value {
	switch e := e.(type) {
	case *tree.Ref:
		return f.variable(e.Var)
	case *tree.Index:
		f.expr(e.I).flowsTo(&f.choices)
		return f.expr(e.X)
	case *tree.Binary:
		return f.operate(e.Op, e, f.expr(e.X), f.expr(e.Y))
	case *tree.IncDec:
		return f.assign(e.X, f.expr(e.X))
	case *tree.Assign:
		x, y := f.expr(e.X), f.expr(e.Y)
		if e.Op != "" {
			y = f.operate(e.Op, e, x, y)
		}
		return f.assign(e.X, y)
	case *tree.Call:
		f.repeated[e.Func] = f.repeated[e.Func] || f.inLoop
		for i, p := range e.Func.Params {
			if f.expr(e.Args[i]).flowsTo(f.variable(p)); p.Direction != tree.In {
				f.assign(e.Args[i], f.variable(p))
			}
		}
		return f.results[e.Func]
	}
	result := new(value)
	tree.Operands(e, func(operand *tree.Expr) { f.expr(*operand).flowsTo(result) })
	if b, ok := e.(*tree.Builtin); ok && (b.IsImage() || b.IsTexture()) { // its coordinates are indices
		for _, arg := range b.Args[1:min(2, len(b.Args))] {
			f.expr(arg).flowsTo(&f.choices)
		}
		return new(value)
	}
	return result
}

func (f *flows) assign(target tree.Expr, from *value) *value {
	v := f.variable(tree.Root(target))
	if from.flowsTo(v); f.inLoop {
		f.counters.flowsTo(v)
	}
	return from
}

func (f *flows) operate(op tree.Op, e tree.Expr, x, y *value) *value {
	result, whole := &value{arithmetic: true}, !e.Type().Kind.IsFloat()
	x.flowsTo(result)
	y.flowsTo(result)
	switch {
	case f.inLoop && (op == tree.Add || op == tree.Mul && whole):
		f.operations = append(f.operations, operation{op, x, y, result}, operation{op, y, x, result})
	case f.inLoop && op == tree.Sub, op == tree.Div && whole:
		f.operations = append(f.operations, operation{op, x, y, result})
	}
	return result
}
