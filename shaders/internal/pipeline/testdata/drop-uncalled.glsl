#extension GL_EXT_debug_printf : require
buffer B { int x; };
int shown() { return x; }
void main() { x++; debugPrintfEXT("%d", shown()); }
// ---- after the pass
buffer B { int x; };

void main() {
    x += 1;
}
