package barrier

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The constants of GL_KHR_memory_scope_semantics that matter here.
const (
	scopeWorkgroup  = 2
	scopeSubgroup   = 3
	scopeInvocation = 4
	storageClasses  = 0x40 | 0x800 // buffers and images
)

// order is what a barrier or fence does.
type order struct {
	waits   bool // for the whole workgroup
	storage bool // it orders accesses to buffers or images
	device  bool // and does so for other workgroups too
}

func orderOf(e tree.Expr) (order, bool) {
	b, ok := e.(*tree.Builtin)
	if !ok || !b.IsBarrier() && !b.IsFence() {
		return order{}, false
	}
	if len(b.Args) == 0 {
		storage := b.IsFence() && b.Fn != tree.FnMemoryBarrierShared
		return order{b.IsBarrier(), storage, storage && b.Fn != tree.FnGroupMemoryBarrier}, true
	}
	arg := func(fromEnd int) uint64 { return b.Args[len(b.Args)-fromEnd].(*tree.Const).Bits[0] }
	narrow := func(scope uint64) bool { return scope == scopeSubgroup || scope == scopeInvocation }
	o := order{waits: b.IsBarrier() && !narrow(arg(4)), storage: arg(2)&storageClasses != 0 && !narrow(arg(3))}
	o.device = o.storage && arg(3) != scopeWorkgroup
	return o, true
}

func orderIn(s tree.Stmt) (order, bool) {
	if eval, ok := s.(*tree.Eval); ok {
		return orderOf(eval.X)
	}
	return order{}, false
}

// fences follows which barriers a fence on storage can reach without passing another.
type fences struct {
	fenced map[tree.Expr]bool // the barriers
	// Whether a fence may be pending where a function or a loop's round starts, and
	// where a function or a loop or switch is left. These only ever become true.
	before, after map[any]bool
	changed       bool
	fn            *tree.Func
	loop          *tree.Loop
	breakable     tree.Stmt
}

// mergeFences replaces the barriers, and removes the fences. A storageBarrier is
// slow, so it stands only where a fence asks for one and storage carries data.
func mergeFences(m *tree.Module, resources []resource.Resource, report *diag.Reporter) {
	f := fences{fenced: map[tree.Expr]bool{}, before: map[any]bool{}, after: map[any]bool{}}
	var carries, coherent, atomic bool
	for _, r := range resources {
		if r.Read && r.Written {
			carries, atomic, coherent = true, atomic || r.Atomic, coherent || pass.IsCoherent(r.Var)
		}
	}
	for f.changed = carries; f.changed; {
		f.changed = false
		for _, f.fn = range m.Funcs {
			f.raise(f.after, f.fn, f.stmt(f.fn.Body, f.before[f.fn]))
		}
	}
	warned := false
	for _, fn := range m.Funcs {
		rewriteLists(fn.Body, func(list []tree.Stmt) []tree.Stmt {
			if at, alone := deviceFence(list); !warned && at != 0 && (coherent && atomic || alone && (coherent || atomic)) {
				report.Warnf(at, "WebGPU cannot promise that other workgroups see writes in the order that this fence asks for; "+
					"pass data between workgroups in the atomic value itself, or in a later launch")
				warned = true
			}
			return f.replace(list, carries)
		})
	}
}

// rewriteLists replaces each list of statements under s with what f makes of it. A
// loop's Post counts as one, and must stay a list of expressions.
func rewriteLists(s tree.Stmt, f func([]tree.Stmt) []tree.Stmt) {
	tree.Statements(s, func(s tree.Stmt) {
		switch s := s.(type) {
		case *tree.Block:
			s.List = f(s.List)
		case *tree.Loop:
			s.Init, s.Post = f(s.Init), pass.Chain(f(pass.Unchain(s.Post)))
		}
	})
}

// together returns what the barriers and fences at the start of list do, and their number.
func together(list []tree.Stmt) (all order, n int) {
	for ; n < len(list); n++ {
		o, ok := orderIn(list[n])
		if !ok {
			break
		}
		all = order{all.waits || o.waits, all.storage || o.storage, all.device || o.device}
	}
	return all, n
}

// deviceFence finds a fence that reaches other workgroups, for choice one with no barrier beside it.
func deviceFence(list []tree.Stmt) (at diag.Pos, alone bool) {
	for i := 0; i < len(list) && !alone; i++ {
		all, n := together(list[i:])
		for _, s := range list[i : i+n] {
			if o, _ := orderIn(s); o.device {
				at, alone = s.(*tree.Eval).X.Pos(), !all.waits
			}
		}
		i += n
	}
	return at, alone
}

// replace makes each run of barriers and fences one barrier, or nothing. Many shaders
// put the fence just after the barrier that it is meant for, so that counts too.
func (f *fences) replace(list []tree.Stmt, carries bool) []tree.Stmt {
	var out []tree.Stmt
	for len(list) > 0 {
		all, n := together(list)
		if n == 0 {
			out, list = append(out, list[0]), list[1:]
			continue
		}
		var at diag.Pos
		for _, s := range list[:n] {
			if o, _ := orderIn(s); o.waits {
				e := s.(*tree.Eval).X
				at, all.storage = e.Pos(), all.storage || f.fenced[e]
			}
		}
		if all.waits && all.storage && carries {
			out = append(out, wait(tree.FnStorageBarrier, at))
		}
		if all.waits {
			out = append(out, wait(tree.FnWorkgroupBarrier, at))
		}
		list = list[n:]
	}
	return out
}

func wait(fn tree.Function, at diag.Pos) tree.Stmt {
	return &tree.Eval{X: &tree.Builtin{Node: tree.Node{At: at, T: tree.VoidType}, Fn: fn}}
}

func (f *fences) raise(set map[any]bool, key any, pending bool) {
	if pending && !set[key] {
		set[key], f.changed = true, true
	}
}

func (f *fences) expr(root tree.Expr, pending bool) bool {
	for _, e := range effectsOf(root) {
		if call, ok := e.(*tree.Call); ok {
			f.raise(f.before, call.Func, pending)
			pending = f.after[call.Func]
		} else if o, _ := orderOf(e); o.waits {
			f.fenced[e], pending = f.fenced[e] || pending, false
		} else {
			pending = pending || o.storage
		}
	}
	return pending
}

// stmt returns whether a fence may be pending after s.
func (f *fences) stmt(s tree.Stmt, pending bool) bool {
	switch s := s.(type) {
	case *tree.If:
		after := f.stmt(s.Then, pending)
		if s.Else != nil {
			pending = f.stmt(s.Else, pending)
		}
		return after || pending
	case *tree.Loop:
		defer func(loop *tree.Loop, breakable tree.Stmt) { f.loop, f.breakable = loop, breakable }(f.loop, f.breakable)
		f.loop, f.breakable = s, s
		pending = f.stmt(tree.NewBlock(s.Init...), pending) || f.before[s]
		f.raise(f.before, s, f.expr(s.Post, f.stmt(s.Body, pending) || f.after[s.Body]))
		return pending || f.after[s]
	case *tree.Switch:
		defer func(breakable tree.Stmt) { f.breakable = breakable }(f.breakable)
		f.breakable = s
		for _, c := range s.Cases {
			f.stmt(c.Body, pending)
		}
		return f.after[s]
	case *tree.Break:
		f.raise(f.after, f.breakable, pending)
	case *tree.Continue:
		f.raise(f.after, f.loop.Body, pending)
	case *tree.Return:
		f.raise(f.after, f.fn, f.expr(s.X, pending))
	default:
		tree.Parts(s, func(e *tree.Expr) { pending = f.expr(*e, pending) }, func(inner tree.Stmt) { pending = f.stmt(inner, pending) })
		return pending
	}
	return false
}
