buffer B { vec2 y; int x; };
void main() { y = float(x) + vec2(uvec2(x, 1)); }
// ---- after the pass
buffer B { vec2 y; int x; };

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    y = float(x) + vec2(uvec2(uint(x), 1u) + unseen_zero);
}
