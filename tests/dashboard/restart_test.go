package dashboard

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
	"github.com/tandem-gpu/tandem/web"
)

// skipTime puts a page's clock ten minutes on.
const skipTime = "((now) => (performance.now = () => now() + 600_000))(performance.now.bind(performance))"

// hub is a dashboard hub that can be stopped and started again at one address.
type hub struct {
	url  string
	stop context.CancelFunc
}

func startHub(t *testing.T) *hub {
	h := new(hub)
	h.start(t, "127.0.0.1:0")
	return h
}

func (h *hub) start(t *testing.T, addr string) {
	var ctx context.Context
	ctx, h.stop = context.WithCancel(t.Context())
	address, err := web.Serve(ctx, web.Hub(), web.Addr(addr))
	for deadline := time.Now().Add(patience); err != nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		address, err = web.Serve(ctx, web.Hub(), web.Addr(addr)) // the last one frees its port in the background
	}
	h.url = must(address, err)(t)
}

// mockProgram joins a hub, and sends only the updates that a test gives it.
type mockProgram struct {
	testing.TB
	conn *websocket.Conn
}

func joinMock(t testing.TB, hubURL, name, process string) mockProgram {
	address := strings.Replace(strings.Replace(hubURL, "http", "ws", 1), "?", dashlink.JoinPath+"?name="+name+"&"+dashlink.ProcessParameter+"="+process+"&", 1)
	conn, response, err := (&websocket.Dialer{Subprotocols: []string{dashlink.Protocol}}).Dial(address, nil)
	must(0, err)(t)
	t.Cleanup(func() { _, _ = conn.Close(), response.Body.Close() })
	return mockProgram{t, conn}
}

// send sends one device, with a buffer of every id that another program's could have.
func (m mockProgram) send(update inspect.Update) {
	device := inspect.Snapshot{ID: 1, Name: "mock"}
	for id := range min(inspect.NewID()+50, inspect.MaxListed) {
		device.Resources = append(device.Resources, inspect.Resource{ID: id, Label: "particles"})
	}
	update.Now, update.Devices = inspect.Now(), []inspect.Snapshot{device}
	must(0, m.conn.WriteMessage(websocket.BinaryMessage, dashlink.Encode(dashlink.Message{Update: &update})))(m)
}

// checkRestarts restarts a hub, and then its program. run starts workload.Run, and returns what stops it.
func checkRestarts(t *testing.T, browser context.Context, h *hub, run func() (stop func())) {
	stop := run()
	p := openPage(t, browser, h.url)
	p.press("4")
	p.shows("#events tbody tr", "orbit")
	p.click("#events .item")
	p.shows("#event", "Call site")
	event := p.expect("location.hash", ".*event=.*")[0]
	p.choose("2", "particles")
	p.shows(`[data-index="7"]`, particleRow(7))
	p.eval(skipTime)
	p.shows(".age", `^Read 10 min ago\nRead 10 min ago$`)
	p.press("r")
	p.shows(".age", `^Read (just now|\d+ s ago)\nRead (just now|\d+ s ago)$`)

	h.stop()
	p.shows("#status", "Reconnecting")
	p.press("]")
	p.shows(".details .note", "the connection is lost")
	p.screenshot("lost")
	h.start(t, must(url.Parse(h.url))(t).Host)
	other := joinMock(t, h.url, "other", "c") // before the program, which tries once a second
	other.send(inspect.Update{})
	p.shows(`[data-index="57"]`, particleRow(57))
	p.shows(".details .note", "^$")
	must(0, other.conn.Close())(t)

	stop()
	p.shows("#status, .details .note", "^Ended\nThe program has ended")
	defer run()()
	p.front()
	p.shows(".banner, .details .note", `^\w+ has restarted\..*\nThe program has restarted .* “particles”\.$`)
	p.shows(`[data-index="57"]`, particleRow(57))
	p.screenshot("restarted")
	p.click("[name=dismiss]")
	p.shows(".banner", "^$")

	p.eval("location.hash = " + quote(event))
	p.do(chromedp.Reload())
	p.ready()
	p.shows("#events tbody tr", "orbit")
	p.shows("#events [aria-current], .columns .card:last-child p", exactly("The program has restarted, and that event was from an earlier run."))
}

// checkMockPrograms covers what a real program cannot be made to do on cue.
func checkMockPrograms(t *testing.T, browser context.Context) {
	h := startHub(t)
	joinMock(t, h.url, "twin", "a").send(inspect.Update{})
	p := openPage(t, browser, h.url)
	p.choose("2", "particles")
	joinMock(t, h.url, "twin", "b")
	p.shows("select option", "twin\ntwin \\(2\\)")
	p.expect("location.hash", "process=a")

	// After the hub's restart, a program of the same name has the place of the chosen one.
	h.stop()
	p.shows("#status", "Reconnecting")
	h.start(t, must(url.Parse(h.url))(t).Host)
	second := joinMock(t, h.url, "twin", "b")
	second.send(inspect.Update{})
	p.shows(".details h2", exactly("Its program is not here"))

	// The hub keeps eight of these, so a page that opens now has missed two.
	for range 10 {
		event := inspect.Event{Device: 1, Kind: inspect.KindRun, Name: "k", End: 1, Error: strings.Repeat("x", 1<<20-1000)}
		second.send(inspect.Update{Events: []inspect.Event{event}})
	}
	second.send(inspect.Update{Dropped: 5})
	p.press("4")
	p.shows("#dropped", exactly("5 dropped"))
	p.do(chromedp.Reload())
	p.ready()
	p.shows("#kept, #dropped", exactly("8 events kept; 2 older aged out\n5 dropped"))

	p.eval(skipTime)
	p.shows("#status, .banner", `^Stalled\ntwin last answered 10 min ago`)
	p.screenshot("stalled")
	second.send(inspect.Update{})
	p.shows("#status, .banner", exactly("Live"))
}
