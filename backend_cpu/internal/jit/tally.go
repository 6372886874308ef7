package jit

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
)

// maxTally is the most bytes of a tally. Threads seldom meet in a buffer that is larger.
const maxTally = 64 << 10

// tally stands in for a buffer that a launch only counts into, such as a histogram's bins. Each
// thread has its own, and adds it to the buffer at the end. Otherwise they would fight for its cache lines.
type tally struct {
	region flow.Region
	op     lir.Op
	words  []byte
}

// identities holds the operations whose order does not matter, with the word that changes nothing.
var identities = map[lir.Op]uint32{
	lir.Add: 0, lir.Or: 0, lir.Xor: 0, lir.MaxU: 0, lir.And: math.MaxUint32, lir.MinU: math.MaxUint32,
	lir.Min: math.MaxInt32, lir.Max: 1 << 31,
}

// tally gives the worker one for a binding, if that is safe and pays.
func (w *worker) tally(region flow.Region) bool {
	op, bound := w.Uses[region].Only, &w.Bindings[region]
	identity, commutes := identities[op]
	if !commutes || bound.Image != nil || len(bound.Data) > maxTally {
		return false
	}
	if slices.ContainsFunc(slices.Concat(w.Bindings[:region], w.Bindings[region+1:]), func(b vm.Binding) bool { return b.Buffer == bound.Buffer }) {
		return false
	}
	t := tally{region, op, aligned(len(bound.Data) &^ 3)}
	for word := range slices.Chunk(t.words, 4) {
		binary.LittleEndian.PutUint32(word, identity)
	}
	w.tallies = append(w.tallies, t)
	put(w.state, w.layout.Regions[region], address(t.words))
	return true
}

func (w *worker) mergeTallies() {
	w.merging.Lock()
	defer w.merging.Unlock()
	for _, t := range w.tallies {
		for i, to := 0, w.memory[t.region]; i < len(t.words); i += 4 {
			binary.LittleEndian.PutUint32(to[i:], t.op.Word(binary.LittleEndian.Uint32(to[i:]), binary.LittleEndian.Uint32(t.words[i:]), 0))
		}
	}
	w.tallies = nil
}
