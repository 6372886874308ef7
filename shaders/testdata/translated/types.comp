// Types that naga's HLSL or Metal cannot hold as they are.
#version 450
layout(local_size_x = 1) in;
struct Pair { vec3 at; float weight; };
struct Turn { mat2 m; };
layout(std430) buffer Data { Pair pairs[2]; Turn turn; uvec3 bits; };
coherent buffer Flag { uint flag; };
shared Turn common_turn;

Pair[2] swapped(Pair given[2]) { return Pair[](given[1], given[0]); }
uvec3 bitsOf(Pair p) { return floatBitsToUint(p.at); }

void main() {
    pairs = swapped(pairs);
    common_turn.m = turn.m;
    turn = common_turn;
    bits = bitsOf(pairs[0]);
    flag = flag + 1u;
}
