buffer B { int heap[]; };
void main() { int top = heap[0]; heap[top] = 1; heap[1] = top; }
// ---- after the pass
buffer B { int heap[]; };

void main() {
    int top = heap[uint(0) + gl_LocalInvocationIndex % 1u];
    heap[top] = 1;
    heap[uint(1) + gl_LocalInvocationIndex % 1u] = top;
}
