@group(0) @binding(0) var stack: texture_2d_array<f32>;
@group(0) @binding(1) var<storage, read_write> stack_texels: array<u32>; // r32f texels, in rows padded to 256 bytes
@group(0) @binding(2) var cubes: texture_cube_array<f32>;
@group(0) @binding(3) var volume: texture_3d<f32>;
@group(0) @binding(4) var volume_sampler: sampler;
@group(0) @binding(5) var<storage, read_write> has_run: u32;

@compute @workgroup_size(1, 1, 1)
fn main(@builtin(global_invocation_id) gl_GlobalInvocationID: vec3u) {
    if all(gl_GlobalInvocationID == vec3u()) { has_run = 1u; }
    let n = f32(i32(u32(vec3i(vec3u(textureDimensions(stack), textureNumLayers(stack))).z) + u32(vec3i(vec3u(textureDimensions(cubes, 0), textureNumLayers(cubes))).z)));
    store_stack(vec3i(0, 0, 1), n * textureSampleLevel(volume, volume_sampler, vec3f(0.5), 0.0, vec3i(1, 0, -1)));
    store_stack(vec3i(), load_stack(vec3i(0, 0, 1)));
}

fn store_stack(at: vec3i, value: vec4f) {
    if any(vec2u(at.xy) >= textureDimensions(stack)) || u32(at.z) >= textureNumLayers(stack) { return; }
    let size = textureDimensions(stack);
    let i = (u32(at.z) * size.y + u32(at.xy.y)) * ((size.x + 63u) / 64u * 64u) + u32(at.xy.x);
    stack_texels[i] = u32(bitcast<u32>(value.x));
}

fn load_stack(at: vec3i) -> vec4f {
    if any(vec2u(at.xy) >= textureDimensions(stack)) || u32(at.z) >= textureNumLayers(stack) { return vec4f(); }
    let size = textureDimensions(stack);
    let i = (u32(at.z) * size.y + u32(at.xy.y)) * ((size.x + 63u) / 64u * 64u) + u32(at.xy.x);
    let bits = stack_texels[i];
    return vec4f(bitcast<f32>(bits), 0, 0, 1);
}
