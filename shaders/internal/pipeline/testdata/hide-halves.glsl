#extension GL_EXT_shader_explicit_arithmetic_types : require
buffer B { float x; };
void main() { x = float(float16_t(x)); }
// ---- after the pass
buffer B { float x; };

float16_t opaque_half(float16_t x, uint zero) {
    return unpackFloat2x16(packFloat2x16(f16vec2(x)) + zero).x;
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    x = float(opaque_half(float16_t(x), unseen_zero));
}
