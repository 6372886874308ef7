// Random numbers for the element at a row-major index.
#ifndef ARRAY_RANDOM
#define ARRAY_RANDOM

#include "double.glsl"
#include "philox.glsl"
#include "turn.glsl"

// The elements share Philox's four words, one or two each.
uvec2 randomPair(int i, uvec2 seed) {
    uvec4 words = philox(uint(i) / 2u, seed);
    return (i & 1) == 0 ? words.xy : words.zw;
}

uint randomWord(int i, uvec2 seed) {
    uvec2 pair = randomPair(i >> 1, seed);
    return (i & 1) == 0 ? pair.x : pair.y;
}

double fractionOf(uvec2 pair) { return (double(pair.x) * 2097152.0lf + double(pair.y >> 11)) * (1.0lf / 9007199254740992.0lf); }

// Each has as many bits as its type holds, so that none rounds up to 1.
float uniformHalf(int i, uvec2 seed) { return float(randomWord(i, seed) >> 21) * (1.0 / 2048.0); }
float uniformFloat(int i, uvec2 seed) { return float(randomWord(i, seed) >> 8) * (1.0 / 16777216.0); }
double uniformDouble(int i, uvec2 seed) { return fractionOf(randomPair(i, seed)); }

// Box and Muller's sqrt(-2 log(1 - u)) cos(2π v). A GPU's log has no relative accuracy near 1, so there it is a series.
float normalFloat(int i, uvec2 seed) {
    uvec2 pair = randomPair(i, seed);
    float u = (float(pair.x) + 0.5) * (1.0 / 4294967296.0), s = u / (2.0 - u), y = s * s;
    float series = 2.0 * s * (1.0 + y * (1.0 / 3.0 + y * (1.0 / 5.0 + y * (1.0 / 7.0 + y * (1.0 / 9.0 + y * (1.0 / 11.0))))));
    float energy = u < 0.4 ? series : -log((float(~pair.x) + 0.5) * (1.0 / 4294967296.0));
    return sqrt(2.0 * energy) * turn(pair.y >> 2, 1u << 30, 1.5707963268 / 1073741824.0).x;
}

double normalDouble(int i, uvec2 seed) {
    uvec4 words = philox(uint(i), seed);
    return sqrt(-2.0lf * log(1.0lf - fractionOf(words.xy))) * cos(4.0lf * doubleHalfPi * fractionOf(words.zw));
}

#endif
