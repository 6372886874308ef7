package conformance

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/textbook"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// BenchmarkGuards reports each kernel's time over its time with NoGuards, on GPUs.
func BenchmarkGuards(b *testing.B) {
	for _, selector := range backends.Selectors() {
		dev := backends.Open(b, selector)
		if dev.Info().Type == compute.CPU { // the kernels are sized for a GPU
			continue
		}
		b.Run(selector, func(b *testing.B) {
			logs := 0.0
			for b.Loop() {
				logs = 0
				for _, e := range textbook.Entries {
					ratio := guardedOverBare(b, dev, e.Sized(e.Full))
					b.ReportMetric(ratio, e.Name)
					logs += math.Log(ratio)
				}
			}
			b.ReportMetric(math.Exp(logs/float64(len(textbook.Entries))), "geometric-mean")
		})
	}
}

func guardedOverBare(b *testing.B, dev *compute.Device, book textbook.Kernel) float64 {
	floats, words := book.Inputs()
	a, u, c := upload(b, dev, floats), upload(b, dev, words), zeros[float32](b, dev, book.Floats)
	source, groups := book.Source(), book.Groups
	kernels := [2]*compute.Kernel{compile(b, dev, source), compile(b, dev, source, compute.NoGuards())}
	batch := func(k *compute.Kernel, runs int) float64 {
		start := time.Now()
		for range runs {
			check(b, k.RunGroups(groups[0], groups[1], 1, compute.Args{"a": a, "u": u, "c": c}))
		}
		check(b, dev.Wait(b.Context()))
		return time.Since(start).Seconds() / float64(runs)
	}
	batch(kernels[0], 1)
	batch(kernels[1], 1)
	runs := min(max(int(0.02/batch(kernels[0], 2)), 2), 500)
	ratios := sequence(7, func(int) float64 { return batch(kernels[0], runs) / batch(kernels[1], runs) })
	slices.Sort(ratios)
	for _, buffer := range []interface{ Close() error }{a, u, c} {
		check(b, buffer.Close())
	}
	return ratios[len(ratios)/2]
}
