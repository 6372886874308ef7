// Stores the places of the keys of short rows in their sorted order, by a bitonic network in shared memory. Equal keys are
// ordered by their places. Every comparison puts the lesser first, so those past the end of a row can be left out.
// A workgroup sorts as many rows as fill its SLOTS. With ALONE each thread has that many, and one row, and all move in step.

#include "keys.glsl"

layout(local_size_x = THREADS) in;

readonly buffer Src { K src[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint rows, n;
uniform uint bits; // a row takes 2 to this power of slots

#if ALONE
#define HELD THREADS
#define USED (1u << bits)
#define AT(slot) ((slot) * THREADS + gl_LocalInvocationIndex)
#define ROW(slot) gl_GlobalInvocationID.x
#define EACH(i, count) for (uint i = 0u; i < count; i++)
#define MEET()
#else
#define HELD 1u
#define USED SLOTS
#define AT(slot) (slot)
#define ROW(slot) (gl_WorkGroupID.x * SLOTS + (slot) >> bits)
#define EACH(i, count) for (uint i = gl_LocalInvocationIndex; i < count; i += THREADS)
#define MEET() barrier()
#endif

shared K keys[HELD * SLOTS];
shared uint places[HELD * SLOTS];

void order(uint low, uint high) {
    K a = keys[low], b = keys[high];
    uint p = places[low], q = places[high];
    bool swap = below(b, a) || a == b && q < p;
    keys[low] = swap ? b : a;
    keys[high] = swap ? a : b;
    places[low] = swap ? q : p;
    places[high] = swap ? p : q;
}

void main() {
    uint mask = (1u << bits) - 1u;
    EACH(slot, USED) {
        uint place = min(ROW(slot), rows - 1u) * n + min(slot & mask, n - 1u);
        keys[AT(slot)] = src[place];
        places[AT(slot)] = place;
    }
    for (uint size = 1u; size <= mask; size *= 2u) {
        for (uint gap = size; gap > 0u; gap /= 2u) {
            uint partner = gap == size ? 2u * size - 1u : gap;
            MEET();
            EACH(pair, USED / 2u) {
                uint low = 2u * pair - (pair & gap - 1u), high = low ^ partner;
                if ((high & mask) < n) order(AT(low), AT(high));
            }
        }
    }
    MEET();
    EACH(slot, USED) {
        if (ROW(slot) < rows && (slot & mask) < n) dst[ROW(slot) * n + (slot & mask)] = places[AT(slot)];
    }
}
