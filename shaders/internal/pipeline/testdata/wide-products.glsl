buffer B { uint a, b; };
void main() { umulExtended(a, 7u, a, b); }
// ---- after the pass
buffer B { uint a; uint b; };

void wide_product(uint x, uint y, out uint high, out uint low) {
    uint x0 = x & 65535u;
    uint x1 = x >> 16u;
    uint y0 = y & 65535u;
    uint y1 = y >> 16u;
    uint middle = x1 * y0 + (x0 * y0 >> 16u);
    high = x1 * y1 + (middle >> 16u) + (x0 * y1 + (middle & 65535u) >> 16u);
    low = x * y;
}

void main() {
    uint arg;
    uint arg_2;
    wide_product(a, 7u, arg, arg_2);
    a = arg;
    b = arg_2;
}
