package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/datafile"
)

// The table's rows were drawn in turn from three normal distributions, far apart.
func TestFindsTheThreeClusters(t *testing.T) {
	points, err := datafile.Load[point]("testdata/points.csv", nil)
	if err != nil {
		t.Fatal(err)
	}
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		centres, labels, err := cluster(t.Context(), dev, points, 3)
		if err == nil {
			err = check(points, centres, labels)
		}
		if err != nil {
			t.Fatal(err)
		}
		for i, label := range labels {
			if want := []point{{0, 0}, {8, 1}, {3, 9}}[i%3]; centres[label].distance(want) > 1 {
				t.Fatalf("row %d belongs to %v, want about %v", i+1, centres[label], want)
			}
		}
	})
}

func TestRefusesPointsThatHaveNoDistance(t *testing.T) {
	path := filepath.Join(t.TempDir(), "points.csv")
	for _, x := range []string{"NaN", "-inf", "1e30"} {
		if err := os.WriteFile(path, []byte("x,y\n1,2\n"+x+",3\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := run(t.Context(), path, nil, 1); err == nil || !strings.Contains(err.Error(), "point 2") {
			t.Errorf("%s gave %v", x, err)
		}
	}
}
