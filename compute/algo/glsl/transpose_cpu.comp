// transpose.comp for processors. An invocation moves up to RUN elements of one row, so neighbours
// store side by side, and each line of the cache that they read is used up. With FLAT, for a matrix
// of few rows, it moves a column.

layout(local_size_x = THREADS) in;

readonly buffer Src { uint src[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint count; // of the columns, or with FLAT the rows
uniform uint srcPitch, dstPitch;

void main() {
    uint own = gl_GlobalInvocationID.x, first = gl_GlobalInvocationID.y * RUN;
    for (uint i = first; i < min(first + RUN, count); i++) {
#if FLAT
        dst[own * dstPitch + i] = src[i * srcPitch + own];
#else
        dst[i * dstPitch + own] = src[own * srcPitch + i];
#endif
    }
}
