package launch

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// ExactLengths is for blocks whose binding is longer than their last array, because that
// is empty or the buffer ends within an element. It turns an index from the array's
// length on into one that is out of range in any buffer, which later passes then guard.
func ExactLengths(m *tree.Module, ragged func(*tree.Var) bool) {
	i := &tree.Var{Name: "i", Type: uintType, Space: tree.Param}
	length := &tree.Var{Name: "length", Type: tree.ScalarOf(tree.Int), Space: tree.Param}
	inside := tree.NewBinary(tree.Lt, tree.NewRef(i), tree.NewConvert(tree.Uint, tree.NewRef(length)))
	result := &tree.Select{Node: tree.Node{T: uintType}, Cond: inside, Then: tree.NewRef(i), Else: tree.NewScalar(tree.Uint, math.MaxUint32)}
	within := &tree.Func{Name: "within", Params: []*tree.Var{i, length}, Result: uintType, Body: tree.NewBlock(&tree.Return{X: result})}
	hasEffect := pass.Effects(m)
	tree.Replace(m, func(x *tree.Index) tree.Expr {
		if x.X.Type().Items() == 0 && ragged(tree.Root(x)) && !hasEffect(x.X) {
			x.I = tree.NewCall(within, tree.NewConvert(tree.Uint, x.I), &tree.Length{Node: tree.Node{T: length.Type}, X: new(tree.Cloner).Expr(x.X)})
		}
		return x
	})
	m.Funcs = append([]*tree.Func{within}, m.Funcs...)
}
