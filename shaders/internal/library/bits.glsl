// WGSL has no cast between a double and its bits, so these find one from the other by exact
// arithmetic. A NaN loses its payload.

#define TWO_TO(n) double(intBitsToFloat(n + 127 << 23))

double double_of_bits(uvec2 a) {
    int power = max(FIELD(a), 1) - 1075;
    uvec2 m = digits(a);
    precise double half_way = TWO_TO((power >> 4));
    half_way *= half_way;
    half_way *= half_way;
    half_way *= half_way;
    float rest = double_isnan(a) ? NAN : uintBitsToFloat(uint((power & 15) + 127) << 23u | a.y & SIGN);
    precise double x = (double(m.y) * 4294967296.0lf + double(m.x)) * double(rest) * half_way * half_way;
    return x;
}

// Brings a nearer to 1 by limit, which is 2 to the power n, if it is that far off.
#define NEARER(limit, n) \
    step = a >= limit ? n : a < 1.0lf / limit ? -n : 0; \
    a *= step > 0 ? 1.0lf / limit : step < 0 ? limit : 1.0lf; \
    power += step;

uvec2 bits_of_double(double x) {
    precise double a = abs(x);
    int power = 0, step = 0;
    NEARER(1.3407807929942597e154lf, 512)
    NEARER(1.157920892373162e77lf, 256)
    NEARER(3.402823669209385e38lf, 128)
    NEARER(18446744073709551616.0lf, 64)
    uint near = ABS_BITS(float(a)), sign = floatBitsToUint(float(x)) & SIGN;
    step = clamp(int(near >> 23u) - 127, -120, 120);
    step -= int(a < TWO_TO(step));
    power += step;
    a = (near - 1u < INF - 1u ? a : 0.0lf) * TWO_TO(-step) * TWO_TO(20 + clamp(power + 1022, -52, 0));
    uint high = uint(a);
    a = (a - double(high)) * 4294967296.0lf;
    uvec2 r = uvec2(a, high + uint(max(power + 1022, 0) << 20));
    r = near > INF ? DOUBLE_NAN : near == INF ? uvec2(0u, TOP) : near == 0u ? uvec2(0u) : r;
    return uvec2(r.x, r.y | sign);
}
