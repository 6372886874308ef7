struct Given {
    a: vec4f,
    b: vec4f,
    m: mat4x4f,
    k: vec4i,
    u: vec4u,
}

struct Results {
    f: array<vec4f, 24>,
    n: array<vec4i, 24>,
}

const third: f32 = 0.33333334;
const TAPS = array<vec2f, 3>(vec2f(1.0, 2.0), vec2f(0.5), vec2f());
var<private> TAPS_table: array<vec2f, 3> = TAPS;
const TURNS = array<mat3x3f, 2>(
    mat3x3f(vec3f(-1.0, 0.0, 0.0), vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, -1.0)),
    mat3x3f(vec3f(0.0, 1.0, 0.0), vec3f(-1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0)),
);
var<private> TURNS_table: array<mat3x3f, 2> = TURNS;
const LAST: i32 = 1;

@group(0) @binding(0) var<storage, read> given: Given;
@group(0) @binding(1) var<storage, read_write> results: Results;

fn signed_remainder(x: i32, y: i32) -> i32 {
    return x - x / y * y;
}

fn safe_extract(x: i32, offset: i32, count: i32) -> i32 {
    let start = min(u32(offset), 32u);
    let n = min(u32(count), 32u - start);
    return select((x << ((32u - start - n) & 31u)) >> ((32u - n) & 31u), 0, n == 0u);
}

fn safe_extract_ivec4(x: vec4i, offset: i32, count: i32) -> vec4i {
    return vec4i(safe_extract(x.x, offset, count), safe_extract(x.y, offset, count), safe_extract(x.z, offset, count), safe_extract(x.w, offset, count));
}

fn safe_insert(x: u32, bits: u32, offset: i32, count: i32) -> u32 {
    let start = min(u32(offset), 32u);
    let n = min(u32(count), 32u - start);
    let field = select((0xffffffffu >> ((32u - n) & 31u)) << (start & 31u), 0u, n == 0u);
    return (x & ~field) | ((bits << (start & 31u)) & field);
}

fn safe_insert_uvec4(x: vec4u, bits: vec4u, offset: i32, count: i32) -> vec4u {
    return vec4u(safe_insert(x.x, bits.x, offset, count), safe_insert(x.y, bits.y, offset, count), safe_insert(x.z, bits.z, offset, count), safe_insert(x.w, bits.w, offset, count));
}

fn signed_remainder_ivec4(x: vec4i, y: i32) -> vec4i {
    return vec4i(signed_remainder(x.x, y), signed_remainder(x.y, y), signed_remainder(x.z, y), signed_remainder(x.w, y));
}

fn safe_divisor(x: i32, y: i32) -> i32 {
    return select(y, 1, (y == 0) | ((y == -1) & (x == i32(-2147483648))));
}

fn safe_quotient(x: i32, y: i32) -> i32 {
    return x / safe_divisor(x, y);
}

fn safe_quotient_int(x: i32, y: vec4i) -> vec4i {
    return vec4i(safe_quotient(x, y.x), safe_quotient(x, y.y), safe_quotient(x, y.z), safe_quotient(x, y.w));
}

fn opaque(x: f32, zero: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + zero);
}

fn is_inf(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) == 0x7f800000u;
}

fn c_modf(x: f32, whole: ptr<function, f32>) -> f32 {
    *whole = trunc(x);
    let part = select(abs(x - *whole), 0.0, is_inf(x));
    return bitcast<f32>(bitcast<u32>(part) | (bitcast<u32>(x) & 0x80000000u));
}

fn c_modf_vec4(x: vec4f, whole: ptr<function, vec4f>) -> vec4f {
    var whole_2: f32;
    let result = c_modf(x.x, &whole_2);
    var whole_3: f32;
    let result_2 = c_modf(x.y, &whole_3);
    var whole_4: f32;
    let result_3 = c_modf(x.z, &whole_4);
    var whole_5: f32;
    let result_4 = c_modf(x.w, &whole_5);
    *whole = vec4f(whole_2, whole_3, whole_4, whole_5);
    return vec4f(result, result_2, result_3, result_4);
}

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

fn c_mod_vec4(x: vec4f, y: f32) -> vec4f {
    return vec4f(c_mod(x.x, y), c_mod(x.y, y), c_mod(x.z, y), c_mod(x.w, y));
}

fn log_edges(x: f32, inside: f32) -> f32 {
    let bits = bitcast<u32>(x);
    return select(select(select(inside, x, bits == 0x7f800000u), f32_from_bits(0x7fc00000u), bits > 0x7f800000u), f32_from_bits(0xff800000u), (bitcast<u32>(x) & 0x7fffffffu) == 0u);
}

fn bounded_log(x: f32) -> f32 {
    return log_edges(x, log(x));
}

fn c_asinh(x: f32) -> f32 {
    let modest = (bitcast<u32>(x) & 0x7fffffffu) < 0x45800000u;
    let a = abs(x);
    let s = x * x;
    let far = bounded_log(select(a, a + sqrt(s + 1.0), modest)) + select(0.6931472, 0.0, modest);
    return bitcast<f32>(bitcast<u32>(select(far, a * (1.0 - s * (0.16666667 - s * (0.075 - s * 0.043))), (bitcast<u32>(x) & 0x7fffffffu) < 1048576000u)) | (bitcast<u32>(x) & 0x80000000u));
}

fn c_asinh_vec4(x: vec4f) -> vec4f {
    return vec4f(c_asinh(x.x), c_asinh(x.y), c_asinh(x.z), c_asinh(x.w));
}

fn c_mix(x: f32, y: f32, a: f32) -> f32 {
    return x * select(1.0 - a, 0.0, a == 1.0) + y * a;
}

fn c_mix_vec4(x: vec4f, y: vec4f, a: f32) -> vec4f {
    return vec4f(c_mix(x.x, y.x, a), c_mix(x.y, y.y, a), c_mix(x.z, y.z, a), c_mix(x.w, y.w, a));
}

fn is_nan(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_less(a: f32, b: f32) -> bool {
    return ((a < b) & !is_nan(a)) & !is_nan(b);
}

fn c_step(edge: f32, x: f32) -> f32 {
    return select(1.0, 0.0, is_less(x, edge));
}

fn c_step_float(edge: f32, x: vec4f) -> vec4f {
    return vec4f(c_step(edge, x.x), c_step(edge, x.y), c_step(edge, x.z), c_step(edge, x.w));
}

fn c_ldexp(x: f32, power: i32, gl_WorkGroupID: vec3u, gl_NumWorkGroups: vec3u) -> f32 {
    let unseen_zero = (gl_NumWorkGroups.z - gl_WorkGroupID.z) >> 31u;
    let n = clamp(power, -300, 300);
    let k = n / 3;
    let r = opaque(opaque(opaque(x * bitcast<f32>(u32(k + 127) << 23u), unseen_zero) * bitcast<f32>(u32(k + 127) << 23u), unseen_zero) * bitcast<f32>(u32(n - 2 * k + 127) << 23u), unseen_zero);
    return r;
}

fn c_ldexp_vec4(x: vec4f, power: vec4i, gl_WorkGroupID: vec3u, gl_NumWorkGroups: vec3u) -> vec4f {
    return vec4f(c_ldexp(x.x, power.x, gl_WorkGroupID, gl_NumWorkGroups), c_ldexp(x.y, power.y, gl_WorkGroupID, gl_NumWorkGroups), c_ldexp(x.z, power.z, gl_WorkGroupID, gl_NumWorkGroups), c_ldexp(x.w, power.w, gl_WorkGroupID, gl_NumWorkGroups));
}

fn c_atan(x: f32) -> f32 {
    return select(bitcast<f32>(bitcast<u32>(abs(atan(x))) | (bitcast<u32>(x) & 0x80000000u)), x, ((bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u) | ((bitcast<u32>(x) & 0x7fffffffu) < 0x38d1b717u));
}

fn c_atan2(y: f32, x: f32) -> f32 {
    let low = min(bitcast<u32>(x) & 0x7fffffffu, bitcast<u32>(y) & 0x7fffffffu);
    let high = max(bitcast<u32>(x) & 0x7fffffffu, bitcast<u32>(y) & 0x7fffffffu);
    var sides = bitcast<vec2f>(vec2u(low, high));
    sides = select(sides * 0.25, sides, (bitcast<u32>(sides.y) & 0x7fffffffu) < 0x7149f2cau);
    var angle = select(select(c_atan(sides.x / sides.y), 0.7853982, low == high), 0.0, high < 0x800000u);
    angle = select(angle, 1.5707964 - angle, (bitcast<u32>(y) & 0x7fffffffu) > (bitcast<u32>(x) & 0x7fffffffu));
    angle = select(angle, 3.1415927 - angle, bitcast<i32>(x) < 0);
    return select(bitcast<f32>(bitcast<u32>(angle) | (bitcast<u32>(y) & 0x80000000u)), f32_from_bits(0x7fc00000u), high > 0x7f800000u);
}

fn c_atan2_vec4(y: vec4f, x: vec4f) -> vec4f {
    return vec4f(c_atan2(y.x, x.x), c_atan2(y.y, x.y), c_atan2(y.z, x.z), c_atan2(y.w, x.w));
}

fn c_frexp(x: f32, exponent: ptr<function, i32>) -> f32 {
    let biased = i32((bitcast<u32>(x) & 0x7fffffffu) >> 23u);
    let plain = (biased != 0) & (biased != 255);
    *exponent = select(0, biased - 126, plain);
    return select(x, bitcast<f32>((bitcast<u32>(x) & 0x807fffffu) | 0x3f000000u), plain);
}

fn c_frexp_vec4(x: vec4f, exponent: ptr<function, vec4i>) -> vec4f {
    var exponent_2: i32;
    let result = c_frexp(x.x, &exponent_2);
    var exponent_3: i32;
    let result_2 = c_frexp(x.y, &exponent_3);
    var exponent_4: i32;
    let result_3 = c_frexp(x.z, &exponent_4);
    var exponent_5: i32;
    let result_4 = c_frexp(x.w, &exponent_5);
    *exponent = vec4i(exponent_2, exponent_3, exponent_4, exponent_5);
    return vec4f(result, result_2, result_3, result_4);
}

fn zero_for_nan(x: f32) -> f32 {
    return select(x, 0.0, (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u);
}

fn zero_for_nan_vec2(x: vec2f) -> vec2f {
    return vec2f(zero_for_nan(x.x), zero_for_nan(x.y));
}

fn to_integer(x: f32) -> i32 {
    return i32(select(clamp(x, -2.1474836e+09, 2.1474835e+09), 0.0, is_nan(x)));
}

fn is_less_vec4(a: vec4f, b: vec4f) -> vec4<bool> {
    return vec4<bool>(is_less(a.x, b.x), is_less(a.y, b.y), is_less(a.z, b.z), is_less(a.w, b.w));
}

fn is_equal(a: f32, b: f32) -> bool {
    return ((a == b) & !is_nan(a)) & !is_nan(b);
}

fn is_equal_vec4(a: vec4f, b: vec4f) -> vec4<bool> {
    return vec4<bool>(is_equal(a.x, b.x), is_equal(a.y, b.y), is_equal(a.z, b.z), is_equal(a.w, b.w));
}

fn bounded_pack(v: vec2f) -> u32 {
    let bits = bitcast<vec2u>(v) & vec2u(0x7fffffffu);
    let beyond = vec2u(bits >= vec2u(0x477ff000u)) + 512u * vec2u(bits > vec2u(0x7f800000u));
    return pack2x16float(bitcast<vec2f>(bitcast<vec2u>(bitcast<vec2f>(min(bits, vec2u(0x477fe000u)))) | (bitcast<vec2u>(v) & vec2u(0x80000000u)))) + beyond.x + (beyond.y << 16u);
}

fn inverted(m: mat4x4f) -> mat4x4f {
    let a = m[0].xyz;
    let b = m[1].xyz;
    let c = m[2].xyz;
    let d = m[3].xyz;
    let s = cross(a, b);
    let t = cross(c, d);
    let u = a * m[1].w - b * m[0].w;
    let v = c * m[3].w - d * m[2].w;
    let rows = mat4x4f_from_vec3f(cross(b, v) + t * m[1].w, -dot(b, t), cross(v, a) - t * m[0].w, dot(a, t), cross(d, u) + s * m[3].w, -dot(d, s), cross(u, c) - s * m[2].w, dot(c, s));
    return divide_mat4x4f(transpose(rows), dot(s, v) + dot(t, u));
}

fn inverted_2(m: mat3x3f) -> mat3x3f {
    let rows = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return divide_mat3x3f(transpose(rows), dot(m[0], rows[0]));
}

fn inverted_3(m: mat2x2f) -> mat2x2f {
    return divide_mat2x2f(mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x), determinant(m));
}

fn mat3x2_outerProduct(a: vec2f, b: vec3f) -> mat3x2f {
    let result = mat3x2f(a.x * b.x, a.y * b.x, a.x * b.y, a.y * b.y, a.x * b.z, a.y * b.z);
    return result;
}

fn float_reflect(a: f32, b: f32) -> f32 {
    let result = a - 2.0 * (b * a) * b;
    return result;
}

fn float_refract(a: f32, b: f32, c: f32) -> f32 {
    let result = select(c * a - (c * (b * a) + sqrt(max(1.0 - c * c * (1.0 - b * a * (b * a)), 0.0))) * b, 0.0, 1.0 - c * c * (1.0 - b * a * (b * a)) < 0.0);
    return result;
}

fn float_faceforward(a: f32, b: f32, c: f32) -> f32 {
    let result = select(-a, a, c * b < 0.0);
    return result;
}

fn wide_product(x: u32, y: u32, high: ptr<function, u32>, low: ptr<function, u32>) {
    let x0 = x & 65535u;
    let x1 = x >> 16u;
    let y0 = y & 65535u;
    let y1 = y >> 16u;
    let middle = x1 * y0 + ((x0 * y0) >> 16u);
    *high = x1 * y1 + (middle >> 16u) + ((x0 * y1 + (middle & 65535u)) >> 16u);
    *low = x * y;
}

fn wide_product_uvec4(x: vec4u, y: vec4u, high: ptr<function, vec4u>, low: ptr<function, vec4u>) {
    var high_2: u32;
    var low_2: u32;
    wide_product(x.x, y.x, &high_2, &low_2);
    var high_3: u32;
    var low_3: u32;
    wide_product(x.y, y.y, &high_3, &low_3);
    var high_4: u32;
    var low_4: u32;
    wide_product(x.z, y.z, &high_4, &low_4);
    var high_5: u32;
    var low_5: u32;
    wide_product(x.w, y.w, &high_5, &low_5);
    *high = vec4u(high_2, high_3, high_4, high_5);
    *low = vec4u(low_2, low_3, low_4, low_5);
}

fn wide_product_2(x: i32, y: i32, high: ptr<function, i32>, low: ptr<function, i32>) {
    let x0 = u32(x) & 65535u;
    let x1 = u32(x) >> 16u;
    let y0 = u32(y) & 65535u;
    let y1 = u32(y) >> 16u;
    let middle = x1 * y0 + ((x0 * y0) >> 16u);
    *high = i32(x1 * y1 + (middle >> 16u) + ((x0 * y1 + (middle & 65535u)) >> 16u));
    *high -= ((x >> 31u) & y) + ((y >> 31u) & x);
    *low = x * y;
}

fn wide_product_ivec4(x: vec4i, y: vec4i, high: ptr<function, vec4i>, low: ptr<function, vec4i>) {
    var high_2: i32;
    var low_2: i32;
    wide_product_2(x.x, y.x, &high_2, &low_2);
    var high_3: i32;
    var low_3: i32;
    wide_product_2(x.y, y.y, &high_3, &low_3);
    var high_4: i32;
    var low_4: i32;
    wide_product_2(x.z, y.z, &high_4, &low_4);
    var high_5: i32;
    var low_5: i32;
    wide_product_2(x.w, y.w, &high_5, &low_5);
    *high = vec4i(high_2, high_3, high_4, high_5);
    *low = vec4i(low_2, low_3, low_4, low_5);
}

fn add_carry(x: u32, y: u32, carry: ptr<function, u32>) -> u32 {
    *carry = u32(x + y < x);
    return x + y;
}

fn add_carry_uvec4(x: vec4u, y: vec4u, carry: ptr<function, vec4u>) -> vec4u {
    var carry_2: u32;
    let result = add_carry(x.x, y.x, &carry_2);
    var carry_3: u32;
    let result_2 = add_carry(x.y, y.y, &carry_3);
    var carry_4: u32;
    let result_3 = add_carry(x.z, y.z, &carry_4);
    var carry_5: u32;
    let result_4 = add_carry(x.w, y.w, &carry_5);
    *carry = vec4u(carry_2, carry_3, carry_4, carry_5);
    return vec4u(result, result_2, result_3, result_4);
}

fn subtract_borrow(x: u32, y: u32, borrow: ptr<function, u32>) -> u32 {
    *borrow = u32(x < y);
    return x - y;
}

fn subtract_borrow_uvec4(x: vec4u, y: vec4u, borrow: ptr<function, vec4u>) -> vec4u {
    var borrow_2: u32;
    let result = subtract_borrow(x.x, y.x, &borrow_2);
    var borrow_3: u32;
    let result_2 = subtract_borrow(x.y, y.y, &borrow_3);
    var borrow_4: u32;
    let result_3 = subtract_borrow(x.z, y.z, &borrow_4);
    var borrow_5: u32;
    let result_4 = subtract_borrow(x.w, y.w, &borrow_5);
    *borrow = vec4u(borrow_2, borrow_3, borrow_4, borrow_5);
    return vec4u(result, result_2, result_3, result_4);
}

fn is_inf_vec4(x: vec4f) -> vec4<bool> {
    return vec4<bool>(is_inf(x.x), is_inf(x.y), is_inf(x.z), is_inf(x.w));
}

fn pick(list_in: array<f32, 2>, i: i32) -> f32 {
    var list = list_in;
    return list[i];
}

@compute @workgroup_size(1, 1, 1)
fn main(
    @builtin(workgroup_id) gl_WorkGroupID: vec3u,
    @builtin(num_workgroups) gl_NumWorkGroups: vec3u,
) {
    let unseen_zero = (gl_NumWorkGroups.z - gl_WorkGroupID.z) >> 31u;
    var whole: vec4f;
    let result = c_modf_vec4(given.b * -3.3, &whole);
    results.f[0] = c_mod_vec4(given.a * 7.0, 0.75) + result;
    results.f[1] = whole + c_asinh_vec4(given.a * -1e+10) * third;
    let full = given.m + mat4x4f(vec4f(9.0, 0.0, 0.0, 0.0), vec4f(0.0, 9.0, 0.0, 0.0), vec4f(0.0, 0.0, 9.0, 0.0), vec4f(0.0, 0.0, 0.0, 9.0));
    results.f[2] = inverted(full) * given.a;
    results.f[3] = vec4f(inverted_2(mat3x3f_from_mat4x4f(full)) * given.b.xyz, determinant(inverted_3(mat2x2f_from_mat4x4f(full))));
    results.f[4] = vec4f_from_mat2x2f(divide_mat2x2f_2(mat2x2f_from_vec4f(given.a), add_mat2x2f(mat2x2f_from_vec4f(given.b), 9.0))) - vec4f_from_mat2x2f(subtract_mat2x2f(1.0, multiply_mat2x2f(mat2x2f_from_vec4f(given.a), mat2x2f_from_vec4f(given.b) * -1.0)));
    var value = mat4x4f_from_mat3x2f(mat3x2_outerProduct(given.a.xy, given.b.xyz));
    results.f[5] = value[given.k.x & 3] + mat4x4f_from_f32(given.a.x)[1];
    results.f[6] = smoothstep(vec4f(runtime_f32(2.0)), vec4f(-1.0), given.a) + clamp(given.b, vec4f(0.25), vec4f(0.5)) + c_step_float(0.5, given.a) + c_mix_vec4(given.a, given.b, 0.25);
    let at = signed_remainder(given.k.y, 3);
    let at_2 = signed_remainder(given.k.z, 3);
    results.f[7] = select(given.a, given.b, is_less_vec4(given.a, given.b)) + vec4f(select(vec2f(), TAPS_table[at], u32(at) < 3u), 0.5, select(0.0, TAPS_table[at_2][given.k.w & 1], u32(at_2) < 3u));
    results.f[8] = vec4f(float_reflect(given.a.x, 1.0), float_refract(0.5, -1.0, given.a.y), float_faceforward(given.a.x, given.b.x, -1.0), sign(given.a.z - 9.0));
    results.f[9] = vec4f(min(given.a.x, f32_from_bits(0x7f800000u)), max(given.a.y, -3.4028234663852886e+38), pick(array<f32, 2>(given.a.z, given.a.w), given.k.x & 1), given.a.x * given.b.x);
    results.f[10] = vec4f(given.a.x, given.b.xyz) + vec4f(given.b.xy, given.a.wzy.xy) + c_ldexp_vec4(given.a, given.k, gl_WorkGroupID, gl_NumWorkGroups) + c_atan2_vec4(given.a + 1.0, given.b + 3.0);
    results.f[11] = unpack4x8unorm(given.u.x * 0x1234567u) + unpack4x8snorm(given.u.y * 0x7654321u) + unpack2x16float(bounded_pack(given.a.xy) ^ unseen_zero).xyxy;
    let turn = TURNS_table[given.k.x & 1] * mat3x3f(vec3f(0.0, 1.0, 0.0), vec3f(-1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0));
    results.f[13] = vec4f(turn[LAST], turn[0].y);
    var exponent: vec4i;
    results.f[12] = c_frexp_vec4(given.a * 100.0, &exponent);
    results.n[0] = exponent;
    let big = given.u * 0x9e3779b9u;
    var high: vec4u;
    var low: vec4u;
    wide_product_uvec4(big, big.yzwx, &high, &low);
    results.n[1] = vec4i(high ^ low);
    var arg: vec4i;
    var arg_2: vec4i;
    wide_product_ivec4(vec4i(big), vec4i(big.wxyz), &arg, &arg_2);
    results.n[2] = arg;
    results.n[3] = arg_2;
    let result_2 = add_carry_uvec4(big, big.zwxy, &high);
    let result_3 = subtract_borrow_uvec4(big, big.zwxy, &low);
    results.n[4] = vec4i(result_2 + result_3);
    results.n[5] = vec4i(high * 2u + low);
    results.n[6] = vec4i(countOneBits(big)) + vec4i(firstTrailingBit(big)) * 64 + vec4i(firstLeadingBit(big)) * 4096 + firstLeadingBit(-given.k) * 262144;
    results.n[7] = (safe_extract_ivec4(vec4i(big), given.k.x, 9) ^ vec4i(safe_insert_uvec4(big, given.u, 4, given.k.y))) ^ reverseBits(given.k);
    results.n[8] = (1i << u32(given.k.x & 31)) + (given.k >> vec4u(1u)) + (vec4i(5) & given.k) + (given.k | vec4i(8)) + (vec4i(i32(-2147483648)) >> (given.u & vec4u(31u)));
    results.n[9] = vec4i(0u - given.u) + sign(given.k - 3) * abs(given.k - 3) + signed_remainder_ivec4(given.k, 3) + safe_quotient_int(100, given.k + 1) + ~given.k;
    results.n[10] = vec4i(i32(is_inf_vec4(given.a * opaque(f32_from_bits(0x7f800000u), unseen_zero) + 1.0).x), i32(is_nan(bitcast<f32>(given.u.x | 0x7fc00000u))), i32(given.k.x < given.k.y), i32(given.k.z > given.k.w));
    results.n[11] = vec4i(vec2i(vec2<bool>((given.k.x < given.k.y), given.k.z > given.k.w)), i32(all(is_equal_vec4(given.a, given.b))), i32(!equal_mat4x4f(given.m, full)));
    results.n[12] = vec4i(i32(pack2x16unorm(given.a.xy * 0.3)), i32(pack2x16snorm(zero_for_nan_vec2(given.b.xy * -0.3))), bitcast<i32>(given.a.x), to_integer(round(given.a.y * 4.0)));
    if given.k.x > 1000 {
        results.n[13] = vec4i(safe_quotient(given.k.x, 0), given.k.y << 0u, min(max(given.k.z, 2), 1), safe_extract(given.k.w, 30, 5));
    }
}

fn f32_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn mat4x4f_from_vec3f(a: vec3f, b: f32, c: vec3f, d: f32, e: vec3f, f: f32, g: vec3f, h: f32) -> mat4x4f {
    return mat4x4f(a.x, a.y, a.z, b, c.x, c.y, c.z, d, e.x, e.y, e.z, f, g.x, g.y, g.z, h);
}

fn divide_mat4x4f(a: mat4x4f, b: f32) -> mat4x4f {
    return mat4x4f(a[0] / b, a[1] / b, a[2] / b, a[3] / b);
}

fn divide_mat3x3f(a: mat3x3f, b: f32) -> mat3x3f {
    return mat3x3f(a[0] / b, a[1] / b, a[2] / b);
}

fn divide_mat2x2f(a: mat2x2f, b: f32) -> mat2x2f {
    return mat2x2f(a[0] / b, a[1] / b);
}

fn mat3x3f_from_mat4x4f(a: mat4x4f) -> mat3x3f {
    return mat3x3f(a[0].x, a[0].y, a[0].z, a[1].x, a[1].y, a[1].z, a[2].x, a[2].y, a[2].z);
}

fn mat2x2f_from_mat4x4f(a: mat4x4f) -> mat2x2f {
    return mat2x2f(a[0].x, a[0].y, a[1].x, a[1].y);
}

fn mat2x2f_from_vec4f(a: vec4f) -> mat2x2f {
    return mat2x2f(a.x, a.y, a.z, a.w);
}

fn add_mat2x2f(a: mat2x2f, b: f32) -> mat2x2f {
    return mat2x2f(a[0] + b, a[1] + b);
}

fn divide_mat2x2f_2(a: mat2x2f, b: mat2x2f) -> mat2x2f {
    return mat2x2f(a[0] / b[0], a[1] / b[1]);
}

fn vec4f_from_mat2x2f(a: mat2x2f) -> vec4f {
    return vec4f(a[0].x, a[0].y, a[1].x, a[1].y);
}

fn multiply_mat2x2f(a: mat2x2f, b: mat2x2f) -> mat2x2f {
    return mat2x2f(a[0] * b[0], a[1] * b[1]);
}

fn subtract_mat2x2f(a: f32, b: mat2x2f) -> mat2x2f {
    return mat2x2f(a - b[0], a - b[1]);
}

fn mat4x4f_from_mat3x2f(a: mat3x2f) -> mat4x4f {
    return mat4x4f(a[0].x, a[0].y, 0.0, 0.0, a[1].x, a[1].y, 0.0, 0.0, a[2].x, a[2].y, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0);
}

fn mat4x4f_from_f32(a: f32) -> mat4x4f {
    return mat4x4f(a, 0.0, 0.0, 0.0, 0.0, a, 0.0, 0.0, 0.0, 0.0, a, 0.0, 0.0, 0.0, 0.0, a);
}

fn runtime_f32(value: f32) -> f32 {
    return value;
}

fn equal_mat4x4f(a: mat4x4f, b: mat4x4f) -> bool {
    if any(!(a[0] == b[0])) { return false; }
    if any(!(a[1] == b[1])) { return false; }
    if any(!(a[2] == b[2])) { return false; }
    if any(!(a[3] == b[3])) { return false; }
    return true;
}
