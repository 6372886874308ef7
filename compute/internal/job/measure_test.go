package job

import (
	"slices"
	"testing"
	"testing/fstest"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/compute/internal/diskcache"
)

func TestWinner(t *testing.T) {
	for _, c := range []struct {
		times  []time.Duration
		way    int
		steady bool
	}{
		{[]time.Duration{100, 90, 80, 101}, 2, true},
		{[]time.Duration{100, 110, 120, 98}, 0, true},
		{[]time.Duration{100, 90, 80, 70}, 0, false}, // the clocks rose
		{[]time.Duration{100, 0, 80, 100}, 1, false}, // one failed
	} {
		if way, steady := winner(c.times); steady != c.steady || steady && way != c.way {
			t.Errorf("%v gives %d and %v", c.times, way, steady)
		}
	}
}

// choices returns the ways that so many calls take among three, on a new device with a cache. First is given its job.
func choices(t *testing.T, cache string, calls int, first func(*Job)) (ways []int) {
	dev := computetest.Open(t, compute.Select("cpu"), compute.CacheDir(cache))
	folder := &Folder{Files: fstest.MapFS{"glsl/idle.comp": {Data: []byte("void main() {}")}}}
	for range calls {
		j := Begin(t.Context(), folder, "test", dev)
		if j.Measures = true; ways == nil {
			first(j)
		}
		j.Choose("problem", 3, func(way int) {
			ways = append(ways, way)
			j.Launch(Kernel{File: "idle.comp"}, compute.Groups(1, 1, 1), nil)
		})
		if j.Note(dev.Wait(t.Context())); j.End() != nil {
			t.Fatal(j.Err)
		}
	}
	return ways
}

func TestAContestTriesEachWayAndEnds(t *testing.T) {
	const most = casualCalls + 4*mostRounds
	ways := choices(t, t.TempDir(), most+8, func(*Job) {})
	if want := []int{0, 0, 0, 0, 1, 2, 0, 0, 1, 2, 0}; !slices.Equal(ways[:len(want)], want) || len(slices.Compact(slices.Clone(ways[most:]))) != 1 {
		t.Errorf("the calls took the ways %v", ways)
	}
}

func TestAChoiceComesFromTheDiskCache(t *testing.T) {
	for stored, want := range map[string][]int{"2": {2, 2, 2, 2, 2}, "3": {0, 0, 0, 0, 1}, "two": {0, 0, 0, 0, 1}} {
		cache := t.TempDir()
		ways := choices(t, cache, len(want), func(j *Job) { j.Note(diskcache.Put(cache, j.entry("problem"), []byte(stored))) })
		if !slices.Equal(ways, want) {
			t.Errorf("with %q stored, the calls took the ways %v", stored, ways)
		}
	}
}
