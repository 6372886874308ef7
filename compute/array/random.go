package array

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Random fills dst with pseudo-random numbers from 0 up to, but not including, 1: multiples of 2⁻¹¹ for a Half, 2⁻²⁴ for
// a float32 and 2⁻⁵³ for a float64. An element depends on the seed and its row-major index alone, so every device and
// every layout gives the same bits. For float32 they are those of algo.Random. They are not fit for cryptography.
func Random[T Float](ctx context.Context, dst *Array[T], seed uint64) error {
	k := kindOf[T]()
	return random(begin(ctx, "Random", named{"dst", dst}), dst.erased(), choose(k == kindDouble, "uniformDouble", choose(k == kindFloat, "uniformFloat", "uniformHalf")), seed)
}

// RandomNormal is Random with the normal distribution of mean 0 and variance 1. Devices agree but for rounding. Its tails
// reach 6.7, and for float64 8.5. It draws on the same bits as Random, so give each call a seed of its own.
func RandomNormal[T Float](ctx context.Context, dst *Array[T], seed uint64) error {
	return random(begin(ctx, "RandomNormal", named{"dst", dst}), dst.erased(), choose(kindOf[T]() == kindDouble, "normalDouble", "normalFloat"), seed)
}

// random takes a function of glsl/random.glsl.
func random(j *job.Job, dst view, function string, seed uint64) error {
	args := compute.Args{"library": library("random.glsl"), "low": uint32(seed), "high": uint32(seed >> 32)}
	if !j.RecallWith(&args) {
		mapTo(j, writable(j, "dst", dst), function+"(i, uvec2(low, high))", args)
	}
	return j.End()
}
