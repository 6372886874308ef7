// What the kernels of a radix sort share. A workgroup owns a block of
// `tiles` tiles, and counts holds a number for each digit and block, digit by digit. If there
// are FEW blocks it holds them block by block, and each workgroup that moves keys adds them up for itself.

#include "counting.glsl"
#include "order.glsl"

#define RADIX (1u << BITS)
#define TILE (KEYS * THREADS)

readonly buffer Src { uint src[]; };
uniform uint n, tiles, shift, flip;
uniform uint firstBlock, blocks; // of all the keys, of which src may be a piece

uint digitAt(uint key, uint bit) { return ((ascending(key) ^ flip) >> bit) & (RADIX - 1u); }
uint digitOf(uint key) { return digitAt(key, shift); }

uint blockStart() { return gl_WorkGroupID.x * tiles * TILE; }
uint blockEnd() { return min(n, blockStart() + tiles * TILE); }
uint countIndex() { return FEW != 0 ? gl_WorkGroupID.x * RADIX + THREAD : THREAD * blocks + firstBlock + gl_WorkGroupID.x; }
