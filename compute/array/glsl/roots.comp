// Stores what the field Roots of a radix.Plan holds. A GPU works it out sooner than it can be sent.

#include "turn.glsl"

layout(local_size_x = THREADS) in;

writeonly buffer Roots { vec2 roots[]; };
// The products of the first radices, up to n, then 2n as often as it takes; and turn's unit for each.
uniform uvec4 products[2];
uniform vec4 units[2];
uniform uint n;

void main() {
    uint i = gl_GlobalInvocationID.x, done = 1u, length = 1u;
    float unit = 0.0;
    [[unroll]] for (uint pass = 0u; pass < 8u; pass++) {
        if (length <= i) {
            done = length;
            length = products[pass / 4u][pass % 4u];
            unit = units[pass / 4u][pass % 4u];
        }
    }
    roots[i] = turn(i < n ? i / done * (i % done) : i - n, length, unit);
}
