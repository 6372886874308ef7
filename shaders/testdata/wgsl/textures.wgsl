struct Results {
    pick: i32,
    result: array<array<vec4f, 20>, 4>,
}

var<private> table: array<vec3f, 4> = array<vec3f, 4>(vec3f(1.0, 0.2, -0.3), vec3f(0.3, -1.0, 0.2), vec3f(-0.2, 0.3, 1.0), vec3f(0.2, 0.3, -1.0));

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(10) var photo_sampler: sampler;
@group(0) @binding(1) var ramp: texture_2d<f32>;
@group(0) @binding(11) var ramp_sampler: sampler;
@group(0) @binding(2) var volume: texture_3d<f32>;
@group(0) @binding(12) var volume_sampler: sampler;
@group(0) @binding(3) var layers: texture_2d_array<f32>;
@group(0) @binding(13) var layers_sampler: sampler;
@group(0) @binding(4) var sky: texture_cube<f32>;
@group(0) @binding(14) var sky_sampler: sampler;
@group(0) @binding(5) var ids: texture_2d<u32>;
@group(0) @binding(6) var cells: texture_3d<i32>;
@group(0) @binding(7) var regions: texture_2d_array<u32>;
@group(0) @binding(8) var pair_0: texture_2d<f32>;
@group(0) @binding(15) var pair_0_sampler: sampler;
@group(0) @binding(9) var pair_1: texture_2d<f32>;
@group(0) @binding(16) var pair_1_sampler: sampler;
@group(0) @binding(17) var<storage, read_write> results: Results;

fn shifted(uv: vec2f) -> vec4f {
    return textureSampleLevel(photo, photo_sampler, uv, 0.0, vec2i(1, -1));
}

fn access_pair(which: i32, arg: vec2f) -> vec4f {
    switch which {
        case 0: {
            return textureSampleLevel(pair_0, pair_0_sampler, arg, 0.0, vec2i(1, -1));
        }
        case 1: {
            return textureSampleLevel(pair_1, pair_1_sampler, arg, 0.0, vec2i(1, -1));
        }
        default: {
            return vec4f();
        }
    }
}

fn shifted_2(from_index: i32, uv: vec2f) -> vec4f {
    return access_pair(from_index, uv);
}

@compute @workgroup_size(4, 1, 1)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let i = i32(gl_LocalInvocationIndex);
    let p = vec3f(0.09375, 0.40625, 0.65625) + vec3f(0.5, -0.25, 0.25) * f32(i);
    let direction = table[i];
    results.result[i][0] = textureSampleLevel(photo, photo_sampler, p.xy, 0.0);
    results.result[i][1] = textureSampleLevel(photo, photo_sampler, p.xy, 1.0);
    results.result[i][2] = sample_photo(vec3f(p.xy * 2.0, 2.0));
    results.result[i][3] = textureSampleGrad(photo, photo_sampler, p.xy, vec2f(0.5, 0.0), vec2f(0.0, 0.25));
    results.result[i][4] = textureGather(1, photo, photo_sampler, p.xy);
    results.result[i][5] = textureGather(0, photo, photo_sampler, p.xy + vec2f(vec2i(i, 1)) / vec2f(textureDimensions(photo)));
    results.result[i][6] = gather_photo(p.xy);
    results.result[i][7] = fetch_photo(vec2i(i / 2), 0, vec2i(1, 0));
    results.result[i][8] = textureSampleLevel(ramp, ramp_sampler, vec2f(p.x, 0.5), 0.0, vec2i(1, 0)) + fetch_ramp(i, 0);
    results.result[i][9] = textureSampleLevel(volume, volume_sampler, p, 0.0);
    results.result[i][10] = sample_layers(vec3f(p.xy, f32(i) * 0.6 - 0.7));
    results.result[i][11] = textureSampleLevel(sky, sky_sampler, direction, 0.0);
    results.result[i][12] = vec4f(nearest_ids(p.xy, 0, vec2i(), 0));
    results.result[i][13] = vec4f(filter_ids(p.xy, 0, vec2i(), 1.0) + gather_b_ids(p.xy, 0, vec2i()));
    results.result[i][14] = vec4f(nearest_cells(p, 0, vec3i(0, 1, -1), 0));
    results.result[i][15] = vec4f(sample_regions(direction));
    results.result[i][16] = shifted(p.xy) + shifted_2(results.pick & 1, p.xy);
    results.result[i][17] = vec4f(vec2f(vec2i(textureDimensions(photo, 1))), f32(i32(textureNumLevels(photo))), f32(i32(textureDimensions(ramp, 0).x)));
    results.result[i][19] = fetch_photo_2(vec2i(i - 1, 1), 1) + fetch_layers(vec3i(0, 0, i), 0);
    results.result[i][18] = vec4f(vec3f(vec3i(vec3u(textureDimensions(layers, 0), textureNumLayers(layers)))), f32(vec2i(textureDimensions(sky, 0)).y));
}

fn sample_photo(at: vec3f) -> vec4f {
    return textureSampleLevel(photo, photo_sampler, at.xy / at.z, 0.0);
}

fn gather_photo(at: vec2f) -> vec4f {
    return vec4f(textureGather(0, photo, photo_sampler, at, vec2i()).w, textureGather(0, photo, photo_sampler, at, vec2i(1, 0)).w, textureGather(0, photo, photo_sampler, at, vec2i(-1)).w, textureGather(0, photo, photo_sampler, at, vec2i(0, 2)).w);
}

fn fetch_photo(at: vec2i, level: i32, offset: vec2i) -> vec4f {
    return select(textureLoad(photo, at + offset, level), vec4f(), any(vec2u(at + offset) >= textureDimensions(photo, level)) || u32(level) >= textureNumLevels(photo));
}

fn fetch_ramp(at: i32, level: i32) -> vec4f {
    return select(textureLoad(ramp, vec2i(at, 0), level), vec4f(), any(vec2u(vec2i(at, 0)) >= textureDimensions(ramp, level)) || u32(level) >= textureNumLevels(ramp));
}

fn sample_layers(at: vec3f) -> vec4f {
    return textureSampleLevel(layers, layers_sampler, at.xy, i32(max(floor(at.z + 0.5), 0.0)), 0.0);
}

fn wrap_clamp(i: i32, n: i32) -> i32 {
    return clamp(i, 0, n - 1);
}

fn texel_of_ids(at: vec2i, layer: i32, level: i32) -> vec4u {
    let size = vec2i(textureDimensions(ids, level));
    return textureLoad(ids, vec2i(wrap_clamp(at.x, size.x), wrap_clamp(at.y, size.y)), level);
}

fn nearest_ids(at: vec2f, layer: i32, offset: vec2i, level: i32) -> vec4u {
    let scaled = at * vec2f(textureDimensions(ids, level));
    return texel_of_ids(vec2i(floor(scaled)) + offset, layer, level);
}

fn filter_ids(at: vec2f, layer: i32, offset: vec2i, lod: f32) -> vec4u {
    if lod <= 0.0 { return nearest_ids(at, layer, offset, 0); }
    let level = min(lod, f32(textureNumLevels(ids) - 1u));
    return nearest_ids(at, layer, offset, i32(ceil(level + 0.5)) - 1);
}

fn gather_b_ids(at: vec2f, layer: i32, offset: vec2i) -> vec4u {
    let scaled = at * vec2f(textureDimensions(ids, 0)) - 0.5;
    let first = vec2i(floor(scaled)) + offset;
    return vec4u(texel_of_ids(first + vec2i(0, 1), layer, 0).z, texel_of_ids(first + vec2i(1, 1), layer, 0).z, texel_of_ids(first + vec2i(1, 0), layer, 0).z, texel_of_ids(first + vec2i(0, 0), layer, 0).z);
}

fn texel_of_cells(at: vec3i, layer: i32, level: i32) -> vec4i {
    let size = vec3i(textureDimensions(cells, level));
    return textureLoad(cells, vec3i(wrap_clamp(at.x, size.x), wrap_clamp(at.y, size.y), wrap_clamp(at.z, size.z)), level);
}

fn nearest_cells(at: vec3f, layer: i32, offset: vec3i, level: i32) -> vec4i {
    let scaled = at * vec3f(textureDimensions(cells, level));
    return texel_of_cells(vec3i(floor(scaled)) + offset, layer, level);
}

fn texel_of_regions(at: vec2i, layer: i32, level: i32) -> vec4u {
    let size = vec2i(textureDimensions(regions, level));
    return textureLoad(regions, vec2i(wrap_clamp(at.x, size.x), wrap_clamp(at.y, size.y)), min(layer, i32(textureNumLayers(regions)) - 1), level);
}

fn nearest_regions(at: vec2f, layer: i32, offset: vec2i, level: i32) -> vec4u {
    let scaled = at * vec2f(textureDimensions(regions, level));
    return texel_of_regions(vec2i(floor(scaled)) + offset, layer, level);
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

fn sample_regions(at: vec3f) -> vec4u {
    return nearest_regions(cube_face(at).xy, i32(cube_face(at).z), vec2i(), 0);
}

fn fetch_photo_2(at: vec2i, level: i32) -> vec4f {
    return select(textureLoad(photo, at, level), vec4f(), any(vec2u(at) >= textureDimensions(photo, level)) || u32(level) >= textureNumLevels(photo));
}

fn fetch_layers(at: vec3i, level: i32) -> vec4f {
    return select(textureLoad(layers, at.xy, at.z, level), vec4f(), any(vec2u(at.xy) >= textureDimensions(layers, level)) || u32(at.z) >= textureNumLayers(layers) || u32(level) >= textureNumLevels(layers));
}
