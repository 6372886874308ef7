// Layers, an offset in three dimensions, and a texel that is read after it is written.
#version 450
layout(local_size_x = 1) in;
layout(r32f) uniform image2DArray stack;
uniform samplerCubeArray cubes;
uniform sampler3D volume;

void main() {
    float n = float(imageSize(stack).z + textureSize(cubes, 0).z);
    imageStore(stack, ivec3(0, 0, 1), n * textureOffset(volume, vec3(0.5), ivec3(1, 0, -1)));
    imageStore(stack, ivec3(0), imageLoad(stack, ivec3(0, 0, 1)));
}
