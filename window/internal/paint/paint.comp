#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;

// The macros say what is drawn:
//   SAMPLER      the type of an image, or else
//   NUMBER       the type of a buffer's numbers
//   COMPONENTS   how many of them make an element, from 1 to 4
//   FULL         if elements are colours, the value of full intensity; otherwise they go through the stops
//   COORDINATE   the type of the points' positions

const vec4 NAN_COLOUR = vec4(1, 0, 1, 1);

buffer Pixels { uint pixels[]; };
uniform ivec2 size;
uniform int pitch;
uniform bool bgra;

uint encoded(vec3 colour) { return packUnorm4x8(vec4(bgra ? colour.bgr : colour, 1)); }

// blend lays a premultiplied colour over a pixel.
void blend(ivec2 pixel, vec4 colour) {
    int at = pixel.y * pitch + pixel.x;
    vec3 below = unpackUnorm4x8(pixels[at]).rgb;
    pixels[at] = encoded(colour.rgb + (1.0 - colour.a) * (bgra ? below.bgr : below));
}

// The elements lie in rows of grid.x, the last of which may be short.
uniform uvec2 grid;
uniform uint count;

#if defined(SAMPLER)
uniform SAMPLER image;
vec4 element(uvec2 cell) { return vec4(texelFetch(image, ivec2(cell), 0)); }
#elif defined(NUMBER)
readonly buffer Numbers { NUMBER numbers[]; };
uniform uint first, stride;
vec4 element(uvec2 cell) {
    uint at = first + (cell.y * grid.x + cell.x) * stride;
    vec4 e = vec4(float(numbers[at]), 0, 0, 1);
    if (COMPONENTS > 1) e.y = float(numbers[at + 1u]);
    if (COMPONENTS > 2) e.z = float(numbers[at + 2u]);
    if (COMPONENTS > 3) e.w = float(numbers[at + 3u]);
    return e;
}
#else
vec4 element(uvec2 cell) { return vec4(0); }
#endif

// value is the number, or the vector's length, of an element with no NaN.
float value(vec4 e) {
    if (COMPONENTS == 1) return e.x;
    if (COMPONENTS < 4) e.w = 0.0;
    float most = max(max(abs(e.x), abs(e.y)), max(abs(e.z), abs(e.w)));
    // Squares overflow long before the length does, and underflow likewise.
    return most < 1e-37 || most > 1e37 ? most : most * length(e / most);
}

// The ends of a range, or of one for x and one for y. They are kept as keys that order as the
// floats do, the least one inverted, so that zero means none yet and atomicMax finds both.
buffer Range { uint ends[4]; };

uint keyOf(float x) {
    uint bits = floatBitsToUint(x);
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

float floatOf(uint key) { return uintBitsToFloat(key >= 0x80000000u ? key & 0x7fffffffu : ~key); }

uvec2 endsOf(float x) { return uvec2(~keyOf(x), keyOf(x)); }

bool finite(float x) { return !isnan(x) && !isinf(x); }

readonly buffer Stops { vec4 stops[]; };

// mapped gives the premultiplied colour of a value.
vec4 mapped(float x) {
    float t = x > 0.0 ? 1.0 : 0.0; // An infinity lies past any range, even an empty one.
    if (ends[1] != 0u) {
        // Quarters keep the difference of any two floats within what a GPU can divide by.
        float low = 0.25 * floatOf(~ends[0]), high = 0.25 * floatOf(ends[1]);
        if (abs(high - low) >= 1.2e-38) t = (clamp(0.25 * x, min(low, high), max(low, high)) - low) / (high - low);
        else if (!isinf(x)) t = 0.5;
    }
    int last = stops.length() - 1;
    float place = clamp(t, 0.0, 1.0) * float(last);
    int below = min(int(place), last);
    return mix(stops[below], stops[min(below + 1, last)], place - float(below));
}

vec4 colourOf(uvec2 cell) {
    vec4 e = element(cell);
    if (any(isnan(e))) return NAN_COLOUR;
#if defined(FULL)
    e = clamp(e, 0.0, FULL) / FULL;
    float alpha = COMPONENTS == 4 ? e.a : 1.0;
    return vec4(alpha * (COMPONENTS == 1 ? e.rrr : e.rgb), alpha);
#elif defined(SAMPLER) || defined(NUMBER)
    return mapped(value(e));
#else
    return stops[0];
#endif
}

// Each invocation takes every spacing-th element, which spares atomics.
uniform uint spacing;

void measureValues() {
    uvec2 found = uvec2(0);
    for (uint i = gl_GlobalInvocationID.x; i < count; i += spacing) {
        vec4 e = element(uvec2(i % grid.x, i / grid.x));
        if (any(isnan(e))) continue;
        float x = value(e);
        if (finite(x)) found = max(found, endsOf(x));
    }
    atomicMax(ends[0], found.x);
    atomicMax(ends[1], found.y);
}

// The grid covers so many pixels from a corner. A pixel is the mean of so many samples each way.
uniform ivec2 corner, area;
uniform int samples;

void drawGrid() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 cells = vec2(grid) / vec2(area * samples);
    vec4 sum = vec4(0);
    for (int i = 0; i < samples * samples; i++) {
        vec2 at = vec2(pixel * samples + ivec2(i % samples, i / samples)) + 0.5;
        uvec2 cell = min(uvec2(at * cells), grid - 1u);
        if (cell.y * grid.x + cell.x < count) sum += colourOf(cell);
    }
    blend(corner + pixel, sum / float(samples * samples));
}

// markNaNs follows drawGrid where cells are smaller than pixels, and the samples would miss or dilute a NaN.
void markNaNs() {
    uvec2 cell = gl_GlobalInvocationID.xy;
    if (cell.y * grid.x + cell.x >= count || !any(isnan(element(cell)))) return;
    ivec2 middle = ivec2((vec2(cell) + 0.5) * vec2(area) / vec2(grid));
    for (int i = 0; i < 9; i++) {
        ivec2 pixel = corner + clamp(middle + ivec2(i % 3 - 1, i / 3 - 1), ivec2(0), area - 1);
        atomicExchange(pixels[pixel.y * pitch + pixel.x], encoded(NAN_COLOUR.rgb));
    }
}

#ifdef COORDINATE
readonly buffer Positions { COORDINATE coordinates[]; };
uniform uint firstCoordinate, coordinateStride;

vec2 position(uint i) {
    uint at = firstCoordinate + i * coordinateStride;
    return vec2(float(coordinates[at]), float(coordinates[at + 1u]));
}

void measurePositions() {
    uvec4 found = uvec4(0);
    for (uint i = gl_GlobalInvocationID.x; i < count; i += spacing) {
        vec2 p = position(i);
        if (finite(p.x) && finite(p.y)) found = max(found, uvec4(endsOf(p.x), endsOf(p.y)));
    }
    for (int i = 0; i < 4; i++) atomicMax(ends[i], found[i]);
}

// A position is at the pixel size / 2 + (position - centre) * zoom. The radius is in pixels.
uniform vec2 centre, zoom;
uniform float radius;

// A pixel's owner is one more than the last point that touches it. One that covers it wholly comes first.
buffer Owners { uint owners[]; };
const uint WHOLLY = 0x80000000u;

// fromCentre is halved, so that it cannot overflow.
vec2 fromCentre(uint i) { return 0.5 * position(i) - 0.5 * centre; }

vec2 pixelOf(uint i) { return 0.5 * vec2(size) + 2.0 * (fromCentre(i) * zoom); }

// coverage is how much of a pixel a dot covers. However small, it has the pixel of its middle.
float coverage(ivec2 pixel, vec2 middle) {
    if (pixel == ivec2(floor(middle))) return 1.0;
    return radius <= 0.5 ? 0.0 : clamp(radius + 0.5 - distance(vec2(pixel) + 0.5, middle), 0.0, 1.0);
}

// claimPixels has an invocation for each row of each dot.
void claimPixels() {
    uint i = gl_GlobalInvocationID.x;
    vec2 p = position(i);
    if (!finite(p.x) || !finite(p.y) || any(greaterThan(abs(fromCentre(i)), (vec2(size) + radius) / abs(zoom)))) return;
    vec2 middle = pixelOf(i);
    ivec2 low = max(ivec2(floor(middle - radius)), 0), high = min(ivec2(floor(middle + radius)), size - 1);
    int y = low.y + int(gl_GlobalInvocationID.y);
    if (y > high.y) return;
    for (int x = low.x; x <= high.x; x++) {
        float covered = coverage(ivec2(x, y), middle);
        if (covered > 0.0) atomicMax(owners[y * pitch + x], i + 1u | (covered == 1.0 ? WHOLLY : 0u));
    }
}

void drawPoints() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    uint owner = owners[pixel.y * pitch + pixel.x];
    if (owner == 0u) return;
    uint i = (owner & ~WHOLLY) - 1u;
    blend(pixel, colourOf(uvec2(i, 0)) * coverage(pixel, pixelOf(i)));
}
#endif

// toImage is for a display that takes a texture.
layout(rgba8) writeonly uniform image2D texels;

void toImage() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    imageStore(texels, pixel, unpackUnorm4x8(pixels[pixel.y * pitch + pixel.x]));
}
