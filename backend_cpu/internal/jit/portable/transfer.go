package portable

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"
)

// Memory is read and written as bytes, which need no alignment. The compiler joins them where the processor allows.
var le = binary.LittleEndian

// quad is a struct, since Go copies one of those in line, and an array with a call in case the two overlap.
type quad struct{ bytes [16]byte }

//go:norace
//go:nocheckptr
func move(s *step, m *machine) *step {
	*m.scalar(s.d) = *m.scalar(s.a)
	return s.next
}

//go:norace
//go:nocheckptr
func constant(s *step, m *machine) *step {
	*m.scalar(s.d) = uint64(uint32(s.imm))
	return s.next
}

//go:norace
//go:nocheckptr
func first(s *step, m *machine) *step {
	*m.scalar(s.d) = uint64(m.word(s.a))
	return s.next
}

//go:norace
//go:nocheckptr
func lowestBit(s *step, m *machine) *step {
	*m.scalar(s.d) = uint64(bits.TrailingZeros32(m.word(s.a)))
	return s.next
}

// quadBits has, of the two pairs of masks in a quad, the bits of the even lanes in its low word and the others in its high word.
func quadBits(pairs *[2]uint64) uint64 { return pairs[0]&(2<<32|1) | pairs[1]&(8<<32|4) }

//go:norace
//go:nocheckptr
func maskBits(s *step, m *machine) *step {
	a := (*[maxLanes / 4][2]uint64)(m.at(s.a))
	set := quadBits(&a[0])
	if s.lanes > 4 {
		set |= quadBits(&a[1]) << 4
	}
	if s.lanes > 8 {
		set |= quadBits(&a[2])<<8 | quadBits(&a[3])<<12
	}
	if s.lanes > 16 {
		set |= quadBits(&a[4])<<16 | quadBits(&a[5])<<20 | quadBits(&a[6])<<24 | quadBits(&a[7])<<28
	}
	*m.scalar(s.d) = uint64(uint32(set | set>>32))
	return s.next
}

//go:norace
//go:nocheckptr
func address(s *step, m *machine) *step {
	*m.scalar(s.d) = m.address(s)
	return s.next
}

//go:norace
//go:nocheckptr
func load8(s *step, m *machine) *step {
	*m.scalar(s.d) = uint64(*(*byte)(pointer(m.address(s))))
	return s.next
}

//go:norace
//go:nocheckptr
func load16(s *step, m *machine) *step {
	*m.scalar(s.d) = uint64(le.Uint16((*[2]byte)(pointer(m.address(s)))[:]))
	return s.next
}

//go:norace
//go:nocheckptr
func load32(s *step, m *machine) *step {
	*m.scalar(s.d) = uint64(le.Uint32((*[4]byte)(pointer(m.address(s)))[:]))
	return s.next
}

//go:norace
//go:nocheckptr
func load64(s *step, m *machine) *step {
	*m.scalar(s.d) = le.Uint64((*[8]byte)(pointer(m.address(s)))[:])
	return s.next
}

//go:norace
//go:nocheckptr
func store8(s *step, m *machine) *step {
	*(*byte)(pointer(m.address(s))) = *(*byte)(m.at(s.c))
	return s.next
}

//go:norace
//go:nocheckptr
func store16(s *step, m *machine) *step {
	*(*[2]byte)(pointer(m.address(s))) = *(*[2]byte)(m.at(s.c))
	return s.next
}

//go:norace
//go:nocheckptr
func store32(s *step, m *machine) *step {
	*(*[4]byte)(pointer(m.address(s))) = *(*[4]byte)(m.at(s.c))
	return s.next
}

//go:norace
//go:nocheckptr
func store64(s *step, m *machine) *step {
	*(*[8]byte)(pointer(m.address(s))) = *(*[8]byte)(m.at(s.c))
	return s.next
}

//go:norace
//go:nocheckptr
func loadBytes(s *step, m *machine) *step {
	d, from := (*[maxLanes]uint32)(m.at(s.d)), (*[maxLanes]byte)(pointer(m.address(s)))
	for i := range uint(s.lanes) {
		d[i%maxLanes] = uint32(from[i%maxLanes])
	}
	return s.next
}

//go:norace
//go:nocheckptr
func loadHalves(s *step, m *machine) *step {
	d, from := (*[maxLanes]uint32)(m.at(s.d)), (*[maxLanes][2]byte)(pointer(m.address(s)))
	for i := range uint(s.lanes) {
		d[i%maxLanes] = uint32(le.Uint16(from[i%maxLanes][:]))
	}
	return s.next
}

//go:norace
//go:nocheckptr
func loadQuads(s *step, m *machine) *step {
	d, at := (*[maxLanes / 4]quad)(m.at(s.d)), m.address(s)
	for i := range uint(s.lanes / 4) {
		d[i%(maxLanes/4)] = *(*quad)(pointer(at))
		at += uint64(s.stride)
	}
	return s.next
}

//go:norace
//go:nocheckptr
func storeQuads(s *step, m *machine) *step {
	c, at := (*[maxLanes / 4]quad)(m.at(s.c)), m.address(s)
	for i := range uint(s.lanes / 4) {
		*(*quad)(pointer(at)) = c[i%(maxLanes/4)]
		at += uint64(s.stride)
	}
	return s.next
}

// gathered returns the word at an index if a mask is set, and else that at zero. It takes no branch.
func gathered(zero, distance uint64, index, mask uint32) uint32 {
	return le.Uint32((*[4]byte)(pointer(zero + (distance+4*uint64(index))&uint64(int32(mask))))[:])
}

//go:norace
//go:nocheckptr
func atomicAdd(s *step, m *machine) *step {
	b := m.word(s.b)
	*m.scalar(s.d) = uint64(atomic.AddUint32((*uint32)(pointer(*m.scalar(s.a))), b) - b)
	return s.next
}

//go:norace
//go:nocheckptr
func compareSwap(s *step, m *machine) *step {
	word, expected := (*uint32)(pointer(*m.scalar(s.a))), m.word(s.b)
	old := atomic.LoadUint32(word)
	for old == expected && !atomic.CompareAndSwapUint32(word, old, m.word(s.c)) {
		old = atomic.LoadUint32(word)
	}
	*m.scalar(s.d) = uint64(old)
	return s.next
}

// fences counts them. Go has no fence, but orders what comes before an atomic update with what follows a later one.
var fences atomic.Uint32

func fence(s *step, _ *machine) *step {
	fences.Add(1)
	return s.next
}
