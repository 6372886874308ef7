#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
buffer B { int64_t wide; int x; };
void main() { wide = (int64_t(x) << 31) + int64_t(x) * 4 + int64_t(x) * 5; }
// ---- after the pass
buffer B { int64_t wide; int x; };

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    wide = (int64_t(x) << 31 + int(unseen_zero)) + int64_t(x) * (4l + int64_t(unseen_zero)) + int64_t(x) * 5l;
}
