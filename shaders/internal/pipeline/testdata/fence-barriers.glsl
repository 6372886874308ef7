layout(local_size_x = 2) in;
void main() { barrier(); memoryBarrier(); barrier(); }
// ---- after the pass

void main() {
    memoryBarrierShared();
    barrier();
    memoryBarrier();
    barrier();
}
