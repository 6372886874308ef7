package array

import (
	"errors"
	"iter"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_vk"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// full asks for many cases on every device, and on a GPU for sizes at which races show.
var full = os.Getenv("TANDEM_LONG") != ""

// A bed is a device under test, with seeded random numbers.
type bed struct {
	*testing.T
	*rand.Rand
	dev *compute.Device
}

func bedOn(t *testing.T, dev *compute.Device) bed { return bed{t, rand.New(rand.NewPCG(7, 11)), dev} }

// onCPU is for a test of what no device changes, such as the checks of arguments.
func onCPU(t *testing.T) bed { return bedOn(t, computetest.Open(t, compute.Select("cpu"))) }

// each runs a test on every device and in checked mode. A processor runs it again with a GPU's kernels.
func each(t *testing.T, test func(b bed)) {
	t.Helper()
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		if info := dev.Info(); info.Backend == "vk" && info.Type == compute.CPU && os.Getenv("TANDEM_DEVICE") == "" {
			t.Skip("set TANDEM_DEVICE=vk, as make test-vk does")
		}
		b := bedOn(t, dev)
		b.sub("own shapes", test)
		if info := dev.Info(); info.Type == compute.CPU {
			b.sub("GPU shapes", func(b bed) {
				info.Type = compute.DiscreteGPU
				b.replan(func(p *job.Plan) { *p = job.PlanFor(info) })
				test(b)
			})
		}
	})
}

// sub runs a subtest.
func (b bed) sub(name string, test func(b bed)) {
	b.Run(name, func(t *testing.T) { test(bed{t, b.Rand, b.dev}) })
}

// replan changes the device's plan until the test ends.
func (b bed) replan(change func(*job.Plan)) {
	l := job.LibraryOf(b.dev)
	usual := l.Plan
	change(&l.Plan)
	b.Cleanup(func() { l.Plan = usual })
}

// shortBindings has the operations cut their work into pieces of about 33 KB until the test ends.
func (b bed) shortBindings() { b.replan(func(p *job.Plan) { p.Most = job.Grain + 64 }) }

// checked reports whether the device is in checked mode, which finds races and is slow.
func (b bed) checked() bool { return strings.Contains(b.Name(), ":check") }

// slow reports whether to keep to a few kernels, as the device is a software driver that takes long to compile each.
func (b bed) slow() bool {
	return !full && b.dev.Info().Type == compute.CPU && !b.dev.Info().Interprets
}

// large reports whether to use the sizes at which races show on a GPU.
func (b bed) large() bool { return full && b.dev.Info().Type != compute.CPU }

// rounds returns how many random cases to try, of the usual number on the CPU device.
func (b bed) rounds(usual int) int {
	switch {
	case full:
		return 4 * usual
	case b.slow():
		return 1
	case b.checked() || testing.Short() || runtime.GOOS == "js":
		return ceilDiv(usual, 4)
	}
	return usual
}

func (b bed) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// refused checks an error's kind, and that it has each of the words.
func (b bed) refused(err, kind error, words ...string) {
	b.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		b.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

// shape returns a random one with so many axes, and up to about most elements. Lengths of 1, primes and multiples of 4 are common.
func (b bed) shape(rank, most int) []int {
	return b.shapeOf(rank, choose(b.large() && job.LibraryOf(b.dev).Plan.Most > 2*job.Grain, 512*most, most))
}

// shapeOf is shape, with no more elements on a GPU.
func (b bed) shapeOf(rank, most int) []int {
	shape := make([]int, rank)
	for left, axis := range b.Perm(rank) {
		length := int(math.Pow(float64(most), choose(left == rank-1, 0.7+0.3*b.Float64(), b.Float64())))
		shape[axis] = max(choose(b.IntN(3) == 0, length&^3, length), 1)
		most = max(most/shape[axis], 1)
	}
	return shape
}

// everywhere yields the row-major index and the coordinates of each element of a shape.
func everywhere(shape []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		at := make([]int, len(shape))
		for i := 0; i < product(shape) && yield(i, at); i++ {
			for axis := len(shape) - 1; axis >= 0; axis-- {
				if at[axis]++; at[axis] < shape[axis] {
					break
				}
				at[axis] = 0
			}
		}
	}
}

// indexIn returns the row-major index of the element of a shape that is broadcast to some coordinates.
func indexIn(shape, at []int) (index int) {
	for axis, length := range shape {
		index = index*length + at[len(at)-len(shape)+axis]%length
	}
	return index
}

func generate[T any](n int, element func(i int) T) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = element(i)
	}
	return data
}

// number returns any element's value. Integers past 2⁵³ are rounded.
func number[T Element](x T) complex128 {
	if h, ok := any(x).(compute.Half); ok {
		return complex(float64(h.Float32()), 0)
	}
	v := reflect.ValueOf(x)
	if v.CanComplex() {
		return v.Complex()
	}
	return complex(v.Convert(reflect.TypeFor[float64]()).Float(), 0)
}

// elementOf is the reverse of number.
func elementOf[T Element](x complex128) (element T) {
	switch p := any(&element).(type) {
	case *compute.Half:
		*p = compute.ToHalf(float32(real(x)))
	case *complex64:
		*p = complex64(x)
	default:
		element = reflect.ValueOf(real(x)).Convert(reflect.TypeFor[T]()).Interface().(T)
	}
	return element
}

// small returns whole numbers from -8 to 8, or if unsigned from 0, whose sums and products are exact in any order.
func small[T Element](b bed, n int) []T {
	low := choose(kindOf[T]().scalar.IsUnsigned(), 0, -8)
	return generate(n, func(int) T { return elementOf[T](complex(float64(low+b.IntN(9-low)), float64(b.IntN(17)-8))) })
}

// normal returns normally distributed elements.
func normal[T Float | complex64](b bed, n int) []T {
	return generate(n, func(int) T { return elementOf[T](complex(b.NormFloat64(), b.NormFloat64())) })
}

// A sample is an array under test, with what plain Go knows of it.
type sample[T Element] struct {
	*Array[T]
	data   []T // what it was made with, in row-major order
	shape  []int
	buffer *compute.Buffer[T]
	places []int // of its elements in the buffer, whose others are all 99
}

// plain returns a contiguous array of data. With no data its elements are 99.
func plain[T Element](b bed, data []T, shape ...int) sample[T] {
	b.Helper()
	return laidOut(b, data, shape, false)
}

// strided is plain in a random layout: its axes may be in any order, reversed or stepped, and it starts anywhere.
func strided[T Element](b bed, data []T, shape ...int) sample[T] {
	b.Helper()
	return laidOut(b, data, shape, b.IntN(4) > 0)
}

func laidOut[T Element](b bed, data []T, shape []int, random bool) sample[T] {
	b.Helper()
	rank := len(shape)
	order, steps, margins, outer := upTo(rank), slices.Repeat([]int{1}, rank), make([]int, rank), make([]int, rank)
	if random && b.IntN(2) == 0 {
		order = b.Perm(rank)
	}
	for axis, length := range shape { // it is axis order[axis] of the buffer
		if random {
			steps[axis], margins[axis] = []int{1, 1, 1, -1, 2, -2}[b.IntN(6)], []int{0, 0, 1, 4}[b.IntN(4)]
		}
		outer[order[axis]] = margins[axis] + length*abs(steps[axis])
	}
	before := choose(random, b.IntN(3), 0)
	whole := slices.Repeat([]T{elementOf[T](99)}, before+product(outer))
	if data == nil {
		data = slices.Clone(whole[:product(shape)])
	}
	s, there := sample[T]{data: data, shape: shape}, make([]int, rank)
	for i, at := range everywhere(shape) {
		for axis, step := range steps {
			there[order[axis]] = at[axis]*step + choose(step > 0, margins[axis], outer[order[axis]]-1)
		}
		s.places = append(s.places, before+indexIn(outer, there))
		whole[s.places[i]] = data[i]
	}
	var err error
	s.buffer, err = compute.Upload(b.dev, whole)
	b.ok(err)
	b.Cleanup(func() { b.ok(s.buffer.Close()) })
	inner, err := s.buffer.View(before, len(whole))
	b.ok(err)
	s.Array, err = From(inner)
	b.ok(err)
	s.Array = s.Reshape(outer...).Transpose(order...)
	for axis, step := range steps {
		s.Array = s.Slice(axis, margins[axis], outer[order[axis]]).Step(axis, step)
	}
	b.ok(s.Err())
	return s
}

// read returns the elements as they are now, by a way that shares no code with the package. It checks that nothing beside them was written.
func (s sample[T]) read(b bed) []T {
	b.Helper()
	whole, err := s.buffer.Download(b.Context())
	b.ok(err)
	data, untouched := make([]T, len(s.places)), elementOf[T](99)
	for i, place := range s.places {
		data[i], whole[place] = whole[place], untouched
	}
	if stray := slices.IndexFunc(whole, func(x T) bool { return x != untouched }); stray >= 0 {
		b.Fatalf("element %d of the buffer, which a view of shape %v with strides %v leaves out, became %v", stray, s.shape, s.Strides(), whole[stray])
	}
	return data
}

// equal compares elements, of which a NaN equals a NaN.
func equal[T Element](b bed, what string, got, want []T) {
	b.Helper()
	if len(got) != len(want) {
		b.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] && (!cmplx.IsNaN(number(got[i])) || !cmplx.IsNaN(number(want[i]))) {
			b.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

// near allows each element an error of tolerance × (its size + floor).
func near[T Element, W float64 | complex128](b bed, what string, got []T, want []W, tolerance, floor float64) {
	b.Helper()
	if len(got) != len(want) {
		b.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	for i := range got {
		x := number(got[i])
		y, ok := any(want[i]).(complex128)
		if !ok {
			y = complex(any(want[i]).(float64), 0)
		}
		if x != y && (!cmplx.IsNaN(x) || !cmplx.IsNaN(y)) && (cmplx.IsInf(y) || !(cmplx.Abs(x-y) <= tolerance*(cmplx.Abs(y)+floor))) {
			b.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}
