// Replaces some bytes of one word.
#version 430
layout(local_size_x = 1) in;
buffer Words { uint words[]; };
uniform uint at, value, mask;

void main() { words[at] = (words[at] & ~mask) | value; }
