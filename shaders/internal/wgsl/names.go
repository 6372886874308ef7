package wgsl

import (
	"strings"
	"sync"
	"unicode"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// keywords are WGSL's keywords and reserved words, with those that only naga
// reserves. Not even a member may have one as its name.
const keywords = `alias break case const const_assert continue continuing default diagnostic discard else enable
false fn for if let loop override requires return struct switch true var while
NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast
catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared handle highp
impl implements import inline inout instanceof interface layout lowp macro macro_rules match mediump meta mod module
move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null
nullptr of operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected
pub public readonly ref regardless register reinterpret_cast require resource restrict self set shared signed sizeof
smooth snorm static static_assert static_cast std subroutine super target template this thread_local throw trait try
type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where
with writeonly yield
array atomic bitcast bool f16 f32 f64 i32 i64 u32 u64 ptr sampler sampler_comparison vec2 vec3 vec4
mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4
texture_1d texture_2d texture_2d_array texture_3d texture_cube texture_cube_array texture_multisampled_2d
texture_storage_1d texture_storage_2d texture_storage_2d_array texture_storage_3d texture_external
texture_depth_2d texture_depth_2d_array texture_depth_cube texture_depth_cube_array texture_depth_multisampled_2d`

// predeclared are the other names that generated code may need, and that the
// author's must therefore not hide.
const predeclared = `function private workgroup uniform storage read write read_write
vec2i vec3i vec4i vec2u vec3u vec4u vec2f vec3f vec4f vec2h vec3h vec4h
mat2x2f mat2x3f mat2x4f mat3x2f mat3x3f mat3x4f mat4x2f mat4x3f mat4x4f
mat2x2h mat2x3h mat2x4h mat3x2h mat3x3h mat3x4h mat4x2h mat4x3h mat4x4h
abs acos acosh all any arrayLength asin asinh atan atan2 atanh ceil clamp cos cosh countLeadingZeros countOneBits
cross degrees determinant distance dot exp exp2 extractBits faceForward firstLeadingBit firstTrailingBit floor fma
fract insertBits inverseSqrt ldexp length log log2 max min mix normalize pow radians reflect refract reverseBits round
saturate select sign sin sinh smoothstep sqrt step tan tanh transpose trunc
pack2x16float pack2x16snorm pack2x16unorm pack4x8snorm pack4x8unorm
unpack2x16float unpack2x16snorm unpack2x16unorm unpack4x8snorm unpack4x8unorm
atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore
atomicSub atomicXor storageBarrier textureBarrier workgroupBarrier workgroupUniformLoad
textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers textureNumLevels textureNumSamples
textureSampleCompareLevel textureSampleGrad textureSampleLevel textureStore
quadBroadcast quadSwapDiagonal quadSwapX quadSwapY subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupBallot
subgroupBroadcast subgroupBroadcastFirst subgroupElect subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd
subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle subgroupShuffleDown
subgroupShuffleUp subgroupShuffleXor subgroupXor`

// nagaBuiltins are the functions that naga looks up before the author's own.
const nagaBuiltins = `countTrailingZeros dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine frexp fwidth fwidthCoarse
fwidthFine modf outerProduct quantizeToF16 textureSample textureSampleBias textureSampleCompare
RayDesc RayIntersection acceleration_structure ray_query`

// reservedWords says of each reserved name whether it is a keyword.
var reservedWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, list := range []string{predeclared, nagaBuiltins} {
		for word := range strings.FieldsSeq(list) {
			words[word] = false
		}
	}
	for id := range inputs {
		words[tree.InputID(id).String()] = false
	}
	for _, f := range tree.Formats() {
		words[f.WebGPU()] = false
	}
	for word := range strings.FieldsSeq(keywords) {
		words[word] = true
	}
	return words
})

func isReserved(name string) bool {
	_, found := reservedWords()[name]
	return found
}

// identifier returns name in a form that WGSL allows: it may not be empty, a lone
// underscore, or start with two.
func identifier(name string) string {
	if name == "" || name == "_" || strings.HasPrefix(name, "__") {
		return "x" + name
	}
	return name
}

// structNames are the names of a struct and its fields.
type structNames struct {
	name     string
	fields   []string
	declared bool
}

func (w *writer) global(want string) string {
	name := w.namer.Global(identifier(want))
	w.globals[name] = true
	return name
}

// nameGlobals names what the author declared, before anything that is generated.
func (w *writer) nameGlobals() {
	w.funcs[w.m.Entry] = w.global(w.m.Entry.Name)
	var unnamed []*tree.Var
	for _, v := range w.m.Globals {
		switch {
		case v.Space == tree.Input:
		case isBare(v):
			w.vars[v] = w.global(v.Type.Fields[0].Name)
		case v.Name == "":
			unnamed = append(unnamed, v)
		default:
			w.vars[v] = w.global(v.Name)
		}
	}
	for _, fn := range w.m.Funcs {
		if fn != w.m.Entry && !fn.Helper {
			w.funcs[fn] = w.global(fn.Name)
		}
	}
	for _, t := range w.m.Structs {
		w.namesOf(t)
	}
	for _, v := range unnamed {
		w.vars[v] = w.global(lowerFirst(blockName(v)))
	}
	for _, fn := range w.m.Funcs {
		if fn.Helper {
			w.funcs[fn] = w.global(fn.Name)
		}
	}
}

// lowerFirst puts the first word of a name in lower case: UBOData gives uboData.
func lowerFirst(name string) string {
	n := len(name) - len(strings.TrimLeftFunc(name, unicode.IsUpper))
	if n > 1 && n < len(name) && unicode.IsLower(rune(name[n])) {
		n--
	}
	return strings.ToLower(name[:n]) + name[n:]
}

func blockName(v *tree.Var) string {
	switch {
	case v.Space == tree.Loose:
		return "Uniforms"
	case v.Space == tree.Counters:
		return "Counters"
	case v.Type.Name == "":
		return "Block"
	}
	return v.Type.Name
}

func (w *writer) namesOf(t *tree.Type) *structNames {
	if w.structs[t] == nil {
		w.structs[t] = &structNames{name: w.global(t.Name), fields: fieldNames(t)}
	}
	return w.structs[t]
}

func fieldNames(t *tree.Type) []string {
	namer := pass.NewNamer(func(name string) bool { return reservedWords()[name] })
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = namer.Global(identifier(f.Name))
	}
	return names
}
