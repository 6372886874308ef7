package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// PlainLoops moves into a loop's body what a driver with quirk.LoopHeaders gets wrong in its header. It
// works out parts of some conditions only once, and when it unrolls a loop it runs the Post once more
// after a break or return. PlainLoops wants a flattened module, and leaves one.
func PlainLoops(m *tree.Module) {
	tree.EachStmt(m, func(loop *tree.Loop) {
		if loop.Cond != nil && !hasPlainCond(loop) {
			moveCond(loop)
		}
		if loop.Post != nil && !stepsOwnCounter(loop) && (Breaks(loop.Body) || tree.Has[*tree.Return](loop.Body)) {
			MovePost(loop)
		}
	})
}

// hasPlainCond reports whether the driver can be trusted with a loop's condition. It
// cannot with ?:, with a varying component, or with as little as && after a do loop.
func hasPlainCond(loop *tree.Loop) bool {
	return (loop.Kind != tree.DoWhile || IsConst(loop.Cond)) && !tree.Any(loop.Cond, func(e tree.Expr) bool {
		_, chooses := e.(*tree.Select)
		x, ok := e.(*tree.Index)
		return chooses || ok && !IsConst(x.I) && x.X.Type().Class == tree.Vector
	})
}

// stepsOwnCounter reports whether all that a loop's Post does is to change a variable
// that the loop declares, so that nothing after the loop can tell how often it ran.
func stepsOwnCounter(loop *tree.Loop) bool {
	step, ok := loop.Post.(*tree.Assign)
	return ok && !isCall(step.Y) && slices.ContainsFunc(loop.Init, func(s tree.Stmt) bool {
		decl, ok := s.(*tree.Decl)
		return ok && decl.Var == tree.Root(step.X)
	})
}

// MovePost makes a flattened loop's Post a part of its body.
func MovePost(loop *tree.Loop) {
	tail := Unchain(loop.Post)
	loop.Post = nil
	enclose(loop, nil, tail)
}

func moveCond(loop *tree.Loop) {
	var before []tree.Stmt
	if loop.Kind == tree.DoWhile {
		before, loop.Post = Unchain(loop.Post), nil
	}
	head, tail := takeCond(loop, before, nil)
	enclose(loop, head, tail)
}

// takeCond turns a loop's condition into a statement after head, which is what works it
// out. It returns the statements that then open and close each round.
func takeCond(s *tree.Loop, head, tail []tree.Stmt) (opening, closing []tree.Stmt) {
	head = append(head, tree.NewIf(Negate(s.Cond), &tree.Break{At: s.At}))
	if s.Cond = nil; s.Kind == tree.DoWhile {
		s.Kind = tree.While
		return nil, head
	}
	return head, tail
}

// enclose adds statements to a loop's body: head runs before each test of its
// condition, and tail where a Post would.
func enclose(s *tree.Loop, head, tail []tree.Stmt) {
	body, flagged := s.Body.List, Continues(s.Body)
	if s.Cond != nil && (len(head) > 0 || len(tail) > 0 && flagged) {
		head, tail = takeCond(s, head, tail)
	}
	switch {
	case len(tail) > 0 && flagged: // a continue must lead to the tail, so that opens the next round
		again := newLocal("again", tree.ScalarOf(tree.Bool))
		s.Init = append(s.Init, &tree.Decl{Var: again, Init: tree.NewBool(false)})
		opening := []tree.Stmt{tree.NewIf(tree.NewRef(again), tail...), tree.NewStore(tree.NewRef(again), tree.NewBool(true))}
		head = append(opening, head...)
	case !Jumps(body):
		body = append(body, tail...)
	}
	s.Body.List = append(head, body...)
}

// Chain joins statements with commas, or returns nil if one is not an expression.
func Chain(list []tree.Stmt) tree.Expr {
	var all tree.Expr
	for _, s := range list {
		eval, ok := s.(*tree.Eval)
		switch {
		case !ok:
			return nil
		case all == nil:
			all = eval.X
		default:
			all = &tree.Comma{Node: tree.Node{At: eval.X.Pos(), T: eval.X.Type()}, X: all, Y: eval.X}
		}
	}
	return all
}

// Unchain returns the Post of a flattened Loop as statements.
func Unchain(e tree.Expr) []tree.Stmt {
	switch e := e.(type) {
	case nil:
		return nil
	case *tree.Comma:
		return append(Unchain(e.X), Unchain(e.Y)...)
	}
	return []tree.Stmt{&tree.Eval{X: e}}
}
