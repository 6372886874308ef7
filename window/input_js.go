package window

import (
	"slices"
	"strconv"
	"syscall/js"
)

// listeners are callbacks and not canvas.Events, since only a callback can keep the browser from acting on an event too.
type listeners []func()

func (l *listeners) on(target js.Value, handle func(event js.Value), types ...string) {
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	for _, name := range types {
		target.Call("addEventListener", name, listener, map[string]any{"passive": false})
		*l = append(*l, func() { target.Call("removeEventListener", name, listener) })
	}
	*l = append(*l, listener.Release)
}

func (l *listeners) stopListening() {
	for _, undo := range *l {
		undo()
	}
	*l = nil
}

func (p *page) set(code string, down bool) bool {
	return p.input.set(func(p place) bool { return p.dom == code }, down)
}

func (p *page) listen() {
	p.on(p.element, p.onPointer, "pointerdown", "pointermove", "pointerup", "pointercancel")
	p.on(p.element, p.onKey, "keydown", "keyup")
	p.on(p.element, p.onWheel, "wheel")
	p.on(p.element, func(e js.Value) { e.Call("preventDefault") }, "contextmenu")
	p.on(p.element, func(js.Value) {
		for _, held := range slices.Clone(p.input.down) {
			p.set(held.dom, false)
		}
	}, "blur")
}

func (p *page) follow(e js.Value) {
	scale := js.Global().Get("devicePixelRatio").Float()
	p.input.move(e.Get("offsetX").Float()*scale, e.Get("offsetY").Float()*scale)
}

// onPointer goes by the mask of buttons, since a second button comes as a move.
func (p *page) onPointer(e js.Value) {
	if !e.Get("isPrimary").Bool() {
		return
	}
	switch e.Get("type").String() {
	case "pointerdown":
		p.element.Call("focus", map[string]any{"preventScroll": true})
		if e.Get("isTrusted").Bool() { // A script's own event has no pointer to capture.
			p.element.Call("setPointerCapture", e.Get("pointerId"))
		}
		fallthrough
	case "pointermove", "pointerup":
		p.follow(e)
	}
	for bit := range 3 {
		p.set("Button"+strconv.Itoa(bit), e.Get("buttons").Int()>>bit&1 != 0)
	}
}

// onKey keeps keys from scrolling the page, but leaves the browser its shortcuts and the way out by Tab.
func (p *page) onKey(e js.Value) {
	code := e.Get("code").String()
	known := p.set(code, e.Get("type").String() == "keydown")
	if known && code != "Tab" && code[0] != 'F' && !e.Get("ctrlKey").Truthy() && !e.Get("metaKey").Truthy() && !e.Get("altKey").Truthy() {
		e.Call("preventDefault")
	}
}

// onWheel leaves the wheel to the page unless the canvas has the focus.
func (p *page) onWheel(e js.Value) {
	if e.Get("ctrlKey").Bool() || !p.element.Call("matches", ":focus").Bool() {
		return
	}
	e.Call("preventDefault")
	p.follow(e)
	notch := [...]float64{100, 3, 1}[min(e.Get("deltaMode").Int(), 2)] // in pixels, lines and pages
	p.input.add(Event{Kind: Scroll, Scroll: [2]float64{e.Get("deltaX").Float() / notch, e.Get("deltaY").Float() / notch}})
}
