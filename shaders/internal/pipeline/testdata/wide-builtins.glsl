#extension GL_ARB_gpu_shader_int64 : require
buffer B { int64_t x; double d; };
void main() { x = min(x, 5l); d = ldexp(d, 2); }
// ---- after the pass
buffer B { int64_t x; double d; };

int64_t min_int64_t(int64_t x, int64_t y) {
    return x < y ? x : y;
}

double scaled(double x, int power) {
    return x == 0.0lf ? x : ldexp(x, power);
}

void main() {
    x = min_int64_t(x, 5l);
    d = scaled(d, 2);
}
