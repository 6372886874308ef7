package ranges

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Settle gives its value to each operation that can have only one, in a shader with barriers. An example
// is lane / 64u in a group of 64. A driver with quirk.LostJoins finds that out only after it has planned
// where a warp joins up again. It then drops the join after a branch on such a value, on which a loop in
// the branch may rely, and part of the warp runs on through barriers.
func Settle(m *tree.Module) {
	if !tree.Any(m, (*tree.Builtin).IsBarrier) {
		return
	}
	facts := Find(m)
	for _, fn := range m.Funcs {
		var held []tree.Stmt
		var visit func(*tree.Expr)
		visit = func(e *tree.Expr) {
			b, _ := (*e).(*tree.Binary)
			if n, ok := facts.settled[b]; ok {
				// It gets a variable, as WGSL would refuse some expressions of constants, such as 1.0 / f32(0).
				*e = tree.NewScalar(b.T.Kind, uint64(uint32(n)))
				held = append(held, pass.Hold("settled", e))
			} else {
				tree.Operands(*e, visit)
			}
		}
		tree.Roots(fn.Body, visit)
		fn.Body.List = append(held, fn.Body.List...)
	}
}
