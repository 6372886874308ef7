// Package launch rewrites a shader so that the host can run it on any hardware
// grid, while every gl_* id reads as in one launch of the author's shape.
package launch

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Options say which freedoms the rewritten shader gives the host.
type Options struct {
	// Exact makes invocations past the last one do nothing. It is implied by Threads.
	Exact bool
	// Threads, if not zero, is a power of two: the hardware group is a row of that
	// many threads, which covers a tile whose shape the host picks for each launch.
	Threads int
	// Repeat lets a thread run several invocations. It needs Threads.
	Repeat bool
	// Folded numbers the hardware groups in a row and spreads them over the
	// launch, so that one dispatch can stand for a launch of any shape.
	Folded bool
	// Guard is for the loops of Mesa's software devices. It reports a thread whose
	// loops the driver has cut short, and keeps the values of lanes that leave early.
	Guard bool
}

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

// The names of the blocks that Apply adds.
const (
	InputsBlock = "TandemLaunch"
	StatusBlock = "TandemStatus"
)

// StatusLoopRounds is the status word of a dispatch whose loops were cut short.
const StatusLoopRounds = 1

var (
	uintType = tree.ScalarOf(tree.Uint)
	uvec2    = tree.VectorOf(tree.Uint, 2)
	uvec3    = tree.VectorOf(tree.Uint, 3)
)

type rewriter struct {
	Options
	m      *tree.Module
	size   [3]int    // the author's group size
	inputs *tree.Var // the block of inputs
	id     *tree.Var // gl_GlobalInvocationID as the author sees it, if reshaped
	unfold *tree.Func
}

// Apply rewrites m. It adds the block InputsBlock, and with Guard StatusBlock,
// after the other globals. The variables in measured are the blocks whose
// run-time length is asked for; it comes from the inputs, since WebGPU cannot
// bind an empty array.
func Apply(m *tree.Module, measured []*tree.Var, options Options) {
	r := &rewriter{Options: options, m: m, size: m.LocalSize}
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
			return r.length(tree.Parent(e.X), lengths)
		}
		return e
	})
	if r.Folded {
		m.Funcs = append([]*tree.Func{r.unfold}, m.Funcs...)
	}
	if r.Guard {
		r.addExits()
	}
	r.wrapEntry()
}

func (r *rewriter) declareInputs(measured []*tree.Var) map[*tree.Var]int {
	t := &tree.Type{Class: tree.Struct, Name: InputsBlock, Fields: []tree.Field{
		inBase: {Name: "base", Type: uvec3}, inSerial: {Name: "serial", Type: uintType},
		inLast: {Name: "last", Type: uvec3}, inRounds: {Name: "rounds", Type: uintType},
		inTotal: {Name: "total", Type: uvec3}, inFolded: {Name: "folded", Type: uintType},
		inShift: {Name: "shift", Type: uvec2}, inAcross: {Name: "across", Type: uvec2},
	}}
	lengths := map[*tree.Var]int{}
	for _, v := range measured {
		lengths[v] = len(t.Fields)
		t.Fields = append(t.Fields, tree.Field{Name: "length_" + v.Type.Base().Name, Type: intsLike(v.Type)})
	}
	r.inputs = r.addBlock("tandem_launch", t, tree.Uniform, tree.Std140)
	return lengths
}

func (r *rewriter) addBlock(name string, t *tree.Type, space tree.Space, packing tree.Packing) *tree.Var {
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
func (r *rewriter) length(block tree.Expr, lengths map[*tree.Var]int) tree.Expr {
	if element, ok := block.(*tree.Index); ok {
		return tree.NewIndex(r.length(element.X, lengths), element.I)
	}
	return r.input(lengths[tree.Root(block)])
}

func (r *rewriter) input(member int) tree.Expr { return tree.NewMember(tree.NewRef(r.inputs), member) }

func (r *rewriter) builtin(id tree.InputID) tree.Expr { return tree.NewRef(r.m.Input(id)) }

// authorsID returns what a built-in input reads as. Without reshaping it is made
// of inputs and uniforms alone, so it stays as uniform as the author's was.
func (r *rewriter) authorsID(ref *tree.Ref) tree.Expr {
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
func (r *rewriter) group() tree.Expr {
	if r.Folded {
		return tree.NewCall(r.unfold, r.groupNumber())
	}
	return r.builtin(tree.WorkGroupID)
}

// offset returns the place of this thread in a dispatch of the author's shape.
func (r *rewriter) offset() tree.Expr {
	if r.Folded {
		return add(mul(r.group(), r.sizeConst()), r.builtin(tree.LocalInvocationID))
	}
	return r.builtin(tree.GlobalInvocationID)
}

// FoldWidth is the most hardware groups along x and along y in a folded dispatch.
const FoldWidth = 1 << 15

func (r *rewriter) groupNumber() tree.Expr {
	axis := func(i int) tree.Expr { return lane(r.builtin(tree.WorkGroupID), i) }
	return add(axis(0), mul(axis(1), tree.NewUint(FoldWidth)))
}

func (r *rewriter) unfolder() *tree.Func {
	n := &tree.Var{Name: "number", Type: uintType, Space: tree.Param}
	across := func(i int) tree.Expr { return lane(r.input(inAcross), i) }
	row := func() tree.Expr { return tree.NewBinary(tree.Div, tree.NewRef(n), across(0)) }
	place := tree.NewConstruct(uvec3,
		tree.NewBinary(tree.Rem, tree.NewRef(n), across(0)),
		tree.NewBinary(tree.Rem, row(), across(1)),
		tree.NewBinary(tree.Div, row(), across(1)))
	return &tree.Func{Name: "unfold_group", Params: []*tree.Var{n}, Result: uvec3, Body: tree.NewBlock(&tree.Return{X: place})}
}

func (r *rewriter) sizeConst() tree.Expr {
	return &tree.Const{Node: tree.Node{T: uvec3}, Bits: []uint64{uint64(r.size[0]), uint64(r.size[1]), uint64(r.size[2])}}
}

func add(x, y tree.Expr) tree.Expr      { return tree.NewBinary(tree.Add, x, y) }
func mul(x, y tree.Expr) tree.Expr      { return tree.NewBinary(tree.Mul, x, y) }
func shl(x, y tree.Expr) tree.Expr      { return tree.NewBinary(tree.Shl, x, y) }
func lane(x tree.Expr, i int) tree.Expr { return tree.NewSwizzle(x, i) }
