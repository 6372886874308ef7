// Package reflection describes translated WGSL or SPIR-V to a host that has its own WebGPU or Vulkan
// code. It comes last in the compiler's data flow: its types, marshalled as JSON,
// are the output of `tandem translate --reflect`, which docs/reflection.md defines.
package reflection

import (
	"strings"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Version changes only when a field is removed or changes its meaning.
const Version = 1

// Shader is all that a host needs to make a pipeline and bind its arguments.
type Shader struct {
	Version       int    `json:"version"`
	EntryPoint    string `json:"entryPoint"`
	WorkgroupSize [3]int `json:"workgroupSize"`
	// RequiredFeatures and RequiredLimits can be passed to requestDevice. For SPIR-V they have Vulkan's names.
	RequiredFeatures []string       `json:"requiredFeatures"`
	RequiredLimits   map[string]int `json:"requiredLimits"`
	Bindings         []Binding      `json:"bindings"`
	// Unused names the GLSL resources that the code does not declare.
	Unused    []string   `json:"unused"`
	Constants []Constant `json:"constants"`
	// The code is one of these two.
	WGSL  string `json:"wgsl,omitempty"`
	SPIRV []byte `json:"spirv,omitempty"`
}

// Binding is one entry of a bind group or a descriptor set. A GLSL resource may have several.
type Binding struct {
	// Name is the GLSL block's or variable's, and Instance a block's instance name.
	Name     string `json:"name"`
	Instance string `json:"instance,omitempty"`
	// Kind is what the GLSL declares, and Address its binding there, as in "ssbo:0".
	Kind    string `json:"kind"`
	Address string `json:"address,omitempty"`
	// Role is what to bind: uniform, storage, storageTexture, texture, sampler or texels.
	// SPIR-V has no texels, but combinedSampler and push.
	Role string `json:"role"`
	// Added marks an entry that the translation needs beside the resource's first.
	Added    bool   `json:"added"`
	Written  bool   `json:"written"`
	Read     bool   `json:"read"`
	WGSLName string `json:"wgslName,omitempty"`
	Group    int    `json:"group"`
	Binding  int    `json:"binding"`
	Layout   Entry  `json:"layout,omitzero"`
	// For SPIR-V, one of these takes the place of Layout.
	Descriptor *Descriptor `json:"descriptor,omitempty"`
	Push       *PushRange  `json:"push,omitempty"`
	// Format is WebGPU's name for an image's format, or for SPIR-V GLSL's.
	Format string `json:"format,omitempty"`
	// Type is the GLSL type of what is not a block, as in "image1D".
	Type    string   `json:"type,omitempty"`
	Members []Member `json:"members,omitempty"`
}

// Entry is a GPUBindGroupLayoutEntry.
type Entry struct {
	Binding        int            `json:"binding"`
	Visibility     int            `json:"visibility"`
	Buffer         map[string]any `json:"buffer,omitempty"`
	Texture        map[string]any `json:"texture,omitempty"`
	StorageTexture map[string]any `json:"storageTexture,omitempty"`
	Sampler        map[string]any `json:"sampler,omitempty"`
}

// Constant is a specialization constant. Its value is built into the code.
type Constant struct {
	Name    string `json:"name"`
	ID      int    `json:"id"`
	Type    string `json:"type"`
	Default any    `json:"default"`
	Value   any    `json:"value"`
}

// computeStage is GPUShaderStage.COMPUTE.
const computeStage = 4

var (
	kinds = map[resource.Kind]string{
		resource.Storage: "buffer", resource.Uniform: "uniform", resource.Push: "pushConstants",
		resource.Loose: "plainUniforms", resource.Counters: "atomicCounters", resource.Image: "image",
		resource.Combined: "combinedSampler", resource.Texture: "texture", resource.Sampler: "sampler",
	}
	roles = map[resource.Role]struct{ name, limit string }{
		resource.RoleUniform: {"uniform", "maxUniformBuffersPerShaderStage"},
		resource.RoleStorage: {"storage", "maxStorageBuffersPerShaderStage"},
		resource.RoleTexels:  {"texels", "maxStorageBuffersPerShaderStage"},
		resource.RoleImage:   {"storageTexture", "maxStorageTexturesPerShaderStage"},
		resource.RoleTexture: {"texture", "maxSampledTexturesPerShaderStage"},
		resource.RoleSampler: {"sampler", "maxSamplersPerShaderStage"},
	}
)

// Of describes code, which p.WGSL or p.SPIRV returned.
func Of(p *shaders.Program, code *shaders.Code) *Shader {
	s := &Shader{
		Version: Version, EntryPoint: code.Entry, WorkgroupSize: p.Module.LocalSize,
		Bindings: []Binding{}, Unused: []string{}, Constants: []Constant{},
	}
	if code.Words != nil {
		s.describeVulkan(p, code)
	} else {
		s.describeWebGPU(p, code)
	}
	declared := map[int]bool{}
	for i, slot := range code.Slots {
		s.Bindings[i].Added, declared[slot.Resource] = declared[slot.Resource], true
	}
	for i, r := range p.Resources {
		if !declared[i] {
			s.Unused = append(s.Unused, r.Name)
		}
	}
	for _, c := range p.Module.Constants {
		s.Constants = append(s.Constants, Constant{c.Name, c.ID, c.Value.Type().String(), values(c.Default)[0], values(c.Value)[0]})
	}
	return s
}

// features goes by what the code enables, since some of GLSL's are emulated.
func features(wgsl string) []string {
	list := []string{}
	for line := range strings.Lines(wgsl) {
		switch strings.TrimSpace(line) {
		case "enable f16;":
			list = append(list, "shader-f16")
		case "enable subgroups;":
			list = append(list, "subgroups")
		}
	}
	return list
}

func (s *Shader) atLeast(limit string, n int) {
	if n > s.RequiredLimits[limit] {
		s.RequiredLimits[limit] = n
	}
}

// describeWebGPU fills in what a host needs to run WGSL.
func (s *Shader) describeWebGPU(p *shaders.Program, code *shaders.Code) {
	size := code.GroupSize
	s.WGSL, s.RequiredFeatures = code.Text, features(code.Text)
	s.RequiredLimits = map[string]int{
		"maxComputeWorkgroupSizeX": size[0], "maxComputeWorkgroupSizeY": size[1], "maxComputeWorkgroupSizeZ": size[2],
		"maxComputeInvocationsPerWorkgroup": size[0] * size[1] * size[2],
	}
	s.atLeast("maxComputeWorkgroupStorageSize", p.SharedBytes+code.AddedSharedBytes)
	for _, slot := range code.Slots {
		r := &p.Resources[slot.Resource]
		s.Bindings = append(s.Bindings, binding(r, slot))
		s.RequiredLimits[roles[slot.Role].limit]++
		s.atLeast("maxBindGroups", slot.Group+1)
		switch slot.Role {
		case resource.RoleUniform:
			s.atLeast("maxUniformBufferBindingSize", r.MinBinding())
		case resource.RoleStorage:
			s.atLeast("maxStorageBufferBindingSize", r.MinBinding())
		}
	}
}

// common returns what is said of a slot in either language.
func common(r *resource.Resource, slot resource.Slot) Binding {
	b := Binding{
		Name: r.Name, Instance: r.Instance, Kind: kinds[r.Kind], Address: r.Address(),
		Written: slot.Written, Read: r.Read || r.Atomic, Group: slot.Group, Binding: slot.Binding,
	}
	if r.Kind.IsBlock() {
		b.Members = members(r.Layout)
	} else {
		b.Type = r.Type.String()
	}
	return b
}

func binding(r *resource.Resource, slot resource.Slot) Binding {
	b := common(r, slot)
	b.Role, b.WGSLName, b.Layout = roles[slot.Role].name, slot.Name, Entry{Binding: slot.Binding, Visibility: computeStage}
	if format, ok := slot.Format.Info(); ok {
		b.Format = format.WebGPU()
	}
	view := strings.ToLower(slot.Dim.String()) + either(slot.Arrayed, "-array", "")
	switch slot.Role {
	case resource.RoleUniform:
		b.Layout.Buffer = map[string]any{"type": "uniform", "minBindingSize": r.MinBinding()}
	case resource.RoleStorage:
		b.Layout.Buffer = map[string]any{"type": either(slot.Written, "storage", "read-only-storage"), "minBindingSize": r.MinBinding()}
	case resource.RoleTexels:
		b.Layout.Buffer = map[string]any{"type": "storage"}
	case resource.RoleImage:
		b.Layout.StorageTexture = map[string]any{"access": either(slot.Read, "read-write", "write-only"), "format": b.Format, "viewDimension": view}
	case resource.RoleTexture:
		b.Layout.Texture = map[string]any{"sampleType": sampleType(r, slot), "viewDimension": view, "multisampled": r.Type.Multisampled}
	case resource.RoleSampler:
		b.Layout.Sampler = map[string]any{"type": either(slot.Depth, "comparison", "filtering")}
	}
	return b
}

func sampleType(r *resource.Resource, slot resource.Slot) string {
	switch kind := r.Type.Kind; {
	case slot.Depth:
		return "depth"
	case kind.IsInteger():
		return either(kind.IsSigned(), "sint", "uint")
	}
	return either(slot.Filtered, "float", "unfilterable-float")
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
