#extension GL_EXT_scalar_block_layout : require
layout(scalar) buffer B { float x; vec2 v; };
void main() { x = v.y; }
// ---- after the pass
buffer B { uint data_words[3]; };

float load_float(uint offset) {
    return uintBitsToFloat(data_words[offset / 4u]);
}

void store_float(uint offset, float value) {
    data_words[offset / 4u] = floatBitsToUint(value);
}

void main() {
    store_float(0u, load_float(8u));
}
