#extension GL_EXT_debug_printf : require
buffer B { int x; };
void main() { debugPrintfEXT("%d %d", x++, x); }
// ---- after the pass
buffer B { int x; };

void main() {
    x++, void();
}
