package dashboard

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/wasm/site"
	"github.com/tandem-gpu/tandem/tests/dashboard/workload"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/web"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// background runs work until the test ends, and fails the test if it fails.
func background(t testing.TB, work func(context.Context) error) {
	done := make(chan error)
	go func() { done <- work(t.Context()) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
}

func startWorkload(t *testing.T, selector string) { start(t, selector, workload.Run) }

func start(t *testing.T, selector string, work func(context.Context, *compute.Device) error) {
	dev := backends.Open(t, selector)
	background(t, func(ctx context.Context) error { return work(ctx, dev) })
}

func TestEveryView(t *testing.T) {
	browser := newBrowser(t)
	for backend, language := range map[string]string{"gl": "GLSL", "wgpu": "WGSL"} {
		t.Run(backend, func(t *testing.T) {
			startWorkload(t, backend)
			checkViews(openPage(t, browser, must(web.Serve(t.Context()))(t)), backend, language)
		})
	}
	t.Run("wasm", func(t *testing.T) {
		// The hub is on another port than the program's page, as `tandem dash` is.
		hub := must(web.Serve(t.Context(), web.Hub()))(t)
		program := buildSite(t, "testdata/inbrowser", hub)
		running := openPage(t, browser, program)
		running.shows("#state", "Running")
		p := openPage(t, browser, hub)
		checkViews(p, "wgpu", "WGSL")

		startWorkload(t, "gl")
		t.Cleanup(must(web.Join(t.Context(), hub+"&name=native"))(t))
		p.shows(".device header small", exactly("inbrowser\nnative"))
		p.screenshot("hub")

		// The program's page remembers its token. At an origin that never had it, the program runs without the hub.
		plain, _, _ := strings.Cut(program, "?")
		for address, link := range map[string]string{plain: hub, strings.Replace(plain, "127.0.0.1", "localhost", 1): ""} {
			running.do(chromedp.Navigate(address))
			running.shows("#state", "Running")
			running.expect(property("#dashboard", "href"), exactly("%s", link))
		}
	})
	t.Run("ended", func(t *testing.T) {
		hub := must(web.Serve(t.Context(), web.Hub()))(t)
		program := buildSite(t, "testdata/brief/main.go", hub)
		p := openPage(t, browser, hub)
		p.shows("#status", "Live")
		openPage(t, browser, program).shows("#state", "Finished")
		p.front()
		p.shows(".device .badge", "ended")
		p.press("4")
		p.shows("#events tbody tr", `^download answer .*\nupload answer .*brief/main\.go:\d+$`)
		p.choose("2", "answer")
		p.shows(".details .note", "The program has ended")
	})
}

func TestNothingIsHiddenOrStale(t *testing.T) {
	browser := newBrowser(t)
	t.Run("native", func(t *testing.T) {
		start(t, "gl", workload.Awkward)
		checkAwkward(openPage(t, browser, must(web.Serve(t.Context()))(t)))
	})
	t.Run("native restarts", func(t *testing.T) {
		startWorkload(t, "cpu")
		h := startHub(t)
		checkRestarts(t, browser, h, func() func() { return must(web.Join(t.Context(), h.url+"&name=native"))(t) })
	})
	t.Run("wasm", func(t *testing.T) {
		h := startHub(t)
		program := buildSite(t, "testdata/inbrowser", h.url)
		run := func(address string) (stop func()) {
			running := openPage(t, browser, address)
			running.shows("#state", "Running")
			return running.close
		}
		stop := run(program + "#awkward")
		p := openPage(t, browser, h.url)
		checkAwkward(p)
		stop()
		p.shows("#status", "Ended")
		p.close()
		checkRestarts(t, browser, h, func() func() { return run(program) })
	})
	t.Run("mock", func(t *testing.T) { checkMockPrograms(t, browser) })
}

// buildSite serves a program as wasm, as `tandem serve` does, and returns its URL.
func buildSite(t *testing.T, pkg, hub string) string {
	program := site.NewServer(site.Program{Package: pkg, Env: map[string]string{"TANDEM_DASH": hub}, Token: "site"})
	built := make(chan error, 1)
	background(t, func(ctx context.Context) error {
		return program.Run(ctx, func() {}, func(err error) {
			select {
			case built <- err:
			default:
			}
		})
	})
	server := httptest.NewServer(program)
	t.Cleanup(server.Close)
	return must(server.URL+"/?token=site", <-built)(t)
}

// timerless stands for a device with no timer, which no driver here is.
type timerless struct {
	inspect.Device
	id inspect.ID
}

func (d timerless) ID() inspect.ID                        { return d.id }
func (d timerless) Code(inspect.ID) (inspect.Code, error) { return inspect.Code{}, nil }

func (d timerless) Snapshot() inspect.Snapshot {
	return inspect.Snapshot{ID: d.id, Name: "timerless", Backend: "mock", Kernels: []inspect.Kernel{{ID: 1, Name: "k", Runs: 1}}}
}

func TestPage(t *testing.T) {
	browser := newBrowser(t)
	t.Run("empty", func(t *testing.T) {
		openPage(t, browser, must(web.Serve(t.Context(), web.Hub()))(t)).shows(".empty", "Waiting for a program.*web.Join")
		p := openPage(t, browser, must(web.Serve(t.Context()))(t))
		for key, want := range map[string]string{"1": "no open device", "2": "No buffers", "3": "No kernels", "4": "No events", "5": "No kernels", "6": "No errors"} {
			p.press(key)
			p.shows(".empty h2", want)
		}
		p.screenshot("empty")
		theme := p.eval("document.documentElement.dataset.theme")
		p.press("t")
		p.do(chromedp.Reload())
		p.expect("document.documentElement.dataset.theme", map[string]string{"light": "dark", "dark": "light"}[theme])
	})
	t.Run("no token", func(t *testing.T) {
		address, _, _ := strings.Cut(must(web.Serve(t.Context()))(t), "?")
		openPage(t, browser, address).shows(".empty", "needs the dashboard's token")
	})
	t.Run("no timer", func(t *testing.T) {
		dev := timerless{id: inspect.NewID()}
		inspect.Register(dev)
		defer inspect.Unregister(dev)
		p := openPage(t, browser, must(web.Serve(t.Context()))(t))
		p.shows(".badge", "no GPU timer")
		inspect.Publish(1, func(int) inspect.Event {
			return inspect.Event{Device: dev.id, Kind: inspect.KindRun, Name: "<b>run</b>", Start: 1e6, End: 5e6}
		})
		p.press("3")
		p.shows(".figures, .details .note", "Median GPU time – .*\nThis device has no GPU timer")
		p.press("4")
		p.shows("#events tbody tr", `^<b>run</b> [\d.]+ s – unknown$`)
		p.press("j")
		p.shows(".note, #event", "has no GPU timer.*\n.*GPU time no GPU timer Call to completion 4 ms")
		p.screenshot("timeline")
	})
	t.Run("array", func(t *testing.T) {
		buffer := must(compute.Alloc[int16](backends.Open(t, "cpu"), 24, compute.Label("cube")))(t)
		defer buffer.Close()
		cube := must(array.From(buffer, 2, 3, 4))(t)
		must(0, array.Map(t.Context(), cube, "-100 * i0 + 10 * i1 + i2", nil))(t)
		p := openPage(t, browser, must(web.Serve(t.Context()))(t))
		p.choose("2", "cube")
		p.shows(fact("Type"), exactly("int16 2×3×4"))
		p.shows(`#rows [data-index="21"]`, exactly("21 [1, 2, 1] -79"))
		p.screenshot("array")
		values, shape, err := datafile.ReadNPY[int16](bytes.NewReader(p.fetch(property(`a[href*="format=npy"]`, "href"))))
		if err != nil || !slices.Equal(shape, []int{2, 3, 4}) || values[21] != -79 {
			t.Errorf("the download is %v of shape %v, %v", values, shape, err)
		}
		p.click(`[data-tab="heat"]`)
		p.expect(property("[name=width]", "value"), exactly("4"))
		must(buffer.Grow(1))(t)
		p.shows(fact("Type"), exactly("int16"))
	})
	t.Run("restart", func(t *testing.T) {
		startWorkload(t, "cpu")
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		address := must(web.Serve(ctx))(t)
		p := openPage(t, browser, address)
		p.choose("2", "particles")
		stop()
		p.shows("#status", "Reconnecting")
		host := must(url.Parse(address))(t).Host

		// Another user's program has the port for a while.
		other := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("token") {
				t.Errorf("the page sent its token to another program: %s", r.URL)
			}
			web.Handler(web.Token("another")).ServeHTTP(w, r)
		}))
		_ = other.Listener.Close()
		other.Listener = must(net.Listen("tcp", host))(t)
		other.Start()
		p.shows(".empty", "another token")
		other.Close()

		must(web.Serve(t.Context(), web.Addr(host)))(t)
		p.shows("#status", "Live")
		p.shows(`[data-index="7"]`, particleRow(7))
	})
}
