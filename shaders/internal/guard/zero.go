package guard

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/written"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Outputs makes each out parameter start at zero, unless the function plainly stores to it first.
func Outputs(m *tree.Module) {
	for _, fn := range m.Funcs {
		var start []tree.Stmt
		for _, p := range fn.Params {
			if p.Direction == tree.Out && !storesFirst(fn.Body.List, p) {
				start = append(start, pass.Clear(tree.NewRef(p))...)
			}
		}
		fn.Body.List = append(start, fn.Body.List...)
	}
}

// storesFirst reports whether one of the statements stores to all of v before any reads it or returns.
func storesFirst(list []tree.Stmt, v *tree.Var) bool {
	for _, s := range list {
		mentions := 0
		tree.Each(s, func(ref *tree.Ref) {
			if ref.Var == v {
				mentions++
			}
		})
		if mentions > 0 || tree.Has[*tree.Return](s) {
			store := pass.StoreOf(s)
			return mentions == 1 && store != nil && store.Op == "" && tree.Parent(store.X) == nil && tree.Root(store.X) == v
		}
	}
	return false
}

// maxRegisters is the most scalars in a variable that is zeroed without a thought. It
// lives in registers, where a store that is never read costs nothing.
const maxRegisters = 16

// Variables makes the author's variables start at zero, as WGSL's do. Shared memory and
// large variables are left alone where every read provably follows a write, or unless all is set.
func Variables(m *tree.Module, all bool) {
	var own, shared []*tree.Var
	note := func(v *tree.Var, init *tree.Expr) {
		switch {
		case *init != nil || v.Added:
		case v.Space == tree.Shared:
			shared = append(shared, v)
		case v.Space != tree.Local && v.Space != tree.Private:
		case v.Type.Components() <= maxRegisters:
			*init = tree.NewZero(v.Type)
		default:
			own = append(own, v)
		}
	}
	for _, v := range m.Globals {
		note(v, &v.Init)
	}
	tree.EachStmt(m, func(d *tree.Decl) { note(d.Var, &d.Init) })
	if !all {
		own, shared = nil, nil
	}
	own, shared = written.ReadEarly(m, own), written.ReadEarly(m, shared)
	if len(own) > 0 {
		pass.Expand(m, func(s tree.Stmt) []tree.Stmt {
			if d, ok := s.(*tree.Decl); ok && slices.Contains(own, d.Var) {
				return append([]tree.Stmt{s}, pass.Clear(tree.NewRef(d.Var))...)
			}
			return []tree.Stmt{s}
		})
	}
	var start, together []tree.Stmt
	for _, v := range slices.Clone(m.Globals) {
		if slices.Contains(own, v) {
			start = append(start, pass.Clear(tree.NewRef(v))...)
		} else if v.Space == tree.Shared && (v.Init != nil || slices.Contains(shared, v)) { // the only initialiser is {}
			v.Init, together = nil, append(together, ClearTogether(m, tree.NewRef(v))...)
		}
	}
	if together != nil {
		together = append(together, &tree.Eval{X: tree.NewBuiltin(tree.FnBarrier, tree.VoidType)})
	}
	m.Entry.Body.List = slices.Concat(together, start, m.Entry.Body.List)
}

// ClearTogether returns the statements by which the group shares out the zeroing of a place.
func ClearTogether(m *tree.Module, place tree.Expr) (list []tree.Stmt) {
	t := place.Type()
	if t.Class == tree.Struct {
		for i := range t.Fields {
			list = append(list, ClearTogether(m, tree.NewMember(clone(place), i))...)
		}
		return list
	}
	i := &tree.Decl{Var: &tree.Var{Name: "i", Type: tree.ScalarOf(tree.Uint)}, Init: tree.NewRef(m.Input(tree.LocalInvocationIndex))}
	items, group := t.Components()/t.Base().Components(), m.Invocations()
	for inner := items; t.Class == tree.Array; t = t.Elem {
		var at tree.Expr = tree.NewRef(i.Var)
		if inner < items {
			at = tree.NewBinary(tree.Rem, at, tree.NewUint(inner))
		}
		if inner /= t.Len; inner > 1 {
			at = tree.NewBinary(tree.Div, at, tree.NewUint(inner))
		}
		place = tree.NewIndex(place, at)
	}
	remains := tree.NewBinary(tree.Lt, tree.NewRef(i.Var), tree.NewUint(items))
	if items <= group {
		return []tree.Stmt{tree.NewBlock(i, tree.NewIf(remains, pass.Clear(place)...))}
	}
	step := &tree.Assign{Node: tree.Node{T: i.Var.Type}, Op: tree.Add, X: tree.NewRef(i.Var), Y: tree.NewUint(group)}
	body := pass.Clear(place)
	for range items / group / (maxRounds + 1) {
		more := tree.NewBlock(&tree.Eval{X: step}, tree.NewIf(remains, pass.Clear(place)...))
		body = append(body, new(tree.Cloner).Block(more).List...)
	}
	return []tree.Stmt{&tree.Loop{Init: []tree.Stmt{i}, Cond: remains, Post: step, Body: tree.NewBlock(body...)}}
}

// maxRounds is the most that zeroing one array takes of a thread's rounds under quirk.LoopBudget.
const maxRounds = 8192
