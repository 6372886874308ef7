package tree

import "github.com/tandem-gpu/tandem/shaders/diag"

// Module is one checked compute shader.
type Module struct {
	Files   *diag.FileSet
	Version int // from #version
	ES      bool

	// Structs holds the author's struct types, local ones too, each after those
	// it contains. The types of blocks are not among them.
	Structs []*Type
	// Globals is in order of declaration. It holds the built-in inputs that are
	// used, and the blocks made for plain uniforms and for atomic counters.
	// Initialisers of Private variables run in this order before Entry.
	Globals []*Var
	// Funcs holds Entry and what it reaches, each after those it calls.
	Funcs []*Func
	Entry *Func

	// LocalSize is the workgroup size, specialization applied.
	LocalSize [3]int
	// Constants are the specialization constants. Their values are fixed when
	// the source is checked, so elsewhere they are ordinary constants.
	Constants []SpecConstant
	// Uses holds the first use, in code that Entry reaches, of each optional feature.
	Uses []FeatureUse
	// Precise says that the source declares something so.
	Precise bool
}

// Invocations returns how many a workgroup has.
func (m *Module) Invocations() int { return m.LocalSize[0] * m.LocalSize[1] * m.LocalSize[2] }

// SpecConstant is a specialization constant.
type SpecConstant struct {
	Name    string // "local_size_x" and so on for one that only sizes the group
	ID      int
	Default *Const
	Value   *Const
}

// Space is where a variable lives.
type Space uint8

// The spaces.
const (
	Local    Space = iota // in a function
	Param                 // a function's parameter
	Constant              // const with a constant value, global or local; read only through Const nodes
	Private               // global, one for each invocation
	Input                 // gl_GlobalInvocationID and its kin
	Shared
	Storage  // a buffer block
	Uniform  // a uniform block
	Push     // the push-constant block
	Loose    // the one std140 block without names that gathers the plain uniforms
	Counters // a std430 block without names for the atomic_uint variables of one binding
	Handle   // an image, texture or sampler, or an array of them
)

// IsBlock reports whether variables of the space are laid out in a buffer.
func (s Space) IsBlock() bool { return s >= Storage && s <= Counters }

// Memory is a set of memory qualifiers.
type Memory uint8

// The memory qualifiers.
const (
	ReadOnly Memory = 1 << iota
	WriteOnly
	Coherent
	Volatile
	Restrict
)

// Packing is the rule by which a block is laid out. GLSL's shared and packed
// layouts, and no layout at all, become Std140 in a uniform block and Std430
// in a buffer or push-constant block.
type Packing uint8

// The packings.
const (
	Std430 Packing = iota
	Std140
	ScalarPacking
)

// Direction says how an argument is passed.
type Direction uint8

// The directions. Out and InOut copy back, left to right, when the call returns.
const (
	In Direction = iota
	Out
	InOut
)

// Var is a variable, parameter, block or handle. Variables are told apart by
// pointer: names may repeat, and writers make them unique.
//
// A block is a Var whose Type is a struct named after the block, or an array of
// one. Name is its instance name, or "" if it has none; either way its members
// are reached by Member nodes over a Ref.
type Var struct {
	Name  string
	Type  *Type
	At    diag.Pos
	Space Space
	Init  Expr // of a global, or the *Const of a Constant; a local's is in its Decl

	Input     InputID   // of an Input
	Direction Direction // of a Param
	Immutable bool      // declared const, though its value is not a constant
	Precise   bool

	Set, Binding int // Binding is -1 when the source gives none
	Packing      Packing
	Memory       Memory
	Format       Format // of an image; NoFormat when the source gives none
	Added        bool   // made by a pass, not by the author
}

// Func is a function. Overloads share a Name.
type Func struct {
	Name   string
	At     diag.Pos
	Params []*Var
	Result *Type
	Body   *Block

	Precise bool // its result is declared so
	Helper  bool // a pass has added it, for an operator or a built-in function
	Team    Team // if it stands for a load, store or product of cooperative matrices
}

// Features is a set of the language's optional parts, which a device may lack.
type Features uint32

// The features.
const (
	FeatureDouble Features = 1 << iota
	FeatureHalf
	FeatureInt64
	FeatureInt16
	FeatureInt8
	FeatureSubgroups
	FeatureFloatAtomics
	FeatureImageAtomics
	FeatureInt64Atomics
	FeatureCooperativeMatrix
)

var featureNames = [...]string{
	"double", "float16", "int64", "int16", "int8", "subgroups", "float atomics", "image atomics", "int64 atomics",
	"cooperative matrices",
}

// Has reports whether f holds all of want.
func (f Features) Has(want Features) bool { return f&want == want }

// Names returns the name of each feature in the set.
func (f Features) Names() []string {
	var names []string
	for i, name := range featureNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// FeatureUse is a place that needs a feature.
type FeatureUse struct {
	Feature Features
	At      diag.Pos
}
