package tree

// InputID identifies a built-in input, such as gl_GlobalInvocationID.
type InputID uint8

// The built-in inputs.
const (
	NoInput InputID = iota
	GlobalInvocationID
	LocalInvocationID
	LocalInvocationIndex
	WorkGroupID
	NumWorkGroups
	SubgroupSize
	SubgroupInvocationID
	SubgroupID
	NumSubgroups
	SubgroupEqMask
	SubgroupGeMask
	SubgroupGtMask
	SubgroupLeMask
	SubgroupLtMask
)

// inputs holds each one's name, and its count of uints.
var inputs = [...]struct {
	name string
	rows int
}{
	GlobalInvocationID: {"gl_GlobalInvocationID", 3}, LocalInvocationID: {"gl_LocalInvocationID", 3},
	LocalInvocationIndex: {"gl_LocalInvocationIndex", 1}, WorkGroupID: {"gl_WorkGroupID", 3},
	NumWorkGroups: {"gl_NumWorkGroups", 3}, SubgroupSize: {"gl_SubgroupSize", 1},
	SubgroupInvocationID: {"gl_SubgroupInvocationID", 1}, SubgroupID: {"gl_SubgroupID", 1},
	NumSubgroups: {"gl_NumSubgroups", 1}, SubgroupEqMask: {"gl_SubgroupEqMask", 4},
	SubgroupGeMask: {"gl_SubgroupGeMask", 4}, SubgroupGtMask: {"gl_SubgroupGtMask", 4},
	SubgroupLeMask: {"gl_SubgroupLeMask", 4}, SubgroupLtMask: {"gl_SubgroupLtMask", 4},
}

// InputNamed returns the input that GLSL has by this name, or NoInput.
func InputNamed(name string) InputID {
	for id := range inputs {
		if inputs[id].name == name {
			return InputID(id)
		}
	}
	return NoInput
}

// String returns the input's name in GLSL.
func (id InputID) String() string { return inputs[id].name }

// IsSubgroup reports whether the input describes subgroups.
func (id InputID) IsSubgroup() bool { return id >= SubgroupSize }

// IsMask reports whether the input is a ballot of the subgroup's lanes.
func (id InputID) IsMask() bool { return id >= SubgroupEqMask }

// Input returns a built-in input, adding it to the globals if the module does not use it yet.
func (m *Module) Input(id InputID) *Var {
	for _, v := range m.Globals {
		if v.Input == id {
			return v
		}
	}
	v := &Var{Name: id.String(), Type: VectorOf(Uint, inputs[id].rows), Space: Input, Input: id, Binding: -1}
	m.Globals = append(m.Globals, v)
	return v
}
