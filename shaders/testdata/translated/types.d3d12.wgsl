struct Pair {
    at: vec3f,
    weight: f32,
}

struct Result_Pair_x2 {
    value: array<Pair, 2>,
}

struct Turn {
    m: mat2x2f,
}

struct Turn_stored {
    m: array<vec2f, 2>,
}

struct Data {
    pairs: array<Pair, 2>,
    turn: Turn_stored,
    bits: vec3u,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var<storage, read_write> flag: atomic<u32>;

var<workgroup> common_turn: Turn_stored;

fn swapped(given: array<Pair, 2>) -> Result_Pair_x2 {
    return Result_Pair_x2(array<Pair, 2>(given[1], given[0]));
}

fn bitsOf(p: Pair) -> vec3u {
    return bitcast<vec3u>(p.at);
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    store_data_pairs(swapped(load_data_pairs().value).value);
    store_common_turn_m(load_data_turn_m());
    store_data_turn(load_common_turn());
    data.bits = bitsOf(data.pairs[0]);
    atomicExchange(&flag, atomicOr(&flag, 0u) + 1u);
}

fn load_data_pairs() -> Result_Pair_x2 {
    var value: array<Pair, 2>;
    value[0] = data.pairs[0];
    value[1] = data.pairs[1];
    return Result_Pair_x2(value);
}

fn store_data_pairs(value: array<Pair, 2>) {
    data.pairs[0] = value[0];
    data.pairs[1] = value[1];
}

fn load_data_turn_m() -> mat2x2f {
    var value: mat2x2f;
    value[0] = data.turn.m[0];
    value[1] = data.turn.m[1];
    return value;
}

fn store_common_turn_m(value: mat2x2f) {
    common_turn.m[0] = value[0];
    common_turn.m[1] = value[1];
}

fn load_common_turn() -> Turn {
    var value: Turn;
    value.m[0] = common_turn.m[0];
    value.m[1] = common_turn.m[1];
    return value;
}

fn store_data_turn(value: Turn) {
    data.turn.m[0] = value.m[0];
    data.turn.m[1] = value.m[1];
}
