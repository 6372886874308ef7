// Copies 16 bytes for each invocation, or with PATTERN repeats that. The starts count 16 bytes.
#version 430
layout(local_size_x = 256) in;
writeonly buffer To { uvec4 to[]; };
uniform uint toStart;

#ifdef PATTERN
uniform uvec4 from;
#define FROM from
#else
readonly buffer From { uvec4 from[]; };
uniform uint fromStart;
#define FROM from[fromStart + gl_GlobalInvocationID.x]
#endif

void main() { to[toStart + gl_GlobalInvocationID.x] = FROM; }
