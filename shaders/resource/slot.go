package resource

import "github.com/tandem-gpu/tandem/shaders/tree"

// Role is what a Slot holds.
type Role uint8

// The roles.
const (
	RoleUniform Role = iota // a uniform buffer
	RoleStorage             // a storage buffer
	RoleImage               // a storage texture; in GLSL an image unit
	RoleTexture             // a sampled texture; in GLSL a texture unit
	RoleSampler             // a sampler; in GLSL the sampler on the texture unit Binding
	// RoleTexels is WGSL's stand-in for a storage image that WebGPU cannot offer,
	// for its format, for being both read and written, or for atomics. It is a
	// storage buffer with the texels of the bound level, each row padded to a
	// multiple of 256 bytes, as a copy from the texture leaves them. The host
	// copies it in before the launch and, if Written, out after it. The image has
	// a RoleTexture slot as well, which the code asks for its size.
	RoleTexels
	// RoleLayers is a uniform buffer with one word: the number of layers in the bound
	// image, in which a cube counts as six. Only quirk.LayerCounts calls for it.
	RoleLayers
	RoleCombined // in SPIR-V, a combined image sampler
	RolePush     // in SPIR-V, the resource's MinBinding bytes of push constants, from Offset on
)

// Slot is one binding point of generated code. A Resource may have none (if it
// is not used) or several.
type Slot struct {
	Resource       int // the index in the program's resources
	Role           Role
	Name           string // in the generated code
	Group, Binding int    // in GLSL, Group is 0 and each Role counts its own Bindings
	Element, Count int    // in SPIR-V, which of the binding's descriptors it is, and how many those are
	Offset         int    // of a RolePush slot, which has no binding

	Read, Written bool // how a storage buffer or image is declared
	AsStorage     bool // a uniform buffer is declared as a storage buffer that is only read

	// Dim and Arrayed give the view of a texture or image. In WGSL a 1-D or
	// rectangle image is a 2-D one, and a cube that is not sampled a 2-D array. In SPIR-V a
	// rectangle is a 2-D image, and the descriptor for tree.DimBuffer is that of a texel buffer.
	Dim     tree.Dim
	Arrayed bool
	// Format is an image's. In SPIR-V it is r32ui for an r32f image whose atomics the
	// device lacks, and the host must then bind a view in that format.
	Format tree.Format

	// Filtered says that a WGSL texture is read through a sampler, so that its
	// format must suit the sampler's filter. Depth says that it is a depth texture,
	// or that a sampler compares.
	Filtered, Depth bool
}

// Wrap says what a sampler reads beyond the edge of a texture.
type Wrap uint8

// The ways to wrap.
const (
	WrapClamp Wrap = iota
	WrapRepeat
	WrapMirror
)

// Sampling is the state of a sampler, for code that has to sample by itself.
type Sampling struct {
	Wrap                            [3]Wrap // along u, v and w
	MagLinear, MinLinear, MipLinear bool
}
