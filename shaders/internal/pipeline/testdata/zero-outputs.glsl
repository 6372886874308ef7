buffer B { int x; };
void f(out int sure, out int unsure) { sure = 1; if (x > 0) unsure = 2; }
void main() { int a, b; f(a, b); x = a + b; }
// ---- after the pass
buffer B { int x; };

void f(out int sure, out int unsure) {
    unsure = 0;
    sure = 1;
    if (x > 0) {
        unsure = 2;
    }
}

void main() {
    int a;
    int b;
    f(a, b);
    x = a + b;
}
