package shrink

import "slices"

// A Go function can be left at any call and resumed there, so it has this shape:
//
//	block $unwind
//	  loop $dispatch
//	    block … block  local.get PC  br_table …  end  code  end  code …
//	  end
//	  unreachable
//	end
//	i32.const 1
//
// A jump sets PC and branches to $dispatch. A call pushes its return address on
// Go's stack, and branches to $unwind if the callee returns 1.

// jumpDirectly turns each forward jump into a branch to the block that the table
// would have chosen.
func (f *function) jumpDirectly() {
	dispatch, ok := f.dispatchLoop()
	if !ok {
		return
	}
	ended := make([]bool, f.labels+1)
	out := f.code[:0]
	for i := 0; i < len(f.code); i++ {
		in := f.code[i]
		if in.op == opEnd {
			ended[in.x] = true
		}
		if isJump(f.code[i:], dispatch) {
			target := f.target(in.x)
			if target > dispatch && !ended[target] {
				in = instruction{op: opBr, x: target}
				i += 2
			}
		}
		out = append(out, in)
	}
	f.code = out
}

// target returns the label that the table gives for a program counter.
func (f *function) target(pc int64) int64 { return f.table[min(uint64(pc), uint64(len(f.table)-1))] }

func isJump(code []instruction, dispatch int64) bool {
	return startsWith(code, opConst32, opSet, opBr) && code[1].x == localPC && code[2].x == dispatch
}

// dispatchLoop returns the label of $dispatch, or -1 if the function has no jumps,
// provided that only the table would notice if PC had another value.
func (f *function) dispatchLoop() (label int64, ok bool) {
	at, label := prologueLength, -1
	for ; f.code[at].op == opBlock || f.code[at].op == opLoop; at++ {
		if f.code[at].op == opLoop {
			label = f.code[at].x
		}
	}
	if !f.code[at].is(opGet, localPC) || f.code[at+1].op != opBrTable {
		return 0, false
	}
	for i := at + 2; i < len(f.code); i++ {
		in, before := f.code[i], f.code[i-2:]
		// An indirect call keeps its callee in PC for a moment.
		if in.is(opGet, localPC) && (!startsWith(before, opSet, opConst32) || before[0].x != localPC) {
			return 0, false
		}
		if (in.is(opBr, label) || in.is(opBrIf, label)) && !isJump(before, label) {
			return 0, false
		}
	}
	return label, true
}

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

// returnToUnwind has a call return 1 itself, rather than branch to $unwind. That
// is longer, but the same bytes after every call, where the branch's depth varies.
func (f *function) returnToUnwind() {
	unwind, last := f.code[prologueLength], len(f.code)-1
	if unwind.op != opBlock || unwind.kind != typeNone || !f.code[last-2].is(opEnd, unwind.x) || !f.code[last-1].is(opConst32, 1) {
		return
	}
	label := f.newLabel()
	exit := []instruction{{op: opIf, kind: typeNone, x: label}, {op: opConst32, x: 1}, {op: opReturn}, {op: opEnd, x: label}}
	out := make([]instruction, 0, len(f.code)*5/4)
	for _, in := range f.code {
		if in.is(opBrIf, unwind.x) {
			out = append(out, exit...)
		} else {
			out = append(out, in)
		}
	}
	f.code = out
}

// callStart is how a call makes room for its return address, which follows.
var callStart = []instruction{
	{op: opGet, x: localSP}, {op: opConst32, x: 8}, {op: opSub32}, {op: opTee, x: localSP}, {op: opGlobalSet, x: globalSP}, {op: opGet, x: localSP},
}

func startsCall(code []instruction) bool {
	return slices.Equal(code[:min(len(code), len(callStart))], callStart)
}

func (f *function) isReturnAddress(i int) bool {
	return f.code[i].op == opConst64 && i >= len(callStart) && startsCall(f.code[i-len(callStart):])
}

// shareAddress keeps the function's own address in a new local, and writes each
// return address as an offset from it. Calls in different functions then look alike.
func (f *function) shareAddress() {
	const localAddress = localSP + 1
	first := 0
	for ; !f.isReturnAddress(first); first++ {
		if first == len(f.code)-1 {
			return
		}
	}
	address := f.code[first].x &^ pcMask
	out := append(make([]instruction, 0, len(f.code)*5/4), f.code[:prologueLength]...)
	out = append(out, instruction{op: opConst64, x: address}, instruction{op: opSet, x: localAddress})
	for i := prologueLength; i < len(f.code); i++ {
		in := f.code[i]
		if in.usesLocal() && in.x >= localAddress {
			in.x++
		}
		if f.isReturnAddress(i) {
			out = append(out, instruction{op: opGet, x: localAddress}, instruction{op: opConst64, x: in.x - address})
			in = instruction{op: opAdd64}
		}
		out = append(out, in)
	}
	f.code, f.locals = out, slices.Insert(f.locals, 1, localGroup{1, typeI64})
}
