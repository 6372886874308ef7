package vm

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Operations are calls of functions of images, each compiled by itself.
// Compiled code hands them to the interpreter, a subgroup at a time.
type Operations struct {
	compiler *compiler
	calls    map[*tree.Builtin]*Operation
}

// Operation is one of them.
type Operation struct {
	args, results []reg
	code          block
}

// NewOperations starts with none.
func NewOperations(source *shaders.Program) *Operations {
	c := newCompiler(&Program{source: source, constants: map[uint64]reg{}, groupSize: SubgroupSize, pack: 1})
	c.frame = &frame{}
	return &Operations{c, map[*tree.Builtin]*Operation{}}
}

// Add compiles a call, in a shader that Compile accepts. It comes before any NewCaller.
func (o *Operations) Add(e *tree.Builtin) *Operation {
	if op := o.calls[e]; op != nil {
		return op
	}
	c, op, call := o.compiler, &Operation{}, tree.NewBuiltin(e.Fn, e.T)
	for _, arg := range e.Args {
		v := &tree.Var{Type: arg.Type()}
		op.args, call.Args = append(op.args, c.fetch(c.declare(v, false))...), append(call.Args, tree.NewRef(v))
	}
	op.code = c.nested(func() { op.results = c.builtin(call) })
	c.frame.used, o.calls[e] = 0, op
	return op
}

// Caller runs Operations for one goroutine.
type Caller struct{ wave *wave }

// NewCaller returns one with no launch.
func (o *Operations) NewCaller() Caller {
	w := o.compiler.newWave()
	w.run = &run{program: o.compiler.Program}
	return Caller{w}
}

// Use makes the calls that follow part of a launch, or lets go of the last.
func (c Caller) Use(launch *Launch) { c.wave.Launch = launch }

// Arg returns the lanes of one scalar of the arguments, for the caller to fill.
func (c Caller) Arg(op *Operation, i int) *[SubgroupSize]uint64 {
	return (*[SubgroupSize]uint64)(c.wave.row(op.args[i])[:])
}

// Result returns the lanes of one scalar of the result.
func (c Caller) Result(op *Operation, i int) *[SubgroupSize]uint64 {
	return (*[SubgroupSize]uint64)(c.wave.row(op.results[i])[:])
}

// Call runs an operation in the lanes that have a bit.
func (c Caller) Call(op *Operation, active uint32) {
	w := c.wave
	for w.active = w.lanes[:0]; active != 0; active &= active - 1 {
		w.active = append(w.active, lane(bits.TrailingZeros32(active)))
	}
	w.execute(op.code)
}
