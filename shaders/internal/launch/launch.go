// Package launch rewrites a shader so that the host can run it on any hardware
// grid, while every gl_* id reads as in one launch of the author's shape.
package launch

import (
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The members of the block of inputs. Lengths of run-time arrays follow them.
const (
	inBase   = iota // uvec3: the first invocation if reshaped, else the first group
	inSerial        // uint: this dispatch's word in the status block
	inLast          // uvec3: the last invocation, counted from the first
	inRounds        // uint: invocations for each thread
	inTotal         // uvec3: gl_NumWorkGroups
	inFolded        // uint: the hardware groups that have work
	inShift         // uvec2: log2 of a tile's width and height
	inAcross        // uvec2: groups along x and y, if folded
)

var (
	uintType = tree.ScalarOf(tree.Uint)
	uvec2    = tree.VectorOf(tree.Uint, 2)
	uvec3    = tree.VectorOf(tree.Uint, 3)
)

// Rewriter is the state that the passes of this package share.
type Rewriter struct {
	shape.Options
	m      *tree.Module
	size   [3]int    // the author's group size
	inputs *tree.Var // the block of inputs
	id     *tree.Var // gl_GlobalInvocationID as the author sees it, if reshaped
	unfold *tree.Func
}

// ReplaceInputs starts the rewrite, which WrapEntry ends. It adds shape.InputsBlock
// after the other globals, and makes the built-in inputs read from it. So does the
// run-time length of each measured block, since WebGPU cannot bind an empty array.
func ReplaceInputs(m *tree.Module, measured func(*tree.Var) bool, options shape.Options) *Rewriter {
	r := &Rewriter{Options: options, m: m, size: m.LocalSize}
	lengths := r.declareInputs(measured)
	if r.Threads > 0 {
		r.id = &tree.Var{Name: "invocation_id", Type: uvec3, Space: tree.Private, Binding: -1}
	}
	if r.Folded {
		r.unfold = r.unfolder()
	}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Ref:
			if e.Var.Space == tree.Input {
				return r.authorsID(e)
			}
		case *tree.Length:
			if e.X.Type().Class == tree.Array {
				return r.length(tree.Parent(e.X), lengths)
			}
		}
		return e
	})
	if r.id != nil {
		m.Globals = append(m.Globals, r.id)
	}
	if r.Folded {
		m.Funcs = append([]*tree.Func{r.unfold}, m.Funcs...)
	}
	return r
}

func (r *Rewriter) declareInputs(measured func(*tree.Var) bool) map[*tree.Var]int {
	t := &tree.Type{Class: tree.Struct, Name: shape.InputsBlock, Fields: []tree.Field{
		inBase: {Name: "base", Type: uvec3}, inSerial: {Name: "serial", Type: uintType},
		inLast: {Name: "last", Type: uvec3}, inRounds: {Name: "rounds", Type: uintType},
		inTotal: {Name: "total", Type: uvec3}, inFolded: {Name: "folded", Type: uintType},
		inShift: {Name: "shift", Type: uvec2}, inAcross: {Name: "across", Type: uvec2},
	}}
	lengths := map[*tree.Var]int{}
	for _, v := range r.m.Globals {
		if measured(v) {
			lengths[v] = len(t.Fields)
			t.Fields = append(t.Fields, tree.Field{Name: "length_" + v.Type.Base().Name, Type: intsLike(v.Type)})
		}
	}
	pooled := 0
	for i := range len(r.Pooling) / 2 {
		if form, _ := r.Pooling.Of(i); form != shape.Unpooled {
			pooled++
		}
	}
	if pooled > 0 {
		t.Fields = append(t.Fields, tree.Field{Name: shape.RangesMember, Type: tree.ArrayOf(tree.VectorOf(tree.Uint, 4), pooled)})
	}
	r.inputs = r.addBlock("tandem_launch", t, tree.Uniform, tree.Std140)
	return lengths
}

func (r *Rewriter) addBlock(name string, t *tree.Type, space tree.Space, packing tree.Packing) *tree.Var {
	v := &tree.Var{Name: name, Type: t, Space: space, Packing: packing, Binding: -1, Added: true}
	r.m.Globals = append(r.m.Globals, v)
	return v
}

// intsLike returns int with the array dimensions of t.
func intsLike(t *tree.Type) *tree.Type {
	if t.Class == tree.Array {
		return tree.ArrayOf(intsLike(t.Elem), t.Len)
	}
	return tree.ScalarOf(tree.Int)
}

// length returns the input that holds the length of the array in a block.
func (r *Rewriter) length(block tree.Expr, lengths map[*tree.Var]int) tree.Expr {
	if element, ok := block.(*tree.Index); ok {
		return tree.NewIndex(r.length(element.X, lengths), element.I)
	}
	return r.input(lengths[tree.Root(block)])
}

// Range returns the input that says where one of the pooled blocks lies, counting those from zero.
func (r *Rewriter) Range(n int) tree.Expr {
	return tree.NewIndex(r.input(len(r.inputs.Type.Fields)-1), tree.NewInt(n))
}

func (r *Rewriter) input(member int) tree.Expr { return tree.NewMember(tree.NewRef(r.inputs), member) }

func (r *Rewriter) builtin(id tree.InputID) tree.Expr { return tree.NewRef(r.m.Input(id)) }

// authorsID returns what a built-in input reads as. Without reshaping it is made
// of inputs and uniforms alone, so it stays as uniform as the author's was.
func (r *Rewriter) authorsID(ref *tree.Ref) tree.Expr {
	id := ref.Var.Input
	switch {
	case id == tree.NumWorkGroups:
		return r.input(inTotal)
	case r.Threads == 0 && id == tree.WorkGroupID:
		return add(r.input(inBase), r.group())
	case r.Threads == 0 && id == tree.GlobalInvocationID:
		return add(mul(r.input(inBase), r.sizeConst()), r.offset())
	case r.Threads == 0:
		return ref
	}
	local := func() tree.Expr { return tree.NewBinary(tree.Rem, tree.NewRef(r.id), r.sizeConst()) }
	switch id {
	case tree.WorkGroupID:
		return tree.NewBinary(tree.Div, tree.NewRef(r.id), r.sizeConst())
	case tree.LocalInvocationID:
		return local()
	case tree.LocalInvocationIndex:
		row := add(lane(local(), 1), mul(lane(local(), 2), tree.NewUint(r.size[1])))
		return add(lane(local(), 0), mul(row, tree.NewUint(r.size[0])))
	}
	return tree.NewRef(r.id)
}

// group returns the place of this hardware group in the dispatch.
func (r *Rewriter) group() tree.Expr {
	if r.Folded {
		return tree.NewCall(r.unfold, r.groupNumber())
	}
	return r.builtin(tree.WorkGroupID)
}

// offset returns the place of this thread in a dispatch of the author's shape.
func (r *Rewriter) offset() tree.Expr {
	if r.Folded {
		return add(mul(r.group(), r.sizeConst()), r.builtin(tree.LocalInvocationID))
	}
	return r.builtin(tree.GlobalInvocationID)
}

func (r *Rewriter) groupNumber() tree.Expr {
	axis := func(i int) tree.Expr { return lane(r.builtin(tree.WorkGroupID), i) }
	return add(axis(0), mul(axis(1), tree.NewUint(shape.FoldWidth)))
}

func (r *Rewriter) unfolder() *tree.Func {
	n := &tree.Var{Name: "number", Type: uintType, Space: tree.Param}
	across := func(i int) tree.Expr { return lane(r.input(inAcross), i) }
	row := func() tree.Expr { return tree.NewBinary(tree.Div, tree.NewRef(n), across(0)) }
	place := tree.NewConstruct(uvec3,
		tree.NewBinary(tree.Rem, tree.NewRef(n), across(0)),
		tree.NewBinary(tree.Rem, row(), across(1)),
		tree.NewBinary(tree.Div, row(), across(1)))
	return &tree.Func{Name: "unfold_group", Params: []*tree.Var{n}, Result: uvec3, Body: tree.NewBlock(&tree.Return{X: place})}
}

func (r *Rewriter) sizeConst() tree.Expr {
	return &tree.Const{Node: tree.Node{T: uvec3}, Bits: []uint64{uint64(r.size[0]), uint64(r.size[1]), uint64(r.size[2])}}
}

func add(x, y tree.Expr) tree.Expr      { return tree.NewBinary(tree.Add, x, y) }
func mul(x, y tree.Expr) tree.Expr      { return tree.NewBinary(tree.Mul, x, y) }
func shl(x, y tree.Expr) tree.Expr      { return tree.NewBinary(tree.Shl, x, y) }
func lane(x tree.Expr, i int) tree.Expr { return tree.NewSwizzle(x, i) }
