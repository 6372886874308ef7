// transpose.comp for software devices, where barriers are slow both to compile and to run.

layout(local_size_x = THREADS) in;

readonly buffer Src { uint src[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint rows, srcPitch, dstPitch;

void main() {
    uint i = gl_GlobalInvocationID.x, row = i % rows, col = i / rows;
    dst[col * dstPitch + row] = src[row * srcPitch + col];
}
