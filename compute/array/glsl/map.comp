// Stores the expressions' values for every element, or every four. The header has the walk and the formula.

layout(local_size_x = WIDTH, local_size_y = THREADS / WIDTH) in;

void main() { mapStore(along1(along0(origin(), gl_GlobalInvocationID.y), gl_GlobalInvocationID.x)); }
