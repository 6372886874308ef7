package conformance

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestAnEndedContextMarksWhatItsWorkWouldWrite(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		ended, cancel := context.WithCancel(compute.Cancellable(t.Context()))
		cancel()
		k, from, counts := compile(t, dev, copyShader), upload(t, dev, counting(64)), upload(t, dev, []uint32{1, 1, 1})
		bytes := func(b *compute.Buffer[uint32], at int) *compute.Buffer[byte] {
			return must(must(compute.Reinterpret[byte](b)).View(at, at+9))
		}
		for name, queue := range map[string]func(to *compute.Buffer[uint32]) error{
			"a launch": func(to *compute.Buffer[uint32]) error {
				return k.LaunchContext(ended, compute.Count(64, 1, 1), compute.Args{"from": from, "to": to})
			},
			"an indirect launch": func(to *compute.Buffer[uint32]) error {
				return k.LaunchContext(ended, compute.Indirect(counts), compute.Args{"from": from, "to": to})
			},
			"a copy":        func(to *compute.Buffer[uint32]) error { return to.CopyFrom(ended, from) },
			"a ragged copy": func(to *compute.Buffer[uint32]) error { return bytes(to, 1).CopyFrom(ended, bytes(from, 2)) },
		} {
			to := zeros[uint32](t, dev, 64)
			if err := queue(to); !errors.Is(err, context.Canceled) {
				t.Errorf("%s gave %v", name, err)
			}
			refused(t, errOf(to.Download(t.Context())), compute.ErrRun, "was cancelled", "context canceled")
			check(t, errors.Join(dev.Wait(t.Context()), to.CopyFrom(t.Context(), from)))
			holds(t, to, counting(64))
		}
	})
}

// Each request's read either has every one of its launches, in order, or says that it was cancelled.
func TestRequestsAreCancelledApart(t *testing.T) {
	const requests, launches = 6, 150
	each(t, func(t *testing.T, dev *compute.Device) {
		// The loop gives each launch a status word on a device that ends long loops.
		k := compile(t, dev, `layout(local_size_x = 4) in; buffer Data { uint data[]; }; uniform uint k;
			void main() { for (uint i = 0u; i <= k % 3u; i++) data[gl_GlobalInvocationID.x] = data[gl_GlobalInvocationID.x] * 31u + k; }`)
		var want uint32
		for k := range uint32(launches) {
			for range k%3 + 1 {
				want = want*31 + k
			}
		}
		var group sync.WaitGroup
		for request := range requests {
			data := zeros[uint32](t, dev, 4)
			call, givesUp := must(k.Bind(compute.Args{"data": data})), request%3 == 0
			group.Go(func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				for i := range launches {
					if givesUp && i == launches-10 {
						cancel()
					}
					err := call.Set("k", i)
					if request%3 == 1 && i%2 == 0 {
						err = errors.Join(err, call.Run(4))
					} else {
						err = errors.Join(err, call.LaunchContext(ctx, compute.Count(4, 1, 1)))
					}
					if !errors.Is(err, ctx.Err()) {
						t.Errorf("request %d, launch %d: %v", request, i, err)
					}
				}
				got, err := data.Download(t.Context())
				if !errors.Is(err, ctx.Err()) || err == nil && [4]uint32(got) != [4]uint32{want, want, want, want} {
					t.Errorf("request %d read %v, %v", request, got, err)
				}
			})
		}
		group.Wait()
		check(t, dev.Wait(t.Context()))
	})
}

// BenchmarkCancel queues 200 launches, and ends their context once the tenth has run. It reports how long a read of
// another buffer then takes, in launches. It also reports the time of tiny cancellable launches over that of plain ones.
func BenchmarkCancel(b *testing.B) {
	for _, selector := range backends.Selectors() {
		b.Run(selector, func(b *testing.B) {
			dev := backends.Open(b, selector)
			data, other := zeros[uint32](b, dev, 1<<14), zeros[uint32](b, dev, 1)
			call := must(compile(b, dev, `layout(local_size_x = 64) in; buffer Data { uint data[]; }; uniform uint rounds;
				void main() { uint x = data[gl_GlobalInvocationID.x]; for (uint i = 0u; i < rounds; i++) x = x * x + i; data[gl_GlobalInvocationID.x] = x; }`,
			).Bind(compute.Args{"data": data}))
			queue := func(ctx context.Context, launches, invocations int) {
				for range launches {
					check(b, call.LaunchContext(ctx, compute.Count(invocations, 1, 1)))
				}
			}
			timed := func(ctx context.Context, launches, invocations int) float64 {
				start := time.Now()
				queue(ctx, launches, invocations)
				check(b, dev.Wait(b.Context()))
				return time.Since(start).Seconds() / float64(launches)
			}
			for b.Loop() {
				check(b, errors.Join(data.Fill(0), call.Set("rounds", 1)))
				timed(b.Context(), 10, 64)
				b.ReportMetric(timed(b.Context(), 2000, 64)/timed(context.Background(), 2000, 64), "tiny-cancellable/plain")

				check(b, call.Set("rounds", 4000))
				launch := timed(context.Background(), 5, data.Len())
				ctx, cancel := context.WithCancel(b.Context())
				queue(ctx, 10, data.Len())
				tenth := must(dev.Mark())
				queue(ctx, 190, data.Len())
				check(b, tenth.Wait(ctx))
				cancel()
				start := time.Now()
				holds(b, other, []uint32{0})
				b.ReportMetric(time.Since(start).Seconds()/launch, "launches-waited")
				b.ReportMetric(1000*launch, "ms/launch")
			}
		})
	}
}
