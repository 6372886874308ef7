// Package flow is what one invocation does, as structured code over values that are set once (SSA).
// Calls are inlined, and every value is a 32-bit word. A Builder writes it, and as it goes folds
// constants, shares equal values, and lifts values out of the loops that do not change them.
package flow

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Value is the index of a Node.
type Value int32

// Zero is the constant 0.
const Zero Value = 0

// Kind is how a value comes about.
type Kind uint8

// The kinds. A wide value has 64 bits. It lives only between the words that it is joined from and split into.
const (
	Constant Kind = iota // Bits
	Given                // the Input numbered Bits
	Lane                 // the invocation's number among the Width that run together
	Computed             // Op of Args
	Joined               // wide, from a low and a high word
	Low                  // of a wide value
	High
	Widened  // a float as a wide double
	Narrowed // a wide double as a float
	Set      // by a statement: a parameter or a result
)

// Node is a value.
type Node struct {
	key
	// Float says that a value which all lanes share is best kept in a vector register.
	Float bool

	// These hold in every lane, active or not.
	most  uint32 // no value is greater
	zeros uint8  // so many low bits are 0 in lane 0
	scope *scope
}

// key is what equal values share.
type key struct {
	Kind Kind
	Op   lir.Op
	Wide bool
	Args [3]Value
	Bits uint32
}

// Input is a word that the host gives.
type Input struct {
	What What
	// Axis is that of an id or a count. The rest say where in the Bindings a Word or a Length is.
	Axis                  int
	Binding, Offset, Size int
}

// What is a kind of Input.
type What uint8

// The inputs. A run covers a row, or part of one, of workgroups or of invocations.
const (
	Position What = iota // of the workgroup, or else of lane 0; along axis 0 it changes during the run
	Chunk                // gl_LocalInvocationIndex of lane 0
	Total                // gl_NumWorkGroups
	Lowest               // gl_GlobalInvocationID of the first invocation of the launch
	Highest              // and of the last that runs
	Word                 // Size bytes of a uniform block
	Length               // how many items of Size bytes there are after Offset
	Extent               // of the level of an image that is bound, along Axis
	Border               // the channel Axis of an image's border, through the sampler whose binding is Offset
)

// Region is memory that a program addresses.
type Region int

// The regions. One that is not negative is the index of a binding.
const (
	Shared Region = -1 - iota // of the workgroup
	Own                       // of the invocations that run together, whose words are interleaved
	Tables                    // Program.Tables
)

// Program is a shader.
type Program struct {
	// Width is how many invocations run together. It is a power of two up to 32.
	Width int
	// Chunks is how many times Width make up a workgroup, or 0 if invocations run with no regard to their groups.
	Chunks int

	// Before runs once in a run, and Body for each workgroup or each Width invocations.
	Before []Value
	Body   []Stmt
	Nodes  []Node
	Inputs []Input

	SharedBytes, OwnBytes int
	Tables                []byte
	Uses                  map[Region]Use
}

// Use is what a program takes for granted about a region.
type Use struct {
	Smallest int // the least unit of its accesses
	Atomic   bool
	// Only is the operation of all its accesses, if they are atomic and their results unused; else 0.
	Only lir.Op
}

// Stmt is a step. A list of them ends in an Exit, unless it is the body of a Loop or of the Program, or never ends.
type Stmt interface{ stmt() }

type (
	// If runs Body where the mask Cond is set. What follows it runs elsewhere.
	If struct {
		Cond Value
		Body []Stmt
	}

	// Block is what an Exit leaves. Its Params, which that sets, are all that is used of it afterwards.
	Block struct {
		Body   []Stmt
		Params []Value
		// Usual has, for each of the Params, a value from before the block that some exit passes, or else Zero.
		Usual []Value
		exits []*Exit
		cells int
	}

	// Exit goes to the end of a Block around it.
	Exit struct {
		To   *Block
		Args []Value
	}

	// Loop repeats until an Exit. Its Params start as First, and take Next at the end of Body.
	Loop struct {
		Before              []Value // computed on the way in
		Body                []Stmt
		Params, First, Next []Value
		Repeats             bool // the end of Body can be reached
	}

	// Access reads or writes scalars of Unit bytes, at Index*Unit plus each of Offsets.
	// Where a check fails, it reads zeros and writes nothing.
	Access struct {
		Region  Region
		Unit    int
		Index   Value
		Offsets []int
		Checks  []Check

		Loaded, Stored []Value // by offset
		// Atomic, on one word, combines it with Stored: as an operation on words or AddF does, as Move to
		// exchange, or as CompareSwap with Stored holding B and C. Loaded is empty if the old word is unused.
		Atomic lir.Op
	}

	// Call has the host compute Results, where the mask Cond is set. Elsewhere they are Otherwise.
	Call struct {
		Host          Host
		Args, Results []Value
		Cond          Value
		Otherwise     []Value // nil if Cond is always set
		Pure          bool    // each lane's results depend on its own Args alone
	}

	// Barrier waits for the other invocations of the workgroup.
	Barrier struct{}

	// Fence orders accesses as other workgroups see them.
	Fence struct{}
)

// Check holds if Index is under Limit, which all invocations share, and which is under 2³¹.
type Check struct{ Index, Limit Value }

// Host is Go code that the generated code calls.
type Host struct {
	// It is either a function of scalars, or a built-in function of images.
	Func    func(a, b, c uint64) uint64
	Builtin *tree.Builtin
	// These say of each scalar whether it takes two words, the low one first.
	WideArgs, WideResults []bool
}

func (Value) stmt()   {} // computes it
func (*If) stmt()     {}
func (*Block) stmt()  {}
func (*Exit) stmt()   {}
func (*Loop) stmt()   {}
func (*Access) stmt() {}
func (*Call) stmt()   {}
func (Barrier) stmt() {}
func (Fence) stmt()   {}

// IsConst returns the bits of a constant.
func (p *Program) IsConst(v Value) (uint32, bool) {
	return p.Nodes[v].Bits, p.Nodes[v].Kind == Constant
}

// Negated returns x if v is ^x.
func (p *Program) Negated(v Value) (x Value, ok bool) {
	n := &p.Nodes[v]
	bits, constant := p.IsConst(n.Args[1])
	return n.Args[0], n.Op == lir.Xor && constant && bits == ^uint32(0)
}
