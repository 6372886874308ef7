// A key is a uint, or a uvec2 whose low word is x, that rises with the element that it is made from.
#ifndef ARRAY_KEYS
#define ARRAY_KEYS

#define KEY_float
#define KEY_double
#include "order.glsl"

uint halfKey(uint bits) { return (bits & 0x7FFFu) > 0x7C00u ? 0u : ascending(bits << 16) >> 16; }

bool below(uint a, uint b) { return a < b; }
bool below(uvec2 a, uvec2 b) { return a.y < b.y || a.y == b.y && a.x < b.x; }

#endif
