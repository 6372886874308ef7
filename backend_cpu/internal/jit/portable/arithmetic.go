package portable

import (
	"math"
	"unsafe"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// These serve the generated functions. They are written so that they compile without branches.

func flag(set bool) (bit uint32) {
	if set {
		bit = 1
	}
	return bit
}

func mask(set bool) uint32 { return -flag(set) }

func mask64(set bool) uint64 { return uint64(int32(mask(set))) }

func pick[T uint32 | uint64](first bool, a, b T) T {
	if first {
		b = a
	}
	return b
}

func float(bits uint32) float32 { return math.Float32frombits(bits) }

func double(bits uint64) float64 { return math.Float64frombits(bits) }

// mayRoundTwice returns whether a rounded double may be a tie between two floats: a normal one that is, or any subnormal one.
func mayRoundTwice(x float64) uint32 {
	const lost, leastNormal = 1 << 29, (1023 - 126) << 52
	bits := math.Float64bits(x)
	return flag(bits%lost == lost/2) | flag(bits<<1-1 < leastNormal<<1)
}

// rowFMA computes in doubles, where the product is exact, so that Go may fuse it or not.
//
//go:norace
//go:nocheckptr
func rowFMA(s *step, m *machine) *step {
	a0, b0, c0, d0 := m.at(s.a), m.at(s.b), m.at(s.c), m.at(s.d)
	for at, end := uintptr(0), 4*uintptr(s.lanes); at < end; at += 16 {
		a, b, c, d := (*[4]float32)(unsafe.Add(a0, at)), (*[4]float32)(unsafe.Add(b0, at)), (*[4]float32)(unsafe.Add(c0, at)), (*[4]float32)(unsafe.Add(d0, at))
		sum := func(i int) float64 { return float64(a[i])*float64(b[i]) + float64(c[i]) }
		x, y, z, w := sum(0), sum(1), sum(2), sum(3)
		if mayRoundTwice(x)|mayRoundTwice(y)|mayRoundTwice(z)|mayRoundTwice(w) != 0 {
			fuseWithCare(d, a, b, c)
			continue
		}
		d[0], d[1], d[2], d[3] = float32(x), float32(y), float32(z), float32(w)
	}
	return s.next
}

var exactFMA = eval.Step{Name: "fma", Kind: tree.Float, Result: tree.Float}.Func()

//go:norace
func fuseWithCare(d, a, b, c *[4]float32) {
	bits := func(x float32) uint64 { return uint64(math.Float32bits(x)) }
	for i := range d {
		d[i] = float(uint32(exactFMA(bits(a[i]), bits(b[i]), bits(c[i]))))
	}
}
