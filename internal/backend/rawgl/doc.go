// Package rawgl hands GLSL text straight to the OpenGL driver, with none of
// Tandem's compiler or queue in between. Tests use it as an independent opinion
// on what a shader computes and how its blocks are laid out, and the benchmark
// for its hand-written baselines. It is empty where backend_gl is.
package rawgl
