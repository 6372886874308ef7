// x less a mean that is held as a sum of two numbers, in the order that keeps the second one's bits.

float deviation(float x, float high, float low) {
    precise float d = (x - high) - low;
    return d;
}

double deviation(double x, double high, double low) {
    precise double d = (x - high) - low;
    return d;
}
