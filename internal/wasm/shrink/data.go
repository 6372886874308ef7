package shrink

import "encoding/binary"

// memory is what a module's memory starts with, or a part of that.
type memory []byte

// word returns the 32-bit word with an index, and long the 64-bit word at an address.
func (m memory) word(i int64) int64       { return int64(binary.LittleEndian.Uint32(m[4*i:])) }
func (m memory) long(address int64) int64 { return int64(binary.LittleEndian.Uint64(m[address:])) }
func (m memory) setWord(i, x int64)       { binary.LittleEndian.PutUint32(m[4*i:], uint32(x)) }

// readMemory accepts a data section whose segments are in memory 0, at constant
// addresses below 2 GiB, and do not overlap.
func readMemory(section []byte) (m memory, ok bool) {
	r := reader{data: section}
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		index, address, end, data := r.byte(), r.instruction(), r.byte(), r.sized()
		if r.require(index == 0 && address.op == opConst32 && address.x >= 0 && end == opEnd); r.failed {
			break
		}
		m = append(m, make([]byte, max(0, int(address.x)+len(data)-len(m)))...)
		for i, b := range data {
			r.require(m[int(address.x)+i] == 0)
			m[int(address.x)+i] = b
		}
	}
	return m, r.finished()
}

// encode returns a data section that leaves out only long runs of zeros. Go's
// linker cuts the data at every short one, into some 70,000 segments, and their
// addresses take far more room in a compressed file than the zeros would.
func (m memory) encode() []byte {
	const longestGap = 512
	var out []byte
	count := 0
	for start := 0; start < len(m); start++ {
		if m[start] == 0 {
			continue
		}
		end := start + 1
		for i := end; i < len(m) && i-end <= longestGap; i++ {
			if m[i] != 0 {
				end = i + 1
			}
		}
		out = appendSigned(append(out, 0, opConst32), int64(start))
		out = appendSized(append(out, opEnd), m[start:end])
		start, count = end, count+1
	}
	return append(appendUnsigned(nil, count), out...)
}
