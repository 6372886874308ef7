// Roots of unity to about an ulp. A GPU's sin and cos may be wrong by 2⁻¹¹, and a float cannot hold a long transform's angles.
#ifndef ARRAY_TURN
#define ARRAY_TURN

// turn returns exp(-2πi k / n), for k up to n and n up to 2³¹. unit is π / 2n, as a GPU's division is not exact either.
// Whole right angles are taken off in integers, and Taylor's series do the rest.
vec2 turn(uint k, uint n, float unit) {
    uint quarters = uint(int(float(k) * (unit * 2.5464791) + 0.5)); // that is 8 / π
    float x = float(int(4u * k - quarters * n)) * unit, y = x * x;
    float sine = x + x * y * (-1.0 / 6.0 + y * (1.0 / 120.0 + y * (-1.0 / 5040.0 + y * (1.0 / 362880.0))));
    float cosine = 1.0 + y * (-0.5 + y * (1.0 / 24.0 + y * (-1.0 / 720.0 + y * (1.0 / 40320.0 + y * (-1.0 / 3628800.0)))));
    vec2 z = (quarters & 1u) != 0u ? vec2(-sine, -cosine) : vec2(cosine, -sine);
    return (quarters & 2u) != 0u ? -z : z;
}

#endif
