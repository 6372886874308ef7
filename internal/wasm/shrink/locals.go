package shrink

import "slices"

// A localSet has a bit for each local. Go has 50 registers in all.
type localSet uint64

const mostLocals = 64

// markLastUses sets final on each use of a local after which nothing reads it
// before it is written again.
func (f *function) markLastUses() {
	if slices.ContainsFunc(f.code, func(in instruction) bool { return in.op == opElse || in.usesLocal() && in.x >= mostLocals }) {
		return
	}
	dispatch, known := f.dispatchLoop()
	atLabel, isLoop := make([]localSet, f.labels+1), make([]bool, f.labels+1)
	for _, in := range f.code {
		if in.op == opLoop {
			isLoop[in.x] = true
		}
	}
	for changed := true; changed; {
		changed = false
		var live localSet
		for i := len(f.code) - 1; i >= 0; i-- {
			in := &f.code[i]
			switch {
			case in.op == opLoop, in.op == opEnd && !isLoop[in.x]:
				changed = changed || atLabel[in.x] != live
				atLabel[in.x] = live
			case known && in.is(opBr, dispatch):
				live = atLabel[f.target(f.code[i-2].x)]
			default:
				live = f.liveBefore(in, live, atLabel)
			}
		}
	}
}

// liveBefore returns the locals that may be read from an instruction onwards,
// given those that may be read after it, and after a branch to each label.
func (f *function) liveBefore(in *instruction, live localSet, atLabel []localSet) localSet {
	switch in.op {
	case opReturn, opUnreachable:
		return 0
	case opBr:
		return atLabel[in.x]
	case opBrIf, opIf:
		return live | atLabel[in.x]
	case opBrTable:
		for _, label := range f.table {
			live |= atLabel[label]
		}
	case opGet, opSet, opTee:
		bit := localSet(1) << in.x
		in.final = live&bit == 0 && in.x > localSP
		if in.op == opGet {
			return live | bit
		}
		return live &^ bit
	}
	return live
}

// skipLocal leaves a value on the stack, if the code ends by reading it from a
// local for the last time, and has only pushed other values since it wrote it.
// Those are then pushed first.
func skipLocal(code []instruction) []instruction {
	get := len(code) - 1
	set := expressionStart(code[:get]) - 1
	if set < 0 || !code[set].is(opSet, code[get].x) {
		return code
	}
	start := expressionStart(code[:set])
	if start < 0 || !commute(code[start:set+1], code[set+1:get]) {
		return code
	}
	return append(code[:start], slices.Concat(code[set+1:get], code[start:set])...)
}

// expressionStart returns where the code begins to compute its last value, or -1.
func expressionStart(code []instruction) int {
	const longest = 64
	for i, needed := len(code)-1, 1; i >= max(len(code)-longest, 0); i-- {
		n, ok := code[i].operands()
		if !ok {
			break
		}
		if needed += n - 1; needed == 0 {
			return i
		}
	}
	return -1
}

// commute reports whether neither of two expressions writes a local that the other uses.
func commute(a, b []instruction) bool {
	for _, x := range a {
		for _, y := range b {
			if x.usesLocal() && y.usesLocal() && x.x == y.x && (x.op != opGet || y.op != opGet) {
				return false
			}
		}
	}
	return true
}
