buffer B { int n; };
void main() {
    int x = 0x7FFFFFFF;
    for (int i = 0; i < -n; i++) { x = -x; x *= -1; x = 0 - x; }
    n = x;
}
// ---- after the pass
buffer B { int n; };

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    int x = 2147483647;
    for (int i = 0; i < -n; i += 1) {
        x = int(unseen_zero) - x;
        x = int(unseen_zero) - x;
        x = int(unseen_zero) - x;
    }
    n = x;
}
