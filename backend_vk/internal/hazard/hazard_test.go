package hazard

import (
	"math/rand/v2"
	"testing"
)

// The model keeps every use since the last barrier that really ran, and compares each pair.
func TestAgainstAModel(t *testing.T) {
	barriers, free := 0, 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		var tracker Tracker
		objects, size := make([]History, 1+random.IntN(4)), int64(8)<<random.IntN(10)
		var since, submitted []Use
		forgot := false
		for range 300 {
			uses := make([]Use, 1+random.IntN(3))
			for i := range uses {
				start := random.Int64N(size)
				uses[i] = Use{&objects[random.IntN(len(objects))], start, start + 1 + random.Int64N(4), random.IntN(3) == 0}
			}
			alone := random.IntN(50) == 0
			needed := alone && len(since) > 0
			for _, a := range since {
				for _, b := range uses {
					needed = needed || a.Of == b.Of && (a.Writes || b.Writes) && max(a.Start, b.Start) < min(a.End, b.End)
				}
			}
			got := tracker.Next(uses, alone)
			if needed && !got || got && !needed && !forgot && len(since) <= maxSpans {
				t.Fatalf("seed %d: barrier %v before %v, after %v", seed, got, uses, since)
			}
			if forgot = false; got {
				since = nil
				barriers++
			} else {
				free++
			}
			since = append(since, uses...)
			switch random.IntN(40) {
			case 0, 1, 2:
				submitted = append([]Use(nil), since...)
			case 3:
				tracker.Forget()
				since, forgot = append([]Use(nil), submitted...), true
			}
		}
	}
	if barriers < 1000 || free < 1000 {
		t.Errorf("%d commands had a barrier and %d had none", barriers, free)
	}
}
