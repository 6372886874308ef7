package main

import (
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

func TestCheckedModeFindsNothing(t *testing.T) {
	dev := computetest.Open(t, compute.Select("cpu:check-nan"))
	step, err := dev.Compile(t.Context(), stepSource)
	if err != nil {
		t.Fatal(err)
	}
	start := append(disc(100), particle{}) // one sits on the attractor
	particles, err := compute.Upload(dev, start)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = particles.Close() })
	if err := step.Run(len(start), compute.Args{"particles": particles, "attractor": [2]float32{}, "dt": timeStep}); err != nil {
		t.Fatal(err)
	}
}
