package shrink

import "slices"

// Go gives a function a new program counter wherever one of its tables might
// change, but the runtime only ever sees a few: the entry, each call and the
// return address after it, and the place of each inlined call that holds one of
// these. Numbering just those lets the tables drop the rest, and leaves the
// function's br_table counting 0, 1, 2 and so on, which gzip stores in no room.
//
// The entry stays 0. Each other place gets two counters with the same values, since
// programs look up both a return address and the counter before it. Place b+1 is the
// call that ends block b, so half its return address is the block to resume. The
// other places follow those of the blocks.

// A numbering lists, for each place, the old program counter whose values it has.
type numbering []int64

// unseen stands for the end of a block that has no call.
const unseen = -1

// add adds a place for an old program counter, and returns the first of its new ones.
func (n *numbering) add(old int64) int64 {
	*n = append(*n, old)
	return int64(2*len(*n) - 3)
}

// renumber gives a function and its symbol their new program counters. It returns the
// code that turns the caller's PC into a block's number. The runtime's assembly
// counts on its own, and keeps them.
func (f *function) renumber(s *symbol) (resume []instruction) {
	dispatch, ok := f.dispatchLoop()
	// An old program counter becomes at most eight.
	if s == nil || !ok && f.table != nil || s.record.word(recordFlags)&flagAssembly != 0 || len(s.tables[tableFrame]) > pcMask/8 {
		return nil
	}
	blocks := slices.Compact(slices.Clone(f.table))
	blockAt := func(pc int64) int64 { return int64(slices.Index(blocks, f.target(pc))) }
	n := append(numbering{0}, slices.Repeat([]int64{unseen}, len(blocks))...)
	for i := range f.code {
		in := &f.code[i]
		switch pc := in.x & pcMask; {
		case ok && isJump(f.code[i:], dispatch):
			in.x = blockAt(in.x)
		case !f.isReturnAddress(i) || in.x>>pcBits != s.record.word(recordEntry): // Making a frame of 8 bytes looks like a call.
		case pc == 0: // A stack check returns to the entry.
		case ok && f.target(pc) != f.target(pc-1):
			n[blockAt(pc)] = pc - 1
			in.x += 2*blockAt(pc) - pc
		default: // The function is never resumed here, as after a failed nil check.
			n.add(pc - 1)
			in.x += n.add(pc) - pc
		}
	}
	if pc := s.record.word(recordDeferReturn); pc != 0 {
		s.record.setWord(recordDeferReturn, 2*blockAt(pc)+1)
	}
	s.keepInlined(&n)
	for i, table := range s.tables {
		s.tables[i] = n.sample(table)
	}
	if !ok {
		return nil
	}
	f.table = blocks
	return []instruction{{op: opGet, x: localPC}, i32(1), {op: opShrU32}, {op: opSet, x: localPC}}
}

// sample returns a table's values at the new program counters.
func (n numbering) sample(table []int32) (out []int32) {
	if table == nil {
		return nil
	}
	var value int32
	for _, old := range n {
		if old != unseen {
			value = table[old]
		}
		out = append(out, value, value)
	}
	return out[1:]
}

// keepInlined keeps the inlined calls that a stack trace can pass through, and
// numbers the places from which they were made.
func (s *symbol) keepInlined(n *numbering) {
	if s.inlined == nil {
		return
	}
	const size = 4 * inlinedCallWords
	table := s.tables[tableInlined]
	var kept []int32
	var calls memory
	for i := 0; i < len(*n); i++ {
		if old := (*n)[i]; old != unseen && table[old] >= 0 && !slices.Contains(kept, table[old]) {
			kept, calls = append(kept, table[old]), append(calls, s.inlined[size*table[old]:][:size]...)
			call := calls[len(calls)-size:]
			call.setWord(inlinedCallParent, n.add(call.word(inlinedCallParent)))
		}
	}
	clear(s.inlined[:size*(slices.Max(table)+1)])
	copy(s.inlined, calls)
	for pc, call := range table {
		table[pc] = int32(slices.Index(kept, call))
	}
	if kept == nil {
		s.tables[tableInlined] = nil
		s.funcdata.setWord(funcdataInlined, noFuncdata)
	}
}
