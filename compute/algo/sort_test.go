package algo

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// stableOrder returns the indices of keys as a stable sort leaves them.
func stableOrder[K Number](keys []K, order Order) []uint32 {
	indices := generate(len(keys), func(i int) uint32 { return uint32(i) })
	slices.SortFunc(indices, func(i, j uint32) int {
		return cmp.Or(cmp.Compare(keys[i], keys[j])*choose(order == Descending, -1, 1), cmp.Compare(i, j))
	})
	return indices
}

func picked[T any](from []T, indices []uint32) []T {
	return generate(len(indices), func(i int) T { return from[indices[i]] })
}

func sorts[K Number](b bed, keys []K, order Order, pairs bool) {
	b.Helper()
	what, want, got := fmt.Sprintf("%T in order %d", keys, order), stableOrder(keys, order), upload(b, keys)
	if pairs {
		values := noise[float32](b, len(keys))
		moved := upload(b, values)
		b.ok(SortPairs(b.Context(), got, moved, order))
		same(b, "values of "+what, download(b, moved), picked(values, want))
	} else {
		b.ok(Sort(b.Context(), got, order))
	}
	same(b, what, download(b, got), picked(keys, want))
}

func TestSort(t *testing.T) {
	each(t, func(b bed) {
		for _, n := range b.lengths() {
			sorts(b, noise[uint32](b, n), Order(n%2), false)
		}
		for _, n := range b.few() {
			sorts(b, awkward[float32](b, n), Order(n/8%2), true)
		}
		sorts(b, awkward[float32](b, 1009), Descending, true)
		if b.manyForms() {
			sorts(b, awkward[int32](b, mostAlone), Descending, true)
			sorts(b, awkward[int32](b, 4099), Ascending, false)
		}
		sorts(b, make([]float32, 4099), Ascending, true)
		b.plain(func(b bed) { sorts(b, awkward[float32](b, slices.Max(b.few())), Descending, true) })
	})
}

// With no spins every tile counts all the earlier ones' keys itself. Mesa's loops have too few rounds for either way.
func TestSortThatLooksBack(t *testing.T) {
	each(t, func(b bed) {
		if b.plan().Processor || b.dev.Info().Limits.LoopRounds > 0 {
			b.Skip("this needs a GPU's shapes, and long loops")
		}
		for i, spins := range []int{64, 1, 0} {
			keys := choose(spins > 0, 20, 4)
			b.replan(func(p *job.Plan) {
				p.FewBlocks, p.Spins, p.Sweep.Window, p.Sweep.Keys, p.CrewsApart = 0, spins, 4, keys, i == 0
			})
			tile := keys * job.Threads
			sorts(b, awkward[float32](b, choose(b.interpreted(), 2, 5+8*spins)*tile+7), Descending, true)
			sorts(b, noise[uint32](b, choose(spins == 1, 6, 2)*tile), Ascending, false)
		}
		keys := generate(3300, func(int) uint32 { return b.Uint32N(1<<20) &^ 0xFF00 })
		got, places := upload(b, keys), upload(b, generate(len(keys), func(i int) uint32 { return uint32(i) }))
		b.ok(SortPairsUpTo(b.Context(), got, places, Ascending, 1<<20))
		same(b, "the places after three passes, of which the second finds one digit", download(b, places), stableOrder(keys, Ascending))
	})
}

// At this size plain Go checks the result in linear time: the values are the keys' first places.
func TestSortAtFullSize(t *testing.T) {
	if !full {
		t.Skip("set TANDEM_LONG=1")
	}
	each(t, func(b bed) {
		n := int(min(choose[int64](b.large(), 1<<26, 1<<14), b.dev.Info().Limits.StorageBytes/4)) - 5
		keys := generate(n, func(int) uint32 { return b.Uint32() & 0xFF7F7EFE })
		sorted, alone, values := upload(b, keys), upload(b, keys), allocate[uint32](b, n)
		b.ok(Iota(b.Context(), values))
		b.ok(SortPairs(b.Context(), sorted, values, Ascending))
		b.ok(Sort(b.Context(), alone, Ascending))
		got, from := download(b, sorted), download(b, values)
		for i := range got {
			if got[i] != keys[from[i]] || i > 0 && cmp.Or(cmp.Compare(got[i-1], got[i]), cmp.Compare(from[i-1], from[i])) >= 0 {
				b.Fatalf("element %d is key %d from %d, which is out of place", i, got[i], from[i])
			}
		}
		equal(b, "keys alone", download(b, alone), got)
	})
}

func tops[T Number](b bed, src []T, rows, k int) {
	b.Helper()
	cols := len(src) / max(rows, 1)
	var wantValues []T
	var wantIndices []uint32
	for r := range rows {
		row := src[r*cols:][:cols]
		best := stableOrder(row, Descending)[:k]
		wantValues, wantIndices = append(wantValues, picked(row, best)...), append(wantIndices, best...)
	}
	values, indices := poisoned[T](b, rows*k), poisoned[uint32](b, rows*k)
	b.ok(TopK(b.Context(), values, indices, upload(b, src), rows, cols, k))
	what := fmt.Sprintf("top %d of %d×%d", k, rows, cols)
	same(b, what+": indices", download(b, indices), wantIndices)
	same(b, what, download(b, values), wantValues)
}

func TestTopK(t *testing.T) {
	each(t, func(b bed) {
		shapes := [][3]int{{0, 0, 0}, {3, 5, 0}, {1, 1, 1}, {37, 11, 11}, {3, 128, 5}, {2, 129, 1}, {2, 4099, 100}}
		if !b.interpreted() {
			shapes = append(shapes, [][3]int{{3, 4096, 7}, {2, 50021, 1024}, {5, 300, 300}}...)
		}
		if b.manyForms() {
			shapes = append(shapes, [][3]int{{2, 1031, 1025}, {1, 2003, 2003}}...)
		}
		if b.large() {
			shapes = append(shapes, [][3]int{{1, 2_000_003, 50}, {70001, 131, 3}}...)
		}
		for _, s := range shapes {
			tops(b, awkward[float32](b, s[0]*s[1]), s[0], s[2])
		}
		tops(b, generate(2*4099, func(int) int32 { return int32(b.IntN(9) - 4) }), 2, 70)
		if b.plan().Processor {
			// Every element replaces the worst so far, which takes the most loop rounds.
			tops(b, generate(2*segment, func(i int) int32 { return int32(i) }), 1, choose(b.interpreted(), 50, mostSelected))
			for _, cores := range []int{1, 64} {
				b.replan(func(p *job.Plan) { p.Cores = cores })
				tops(b, generate(2*20011, func(int) int32 { return int32(b.IntN(999)) }), 2, 70)
			}
		}
		b.plain(func(b bed) { tops(b, small(b, 4099), 1, 9) })
	})
}

func TestSortPairsUpTo(t *testing.T) {
	each(t, func(b bed) {
		for i, greatest := range []uint32{0, 255, 256, 1 << 16} {
			keys, order := generate(mostAlone+5, func(int) uint32 { return min(b.Uint32N(2*greatest+1), greatest) }), Order(i%2)
			got, places := upload(b, keys), upload(b, generate(len(keys), func(i int) uint32 { return uint32(i) }))
			b.ok(SortPairsUpTo(b.Context(), got, places, order, greatest))
			same(b, fmt.Sprint("the places of keys up to ", greatest), download(b, places), stableOrder(keys, order))
			same(b, fmt.Sprint("keys up to ", greatest), download(b, got), picked(keys, stableOrder(keys, order)))
		}
	})
}
