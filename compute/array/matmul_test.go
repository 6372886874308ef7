package array

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A multiplication is the shapes of a, b and their product.
type multiplication struct{ a, b, c []int }

// matrices returns the multiplication of m×k by k×n, for each of a batch.
func matrices(m, n, k int, batch ...int) multiplication {
	with := func(rows, cols int) []int { return slices.Concat(batch, []int{rows, cols}) }
	return multiplication{with(m, k), with(k, n), with(m, n)}
}

// multiplication returns a random one of about most terms in all. Its batch may be broadcast, and an operand a vector.
func (b bed) multiplication(most int) multiplication {
	shape := b.shapeOf(3+b.IntN(3), choose(b.large(), 64*most, most))
	s := matrices(shape[0], shape[1], shape[2], shape[3:]...)
	batch := len(shape) - 3
	for axis := range batch {
		if side := b.IntN(4); side < 2 {
			choose(side == 0, s.a, s.b)[axis] = 1
		}
	}
	switch b.IntN(8) {
	case 0:
		s.a, s.c = s.a[batch+1:], slices.Concat(s.b[:batch], shape[1:2])
	case 1:
		s.b, s.c = s.b[batch:batch+1], s.a[:batch+1]
	case 2:
		s.b, s.c = s.b[batch:], slices.Concat(s.a[:batch], shape[:2])
	}
	return s
}

// multiplied is NumPy's matmul in Go.
func multiplied[A, B Element](s multiplication, as []A, bs []B) []complex128 {
	a, b, c := s.a, s.b, s.c
	if len(b) == 1 {
		b, c = []int{b[0], 1}, append(slices.Clip(c), 1)
	}
	if len(a) == 1 {
		a, c = []int{1, a[0]}, slices.Insert(slices.Clone(c), len(c)-1, 1)
	}
	x, y := generate(len(as), func(i int) complex128 { return number(as[i]) }), generate(len(bs), func(i int) complex128 { return number(bs[i]) })
	m, k, n := a[len(a)-2], a[len(a)-1], b[len(b)-1]
	sums := make([]complex128, product(c))
	var long sync.WaitGroup
	for matrix, at := range everywhere(c[:len(c)-2]) {
		left, right := x[indexIn(a[:len(a)-2], at)*m*k:], y[indexIn(b[:len(b)-2], at)*k*n:]
		for i := range m {
			add := func() {
				row := sums[(matrix*m+i)*n:][:n]
				for term, factor := range left[i*k:][:k] {
					for j, v := range right[term*n:][:n] {
						row[j] += factor * v
					}
				}
			}
			if k*n < 1<<16 {
				add()
			} else {
				long.Go(add)
			}
		}
	}
	long.Wait()
	return sums
}

// A layout is how a test's operands lie in memory.
type layout int

const (
	byRows layout = 0
	turnA  layout = 1 << (iota - 1)
	turnB
	turnC
	anyhow
)

func (l layout) String() string { return fmt.Sprintf("layout %04b", int(l)) }

// laid returns an operand in a random layout, or a dense one whose matrices may lie column after column.
func laid[T Element](b bed, l, turn layout, data []T, shape []int) sample[T] {
	if l&turn == 0 || len(shape) < 2 {
		return choose(l&anyhow != 0, strided[T], plain[T])(b, data, shape...)
	}
	rows, cols := shape[len(shape)-2], shape[len(shape)-1]
	places := generate(product(shape), func(i int) int { return i - i%(rows*cols) + i%cols*rows + i/cols%rows })
	turned := make([]T, len(data))
	for i, v := range data {
		turned[places[i]] = v
	}
	s := plain(b, choose(data == nil, nil, turned), slices.Concat(shape[:len(shape)-2], []int{cols, rows})...)
	s.Array, s.data, s.shape, s.places = s.T(), data, shape, places
	return s
}

// multiplies checks a product of small whole numbers, which is exact.
func multiplies[C, A, B Element](b bed, s multiplication, l layout) {
	b.Helper()
	x, y, c := laid(b, l, turnA, small[A](b, product(s.a)), s.a), laid(b, l, turnB, small[B](b, product(s.b)), s.b), laid[C](b, l, turnC, nil, s.c)
	b.ok(MatMul(b.Context(), c.Array, x, y))
	sums := multiplied(s, x.data, y.data)
	equal(b, fmt.Sprintf("%T of %T %v %v by %T %v %v, %v", c.data, x.data, s.a, x.Strides(), y.data, s.b, y.Strides(), l),
		c.read(b), generate(len(sums), func(i int) C { return elementOf[C](sums[i]) }))
}

func floats(b bed, s multiplication, l layout) {
	b.Helper()
	multiplies[float32, float32, float32](b, s, l)
}

// some returns the cases that a device has time for: in checked mode a quarter, and on a software
// driver one, in a fifth of the tests. The name of the test and the device decides which.
func some[T any](b bed, cases ...T) (kept []T) {
	draw := int(crc32.ChecksumIEEE([]byte(b.Name())) >> 1)
	for i, c := range cases {
		if b.slow() && draw%(5*len(cases)) == i || !b.slow() && (full || !b.checked() || draw%4 == i%4) {
			kept = append(kept, c)
		}
	}
	return kept
}

func TestMatMulOfRandomShapes(t *testing.T) {
	each(t, func(b bed) {
		for range some(b, upTo(choose(full, 64, 8))...) {
			floats(b, b.multiplication(choose(b.checked(), 2000, 30000)), choose(b.IntN(2) == 0, anyhow, layout(b.IntN(8))))
		}
	})
}

// Between them, these take each kernel in each of its forms.
func TestMatMulInEveryForm(t *testing.T) {
	type form struct {
		multiplication
		layout
	}
	each(t, func(b bed) {
		for _, f := range some(b,
			form{matrices(20, 12, 8, 2), turnB}, form{matrices(12, 68, 20), turnA}, form{matrices(67, 9, 19, 2), anyhow}, // square, flat and tall tiles
			form{matrices(16, 16, 272), byRows}, form{matrices(9, 10, 301, 2), turnB | turnC}, // sums in parts
			form{matrices(21, 3, 72, 2), turnB}, form{matrices(3, 24, 9), byRows}, form{matrices(36, 2, 70), turnA | turnC}, // a few vectors
			form{matrices(3, 3, 3, 37), anyhow}, form{matrices(7, 6, 5, 5), turnA}, // tiny matrices
			form{matrices(2, 2, 2, 2, 2, 2, 2, 2, 2), anyhow}, // more axes than a kernel has
		) {
			floats(b, f.multiplication, f.layout)
		}
		if !b.slow() && (!b.checked() || full) {
			b.sub("large tiles", func(b bed) {
				b.replan(func(p *job.Plan) { p.ManyTiles = 2 })
				floats(b, matrices(68, 65, 520), turnA)
				finishes[float32](b, matrices(65, 68, 12, 2), turnB)
			})
		}
		if b.large() {
			for l := range layout(4) {
				floats(b, matrices(128, 128, 65536), l)
				floats(b, matrices(16, 4096, 4096), l)
				floats(b, matrices(256, 256, 256, 64), l+turnC)
				floats(b, matrices(512, 509, 512), l)
				multiplies[float32, compute.Half, float32](b, matrices(30011, 1+int(l), 768), l)
			}
		}
	})
}

// Each part of these sums has several runs, and the last part lacks some.
func TestMatMulOfLongSums(t *testing.T) {
	each(t, func(b bed) {
		if !b.checked() && (full || !b.slow() && job.LibraryOf(b.dev).Plan.Processor) {
			floats(b, matrices(2, 2, 50021), byRows)
		}
		if !b.slow() && !b.checked() {
			b.replan(func(p *job.Plan) { p.Terms = 64 })
			floats(b, matrices(16, 16, 528), byRows)
			floats(b, matrices(9, 10, choose(full, 170001, 1000)), turnA)
		}
	})
}

func TestMatMulOfNothingAndOfOne(t *testing.T) {
	b := onCPU(t)
	for _, s := range []multiplication{
		matrices(0, 3, 2), matrices(3, 0, 2), matrices(2, 3, 0), matrices(2, 3, 4, 0), matrices(1, 1, 1), matrices(1, 1, 1, 1, 1), matrices(2, 3001, 0, 2),
		{[]int{7}, []int{7}, nil}, {[]int{0}, []int{0}, nil}, {[]int{1}, []int{3, 1, 2}, []int{3, 2}},
	} {
		floats(b, s, byRows)
	}
	c := plain(b, []float32{1, 2}, 1, 2)
	b.ok(MatMulMap(b.Context(), c.Array, plain[float32](b, nil, 1, 0), plain[int8](b, nil, 0, 2), "product + 2 * c", compute.Args{"c": c}))
	equal(b, "an expression on no terms", c.read(b), []float32{2, 4})
}

func TestMatMulOfEveryElement(t *testing.T) {
	each(t, func(b bed) {
		shapes := []multiplication{matrices(9, 1, 40), matrices(12, 20, 16, 2), matrices(20, 3, 36)}
		for i, multiply := range some(b,
			multiplies[float32, compute.Half, float32], multiplies[float32, int8, float32], multiplies[float32, float32, uint8],
			multiplies[compute.Half, compute.Half, compute.Half], multiplies[float32, int8, compute.Half], multiplies[float32, int16, int32],
			multiplies[float64, float64, float64], multiplies[float32, float64, int8], multiplies[complex64, complex64, complex64],
			multiplies[complex64, float32, complex64], multiplies[complex64, float32, float32],
			multiplies[int32, int8, uint8], multiplies[int16, int16, int16], multiplies[int64, int64, uint32], multiplies[uint32, uint32, uint16],
		) {
			for _, s := range choose(full, shapes, shapes[(i+len(b.Name()))%3:][:1]) {
				multiply(b, s, []layout{byRows, byRows, turnA, turnB, anyhow}[b.IntN(5)])
			}
		}
	})
}

// Four small elements are read as words, whose every bit must count.
func TestMatMulReadsSmallElementsWhole(t *testing.T) {
	each(t, func(b bed) {
		const rows, cols = 8, 32
		bytes := generate(rows*cols, func(i int) uint8 { return uint8(i) })
		halves := generate(rows*cols, func(i int) compute.Half { return compute.ToHalf(float32(i-99) * 1.5) })
		signed := generate(rows*cols, func(i int) int8 { return int8(i) })
		x, y := plain(b, small[float32](b, cols), cols), plain[float32](b, nil, rows)
		s := multiplication{[]int{rows, cols}, x.shape, y.shape}
		type operand struct {
			Any
			want []complex128
		}
		for _, a := range some(b,
			operand{plain(b, bytes, s.a...), multiplied(s, bytes, x.data)}, operand{plain(b, halves, s.a...), multiplied(s, halves, x.data)},
			operand{plain(b, signed, s.a...), multiplied(s, signed, x.data)},
		) {
			b.ok(MatMul(b.Context(), y.Array, a.Any, x))
			near(b, fmt.Sprintf("%T", a.Any), y.read(b), a.want, 0, 0)
		}
	})
}

func TestMatMulKeepsEveryDigit(t *testing.T) {
	b := onCPU(t)
	wide, wrapped, double := plain[int64](b, nil), plain[int8](b, nil), plain[float64](b, nil)
	b.ok(MatMul(b.Context(), wide.Array, plain(b, []int32{math.MaxInt32, -3}, 2), plain(b, []uint32{math.MaxUint32, 5}, 2)))
	equal(b, "a sum of 64 bits", wide.read(b), []int64{math.MaxInt32*math.MaxUint32 - 15})
	b.ok(MatMul(b.Context(), wrapped.Array, plain(b, []int8{100, 100}, 2), plain(b, []int8{3, 1}, 2)))
	equal(b, "a sum that wraps round", wrapped.read(b), []int8{400 - 512})
	b.ok(MatMul(b.Context(), double.Array, plain(b, []float32{1 << 30, 1}, 2), plain(b, []float32{1, 0.25}, 2)))
	equal(b, "a float64 sum of float32s", double.read(b), []float64{1<<30 + 0.25})
}

// finishes checks an expression with an argument of each kind.
func finishes[C Float](b bed, s multiplication, l layout) {
	b.Helper()
	x, y := laid(b, l, turnA, small[float32](b, product(s.a)), s.a), laid(b, l, turnB, small[float32](b, product(s.b)), s.b)
	c, last := laid(b, l, turnC, small[C](b, product(s.c)), s.c), s.c[max(len(s.c)-1, 0):]
	bias, table := strided(b, small[int8](b, product(last)), last...), plain(b, []float32{3, 5, 7}, 3)
	b.ok(MatMulMap(b.Context(), c.Array, x, y, "max(scale * product + bias, 0) + c - table(i % 3)",
		compute.Args{"scale": 0.5, "bias": bias, "c": c, "table": Indexed(table)}))
	sums := multiplied(s, x.data, y.data)
	equal(b, fmt.Sprint(s, l), c.read(b), generate(len(sums), func(i int) C {
		return elementOf[C](complex(max(real(sums[i])/2+float64(bias.data[i%len(bias.data)]), 0)-float64(table.data[i%3]), 0) + number(c.data[i]))
	}))
}

func TestMatMulMap(t *testing.T) {
	each(t, func(b bed) {
		b.replan(func(p *job.Plan) { p.Terms = 64 })
		for _, finish := range some(b,
			func() { finishes[float32](b, matrices(12, 20, 9, 2), byRows) },
			func() { finishes[compute.Half](b, matrices(10, 13, 7), turnC) },
			func() { finishes[float32](b, matrices(12, 9, 70), anyhow) },
			func() { finishes[float32](b, matrices(9, 12, 300, 2), byRows) },
			func() { finishes[float32](b, matrices(24, 2, 5), turnA|turnC) },
		) {
			finish()
		}
		for range b.rounds(3) - 1 {
			finishes[float32](b, b.multiplication(5000), anyhow)
		}
		if b.large() {
			finishes[float32](b, matrices(2048, 2052, 72), byRows)
		}
	})
}

// A GPU's tiles have no guards, unless the expression needs them.
func TestMatMulMapKeepsTheGuardsOfItsExpression(t *testing.T) {
	b := onCPU(t)
	j := begin(b.Context(), "MatMulMap", named{"c", plain[float32](b, nil)})
	args := compute.Args{"product": 1.0, "bias": 2.0, "table": Indexed(nil)}
	for expr, want := range map[string]bool{
		"max(product + bias, 0)": true, "0.5 * product /* a/b */": true,
		"pow(product, 2.0)": false, "int(product)": false, "product < bias ? bias : product": false, "7 / 0": false, "table(1)": false,
	} {
		if got := needsNoGuards(j, expr, args, kindFloat); got != want {
			t.Errorf("%s needs no guards: %v, want %v", expr, got, want)
		}
	}
	if needsNoGuards(j, "product", args, kindInt) {
		t.Error("a float that is stored as an int needs guards")
	}
}

func TestMatMulOverItsInputs(t *testing.T) {
	b := onCPU(t)
	const n = 40
	s, ctx := matrices(n, n, n), b.Context()
	x := strided(b, small[float32](b, n*n), n, n)
	turned := generate(n*n, func(i int) float32 { return x.data[i%n*n+i/n] })
	b.ok(MatMulMap(ctx, x.Array, x, x.T(), "product + turned", compute.Args{"turned": x.T()}))
	want := multiplied(s, x.data, turned)
	near(b, "x·xᵀ + xᵀ in x", x.read(b), generate(n*n, func(i int) complex128 { return want[i] + number(turned[i]) }), 0, 0)
}

func TestMatMulInPieces(t *testing.T) {
	each(t, func(b bed) {
		if b.checked() && !full {
			b.Skip("slow in checked mode; set TANDEM_LONG")
		}
		b.shortBindings()
		b.replan(func(p *job.Plan) { p.Terms = 128 })
		cases := []func(){
			func() { floats(b, matrices(9000, 1, 3), turnA) },
			func() { multiplies[float32, compute.Half, float32](b, matrices(5, 2, 4100), turnB) },
			func() { finishes[float32](b, matrices(92, 91, 5), turnC) },
		}
		if full {
			cases = append(cases,
				func() { floats(b, matrices(1, 1, 9000), anyhow) },
				func() { finishes[float32](b, matrices(130, 100, 5), anyhow) },
				func() { floats(b, matrices(70, 9, 300), turnA) },
				func() { finishes[compute.Half](b, matrices(12, 10, 9, 150), anyhow) },
				func() { multiplies[float64, float64, int8](b, matrices(9, 300, 140), byRows) },
			)
		}
		for _, multiply := range some(b, cases...) {
			multiply()
		}
	})
}

// The order of a float sum shows in its last bits.
func TestMatMulHasTheSameBitsInPiecesAndOnAnyCores(t *testing.T) {
	b := onCPU(t)
	for _, kind := range []string{"own shapes", "GPU shapes"} {
		info := b.dev.Info()
		if kind == "GPU shapes" {
			info.Type = compute.DiscreteGPU
		}
		for _, s := range []multiplication{matrices(12, 20, 1200), matrices(24, 3, 400), matrices(5, 1, 2100), matrices(20, 20, 150, 3)} {
			l := layout(b.IntN(4))
			x, y, c := laid(b, l, turnA, normal[float32](b, product(s.a)), s.a), laid(b, l, turnB, normal[float32](b, product(s.b)), s.b), plain[float32](b, nil, s.c...)
			results := func(cores, most int) []float32 {
				info.ComputeUnits = cores
				b.replan(func(p *job.Plan) { *p = job.PlanFor(info); p.Terms, p.Most = 128, min(p.Most, most) })
				b.ok(MatMul(b.Context(), c.Array, x, y))
				return c.read(b)
			}
			want := results(1, math.MaxInt32)
			equal(b, fmt.Sprint(kind, s, l, " on 64 cores"), results(64, math.MaxInt32), want)
			equal(b, fmt.Sprint(kind, s, l, " in pieces"), results(1, job.Grain+64), want)
		}
	}
}

// Added in order, 2¹⁶ terms of 0.1 are out by 6 parts in 10⁴, and 4096 of them by 4 in 10⁵.
func TestMatMulOfFewResultsIsNearlyPairwise(t *testing.T) {
	each(t, func(b bed) {
		if b.checked() || b.slow() {
			return
		}
		const k = 1 << 16
		one, tenth := plain(b, []float32{1}), plain(b, []float32{0.1})
		for _, side := range []int{1, 3, 9} {
			c := plain[float32](b, nil, side, side)
			b.ok(MatMul(b.Context(), c.Array, tenth.Broadcast(side, k), one.Broadcast(k, side)))
			near(b, "the sums", c.read(b), slices.Repeat([]float64{k * float64(float32(0.1))}, side*side), 2e-6, 0)
		}
	})
}

func TestMatMulRefusesMistakes(t *testing.T) {
	b := onCPU(t)
	ctx, c, x, y := b.Context(), plain[float32](b, nil, 2, 4), plain[float32](b, nil, 2, 3), plain[float32](b, nil, 3, 4)
	invalid := compute.ErrInvalid
	b.refused(MatMul(ctx, c.Array, x, x), invalid, "array.MatMul", "a has the shape (2, 3) and b has (2, 3)", "3 elements")
	b.refused(MatMul(ctx, c.T(), x, y), invalid, "(2, 4)", "c has (4, 2)")
	b.refused(MatMul(ctx, c.Array, x.Broadcast(5, 2, 3), y.Broadcast(6, 3, 4)), invalid, "(5, 2, 3)", "(6, 3, 4)", "broadcast")
	b.refused(MatMul(ctx, c.Array, x, plain[float32](b, nil)), invalid, "needs an axis")
	b.refused(MatMul(ctx, c.Array, nil, y), invalid, "a: there is no array")
	b.refused(MatMul(ctx, c.Array, x, y.At(5, 0)), invalid, "no axis 5")
	b.refused(MatMul(ctx, c.At(0, 0).Broadcast(2, 4), x, y), invalid, "repeat")
	b.refused(MatMul(ctx, c.Array, x, plain[float32](onCPU(t), nil, 3, 4)), invalid, "b is on another device")
	b.refused(MatMul(ctx, c.Array, x, plain[complex64](b, nil, 3, 4)), invalid, "complex")
	b.refused(MatMulMap(ctx, c.Array, x, y, "product", compute.Args{"product": 1}), invalid, "another")
	b.refused(MatMulMap(ctx, c.Array, x, y, "product + x", compute.Args{"x": x}), invalid, "(2, 3)", "(2, 4)")
	b.refused(MatMulMap(ctx, c.Array, x, y, "produce + 1", nil), compute.ErrCompile, "expression:1:1", "produce")
	equal(b, "c", c.read(b), c.data)
}
