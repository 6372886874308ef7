buffer B { int from[400], to[400]; };
void main() { to = from; }
// ---- after the pass
buffer B { int from[400]; int to[400]; };

void main() {
    for (int i = 0; i < 400; i += 8) {
        to[i] = from[i];
        to[i + 1] = from[i + 1];
        to[i + 2] = from[i + 2];
        to[i + 3] = from[i + 3];
        to[i + 4] = from[i + 4];
        to[i + 5] = from[i + 5];
        to[i + 6] = from[i + 6];
        to[i + 7] = from[i + 7];
    }
}
