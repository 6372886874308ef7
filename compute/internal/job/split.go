package job

import "iter"

// A buffer that is longer than a binding is worked on in pieces. They end where the kernels'
// tiles do, so that operands are combined in the same order as in one launch.

// Grain is a multiple of every kernel's tile.
const Grain = 32 * Threads

// Piece returns the most elements in a piece. It leaves room for a view to start anywhere.
func (j *Job) Piece() int { return max((j.Most-64)/Grain, 1) * Grain }

// Crowd prepares the rest of the job for a kernel with so many of the caller's buffers. Past the device's
// bindings they share one, so their pieces must be short enough to fit in it together.
func (j *Job) Crowd(buffers int) {
	const own = 4 // the most that a kernel, and package compute, add
	if excess := buffers + own - j.Bindings; excess > 0 && buffers > own {
		j.Most = min(j.Most, max(j.library.Plan.Most/(excess+1), Grain+64))
	}
}

// Pieces yields the ranges in which to bind n elements, at least one.
func (j *Job) Pieces(n int) iter.Seq2[int, int] {
	return j.Ranges(n, choose(n <= j.Most, n, j.Piece()))
}

// Ranges cuts n into steps, and yields at least one range, until the job fails.
func (j *Job) Ranges(n, step int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; j.Err == nil; from = to {
			if to = from + min(max(step, 1), n-from); !yield(from, to) || to == n {
				return
			}
		}
	}
}
