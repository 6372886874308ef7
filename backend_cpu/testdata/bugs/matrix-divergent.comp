#version 450
#extension GL_KHR_cooperative_matrix : require
#include "common.glsl"

void main() {
	coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator> m = coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator>(GID / 32);
#if BUG
	if (LID < 40)
#else
	if (LID < 32)
#endif
		coopMatStore(m, dst, GROUP * 32 + LID / 32 * 16, 4, gl_CooperativeMatrixLayoutRowMajor); // finds: divergent barrier
}
