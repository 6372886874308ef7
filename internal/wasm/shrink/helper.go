package shrink

import "slices"

// helpers are the functions that the rewrites add to a module. They come after
// Go's own, which so keep their indexes, and Go's runtime never sees them.
type helpers struct {
	first  int64 // the index of the first
	bodies [][]instruction
}

// helperType is the type of every helper: it takes an i32 and an i64, and returns an i32.
var helperType = []byte{0x60, 2, typeI32, typeI64, 1, typeI32}

// call returns a call of the helper with this body.
func (h *helpers) call(body []instruction) instruction {
	i := slices.IndexFunc(h.bodies, func(b []instruction) bool { return slices.Equal(b, body) })
	if i < 0 {
		i, h.bodies = len(h.bodies), append(h.bodies, body)
	}
	return instruction{op: opCall, x: h.first + int64(i)}
}

// encode returns the helpers as entries of a code section.
func (h *helpers) encode() (entries [][]byte) {
	for _, body := range h.bodies {
		f := function{code: body}
		entries = append(entries, appendSized(nil, f.encode()))
	}
	return entries
}

// shareExits moves into a helper each call that is all there is in an if, and
// that may unwind. Go writes those only for the failure of a nil check and of a
// stack check. Neither returns but by unwinding, so the function ends there.
// It expects the forms that returnToUnwind and shareAddress leave.
func (f *function) shareExits(h *helpers) {
	exit := []byte{opGet, opConst64, opAdd64, opStore64, opConst32, opCall, opGlobalGet, opSet, opIf, opConst32, opReturn, opEnd, opEnd}
	out := f.code[:0]
	for i := 0; i < len(f.code); i++ {
		in, rest := f.code[i], f.code[i+1:]
		out = append(out, in)
		if in.op != opIf || !startsCall(rest) || !startsWith(rest[len(callStart):], exit...) {
			continue
		}
		call := rest[len(callStart):]
		address, offset, callee := call[0], call[1], call[5]
		out = append(out, narrow(offset), address, h.call(exitThrough(callee)), instruction{op: opReturn})
		i += len(callStart) + len(exit) - 1
	}
	f.code = out
}

// exitThrough returns a helper that calls a Go function, with the sum of its two
// parameters as the return address.
func exitThrough(callee instruction) []instruction {
	sp := instruction{op: opGlobalGet, x: globalSP}
	return []instruction{
		sp, {op: opConst32, x: 8}, {op: opSub32}, {op: opGlobalSet, x: globalSP},
		sp, {op: opGet}, {op: opExtend}, {op: opGet, x: 1}, {op: opAdd64}, {op: opStore64, kind: 3},
		{op: opConst32}, callee, {op: opEnd},
	}
}
