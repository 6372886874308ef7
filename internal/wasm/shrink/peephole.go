package shrink

import "math"

// simplify shortens what comes of Go's computing everything in 64 bits, of its
// writing conditions one step at a time, and of its passing values through locals.
func (f *function) simplify() {
	out := f.code[:0]
	for _, in := range f.code {
		out = append(out, in)
		for before := len(out) + 1; len(out) < before; {
			before = len(out)
			out = simplifyEnd(out)
		}
	}
	f.code = out
}

// opposites gives the negation of each comparison of integers, counted from eq:
// eq, ne, then lt, gt, le and ge, each signed and unsigned.
var opposites = [...]byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

// simplifyEnd replaces the last instructions by fewer, if it can.
func simplifyEnd(code []instruction) []instruction {
	n := len(code)
	ends := func(ops ...byte) bool { return n >= len(ops) && startsWith(code[n-len(ops):], ops...) }
	switch last := code[n-1]; last.op {
	case opWrap:
		switch {
		case ends(opExtend, opWrap):
			return code[:n-2]
		case ends(opConst64, opWrap):
			return append(code[:n-2], narrow(code[n-2]))
		case ends(opExtend, opConst64, opAdd64, opWrap):
			return append(code[:n-4], narrow(code[n-3]), instruction{op: opAdd32})
		}
	case opTee:
		if last.final {
			return code[:n-1]
		}
	case opGet:
		if last.final {
			return skipLocal(code)
		}
	case opNop:
		return code[:n-1]
	case opEqz64:
		if ends(opExtend, opEqz64) {
			return append(code[:n-2], instruction{op: opEqz32})
		}
	case opEqz32, opIf, opBrIf: // These ask only whether their operand is zero.
		if ends(opEqz32, opEqz32, last.op) {
			return append(code[:n-3], last)
		}
		if op := code[n-2].op; last.op == opEqz32 && opEq64 <= op && op <= opGeU64 {
			return append(code[:n-2], instruction{op: opEq64 + opposites[op-opEq64]})
		}
	case opEnd:
		if ends(opIf, opBr, opEnd) && code[n-2].x != last.x {
			return append(code[:n-3], instruction{op: opBrIf, x: code[n-2].x})
		}
	}
	return code
}

func narrow(constant instruction) instruction {
	return instruction{op: opConst32, x: int64(int32(constant.x))}
}

// foldOffsets moves a constant that is added to the stack pointer into the load
// or store that uses the sum. The two differ only if the sum passes 4 GiB, which
// an address in a stack does not.
func (f *function) foldOffsets() {
	out := f.code[:0]
	for i := 0; i < len(f.code); i++ {
		code := f.code[i:]
		out = append(out, code[0])
		if startsWith(code, opGet, opConst32, opAdd32) && code[0].x == localSP && code[1].x >= 0 {
			if access := accessThrough(code[3:]); access != nil && access.x <= math.MaxInt32 {
				access.x += code[1].x
				i += 2
			}
		}
	}
	f.code = out
}

// accessThrough returns the load or store whose address is the value on top of
// the stack when the code begins, or nil.
func accessThrough(code []instruction) *instruction {
	above := 0
	for i, in := range code {
		if in.loads() && above == 0 || in.stores() && above == 1 {
			return &code[i]
		}
		n, ok := in.operands()
		if !ok || n > above {
			break
		}
		above += 1 - n
	}
	return nil
}
