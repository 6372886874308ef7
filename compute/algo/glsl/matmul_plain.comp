// matmul.comp's product for software devices, where barriers are slow both to compile and to run.
// A thread makes a block of 4 by 4. An operand's steps lead to its next line and its next term.

layout(local_size_x = PLAIN_THREADS) in;

readonly buffer Left { float a[]; };
readonly buffer Right { float b[]; };
buffer Product { float c[]; };
uniform uint m, n, from, to;
uniform uvec2 stepsA, stepsB;
uniform float alpha, beta;

void main() {
    const uvec4 four = uvec4(0u, 1u, 2u, 3u);
    uint across = (n + 3u) / 4u, top = gl_GlobalInvocationID.x / across * 4u, left = gl_GlobalInvocationID.x % across * 4u;
    if (top >= m) return;
    // Past the edges it repeats the last line.
    uvec4 i = min(top + four, m - 1u) * stepsA.x + from * stepsA.y;
    uvec4 j = min(left + four, n - 1u) * stepsB.x + from * stepsB.y;
    mat4 sums = mat4(0.0);
    for (uint term = from; term < to; term++) {
        sums += outerProduct(vec4(b[j.x], b[j.y], b[j.z], b[j.w]), vec4(a[i.x], a[i.y], a[i.z], a[i.w]));
        i += stepsA.y;
        j += stepsB.y;
    }
    uint rows = min(m - top, 4u), cols = min(n - left, 4u);
    for (uint at = 0u; at < rows * cols; at++) {
        uint row = at / cols, col = at % cols, place = (top + row) * n + left + col;
        float v = alpha * sums[row][col];
        if (beta != 0.0) v += beta * c[place];
        c[place] = v;
    }
}
