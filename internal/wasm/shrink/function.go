package shrink

import "slices"

// What Go's calling convention fixes; see cmd/internal/obj/wasm in its source.
const (
	localPC  = 0 // the only parameter: where in the function to resume
	localSP  = 1 // a copy of globalSP
	globalSP = 0
	// prologueLength is the number of instructions that first make that copy.
	prologueLength = 2
	// pcBits is how many low bits of a return address are the PC to resume at.
	pcBits, pcMask = 16, 1<<16 - 1
)

// A function is the body of a Go function. So that blocks can come and go,
// branches do not count outwards but name their targets: the x of a block, loop
// or if, of its end, and of a branch to it, is one label.
type function struct {
	locals []localGroup
	code   []instruction
	table  []int64 // the labels of its one br_table, with the default last
	labels int64   // the highest label; 0 is the function's own
}

type localGroup struct {
	count int64
	kind  byte
}

// rewriteCode rewrites each function of a code section, and its symbol if those
// are given. It notes in h the helpers that they call.
func rewriteCode(section []byte, h *helpers, symbols ...*symbol) []byte {
	r := reader{data: section}
	n := r.unsigned()
	out := appendUnsigned(make([]byte, 0, len(section)), n)
	var f function
	for i := 0; int64(i) < n && !r.failed; i++ {
		body := r.sized()
		var s *symbol
		if i < len(symbols) {
			s = symbols[i]
		}
		if f = (function{code: f.code[:0]}); f.read(body) {
			f.rewrite(h, s)
			body = f.encode()
		}
		out = appendSized(out, body)
	}
	if !r.finished() {
		return section
	}
	return out
}

func (f *function) rewrite(h *helpers, s *symbol) {
	f.jumpDirectly()
	f.markLastUses()
	f.simplify()
	f.foldOffsets()
	f.joinBlocks()
	resume := f.renumber(s)
	f.returnToUnwind()
	f.shareAddress()
	f.shareExits(h)
	f.code = slices.Insert(f.code, prologueLength, resume...)
}

// read accepts a function with Go's calling convention. A few of the runtime's
// have conventions of their own.
func (f *function) read(body []byte) bool {
	r := reader{data: body}
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		f.locals = append(f.locals, localGroup{r.unsigned(), r.byte()})
	}
	f.readCode(&r)
	return r.finished() && len(f.locals) > 0 && f.locals[0] == localGroup{1, typeI32} &&
		f.code[0].is(opGlobalGet, globalSP) && f.code[1].is(opSet, localSP)
}

func (f *function) readCode(r *reader) {
	open := []int64{0}
	label := func(depth int64) int64 {
		if r.require(depth < int64(len(open))); r.failed {
			return 0
		}
		return open[int64(len(open))-1-depth]
	}
	for len(open) > 0 && !r.failed {
		in := r.instruction()
		switch in.op {
		case opBlock, opLoop, opIf:
			in.x = f.newLabel()
			open = append(open, in.x)
		case opEnd:
			in.x = label(0)
			open = open[:len(open)-1]
		case opBr, opBrIf:
			in.x = label(in.x)
		case opBrTable:
			r.require(f.table == nil)
			for n := in.x; n >= 0 && !r.failed; n-- {
				f.table = append(f.table, label(r.unsigned()))
			}
		}
		f.code = append(f.code, in)
	}
}

func (f *function) newLabel() int64 {
	f.labels++
	return f.labels
}

func (f *function) encode() []byte {
	out := appendUnsigned(make([]byte, 0, 3*len(f.code)), len(f.locals))
	for _, group := range f.locals {
		out = append(appendUnsigned(out, group.count), group.kind)
	}
	depth, depthOf := int64(0), make([]int64, f.labels+1)
	for _, in := range f.code {
		switch in.op {
		case opBlock, opLoop, opIf:
			depth++
			depthOf[in.x] = depth
		case opEnd:
			depth--
		case opBr, opBrIf:
			in.x = depth - depthOf[in.x]
		case opBrTable:
			in.x = int64(len(f.table) - 1)
		}
		out = in.appendTo(out)
		if in.op == opBrTable {
			for _, label := range f.table {
				out = appendUnsigned(out, depth-depthOf[label])
			}
		}
	}
	return out
}
