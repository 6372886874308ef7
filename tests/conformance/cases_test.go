package conformance

import (
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// A case is a shader whose leading comments give its launch, inputs and outputs:
//
//	// dispatch: 2 1 1
//	// ssbo 0 in: u32 5 2 f32 0.5       32-bit words; a type holds until the next one
//	// image 0 r32f 2x2 out: f32 1 2 3 4
//	// uniform count: u32 3
//	// needs: long-loops                more loop rounds than Mesa's software devices allow
//
//go:embed testdata/cases
var cases embed.FS

func TestCases(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, entry := range must(cases.ReadDir("testdata/cases")) {
			t.Run(entry.Name(), func(t *testing.T) { runCase(t, dev, "testdata/cases/"+entry.Name(), 0) })
		}
	})
}

// One word into a buffer, no vector or struct is aligned. Without TANDEM_LONG this takes a quarter of the cases.
func TestCasesInViews(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for i, entry := range must(cases.ReadDir("testdata/cases")) {
			if i%4 == 0 || os.Getenv("TANDEM_LONG") != "" {
				t.Run(entry.Name(), func(t *testing.T) { runCase(t, dev, "testdata/cases/"+entry.Name(), 4) })
			}
		}
	})
}

// runCase binds views that have a margin of so many bytes on each side.
func runCase(t *testing.T, dev *compute.Device, path string, margin int) {
	k, err := dev.CompileFS(t.Context(), cases, path)
	check(t, err)
	var groups [3]int
	args, outputs, cutShort := compute.Args{}, map[string][]byte{}, false
	for line := range strings.Lines(string(must(fs.ReadFile(cases, path)))) {
		head, values, _ := strings.Cut(line, ":")
		f := strings.Fields(head)
		if len(f) < 2 || f[0] != "//" {
			continue
		}
		switch f[1] {
		case "dispatch":
			must(fmt.Sscan(values, &groups[0], &groups[1], &groups[2]))
		case "needs":
			cutShort = dev.Info().Limits.LoopRounds > 0
		case "uniform":
			_, args[f[2]] = caseWords(values)
		case "ssbo", "ubo", "image", "sampler":
			name := f[1] + ":" + f[2]
			switch data, _ := caseWords(values); {
			case f[len(f)-1] == "out":
				outputs[name] = data
			case len(f) == 4:
				junk := slices.Repeat([]byte{0xA5}, margin)
				args[name] = must(upload(t, dev, slices.Concat(junk, data, junk)).View(margin, margin+len(data)))
			default:
				spec := compute.ImageSpec{Format: compute.Format(f[3])}
				must(fmt.Sscanf(f[4], "%dx%d", &spec.Width, &spec.Height))
				im := newImage(t, dev, spec)
				check(t, compute.WriteTexels(im, data))
				args[name] = im
			}
		}
	}
	check(t, k.RunGroups(groups[0], groups[1], groups[2], args))
	if cutShort {
		refused(t, dev.Wait(t.Context()), compute.ErrLimit, "loop rounds")
		return
	}
	if len(outputs) == 0 {
		t.Fatal("the case expects nothing")
	}
	for name, want := range outputs {
		if im, ok := args[name].(*compute.Image); ok {
			same(t, must(compute.ReadTexels[byte](t.Context(), im)), want)
		} else {
			holds(t, args[name].(*compute.Buffer[byte]), want)
		}
	}
}

func caseWords(text string) (data []byte, values []float64) {
	kind := ""
	for _, word := range strings.Fields(text) {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil {
			kind = word
			continue
		}
		bits := uint32(int64(value))
		if kind == "f32" {
			bits = math.Float32bits(float32(value))
		}
		data, values = binary.LittleEndian.AppendUint32(data, bits), append(values, value)
	}
	return data, values
}
