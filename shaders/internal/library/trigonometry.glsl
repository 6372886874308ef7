// Drivers' sines have a fixed absolute error, which is all of a tiny result, and
// they lose the angle of a large argument.

// The angle from -pi to pi that x comes to, by Payne and Hanek's method. The table
// holds 1 / (2 pi); the bits of it that give whole turns are left out.
float reduced_angle(float x) {
    uint bits = ABS_BITS(x), skip = (bits >> 23u) - 118u, word = skip >> 5u, shift = skip & 31u;
    uvec3 table = word == 0u ? uvec3(0u, 0x28be60dbu, 0x9391054au) :
        word == 1u ? uvec3(0x28be60dbu, 0x9391054au, 0x7f09d5f4u) :
        word == 2u ? uvec3(0x9391054au, 0x7f09d5f4u, 0x7d4d3770u) :
        word == 3u ? uvec3(0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u) : uvec3(0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    uvec2 window = table.xy << shift | table.yz >> 1u >> 31u - shift;
    uint significand = bits & 0x7fffffu | 0x800000u;
    int turn = int(significand * window.x) + int(float(int(significand)) * float(int(window.y >> 1u)) * 4.656612873e-10);
    return bits >= INF ? NAN : float(x < 0.0 ? -turn : turn) * 1.462918079e-9;
}

float c_sin(float x) {
    float angle = x;
    RARELY(!BELOW(x, 256.0), angle, reduced_angle(x));
    return abs(angle) < 0.0625 ? WITH_SIGN(abs(angle) * (1.0 - angle * angle * 0.16664), angle) : sin(angle);
}

float c_cos(float x) {
    float angle = x;
    RARELY(!BELOW(x, 256.0), angle, reduced_angle(x));
    return cos(angle);
}

float c_tan(float x) {
    float angle = x;
    RARELY(!BELOW(x, 256.0), angle, reduced_angle(x));
    return abs(angle) < 0.0625 ? angle * (1.0 + angle * angle * 0.33377) : tan(angle);
}

float c_asin(float x) {
    float s = x * x;
    return BELOW(x, 0.125) ? x * (1.0 + s * (1.0 / 6.0 + s * 0.0757)) : asin(x);
}

// Mesa takes the least angles for denormals.
float c_atan(float x) {
    return IS_NAN(x) || BELOW(x, 1e-4) ? x : WITH_SIGN(abs(atan(x)), x);
}

float c_atan2(float y, float x) {
    uint low = min(ABS_BITS(x), ABS_BITS(y)), high = max(ABS_BITS(x), ABS_BITS(y));
    vec2 sides = uintBitsToFloat(uvec2(low, high));
    sides = BELOW(sides.y, 1e30) ? sides : sides * 0.25; // or the reciprocal may be flushed to zero
    float angle = high < 0x800000u ? 0.0 : low == high ? 0.785398163 : c_atan(sides.x / sides.y);
    angle = ABS_BITS(y) > ABS_BITS(x) ? 1.570796327 - angle : angle;
    angle = floatBitsToInt(x) < 0 ? 3.141592654 - angle : angle;
    return high > INF ? NAN : WITH_SIGN(angle, y);
}
