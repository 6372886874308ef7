package shape

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Drivers start groups at a limited rate, so short invocations run fastest in large
// groups and several to a thread. A shader with loops gets smaller groups, which spread
// better over a GPU, and one invocation to a thread, as a budget of rounds is the thread's. See Tuning too.
const (
	straightThreads = 256
	loopingThreads  = 128
	// maxRepeatedBranches is the most that a driver with quirk.BranchyLoops is given
	// in the loop over a thread's invocations.
	maxRepeatedBranches = 12
)

// Reshape picks the hardware groups, of at most limit threads, for a shader whose
// invocations do not cooperate.
func (o *Options) Reshape(m *tree.Module, loops bool, quirks quirk.Set, limit int) {
	o.Threads = straightThreads
	if loops {
		o.Threads = loopingThreads
	}
	o.Threads = 1 << (bits.Len(uint(min(o.Threads, limit))) - 1)
	o.Repeat = !loops && (!quirks.Has(quirk.BranchyLoops) || branches(m, quirks) <= maxRepeatedBranches)
}

// branches counts the places where the entry's control flow splits, with every call inlined.
func branches(m *tree.Module, quirks quirk.Set) int {
	count := map[*tree.Func]int{}
	for _, fn := range m.Funcs {
		tree.EachStmt(fn.Body, func(*tree.If) { count[fn]++ })
		tree.EachStmt(fn.Body, func(s *tree.Switch) { count[fn] += len(s.Cases) })
		tree.Each(fn.Body, func(e tree.Expr) {
			switch e := e.(type) {
			case *tree.Call:
				count[fn] += count[e.Func]
			case *tree.Assign:
				if !quirks.ChecksBuffers() && tree.Parent(e.X) != nil { // its index may get a guard
					count[fn]++
				}
			case *tree.Index:
				_, constant := e.I.(*tree.Const)
				if ref, ok := e.X.(*tree.Ref); ok && !constant && (ref.Var.Space.IsBlock() || ref.Var.Space == tree.Handle) {
					count[fn] += ref.T.Len // it becomes a switch over the resources
				}
			case *tree.Select:
				count[fn]++
			case *tree.Binary:
				if e.Op == tree.And || e.Op == tree.Or {
					count[fn]++
				}
			}
		})
	}
	return count[m.Entry]
}
