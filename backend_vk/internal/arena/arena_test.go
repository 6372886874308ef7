package arena

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The model is a flag for each byte, searched from the start.
func TestAgainstAModel(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		taken := make([]bool, 1+random.IntN(300))
		a := New(uint64(len(taken)))
		var held []span
		mark := func(s span, to bool) {
			for i := s.start; i < s.end; i++ {
				taken[i] = to
			}
		}
		for step := 0; step < 300 || len(held) > 0; step++ {
			if len(held) > 0 && (step >= 300 || random.IntN(5) < 2) {
				i := random.IntN(len(held))
				a.Give(held[i].start, held[i].end-held[i].start)
				mark(held[i], false)
				held = slices.Delete(held, i, i+1)
			} else {
				size, align := 1+random.Uint64N(40), uint64(1)<<random.IntN(7)
				want := uint64(0)
				for want+size <= a.Size() && slices.Contains(taken[want:want+size], true) {
					want += align
				}
				got, ok := a.Take(size, align)
				if ok != (want+size <= a.Size()) || ok && got != want {
					t.Fatalf("seed %d: Take(%d, %d) of %d gave %d, %v; the lowest place is %d", seed, size, align, a.Size(), got, ok, want)
				}
				if ok {
					held = append(held, span{got, got + size})
					mark(span{got, got + size}, true)
				}
			}
			if a.Empty() != (len(held) == 0) {
				t.Fatalf("seed %d: Empty is %v with %d ranges taken", seed, a.Empty(), len(held))
			}
		}
	}
}
