// Package tune has the rewrites that serve only speed on a GPU, and the cost models that call for them.
// A shader whose author has marked a loop for unrolling is taken to be tuned already, and is left alone.
package tune

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Marked reports whether the author has asked for some loop to be unrolled.
func Marked(m *tree.Module) (found bool) {
	tree.EachStmt(m, func(loop *tree.Loop) { found = found || loop.Unroll })
	return found
}

// The cost model of Threads.
const (
	warp        = 32
	mostEach    = 8       // invocations in a thread
	mostScalars = 96      // in the variables of all those together
	mostNodes   = 1 << 12 // likewise in their code
	fewRounds   = 32
)

// Threads returns how many threads should run a workgroup in a large launch, or 0 if each invocation should have its own.
//
// A thread that runs several invocations has all their loads under way at once, loads what they have in common only once, and
// meets fewer others at a barrier. That needs their code side by side, so each loop must be one that they can go through together.
func Threads(m *tree.Module) int {
	if Marked(m) || !tree.Any(m, (*tree.Builtin).IsBarrier) || tree.Any(m, isDelicate) {
		return 0
	}
	c := costs{waits: map[*tree.Func]bool{}, sizes: map[*tree.Func]size{}}
	for _, fn := range m.Funcs {
		c.waits[fn], c.steady = c.hasBarrier(fn.Body), pass.SteadyLoops(fn, true)
		c.walk(fn.Body, c.waits[fn])
		c.sizes[fn] = c.sizeOf(fn)
	}
	whole := c.sizes[m.Entry]
	for _, v := range m.Globals {
		if v.Space == tree.Private {
			whole.scalars += v.Type.Components()
		}
	}
	// An NVIDIA multiprocessor holds 32 groups and 64 warps. Half of those are enough only where a group spends its time between barriers.
	threads, lanes, least := m.Invocations(), m.Invocations(), 2*warp
	if c.phased {
		least = warp
	}
	for each := 2; each <= mostEach && lanes%(each*least) == 0 && each*whole.scalars <= mostScalars && each*whole.nodes <= mostNodes; each *= 2 {
		threads = lanes / each
	}
	if threads == lanes || c.serial {
		return 0
	}
	return threads
}

// isDelicate reports whether an invocation may use e to wait for another, or depends through it on which thread it has.
func isDelicate(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Ref:
		return e.Var.Input.IsSubgroup() || pass.IsCoherent(e.Var)
	case *tree.Builtin:
		return e.IsSubgroup()
	}
	return e.Type().Class == tree.Cooperative
}

// size is that of a function with its calls inlined.
type size struct{ nodes, scalars int }

type costs struct {
	waits  map[*tree.Func]bool // it reaches a barrier
	sizes  map[*tree.Func]size
	steady map[*tree.Loop]bool // of the function at hand
	phased bool                // some loop has a barrier
	serial bool                // a thread would go through some long loop once for each invocation
}

func (c *costs) hasBarrier(s tree.Stmt) bool {
	return tree.Any(s, (*tree.Builtin).IsBarrier) || tree.Any(s, func(call *tree.Call) bool { return c.waits[call.Func] })
}

// walk looks at the loops in s, which a thread's invocations reach together or else in turn.
func (c *costs) walk(s tree.Stmt, together bool) {
	switch s := s.(type) {
	case *tree.Loop:
		waits := c.hasBarrier(s)
		if c.phased, together = c.phased || waits, waits || together && c.steady[s]; !together {
			n := pass.Rounds(s)
			c.serial = c.serial || n == 0 || n > fewRounds || tree.Any(s, readsMemory)
		}
	case *tree.If, *tree.Switch:
		together = c.hasBarrier(s)
	}
	tree.Parts(s, func(*tree.Expr) {}, func(inner tree.Stmt) { c.walk(inner, together) })
}

func readsMemory(ref *tree.Ref) bool {
	return ref.Var.Space == tree.Storage || ref.Var.Space == tree.Handle
}

func (c *costs) sizeOf(fn *tree.Func) (s size) {
	called := 0
	tree.EachStmt(fn.Body, func(d *tree.Decl) {
		if d.Var.Space != tree.Constant {
			s.scalars += d.Var.Type.Components()
		}
	})
	tree.Each(fn.Body, func(e tree.Expr) {
		if s.nodes++; s.nodes > mostNodes {
			return
		}
		if call, ok := e.(*tree.Call); ok {
			s.nodes, called = s.nodes+c.sizes[call.Func].nodes, max(called, c.sizes[call.Func].scalars)
		}
	})
	s.scalars += called
	return s
}
