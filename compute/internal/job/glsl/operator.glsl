// group.glsl for an Op on elements of type T. The header has its expression as operate(a, b).

#include "order.glsl"

uniform T identity;

#define A T
#define IDENTITY identity
T combine(T a, T b) { return OPERATE(a, b); }

#include "group.glsl"
