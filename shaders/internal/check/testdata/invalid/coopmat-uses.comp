#version 450
layout(local_size_x = 32) in;
#define MAT(T, rows, cols, use) coopmat<T, gl_ScopeSubgroup, rows, cols, use>
struct S { MAT(float, 8, 8, 2) m; };
readonly buffer In { float given[]; };
buffer Out { vec3 triples[8]; uint words[]; };

void main() {
	MAT(float, 8, 4, 0) a; MAT(float, 4, 8, 1) b; MAT(float, 8, 8, 2) c; MAT(int, 8, 8, 2) n; MAT(int8_t, 3, 3, 2) odd;
	float own[64]; S s;
	c = a * b; // ERROR "*" use coopMatMulAdd
	c = c + 1.0; // ERROR "+" two matrices of one type
	n = n * 0.5; // ERROR "*" also takes an int
	c = n; // ERROR "n" make the types agree
	bool same = s == s; // ERROR "==" cannot combine
	c = MAT(float, 8, 8, 2)(a); // ERROR "MAT" of the same scope, size and use
	S listed = {{1.0}}; // ERROR "{1" not initialized with a list
	c = coopMatMulAdd(b, a, c); // ERROR "b" pass a coopmat of gl_MatrixUseA
	c = coopMatMulAdd(a, MAT(float, 8, 8, 1)(0), c); // ERROR "coopMatMulAdd" make them MxK, KxN and MxN
	n = coopMatMulAdd(a, b, n); // ERROR "coopMatMulAdd" all hold floats or all integers
	c = coopMatMulAdd(a, b, c, 16); // ERROR "16" only sums of integers saturate
	coopMatLoad(c, own, 0, 8, 0); // ERROR "own" in a buffer block or shared memory
	coopMatLoad(c, triples, 0, 8, 0); // ERROR "triples" vectors of 2 or 4
	coopMatLoad(c, given, 0, 8); // ERROR "coopMatLoad" pass those five
	coopMatLoad(c, given, 0, 8, n[0]); // ERROR "n[" must be a constant
	coopMatLoad(c + c, given, 0, 8, 0); // ERROR "c +" not a variable
	coopMatStore(c, given, 0, 8, 0); // ERROR "given" readonly
	coopMatStore(odd, words, 0, 8, 0); // ERROR "words" no whole number of uint
}
