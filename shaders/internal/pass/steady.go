package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// SteadyLoops returns the loops of a function that make the same rounds in every invocation that enters
// them, so that several invocations can share one's counter. With inGroup, those are of one workgroup.
//
// Such a loop's head only declares, tests and steps its counter, from constants, uniforms,
// the counters of other such loops and variables that keep such a value. No jump leaves it.
func SteadyLoops(fn *tree.Func, inGroup bool) map[*tree.Loop]bool {
	steady, alike, stores := map[*tree.Loop]bool{}, map[*tree.Var]bool{}, map[*tree.Var]int{}
	tree.Each(fn.Body, func(e tree.Expr) { Targets(e, func(target tree.Expr) { stores[tree.Root(target)]++ }) })
	differs := func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Ref:
			v := e.Var
			return !alike[v] && v.Space != tree.Uniform && v.Space != tree.Push && v.Space != tree.Loose &&
				v.Input != tree.NumWorkGroups && (!inGroup || v.Input != tree.WorkGroupID)
		case *tree.Builtin:
			return !e.IsPure() || e.IsSubgroup()
		case *tree.Call, *tree.Assign, *tree.IncDec:
			return true
		}
		return false
	}
	same := func(e tree.Expr) bool { return e != nil && !tree.Any(e, differs) }
	var visit func(tree.Stmt)
	visit = func(s tree.Stmt) {
		switch s := s.(type) {
		case *tree.Decl:
			alike[s.Var] = alike[s.Var] || stores[s.Var] == 0 && same(s.Init)
		case *tree.Loop:
			if counter, step := Counter(s); counter != nil && stores[counter.Var] == 1 && same(counter.Init) {
				alike[counter.Var] = true
				steady[s] = same(s.Cond) && same(step) && !Breaks(s.Body) && !Continues(s.Body) && !tree.Has[*tree.Return](s.Body)
				alike[counter.Var] = steady[s]
			}
		}
		tree.Parts(s, func(*tree.Expr) {}, visit)
	}
	visit(fn.Body)
	return steady
}

// Counter returns the one integer that a for loop declares, if its condition compares that and
// its last part steps it, and the value that a step gives it.
func Counter(loop *tree.Loop) (counter *tree.Decl, step tree.Expr) {
	counter, step = stepped(loop)
	if test, compares := loop.Cond.(*tree.Binary); counter == nil || !compares || tree.Root(test.X) != counter.Var {
		return nil, nil
	}
	return counter, step
}

// stepped is Counter for a loop with any condition.
func stepped(loop *tree.Loop) (counter *tree.Decl, step tree.Expr) {
	if len(loop.Init) != 1 {
		return nil, nil
	}
	counter, declares := loop.Init[0].(*tree.Decl)
	if !declares || counter.Init == nil || counter.Var.Type.Class != tree.Scalar || !counter.Var.Type.Kind.IsInteger() {
		return nil, nil
	}
	if step = StepOf(loop.Post, counter.Var); step == nil {
		return nil, nil
	}
	return counter, step
}

// Rounds returns how many rounds a loop makes, or 0 unless that is known and at most 256.
func Rounds(loop *tree.Loop) int {
	_, values := counterValues(loop)
	return len(values)
}
