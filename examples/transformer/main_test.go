package main

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

func TestAgreesWithPlainGo(t *testing.T) {
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		sizes := []config{{batch: 2, tokens: 11, heads: 2, headWidth: 6}}
		if dev.Info().Interprets {
			sizes = append(sizes, config{batch: 1, tokens: 1, heads: 1, headWidth: 3})
		}
		for _, c := range sizes {
			if _, err := run(t.Context(), dev, c); err != nil {
				t.Errorf("%+v: %v", c, err)
			}
		}
	})
}

func TestTheCheckFindsAWrongResult(t *testing.T) {
	for _, wrong := range []float32{2.001, float32(math.NaN())} {
		if _, err := check([]float32{1, wrong, 3}, []float64{1, 2, 3}); err == nil {
			t.Errorf("%v passed for 2", wrong)
		}
	}
}
