package dashboard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/web"
)

// spinSource takes time in proportion to rounds and to its invocations.
const spinSource = `#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { uint data[]; };
uniform uint rounds;
void main() {
    uint x = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; i++) x = (x ^ (x >> 7)) * 2654435761u + i;
    data[gl_GlobalInvocationID.x % 1024u] = x;
}`

func onBackends(b *testing.B, run func(*testing.B, *compute.Device)) {
	for _, backend := range []string{"gl", "wgpu"} {
		b.Run(backend, func(b *testing.B) {
			dev := backends.Open(b, backend)
			b.Log(dev)
			run(b, dev)
		})
	}
}

// spinner runs the spinning kernel.
type spinner struct {
	testing.TB
	dev         *compute.Device
	call        *compute.Call
	invocations int
}

func newSpinner(t testing.TB, dev *compute.Device, rounds int) *spinner {
	kernel := must(dev.Compile(t.Context(), spinSource, compute.Name("spin")))(t)
	data := must(compute.Alloc[uint32](dev, 1024))(t)
	return &spinner{t, dev, must(kernel.Bind(compute.Args{"data": data, "rounds": rounds}))(t), 64}
}

// time returns the wall time of so many runs, to their end.
func (s *spinner) time(runs int) time.Duration {
	began := time.Now()
	for range runs {
		must(0, s.call.Run(s.invocations))(s)
	}
	must(0, s.dev.Wait(s.Context()))(s)
	return time.Since(began)
}

// calibrate grows the launch until a run takes about target, and returns what it takes.
func (s *spinner) calibrate(target time.Duration, runs int) time.Duration {
	for s.time(runs); ; s.invocations += (s.invocations/4 + 63) &^ 63 {
		if each := min(s.time(runs), s.time(runs), s.time(runs)) / time.Duration(runs); each >= target*9/10 {
			return each
		}
	}
}

func median[T float64 | time.Duration](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

// view serves a dashboard and connects as a page does. One that is stalled never reads.
func view(t testing.TB, stalled bool) (leave func()) {
	ctx, stop := context.WithCancel(t.Context())
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.Replace(must(web.Serve(ctx))(t)[len("http"):], "?", "api/live?", 1), nil)
	must(0, err)(t)
	go func() {
		for err := error(nil); !stalled && err == nil; {
			if _, _, err = conn.ReadMessage(); err == nil {
				err = conn.WriteMessage(websocket.TextMessage, []byte("next"))
			}
		}
	}()
	awaitWatching(true)
	return func() {
		stop()
		_, _ = conn.Close(), response.Body.Close()
		awaitWatching(false)
	}
}

func awaitWatching(want bool) {
	for inspect.Watching() != want {
		time.Sleep(time.Millisecond)
	}
}

// BenchmarkViewer compares 100 µs kernels with and without a viewer, in turns.
// "timers" is with no viewer but each run timed: the part that is the driver's.
func BenchmarkViewer(b *testing.B) {
	onBackends(b, func(b *testing.B, dev *compute.Device) {
		s := newSpinner(b, dev, 1000)
		each := s.calibrate(100*time.Microsecond, 200)
		const runs = 4000
		ratios := map[string][]float64{}
		for b.Loop() {
			alone := float64(s.time(runs))
			for name, stalled := range map[string]bool{"watched/alone": false, "stalled/alone": true} {
				leave := view(b, stalled)
				ratios[name] = append(ratios[name], float64(s.time(runs))/alone)
				leave()
			}
			began := time.Now()
			for range runs - 1 {
				must(s.call.Start(compute.Count(s.invocations, 1, 1)))(b)
			}
			s.time(1)
			ratios["timers/alone"] = append(ratios["timers/alone"], float64(time.Since(began))/alone)
		}
		b.ReportMetric(float64(each.Microseconds()), "µs/kernel")
		for name, each := range ratios {
			b.ReportMetric(median(each), name)
		}
	})
}

func snapshot() inspect.Snapshot { return inspect.Devices()[0].Snapshot() }

// BenchmarkReportedTime compares the GPU time that the dashboard shows with the
// wall time of long kernels, and fails if they differ by a tenth.
func BenchmarkReportedTime(b *testing.B) {
	onBackends(b, func(b *testing.B, dev *compute.Device) {
		s := newSpinner(b, dev, 20_000)
		s.calibrate(100*time.Millisecond, 1)
		watcher := inspect.Watch(nil)
		defer watcher.Stop()
		var walls []time.Duration
		var wall, onTimeline time.Duration
		for b.Loop() {
			walls = append(walls, s.time(1))
			wall += walls[len(walls)-1]
		}
		for _, e := range watcher.Next(inspect.MaxQueuedEvents).Events {
			onTimeline += e.GPUTime
		}
		kernel := snapshot().Kernels[0]
		b.ReportMetric(median(walls).Seconds()*1000, "ms/kernel")
		for name, ratio := range map[string]float64{
			"timeline/wall": float64(onTimeline) / float64(wall),
			"total/wall":    float64(kernel.Total) / float64(wall),
			"median/wall":   float64(kernel.Median) / float64(median(walls)),
		} {
			if b.ReportMetric(ratio, name); ratio < 0.9 || ratio > 1.1 {
				b.Errorf("%s is %.3f", name, ratio)
			}
		}
	})
}

// BenchmarkLargestBuffer compares fetching the last page of the largest buffer
// with fetching the only page of a small one.
func BenchmarkLargestBuffer(b *testing.B) {
	onBackends(b, func(b *testing.B, dev *compute.Device) {
		const page = 50
		rows := strings.Replace(must(web.Serve(b.Context()))(b), "?", "api/rows?", 1)
		largest := int(dev.Info().Limits.BufferBytes / 4)
		small := must(compute.Alloc[uint32](dev, page))(b)
		large, err := compute.Alloc[uint32](dev, largest)
		for errors.Is(err, compute.ErrOutOfMemory) {
			largest /= 2
			large, err = compute.Alloc[uint32](dev, largest)
		}
		must(0, errors.Join(err, small.Write(page-1, []uint32{42}), large.Write(largest-1, []uint32{42})))(b)
		state := snapshot()
		times := make([][]time.Duration, 2)
		for b.Loop() {
			for i, resource := range state.Resources {
				began := time.Now()
				response := must(http.Get(fmt.Sprintf("%s&device=%d&id=%d&start=%d&count=%d", rows, state.ID, resource.ID, resource.Size/4-page, page)))(b)
				if body, _ := io.ReadAll(response.Body); response.Body.Close() != nil || !strings.Contains(string(body), `["42"]]`) {
					b.Fatalf("the page is %s", body)
				}
				times[i] = append(times[i], time.Since(began))
			}
		}
		b.ReportMetric(float64(large.Len()>>18), "MiB")
		b.ReportMetric(float64(median(times[1]))/float64(median(times[0])), "largest/small")
		runtime.KeepAlive(small)
	})
}

// flood runs tiny kernels at up to 100,000 a second, and returns how many.
func flood(ctx context.Context, s *spinner, length time.Duration) (runs int) {
	const burst, period = 1000, 10 * time.Microsecond
	for began := time.Now(); time.Since(began) < length && ctx.Err() == nil; runs += burst {
		time.Sleep(time.Until(began.Add(time.Duration(runs) * period)))
		for range burst {
			must(0, s.call.Run(1))(s)
		}
	}
	must(0, s.dev.Wait(ctx))(s)
	return runs
}

// checkFloodTotals checks that the page accounts for every run, and for so many waits.
func checkFloodTotals(p page, runs, waits int) {
	p.Helper()
	p.press("4")
	p.shows("#dropped", `^[1-9][\d,]* dropped$`)
	sum := `["kept", "dropped"].flatMap((id) => document.getElementById(id).innerText.replaceAll(/(\d),(?=\d)/g, "$1").match(/\d+/g)).reduce((a, b) => a + Number(b), 0)`
	p.expect(sum, exactly("%d", runs+waits))
	p.press("3")
	p.expect(property(fact("Runs"), `innerText.replaceAll(",", "")`), exactly("%d", runs))
	p.expect(property(".details", `innerText.replaceAll(",", "")`), fmt.Sprintf("The times are of the %d runs", runs))
}

func TestFloodKeepsTotalsExact(t *testing.T) {
	s := newSpinner(t, backends.Open(t, "cpu"), 0)
	p := openPage(t, newBrowser(t), must(web.Serve(t.Context()))(t)+"#/timeline")
	awaitWatching(true)
	// A slow machine may not outrun the page by runs alone, so a burst comes first.
	const burst = 100_000
	inspect.Publish(burst, func(int) inspect.Event { return inspect.Event{Kind: inspect.KindWait} })
	checkFloodTotals(p, flood(t.Context(), s, time.Second), burst+1)
}

// busyTime returns the CPU time that the page's main thread has used since its first call.
func busyTime(p page) (seconds float64) {
	p.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, _ = cdp.Call(ctx, t, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}) // refused the second time
		result, err := cdp.Call(ctx, t, performance.GetMetrics, cdp.Empty{})
		for _, m := range result.Metrics {
			if m.Name == "TaskDuration" {
				seconds = m.Value
			}
		}
		return err
	}))
	return seconds
}

// BenchmarkFlood keeps the timeline open through 100,000 events a second. It
// reports how the program's heap grows from the first round to the last, and
// how long the page takes to answer a key.
func BenchmarkFlood(b *testing.B) {
	s := newSpinner(b, backends.Open(b, "cpu"), 0)
	p := openPage(b, chromiumtest.Tab(b), must(web.Serve(b.Context()))(b)+"#/timeline")
	awaitWatching(true)
	p.eval(`window.delays = [], setInterval(() => {
		const due = performance.now();
		setTimeout(() => {
			dispatchEvent(new KeyboardEvent("keydown", {key: delays.length % 2 ? "w" : "s"}));
			requestAnimationFrame(() => delays.push(performance.now() - due));
		});
	}, 230)`)
	runs, rounds, busy := 0, 0, busyTime(p)
	var heaps []float64
	for b.Loop() {
		runs, rounds = runs+flood(b.Context(), s, 10*time.Second), rounds+1
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		heaps = append(heaps, float64(memory.HeapAlloc)/(1<<20))
	}
	b.ReportMetric(float64(runs)/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric(100*(busyTime(p)-busy)/b.Elapsed().Seconds(), "%page-busy")
	b.ReportMetric(heaps[0], "MiB-first")
	b.ReportMetric(heaps[len(heaps)-1], "MiB-last")
	for name, script := range map[string]string{
		"ms-key-median": "delays.sort((a, b) => a - b)[delays.length >> 1]",
		"ms-key-worst":  "Math.max(...delays)",
		"MiB-page":      "performance.memory.usedJSHeapSize / 2 ** 20",
	} {
		b.ReportMetric(must(strconv.ParseFloat(p.eval(script), 64))(b), name)
	}
	checkFloodTotals(p, runs, rounds)
}
