package algo

import (
	"context"
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Histogram divides the range from low up to, but not including, high into equal bins,
// one for each element of counts, and sets each to the number of elements of x in it.
// Elements outside the range, and NaNs, are not counted.
//
// For integers the bounds are whole numbers and the bins exact; 0 and counts.Len() count
// each value. For floats the bin is (x - low) * float32(bins / (high - low)), in float32
// arithmetic, rounded down and at most the last. It needs no scratch.
func Histogram[T Number](ctx context.Context, counts *compute.Buffer[uint32], x *compute.Buffer[T], low, high float64) error {
	j := begin(ctx, "Histogram", named{"counts", counts}, named{"x", x})
	if j.Recall(low, high) {
		return j.End()
	}
	apart(j, "counts", counts, "x", x)
	j.Require(low < high, "the range from %v to %v is empty; low must be less than high", low, high)
	n, bins := x.Len(), counts.Len()
	var args compute.Args
	if glslType[T]() == "float" {
		args = floatBins(j, float32(low), float32(high), bins)
	} else {
		args = integerBins[T](j, low, high, bins)
	}
	if j.Err != nil || bins == 0 {
		return j.End()
	}
	// A block is long enough to pay for adding its own bins to counts.
	const mostLocal, step = 4096, 16 * job.Threads
	local := choose(bins > mostLocal, 0, choose(bins > job.Threads, mostLocal, job.Threads))
	block := step * min(max(n/step/job.Busy, ceilDiv(local, 2*job.Threads), 1), 32)
	args["block"], args["bins"] = block, bins
	k := job.Kernel{File: "histogram.comp", Bare: true, Threads: j.Team(), Macros: job.Macros{"LOCAL_BINS": local, keyMacro[T](): true}}
	for first, end := range j.Pieces(bins) {
		held := job.View(j, counts, first, end)
		args["counts"], args["firstBin"], args["held"] = held, first, end-first
		for from, to := range j.Pieces(n) {
			if args["src"], args["n"] = job.Words(j, job.View(j, x, from, to)), to-from; !j.Processor {
				args["quads"] = args["src"]
			}
			if from == 0 {
				j.Launch(k, groups(0), args) // so that whatever is refused leaves counts as it was
				job.Fill(j, held, 0)
			}
			j.Launch(k, groups(ceilDiv(to-from, block)), args)
		}
	}
	return j.End()
}

func floatBins(j *job.Job, low, high float32, bins int) compute.Args {
	const leastNormal = 0x1p-126 // devices may take anything smaller for zero
	width := high - low
	scale := float32(float64(max(bins, 1)) / (float64(high) - float64(low)))
	j.Require(width >= leastNormal && width <= math.MaxFloat32 && scale >= leastNormal && scale <= math.MaxFloat32,
		"float32 cannot divide the range from %v to %v into %d bins; scale the data with Map first", low, high, bins)
	return compute.Args{"low": math.Float32bits(low), "high": math.Float32bits(high), "scale": scale}
}

func integerBins[T Number](j *job.Job, low, high float64, bins int) compute.Args {
	least, greatest := rangeOf[T]()
	j.Require(low == math.Trunc(low) && high == math.Trunc(high) && least <= low && high <= greatest+1,
		"the range is from %v to %v; for %T the bounds are whole numbers from %.0f to %.0f", low, high, T(0), least, greatest+1)
	if j.Err != nil {
		return nil
	}
	width := uint64(high - low)
	fraction, rest := bits.Div64(uint64(bins)%width, 0, width)
	fraction += min(rest, 1)
	return compute.Args{
		"low": uint32(int64(low)), "last": uint32(width - 1),
		"scale": [3]uint32{uint32(fraction), uint32(fraction >> 32), uint32(uint64(bins) / width)},
	}
}
