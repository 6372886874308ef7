package shrink

import (
	"encoding/binary"
	"math"
)

// A reader takes values from the front of a part of a module. Once it has
// failed it is empty, so callers check only at the end.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) require(ok bool) {
	if !ok {
		r.data, r.failed = nil, true
	}
}

// finished reports whether everything was read, and understood.
func (r *reader) finished() bool { return !r.failed && len(r.data) == 0 }

func (r *reader) bytes(n int64) []byte {
	if r.require(n <= int64(len(r.data))); r.failed {
		return nil
	}
	front := r.data[:n:n]
	r.data = r.data[n:]
	return front
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// sized reads a length and so many bytes.
func (r *reader) sized() []byte { return r.bytes(r.unsigned()) }

func (r *reader) unsigned() int64 {
	x, n := binary.Uvarint(r.data)
	if r.require(n > 0 && x <= math.MaxUint32); r.failed {
		return 0
	}
	r.data = r.data[n:]
	return int64(x)
}

func (r *reader) signed() (x int64) {
	for shift := 0; shift < 64; shift += 7 {
		b := r.byte()
		if b < 0x80 {
			return x | int64(int8(b<<1)>>1)<<shift
		}
		x |= int64(b&0x7f) << shift
	}
	r.require(false)
	return 0
}

func appendSized(out, data []byte) []byte {
	return append(appendUnsigned(out, len(data)), data...)
}
