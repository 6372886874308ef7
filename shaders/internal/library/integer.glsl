// T is an integer of 32 or 64 bits.

T safe_divisor(T x, T y) {
#if SIGNED
    return y == T(0) || y == T(-1) && x == T(1) << BITS - 1 ? T(1) : y;
#else
    return y == T(0) ? T(1) : y;
#endif
}

#if BITS == 32
float nearest_float(T x) { return float(int(x >> 8)) * 256.0 + float(int(x & T(255))); }
#endif

T safe_quotient(T x, T y) { return x / safe_divisor(x, y); }

// % with the sign of x. Drivers take negative operands as unsigned, or give the sign of y.
T signed_remainder(T x, T y) { return x - x / y * y; }

T safe_remainder(T x, T y) {
#if SIGNED
    return signed_remainder(x, safe_divisor(x, y));
#else
    return x % safe_divisor(x, y);
#endif
}

#if BITS == 32

T safe_extract(T x, int offset, int count) {
    uint start = min(uint(offset), 32u), n = min(uint(count), 32u - start);
    return n == 0u ? T(0) : x << (32u - start - n & 31u) >> (32u - n & 31u);
}

T safe_insert(T x, T bits, int offset, int count) {
    uint start = min(uint(offset), 32u), n = min(uint(count), 32u - start);
    T field = n == 0u ? T(0) : T(~0u >> (32u - n & 31u) << (start & 31u));
    return x & ~field | bits << (start & 31u) & field;
}

T add_carry(T x, T y, out T carry) {
    carry = T(x + y < x);
    return x + y;
}

T subtract_borrow(T x, T y, out T borrow) {
    borrow = T(x < y);
    return x - y;
}

void wide_product(T x, T y, out T high, out T low) {
    uint x0 = uint(x) & 0xffffu, x1 = uint(x) >> 16u, y0 = uint(y) & 0xffffu, y1 = uint(y) >> 16u;
    uint middle = x1 * y0 + (x0 * y0 >> 16u);
    high = T(x1 * y1 + (middle >> 16u) + (x0 * y1 + (middle & 0xffffu) >> 16u));
#if SIGNED
    high -= (x >> 31 & y) + (y >> 31 & x);
#endif
    low = x * y;
}

#endif
