package main

import (
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

func TestEnergyIsConserved(t *testing.T) {
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		before := cloud(100)
		after, err := simulate(t.Context(), dev, before, 20)
		if err == nil {
			err = check(before, after)
		}
		if kinetic, _ := energy(after); err != nil || kinetic < 1e-4 {
			t.Errorf("got %v, with a kinetic energy of %g", err, kinetic)
		}
	})
}

func TestCheckSeesWrongMotion(t *testing.T) {
	before, pushed := cloud(10), cloud(10)
	pushed[0].Velocity[0] = 0.1
	if check(before, before) == nil || check(before, pushed) == nil {
		t.Error("bodies that stood still, or gained speed from nothing, passed the check")
	}
}
