buffer B { int x; };
int kept = 3, moved = x;
void main() { x = kept + moved; }
// ---- after the pass
buffer B { int x; };
int kept = 3;
int moved;

void main() {
    moved = x;
    x = kept + moved;
}
