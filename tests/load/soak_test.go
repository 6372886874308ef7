package load

import (
	"errors"
	"log"
	"os"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
	"github.com/tandem-gpu/tandem/tests/internal/footprint"
)

const addShader = `#version 450
layout(local_size_x = 4) in;
buffer Data { uint data[]; };
uniform uint amount;
void main() { data[gl_GlobalInvocationID.x] += amount + SALT; }`

// A driver's disk cache would keep its compiler out of the long form, or let it in only
// part of the way through, by what earlier runs left there.
func TestMain(m *testing.M) {
	if os.Getenv("TANDEM_LONG") != "" {
		if err := errors.Join(os.Setenv("MESA_SHADER_CACHE_DISABLE", "true"), os.Setenv("__GL_SHADER_DISK_CACHE", "0")); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// staysFlat does some work to warm up, and then n steps of it. That must leave the
// process no larger, but for what allocators and the Go runtime keep.
func staysFlat(t *testing.T, warm, n int, work func(n int)) {
	t.Helper()
	work(warm)
	before, began := footprint.Measure(t), time.Now()
	t.Logf("at the start: %+v", before)
	after := before
	for quarter := 1; quarter <= 4; quarter++ {
		work(n / 4)
		after = footprint.Measure(t)
		t.Logf("after %d, %.0f s: %+v", quarter*n/4, time.Since(began).Seconds(), after)
	}
	if after.HeapKiB > before.HeapKiB+2<<10 || after.Goroutines > before.Goroutines+2 ||
		after.ResidentKiB > before.ResidentKiB+24<<10 || after.Threads > before.Threads+6 || after.Descriptors > before.Descriptors {
		t.Error("the process grew")
	}
}

func TestSoakRuns(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *compute.Device) {
		buffers := [2]*compute.Buffer[uint32]{expect.Must(compute.Alloc[uint32](dev, 1)), expect.Must(compute.Alloc[uint32](dev, 1))}
		call := expect.Must(expect.Must(dev.Compile(t.Context(), addShader, compute.Define("SALT", "0u"))).Bind(nil))
		var want [2]uint32
		staysFlat(t, amount(5000, 50_000), amount(10_000, 1_000_000), func(n int) {
			for i := range n {
				which := i / 7 % 2
				if i%7 == 0 {
					expect.OK(t, call.Set("data", buffers[which]))
				}
				if err := errors.Join(call.Set("amount", i), call.Run(1)); err != nil {
					t.Fatal(err)
				}
				if want[which] += uint32(i); i%2500 == 2499 {
					expect.Holds(t, buffers[which], want[which:][:1])
				}
			}
		})
	})
}

// live makes and uses a kernel and a buffer, and closes them unless it is to drop them.
func live(t *testing.T, dev *compute.Device, salt uint32, size int, read, drop bool) {
	k := expect.Must(dev.Compile(t.Context(), addShader, compute.Define("SALT", salt)))
	data := expect.Must(compute.Upload(dev, make([]uint32, size)))
	expect.OK(t, k.Run(1, compute.Args{"data": data, "amount": size}))
	if read {
		expect.Holds(t, expect.Must(data.View(0, 1)), []uint32{salt + uint32(size)})
	}
	if !drop {
		expect.OK(t, errors.Join(k.Close(), data.Close()))
	}
}

// Most kernels come from the device's cache. One in a hundred is new text, which
// the driver compiles, and for which the cache, once it is full, frees another.
func TestSoakLifetimes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *compute.Device) {
		salt := uint32(0)
		staysFlat(t, amount(500, 10_000), amount(1000, 100_000), func(n int) {
			for i := range n {
				if i%100 == 0 {
					salt++
				}
				live(t, dev, salt, 1+i%1000, i%50 == 0, i%10 == 3)
			}
			expect.OK(t, dev.Wait(t.Context()))
		})
	})
}

// Each device is closed with work queued, and with a kernel and buffers still open.
// With NVIDIA's Vulkan driver, resident memory takes a hundred opens to settle.
func TestSoakOpens(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			expect.OK(t, backends.Open(t, selector).Close()) // leaves the test out if there is no such device
			staysFlat(t, amount(20, 100), amount(8, 200), func(n int) {
				for range n {
					dev := expect.Must(compute.Open(t.Context(), compute.Select(selector), compute.OnError(func(error) {})))
					live(t, dev, 0, 1<<19, true, true)
					live(t, dev, 0, 1, false, true)
					expect.OK(t, dev.Close())
				}
			})
		})
	}
}
