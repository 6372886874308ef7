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

// tally stands in for a buffer that a launch only counts into, such as a histogram's bins. Each thread
// but the first has its own, which is added to the buffer at the end. Otherwise they would fight for its cache lines.
type tally struct {
	region flow.Region
	words  []byte
}

// identities holds the operations whose order does not matter, with the word that changes nothing.
var identities = map[lir.Op]uint32{
	lir.Add: 0, lir.Or: 0, lir.Xor: 0, lir.MaxU: 0, lir.And: math.MaxUint32, lir.MinU: math.MaxUint32,
	lir.Min: math.MaxInt32, lir.Max: 1 << 31,
}

// tallied reports whether it is safe, and pays, to have tallies for a binding.
func (r *run) tallied(region flow.Region) bool {
	bound := &r.Bindings[region]
	_, commutes := identities[r.Uses[region].Only]
	return commutes && bound.Image == nil && len(bound.Data) <= maxTally &&
		!slices.ContainsFunc(slices.Concat(r.Bindings[:region], r.Bindings[region+1:]), func(b vm.Binding) bool { return b.Buffer == bound.Buffer })
}

// newTally returns the memory of one.
func (r *run) newTally(region flow.Region) []byte {
	t, identity := tally{region, aligned(len(r.memory[region]) &^ 3)}, identities[r.Uses[region].Only]
	for word := range slices.Chunk(t.words, 4) {
		binary.LittleEndian.PutUint32(word, identity)
	}
	r.tallying.Lock()
	defer r.tallying.Unlock()
	r.tallies = append(r.tallies, t)
	return t.words
}

// mergeTallies must wait until every thread has ended.
func (r *run) mergeTallies() {
	for _, t := range r.tallies {
		op, to := r.Uses[t.region].Only, r.memory[t.region]
		for i := 0; i < len(t.words); i += 4 {
			binary.LittleEndian.PutUint32(to[i:], op.Word(binary.LittleEndian.Uint32(to[i:]), binary.LittleEndian.Uint32(t.words[i:]), 0))
		}
	}
}
