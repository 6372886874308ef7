package shrink

import "slices"

// The table sends each program counter to the block that holds it. It counts
// upwards but repeats entries, in a way that differs in every function and that
// gzip stores badly. The rewrites here leave it counting 0, 1, 2 and so on.

// joinBlocks removes each block whose end is only ever reached from the jump
// before it. The runtime resumes a function at its start, just after a call, or
// just before the call of runtime.deferreturn, and those ends stay.
func (f *function) joinBlocks() {
	dispatch, ok := f.dispatchLoop()
	if !ok {
		return
	}
	inTable, reached, removed := make([]bool, f.labels+1), make([]bool, f.labels+1), make([]bool, f.labels+1)
	for _, label := range f.table {
		inTable[label] = true
	}
	for i, in := range f.code {
		if isJump(f.code[i:], dispatch) {
			reached[f.target(in.x)] = true
		} else if in.op == opBr || in.op == opBrIf {
			reached[in.x] = true
		}
	}
	for i, in := range f.code {
		if in.op == opEnd && inTable[in.x] && !reached[in.x] && in.x != f.table[0] {
			before := f.code[i-1]
			if before.op == opEnd && !inTable[before.x] { // A conditional jump backwards is in an if.
				before = f.code[i-2]
			}
			afterJump := before.op == opBr || before.op == opReturn || before.op == opBrIf && inTable[before.x]
			removed[in.x] = afterJump && !startsCall(f.code[i+1:])
		}
	}
	f.code = slices.DeleteFunc(f.code, func(in instruction) bool { return (in.opens() || in.op == opEnd) && removed[in.x] })
	for pc, label := range f.table {
		if removed[label] {
			f.table[pc] = f.table[pc-1]
		}
	}
}

// numberBlocks gives the table one entry for each block, and has jumps set PC to
// that entry's number. It returns the code that does the same for the caller's
// PC, which is 0 unless the function is being resumed.
func (f *function) numberBlocks(h *helpers) []instruction {
	dispatch, ok := f.dispatchLoop()
	blocks := slices.Compact(slices.Clone(f.table))
	if !ok || len(blocks) == len(f.table) {
		return nil
	}
	for i, in := range f.code {
		if isJump(f.code[i:], dispatch) {
			f.code[i].x = int64(slices.Index(blocks, f.target(in.x)))
		}
	}
	pc, label := instruction{op: opGet, x: localPC}, f.newLabel()
	code := []instruction{pc, {op: opIf, kind: typeNone, x: label}, pc}
	for from := 1; from < len(f.table); from += stride {
		var repeats int64
		for i, label := range f.table[from:min(from+stride, len(f.table))] {
			if label == f.table[from+i-1] {
				repeats |= 1 << i
			}
		}
		code = append(code, instruction{op: opConst64, x: repeats}, h.call(advance))
	}
	f.table = blocks
	return append(code, instruction{op: opConst32, x: pcBits}, instruction{op: opShrU32}, instruction{op: opSet, x: localPC}, instruction{op: opEnd, x: label})
}

// stride is how many entries of a table one call of advance covers.
const stride = 62

// advance is a helper that walks along a table. Its first parameter, and its
// result, have the entries still to pass in the low pcBits, and the number of the
// block reached above them. The second has a bit for each of the next entries
// that repeats the one before.
var advance = func() []instruction {
	state, repeats, steps := instruction{op: opGet}, instruction{op: opGet, x: 1}, instruction{op: opGet, x: 2}
	most, one := instruction{op: opConst32, x: stride}, instruction{op: opConst64, x: 1}
	return []instruction{
		// steps = min(state & pcMask, stride)
		state, {op: opConst32, x: pcMask}, {op: opAnd32}, {op: opTee, x: 2}, most, steps, most, {op: opLtU32}, {op: opSelect}, {op: opTee, x: 2},
		// blocks = steps - popcnt(repeats & (1<<steps - 1))
		repeats, one, steps, {op: opExtend}, {op: opShl64}, one, {op: opSub64}, {op: opAnd64}, {op: opPopcnt64}, {op: opWrap}, {op: opSub32},
		// return blocks<<pcBits + state - steps
		{op: opConst32, x: pcBits}, {op: opShl32}, state, {op: opAdd32}, steps, {op: opSub32}, {op: opEnd},
	}
}()
