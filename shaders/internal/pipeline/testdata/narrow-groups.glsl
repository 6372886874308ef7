layout(local_size_x = 8) in;
buffer B { uint y[]; };
shared uint part[8];
uint sum(uint x) {
    uint k = gl_LocalInvocationID.x;
    part[k] = x;
    for (uint s = 4u; s > 0u; s >>= 1) { barrier(); if (k < s) part[k] += part[k + s]; }
    barrier();
    return part[0];
}
void main() { y[gl_GlobalInvocationID.x] /= sum(y[gl_GlobalInvocationID.x]); }
// ---- after the pass
buffer B { uint y[]; };
shared uint part[8];

void sum(uint x, out uint result, uint x_2, out uint result_2) {
    uint k = gl_LocalInvocationIndex;
    part[k] = x;
    uint k_2 = gl_LocalInvocationIndex + 4u;
    part[k_2] = x_2;
    for (uint s = 4u; s > 0u; s >>= 1) {
        barrier();
        if (k < s) {
            part[k] += part[k + s];
        }
        if (k_2 < s) {
            part[k_2] += part[k_2 + s];
        }
    }
    barrier();
    result = part[0];
    result_2 = part[0];
    return;
}

void main() {
    uint given;
    uint given_2;
    sum(y[gl_WorkGroupID.x * 8u + gl_LocalInvocationIndex], given, y[gl_WorkGroupID.x * 8u + (gl_LocalInvocationIndex + 4u)], given_2);
    uint sum_result = given;
    y[gl_WorkGroupID.x * 8u + gl_LocalInvocationIndex] /= sum_result;
    uint sum_result_2 = given_2;
    y[gl_WorkGroupID.x * 8u + (gl_LocalInvocationIndex + 4u)] /= sum_result_2;
}
