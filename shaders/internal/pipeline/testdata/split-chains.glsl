buffer B { int k, y; };
void main() { if (k == 0) y++; else if (k == 1) y++; else if (k == 2) y++; else if (k == 3) y++; else if (k == 4) y++; else if (k == 5) y++; else if (k == 6) y++; else if (k == 7) y++; else if (k == 8) y++; else if (k == 9) y++; else if (k == 10) y++; else if (k == 11) y++; else if (k == 12) y++; else if (k == 13) y++; else if (k == 14) y++; else if (k == 15) y++; else if (k == 16) y++; else y--; }
// ---- after the pass
buffer B { int k; int y; };

void main() {
    {
        bool undecided = true;
        if (undecided) {
            undecided = false;
            if (k == 0) {
                y += 1;
            } else if (k == 1) {
                y += 1;
            } else if (k == 2) {
                y += 1;
            } else if (k == 3) {
                y += 1;
            } else if (k == 4) {
                y += 1;
            } else if (k == 5) {
                y += 1;
            } else if (k == 6) {
                y += 1;
            } else if (k == 7) {
                y += 1;
            } else if (k == 8) {
                y += 1;
            } else if (k == 9) {
                y += 1;
            } else if (k == 10) {
                y += 1;
            } else if (k == 11) {
                y += 1;
            } else if (k == 12) {
                y += 1;
            } else if (k == 13) {
                y += 1;
            } else if (k == 14) {
                y += 1;
            } else if (k == 15) {
                y += 1;
            } else {
                undecided = true;
            }
        }
        if (undecided) {
            undecided = false;
            if (k == 16) {
                y += 1;
            } else {
                y -= 1;
            }
        }
    }
}
