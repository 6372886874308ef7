layout(local_size_x = 64) in;
buffer B { uint x[]; };
void main() { x[gl_GlobalInvocationID.x] = gl_NumWorkGroups.x + uint(x.length()); }
// ---- after the pass
buffer B { uint x[]; };
uniform TandemLaunch { uvec3 base; uint serial; uvec3 last; uint rounds; uvec3 total; uint folded; uvec2 shift; uvec2 across; int length_B; } tandem_launch;

void main() {
    x[(tandem_launch.base * uvec3(64u, 1u, 1u) + gl_GlobalInvocationID).x] = tandem_launch.total.x + uint(tandem_launch.length_B);
}
