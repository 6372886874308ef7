buffer B { ivec2 v; };
void main() {
    bvec4 b;
    ivec4 i;
    v = mix(ivec2(1), v, b.zw) + (i.zw | 4);
    v <<= i.x;
}
// ---- after the pass
buffer B { ivec2 v; };

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    bvec4 b;
    ivec4 i;
    v = mix(ivec2(1), v, notEqual(b.zw, bvec2(bool(unseen_zero)))) + ((i.zw + int(unseen_zero)) | 4);
    v <<= i.x + int(unseen_zero);
}
