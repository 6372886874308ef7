#version 450
#include "common.glsl"

void main() {
	float x = float(src[GID]);
#if !BUG
	x -= 127.0;
#endif
	float weight = exp(x); // finds: not finite, x
	dst[GID] = int(weight / (weight + 1.0) > 0.5);
}
