package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// maxForks is the most short branches in a loop that are left as they are.
const maxForks = 12

// BypassForks is for SwiftShader, which searches a loop's blocks breadth first and notes a block only
// as it leaves the queue. Both ways round a short branch then queue what follows, so each doubles the
// work. If a loop has many, each short branch gets a shorter way round it, which is never taken:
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
		tree.Roots(s, func(root *tree.Expr) {
			tree.Inspect(*root, func(e tree.Expr) bool {
				if call, ok := e.(*tree.Call); ok {
					n += inFunc[call.Func]
				}
				return true
			})
		})
		return n
	}
	var own tree.Module
	for _, fn := range m.Funcs {
		if fn.Helper { // the writer gives those no branches for && and ||
			continue
		}
		own.Funcs, inFunc[fn] = append(own.Funcs, fn), count(fn.Body)
		tree.Statements(fn.Body, func(s tree.Stmt) {
			_, isLoop := s.(*tree.Loop)
			many = many || isLoop && inFunc[fn] > maxForks && count(s) > maxForks
		})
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
func forks(s tree.Stmt) (found bool) {
	switch s := s.(type) {
	case *tree.If:
		found = len(s.Then.List) > 0 && !Jumps(s.Then.List)
		tree.Statements(s, func(inner tree.Stmt) {
			_, branches := inner.(*tree.If)
			found = found && (!branches || inner == s)
		})
	case *tree.Decl, *tree.Eval:
		tree.Roots(s, func(root *tree.Expr) {
			tree.Inspect(*root, func(e tree.Expr) bool {
				b, ok := e.(*tree.Binary)
				found = found || ok && (b.Op == tree.And || b.Op == tree.Or)
				return !found
			})
		})
	}
	return found
}
