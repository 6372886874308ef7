buffer B { int x, n; };
void main() {
    int i = 0;
    for (; i < n; i++) { if (x == i) break; }
    while (i < (n > 3 ? 4 : 8)) i++;
    x = i;
}
// ---- after the pass
buffer B { int x; int n; };

void main() {
    int i = 0;
    while (i < n) {
        if (x == i) {
            break;
        }
        i += 1;
    }
    while (true) {
        if (i >= (n > 3 ? 4 : 8)) {
            break;
        }
        i += 1;
    }
    x = i;
}
