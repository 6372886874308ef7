@group(0) @binding(0) var color: texture_2d<f32>;
@group(0) @binding(6) var<storage, read_write> color_texels: array<u32>; // rgba8 texels, in rows padded to 256 bytes
@group(0) @binding(1) var volume: texture_storage_3d<r32float, read_write>;
@group(0) @binding(2) var layers: texture_2d_array<f32>;
@group(0) @binding(7) var<storage, read_write> layers_texels: array<vec2u>; // rgba16f texels, in rows padded to 256 bytes
@group(0) @binding(3) var tally: texture_2d<i32>;
@group(0) @binding(8) var<storage, read_write> tally_texels: array<atomic<i32>>; // r32i texels, in rows padded to 256 bytes
@group(0) @binding(4) var line: texture_2d<f32>;
@group(0) @binding(5) var faces: texture_storage_2d_array<rgba32uint, write>;
@group(0) @binding(9) var<storage, read_write> result: array<vec4f, 16>;

fn quotients(x: vec2i, y: i32) -> vec2i {
    return vec2i(x.x / y, x.y / y);
}

@compute @workgroup_size(4, 4, 1)
fn main(
    @builtin(global_invocation_id) gl_GlobalInvocationID: vec3u,
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
) {
    let at = vec2i(gl_GlobalInvocationID.xy);
    let c = load_color(at);
    store_color(at, c.zyxw);
    store_color(at + vec2i(textureDimensions(color)), vec4f(1.0));
    store_volume(vec3i(at, 1), load_volume(vec3i(at, 1)) + load_line(at.x).y);
    store_layers(vec3i(at, 1), load_layers(vec3i(at, 0)) * 2.0);
    add_tally(quotients(at, 2), at.x - 9);
    compSwap_tally(vec2i(3), 1000, 7);
    store_faces(vec3i(at, 4), vec4u(vec2u(vec2i(textureDimensions(faces))), u32(vec3i(vec3u(textureDimensions(layers), textureNumLayers(layers))).z), u32(i32(textureDimensions(line).x))));
    result[gl_LocalInvocationIndex] = c + load_color(at - 4) + load_layers(vec3i(at, 9)) + load_line(-1);
}

fn load_color(at: vec2i) -> vec4f {
    if any(vec2u(at) >= textureDimensions(color)) { return vec4f(); }
    let size = textureDimensions(color);
    let i = u32(at.y) * ((size.x + 63u) / 64u * 64u) + u32(at.x);
    let bits = color_texels[i];
    return unpack4x8unorm(bits);
}

fn store_color(at: vec2i, value: vec4f) {
    if any(vec2u(at) >= textureDimensions(color)) { return; }
    let size = textureDimensions(color);
    let i = u32(at.y) * ((size.x + 63u) / 64u * 64u) + u32(at.x);
    color_texels[i] = u32(pack4x8unorm(value));
}

fn load_volume(at: vec3i) -> vec4f {
    if any(vec3u(at) >= textureDimensions(volume)) { return vec4f(); }
    return textureLoad(volume, at);
}

fn load_line(at: i32) -> vec4f {
    if any(vec2u(vec2i(at, 0)) >= textureDimensions(line)) { return vec4f(); }
    return textureLoad(line, vec2i(at, 0), 0);
}

fn store_volume(at: vec3i, value: vec4f) {
    if any(vec3u(at) >= textureDimensions(volume)) { return; }
    textureStore(volume, at, value);
}

fn load_layers(at: vec3i) -> vec4f {
    if any(vec2u(at.xy) >= textureDimensions(layers)) || u32(at.z) >= textureNumLayers(layers) { return vec4f(); }
    let size = textureDimensions(layers);
    let i = (u32(at.z) * size.y + u32(at.xy.y)) * ((size.x + 31u) / 32u * 32u) + u32(at.xy.x);
    let bits = layers_texels[i];
    return vec4f(unpack2x16float(extractBits(bits.x, 0u, 16u) << 0u).x, unpack2x16float(extractBits(bits.x, 16u, 16u) << 0u).x, unpack2x16float(extractBits(bits.y, 0u, 16u) << 0u).x, unpack2x16float(extractBits(bits.y, 16u, 16u) << 0u).x);
}

fn store_layers(at: vec3i, value: vec4f) {
    if any(vec2u(at.xy) >= textureDimensions(layers)) || u32(at.z) >= textureNumLayers(layers) { return; }
    let size = textureDimensions(layers);
    let i = (u32(at.z) * size.y + u32(at.xy.y)) * ((size.x + 31u) / 32u * 32u) + u32(at.xy.x);
    layers_texels[i] = vec2u(pack2x16float(vec2f(value.x, 0.0)) | (pack2x16float(vec2f(value.y, 0.0)) << 16u), pack2x16float(vec2f(value.z, 0.0)) | (pack2x16float(vec2f(value.w, 0.0)) << 16u));
}

fn add_tally(at: vec2i, value: i32) -> i32 {
    if any(vec2u(at) >= textureDimensions(tally)) { return 0; }
    let size = textureDimensions(tally);
    let i = u32(at.y) * ((size.x + 63u) / 64u * 64u) + u32(at.x);
    return atomicAdd(&tally_texels[i], value);
}

fn compSwap_tally(at: vec2i, expected: i32, value: i32) -> i32 {
    if any(vec2u(at) >= textureDimensions(tally)) { return 0; }
    let size = textureDimensions(tally);
    let i = u32(at.y) * ((size.x + 63u) / 64u * 64u) + u32(at.x);
    var seen = atomicCompareExchangeWeak(&tally_texels[i], expected, value);
    while !seen.exchanged && seen.old_value == expected {
        seen = atomicCompareExchangeWeak(&tally_texels[i], expected, value);
    }
    return seen.old_value;
}

fn store_faces(at: vec3i, value: vec4u) {
    if any(vec2u(at.xy) >= textureDimensions(faces)) || u32(at.z) >= textureNumLayers(faces) { return; }
    textureStore(faces, at.xy, at.z, value);
}
