buffer B { vec2 v; float f; int i; };
void main() { v = sign(v); f = normalize(f); i = sign(i); }
// ---- after the pass
buffer B { vec2 v; float f; int i; };

void main() {
    v = vec2(ivec2(sign(v)));
    f = float(int(normalize(f)));
    i = sign(i);
}
