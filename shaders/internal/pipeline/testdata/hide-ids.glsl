layout(local_size_x = 16, local_size_y = 2) in;
shared uint t[32];
void main() { t[gl_LocalInvocationIndex] = gl_LocalInvocationID.x; barrier(); }
// ---- after the pass
shared uint t[32];

void main() {
    t[gl_LocalInvocationIndex + (gl_NumWorkGroups.z >> 31u)] = (gl_LocalInvocationID + (gl_NumWorkGroups.z >> 31u)).x;
    barrier();
}
