package hazard

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// past is a use that has really run, and the stages that barriers have made wait for it.
type past struct {
	Use
	waiting Stages
}

// The model applies each barrier to every earlier use, as Vulkan does, and compares each pair.
func TestAgainstAModel(t *testing.T) {
	barriers, free := 0, 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var tracker Tracker
		objects, size := make([]History, 1+random.IntN(4)), int64(8)<<random.IntN(10)
		var all, submitted []past
		var forgot Stages
		for range 150 {
			uses := make([]Use, 1+random.IntN(3))
			for i := range uses {
				start, stage := random.Int64N(size), Stage(random.IntN(int(stageCount)))
				uses[i] = Use{&objects[random.IntN(len(objects))], start, start + 1 + random.Int64N(4), stage, stage < Uniform && random.IntN(2) == 0}
			}
			alone := random.IntN(50) == 0
			got, excused := tracker.Next(uses, alone), forgot
			for _, b := range uses {
				open := 0
				for _, a := range all {
					if a.waiting.Has(b.Stage) {
						continue
					}
					depends := alone || a.Of == b.Of && (a.Writes || b.Writes) && max(a.Start, b.Start) < min(a.End, b.End)
					if depends && (!got.From.Has(a.Stage) || !got.To.Has(b.Stage)) {
						t.Fatalf("seed %d: %+v does not order %+v and %+v", seed, got, a, b)
					}
					if open++; depends || open > maxSpans {
						excused |= 1 << b.Stage
					}
				}
			}
			if got.To&^excused != 0 || (got.From == 0) != (got.To == 0) {
				t.Fatalf("seed %d: %+v is needless before %+v", seed, got, uses)
			}
			if forgot &^= got.To; got.To != 0 {
				barriers++
			} else {
				free++
			}
			for i := range all {
				if got.From.Has(all[i].Stage) {
					all[i].waiting |= got.To
				}
			}
			all = slices.DeleteFunc(all, func(p past) bool { return p.waiting == 1<<stageCount-1 })
			for _, u := range uses {
				all = append(all, past{Use: u})
			}
			switch random.IntN(40) {
			case 0, 1, 2:
				submitted = slices.Clone(all)
			case 3:
				tracker.Forget()
				all, forgot = slices.Clone(submitted), 1<<stageCount-1
			}
		}
	}
	if barriers < 1000 || free < 1000 {
		t.Errorf("%d commands had a barrier and %d had none", barriers, free)
	}
}

func TestALoopOfRunsWaitsOnlyForShaders(t *testing.T) {
	var tracker Tracker
	var buffer History
	tracker.Next([]Use{{&buffer, 0, 4, Transfer, true}}, false)
	for i, want := range []Barrier{{1 << Transfer, 1 << Shader}, {1 << Shader, 1 << Shader}, {1 << Shader, 1 << Shader}} {
		if got := tracker.Next([]Use{{&buffer, 0, 4, Shader, true}}, false); got != want {
			t.Errorf("run %d has %+v, want %+v", i, got, want)
		}
	}
}

func TestATransferWaitsForTheLastUserOfFreedMemory(t *testing.T) {
	var tracker Tracker
	var freed, first, second History
	tracker.Next([]Use{{&freed, 0, 4, Shader, true}}, false)
	tracker.Recycle()
	if got := tracker.Next([]Use{{&first, 0, 4, Transfer, true}}, false); got != (Barrier{1 << Shader, 1 << Transfer}) {
		t.Errorf("the first has %+v", got)
	}
	if got := tracker.Next([]Use{{&second, 0, 4, Transfer, true}}, false); got != (Barrier{}) {
		t.Errorf("the second has %+v", got)
	}
}
