package textbook

import (
	"slices"
	"testing"
)

func TestTheFullSizeIsTheFile(t *testing.T) {
	if list, err := files.ReadDir("kernels"); len(list) != len(Entries) {
		t.Errorf("%d files for %d entries: %v", len(list), len(Entries), err)
	}
	for _, e := range Entries {
		if file, err := files.ReadFile("kernels/" + e.Name + ".k"); e.Sized(e.Full).Text != string(file) {
			t.Errorf("%s: %v\n%s", e.Name, err, e.Sized(e.Full).Text)
		}
	}
}

func TestOneWrongElementIsFound(t *testing.T) {
	for _, e := range Entries {
		k := e.Sized(e.Small)
		a, u := k.Inputs()
		got, want := make([]float32, k.Floats), k.Want(a, u)
		if k.Plain(a, u, got); k.Check(got, want) != nil || slices.ContainsFunc(got[k.Written:], func(v float32) bool { return v != 0 }) {
			t.Errorf("%s differs on one goroutine, or writes more than it says", e.Name)
		}
		got[k.Written/2+1] += 0.01*got[k.Written/2+1] + 1e-5
		if k.Check(got, want) == nil {
			t.Errorf("%s may be wrong by 1%%", e.Name)
		}
	}
}
