package algo

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_vk"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// full asks for sizes at which races show on a GPU, up to the most that it can bind.
var full = os.Getenv("TANDEM_LONG") != ""

// A bed is a device under test, with seeded random numbers.
type bed struct {
	*testing.T
	*rand.Rand
	dev *compute.Device
}

func bedOn(t *testing.T, dev *compute.Device) bed { return bed{t, rand.New(rand.NewPCG(7, 11)), dev} }

// each runs a test on every device, and in checked mode.
func each(t *testing.T, test func(b bed)) {
	t.Helper()
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		if info := dev.Info(); info.Backend == "vk" && info.Type == compute.CPU && os.Getenv("TANDEM_DEVICE") == "" {
			t.Skip("set TANDEM_DEVICE=vk, as make test-vk does")
		}
		bedOn(t, dev).inBothShapes(test)
	})
}

// inBothShapes runs a test, and on a processor runs it again with a GPU's kernels. Where
// those are slow to compile, it leaves them to TestGPUShapesOnSoftwareDrivers.
func (b bed) inBothShapes(test func(b bed)) {
	b.sub("own shapes", test)
	if b.plan().Processor && b.manyForms() {
		b.sub("GPU shapes", func(b bed) {
			b.replanAsGPU()
			test(b)
		})
	}
}

func (b bed) plan() job.Plan { return job.LibraryOf(b.dev).Plan }

// replanAsGPU gives the device the plan of a GPU with its limits, until the test ends.
func (b bed) replanAsGPU() {
	info := b.dev.Info()
	info.Type = compute.DiscreteGPU
	b.replan(func(p *job.Plan) {
		*p = job.PlanFor(info)
		p.Window = 0 // TestScan turns it on
	})
}

// interpreted reports whether the device is the CPU backend, whose checked mode is far slower than the rest.
func (b bed) interpreted() bool { return b.dev.Info().Interprets }

// large reports whether to use full sizes.
func (b bed) large() bool { return full && !b.interpreted() }

// manyForms reports whether to try every form of a kernel. A software driver takes most
// of a second to compile each, so by default it gets a few and the CPU backend gets all.
func (b bed) manyForms() bool { return full || b.interpreted() || b.dev.Info().Type != compute.CPU }

// lengths returns 0, 1, primes, and lengths on both sides of the kernels' tiles.
func (b bed) lengths() []int {
	lengths := []int{0, 1, 2, 3, 257, 8192, 16411}
	if !b.interpreted() {
		lengths = append(lengths, 4095, 4096, 8191, 8193, 100003, 1+b.IntN(1<<16))
	}
	if b.large() {
		lengths = append(lengths, 1<<20, 3_000_017)
	}
	return lengths
}

// few returns a short and a long length, for the second and later forms of a kernel.
func (b bed) few() []int {
	if b.large() {
		return []int{5, 8209, 1_000_003}
	}
	if b.manyForms() {
		return []int{5, 8209}
	}
	return []int{1009}
}

// replan changes the device's plan until the test ends.
func (b bed) replan(change func(*job.Plan)) {
	l := job.LibraryOf(b.dev)
	usual := l.Plan
	change(&l.Plan)
	b.Cleanup(func() { l.Plan = usual })
}

// sub runs a subtest.
func (b bed) sub(name string, test func(b bed)) {
	b.Run(name, func(t *testing.T) { test(bed{t, b.Rand, b.dev}) })
}

// plain runs a test again with the kernels that use no subgroups, if the device has them.
func (b bed) plain(test func(b bed)) {
	if b.plan().Subgroup != 0 && b.manyForms() {
		b.sub("plain", func(b bed) {
			b.replan(func(p *job.Plan) { p.Subgroup = 0 })
			test(b)
		})
	}
}

func (b bed) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func upload[T any](b bed, data []T) *compute.Buffer[T] {
	b.Helper()
	buffer, err := compute.Upload(b.dev, data)
	b.ok(err)
	b.Cleanup(func() { b.ok(buffer.Close()) })
	return buffer
}

// poisoned returns a buffer whose elements show if nothing writes them.
func poisoned[T Number](b bed, n int) *compute.Buffer[T] {
	b.Helper()
	return upload(b, slices.Repeat([]T{fromBits[T](0x7FC0DEAD)}, n))
}

func download[T any](b bed, buffer *compute.Buffer[T]) []T {
	b.Helper()
	data, err := buffer.Download(b.Context())
	b.ok(err)
	return data
}

func part[T any](b bed, buffer *compute.Buffer[T], from, to int) *compute.Buffer[T] {
	b.Helper()
	v, err := buffer.View(from, to)
	b.ok(err)
	return v
}

func generate[T any](n int, element func(i int) T) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = element(i)
	}
	return data
}

func fromBits[T Number](bits uint32) T {
	if _, isFloat := any(T(0)).(float32); isFloat {
		return T(math.Float32frombits(bits))
	}
	return T(bits)
}

func bitsOf[T Number](v T) uint32 {
	if f, isFloat := any(v).(float32); isFloat {
		return math.Float32bits(f)
	}
	return uint32(v)
}

// noise returns elements of any bits.
func noise[T Number](b bed, n int) []T {
	return generate(n, func(int) T { return fromBits[T](b.Uint32()) })
}

// awkward is noise with many repeats of zeros, infinities, NaNs, denormals and the integers' extremes.
func awkward[T Number](b bed, n int) []T {
	special := []uint32{0, 1 << 31, 1, 1<<31 | 1, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00001, math.MaxUint32, math.MaxInt32, 0x3F800000}
	return generate(n, func(int) T {
		return fromBits[T](choose(b.IntN(4) == 0, special[b.IntN(len(special))], b.Uint32()))
	})
}

// small returns whole numbers from -8 to 8, whose float sums and products are exact in any order.
func small(b bed, n int) []float32 {
	return generate(n, func(int) float32 { return float32(b.IntN(17) - 8) })
}

// same compares bits.
func same[T Number](b bed, what string, got, want []T) {
	b.Helper()
	if len(got) != len(want) {
		b.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	for i := range got {
		if (got[i] != want[i] || got[i] == 0) && bitsOf(got[i]) != bitsOf(want[i]) {
			b.Fatalf("%s: element %d of %d is %v (%#x), want %v (%#x)", what, i, len(want), got[i], bitsOf(got[i]), want[i], bitsOf(want[i]))
		}
	}
}

// equal compares values.
func equal[T comparable](b bed, what string, got, want []T) {
	b.Helper()
	if !slices.Equal(got, want) {
		b.Fatalf("%s: %v", what, computetest.Diff(got, want, computetest.Tolerance{}))
	}
}
