//go:build linux && cgo && !egl

package window

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/wasm/site"
)

// A page is a program in a tab, on the page that tandem serve gives it.
type page struct {
	*testing.T
	ctx     context.Context
	scale   float64
	x, y    float64 // of the pointer, in the viewport
	buttons int64
	from    string // the output before this text is an earlier window's
}

func visit(t *testing.T, tab context.Context, scale float64, program string, args ...string) scene {
	t.Helper()
	handler, built := site.NewServer(site.Program{Package: program, Args: args}), make(chan error, 2)
	go func() { built <- handler.Run(t.Context(), func() {}, func(err error) { built <- err }) }()
	check(t, <-built)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	p := &page{T: t, ctx: tab, scale: scale}
	t.Cleanup(func() { p.do(chromedp.Navigate("about:blank")) })
	p.do(chromedp.EmulateViewport(int64(400/scale), int64(400/scale), chromedp.EmulateScale(scale)), chromedp.Navigate(server.URL))
	// The page's round corners would hide some pixels, and its header ends within one.
	p.eval(`["#window { border-radius: 0; outline: none }", "header { height: 40px; overflow: hidden }"].map((rule) => document.styleSheets[0].insertRule(rule))`)
	return scene{t, p}
}

func (p *page) eval(script string) string {
	p.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+script+")"))
	check(p.T, err)
	return text
}

func (p *page) output() string {
	_, text, _ := strings.Cut(p.eval(`document.querySelector("#output").textContent`), p.from)
	return p.from + text
}

func (p *page) title() string { return p.eval(`document.title`) }
func (p *page) unfocus()      { p.eval(`document.querySelector("#again").focus()`) }
func (p *page) close()        { p.eval(`document.querySelector("#window").remove()`) }

func (p *page) resize(width, height int) {
	p.eval(fmt.Sprintf(`Object.assign(document.querySelector("#window").style, { width: "%vpx", height: "%vpx" })`, float64(width)/p.scale, float64(height)/p.scale))
}

// box is the canvas's place in the viewport, and zero if there is none.
func (p *page) box() (box struct{ X, Y, Width, Height float64 }) {
	check(p.T, json.Unmarshal([]byte(p.eval(`JSON.stringify(document.querySelector("#window")?.getBoundingClientRect() ?? {})`)), &box))
	return box
}

// picture cuts the canvas out of a screenshot.
func (p *page) picture() image.Image {
	box := p.box()
	if box.Width == 0 {
		return nil
	}
	file, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	check(p.T, err)
	screen, err := png.Decode(bytes.NewReader(file))
	check(p.T, err)
	pixels := func(x float64) int { return int(x*p.scale + 0.5) }
	part := image.NewRGBA(image.Rect(0, 0, pixels(box.Width), pixels(box.Height)))
	draw.Draw(part, part.Rect, screen, image.Pt(pixels(box.X), pixels(box.Y)), draw.Src)
	return part
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	check(p.T, chromedp.Do(p.ctx, actions...))
}

func (p *page) mouse(event input.DispatchMouseEventParams) {
	event.X, event.Y, event.Buttons = p.x, p.y, p.buttons
	_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
	check(p.T, err)
}

func (p *page) move(x, y int) {
	box := p.box()
	p.x, p.y = box.X+float64(x)/p.scale, box.Y+float64(y)/p.scale
	event := input.DispatchMouseEventParams{Type: "mouseMoved"}
	if p.buttons&1 != 0 {
		event.Button = "left"
	}
	p.mouse(event)
}

func (p *page) button(name string, down bool) {
	p.buttons ^= map[string]int64{"left": 1, "right": 2}[name]
	types := map[bool]input.DispatchMouseEventType{true: "mousePressed", false: "mouseReleased"}
	p.mouse(input.DispatchMouseEventParams{Type: types[down], Button: input.MouseButton(name), ClickCount: 1})
}

func (p *page) wheelDown() {
	// The protocol counts real pixels, and needs the deltaX of 0 that the typed call leaves out.
	_, err := chromedp.Call(p.ctx, cdp.Command[map[string]any, struct{}]{Method: input.CommandDispatchMouseEvent},
		map[string]any{"type": "mouseWheel", "x": p.x, "y": p.y, "deltaX": 0, "deltaY": 100 * p.scale})
	check(p.T, err)
}

// key takes X11's name for a key.
func (p *page) key(name string, down bool) {
	code := cmp.Or(map[string]string{"space": "Space", "Left": "ArrowLeft", "slash": "Slash"}[name], "Key"+strings.ToUpper(name))
	types := map[bool]input.DispatchKeyEventType{true: "keyDown", false: "keyUp"}
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: types[down], Code: code})
	check(p.T, err)
}
