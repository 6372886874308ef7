package large

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// CoreGroups is enough groups for each core of a processor to have work.
const CoreGroups = 16

// The bounds on the scratch block.
const leastScratch, mostScratch = 4 << 20, 64 << 20

var uintType = tree.ScalarOf(tree.Uint)

// Locals moves each of an invocation's own variables with an array of more than most scalars
// into the block shape.ScratchBlock. That has a slot for each thread
// of a dispatch, so the host may start no more threads at a time. It has room for wantedGroups if
// that is within its bounds. With zero, the variables start at zero.
//
// A slot has a pool for each type. GLSL has no recursion, so each variable gets an item of
// its own, and a function is told which item stands for a parameter or for its result.
func Locals(m *tree.Module, most, wantedGroups int, zero bool) {
	s := &spiller{most: most, zero: zero, slot: &tree.Type{Class: tree.Struct, Name: "TandemSlot"}, homes: map[*tree.Var]home{}}
	if !s.wanted(m) {
		return
	}
	pass.DropDebug(m)
	pass.MoveInitializers(m, func(c *tree.Const) bool { return !s.isLarge(c.T) })
	pass.Flatten(m, false) // after which an out argument is a whole local, and may be used in its home
	slots := tree.ArrayOf(s.slot, 1)
	s.slots = addScratch(m, tree.Field{Name: shape.ThreadSlots, Type: slots})
	s.thread, s.uses = &tree.Var{Name: "thread", Type: uintType, Space: tree.Private}, usesOf(m)
	var start []tree.Stmt
	for _, v := range m.Globals {
		if v.Space == tree.Private && s.isLarge(v.Type) {
			start = append(start, s.declare(v, nil)...)
		}
	}
	for _, fn := range slices.Backward(m.Funcs) { // callers first
		s.function(fn)
	}
	for v, h := range s.homes {
		s.slot.Fields[h.pool].Precise = s.slot.Fields[h.pool].Precise || v.Precise
	}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if ref, ok := e.(*tree.Ref); ok && s.homes[ref.Var].item != nil {
			return s.place(s.homes[ref.Var])
		} else if call, ok := e.(*tree.Call); ok && call.T != call.Func.Result {
			result := s.place(home{s.pool(call.T), call.Args[len(call.Args)-1]})
			call.T = tree.VoidType
			return then(call, result)
		}
		return e
	})
	threads := m.Invocations()
	group := threads * layout.Of(s.slot, tree.Std430, false).Size
	slots.Len = threads * max(min(max(wantedGroups*group, leastScratch), mostScratch)/group, 1)
	number := rowMajor(groupNumber(m), tree.NewUint(threads), tree.NewRef(m.Input(tree.LocalInvocationIndex)))
	number = tree.NewBuiltin(tree.FnMin, uintType, number, tree.NewUint(slots.Len-1)) // which spares it a guard
	m.Entry.Body.List = slices.Concat([]tree.Stmt{tree.NewStore(tree.NewRef(s.thread), number)}, start, m.Entry.Body.List)
	m.Globals = append(slices.DeleteFunc(m.Globals, func(v *tree.Var) bool { return s.homes[v].item != nil }), s.thread)
	m.Structs = append(m.Structs, s.slot)
}

type spiller struct {
	uses
	most   int
	zero   bool
	slot   *tree.Type
	slots  func() tree.Expr
	thread *tree.Var
	homes  map[*tree.Var]home
}

// home is an item of one of a slot's pools.
type home struct {
	pool int
	item tree.Expr
}

func (s *spiller) isLarge(t *tree.Type) bool { return holdsArray(t, s.most) }

func (s *spiller) wanted(m *tree.Module) bool {
	return tree.Any(m, func(ref *tree.Ref) bool { return ref.Var.Space <= tree.Private && s.isLarge(ref.T) })
}

func (s *spiller) pool(t *tree.Type) int {
	i := slices.IndexFunc(s.slot.Fields, func(f tree.Field) bool { return f.Type.Elem.Equal(t) })
	if i < 0 {
		i, s.slot.Fields = len(s.slot.Fields), append(s.slot.Fields, tree.Field{Name: "pool", Type: tree.ArrayOf(t, 0)})
	}
	return i
}

func (s *spiller) newHome(t *tree.Type) home {
	h := home{pool: s.pool(t)}
	pool := s.slot.Fields[h.pool].Type
	h.item, pool.Len = tree.NewUint(pool.Len), pool.Len+1
	return h
}

func (s *spiller) place(h home) tree.Expr {
	slot := tree.NewIndex(s.slots(), tree.NewRef(s.thread))
	return tree.NewIndex(tree.NewMember(slot, h.pool), new(tree.Cloner).Expr(h.item))
}

// declare gives v a home, and returns the statements that fill it.
func (s *spiller) declare(v *tree.Var, init tree.Expr) []tree.Stmt {
	s.homes[v] = s.newHome(v.Type)
	if c, ok := init.(*tree.Const); ok && slices.Max(c.Bits) == 0 || init == nil && s.zero {
		return pass.Clear(s.place(s.homes[v]))
	} else if init == nil {
		return nil
	}
	return []tree.Stmt{tree.NewStore(s.place(s.homes[v]), init)}
}

// function gives homes to the variables of fn, whose callers have theirs.
func (s *spiller) function(fn *tree.Func) {
	var start []tree.Stmt
	for _, call := range s.calls[fn] {
		args := slices.Clone(call.Args)
		for i, p := range fn.Params {
			if s.isLarge(p.Type) && s.lends(call, i) {
				args[i] = new(tree.Cloner).Expr(s.homes[tree.Root(args[i])].item)
			} else if s.isLarge(p.Type) {
				h := s.newHome(p.Type)
				args[i] = then(tree.NewStore(s.place(h), args[i]).X, h.item)
			}
		}
		call.Args = args
	}
	for i, p := range fn.Params {
		if s.isLarge(p.Type) {
			fn.Params[i] = &tree.Var{Name: p.Name, Type: uintType, Space: tree.Param}
			if s.homes[p] = (home{s.pool(p.Type), tree.NewRef(fn.Params[i])}); p.Direction == tree.Out && s.zero {
				start = append(start, pass.Clear(s.place(s.homes[p]))...)
			}
		}
	}
	var result home
	if s.isLarge(fn.Result) {
		item := &tree.Var{Name: "result", Type: uintType, Space: tree.Param}
		for _, call := range s.calls[fn] {
			call.Args = append(call.Args, s.newHome(fn.Result).item)
		}
		result, fn.Params, fn.Result = home{s.pool(fn.Result), tree.NewRef(item)}, append(fn.Params, item), tree.VoidType
		s.homes[&tree.Var{Precise: fn.Precise}] = result
	}
	replace := func(old []tree.Stmt) (list []tree.Stmt) {
		for _, stmt := range old {
			if d, ok := stmt.(*tree.Decl); ok && d.Var.Space == tree.Local && s.isLarge(d.Var.Type) {
				list = append(list, s.declare(d.Var, d.Init)...)
			} else if r, ok := stmt.(*tree.Return); ok && result.item != nil {
				list = append(list, tree.NewStore(s.place(result), r.X), &tree.Return{At: r.At})
			} else {
				list = append(list, stmt)
			}
		}
		return list
	}
	tree.Statements(fn.Body, func(stmt tree.Stmt) {
		switch stmt := stmt.(type) {
		case *tree.Block:
			stmt.List = replace(stmt.List)
		case *tree.Loop:
			stmt.Init = replace(stmt.Init)
		}
	})
	fn.Body.List = append(start, fn.Body.List...)
}

// lends reports whether the function may use argument i in its home, and no one could tell that from a copy.
func (s *spiller) lends(call *tree.Call, i int) bool {
	p := call.Func.Params[i]
	if p.Direction != tree.In {
		return true
	}
	ref, ok := call.Args[i].(*tree.Ref)
	lends := ok && s.homes[ref.Var].item != nil && !s.stored[p] && (ref.Var.Space != tree.Private || !s.stored[ref.Var])
	pass.Targets(call, func(target tree.Expr) { lends = lends && tree.Root(target) != ref.Var })
	return lends
}

func then(first, value tree.Expr) tree.Expr {
	return &tree.Comma{Node: tree.Node{At: first.Pos(), T: value.Type()}, X: first, Y: value}
}
