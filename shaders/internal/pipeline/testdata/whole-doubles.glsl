#version 450
buffer B { double d; float f; };
void main() {
    d = trunc(d);
    f = trunc(f);
}
// ---- after the pass
buffer B { double d; float f; };

double nearest_whole(double a) {
    precise double r = a + 4.503599627370496e+15lf - 4.503599627370496e+15lf;
    return a < 4.503599627370496e+15lf ? r : a;
}

double sign_unit(double x) {
    return double(uintBitsToFloat(0x3f800000u | (floatBitsToUint(float(x)) & 0x80000000u)));
}

double c_trunc(double x) {
    double r = nearest_whole(abs(x));
    return (r > abs(x) ? r - 1.0lf : r) * sign_unit(x);
}

void main() {
    d = c_trunc(d);
    f = trunc(f);
}
