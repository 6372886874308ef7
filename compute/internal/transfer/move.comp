// Copies rows of bytes between any offsets and pitches, one word of the destination
// for each invocation. A source pitch of zero repeats one row, which is a fill.
#version 430
layout(local_size_x = 64) in;
buffer To { uint to[]; };
uniform uint toStart, toSize, toPitch, fromStart, fromPitch, rowBytes;

#ifdef PATTERN
uniform uvec4 from[PATTERN / 16];
uint fromWord(uint i) { return from[i / 4u][i % 4u]; }
#else
readonly buffer From { uint from[]; };
uint fromWord(uint i) { return from[i]; }
#endif

// Finds the source of a byte of the destination, if it has one.
bool source(uint toByte, out uint fromByte) {
    uint at = toByte - toStart, column = at % toPitch;
    fromByte = fromStart + at / toPitch * fromPitch + column;
    return at < toSize && column < rowBytes;
}

uint merge(uint word, uint index, uint lane) {
    uint at;
    if (!source(4u * index + lane, at)) return word;
    return bitfieldInsert(word, fromWord(at / 4u) >> (at % 4u * 8u), int(lane * 8u), 8);
}

void main() {
    uint i = toStart / 4u + gl_GlobalInvocationID.x, at;
    if ((toStart | toPitch | fromStart | fromPitch | rowBytes) % 4u != 0u) {
        to[i] = merge(merge(merge(merge(to[i], i, 0u), i, 1u), i, 2u), i, 3u);
    } else if (source(4u * i, at)) {
        to[i] = fromWord(at / 4u);
    }
}
