// GLSL's exponential and trigonometric functions take only floats. These take doubles: each reduces
// its argument to a short range, and sums a Taylor series there.
#ifndef ARRAY_DOUBLE
#define ARRAY_DOUBLE

const double doubleLn2 = 0.6931471805599453094lf, doubleHalfPi = 1.5707963267948966192lf;
const double doubleInfinity = packDouble2x32(uvec2(0u, 0x7FF00000u)), doubleNaN = packDouble2x32(uvec2(0u, 0x7FF80000u));

// eˣ - 1, for |x| up to 0.35.
double smallExpm1(double x) {
    double sum = 0.0lf;
    for (int term = 14; term > 0; term--) sum = (sum + 1.0lf) * x / double(term);
    return sum;
}

// 2ᵏ eˣ for a whole k and a small x, in two steps, as 2ᵏ itself may not be a double.
double scaledExp(double k, double x) {
    precise double part = ldexp(smallExpm1(x) + 1.0lf, int(k) / 2), whole = part * ldexp(1.0lf, int(k) - int(k) / 2);
    return whole;
}

double exp(double x) {
    double held = clamp(x, -750.0lf, 750.0lf), k = round(held / doubleLn2);
    precise double rest = (held - k * 0.693147180369123816490lf) - k * 1.90821492927058770002e-10lf; // the first product is exact
    return isnan(x) ? x : scaledExp(k, rest);
}

double exp2(double x) {
    double held = clamp(x, -1100.0lf, 1100.0lf), k = round(held);
    return isnan(x) ? x : scaledExp(k, (held - k) * doubleLn2);
}

// x + x y / 3 + x y² / 5 + …, for |y| up to 0.04. It is atanh(x) where y is x², and atan(x) where y is -x².
double oddSeries(double x, double y) {
    double sum = 0.0lf;
    for (int odd = 25; odd > 1; odd -= 2) sum = (sum + 1.0lf / double(odd)) * y;
    return x + x * sum;
}

// The natural logarithm of x is that which this returns, plus k times that of 2.
double splitLog(double x, out double k) {
    k = 0.0lf;
    if (!(x > 0.0lf) || isinf(x)) return x == 0.0lf ? -doubleInfinity : x > 0.0lf ? x : doubleNaN;
    bool tiny = x < 1e-300lf;
    int exponent;
    double m = frexp(tiny ? x * 18446744073709551616.0lf : x, exponent);
    k = double(exponent - (tiny ? 64 : 0) - (m < 0.7071lf ? 1 : 0));
    m *= m < 0.7071lf ? 2.0lf : 1.0lf;
    double s = (m - 1.0lf) / (m + 1.0lf);
    return 2.0lf * oddSeries(s, s * s);
}

double log(double x) {
    double k, rest = splitLog(x, k);
    return k * doubleLn2 + rest;
}

double log2(double x) {
    double k, rest = splitLog(x, k);
    return k + rest / doubleLn2;
}

double pow(double x, double y) {
    bool whole = y == trunc(y);
    if (whole && abs(y) <= 64.0lf) {
        double power = 1.0lf, square = y < 0.0lf ? 1.0lf / x : x;
        for (int n = int(abs(y)); n > 0; n >>= 1, square *= square) power *= (n & 1) != 0 ? square : 1.0lf;
        return power;
    }
    double size = abs(x) == 1.0lf ? 1.0lf : exp(y * log(abs(x)));
    return !(x < 0.0lf) ? size : !whole && !isinf(x) ? doubleNaN : whole && 0.5lf * y != trunc(0.5lf * y) ? -size : size;
}

// The sine of x plus so many right angles. The reduction is exact while |x| is below 10⁶.
double turnedSin(double x, int turns) {
    if (isnan(x) || isinf(x)) return doubleNaN;
    double k = round(x / doubleHalfPi);
    precise double r = ((x - k * 1.57079632673412561417lf) - k * 6.07710050630396597660e-11lf) - k * 2.02226624879595063154e-21lf;
    int quarter = int(k - 4.0lf * floor(0.25lf * k)) + turns;
    r = clamp(r, -1.0lf, 1.0lf);
    double sum = 1.0lf;
    for (int n = 19 - (quarter & 1); n > 1; n -= 2) sum = 1.0lf - sum * (r * r) / double(n * (n - 1));
    return ((quarter & 2) != 0 ? -sum : sum) * ((quarter & 1) != 0 ? 1.0lf : r);
}

double sin(double x) { return turnedSin(x, 0); }
double cos(double x) { return turnedSin(x, 1); }
double tan(double x) { return sin(x) / cos(x); }

double atan(double x) {
    bool steep = abs(x) > 1.0lf;
    double t = steep ? 1.0lf / abs(x) : abs(x), times = 1.0lf;
    for (; t > 0.2lf; times *= 2.0lf) t /= 1.0lf + sqrt(1.0lf + t * t); // halves the angle
    double size = times * oddSeries(t, -t * t);
    return (steep ? doubleHalfPi - size : size) * (x < 0.0lf ? -1.0lf : 1.0lf);
}

double atan(double y, double x) {
    double size = y == 0.0lf && !isnan(x) ? 0.0lf : atan(isinf(x) && isinf(y) ? 1.0lf : abs(y / x));
    if (int(unpackDouble2x32(x).y) < 0) size = 2.0lf * doubleHalfPi - size;
    return int(unpackDouble2x32(y).y) < 0 ? -size : size;
}

double asin(double x) { return abs(x) > 1.0lf ? doubleNaN : atan(x, sqrt((1.0lf - x) * (1.0lf + x))); }
double acos(double x) { return abs(x) > 1.0lf ? doubleNaN : atan(sqrt((1.0lf - x) * (1.0lf + x)), x); }

double cosh(double x) {
    double root = exp(0.5lf * abs(x));
    return 0.5lf * root * root + 0.5lf / root / root;
}

double sinh(double x) {
    double root = exp(0.5lf * x), small = smallExpm1(x);
    return abs(x) < 0.35lf ? 0.5lf * (small + small / (small + 1.0lf)) : 0.5lf * root * root - 0.5lf / root / root;
}

double tanh(double x) {
    double grown = abs(x) < 0.175lf ? smallExpm1(2.0lf * x) : exp(2.0lf * x) - 1.0lf;
    return x > 20.0lf ? 1.0lf : grown / (grown + 2.0lf);
}

double atanh(double x) { return abs(x) < 0.2lf ? oddSeries(x, x * x) : 0.5lf * log((1.0lf + x) / (1.0lf - x)); }

double asinh(double x) {
    double a = abs(x), root = sqrt(a * a + 1.0lf);
    return a < 0.2lf ? atanh(x / root) : (x < 0.0lf ? -1.0lf : 1.0lf) * (log(a > 1e9lf ? a : a + root) + (a > 1e9lf ? doubleLn2 : 0.0lf));
}

double acosh(double x) { return x < 1.0lf ? doubleNaN : asinh(x > 1e9lf ? x : sqrt((x - 1.0lf) * (x + 1.0lf))); }

double radians(double x) { return x * (doubleHalfPi / 90.0lf); }
double degrees(double x) { return x * (90.0lf / doubleHalfPi); }

#endif
