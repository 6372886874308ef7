struct Pair {
    at: vec3f,
    weight: f32,
}

struct Turn {
    m: mat2x2f,
}

struct Data {
    pairs: array<Pair, 2>,
    turn: Turn,
    bits: vec3u,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var<storage, read_write> flag: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> has_run: u32;

var<workgroup> common_turn: Turn;

fn swapped(given: array<Pair, 2>) -> array<Pair, 2> {
    return array<Pair, 2>(given[1], given[0]);
}

fn bitsOf(p: Pair) -> vec3u {
    return bitcast<vec3u>(vec3f(p.at));
}

@compute @workgroup_size(1, 1, 1)
fn main(@builtin(global_invocation_id) gl_GlobalInvocationID: vec3u) {
    if all(gl_GlobalInvocationID == vec3u()) { has_run = 1u; }
    data.pairs = swapped(data.pairs);
    common_turn.m = data.turn.m;
    data.turn = common_turn;
    data.bits = bitsOf(data.pairs[0]);
    atomicStore(&flag, atomicLoad(&flag) + 1u);
}
