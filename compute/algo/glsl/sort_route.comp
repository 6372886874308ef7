// For a sort in several pieces, works out where each piece's keys go by one digit. An invocation takes a piece.
// A key's place among all is its place within its piece, once that is sorted, plus the piece's shift for its digit.
// So the keys that go from one piece to another lie together, and the first of them is at the bound for the two.

layout(local_size_x = 1) in;

#define RADIX (1u << BITS)

readonly buffer Counts { uint counts[]; }; // scanned
writeonly buffer Shifts { uint shifts[]; };
writeonly buffer Bounds { uint bounds[]; }; // a piece has one more than there are pieces
uniform uint n, blocks, pieces;
uniform uint span, blocksEach; // of a piece that is not the last

// The place among all of the first key that a block, or a later one, has with a digit.
uint placeOf(uint digit, uint block) {
    uint i = digit * blocks + min(block, blocks);
    return i < RADIX * blocks ? counts[i] : n;
}

void main() {
    uint piece = gl_GlobalInvocationID.x, before = 0u, target = 0u;
    for (uint digit = 0u; digit < RADIX; digit++) {
        uint first = placeOf(digit, piece * blocksEach), end = placeOf(digit, (piece + 1u) * blocksEach);
        shifts[piece * RADIX + digit] = first - before;
        for (; target < pieces && target * span < end; target++) bounds[piece * (pieces + 1u) + target] = before + (max(target * span, first) - first);
        before += end - first;
    }
    for (; target <= pieces; target++) bounds[piece * (pieces + 1u) + target] = before;
}
