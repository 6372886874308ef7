#version 450
#extension GL_KHR_cooperative_matrix : require
#include "common.glsl"

void main() {
	coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator> m = coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator>(GID / 32);
	coopMatStore(m, dst, GROUP * 32 + (1 - BUG) * LID / 32 * 16, 4, gl_CooperativeMatrixLayoutRowMajor); // finds: data race, dst, 0
}
