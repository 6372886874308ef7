// Package differential checks the compiler on random programs, which must give
// the same integers on every backend. Those that GLSL defines are judged by
// OpenGL, on their untouched text. Wild ones, which only Tandem defines, are
// judged by the CPU device. Random blocks check memory layout in the same way.
//
// docs/testing.md has the method and the settings.
package differential
