// Complex numbers, as a vec2 of the real and the imaginary part.
#ifndef ARRAY_COMPLEX
#define ARRAY_COMPLEX

vec2 complex(float re, float im) { return vec2(re, im); }
float real(vec2 z) { return z.x; }
float imag(vec2 z) { return z.y; }
vec2 conj(vec2 z) { return vec2(z.x, -z.y); }
float angle(vec2 z) { return z == vec2(0.0) ? 0.0 : atan(z.y, z.x); }

// complexScale is a power of two that brings the larger part to where its square is neither infinite nor zero.
float complexScale(vec2 z) {
    float larger = max(abs(z.x), abs(z.y));
    return larger > 1e18 ? exp2(-80.0) : larger < 1e-18 ? exp2(80.0) : 1.0;
}

// In an expression, abs is this.
float magnitude(vec2 z) {
    precise vec2 scaled = z * complexScale(z);
    precise float size = sqrt(dot(scaled, scaled)) / complexScale(z);
    return size;
}
float magnitude(float x) { return abs(x); }
double magnitude(double x) { return abs(x); }
int magnitude(int x) { return abs(x); }
int64_t magnitude(int64_t x) { return abs(x); }

vec2 complexProduct(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// Smith's method, which squares nothing.
vec2 complexQuotient(vec2 a, vec2 b) {
    if (abs(b.x) < abs(b.y)) {
        a = vec2(a.y, -a.x);
        b = vec2(b.y, -b.x);
    }
    float ratio = b.y == 0.0 ? 0.0 : b.y / b.x;
    return vec2(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}

vec2 complexExp(vec2 z) { return exp(z.x) * vec2(cos(z.y), sin(z.y)); }
vec2 complexLog(vec2 z) { return vec2(log(magnitude(z)), angle(z)); }

vec2 complexSqrt(vec2 z) {
    float larger = sqrt(0.5 * magnitude(z) + 0.5 * abs(z.x)), smaller = larger == 0.0 ? 0.0 : 0.5 * abs(z.y) / larger;
    vec2 root = z.x < 0.0 ? vec2(smaller, larger) : vec2(larger, smaller);
    return floatBitsToInt(z.y) < 0 ? conj(root) : root;
}

#endif
