struct Light {
    place: vec3f,
    on: bool,
    gains: array<f32, 2>,
    turn: mat2x2f,
}

struct Pair {
    a: f32,
    b: vec2f,
}

struct Padded_f32 {
    @size(16) value: f32,
}

struct Padded_vec2f {
    @size(16) value: vec2f,
}

struct Light_stored {
    place: vec3f,
    on: u32,
    gains: array<Padded_f32, 2>,
    turn: array<Padded_vec2f, 2>,
}

struct Scene {
    weights: array<Padded_f32, 3>,
    points: array<Padded_vec2f, 2>,
    flags: vec3u,
    wide: mat2x3f,
    tall: array<Padded_vec2f, 3>,
    square: mat4x4f,
    lights: array<Light_stored, 2>,
    pair: Pair,
    pick: i32,
}

struct Padded_u32 {
    @size(16) value: u32,
}

struct Loose {
    @size(16) unused: u32,
    @size(48) first: f32,
    second: vec2f,
    light: Light_stored,
    tall: array<Padded_vec2f, 3>,
    many: array<Padded_u32, 70>,
    pairs: array<Pair>,
}

struct Light_stored_2 {
    place: vec3f,
    on: u32,
    gains: array<f32, 2>,
    turn: mat2x2f,
}

struct Tight {
    light: Light_stored_2,
    flags: vec2u,
    wide: mat2x3f,
    square: mat4x4f,
    plain: mat3x3f,
    many: array<u32, 70>,
    sums: array<vec4f, 4>,
    weights: array<f32, 3>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read_write> loose: Loose;
@group(0) @binding(2) var<storage, read_write> tight: Tight;

@compute @workgroup_size(1, 1, 1)
fn main() {
    let i = scene.pick & 1;
    var light = load_scene_lights(i);
    light.gains[i] += scene.weights[i + 1].value;
    store_loose_light(load_tight_light());
    store_tight_light(light);
    tight.flags = vec2u(!vec3<bool>(scene.flags).zx);
    tight.flags[i] = u32(bool(scene.flags[i + 1]) != light.on);
    tight.wide = transpose(transpose(scene.wide) * 2.0);
    store_tight_wide(i + 1, load_tight_wide(i + 1) + scene.points[i].value);
    tight.wide[i][0] = scene.tall[2].value[i];
    tight.square = transpose(transpose(tight.square) * transpose(scene.square));
    let lanes = load_scene_square().xy;
    tight.square[2][i] = lanes.x;
    tight.square[0][i] = lanes.y;
    tight.plain[i] = load_scene_tall() * scene.points[1].value;
    store_loose_tall(load_scene_tall());
    store_loose_tall_2(load_loose_tall().zyx);
    let many = load_loose_many();
    store_loose_many(tight.many);
    tight.many = many;
    tight.weights = load_scene_weights();
    if u32(i) < u32(i32(arrayLength(&loose.pairs))) {
        loose.pairs[i] = scene.pair;
    }
    loose.first += loose.second.y;
    tight.sums[0] = vec4f(f32(i32(arrayLength(&loose.pairs))), f32(equal_Light(load_scene_lights_2(), light)), f32(equal_u32_x70(many, load_loose_many())), f32(!equal_Pair(scene.pair, Pair(1.0, vec2f(2.0)))));
}

fn load_scene_lights(i0: i32) -> Light {
    var value: Light;
    value.place = scene.lights[i0].place;
    value.on = bool(scene.lights[i0].on);
    value.gains[0] = scene.lights[i0].gains[0].value;
    value.gains[1] = scene.lights[i0].gains[1].value;
    value.turn[0] = scene.lights[i0].turn[0].value;
    value.turn[1] = scene.lights[i0].turn[1].value;
    return value;
}

fn load_tight_light() -> Light {
    var value: Light;
    value.place = tight.light.place;
    value.on = bool(tight.light.on);
    value.gains = tight.light.gains;
    value.turn = tight.light.turn;
    return value;
}

fn store_loose_light(value: Light) {
    loose.light.place = value.place;
    loose.light.on = u32(value.on);
    loose.light.gains[0].value = value.gains[0];
    loose.light.gains[1].value = value.gains[1];
    loose.light.turn[0].value = value.turn[0];
    loose.light.turn[1].value = value.turn[1];
}

fn store_tight_light(value: Light) {
    tight.light.place = value.place;
    tight.light.on = u32(value.on);
    tight.light.gains = value.gains;
    tight.light.turn = value.turn;
}

fn load_tight_wide(i0: i32) -> vec2f {
    var value: vec2f;
    value.x = tight.wide[0][i0];
    value.y = tight.wide[1][i0];
    return value;
}

fn store_tight_wide(i0: i32, value: vec2f) {
    tight.wide[0][i0] = value.x;
    tight.wide[1][i0] = value.y;
}

fn load_scene_square() -> vec4f {
    var value: vec4f;
    value.x = scene.square[0][3];
    value.y = scene.square[1][3];
    value.z = scene.square[2][3];
    value.w = scene.square[3][3];
    return value;
}

fn load_scene_tall() -> mat2x3f {
    var value: mat2x3f;
    value[0].x = scene.tall[0].value[0];
    value[0].y = scene.tall[1].value[0];
    value[0].z = scene.tall[2].value[0];
    value[1].x = scene.tall[0].value[1];
    value[1].y = scene.tall[1].value[1];
    value[1].z = scene.tall[2].value[1];
    return value;
}

fn store_loose_tall(value: mat2x3f) {
    loose.tall[0].value[0] = value[0].x;
    loose.tall[1].value[0] = value[0].y;
    loose.tall[2].value[0] = value[0].z;
    loose.tall[0].value[1] = value[1].x;
    loose.tall[1].value[1] = value[1].y;
    loose.tall[2].value[1] = value[1].z;
}

fn load_loose_tall() -> vec3f {
    var value: vec3f;
    value.x = loose.tall[0].value[0];
    value.y = loose.tall[1].value[0];
    value.z = loose.tall[2].value[0];
    return value;
}

fn store_loose_tall_2(value: vec3f) {
    loose.tall[0].value[1] = value.x;
    loose.tall[1].value[1] = value.y;
    loose.tall[2].value[1] = value.z;
}

fn load_loose_many() -> array<u32, 70> {
    var value: array<u32, 70>;
    for (var n0 = 0; n0 < 70; n0++) {
        value[n0] = loose.many[n0].value;
    }
    return value;
}

fn store_loose_many(given: array<u32, 70>) {
    var value = given;
    for (var n0 = 0; n0 < 70; n0++) {
        loose.many[n0].value = value[n0];
    }
}

fn load_scene_weights() -> array<f32, 3> {
    var value: array<f32, 3>;
    value[0] = scene.weights[0].value;
    value[1] = scene.weights[1].value;
    value[2] = scene.weights[2].value;
    return value;
}

fn load_scene_lights_2() -> Light {
    var value: Light;
    value.place = scene.lights[0].place;
    value.on = bool(scene.lights[0].on);
    value.gains[0] = scene.lights[0].gains[0].value;
    value.gains[1] = scene.lights[0].gains[1].value;
    value.turn[0] = scene.lights[0].turn[0].value;
    value.turn[1] = scene.lights[0].turn[1].value;
    return value;
}

fn equal_f32_x2(a: array<f32, 2>, b: array<f32, 2>) -> bool {
    if !(a[0] == b[0]) { return false; }
    if !(a[1] == b[1]) { return false; }
    return true;
}

fn equal_mat2x2f(a: mat2x2f, b: mat2x2f) -> bool {
    if any(!(a[0] == b[0])) { return false; }
    if any(!(a[1] == b[1])) { return false; }
    return true;
}

fn equal_Light(a: Light, b: Light) -> bool {
    if any(!(a.place == b.place)) { return false; }
    if a.on != b.on { return false; }
    if !equal_f32_x2(a.gains, b.gains) { return false; }
    if !equal_mat2x2f(a.turn, b.turn) { return false; }
    return true;
}

fn equal_u32_x70(a: array<u32, 70>, b: array<u32, 70>) -> bool {
    var x = a;
    var y = b;
    for (var i = 0; i < 70; i++) {
        if x[i] != y[i] { return false; }
    }
    return true;
}

fn equal_Pair(a: Pair, b: Pair) -> bool {
    if !(a.a == b.a) { return false; }
    if any(!(a.b == b.b)) { return false; }
    return true;
}
