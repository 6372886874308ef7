package conformance

import (
	"embed"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// These are kernels as people first write them. A file's first line gives the group's size
// (x, y), the number of groups (x, y), and the lengths of the float and the integer input.
//
//go:embed testdata/textbook
var textbook embed.FS

const textbookHead = `#version 430
layout(local_size_x = %d, local_size_y = %d) in;
readonly buffer A { float a[]; }; readonly buffer U { uint u[]; }; buffer C { float c[]; };
#define MAIN void main()
#define FN
#define SHARED shared
#define GID gl_GlobalInvocationID
#define LID gl_LocalInvocationID
#define WID gl_WorkGroupID
`

// BenchmarkGuards reports each kernel's time over its time with NoGuards, on GPUs.
func BenchmarkGuards(b *testing.B) {
	for _, selector := range backends.Selectors() {
		dev := backends.Open(b, selector)
		if dev.Info().Type == compute.CPU { // the kernels are sized for a GPU
			continue
		}
		b.Run(selector, func(b *testing.B) {
			files, logs := must(textbook.ReadDir("testdata/textbook")), 0.0
			for b.Loop() {
				logs = 0
				for _, file := range files {
					ratio := guardedOverBare(b, dev, string(must(textbook.ReadFile("testdata/textbook/"+file.Name()))))
					b.ReportMetric(ratio, strings.TrimSuffix(file.Name(), ".k"))
					logs += math.Log(ratio)
				}
			}
			b.ReportMetric(math.Exp(logs/float64(len(files))), "geometric-mean")
		})
	}
}

func guardedOverBare(b *testing.B, dev *compute.Device, text string) float64 {
	const hash = "((uint(i) * 2654435761u) ^ ((uint(i) * 2654435761u) >> 15u)) * 2246822519u"
	var size, groups [2]int
	var floats, uints int
	must(fmt.Sscanf(text, "// %d %d %d %d %d %d", &size[0], &size[1], &groups[0], &groups[1], &floats, &uints))
	a, u, c := zeros[float32](b, dev, floats), zeros[uint32](b, dev, uints), zeros[float32](b, dev, floats)
	check(b, algo.Map(b.Context(), a, "float(("+hash+") >> 8u) / 16777216.0", nil))
	check(b, algo.Map(b.Context(), u, hash, nil))
	source := fmt.Sprintf(textbookHead, size[0], size[1]) + text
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
