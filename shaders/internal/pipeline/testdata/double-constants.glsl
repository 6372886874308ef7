buffer B { double x; };
void main() { x = x / 1e30lf + 0.5lf + 0.1lf; }
// ---- after the pass
buffer B { double x; };

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    x = x / packDouble2x32(uvec2(0x39a08ceau, 0x46293e59u) ^ unseen_zero) + 0.5lf + packDouble2x32(uvec2(0x9999999au, 0x3fb99999u) ^ unseen_zero);
}
