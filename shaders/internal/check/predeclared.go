package check

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// predeclaredTable gives the meaning of each gl_ name that is not an input: an int
// constant's value, or the input that it is a vendor's spelling of. The limits are the
// least that GLSL 4.60 promises (section 7.3), so that they hold on every device.
const predeclaredTable = `
SubGroupSizeARB=gl_SubgroupSize SubGroupInvocationARB=gl_SubgroupInvocationID
SubGroupEqMaskARB=gl_SubgroupEqMask SubGroupGeMaskARB=gl_SubgroupGeMask SubGroupGtMaskARB=gl_SubgroupGtMask
SubGroupLeMaskARB=gl_SubgroupLeMask SubGroupLtMaskARB=gl_SubgroupLtMask
WarpSizeNV=gl_SubgroupSize ThreadInWarpNV=gl_SubgroupInvocationID
ThreadEqMaskNV=gl_SubgroupEqMask ThreadGeMaskNV=gl_SubgroupGeMask ThreadGtMaskNV=gl_SubgroupGtMask
ThreadLeMaskNV=gl_SubgroupLeMask ThreadLtMaskNV=gl_SubgroupLtMask
WorkGroupSize= MaxComputeWorkGroupCount= MaxComputeWorkGroupSize= DeviceIndex=0
ScopeDevice=1 ScopeWorkgroup=2 ScopeSubgroup=3 ScopeInvocation=4 ScopeQueueFamily=5
SemanticsRelaxed=0 SemanticsAcquire=2 SemanticsRelease=4 SemanticsAcquireRelease=8
SemanticsMakeAvailable=8192 SemanticsMakeVisible=16384 SemanticsVolatile=32768
StorageSemanticsNone=0 StorageSemanticsBuffer=64 StorageSemanticsShared=256 StorageSemanticsImage=2048 StorageSemanticsOutput=4096
MatrixUseA=0 MatrixUseB=1 MatrixUseAccumulator=2 MatrixOperandsSaturatingAccumulation=16
CooperativeMatrixLayoutRowMajor=0 CooperativeMatrixLayoutColumnMajor=1
MaxComputeUniformComponents=1024 MaxComputeTextureImageUnits=16 MaxComputeImageUniforms=8
MaxComputeAtomicCounters=8 MaxComputeAtomicCounterBuffers=1 MaxAtomicCounterBindings=1 MaxAtomicCounterBufferSize=32
MaxCombinedAtomicCounters=8 MaxCombinedAtomicCounterBuffers=1 MaxCombinedImageUniforms=8 MaxCombinedShaderOutputResources=8
MaxCombinedTextureImageUnits=96 MaxTextureImageUnits=16 MaxImageUnits=8 MaxImageSamples=0 MaxSamples=4
MinProgramTexelOffset=-8 MaxProgramTexelOffset=7 MaxDrawBuffers=8 MaxVertexAttribs=16
`

var predeclaredNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for entry := range strings.FieldsSeq(predeclaredTable) {
		name, meaning, _ := strings.Cut(entry, "=")
		names["gl_"+name] = meaning
	}
	for id := tree.GlobalInvocationID; id <= tree.SubgroupLtMask; id++ {
		names[id.String()] = ""
	}
	return names
})

// predeclared checks a name that the author did not declare.
func (c *checker) predeclared(e *syntax.Expr) tree.Expr {
	var k *tree.Const
	switch e.Text {
	case "true", "false":
		k = tree.NewBool(e.Text == "true")
	case "gl_WorkGroupSize":
		return c.workGroupSize(e.Pos)
	case "gl_MaxComputeWorkGroupCount":
		return c.convert(uvec3([3]int{65535, 65535, 65535}, e.Pos), tree.Int)
	case "gl_MaxComputeWorkGroupSize":
		return c.convert(uvec3([3]int{1024, 1024, 64}, e.Pos), tree.Int)
	default:
		if id := tree.InputNamed(e.Text); id != tree.NoInput {
			return c.input(id, e.Pos)
		}
		meaning, known := predeclaredNames()[e.Text]
		if !known {
			c.undeclared(e)
		}
		if id := tree.InputNamed(meaning); id != tree.NoInput {
			return vendorInput(e.Text, c.input(id, e.Pos))
		}
		n, _ := strconv.Atoi(meaning)
		k = tree.NewInt(n)
	}
	k.At = e.Pos
	return k
}

// vendorInput gives an input the type that it has under a vendor's name.
func vendorInput(name string, x tree.Expr) tree.Expr {
	switch {
	case strings.HasSuffix(name, "MaskARB"):
		return lowBits(x, tree.ScalarOf(tree.Uint64))
	case strings.HasSuffix(name, "MaskNV"):
		return lowBits(x, uintType)
	}
	return x
}

func (c *checker) input(id tree.InputID, at diag.Pos) tree.Expr {
	if c.inputs[id] == nil {
		c.inputs[id] = c.m.Input(id)
	}
	return &tree.Ref{Node: tree.Node{At: at, T: c.inputs[id].Type}, Var: c.inputs[id]}
}

func (c *checker) undeclared(e *syntax.Expr) {
	name := e.Text
	if builtinTypes()[name].Type != nil {
		c.fail(e.Pos, "'%s' is a type, not a value; construct one with %[1]s(...)", name)
	}
	candidates := slices.Concat(keys(predeclaredNames()), []string{"true", "false"}, c.visible(func(s *symbol) bool { return s.v != nil }))
	advice := remedy(name, candidates, "declare it above this line")
	if stageOfName(name) != "" {
		advice = "it exists only in " + stageOfName(name) + " shaders: use gl_GlobalInvocationID and buffers"
	}
	for _, v := range c.m.Globals {
		if t := v.Type.Base(); v.Space.IsBlock() && v.Name != "" {
			if _, has := c.structs[t].index[name]; has {
				advice = "did you mean '" + v.Name + "." + name + "'?"
			} else if t.Name == name {
				advice = "that is the block's name: in code, use its instance name '" + v.Name + "'"
			}
		}
	}
	if builtinFunctions()[name] == nil {
		c.poison(syntax.Ident{Text: name, Pos: e.Pos})
	}
	c.failUnknown(e.Pos, "'%s' is not declared; %s", name, advice)
}
