// Sums the products of a small filter and its window for each element, row by row.
// The header has the walk, in which groups 2 and 3 are the filter's axes, and the formulas take and finish.

layout(local_size_x = WIDTH, local_size_y = THREADS / WIDTH) in;

uniform uint height, width; // of the filter

void main() {
    Place element = along1(along0(origin(), gl_GlobalInvocationID.y), gl_GlobalInvocationID.x);
    T total = T(0);
    for (uint y = 0u; y < height; y++) {
        Place row = along2(element, y);
        T sum = T(0);
        for (uint x = 0u; x < width; x++) sum += take0At(along3(row, x));
        total += sum;
    }
    finishGiven = total;
    finishStore(element);
}
