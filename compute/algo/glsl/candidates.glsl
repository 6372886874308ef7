// The input of a top-k kernel: rows of cols candidates, of which equal ones are in the order of their columns.
// With INDEXED they are what an earlier round left, and srcIndices has their columns.

#include "order.glsl"

readonly buffer Src { uint src[]; };
#if PROCESSOR
buffer Dst { uint dst[]; };
buffer DstIndices { uint dstIndices[]; };
#else
writeonly buffer Dst { uint dst[]; };
writeonly buffer DstIndices { uint dstIndices[]; };
#endif
uniform uint cols, k;
uniform uint firstCol; // if src is a piece of a row

#if INDEXED
readonly buffer SrcIndices { uint srcIndices[]; };
#endif

void emit(uint to, uint row, uint col) {
    dst[to] = src[row * cols + col];
#if INDEXED
    dstIndices[to] = srcIndices[row * cols + col];
#else
    dstIndices[to] = firstCol + col;
#endif
}
