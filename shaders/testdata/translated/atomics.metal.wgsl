struct Data {
    stats: array<atomic<u32>, 3>,
    x: array<f32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var<storage, read_write> has_run: u32;

@compute @workgroup_size(64, 1, 1)
fn main(@builtin(global_invocation_id) gl_GlobalInvocationID: vec3u) {
    if all(gl_GlobalInvocationID == vec3u()) { has_run = 1u; }
    let mine = select(0.0, data.x[gl_GlobalInvocationID.x], gl_GlobalInvocationID.x < u32(i32(arrayLength(&data.x))));
    add_data_stats(mine);
    min_data_stats(mine);
    max_data_stats(mine);
}

fn add_data_stats(value: f32) -> f32 {
    var carried = bitcast<u32>(value);
    while carried != 0u {
        let sum = bitcast<f32>(atomicExchange(&data.stats[0], 0u)) + bitcast<f32>(carried);
        carried = atomicExchange(&data.stats[0], bitcast<u32>(sum));
    }
    return 0.0;
}

fn rank_for_min(bits: u32) -> u32 {
    return select(bits ^ select(0x7fffffffu, 0u, bits >= 0x80000000u), 0u, (bits & 0x7fffffffu) > 0x7f800000u);
}

fn min_data_stats(value: f32) -> f32 {
    var carried = bitcast<u32>(value);
    var below = atomicLoad(&data.stats[1]);
    while rank_for_min(carried) > rank_for_min(below) {
        below = carried;
        carried = atomicExchange(&data.stats[1], carried);
    }
    return 0.0;
}

fn rank_for_max(bits: u32) -> u32 {
    return select(bits ^ select(0x80000000u, 0xffffffffu, bits >= 0x80000000u), 0u, (bits & 0x7fffffffu) > 0x7f800000u);
}

fn max_data_stats(value: f32) -> f32 {
    var carried = bitcast<u32>(value);
    var below = atomicLoad(&data.stats[2]);
    while rank_for_max(carried) > rank_for_max(below) {
        below = carried;
        carried = atomicExchange(&data.stats[2], carried);
    }
    return 0.0;
}
