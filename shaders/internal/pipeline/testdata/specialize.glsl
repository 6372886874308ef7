uniform sampler2D a, b;
buffer B { vec4 x; };
vec4 corner(sampler2D s) { return texelFetch(s, ivec2(0), 0); }
void main() { x = corner(a) + corner(b); }
// ---- after the pass
uniform sampler2D a;
uniform sampler2D b;
buffer B { vec4 x; };

vec4 corner_2() {
    return texelFetch(a, ivec2(0), 0);
}

vec4 corner() {
    return texelFetch(b, ivec2(0), 0);
}

void main() {
    x = corner_2() + corner();
}
