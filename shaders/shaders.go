// Package shaders compiles GLSL compute shaders to WGSL, to SPIR-V and to plain OpenGL 4.3
// GLSL, in pure Go. Parse checks the source and gives a Program; its WGSL, SPIRV
// and GLSL methods write the code.
package shaders

import (
	"io/fs"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// Options are the settings of Parse. The zero value is the default.
type Options struct {
	// Defines are macros, by name.
	Defines map[string]string
	// FS is where #include looks: beside the including file, then in each of
	// IncludeDirs. Without it, #include is an error.
	FS          fs.FS
	IncludeDirs []string
	// Constants sets specialization constants, by name or by decimal id. A value
	// is a GLSL literal: "64", "0.5", "true".
	Constants map[string]string
	// Entry names the function to run; "main" if empty.
	Entry string
	// Features, if not nil, are those of the device that will run the shader. Only
	// their extensions' macros are defined, so a shader that tests one takes the
	// path that the device can run. With nil, all are defined.
	Features *tree.Features
	// Limits, if set, are those of the device. The code for a larger workgroup of cooperating
	// invocations runs on fewer threads, as Code.GroupSize says.
	Limits Limits
	// SubgroupSize is that of the device's subgroups, if they have only one. Cooperative matrices are shared out
	// among so many invocations. With zero, a shader that has any runs in emulated subgroups of 32.
	SubgroupSize int
	// Matrices are the products of cooperative matrices that the device has, and AnyMatrix stands for all there could be.
	// If they cover a shader's, the program keeps its matrices, and only SPIRV can write it. Otherwise Parse makes them plain code.
	Matrices  []MatrixShape
	AnyMatrix bool
	// NoGuards leaves out the code that gives one result on every device to what GLSL
	// leaves undefined, such as an index out of range or a read of unwritten memory.
	NoGuards bool
}

// Limits are the Invocations, the Size on each axis and the SharedBytes that a device allows a workgroup.
type Limits = shape.Limits

// MatrixShape is the sizes and types of a product of cooperative matrices.
type MatrixShape = tree.MatrixShape

// Program is a checked shader. It is immutable and safe for concurrent use.
type Program struct {
	Name      string
	Module    *tree.Module
	Resources []resource.Resource
	Warnings  diag.List

	// Cooperates says that invocations work together, by barriers, shared memory
	// or subgroups, so that they must run in whole groups of the author's size.
	Cooperates bool
	// Strides says that a loop steps by gl_NumWorkGroups. That counts whole groups, so
	// the loop would skip the data of any invocation that is left out of one.
	Strides bool
	// Loops says that the shader has a loop, or copies or zeroes an array that is large enough to take one.
	Loops bool
	// Unguarded is Options.NoGuards.
	Unguarded bool
	// Prints says that the shader calls debugPrintfEXT or assert.
	Prints bool
	// Debug is set instead in a variant that has those calls turned on.
	Debug *DebugLog
	// SharedBytes is the shared memory that a group uses, as WebGPU counts it.
	SharedBytes int
	// Lacks are the features that Options.Features leaves out. Code is written without them.
	Lacks tree.Features
	// Limits is Options.Limits.
	Limits Limits

	tuned bool                     // it is a variant that gets the rewrites for speed
	plain func() (*Program, error) // nil unless it has cooperative matrices, fitted to a device
}

// Code is a Program written in a target's language.
type Code struct {
	Language string // "wgsl", "glsl" or "spirv"
	// Text is the code. For SPIR-V it is only for reading: the program as the passes left it, in the manner of GLSL.
	Text     string
	Entry    string
	Slots    []resource.Slot
	Warnings diag.List // those that come from writing it
	// GroupSize is the size of the code's workgroup, which stands for one of the author's.
	GroupSize [3]int
	// AddedSharedBytes is the shared memory that the code needs beyond Program.SharedBytes.
	AddedSharedBytes int
	// Witness says that one more binding follows the slots: a storage buffer of one word,
	// which the code sets when it runs. Dense bindings have it under quirk.SkippedGroups.
	Witness bool

	// Words is a module of SPIR-V, and Requires what a device needs in order to run it.
	Words    []uint32
	Requires vulkan.Features
}
