package barrier

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (r *rewriter) loop(s *tree.Loop, sc *scope) []tree.Stmt {
	p := r.loops[s]
	counted := isCounted(s)
	s.Init = r.guardRuns(nil, s.Init, func(*tree.Var, int) bool { return true })
	if p.opened {
		body := r.list(nil, p.head)
		if p.voted {
			body = append(body, r.ifAnyLive(nil, &tree.Break{})...)
		}
		round := r.block(s.Body)
		round = r.rejoin(sc.skipped, round)
		s.Body.List = then(append(body, round...), r.list(nil, p.tail)...)
		s.Kind, s.Cond, s.Post = tree.While, nil, nil
	} else {
		r.block(s.Body)
		for _, step := range pass.Unchain(s.Post) {
			for _, e := range effectsOf(step.(*tree.Eval).X) {
				if r.waiting(e) {
					r.passLive(e, false)
				}
			}
		}
	}
	if r.syncs[s] && p.entered && !p.voted && !counted {
		// What kept invocations away may be all that keeps the loop from running for ever.
		return r.ifAnyLive(s, nil)
	}
	return []tree.Stmt{s}
}

// isCounted reports whether a loop's rounds depend on nothing but constants.
func isCounted(s *tree.Loop) bool {
	own := map[*tree.Var]bool{}
	for _, init := range s.Init {
		if d, ok := init.(*tree.Decl); ok {
			own[d.Var] = true
		}
	}
	head := &tree.Loop{Init: s.Init, Cond: s.Cond, Post: s.Post, Body: &tree.Block{}}
	return s.Cond != nil && s.Post != nil && !pass.Changes(s.Body, func(v *tree.Var) bool { return own[v] }) &&
		!tree.Any(head, func(*tree.Call) bool { return true }) && !tree.Any(head, func(ref *tree.Ref) bool { return !own[ref.Var] })
}

// ifAnyLive runs one statement if any invocation of the workgroup is live, or the
// other if none is. One of the two is nil.
func (r *rewriter) ifAnyLive(some, none tree.Stmt) []tree.Stmt {
	if r.vote == nil {
		r.vote = &tree.Func{Name: "any_invocation", Result: boolType}
	}
	outcome := &tree.Decl{Var: newVar("some_live", boolType), Init: tree.NewCall(r.vote, r.isLive())}
	var cond tree.Expr = tree.NewRef(outcome.Var)
	if some == nil {
		cond, some = pass.Negate(cond), none
	}
	return []tree.Stmt{outcome, tree.NewIf(cond, some)}
}
