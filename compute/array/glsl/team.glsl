// A workgroup holds HELD rows, and TEAM threads share each: neighbours, or if neighbours go ACROSS the rows,
// threads that lie HELD apart.

layout(local_size_x = THREADS) in;

#define HELD (THREADS / TEAM)
#if ACROSS
#define MEMBER (gl_LocalInvocationIndex / HELD)
#define ROW (gl_LocalInvocationIndex % HELD)
#define APART HELD
#elif HELD == 1u
#define MEMBER gl_LocalInvocationIndex
#define ROW 0u
#define APART 1u
#else
#define MEMBER (gl_LocalInvocationIndex % TEAM)
#define ROW (gl_LocalInvocationIndex / TEAM)
#define APART 1u
#endif
