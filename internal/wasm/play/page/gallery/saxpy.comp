#version 430
layout(local_size_x = 64) in;

readonly buffer X { float x[]; };
buffer Y { float y[]; };
uniform float a = 2.0;

void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] += a * x[i];
}
