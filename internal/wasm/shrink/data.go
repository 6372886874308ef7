package shrink

import (
	"cmp"
	"slices"
)

// segment is bytes that a module puts in its memory at the start.
type segment struct {
	address int64
	data    []byte
}

// joinSegments fills the short gaps in a data section with zeros. Go's linker
// cuts the data at every short run of zeros, into some 70,000 segments, and their
// addresses take far more room in a compressed file than the zeros would.
func joinSegments(section []byte) []byte {
	const longestGap = 512
	segments, ok := readSegments(section)
	if !ok {
		return section
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	var joined []segment
	for _, s := range segments {
		if n := len(joined); n > 0 {
			last := &joined[n-1]
			gap := s.address - last.address - int64(len(last.data))
			if gap < 0 {
				return section
			}
			if gap <= longestGap {
				last.data = append(append(last.data, make([]byte, gap)...), s.data...)
				continue
			}
		}
		joined = append(joined, s)
	}
	out := appendUnsigned(nil, len(joined))
	for _, s := range joined {
		out = appendSigned(append(out, 0, opConst32), s.address)
		out = appendSized(append(out, opEnd), s.data)
	}
	return out
}

// readSegments accepts segments in memory 0 at constant addresses below 2 GiB.
func readSegments(section []byte) (segments []segment, ok bool) {
	r := reader{data: section}
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		memory, address, end := r.byte(), r.instruction(), r.byte()
		r.require(memory == 0 && address.op == opConst32 && address.x >= 0 && end == opEnd)
		segments = append(segments, segment{address.x, r.sized()})
	}
	return segments, r.finished()
}
