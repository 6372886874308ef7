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
const TURNS = array<mat3x3f, 2>(
    mat3x3f(vec3f(-1.0, 0.0, 0.0), vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, -1.0)),
    mat3x3f(vec3f(0.0, 1.0, 0.0), vec3f(-1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0)),
);
const LAST: i32 = 1;

@group(0) @binding(0) var<storage, read> given: Given;
@group(0) @binding(1) var<storage, read_write> results: Results;

fn remainders(x: vec4i, y: i32) -> vec4i {
    return vec4i(x.x % y, x.y % y, x.z % y, x.w % y);
}

fn quotients(x: i32, y: vec4i) -> vec4i {
    return vec4i(x / y.x, x / y.y, x / y.z, x / y.w);
}

fn pick(list_in: array<f32, 2>, i: i32) -> f32 {
    var list = list_in;
    return list[i];
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    var TAPS_table = TAPS;
    var TURNS_table = TURNS;
    var whole: vec4f;
    let result = modf_vec4f(given.b * -3.3, &whole);
    results.f[0] = mod_vec4f(given.a * 7.0, 0.75) + result;
    results.f[1] = whole + asinh_vec4f(given.a * -1e+10) * third;
    let full = given.m + mat4x4f(vec4f(9.0, 0.0, 0.0, 0.0), vec4f(0.0, 9.0, 0.0, 0.0), vec4f(0.0, 0.0, 9.0, 0.0), vec4f(0.0, 0.0, 0.0, 9.0));
    results.f[2] = inverse_mat4x4f(full) * given.a;
    results.f[3] = vec4f(inverse_mat3x3f(mat3x3f_from_mat4x4f(full)) * given.b.xyz, determinant(inverse_mat2x2f(mat2x2f_from_mat4x4f(full))));
    results.f[4] = vec4f_from_mat2x2f(divide_mat2x2f(mat2x2f_from_vec4f(given.a), add_mat2x2f(mat2x2f_from_vec4f(given.b), 9.0))) - vec4f_from_mat2x2f(subtract_mat2x2f(1.0, multiply_mat2x2f(mat2x2f_from_vec4f(given.a), mat2x2f_from_vec4f(given.b) * -1.0)));
    var value = mat4x4f_from_mat3x2f(outerProduct_mat3x2f(given.a.xy, given.b.xyz));
    results.f[5] = value[given.k.x & 3] + mat4x4f_from_f32(given.a.x)[1];
    results.f[6] = smoothstep(vec4f(runtime_f32(2.0)), vec4f(-1.0), given.a) + clamp(given.b, vec4f(0.25), vec4f(0.5)) + step(vec4f(0.5), given.a) + mix(given.a, given.b, 0.25);
    let at = given.k.y % 3;
    let at_2 = given.k.z % 3;
    results.f[7] = select(given.a, given.b, given.a < given.b) + vec4f(select(vec2f(), TAPS_table[at], u32(at) < 3u), 0.5, select(0.0, TAPS_table[at_2][given.k.w & 1], u32(at_2) < 3u));
    results.f[8] = vec4f(reflect_f32(given.a.x, 1.0), refract_f32(0.5, -1.0, given.a.y), faceforward_f32(given.a.x, given.b.x, -1.0), sign(given.a.z - 9.0));
    results.f[9] = vec4f(min(given.a.x, f32_from_bits(0x7f800000u)), max(given.a.y, -3.4028234663852886e+38), pick(array<f32, 2>(given.a.z, given.a.w), given.k.x & 1), given.a.x * given.b.x);
    results.f[10] = vec4f(given.a.x, given.b.xyz) + vec4f(given.b.xy, given.a.wzy.xy) + ldexp(given.a, given.k) + atan2(given.a + 1.0, given.b + 3.0);
    results.f[11] = unpack4x8unorm(given.u.x * 0x1234567u) + unpack4x8snorm(given.u.y * 0x7654321u) + unpack2x16float(pack2x16float(given.a.xy)).xyxy;
    let turn = TURNS_table[given.k.x & 1] * mat3x3f(vec3f(0.0, 1.0, 0.0), vec3f(-1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0));
    results.f[13] = vec4f(turn[LAST], turn[0].y);
    var exponent: vec4i;
    results.f[12] = frexp_vec4f(given.a * 100.0, &exponent);
    results.n[0] = exponent;
    let big = given.u * 0x9e3779b9u;
    var high: vec4u;
    var low: vec4u;
    umulExtended_vec4u(big, big.yzwx, &high, &low);
    results.n[1] = vec4i(high ^ low);
    var arg: vec4i;
    var arg_2: vec4i;
    imulExtended_vec4i(vec4i(big), vec4i(big.wxyz), &arg, &arg_2);
    results.n[2] = arg;
    results.n[3] = arg_2;
    let result_2 = uaddCarry_vec4u(big, big.zwxy, &high);
    let result_3 = usubBorrow_vec4u(big, big.zwxy, &low);
    results.n[4] = vec4i(result_2 + result_3);
    results.n[5] = vec4i(high * 2u + low);
    results.n[6] = vec4i(countOneBits(big)) + vec4i(firstTrailingBit(big)) * 64 + vec4i(firstLeadingBit(big)) * 4096 + firstLeadingBit(-given.k) * 262144;
    results.n[7] = (extractBits(vec4i(big), u32(given.k.x), 9u) ^ vec4i(insertBits(big, given.u, 4u, u32(given.k.y)))) ^ reverseBits(given.k);
    results.n[8] = (1i << u32(given.k.x)) + (given.k >> vec4u(1u)) + (vec4i(5) & given.k) + (given.k | vec4i(8)) + (vec4i(i32(-2147483648)) >> given.u);
    results.n[9] = vec4i(0u - given.u) + sign(given.k - 3) * abs(given.k - 3) + remainders(given.k, 3) + quotients(100, given.k + 1) + ~given.k;
    results.n[10] = vec4i(i32(isinf_vec4f(given.a * f32_from_bits(0x7f800000u) + 1.0).x), i32(isnan_f32(bitcast<f32>(given.u.x | 0x7fc00000u))), i32(given.k.x < given.k.y), i32(given.k.z > given.k.w));
    results.n[11] = vec4i(vec2i(vec2<bool>((given.k.x < given.k.y), given.k.z > given.k.w)), i32(all(given.a == given.b)), i32(!equal_mat4x4f(given.m, full)));
    results.n[12] = vec4i(i32(pack2x16unorm(given.a.xy * 0.3)), i32(pack2x16snorm(given.b.xy * -0.3)), bitcast<i32>(given.a.x), i32(round(given.a.y * 4.0)));
    if given.k.x > 1000 {
        results.n[13] = vec4i(given.k.x / runtime_i32(0), given.k.y << 0u, clamp(given.k.z, runtime_i32(2), 1), extractBits(given.k.w, 30u, runtime_u32(5u)));
    }
}

fn modf_vec4f(x: vec4f, whole: ptr<function, vec4f>) -> vec4f {
    *whole = trunc(x);
    return x - trunc(x);
}

fn mod_vec4f(x: vec4f, y: f32) -> vec4f {
    return x - y * floor(x / y);
}

fn asinh_vec4f(x: vec4f) -> vec4f {
    return sign(x) * asinh(abs(x));
}

fn inverse_mat4x4f(m: mat4x4f) -> mat4x4f {
    let s = cross(m[0].xyz, m[1].xyz);
    let t = cross(m[2].xyz, m[3].xyz);
    let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    let rows = mat4x4f(
        vec4f(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
        vec4f(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
        vec4f(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
        vec4f(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)),
    );
    return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));
}

fn mat3x3f_from_mat4x4f(a: mat4x4f) -> mat3x3f {
    return mat3x3f(a[0].x, a[0].y, a[0].z, a[1].x, a[1].y, a[1].z, a[2].x, a[2].y, a[2].z);
}

fn inverse_mat3x3f(m: mat3x3f) -> mat3x3f {
    let rows = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(rows) * (1.0 / dot(m[0], rows[0]));
}

fn mat2x2f_from_mat4x4f(a: mat4x4f) -> mat2x2f {
    return mat2x2f(a[0].x, a[0].y, a[1].x, a[1].y);
}

fn inverse_mat2x2f(m: mat2x2f) -> mat2x2f {
    return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));
}

fn mat2x2f_from_vec4f(a: vec4f) -> mat2x2f {
    return mat2x2f(a.x, a.y, a.z, a.w);
}

fn add_mat2x2f(a: mat2x2f, b: f32) -> mat2x2f {
    return mat2x2f(a[0] + b, a[1] + b);
}

fn divide_mat2x2f(a: mat2x2f, b: mat2x2f) -> mat2x2f {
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

fn outerProduct_mat3x2f(column: vec2f, row: vec3f) -> mat3x2f {
    return mat3x2f(column * row[0], column * row[1], column * row[2]);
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

fn reflect_f32(i: f32, n: f32) -> f32 {
    return i - 2.0 * n * i * n;
}

fn refract_f32(i: f32, n: f32, eta: f32) -> f32 {
    let k = 1.0 - eta * eta * (1.0 - n * i * n * i);
    return select(eta * i - (eta * n * i + sqrt(k)) * n, 0.0, k < 0.0);
}

fn faceforward_f32(n: f32, i: f32, reference: f32) -> f32 {
    return select(-n, n, reference * i < 0.0);
}

fn f32_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn frexp_vec4f(x: vec4f, exponent: ptr<function, vec4i>) -> vec4f {
    let bits = bitcast<vec4u>(vec4f(x));
    let biased = vec4i((bits >> vec4u(23u)) & vec4u(0xffu));
    let zero = biased == vec4i();
    *exponent = select(biased - 126, vec4i(), zero);
    return vec4f(bitcast<vec4f>(select((bits & vec4u(0x807fffffu)) | vec4u(0x3f000000u), bits & vec4u(0x80000000u), zero)));
}

fn umulExtended_vec4u(a: vec4u, b: vec4u, msb: ptr<function, vec4u>, lsb: ptr<function, vec4u>) {
    let a0 = a & vec4u(0xffffu);
    let a1 = a >> vec4u(16u);
    let b0 = b & vec4u(0xffffu);
    let b1 = b >> vec4u(16u);
    let middle = a1 * b0 + ((a0 * b0) >> vec4u(16u));
    let high = a1 * b1 + (middle >> vec4u(16u)) + ((a0 * b1 + (middle & vec4u(0xffffu))) >> vec4u(16u));
    *msb = high;
    *lsb = a * b;
}

fn imulExtended_vec4i(x: vec4i, y: vec4i, msb: ptr<function, vec4i>, lsb: ptr<function, vec4i>) {
    let a = vec4u(x);
    let b = vec4u(y);
    let a0 = a & vec4u(0xffffu);
    let a1 = a >> vec4u(16u);
    let b0 = b & vec4u(0xffffu);
    let b1 = b >> vec4u(16u);
    let middle = a1 * b0 + ((a0 * b0) >> vec4u(16u));
    let high = a1 * b1 + (middle >> vec4u(16u)) + ((a0 * b1 + (middle & vec4u(0xffffu))) >> vec4u(16u));
    *msb = vec4i(high) - select(vec4i(), y, x < vec4i()) - select(vec4i(), x, y < vec4i());
    *lsb = x * y;
}

fn uaddCarry_vec4u(x: vec4u, y: vec4u, carry: ptr<function, vec4u>) -> vec4u {
    *carry = vec4u(x + y < x);
    return x + y;
}

fn usubBorrow_vec4u(x: vec4u, y: vec4u, borrow: ptr<function, vec4u>) -> vec4u {
    *borrow = vec4u(x < y);
    return x - y;
}

fn isinf_vec4f(x: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(vec4f(x)) & vec4u(0x7fffffffu)) == vec4u(0x7f800000u);
}

fn isnan_f32(x: f32) -> bool {
    return (bitcast<u32>(f32(x)) & u32(0x7fffffffu)) > u32(0x7f800000u);
}

fn equal_mat4x4f(a: mat4x4f, b: mat4x4f) -> bool {
    if any(a[0] != b[0]) { return false; }
    if any(a[1] != b[1]) { return false; }
    if any(a[2] != b[2]) { return false; }
    if any(a[3] != b[3]) { return false; }
    return true;
}

fn runtime_i32(value: i32) -> i32 {
    return value;
}

fn runtime_u32(value: u32) -> u32 {
    return value;
}
