#version 430
layout(local_size_x = 8, local_size_y = 8) in;

// In the dish, x is the food and y is what grows on it.
layout(rg32f) uniform image2D dish;
layout(rg32f) writeonly uniform image2D next;
layout(rgba8) writeonly uniform image2D picture;

uniform vec3 pointer; // x, y and whether it is pressed
uniform float feed = 0.037;
uniform float kill = 0.06;

vec2 at(ivec2 p) {
    ivec2 size = imageSize(dish);
    return imageLoad(dish, (p + size) % size).xy;
}

void drip() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    vec2 q = 0.05 * vec2(p);
    float drop = step(0.93, sin(q.x + 2.0 * sin(q.y)) * cos(1.3 * q.y + sin(q.x)));
    imageStore(dish, p, vec4(1.0 - 0.5 * drop, 0.5 * drop, 0, 0));
}

void react() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    vec2 here = at(p);
    vec2 spread = at(p + ivec2(1, 0)) + at(p - ivec2(1, 0))
                + at(p + ivec2(0, 1)) + at(p - ivec2(0, 1)) - 4.0 * here;

    float eaten = here.x * here.y * here.y;
    here.x += 0.21 * spread.x - eaten + feed * (1.0 - here.x);
    here.y += 0.105 * spread.y + eaten - (feed + kill) * here.y;

    vec2 touched = pointer.xy * imageSize(dish) / imageSize(picture);
    if (pointer.z > 0.0 && distance(touched, p) < 5.0) {
        here = vec2(0.5, 0.5);
    }
    imageStore(next, p, vec4(here, 0, 0));
}

// The dish is stretched over the picture.
float growth(ivec2 pixel) {
    ivec2 from = imageSize(picture), to = imageSize(dish);
    ivec2 p = pixel * to / from, q = (pixel + 1) * to / from;
    return at(p).y + at(q).y + at(ivec2(p.x, q.y)).y + at(ivec2(q.x, p.y)).y;
}

void draw() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    float height = growth(pixel);
    float slope = growth(pixel + 2) - height;

    vec3 colour = mix(vec3(0.04, 0.06, 0.14), vec3(0.1, 0.6, 0.65), smoothstep(0.2, 0.8, height));
    colour = mix(colour, vec3(1.0, 0.82, 0.55), smoothstep(0.8, 1.4, height));
    imageStore(picture, pixel, vec4(colour * (1.0 + 1.2 * slope), 1.0));
}
