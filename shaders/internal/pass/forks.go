package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// maxForks is the most short branches in a loop that are left as they are.
const maxForks = 12

// BypassForks is for a driver with quirk.SearchedForks, which searches a loop's blocks breadth first and
// notes a block only as it leaves the queue. Both ways round a short branch then queue what follows, so
// each doubles the work. If a loop has many, each short branch gets a shorter way round it, which is never
// taken:
//
//	if (gl_NumWorkGroups.x != 0u) { if (k < s) part[k] += part[k + s]; }
//
// What follows is then known before the search gets through the branch. It wants a flattened module, and leaves one.
func BypassForks(m *tree.Module) {
	inFunc, many := map[*tree.Func]int{}, false
	count := func(s tree.Stmt) (n int) {
		tree.Statements(s, func(s tree.Stmt) {
			if forks(s) {
				n++
			}
		})
		tree.Each(s, func(call *tree.Call) { n += inFunc[call.Func] })
		return n
	}
	var own tree.Module
	for _, fn := range m.Funcs {
		if fn.Helper { // the writer gives those no branches for && and ||
			continue
		}
		own.Funcs, inFunc[fn] = append(own.Funcs, fn), count(fn.Body)
		tree.EachStmt(fn.Body, func(loop *tree.Loop) { many = many || inFunc[fn] > maxForks && count(loop) > maxForks })
	}
	if !many {
		return
	}
	Expand(&own, func(s tree.Stmt) (list []tree.Stmt) {
		if !forks(s) {
			return []tree.Stmt{s}
		}
		if d, ok := s.(*tree.Decl); ok {
			list, s, d.Var.Immutable = append(list, &tree.Decl{Var: d.Var}), tree.NewStore(tree.NewRef(d.Var), d.Init), false
		}
		across := tree.NewSwizzle(tree.NewRef(m.Input(tree.NumWorkGroups)), 0)
		return append(list, tree.NewIf(tree.NewBinary(tree.Ne, across, tree.NewUint(0)), s))
	})
}

// forks reports whether s has ways that part and soon meet again.
func forks(s tree.Stmt) bool {
	switch s := s.(type) {
	case *tree.If:
		return len(s.Then.List) > 0 && !Jumps(s.Then.List) && !tree.Has[*tree.If](s.Then) && (s.Else == nil || !tree.Has[*tree.If](s.Else))
	case *tree.Decl, *tree.Eval:
		return tree.Any(s, func(b *tree.Binary) bool { return b.Op == tree.And || b.Op == tree.Or })
	}
	return false
}
