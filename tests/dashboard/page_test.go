package dashboard

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	devtools "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
)

// patience bounds the wait for anything that the page should soon show.
const patience = 30 * time.Second

// newBrowser starts a browser that paints its pages on the CPU, which is much cheaper than
// on a software GPU. WebGPU is as it was.
func newBrowser(t *testing.T) context.Context {
	t.Setenv("TANDEM_BROWSER_FLAGS", "--disable-gpu-compositing "+os.Getenv("TANDEM_BROWSER_FLAGS"))
	return chromiumtest.Tab(t)
}

// page is a browser tab that shows the dashboard.
type page struct {
	testing.TB
	tab   context.Context
	close func()
}

// watchForFaults makes a script's exception, or anything that the content
// security policy blocks, show in window.faults.
const watchForFaults = `window.faults = [],
	addEventListener("error", (e) => faults.push(e.error?.stack ?? e.message)),
	addEventListener("unhandledrejection", (e) => faults.push(String(e.reason?.stack ?? e.reason))),
	addEventListener("securitypolicyviolation", (e) => faults.push("blocked " + e.blockedURI))`

// openPage shows url in a new tab of browser, which closes with the test.
func openPage(t testing.TB, browser context.Context, url string) page {
	t.Helper()
	tab, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	p := page{t, tab, closeTab}
	p.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	// Or else Chromium sends the test a copy of every frame of the page's socket.
	must(chromedp.Call(tab, network.Disable, cdp.Empty{}))(t)
	p.ready()
	return p
}

// ready waits until a page that has just loaded has drawn itself.
func (p page) ready() {
	p.Helper()
	p.eval(watchForFaults)
	p.shows("header", ".")
}

func (p page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.tab, actions...); err != nil {
		p.Fatal(err)
	}
}

// eval returns a script's value as text, once that is no longer a promise.
func (p page) eval(script string) string {
	p.Helper()
	text, err := chromedp.Run(p.tab, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return text
}

// quote makes a string of printable text for JavaScript or CSS.
func quote(text string) string { return strconv.Quote(text) }

// expect waits until a script's value matches a pattern, and returns the submatches.
func (p page) expect(script, pattern string) []string {
	p.Helper()
	want := regexp.MustCompile(pattern)
	var got, faults string
	// Each look makes the page lay itself out, so they grow rarer during a long wait.
	for began := time.Now(); time.Since(began) < patience && faults == ""; time.Sleep(25*time.Millisecond + time.Since(began)/8) {
		faults, got, _ = strings.Cut(p.eval(`(window.faults ?? []).join("\n") + "\0" + String(await (`+script+`))`), "\x00")
		if match := want.FindStringSubmatch(got); match != nil && faults == "" {
			return match
		}
	}
	p.Fatalf("%s\n is %.2000q,\n want a match of %s\n%s\nThe page says: %.1000q", script, got, pattern, faults, p.eval("document.body.innerText"))
	return nil
}

// shows waits until the text of the elements that a selector finds matches a
// pattern. Each element is a line, and its cells or words are one space apart.
func (p page) shows(selector, pattern string) []string {
	p.Helper()
	return p.expect(fmt.Sprintf(`[...document.querySelectorAll(%s)].map((e) => e.innerText.trim().replace(/\s+/g, " ")).join("\n")`, quote(selector)), pattern)
}

func exactly(format string, args ...any) string {
	return "^" + regexp.QuoteMeta(fmt.Sprintf(format, args...)) + "$"
}

// property is a script for a property of the first element that a selector finds.
func property(selector, name string) string {
	return fmt.Sprintf("document.querySelector(%s)?.%s", quote(selector), name)
}

// click clicks an element once there is one, and waits for the page to be drawn again.
func (p page) click(selector string) {
	p.Helper()
	p.expect(fmt.Sprintf(`((e) => e && (e.click(), true))(document.querySelector(%s))`, quote(selector)), "true")
	p.settle()
}

// pointAt moves the mouse to a place on an element, given as shares of its width and height, and returns that place.
func (p page) pointAt(selector string, across, down float64) (x, y float64) {
	p.Helper()
	place := p.expect(fmt.Sprintf(`((box) => box && [box.x + %v * box.width, box.y + %v * box.height])(%s)`, across, down, property(selector, "getBoundingClientRect()")), `^([\d.]+),([\d.]+)$`)
	x, y = must(strconv.ParseFloat(place[1], 64))(p), must(strconv.ParseFloat(place[2], 64))(p)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	p.settle()
	return x, y
}

func (p page) clickAt(selector string, across, down float64) {
	p.Helper()
	p.do(chromedp.MouseClickXY(p.pointAt(selector, across, down)))
	p.settle()
}

// front shows the tab, as one behind another is not drawn.
func (p page) front() {
	p.Helper()
	must(chromedp.Call(p.tab, devtools.BringToFront, cdp.Empty{}))(p)
}

func (p page) press(keys string) {
	p.Helper()
	for _, key := range keys {
		p.do(chromedp.KeyEvent(string(key)))
		p.settle()
	}
}

func (p page) settle() {
	p.Helper()
	p.eval(`new Promise((done) => setTimeout(() => requestAnimationFrame(done)))`)
}

// set gives a field or a menu a value.
func (p page) set(name string, value any) {
	p.Helper()
	p.expect(fmt.Sprintf(`((e) => e && (e.value = %s, e.dispatchEvent(new Event("change"))))(document.querySelector("[name=%s]"))`, quote(fmt.Sprint(value)), name), "true")
	p.settle()
}

// choose opens a view by its key, and an item of its list.
func (p page) choose(key, item string) {
	p.Helper()
	p.press(key)
	p.click(fmt.Sprintf("[data-item=%s]", quote(item)))
	p.shows(".details h2:first-of-type", "(?m)"+exactly("%s", item))
}

// fetch returns what is at the address that a script gives, as the page gets it.
func (p page) fetch(address string) []byte {
	p.Helper()
	data, err := base64.StdEncoding.DecodeString(p.eval(fmt.Sprintf(`btoa(Array.from(await (await fetch(%s)).bytes(), (b) => String.fromCharCode(b)).join(""))`, address)))
	if err != nil {
		p.Fatal(err)
	}
	return data
}

// pixel is a script for the colour of the picture or heat map at a place.
func pixel(x, y int) string {
	return property(".raster", fmt.Sprintf(`getContext("2d").getImageData(%d, %d, 1, 1).data`, x, y))
}

// screenshot saves the page in both themes, and as on a phone, if TANDEM_SCREENSHOTS names a folder.
func (p page) screenshot(name string) {
	p.Helper()
	folder := os.Getenv("TANDEM_SCREENSHOTS")
	if folder == "" {
		return
	}
	save := func(look string) {
		file := strings.ReplaceAll(p.Name(), "/", "-") + "-" + name + "-" + look + ".png"
		must(0, os.WriteFile(filepath.Join(folder, file), must(chromedp.Run(p.tab, chromedp.CaptureScreenshot()))(p), 0o600))(p)
	}
	for range 2 {
		save(p.eval("document.documentElement.dataset.theme"))
		p.press("t")
	}
	p.do(chromedp.EmulateViewport(390, 1400))
	p.settle()
	save("phone")
	p.do(chromedp.EmulateViewport(1280, 800))
	p.settle()
}
