// Copies the elements of a box of four axes. Each of `starts` and the steps is for src and for dst.

layout(local_size_x = 256) in;

readonly buffer Source { ITEM src[]; };
buffer Destination { ITEM dst[]; };
uniform uvec2 starts;
uniform uvec4 lengths, srcSteps, dstSteps;

void main() {
    uint rest = gl_GlobalInvocationID.x;
    uvec2 at = starts;
    [[unroll]] for (uint axis = 0u; axis < 4u; axis++) {
        at += rest % lengths[axis] * uvec2(srcSteps[axis], dstSteps[axis]);
        rest /= lengths[axis];
    }
    dst[at.y] = src[at.x];
}
