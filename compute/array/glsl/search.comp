// Counts the elements of a sorted line that come before each needle, by halving. All invocations take the same
// number of steps. The header has the function sorted, which gives an element's bits, and KEY makes a key of them.

#include "keys.glsl"

layout(local_size_x = THREADS) in;

readonly buffer Needles { K needles[]; };
buffer Found { uint found[]; };
uniform uint n;
uniform bool adds; // the line is a further piece of a longer one

bool precedes(uint i, K needle) {
    K key = KEY(sorted(int(i)));
    return RIGHT != 0 ? !below(needle, key) : below(key, needle);
}

void main() {
    K needle = needles[gl_GlobalInvocationID.x];
    uint first = 0u;
    for (uint left = n; left > 1u; left -= left / 2u) first += left / 2u * uint(precedes(first + left / 2u, needle));
    first += uint(precedes(first, needle));
    if (adds) first += found[gl_GlobalInvocationID.x];
    found[gl_GlobalInvocationID.x] = first;
}
