// Gathers or scatters elements of WORDS words, a word for each invocation.

layout(local_size_x = 256) in;

readonly buffer Src { uint src[]; };
readonly buffer Indices { uint indices[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint low, n; // the first element that an index can name in this launch, and how many

void main() {
    uint i = gl_GlobalInvocationID.x, index = indices[i / WORDS] - low, j = index * WORDS + i % WORDS;
#if SCATTER
    if (index < n) dst[j] = src[i];
#else
    uint word = 0u;
    if (index < n) word = src[j];
    if (index < n || low == 0u) dst[i] = word;
#endif
}
