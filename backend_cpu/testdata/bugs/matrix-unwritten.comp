#version 450
#extension GL_KHR_cooperative_matrix : require
#include "common.glsl"

void main() {
	coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator> m = coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator>(GID / 32);
	coopmat<int, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator> sums;
#if !BUG
	sums = m;
#endif
	m = coopMatMulAdd(coopmat<int, gl_ScopeSubgroup, 4, 3, gl_MatrixUseA>(1), coopmat<int, gl_ScopeSubgroup, 3, 4, gl_MatrixUseB>(2), sums); // finds: unwritten read, sums, 0
	m /= m;
}
