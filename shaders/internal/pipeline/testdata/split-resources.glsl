buffer B { int x; } b[2];
void main() { b[0].x = b[b[1].x].x; }
// ---- after the pass
buffer B { int x; } b_0;
buffer B { int x; } b_1;

int access_b(int which) {
    switch (which) {
    case 0: {
        return b_0.x;
    }
    case 1: {
        return b_1.x;
    }
    default: {
        return 0;
    }
    }
}

void main() {
    b_0.x = access_b(b_1.x);
}
