#version 430
layout(local_size_x = 8, local_size_y = 8) in;

layout(rgba8) writeonly uniform image2D picture;

uniform float time; // in seconds; the playground sets it
uniform int iterations = 300;
uniform vec2 target = vec2(-0.7436439, 0.1318259);
uniform float depth = 7.5;
uniform float hue = 0.0;

// How soon z = z * z + c flies off, or 0 if it stays.
float escape(vec2 c) {
    vec2 z = vec2(0);
    for (int i = 1; i <= iterations; i++) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        if (dot(z, z) > 256.0) {
            // How far it overshot smooths the bands away.
            return float(i) + 5.0 - log2(log2(dot(z, z)));
        }
    }
    return 0.0;
}

vec3 colour(float rounds) {
    float turn = 0.13 * sqrt(rounds) + hue;
    vec3 wave = cos(6.2832 * (turn + vec3(0.22, 0.32, 0.46)));
    return (0.5 + 0.5 * wave) * smoothstep(0.0, 12.0, rounds);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = vec2(imageSize(picture));

    float scale = exp(-depth * (0.5 - 0.5 * cos(0.15 * time)));
    vec2 centre = mix(target, vec2(-0.6, 0.0), scale);
    vec2 offset = (vec2(pixel) + 0.5 - 0.5 * size) / size.y;
    vec2 c = centre + 2.5 * scale * vec2(offset.x, -offset.y);

    imageStore(picture, pixel, vec4(colour(escape(c)), 1.0));
}
