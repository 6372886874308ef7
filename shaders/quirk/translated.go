package quirk

import "runtime"

// On Metal and Direct3D 12, native wgpu 0.19 translates WGSL once more, with naga, into
// Metal's language or into HLSL for the FXC compiler. The faults here are those of that
// route. They come on top of the quirks of the driver behind it.

// Translates is false in a browser, which has a compiler of its own. Code that serves
// only these quirks tests it, so that a page is linked without that code.
const Translates = runtime.GOOS != "js"

// route is a set of the APIs that wgpu translates for.
type route uint8

const (
	metal route = 1 << iota
	d3d12
)

const firstTranslated Quirk = 128

// The quirks of Metal and Direct3D 12, which the table below describes.
const (
	NoCompareExchange Quirk = firstTranslated + iota
	LeastInt
	UnfencedTextures
	SilentFailures

	IntegerSign
	RoughPacking
	SwitchJumps
	VaryingStores
	ArrayResults
	NestedArrays
	TwoRowMembers
	LayerCounts
	FlatOffsets
	PlainAtomics
	FewSamplers

	SignedOverflow
	AllOnes
	PackedMembers
	SkippedGroups
	EmptyPasses
)

var translated = [...]struct {
	routes  route
	symptom string
}{
	NoCompareExchange - firstTranslated: {metal | d3d12, "naga cannot write compare-and-swap"},
	LeastInt - firstTranslated:          {metal | d3d12, "-2147483648 is written as the negative of a number that is no int"},
	UnfencedTextures - firstTranslated: {metal | d3d12,
		"on Metal a texel's load can miss the invocation's own store; in HLSL r32f is declared with four channels, which not every GPU loads"},
	SilentFailures - firstTranslated: {metal | d3d12, "work that the system has stopped, as after a timeout, counts as finished"},

	IntegerSign - firstTranslated:   {d3d12, "sign of a float gives an int, whose bits are stored"},
	RoughPacking - firstTranslated:  {d3d12, "packHalf2x16 rounds towards zero, and the least snorm unpacks to less than -1"},
	SwitchJumps - firstTranslated:   {d3d12, "FXC refuses continue in a switch, and mistakes a switch with one body"},
	VaryingStores - firstTranslated: {d3d12, "FXC refuses a store at a varying index into a vector, a matrix or an array in a struct"},
	ArrayResults - firstTranslated:  {d3d12, "a function that returns an array is declared as returning an element"},
	NestedArrays - firstTranslated:  {d3d12, "naga cannot write a store of an array of structs or arrays to a buffer"},
	TwoRowMembers - firstTranslated: {d3d12, "a store to a two-row matrix in a struct is lost, or does not compile"},
	LayerCounts - firstTranslated:   {d3d12, "a texture's number of layers reads as its number of levels, or does not compile"},
	FlatOffsets - firstTranslated:   {d3d12, "the offset of a lookup is always written with two components"},
	PlainAtomics - firstTranslated:  {d3d12, "an atomic load or store in a buffer is written as a plain one, which may stay in a cache"},
	FewSamplers - firstTranslated:   {d3d12, "all bind groups together can hold 2,048 samplers"},

	SignedOverflow - firstTranslated: {metal, "an int that overflows is undefined, as in C++"},
	AllOnes - firstTranslated:        {metal, "findMSB of the largest uint is -1"},
	PackedMembers - firstTranslated:  {metal, "a vec3 in a struct keeps its packed type, which has another size, in an expression"},
	SkippedGroups - firstTranslated:  {metal, "a dispatch whose groups are too large for its pipeline is left out without a word"},
	EmptyPasses - firstTranslated:    {metal, "a pass with no dispatch has no timestamps"},
}

// Through returns s with the quirks of wgpu's route to Metal or Direct3D 12. Another API adds none.
func (s Set) Through(api API) Set {
	switch api {
	case Metal:
		s.route |= metal
	case Direct3D12:
		s.route |= d3d12
	}
	return s
}
