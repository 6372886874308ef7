package bench

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func TestASpectrumIsToldFromANearMiss(t *testing.T) {
	const rows, n = 6, 20
	signal, random := make([]float32, 2*rows*n), rand.New(rand.NewPCG(1, 2))
	for i := range signal {
		signal[i] = random.Float32()
	}
	transform := func(sign float64, both bool) (spectrum []float32) {
		for k := range rows * n {
			var sum complex128
			for j := range rows * n {
				if turns := float64(j%n*(k%n)) / n; both {
					sum += complex(float64(signal[2*j]), float64(signal[2*j+1])) * cmplx.Rect(1, sign*2*math.Pi*(turns+float64(j/n*(k/n))/rows))
				} else if j/n == k/n {
					sum += complex(float64(signal[2*j]), float64(signal[2*j+1])) * cmplx.Rect(1, sign*2*math.Pi*turns)
				}
			}
			spectrum = append(spectrum, float32(real(sum)), float32(imag(sum)))
		}
		return spectrum
	}
	for _, both := range []bool{false, true} {
		right, nudged := transform(-1, both), transform(-1, both)
		if err := isSpectrum(right, signal, rows, n, both); err != nil {
			t.Error(err)
		}
		nudged[len(nudged)-1] += 0.01
		for name, wrong := range map[string][]float32{"one point out": nudged, "the inverse": transform(1, both), "other axes": transform(-1, !both)} {
			if err := isSpectrum(wrong, signal, rows, n, both); !errors.Is(err, errWrong) {
				t.Errorf("%s gave %v", name, err)
			}
		}
	}
}
