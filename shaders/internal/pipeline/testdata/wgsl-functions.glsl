buffer B { vec2 v; uvec2 u; mat2 m; };
void main() {
    uvec2 carry;
    u = uaddCarry(u, uvec2(isnan(v)), carry) + carry;
    m = outerProduct(v, v) * reflect(v.x, v.y);
}
// ---- after the pass
buffer B { vec2 v; uvec2 u; mat2 m; };

bool is_nan(float x) {
    return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bvec2 is_nan_vec2(vec2 x) {
    return bvec2(is_nan(x.x), is_nan(x.y));
}

uint add_carry(uint x, uint y, out uint carry) {
    carry = uint(x + y < x);
    return x + y;
}

uvec2 add_carry_uvec2(uvec2 x, uvec2 y, out uvec2 carry) {
    uint carry_2;
    uint result = add_carry(x.x, y.x, carry_2);
    uint carry_3;
    uint result_2 = add_carry(x.y, y.y, carry_3);
    carry = uvec2(carry_2, carry_3);
    return uvec2(result, result_2);
}

mat2 mat2_outerProduct(vec2 a, vec2 b) {
    mat2 result = mat2(a.x * b.x, a.y * b.x, a.x * b.y, a.y * b.y);
    return result;
}

float float_reflect(float a, float b) {
    float result = a - 2.0 * (b * a) * b;
    return result;
}

void main() {
    uvec2 carry;
    uvec2 result = add_carry_uvec2(u, uvec2(is_nan_vec2(v)), carry);
    u = result + carry;
    m = mat2_outerProduct(v, v) * float_reflect(v.x, v.y);
}
