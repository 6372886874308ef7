buffer B { int x; };
void main() {
    for (int i = 0; i < 3;) { i++; x++; if (i == 0) break; if (x == 9) break; }
    int j = 0;
    do x++; while (++j != 0 && x < 9);
    while (j++ < 3) x++;
}
// ---- after the pass
buffer B { int x; };

void main() {
    for (int i = 0; i < 3; ) {
        i++;
        x++;
        if (bitCount(uint(i == 0)) != 0) {
            break;
        }
        if (x == 9) {
            break;
        }
    }
    int j = 0;
    do {
        x++;
    } while (bitCount(uint(++j != 0 && x < 9)) != 0);
    while (bitCount(uint(j++ < 3)) != 0) {
        x++;
    }
}
