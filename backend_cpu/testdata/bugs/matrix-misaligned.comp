#version 450
#extension GL_KHR_cooperative_matrix : require
#include "common.glsl"

void main() {
	coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator> m = coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator>(GID / 32);
	coopMatLoad(m, src, 0, 4 + BUG, gl_CooperativeMatrixLayoutRowMajor); // finds: out of domain
}
