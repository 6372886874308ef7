#version 430
layout(local_size_x = 8, local_size_y = 4) in;

struct Body {
    uint id;
    vec3 place;
};

buffer Heat { float heat[]; };
buffer Bodies { uint steps; Body bodies[]; };
layout(rgba8) writeonly uniform image2D picture;

void main() {
    uint i = gl_LocalInvocationIndex, step = steps + 1u;
    memoryBarrierBuffer();
    barrier();
    if (i == 0u) steps = step;
    heat[i] = i == 31u ? uintBitsToFloat(0x7fc00000u + step % 2u) : float(i + step % 100u);
    if (i < 3u) bodies[i] = Body(i, vec3(i + 1u, i + 1u, i));
    imageStore(picture, ivec2(gl_LocalInvocationID.xy), vec4(vec2(gl_LocalInvocationID.xy * uvec2(30, 60)) / 255.0, 0, 1));
}
