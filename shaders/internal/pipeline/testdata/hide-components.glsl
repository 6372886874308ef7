buffer B { uint i; uvec3 v; };
void main() {
    uvec2 a[3] = uvec2[](v.xy, v.yz, v.zx);
    uvec3 g = v;
    g.x ^= a[i].x;
    g[i] = 1u;
    a[1].x = g.z;
    v.y = g.y + a[1].x;
}
// ---- after the pass
buffer B { uint i; uvec3 v; };

void main() {
    uvec2 a[3] = uvec2[3](v.xy, v.yz, v.zx);
    uvec3 g = v;
    g[0u + gl_LocalInvocationIndex % 1u] ^= a[i].x;
    g[i + gl_LocalInvocationIndex % 1u] = 1u;
    a[1].x = g.z;
    v.y = g.y + a[1].x;
}
