package launch

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// WrapEntry makes a new entry point that decides whether, and as which
// invocations, a thread calls the author's.
func (r *Rewriter) WrapEntry() {
	var body []tree.Stmt
	if r.Folded {
		body = append(body, tree.NewIf(tree.NewBinary(tree.Ge, r.groupNumber(), r.input(inFolded)), &tree.Return{}))
	}
	if r.Threads == 0 && r.Exact {
		body = append(body, r.returnPastLast(r.offset()))
	}
	if len(body) == 0 && r.Threads == 0 && !r.Guard {
		return
	}
	author := r.m.Entry
	if author.Name == "main" {
		author.Name = "invocation"
	}
	invocation := append(r.freshGlobals(), &tree.Eval{X: tree.NewCall(author)})
	if r.Threads > 0 {
		invocation = r.reshaped(invocation)
	}
	body = append(body, invocation...)
	if r.Guard {
		body = append(body, r.loopGuard()...)
	}
	r.m.Entry = &tree.Func{Name: "main", At: author.At, Result: tree.VoidType, Body: tree.NewBlock(body...)}
	r.m.Funcs = append(r.m.Funcs, r.m.Entry)
}

func (r *Rewriter) returnPastLast(offset tree.Expr) tree.Stmt {
	past := tree.NewBuiltin(tree.FnGreaterThan, tree.VectorOf(tree.Bool, 3), offset, r.input(inLast))
	return tree.NewIf(tree.NewBuiltin(tree.FnAny, tree.ScalarOf(tree.Bool), past), &tree.Return{})
}

// freshGlobals returns the statements that give an invocation its own globals.
// An initialiser that is not constant moves there, as it may read an id or have
// effects that a thread without an invocation must not have.
func (r *Rewriter) freshGlobals() []tree.Stmt {
	var list []tree.Stmt
	for _, v := range r.m.Globals {
		if v.Space != tree.Private || v == r.id {
			continue
		}
		value := v.Init
		if _, constant := value.(*tree.Const); constant || value == nil {
			if !r.Repeat {
				continue
			}
			if value == nil {
				value = tree.NewZero(v.Type)
			}
		}
		v.Init, v.Immutable = nil, false
		list = append(list, tree.NewStore(tree.NewRef(v), value))
	}
	return list
}

// reshaped returns the statements that place a thread in its group's tile and run
// the invocation there. With Repeat, a group covers several tiles along x, so
// that neighbouring threads touch neighbouring memory in every round.
func (r *Rewriter) reshaped(invocation []tree.Stmt) []tree.Stmt {
	r.m.LocalSize = [3]int{r.Threads, 1, 1}
	group, at := local("group", uvec3), local("at", uvec3)
	shift := func(axis int) tree.Expr { return lane(r.input(inShift), axis) }
	both := func() tree.Expr { return add(shift(0), shift(1)) }
	thread := func() tree.Expr { return r.builtin(tree.LocalInvocationIndex) }
	width := func(axis int) tree.Expr { return shl(tree.NewUint(1), shift(axis)) }
	low := func(x tree.Expr, axis int) tree.Expr {
		return tree.NewBinary(tree.BitAnd, x, tree.NewBinary(tree.Sub, width(axis), tree.NewUint(1)))
	}
	deep := tree.NewBinary(tree.Sub, tree.NewUint(bits.TrailingZeros(uint(r.Threads))), both())
	list := []tree.Stmt{
		&tree.Decl{Var: group, Init: r.group()},
		&tree.Decl{Var: at, Init: tree.NewConstruct(uvec3,
			add(shl(mul(lane(tree.NewRef(group), 0), r.input(inRounds)), shift(0)), low(thread(), 0)),
			add(shl(lane(tree.NewRef(group), 1), shift(1)), low(tree.NewBinary(tree.Shr, thread(), shift(0)), 1)),
			add(shl(lane(tree.NewRef(group), 2), deep), tree.NewBinary(tree.Shr, thread(), both())))},
		r.returnPastLast(tree.NewRef(at)),
	}
	invocation = append([]tree.Stmt{tree.NewStore(tree.NewRef(r.id), add(r.input(inBase), tree.NewRef(at)))}, invocation...)
	if !r.Repeat {
		return append(list, invocation...)
	}
	end := local("end", uintType)
	x := func() tree.Expr { return lane(tree.NewRef(at), 0) }
	span := shl(tree.NewBinary(tree.Sub, r.input(inRounds), tree.NewUint(1)), shift(0))
	list = append(list, &tree.Decl{Var: end, Init: tree.NewBuiltin(tree.FnMin, uintType, add(x(), span), lane(r.input(inLast), 0))})
	return append(list, r.rounds(at, end, tree.NewBlock(invocation...))...)
}

// rounds returns the loops that move at from tile to tile as far as end: several
// tiles at a time while that is possible, and then one, with invocation.
func (r *Rewriter) rounds(at, end *tree.Var, invocation *tree.Block) (loops []tree.Stmt) {
	x := func() tree.Expr { return lane(tree.NewRef(at), 0) }
	ahead := func(tiles int) tree.Expr {
		if tiles == 0 {
			return x()
		}
		return add(x(), shl(tree.NewUint(tiles), lane(r.input(inShift), 0)))
	}
	loop := func(tiles int, body *tree.Block) tree.Stmt {
		return &tree.Loop{Cond: tree.NewBinary(tree.Le, ahead(tiles-1), tree.NewRef(end)), Post: tree.NewStore(x(), ahead(tiles)).X, Body: body}
	}
	together := r.lockstepBody(func(i int) tree.Expr {
		return add(r.input(inBase), tree.NewConstruct(uvec3, ahead(i), tree.NewSwizzle(tree.NewRef(at), 1, 2)))
	})
	if together != nil {
		loops = append(loops, loop(shape.Lockstep, together))
	}
	return append(loops, loop(1, invocation))
}

// loopGuard returns a loop of two rounds and a report if it makes only one. Under quirk.LoopBudget each
// loop runs just once after the budget is spent. The bound comes from a uniform, and the step is not
// linear, so that no compiler removes the loop.
func (r *Rewriter) loopGuard() []tree.Stmt {
	status := r.addBlock("tandem_status", &tree.Type{Class: tree.Struct, Name: shape.StatusBlock, Fields: []tree.Field{
		{Name: "words", Type: tree.ArrayOf(uintType, 0)},
	}}, tree.Storage, tree.Std430)
	probe := local("probe", uintType)
	short := func() tree.Expr { return tree.NewBinary(tree.Le, tree.NewRef(probe), r.input(inRounds)) }
	step := add(mul(tree.NewRef(probe), tree.NewRef(probe)), r.input(inRounds))
	word := tree.NewIndex(tree.NewMember(tree.NewRef(status), 0), r.input(inSerial))
	return []tree.Stmt{
		&tree.Decl{Var: probe, Init: tree.NewUint(0)},
		&tree.Loop{Kind: tree.While, Cond: short(), Body: tree.NewBlock(tree.NewStore(tree.NewRef(probe), step))},
		tree.NewIf(short(), tree.NewStore(word, tree.NewUint(shape.StatusLoopRounds))),
	}
}

func local(name string, t *tree.Type) *tree.Var { return &tree.Var{Name: name, Type: t} }
