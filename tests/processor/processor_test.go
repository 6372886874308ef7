package processor

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/textbook"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func all() []work { return slices.Concat(smallTextbook(), everyday()) }

// ready returns what runs the plain Go and what runs the kernel on each device, once it has checked that they agree.
func (w *work) ready(t testing.TB, devices ...*compute.Device) []func() {
	random := rand.New(rand.NewPCG(1, 2))
	a, u, want := make([]float32, w.n), make([]uint32, w.n), make([]float32, w.n)
	for i := range a {
		a[i], u[i] = random.Float32(), random.Uint32()
	}
	runs := []func(){func() { w.plain(a, u, want) }}
	runs[0]()
	for _, dev := range devices {
		c := must(compute.Alloc[byte](dev, 4*w.n))
		call := must(must(dev.Compile(t.Context(), w.source())).Bind(compute.Args{"A": must(compute.Upload(dev, a)), "U": must(compute.Upload(dev, u)), "C": c}))
		run := func() {
			must(0, call.RunGroups(w.groups[0], w.groups[1], 1))
			must(0, dev.Wait(t.Context()))
		}
		run()
		for i, word := range slices.Collect(slices.Chunk(must(c.Download(t.Context())), 4)) {
			got := math.Float32frombits(binary.LittleEndian.Uint32(word))
			if !(math.Abs(float64(got)-float64(want[i])) <= 1e-4*math.Abs(float64(want[i]))+w.slack()) {
				t.Fatalf("%s on %s: element %d is %v, and in plain Go %v", w.name, dev.Info().Selector(), i, got, want[i])
			}
		}
		runs = append(runs, run)
	}
	return runs
}

// slack is the error that is allowed beside the relative one, where terms may cancel.
func (w *work) slack() float64 {
	if w.name == "stencil" {
		return 1e-6
	}
	return 0
}

func TestKernelsAgreeWithGo(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, w := range all() {
			w.ready(t, dev)
		}
	})
}

// fastest runs the functions in turn, and returns the least time of each.
func fastest(b *testing.B, runs ...func()) []float64 {
	best := slices.Repeat([]float64{math.Inf(1)}, len(runs))
	for b.Loop() {
		for i, run := range runs {
			start := time.Now()
			run()
			best[i] = min(best[i], float64(time.Since(start)))
		}
	}
	return best
}

// rivals returns the CPU device, and llvmpipe on one thread if it is to be tested.
func rivals(b *testing.B) []*compute.Device {
	b.Setenv("LP_NUM_THREADS", "1")
	devices := []*compute.Device{backends.Open(b, "cpu")}
	if slices.Contains(backends.Selectors(), "gl") {
		devices = append(devices, backends.Open(b, "gl"))
	}
	return devices
}

// oneCore reports the CPU device's time, launch and wait included, over plain Go's and over llvmpipe's. It returns the first.
func oneCore(b *testing.B, ready func(testing.TB, ...*compute.Device) []func(), devices []*compute.Device) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	times := fastest(b, ready(b, devices...)...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[1]/1000, "cpu-µs")
	b.ReportMetric(times[1]/times[0], "cpu/go")
	if len(devices) > 1 {
		b.ReportMetric(times[1]/times[2], "cpu/gl")
	}
	return times[1] / times[0]
}

func BenchmarkOneCore(b *testing.B) {
	devices, logs, count := rivals(b), 0.0, 0
	for _, w := range all() {
		b.Run(w.name, func(b *testing.B) { logs, count = logs+math.Log(oneCore(b, w.ready, devices)), count+1 })
	}
	b.Run("mean", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(math.Exp(logs/float64(count)), "cpu/go")
	})
}

// BenchmarkCores gives how many times as fast as on one core the CPU device is on all, for kernels that are bound by
// arithmetic. Each takes a few tenths of a second on one. Plain Go's figure shows how far the machine's cores are independent.
func BenchmarkCores(b *testing.B) {
	dev, cores := backends.Open(b, "cpu"), runtime.GOMAXPROCS(0)
	speedUp := func(b *testing.B, run func()) {
		defer runtime.GOMAXPROCS(cores)
		on := func(n int) (best time.Duration) {
			runtime.GOMAXPROCS(n)
			best = math.MaxInt64
			for range b.N + 1 { // the first starts the threads
				start := time.Now()
				run()
				best = min(best, time.Since(start))
			}
			return best
		}
		b.ReportMetric(float64(on(1))/float64(on(cores)), "speed-up")
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(cores), "cores")
	}
	for _, w := range []work{fromTextbook("digest", 1<<22), fromTextbook("matmul", 1024), fromTextbook("nbody", 1<<15)} {
		b.Run(w.name, func(b *testing.B) {
			filled := func() *compute.Buffer[float32] { return must(compute.Upload(dev, slices.Repeat([]float32{0.5}, w.n))) }
			words := must(compute.Upload(dev, slices.Repeat([]uint32{7}, w.n)))
			call := must(must(dev.Compile(b.Context(), w.source())).Bind(compute.Args{"A": filled(), "U": words, "C": filled()}))
			speedUp(b, func() {
				must(0, call.RunGroups(w.groups[0], w.groups[1], 1))
				must(0, dev.Wait(b.Context()))
			})
		})
	}
	b.Run("nbody-in-Go", func(b *testing.B) {
		k := textbook.Named("nbody").Sized(1 << 13)
		a, u := k.Inputs()
		speedUp(b, func() { k.Want(a, u) })
	})
}
