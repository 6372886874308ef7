#version 450
#extension GL_KHR_cooperative_matrix : require
layout(local_size_x = 32) in;
#define MAT(T, rows, cols, use) coopmat<T, gl_ScopeSubgroup, rows, cols, use>
struct S { MAT(float, 8, 8, 2) m; };
buffer B { S kept; }; // ERROR "kept" cannot be in a buffer
shared MAT(float, 8, 8, 2) tiles[2]; // ERROR "tiles" cannot be in a buffer
uniform MAT(float, 8, 8, 2) given; // ERROR "given" cannot be in a buffer
coopmat<float, 3, 8, 8> few; // ERROR "coopmat" has 5 parameters
coopmat<vec2, 3, 8, 8, 0> wide; // ERROR "vec2" are numbers
coopmat<float, gl_ScopeDevice, 8, 8, 0> far; // ERROR "gl_ScopeDevice" scope cannot be 1
coopmat<float, 3, 0, 8, 0> empty; // ERROR "0" from 1 to the limit
coopmat<float, 3, 8, 8, 7> unused; // ERROR "7" use cannot be 7
coopmat bare; // ERROR "coopmat" write coopmat<TYPE

void main() {
	int n = 8;
	coopmat<float, 3, n, 8, 0> varying_; // ERROR "n" must be a constant
}
