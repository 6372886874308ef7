package pages

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
)

// TestMain gives the tests a cache of their own, so that the module is built once.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tandem-pages-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.Setenv("TANDEM_CACHE", dir); err != nil {
		panic(err)
	}
	m.Run()
}

type tab struct {
	*testing.T
	ctx context.Context
}

// visit opens a handler's page at path in a new browser, under a policy that forbids eval.
func visit(t *testing.T, handler http.Handler, path string) tab {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'self' 'wasm-unsafe-eval'")
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	b := tab{t, chromiumtest.Tab(t)}
	b.check(chromedp.Do(b.ctx, chromedp.EmulateViewport(1360, 860), chromedp.Navigate(server.URL+path)))
	return b
}

// run is t.Run in the same tab.
func (b tab) run(name string, test func(tab)) {
	b.Run(name, func(t *testing.T) { test(tab{t, b.ctx}) })
}

func (b tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// try gives a script's awaited value as text. Its verbs take args as JSON.
func (b tab) try(script string, args ...any) (string, error) {
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i], _ = json.Marshal(arg) // They are strings, numbers and bytes.
	}
	script = "Promise.resolve(" + fmt.Sprintf(script, quoted...) + ").then(String)"
	return chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
}

func (b tab) eval(script string, args ...any) string {
	b.Helper()
	text, err := b.try(script, args...)
	b.check(err)
	return text
}

// until waits, across reloads, for done to return true.
func (b tab) until(done func() (bool, string)) {
	b.Helper()
	for began := time.Now(); ; time.Sleep(50*time.Millisecond + time.Since(began)/8) {
		ok, state := done()
		if ok {
			return
		}
		if time.Since(began) > time.Minute || b.ctx.Err() != nil {
			failure, _ := b.try(`document.querySelector("#failure")?.innerText`)
			b.screenshot("failed")
			b.Fatalf("%s\nThe page's failure: %s", state, failure)
		}
	}
}

// shows waits until an element is visible and holds the text.
func (b tab) shows(selector, want string) {
	b.Helper()
	b.until(func() (bool, string) {
		got, _ := b.try(`((e) => e?.checkVisibility() ? e.innerText : "")(document.querySelector(%s))`, selector)
		return strings.Contains(got, want), fmt.Sprintf("%s shows %.600q, want %q", selector, got, want)
	})
}

// is waits until a script gives the text.
func (b tab) is(want, script string, args ...any) {
	b.Helper()
	b.until(func() (bool, string) {
		got, err := b.try(script, args...)
		return err == nil && got == want, fmt.Sprintf("%s of %q is %.600q (%v), want %.600q", script, args, got, err, want)
	})
}

// canvas returns the pixels of the page's canvas.
func (b tab) canvas() image.Image {
	b.Helper()
	_, data, _ := strings.Cut(b.eval(`document.querySelector("canvas").toDataURL()`), ",")
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	b.check(err)
	return picture
}

// levels returns a pixel's red, green, blue and alpha, from 0 to 255.
func levels(picture image.Image, x, y int) [4]int {
	r, g, b, a := picture.At(x, y).RGBA()
	return [4]int{int(r >> 8), int(g >> 8), int(b >> 8), int(a >> 8)}
}

// screenshot saves the page, and the playground in both themes, if TANDEM_SCREENSHOTS names a folder.
func (b tab) screenshot(name string) {
	b.Helper()
	dir := os.Getenv("TANDEM_SCREENSHOTS")
	for i := 0; dir != "" && i < 2; i++ {
		theme := b.eval(`(document.querySelector("#theme")?.click(), document.documentElement.dataset.theme ?? "light")`)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.check(err)
		b.check(os.WriteFile(filepath.Join(dir, strings.ReplaceAll(b.Name(), "/", "-")+"-"+name+"-"+theme+".png"), picture, 0o600))
	}
}
