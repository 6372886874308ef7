#extension GL_EXT_debug_printf : require
buffer B { int x; };
void main() { debugPrintfEXT("x is %d", x); }
// ---- after the pass
buffer TandemDebug { uint words[]; } tandem_debug;
buffer B { int x; };

void tandem_debugPrintfEXT(int value) {
    {
        uint at = atomicAdd(tandem_debug.words[0u], 0u);
        if (at < 60u) {
            at = atomicAdd(tandem_debug.words[0u], 5u);
        }
        if (at < 60u) {
            tandem_debug.words[at + 2u] = 1u;
            tandem_debug.words[at + 3u] = gl_GlobalInvocationID.x;
            tandem_debug.words[at + 4u] = gl_GlobalInvocationID.y;
            tandem_debug.words[at + 5u] = gl_GlobalInvocationID.z;
            tandem_debug.words[at + 6u] = uint(value);
        } else {
            atomicAdd(tandem_debug.words[1u], 1u);
        }
    }
}

void main() {
    tandem_debugPrintfEXT(x);
}
