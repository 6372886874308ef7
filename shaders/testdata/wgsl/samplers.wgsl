struct Results {
    p: vec4f,
    result: array<vec4f>,
}

@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(13) var depth_depth: texture_depth_2d;
@group(0) @binding(1) var plain: sampler;
@group(0) @binding(2) var nearer: sampler_comparison;
@group(0) @binding(3) var lamps: texture_depth_cube_array;
@group(0) @binding(14) var lamps_comparison: sampler_comparison;
@group(0) @binding(4) var screen: texture_2d<f32>;
@group(0) @binding(15) var screen_sampler: sampler;
@group(0) @binding(5) var table: texture_2d<f32>;
@group(0) @binding(6) var smooth4: texture_multisampled_2d<u32>;
@group(0) @binding(7) var ramps: texture_2d_array<f32>;
@group(0) @binding(16) var ramps_sampler: sampler;
@group(0) @binding(8) var zones: texture_2d_array<i32>;
@group(0) @binding(9) var small: texture_2d_array<f32>;
@group(0) @binding(17) var<storage, read_write> small_texels: array<atomic<u32>>; // r8_snorm texels, in rows padded to 256 bytes
@group(0) @binding(10) var glow: texture_2d_array<f32>;
@group(0) @binding(18) var<storage, read_write> glow_texels: array<u32>; // r11f_g11f_b10f texels, in rows padded to 256 bytes
@group(0) @binding(11) var list: texture_2d<u32>;
@group(0) @binding(19) var<storage, read_write> list_texels: array<u32>; // rg16ui texels, in rows padded to 256 bytes
@group(0) @binding(12) var<storage, read_write> results: Results;

fn is_nan(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn to_integer(x: f32) -> i32 {
    return i32(select(clamp(x, -2.1474836e+09, 2.1474835e+09), 0.0, is_nan(x)));
}

fn to_integer_vec2(x: vec2f) -> vec2i {
    return vec2i(to_integer(x.x), to_integer(x.y));
}

fn to_integer_vec3(x: vec3f) -> vec3i {
    return vec3i(to_integer(x.x), to_integer(x.y), to_integer(x.z));
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    results.result[0] = textureSampleLevel(depth, plain, results.p.xy, 0.0) + sample_depth_depth(results.p);
    if 1u < u32(i32(arrayLength(&results.result))) {
        results.result[1] = textureGatherCompare(depth_depth, nearer, results.p.xy, results.p.z) + sample_lamps(results.p, 0.5);
    }
    if 2u < u32(i32(arrayLength(&results.result))) {
        results.result[2] = textureSampleLevel(screen, screen_sampler, results.p.xy / vec2f(textureDimensions(screen)), 0.0) + fetch_screen(to_integer_vec2(results.p.xy)) + fetch_table(i32(textureDimensions(table).x * textureDimensions(table).y) - 1);
    }
    if 3u < u32(i32(arrayLength(&results.result))) {
        results.result[3] = vec4f(fetch_smooth4(vec2i(textureDimensions(smooth4)) - 1, i32(textureNumSamples(smooth4)) - 1));
    }
    if 4u < u32(i32(arrayLength(&results.result))) {
        results.result[4] = sample_ramps(results.p.xy, results.p.z, results.p.w) + vec4f(sample_zones(results.p, results.p.xyz, results.p.zyx) + vec3i(vec3u(textureDimensions(zones, 0), textureNumLayers(zones) / 6u)).z);
    }
    store_small(to_integer_vec2(results.p.xy), load_small(vec2i(vec2u(textureDimensions(small).x, textureNumLayers(small))) - 1));
    store_glow(to_integer_vec3(results.p.xyz), load_glow(vec3i(vec3u(textureDimensions(glow), textureNumLayers(glow) / 6u)) - 1));
    store_list(to_integer(results.p.x), load_list(i32(textureDimensions(list).x * textureDimensions(list).y) - 1));
}

fn sample_depth_depth(at: vec4f) -> f32 {
    return textureSampleCompareLevel(depth_depth, nearer, at.xy / at.w, at.z / at.w);
}

fn sample_lamps(at: vec4f, reference: f32) -> f32 {
    return textureSampleCompareLevel(lamps, lamps_comparison, at.xyz, i32(max(floor(at.w + 0.5), 0.0)), reference);
}

fn fetch_screen(at: vec2i) -> vec4f {
    return select(textureLoad(screen, at, 0), vec4f(), any(vec2u(at) >= textureDimensions(screen, 0)));
}

fn fetch_table(at: i32) -> vec4f {
    return select(textureLoad(table, vec2i(at % i32(textureDimensions(table).x), at / i32(textureDimensions(table).x)), 0), vec4f(), any(vec2u(vec2i(at % i32(textureDimensions(table).x), at / i32(textureDimensions(table).x))) >= textureDimensions(table, 0)));
}

fn fetch_smooth4(at: vec2i, level: i32) -> vec4u {
    return select(textureLoad(smooth4, at, level), vec4u(), any(vec2u(at) >= textureDimensions(smooth4)));
}

fn sample_ramps(at: vec2f, dx: f32, dy: f32) -> vec4f {
    return textureSampleGrad(ramps, ramps_sampler, vec2f(at.x, 0.5), i32(max(floor(at.y + 0.5), 0.0)), vec2f(dx, 0.0), vec2f(dy, 0.0));
}

fn wrap_clamp(i: i32, n: i32) -> i32 {
    return clamp(i, 0, n - 1);
}

fn texel_of_zones(at: vec2i, layer: i32, level: i32) -> vec4i {
    let size = vec2i(textureDimensions(zones, level));
    return textureLoad(zones, vec2i(wrap_clamp(at.x, size.x), wrap_clamp(at.y, size.y)), min(layer, i32(textureNumLayers(zones)) - 1), level);
}

fn nearest_zones(at: vec2f, layer: i32, offset: vec2i, level: i32) -> vec4i {
    let scaled = at * vec2f(textureDimensions(zones, level));
    return texel_of_zones(vec2i(floor(scaled)) + offset, layer, level);
}

fn filter_zones(at: vec2f, layer: i32, offset: vec2i, lod: f32) -> vec4i {
    if lod <= 0.0 { return nearest_zones(at, layer, offset, 0); }
    let level = min(lod, f32(textureNumLevels(zones) - 1u));
    return nearest_zones(at, layer, offset, i32(ceil(level + 0.5)) - 1);
}

fn cube_face(d: vec3f) -> vec3f {
    let a = abs(d);
    var f = vec4f(select(d.x, -d.x, d.z < 0.0), -d.y, a.z, select(4.0, 5.0, d.z < 0.0));
    if a.x > a.z && a.x > a.y {
        f = vec4f(select(-d.z, d.z, d.x < 0.0), -d.y, a.x, select(0.0, 1.0, d.x < 0.0));
    } else if a.y > a.z {
        f = vec4f(d.x, select(d.z, -d.z, d.y < 0.0), a.y, select(2.0, 3.0, d.y < 0.0));
    }
    return vec3f(f.xy / f.z * 0.5 + 0.5, f.w);
}

fn sample_zones(at: vec4f, dx: vec3f, dy: vec3f) -> vec4i {
    return filter_zones(cube_face(at.xyz).xy, i32(cube_face(at.xyz).z) + 6 * min(i32(max(floor(at.w + 0.5), 0.0)), i32(textureNumLayers(zones)) / 6 - 1), vec2i(), log2(max(max(length(dx * vec2f(textureDimensions(zones)).x * 0.5 / max(abs(at.x), max(abs(at.y), abs(at.z)))), length(dy * vec2f(textureDimensions(zones)).x * 0.5 / max(abs(at.x), max(abs(at.y), abs(at.z))))), 1e-20)));
}

fn load_small(at: vec2i) -> vec4f {
    if any(vec2u(vec2i(at.x, 0)) >= textureDimensions(small)) || u32(at.y) >= textureNumLayers(small) { return vec4f(); }
    let size = textureDimensions(small);
    let i = (u32(at.y) * size.y + u32(vec2i(at.x, 0).y)) * ((size.x + 255u) / 256u * 256u) + u32(vec2i(at.x, 0).x);
    let bits = atomicLoad(&small_texels[i / 4u]) >> (i % 4u * 8u);
    return vec4f(max(f32(extractBits(i32(bits), 0u, 8u)) / 127.0, -1.0), 0, 0, 1);
}

fn store_small(at: vec2i, value: vec4f) {
    if any(vec2u(vec2i(at.x, 0)) >= textureDimensions(small)) || u32(at.y) >= textureNumLayers(small) { return; }
    let size = textureDimensions(small);
    let i = (u32(at.y) * size.y + u32(vec2i(at.x, 0).y)) * ((size.x + 255u) / 256u * 256u) + u32(vec2i(at.x, 0).x);
    let shift = i % 4u * 8u;
    atomicAnd(&small_texels[i / 4u], ~(0xffu << shift));
    atomicOr(&small_texels[i / 4u], ((u32(i32(round(clamp(value.x, -1.0, 1.0) * 127.0))) & 0xffu)) << shift);
}

fn load_glow(at: vec3i) -> vec4f {
    if any(vec2u(at.xy) >= textureDimensions(glow)) || u32(at.z) >= textureNumLayers(glow) { return vec4f(); }
    let size = textureDimensions(glow);
    let i = (u32(at.z) * size.y + u32(at.xy.y)) * ((size.x + 63u) / 64u * 64u) + u32(at.xy.x);
    let bits = glow_texels[i];
    return vec4f(unpack2x16float(extractBits(bits, 0u, 11u) << 4u).x, unpack2x16float(extractBits(bits, 11u, 11u) << 4u).x, unpack2x16float(extractBits(bits, 22u, 10u) << 5u).x, 1);
}

fn store_glow(at: vec3i, value: vec4f) {
    if any(vec2u(at.xy) >= textureDimensions(glow)) || u32(at.z) >= textureNumLayers(glow) { return; }
    let size = textureDimensions(glow);
    let i = (u32(at.z) * size.y + u32(at.xy.y)) * ((size.x + 63u) / 64u * 64u) + u32(at.xy.x);
    glow_texels[i] = u32(((pack2x16float(vec2f(max(value.x, 0.0), 0.0)) >> 4u) & 0x7ffu) | (((pack2x16float(vec2f(max(value.y, 0.0), 0.0)) >> 4u) & 0x7ffu) << 11u) | (((pack2x16float(vec2f(max(value.z, 0.0), 0.0)) >> 5u) & 0x3ffu) << 22u));
}

fn load_list(at: i32) -> vec4u {
    if any(vec2u(vec2i(at % i32(textureDimensions(list).x), at / i32(textureDimensions(list).x))) >= textureDimensions(list)) { return vec4u(); }
    let size = textureDimensions(list);
    let i = u32(vec2i(at % i32(textureDimensions(list).x), at / i32(textureDimensions(list).x)).y) * ((size.x + 63u) / 64u * 64u) + u32(vec2i(at % i32(textureDimensions(list).x), at / i32(textureDimensions(list).x)).x);
    let bits = list_texels[i];
    return vec4u(extractBits(bits, 0u, 16u), extractBits(bits, 16u, 16u), 0, 1);
}

fn store_list(at: i32, value: vec4u) {
    if any(vec2u(vec2i(at % i32(textureDimensions(list).x), at / i32(textureDimensions(list).x))) >= textureDimensions(list)) { return; }
    let size = textureDimensions(list);
    let i = u32(vec2i(at % i32(textureDimensions(list).x), at / i32(textureDimensions(list).x)).y) * ((size.x + 63u) / 64u * 64u) + u32(vec2i(at % i32(textureDimensions(list).x), at / i32(textureDimensions(list).x)).x);
    list_texels[i] = u32(min(value.x, 65535u) | (min(value.y, 65535u) << 16u));
}
