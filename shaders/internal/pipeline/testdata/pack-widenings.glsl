#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
buffer B { i64vec2 wide; int x; };
void main() { wide = int64_t(x) + i64vec2(uvec2(x, 1)); }
// ---- after the pass
buffer B { i64vec2 wide; int x; };

uint64_t widened(uint x) {
    return packUint2x32(uvec2(x, 0u));
}

u64vec2 widened_uvec2(uvec2 x) {
    return u64vec2(widened(x.x), widened(x.y));
}

void main() {
    wide = int64_t(x) + i64vec2(widened_uvec2(uvec2(uint(x), 1u)));
}
