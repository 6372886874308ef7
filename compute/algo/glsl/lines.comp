// Copies lines that start pitch elements apart to where they follow each other, or BACK.

layout(local_size_x = 256) in;

buffer Spread { uint spread[]; };
buffer Dense { uint dense[]; };
uniform uint width, pitch;

void main() {
    uint i = gl_GlobalInvocationID.x, at = i / width * pitch + i % width;
#if BACK
    spread[at] = dense[i];
#else
    dense[i] = spread[at];
#endif
}
