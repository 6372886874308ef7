#version 430
const uint TILE = 64;
layout(local_size_x = TILE) in;

buffer Bodies { vec4 bodies[]; }; // place and mass
buffer Velocities { vec4 velocities[]; };
buffer Light { uvec2 light[]; };  // of each galaxy, by pixel
layout(rgba8) writeonly uniform image2D picture;

uniform float dt = 0.01;
uniform float zoom = 0.24;
uniform float trail = 0.7;

const float SOFTEN = 0.01; // keeps close passes finite
shared vec4 tile[TILE];

// The first two bodies are cores. The rest circle them.
void scatter() {
    uint i = gl_GlobalInvocationID.x;
    float count = float(bodies.length());
    float side = i % 2u == 0u ? 1.0 : -1.0;
    vec3 place = side * vec3(1.5, 0.45, 0.0);
    vec3 velocity = side * vec3(-0.28, 0.2, 0.0);

    if (i >= 2u) {
        float part = float(i) / count;
        float r = 0.02 + 0.9 * part;
        float angle = 6.2832 * float(i * 2654435761u >> 8) / 16777216.0;
        float tilt = 0.2 + 0.5 * side;
        mat2x3 disc = mat2x3(1, 0, 0, 0, cos(tilt), sin(tilt));
        float inside = 1.0 + 0.15 * part;
        float speed = r * sqrt(inside * pow(r * r + SOFTEN, -1.5));
        place += r * (disc * vec2(cos(angle), sin(angle)));
        velocity += speed * (disc * vec2(-sin(angle), cos(angle)));
    }
    bodies[i] = vec4(place, i < 2u ? 1.0 : 0.3 / count);
    velocities[i] = vec4(velocity, 0.0);
}

void pull() {
    uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex;
    vec3 place = bodies[i].xyz, sum = vec3(0);

    for (uint first = 0u; first < bodies.length(); first += TILE) {
        tile[lane] = bodies[first + lane];
        barrier();
        for (uint j = 0u; j < TILE; j++) {
            vec3 to = tile[j].xyz - place;
            float near = inversesqrt(dot(to, to) + SOFTEN);
            sum += to * (tile[j].w * near * near * near);
        }
        barrier();
    }
    velocities[i].xyz += dt * sum;
}

// Moves a body, and adds a spot of light where it lands.
void move() {
    uint i = gl_GlobalInvocationID.x;
    bodies[i].xyz += dt * velocities[i].xyz;

    ivec2 size = imageSize(picture);
    vec2 at = 0.5 * size + zoom * size.y * bodies[i].xy;
    for (int n = 0; n < 25; n++) {
        vec2 spot = floor(at) + vec2(n % 5 - 2, n / 5 - 2);
        if (spot == clamp(spot, vec2(0), size - 1.0)) {
            vec2 d = spot + 0.5 - at;
            float glow = 900.0 * exp(-2.0 * dot(d, d)) + 50.0 / (1.0 + dot(d, d));
            atomicAdd(light[int(spot.y) * size.x + int(spot.x)][i % 2u], uint(glow));
        }
    }
}

void draw() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    int i = pixel.y * imageSize(picture).x + pixel.x;
    vec2 glow = vec2(light[i]) / 1000.0;
    light[i] = uvec2(trail * vec2(light[i]));

    vec3 energy = glow.x * vec3(1.0, 0.5, 0.2) + glow.y * vec3(0.25, 0.55, 1.0);
    imageStore(picture, pixel, vec4(1.0 - exp(-energy - vec3(0.01, 0.015, 0.04)), 1.0));
}
