buffer B { int i, x; };
void main() { int a[2][2] = {{1, 2}, {3, 4}}; a[i][0] = 5; x = a[1][0]; }
// ---- after the pass
buffer B { int i; int x; };

void main() {
    int a[2][2] = int[2][2](int[2](1, 2), int[2](3, 4));
    if (uint(i) < 2u) {
        a[i][0] = 5;
    }
    x = a[1][0];
}
