enable f16;

struct Data {
    scale: f16,
    v: vec3h,
    m: mat2x2h,
    bits: u32,
    wide: f32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var<uniform> gains: array<vec4u, 1>;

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

fn c_mod_f16vec3(x: vec3h, y: f16) -> vec3h {
    return vec3h(vec3f(c_mod(f32(x.x), f32(y)), c_mod(f32(x.y), f32(y)), c_mod(f32(x.z), f32(y))));
}

fn inverted(m: mat2x2h) -> mat2x2h {
    return divide_mat2x2h(mat2x2h(m[1].y, -m[0].y, -m[1].x, m[0].x), determinant(m));
}

fn is_nan(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_nan_float16_t(x: f16) -> bool {
    return is_nan(f32(x));
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    data.v = c_mod_f16vec3(data.v * data.scale, 0.5h) + f16(unpack2x16float(word_of_gains(u32(data.bits % 3u) * 2u + 0u))[(u32(data.bits % 3u) * 2u + 0u) / 2u % 2u]);
    data.m = inverted(add_mat2x2h(data.m, 1.0h));
    data.bits = pack2x16float(vec2f(data.v.xy)) + u32(is_nan_float16_t(data.scale));
    let value = data.scale;
    data.scale = value + 1.0h;
    data.wide = f32(value) + f32(data.v.z);
}

fn f32_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn divide_mat2x2h(a: mat2x2h, b: f16) -> mat2x2h {
    return mat2x2h(a[0] / b, a[1] / b);
}

fn word_of_gains(offset: u32) -> u32 {
    return gains[offset / 16u][offset / 4u % 4u];
}

fn add_mat2x2h(a: mat2x2h, b: f16) -> mat2x2h {
    return mat2x2h(a[0] + b, a[1] + b);
}
