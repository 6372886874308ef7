buffer B { int x, n; };
void main() { int i = 0; do { x++; } while (++i < n); }
// ---- after the pass
buffer B { int x; int n; };
uniform TandemLaunch { uvec3 base; uint serial; uvec3 last; uint rounds; uvec3 total; uint folded; uvec2 shift; uvec2 across; } tandem_launch;

void main() {
    int i = 0;
    do {
        if (tandem_launch.rounds == 0x7ffffffeu) {
            break;
        }
        x++;
    } while (++i < n);
}
