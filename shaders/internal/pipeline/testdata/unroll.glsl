#extension GL_EXT_control_flow_attributes : require
buffer B { int x[2]; };
void main() { [[unroll]] for (int i = 0; i < 2; i++) x[i] = i; }
// ---- after the pass
buffer B { int x[2]; };

void main() {
    {
        {
            int i = 0;
            x[i] = i;
        }
        {
            int i = 1;
            x[i] = i;
        }
    }
}
