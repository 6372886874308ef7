package check

import (
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// extension says what becomes of one of GLSL's extensions.
type extension struct {
	supported bool
	needs     tree.Features
}

// extensionGroups names extensions without their "GL_". A word that ends in a
// colon is the start of the names after it.
var extensionGroups = []struct {
	extension
	names string
}{
	{extension{true, 0}, `
		ARB_: compute_shader shader_storage_buffer_object shader_image_load_store shader_image_size shader_atomic_counters
		shader_atomic_counter_ops uniform_buffer_object shading_language_420pack shading_language_packing shading_language_include
		enhanced_layouts explicit_uniform_location explicit_attrib_location separate_shader_objects arrays_of_arrays gpu_shader5
		shader_bit_encoding texture_gather texture_query_levels texture_cube_map_array texture_rectangle texture_multisample
		shader_texture_lod shader_texture_image_samples shader_precision ES3_1_compatibility ES3_2_compatibility gl_spirv
		EXT_: scalar_block_layout control_flow_attributes control_flow_attributes2 debug_printf null_initializer
		samplerless_texture_functions shader_image_load_formatted shader_image_load_store shader_integer_mix nonuniform_qualifier
		shader_implicit_conversions shader_non_constant_global_initializers gpu_shader5 texture_array texture_buffer
		texture_cube_map_array texture_shadow_lod shared_memory_block subgroup_uniform_control_flow maximal_reconvergence
		shader_explicit_arithmetic_types shader_explicit_arithmetic_types_int32 shader_explicit_arithmetic_types_float32
		device_group nontemporal_keyword expect_assume integer_dot_product
		AMD_: shader_trinary_minmax
		OES_: gpu_shader5 texture_3D texture_buffer texture_cube_map_array texture_storage_multisample_2d_array
		GOOGLE_: include_directive cpp_style_line_directive
		KHR_: memory_scope_semantics vulkan_glsl
		NV_: image_formats`},
	{extension{true, tree.FeatureDouble}, "ARB_gpu_shader_fp64 EXT_shader_explicit_arithmetic_types_float64"},
	{extension{true, tree.FeatureHalf}, "AMD_gpu_shader_half_float EXT_: shader_explicit_arithmetic_types_float16 shader_16bit_storage"},
	{extension{true, tree.FeatureInt64}, "ARB_gpu_shader_int64 AMD_gpu_shader_int64 EXT_shader_explicit_arithmetic_types_int64"},
	{extension{true, tree.FeatureInt16}, "AMD_gpu_shader_int16 EXT_shader_explicit_arithmetic_types_int16"},
	{extension{true, tree.FeatureInt8}, "EXT_: shader_explicit_arithmetic_types_int8 shader_8bit_storage"},
	{extension{true, tree.FeatureFloatAtomics}, "NV_shader_atomic_float EXT_: shader_atomic_float shader_atomic_float2"},
	{extension{true, tree.FeatureImageAtomics}, "OES_shader_image_atomic"},
	{extension{true, tree.FeatureInt64Atomics}, "EXT_shader_atomic_int64 NV_shader_atomic_int64"},
	{extension{true, tree.FeatureSubgroups}, `ARB_shader_group_vote
		KHR_shader_subgroup_: basic vote arithmetic ballot shuffle shuffle_relative clustered quad rotate
		EXT_shader_subgroup_extended_types_: int8 int16 int64 float16`},
	{extension{true, tree.FeatureSubgroups | tree.FeatureInt64}, "ARB_shader_ballot"},
	{extension{true, tree.FeatureCooperativeMatrix}, "KHR_cooperative_matrix"},

	// Shaders often ask for these in a shared header and then use nothing of them, or only a part that is supported.
	{extension{}, `
		ARB_: bindless_texture compute_variable_group_size shader_clock sparse_texture2 sparse_texture_clamp shader_draw_parameters
		derivative_control texture_query_lod shader_subroutine shader_viewport_layer_array shader_stencil_export sample_shading
		fragment_shader_interlock vertex_attrib_64bit viewport_array tessellation_shader draw_instanced fragment_coord_conventions
		EXT_: buffer_reference buffer_reference2 buffer_reference_uvec2 ray_query ray_tracing ray_flags_primitive_culling mesh_shader
		ray_tracing_position_fetch shader_image_int64 shader_realtime_clock spirv_intrinsics
		multiview demote_to_helper_invocation terminate_invocation fragment_shading_rate shader_io_blocks geometry_shader
		tessellation_shader gpu_shader4 bfloat16 float_e4m3 float_e5m2 shader_quad_control YUV_target spec_constant_composites
		KHR_: compute_shader_derivatives blend_equation_advanced
		NV_: gpu_shader5 shader_thread_group shader_thread_shuffle shader_subgroup_partitioned shader_sm_builtins bindless_texture
		cooperative_matrix cooperative_matrix2 integer_cooperative_matrix cooperative_vector compute_shader_derivatives
		shader_buffer_load shader_atomic_fp16_vector ray_tracing mesh_shader command_list
		AMD_: shader_ballot gcn_shader shader_image_load_store_lod gpu_shader_half_float_fetch
		OES_: EGL_image_external EGL_image_external_essl3 standard_derivatives shader_io_blocks sample_variables
		ANDROID_: extension_pack_es31a`},
}

var extensions = sync.OnceValue(func() map[string]extension {
	all := make(map[string]extension, 200)
	for _, group := range extensionGroups {
		prefix := "GL_"
		for word := range strings.FieldsSeq(group.names) {
			if start, ok := strings.CutSuffix(word, ":"); ok {
				prefix = "GL_" + start
			} else {
				all[prefix+word] = group.extension
			}
		}
	}
	return all
})

// Defines reports whether name is the macro of an extension that a device with the features can run.
func Defines(name string, have tree.Features) bool {
	e := extensions()[name]
	return e.supported && have.Has(e.needs)
}

func checkExtensions(list []preprocess.Extension, r *diag.Reporter) {
	for _, e := range list {
		if _, known := extensions()[e.Name]; known || e.Name == "all" || e.Behavior == "disable" || r.Full() {
			continue
		}
		if e.Behavior == "require" {
			r.Errorf(e.Pos, "extension %s is not supported; %s", e.Name, remedy(e.Name, keys(extensions()), "remove the line and the code that needs it"))
		} else if len(r.Warnings) < diag.MaxReports {
			r.Warnf(e.Pos, "extension %s is not supported; %s", e.Name, remedy(e.Name, keys(extensions()), "the line has no effect"))
		}
	}
}
