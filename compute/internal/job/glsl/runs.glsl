// For a processor's kernel in which each thread works through a long run of elements by itself.
// Its groups lie along y, as the CPU device compiles a launch that is one thread wide to scalar code.

layout(local_size_x = RUNNERS) in;

#define RUNNER gl_LocalInvocationIndex
#define RUN (gl_WorkGroupID.y * RUNNERS + RUNNER)
