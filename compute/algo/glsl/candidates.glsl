// The input of a top-k kernel: rows of cols candidates, in the order of their columns.
// With INDEXED they are what an earlier round left, and srcIndices has their columns.

#include "order.glsl"

readonly buffer Src { uint src[]; };
writeonly buffer Dst { uint dst[]; };
writeonly buffer DstIndices { uint dstIndices[]; };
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
