package vm

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func TestWrittenOutLoopsMatchConstantEvaluation(t *testing.T) {
	edges := []uint64{0, 1, 2, 31, 32, 33, 1<<24 + 1, math.MaxInt32, 1 << 31, math.MaxUint32, 0x7F800000, 0xFF800000}
	for _, x := range []float32{0.1, 1, -3, 1e-40, 3e38} {
		edges = append(edges, floatBits(x))
	}
	w := (&Program{registers: 3, groupSize: len(edges) * len(edges), pack: 1}).newWave()
	for _, a := range edges {
		for _, b := range edges {
			l := lane(len(w.active))
			w.row(0)[l], w.row(1)[l], w.active = a, b, append(w.active, l)
		}
	}
	for name, codes := range opcodes {
		for i, kind := range []tree.Kind{tree.Float, tree.Int, tree.Uint} {
			if codes[i] == opGeneral {
				continue
			}
			step := eval.Step{Name: name, Kind: kind, Result: tree.Float}
			(&operation{result: 2, a: 0, b: 1, code: opcodeOf(step)}).run(w)
			for _, l := range w.active {
				a, b, got := w.row(0)[l], w.row(1)[l], w.row(2)[l]
				want := step.Func()(a, b, 0)
				if bothNaN := kind == tree.Float && math.IsNaN(float64(float(got))) && math.IsNaN(float64(float(want))); got != want && !bothNaN {
					t.Errorf("%v %s of %#x and %#x: got %#x, want %#x", kind, name, a, b, got, want)
				}
			}
		}
	}
}
