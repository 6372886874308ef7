buffer B { float a, b, loose; precise float exact; vec2 v; };
float twice(float x) { return x + x; }
void main() {
    float sum = a + b, unrelated = a - b;
    precise float lost = twice(sum - a) - b;
    exact = lost * dot(v, v);
    loose = unrelated * sum + lost;
}
// ---- after the pass
buffer B { float a; float b; float loose; float exact; vec2 v; };

float precise_sum(float a, float b) {
    precise float result = a + b;
    return result;
}

float precise_difference(float a, float b) {
    precise float result = a - b;
    return result;
}

float precise_dot(vec2 a, vec2 b) {
    precise float result = a.x * b.x + a.y * b.y;
    return result;
}

float precise_product(float a, float b) {
    precise float result = a * b;
    return result;
}

float twice(float x) {
    return precise_sum(x, x);
}

void main() {
    precise float sum = a + b;
    float unrelated = a - b;
    precise float lost = twice(precise_difference(sum, a)) - b;
    exact = precise_product(lost, precise_dot(v, v));
    loose = unrelated * sum + lost;
}
