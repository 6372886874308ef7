// Transposes a tile of 2^tall rows and 2048 / 2^tall columns through shared memory, so
// that both the loads and the stores run in sequence.

layout(local_size_x = THREADS) in;

#define TILE 2048u

readonly buffer Src { uint src[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint rows, cols, tall, across;
uniform uint srcPitch, dstPitch; // between lines, as these may be parts of larger matrices

// Padded, so that neither a row nor a column falls in one bank.
shared uint tile[TILE + TILE / 32u];

void main() {
    uint wide = 11u - tall;
    uint top = gl_WorkGroupID.x / across << tall, left = gl_WorkGroupID.x % across << wide;
    uint values[TILE / THREADS];
    [[unroll]] for (uint k = 0u; k < TILE / THREADS; k++) {
        uint j = k * THREADS + gl_LocalInvocationIndex;
        values[k] = src[min(top + (j >> wide), rows - 1u) * srcPitch + min(left + (j & (1u << wide) - 1u), cols - 1u)];
    }
    [[unroll]] for (uint k = 0u; k < TILE / THREADS; k++) {
        uint j = k * THREADS + gl_LocalInvocationIndex;
        tile[j + j / 32u] = values[k];
    }
    barrier();
    [[unroll]] for (uint k = 0u; k < TILE / THREADS; k++) {
        uint j = k * THREADS + gl_LocalInvocationIndex, row = j & (1u << tall) - 1u, col = j >> tall, at = row << wide | col;
        if (top + row < rows && left + col < cols) dst[(left + col) * dstPitch + top + row] = tile[at + at / 32u];
    }
}
