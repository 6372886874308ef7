buffer B { int x; };
int first = x;
void main() { x = first + 1; }
// ---- after the pass
buffer B { int x; };
uniform TandemLaunch { uvec3 base; uint serial; uvec3 last; uint rounds; uvec3 total; uint folded; uvec2 shift; uvec2 across; } tandem_launch;
int first;

void invocation() {
    x = first + 1;
}

void main() {
    if (any(greaterThan(gl_GlobalInvocationID, tandem_launch.last))) {
        return;
    }
    first = x;
    invocation();
}
