#version 450
layout(binding = 0) readonly buffer Row { float row[]; };
layout(binding = 1) buffer Pairs { vec2 pairs[]; };
layout(binding = 1) buffer Counts { int total; uint counts[]; };
void main() {
    pairs[counts[2]].y += row[1];
    atomicAdd(total, row.length());
}
// ---- after the pass
buffer TandemPool1 { uint words[]; } pool;
uniform TandemLaunch { uvec3 base; uint serial; uvec3 last; uint rounds; uvec3 total; uint folded; uvec2 shift; uvec2 across; int length_Row; uvec4 ranges[3]; } tandem_launch;
buffer TandemPool0 { float elements[]; } pool;

uint element_at(uint i, uvec4 range) {
    return i < range.y ? range.x + i : 0xffffffffu;
}

uint item_at(uint offset, uint i, uint length, uint stride) {
    return i < length ? offset + i * stride : 0x80000000u;
}

uint load_uint(uint offset) {
    return pool.words[offset / 4u];
}

float load_float(uint offset) {
    return uintBitsToFloat(pool.words[offset / 4u]);
}

void store_float(uint offset, float value) {
    pool.words[offset / 4u] = floatBitsToUint(value);
}

void main() {
    store_float(item_at(tandem_launch.ranges[1].x, load_uint(item_at(tandem_launch.ranges[2].x + 4u, uint(2), tandem_launch.ranges[2].y, 4u)), tandem_launch.ranges[1].y, 8u) + 4u, load_float(item_at(tandem_launch.ranges[1].x, load_uint(item_at(tandem_launch.ranges[2].x + 4u, uint(2), tandem_launch.ranges[2].y, 4u)), tandem_launch.ranges[1].y, 8u) + 4u) + pool.elements[element_at(uint(1), tandem_launch.ranges[0])]);
    int(atomicAdd(pool.words[tandem_launch.ranges[2].x / 4u], uint(tandem_launch.length_Row)));
}
