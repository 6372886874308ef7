// What the expressions before and after a Fourier transform call.
#ifndef ARRAY_FOURIER
#define ARRAY_FOURIER

#include "complex.glsl"
#include "turn.glsl"

vec2 scaled(vec2 z, float re, float im) { return z * vec2(re, im); }

// A real signal's even and odd samples are transformed as the two parts of half as many complex ones. Of that
// spectrum's points k and -k, and the signal's root of unity to the power k, this makes twice its own point k.
vec2 unzipped(vec2 a, vec2 b, vec2 root) {
    vec2 odd = complexProduct(a - conj(b), root);
    return a + conj(b) + vec2(odd.y, -odd.x);
}

// zipped goes back, to the conjugate. Points 0 and n / 2 of a real signal's spectrum have no imaginary part.
vec2 zipped(vec2 a, vec2 b, vec2 root, bool ends) {
    return unzipped(vec2(a.x, ends ? 0.0 : -a.y), vec2(b.x, ends ? 0.0 : -b.y), root);
}

// chirp returns exp(-πi k² / n), or 0 from n on. No float could hold k².
vec2 chirp(uint k, uint n, float unit) {
    return k < n ? turn(uint(uint64_t(k) * k % (2u * n)), 2u * n, unit) : vec2(0.0);
}

#endif
