layout(local_size_x = 64) in;
buffer B { int n[4]; uint u[4]; };
void main() {
    n[0] /= n[1];
    n[2] = n[3] % 4 + n[3] / 3;
    u[0] = u[1] << u[2] | u[1] >> 33 | bitfieldExtract(u[1], n[0], 8);
    u[3] = u[3] / (gl_LocalInvocationIndex + 1u) >> (gl_LocalInvocationIndex & 7u);
}
// ---- after the pass
buffer B { int n[4]; uint u[4]; };

int safe_divisor(int x, int y) {
    return y == 0 || (y == -1 && x == int(0x80000000u)) ? 1 : y;
}

int safe_quotient(int x, int y) {
    return x / safe_divisor(x, y);
}

int signed_remainder(int x, int y) {
    return x - x / y * y;
}

uint safe_extract(uint x, int offset, int count) {
    uint start = min(uint(offset), 32u);
    uint n = min(uint(count), 32u - start);
    return n == 0u ? 0u : x << ((32u - start - n) & 31u) >> ((32u - n) & 31u);
}

void main() {
    n[0] = safe_quotient(n[0], n[1]);
    n[2] = signed_remainder(n[3], 4) + n[3] / 3;
    u[0] = (u[1] << (u[2] & 31u)) | (u[1] >> 1) | safe_extract(u[1], n[0], 8);
    u[3] = u[3] / (gl_LocalInvocationIndex + 1u) >> (gl_LocalInvocationIndex & 7u);
}
