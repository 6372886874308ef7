package bench

import (
	"context"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// saxpySource is the shader that a newcomer writes: one float an invocation.
const saxpySource = `#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer X { float x[]; };
layout(std430, binding = 1) buffer Y { float y[]; };
layout(location = 0) uniform float a;
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = a * x[i] + y[i];
}
`

// stepSource is one group's worth of work whose result depends on the order of
// the runs and on each one's uniform.
const stepSource = `#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer State { uint state[]; };
layout(location = 0) uniform uint k;
void main() {
    uint i = gl_GlobalInvocationID.x;
    state[i] = state[i] * 31u + k + i;
}
`

// groupSize is the local_size_x of both shaders.
const groupSize = 64

// A subject does the basic work in one way: through the kit, or written by hand
// on a backend's API, as a capable user of that API would. It has compiled the
// two shaders. Every method returns only when the device has finished.
type subject interface {
	memory
	// saxpy runs saxpySource on n elements, a multiple of groupSize, launches times.
	saxpy(a float32, x, y buffer, n, launches int) error
	// steps runs one group of stepSource with each k from 0 to runs-1, in as few
	// submissions as it likes.
	steps(state buffer, runs int) error
	// roundTrips does the same, but reads the state into data after every run.
	roundTrips(state buffer, runs int, data []byte) error
	close()
}

// memory is a subject's buffers.
type memory interface {
	// newBuffer makes a storage buffer with any contents.
	newBuffer(size int) (buffer, error)
	// write and read move a whole buffer; by hand, each is the API's one plain call.
	write(b buffer, data []byte) error
	read(b buffer, data []byte) error
}

// A buffer belongs to the subject that made it.
type buffer interface{ free() }

// baselines opens the hand-written subject for a device, by its backend's name.
// Each backend's file adds its entry where that backend can be built.
var baselines = map[string]func(ctx context.Context, device driver.Info) (subject, error){}
