// transpose.comp for software devices, where barriers are slow both to compile and to run.

layout(local_size_x = THREADS) in;

readonly buffer Src { uint src[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint rows, cols;

void main() {
    uint i = gl_GlobalInvocationID.x;
    dst[i] = src[i % rows * cols + i / rows];
}
