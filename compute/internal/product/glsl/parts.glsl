// What a workgroup of a product in tiles works on. Its y is its matrix of the batch, and its z its part of the sums.

#include "operands.glsl"

uniform uint from, to;

#define FROM (gl_WorkGroupID.z * SPAN + from)
#define TO min(gl_WorkGroupID.z * SPAN + to, K)

uint lineOfA(uint line, uint at) { return A_ALONG != 0 ? PLACE_A(line, at) : PLACE_A(at, line); }
uint lineOfB(uint line, uint at) { return B_ALONG != 0 ? PLACE_B(at, line) : PLACE_B(line, at); }
