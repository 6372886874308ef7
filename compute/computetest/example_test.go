package computetest_test

import (
	"fmt"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

// The function is what a test's body would be. It runs on each device of the
// backends that the test's package imports.
func ExampleEach() {
	_ = func(t *testing.T) {
		computetest.Each(t, func(t *testing.T, dev *compute.Device) {
			squares, err := compute.Alloc[int32](dev, 4)
			if err != nil {
				t.Fatal(err)
			}
			defer squares.Close() // leaving it open would fail the test
			if err := algo.Map(t.Context(), squares, "i * i", nil); err != nil {
				t.Fatal(err)
			}
			got, err := squares.Download(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if err := computetest.Diff(got, []int32{0, 1, 4, 9}, computetest.Tolerance{}); err != nil {
				t.Error(err)
			}
		})
	}
}

func ExampleDiff() {
	type Particle struct{ Position, Velocity [2]float32 }
	got := []Particle{{Position: [2]float32{1, 2.00001}}, {Velocity: [2]float32{0, 0.5}}}
	want := []Particle{{Position: [2]float32{1, 2}}, {Velocity: [2]float32{0, 0.25}}}

	fmt.Println(computetest.Diff(got[:1], want[:1], computetest.Tolerance{Relative: 1e-4}))
	fmt.Println(computetest.Diff(got, want, computetest.Tolerance{Relative: 1e-4}))
	// Output:
	// <nil>
	// element [1].Velocity[1] is 0.5, want 0.25; 1 of 2 elements differ
}
