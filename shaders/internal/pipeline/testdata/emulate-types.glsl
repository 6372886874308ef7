#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
buffer Data { u8vec4 whole; int8_t bytes[8]; };
void main() {
    whole = whole.wzyx;
    bytes[gl_LocalInvocationIndex] *= bytes[1];
}
// ---- after the pass
buffer Data { uint Data_words[3]; };

uvec4 load_Data_3(uint a) {
    uint bits = Data_words[a];
    return uvec4(bits & 255u, (bits >> 8u) & 255u, (bits >> 16u) & 255u, (bits >> 24u) & 255u);
}

void store_Data_2(uint a, uvec4 b) {
    Data_words[a] = b.x | (b.y << 8u) | (b.z << 16u) | (b.w << 24u);
}

int load_Data_2(uint a) {
    uint bits = Data_words[a >> 2u] >> (a & 3u) * 8u;
    return int(bits) << 24 >> 24;
}

int load_Data(uint a) {
    uint bits = Data_words[a];
    return int(bits >> 8u) << 24 >> 24;
}

void store_Data(uint a, int b) {
    uint bits = (uint(b) & 255u) << (a & 3u) * 8u;
    atomicAnd(Data_words[a >> 2u], bits | ~(255u << (a & 3u) * 8u));
    atomicOr(Data_words[a >> 2u], bits);
}

void main() {
    store_Data_2(0u, load_Data_3(0u).wzyx);
    store_Data(gl_LocalInvocationIndex + 4u, load_Data_2(gl_LocalInvocationIndex + 4u) * load_Data(1u) << 24 >> 24);
}
