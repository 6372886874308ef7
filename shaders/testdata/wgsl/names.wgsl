struct type_ {
    self_: f32,
    min: f32,
    loop_: i32,
}

struct Padded_bool {
    @size(16) value: u32,
}

struct storage_ {
    @size(16) ref_: type_,
    value: array<Padded_bool, 2>,
}

@group(0) @binding(0) var<storage, read_write> var_: storage_;
@group(0) @binding(1) var<storage, read> i0: i32;
@group(0) @binding(2) var<uniform> f32_: f32;

fn product_modulo(a: i32, b: i32, m: i32) -> i32 {
    let reciprocal = 1.0 / f32(m);
    let r = i32(u32(a) * u32(b) - u32(m) * u32(i32(f32(a) * f32(b) * reciprocal)));
    return r - m * i32(round(f32(r) * reciprocal));
}

fn power_modulo(n: i32, m: i32) -> i32 {
    var r = 1i << u32(n >> 4u);
    r = product_modulo(r, r * (1 + ((n >> 3u) & 1)), m);
    r = product_modulo(r, r * (1 + ((n >> 2u) & 1)), m);
    r = product_modulo(r, r * (1 + ((n >> 1u) & 1)), m);
    return product_modulo(r, r * (1 + (n & 1)), m);
}

fn exact_mod(x: f32, y: f32) -> f32 {
    let a = bitcast<u32>(x) & 0x7fffffffu;
    let b = bitcast<u32>(y) & 0x7fffffffu;
    let gap = max(i32(a >> 23u) - i32(b >> 23u), 0);
    let m = i32((b & 0x7fffffu) | 0x800000u);
    var factor = 1i << u32(min(gap, 23));
    if gap > 23 {
        factor = power_modulo(gap, m);
    }
    var r = product_modulo(i32((a & 0x7fffffu) | 0x800000u), factor, m);
    r += (r >> 31u) & m;
    var rest = select(select(bitcast<f32>(bitcast<u32>(f32(r)) - 0xb800000u) * bitcast<f32>(b & 0x7f800000u), 0.0, r == 0), abs(x), a < b);
    let opposite = min(bitcast<u32>(abs(y) - rest), b - u32(b != 0x7f800000u));
    rest = select(rest, select(bitcast<f32>(opposite), rest, rest == 0.0), (bitcast<i32>(x) ^ bitcast<i32>(y)) < 0);
    return select(select(bitcast<f32>(bitcast<u32>(rest) | (bitcast<u32>(y) & 0x80000000u)), 0.0, rest == 0.0), f32_from_bits(0x7fc00000u), ((a >= 0x7f800000u) | (b > 0x7f800000u)) | (b < 0x800000u));
}

fn c_mod(x: f32, y: f32) -> f32 {
    return exact_mod(x, y);
}

fn select_(let_: f32) -> f32 {
    return let_ + 1.0;
}

fn select_2(fn_: i32) -> f32 {
    return f32(fn_) * 2.0;
}

fn mod_f32(x_: f32) -> f32 {
    return c_mod(x_, 0.75);
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    let vec4f_ = select_(f32_) + select_2(i0);
    let max_ = mod_f32(vec4f_);
    let max_2 = max_ + 1.0;
    var value = load_var_value();
    var_.ref_ = type_(vec4f(vec4f_).y, select(max_2, max_, i0 > 2), i32(value[i0 & 1]));
}

fn f32_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn load_var_value() -> array<bool, 2> {
    var value: array<bool, 2>;
    value[0] = bool(var_.value[0].value);
    value[1] = bool(var_.value[1].value);
    return value;
}
