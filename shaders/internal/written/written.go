// Package written proves that a variable needs no zeroing, since every read of it follows a write.
//
// It runs a flattened module for one workgroup. It knows each invocation's local id and
// the integers that follow from that and from constants, and nothing of the data. Where a
// condition is not known it goes both ways, and keeps what holds on both. So it sees that
//
//	tile[lane] = x; barrier(); y = tile[255u - lane];
//
// reads only what was written, and that it may not with if (i < n) before the store.
package written

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxWork bounds the steps of one proof, which then takes some hundredths of a second.
const maxWork = 1 << 22

// ReadEarly returns those of vars that may be read before they are written. Either all
// are shared, or none. All invocations of m must reach each barrier together.
func ReadEarly(m *tree.Module, vars []*tree.Var) []*tree.Var {
	if len(vars) == 0 {
		return nil
	}
	r := &run{
		state: &state{values: map[*tree.Var][]row{}, marks: map[*tree.Var][]mark{}}, lanes: 1, work: maxWork,
		early: map[*tree.Var]bool{}, loops: map[*tree.Loop]*loopUse{},
	}
	if vars[0].Space == tree.Shared {
		r.startGroup(m)
	}
	r.here = slices.Repeat([]bool{true}, r.lanes)
	for _, v := range vars {
		if r.early[v] = false; v.Space != tree.Local {
			r.marks[v] = make([]mark, v.Type.Components())
		}
	}
	r.call(tree.NewCall(m.Entry))
	return slices.DeleteFunc(vars, func(v *tree.Var) bool { return r.work >= 0 && !r.early[v] })
}

type run struct {
	*state
	lanes int
	work  int                // left to do; below zero, nothing is proved
	early map[*tree.Var]bool // has each variable in question
	loops map[*tree.Loop]*loopUse
	rows  []row // of the operation at hand

	// The lanes that have jumped, and the variable for what they return.
	broke, continued, returned *state
	result                     *tree.Var
}

// startGroup gives each invocation of a group a lane, and its local id.
func (r *run) startGroup(m *tree.Module) {
	size := m.LocalSize
	r.lanes = size[0] * size[1] * size[2]
	ids := make([]row, 4)
	for lane := range r.lanes {
		for i, id := range []int{lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1], lane} {
			ids[i] = append(ids[i], uint64(id))
		}
	}
	for _, v := range m.Globals {
		switch v.Input {
		case tree.LocalInvocationID:
			r.values[v] = ids[:3]
		case tree.LocalInvocationIndex:
			r.values[v] = ids[3:]
		}
	}
}

func followed(t *tree.Type) bool {
	return (t.Class == tree.Scalar || t.Class == tree.Vector) && !t.Kind.IsFloat()
}

// Const and Apply make a run an eval.Machine, whose values are its rows.
func (r *run) Const(bits uint64) eval.Value { return r.keep(row{bits}) }

func (r *run) Apply(step eval.Step, operands ...eval.Value) eval.Value {
	x := [3]row{{0}, {0}, {0}}
	for i, operand := range operands {
		if x[i] = r.rows[operand]; x[i] == nil {
			return r.keep(nil)
		}
	}
	f, result := step.Func(), make(row, max(len(x[0]), len(x[1]), len(x[2])))
	for lane := range result {
		result[lane] = f(x[0].at(lane), x[1].at(lane), x[2].at(lane))
	}
	r.work -= len(result)
	return r.keep(result)
}

func (r *run) keep(x row) eval.Value {
	r.rows = append(r.rows, x)
	return eval.Value(len(r.rows) - 1)
}

func (r *run) scalar(e tree.Expr) row {
	if x := r.value(e); x != nil {
		return x[0]
	}
	return nil
}

// value notes what e reads, and returns its components, or nil if it knows none.
func (r *run) value(e tree.Expr) (x []row) {
	if r.work -= 8; r.work < 0 || r.state == nil || e == nil {
		return nil
	}
	switch e := e.(type) {
	case *tree.Const:
		for i := 0; i < len(e.Bits) && followed(e.T); i++ {
			x = append(x, e.Bits[i:i+1])
		}
		return x
	case *tree.Call:
		return r.call(e)
	case *tree.Assign:
		if e.Op == "" {
			r.store(e.X, r.value(e.Y))
		} else {
			r.store(e.X, r.value(&tree.Binary{Node: e.Node, Op: e.Op, X: e.X, Y: e.Y}))
		}
		return nil
	case *tree.Builtin:
		if e.IsBarrier() {
			r.barrier()
		}
		if first := tree.MatrixPointer(e); first != nil {
			r.access(first.X, false)
		}
		defer pass.Targets(e, func(target tree.Expr) { r.store(target, nil) })
	}
	if v := tree.Root(e); v != nil && r.values[v] == nil {
		r.access(e, false)
		return nil
	} else if v != nil && tree.Parent(e) == nil {
		return r.values[v]
	}
	return r.operate(e)
}

func (r *run) operate(e tree.Expr) (x []row) {
	var operands [][]row
	tree.Operands(e, func(operand *tree.Expr) { operands = append(operands, r.value(*operand)) })
	if !followed(e.Type()) || slices.ContainsFunc(operands, func(x []row) bool { return x == nil }) {
		return nil
	}
	r.rows = r.rows[:0]
	values := make([][]eval.Value, len(operands))
	for i, operand := range operands {
		for _, component := range operand {
			values[i] = append(values[i], r.keep(component))
		}
	}
	result, _ := eval.Expand(r, e, values)
	if _, chooses := e.(*tree.Select); chooses {
		for i := range values[1] {
			result = append(result, r.Apply(eval.Step{Name: "select"}, values[2][i], values[1][i], values[0][0]))
		}
	}
	for _, v := range result[:min(len(result), e.Type().Rows)] {
		x = append(x, r.rows[v])
	}
	return x
}

func (r *run) store(target tree.Expr, x []row) {
	if r.state == nil {
		return
	}
	r.access(target, true)
	if ref, whole := target.(*tree.Ref); whole && x != nil && ref.Var.Space <= tree.Private {
		r.values[ref.Var] = x
	} else {
		delete(r.values, tree.Root(target))
	}
}

func (r *run) call(e *tree.Call) []row {
	args := make([][]row, len(e.Args))
	for i, p := range e.Func.Params {
		if p.Direction != tree.Out {
			args[i] = r.value(e.Args[i])
		}
	}
	for i, p := range e.Func.Params {
		r.store(tree.NewRef(p), args[i])
	}
	defer func(returned *state, result *tree.Var) { r.returned, r.result = returned, result }(r.returned, r.result)
	r.returned, r.result = nil, &tree.Var{Type: e.T}
	r.stmt(e.Func.Body)
	if r.state = r.join(r.state, r.returned); r.state == nil {
		return nil
	}
	for i, p := range e.Func.Params {
		if p.Direction != tree.In {
			r.store(e.Args[i], r.values[p])
		}
	}
	defer delete(r.values, r.result)
	return r.values[r.result]
}

func (r *run) stmt(s tree.Stmt) {
	if r.work--; r.work < 0 || r.state == nil {
		return
	}
	switch s := s.(type) {
	case *tree.Decl:
		r.store(tree.NewRef(s.Var), r.value(s.Init))
		if _, asked := r.early[s.Var]; asked {
			r.marks[s.Var] = make([]mark, s.Var.Type.Components())
			r.work -= len(r.marks[s.Var])
		}
	case *tree.If:
		otherwise := r.split(s.Cond)
		r.stmt(s.Then)
		if r.state, otherwise = otherwise, r.state; s.Else != nil {
			r.stmt(s.Else)
		}
		r.state = r.join(r.state, otherwise)
	case *tree.Switch:
		r.value(s.X)
		start, outer := r.state, r.broke
		r.broke = nil
		for _, c := range s.Cases {
			r.state = r.only(start, nil, 0)
			r.stmt(c.Body)
			r.jump(&r.broke)
		}
		r.state, r.broke = r.broke, outer
	case *tree.Loop:
		r.loop(s)
	case *tree.Break:
		r.jump(&r.broke)
	case *tree.Continue:
		r.jump(&r.continued)
	case *tree.Return:
		r.store(tree.NewRef(r.result), r.value(s.X))
		r.jump(&r.returned)
	default:
		tree.Parts(s, func(e *tree.Expr) { r.value(*e) }, r.stmt)
	}
}

func (r *run) jump(to **state) { *to, r.state = r.join(*to, r.state), nil }

// split goes on with the lanes for which cond may hold, and returns those for which it may not.
func (r *run) split(cond tree.Expr) *state {
	holds := r.scalar(cond)
	others := r.only(r.state, holds, 0)
	r.state = r.only(r.state, holds, 1)
	return others
}

// loop runs each round for as long as the test is known and there is something to learn.
// Then it forgets what the loop changes, so that one more round stands for all the rest.
func (r *run) loop(s *tree.Loop) {
	r.stmt(tree.NewBlock(s.Init...))
	broke, continued, use := r.broke, r.continued, r.useOf(s)
	r.broke, r.continued = nil, nil
	test := func(here bool) {
		if here && s.Cond != nil {
			r.broke = r.join(r.broke, r.split(s.Cond))
		}
	}
	for last := false; !last && r.state != nil && r.work >= 0; {
		open := slices.ContainsFunc(use.asked, func(v *tree.Var) bool { return r.marks[v] != nil && !r.early[v] })
		if last = !open || s.Kind == tree.DoWhile || pass.IsConst(s.Cond) || r.scalar(s.Cond) == nil; last {
			for _, v := range use.changed {
				delete(r.values, v)
			}
		}
		test(s.Kind != tree.DoWhile)
		r.stmt(s.Body)
		r.state, r.continued = r.join(r.state, r.continued), nil
		r.value(s.Post)
		test(s.Kind == tree.DoWhile)
	}
	r.state, r.broke, r.continued = r.broke, broke, continued
}

// loopUse lists the variables in question that a loop mentions, and all that it changes.
type loopUse struct{ asked, changed []*tree.Var }

func (r *run) useOf(s *tree.Loop) *loopUse {
	if r.loops[s] != nil {
		return r.loops[s]
	}
	use, seen := &loopUse{}, map[any]bool{}
	var visit func(*tree.Expr)
	visit = func(root *tree.Expr) {
		tree.Inspect(*root, func(e tree.Expr) bool {
			r.work--
			pass.Targets(e, func(target tree.Expr) { use.changed = append(use.changed, tree.Root(target)) })
			if call, ok := e.(*tree.Call); ok && !seen[call.Func] {
				seen[call.Func] = true
				tree.Roots(call.Func.Body, visit)
			} else if ref, ok := e.(*tree.Ref); ok && !seen[ref.Var] {
				if _, seen[ref.Var] = r.early[ref.Var]; seen[ref.Var] {
					use.asked = append(use.asked, ref.Var)
				}
			}
			return true
		})
	}
	tree.Roots(s, visit)
	r.loops[s] = use
	return use
}
