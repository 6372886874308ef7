package window

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/window/internal/paint"
)

// Pointer is the place of the mouse, pen or first finger. While a button is held it may lie outside the window.
type Pointer struct {
	// X and Y are in real pixels from the top left.
	X, Y float64
	// At is the same place in what was drawn last: in the texels or cells of an image or
	// grid, or in the coordinates of points. It suits a vec2 uniform.
	At [2]float32
}

// EventKind says what happened.
type EventKind uint8

// The kinds of event. A key that is held does not repeat. Keys and buttons are released when the window
// loses the focus. Resize comes with the first frame too, and the frame has the new size.
const (
	Press EventKind = iota + 1
	Release
	Move
	Scroll
	Resize
)

// String returns the name of the constant.
func (k EventKind) String() string {
	if k < Press || k > Resize {
		return "EventKind(" + strconv.Itoa(int(k)) + ")"
	}
	return [...]string{"Press", "Release", "Move", "Scroll", "Resize"}[k-Press]
}

// Event is something that the user did.
type Event struct {
	Kind EventKind
	// Key is the key or button of a Press or Release.
	Key Key
	// Pointer is where the pointer was at the time.
	Pointer Pointer
	// Scroll is how far a Scroll went to the right and down, in notches of a wheel.
	Scroll [2]float64
}

// Key names a key or a button. A key goes by its place, whatever the layout, and is named as on a US keyboard:
// "a" to "z", "0" to "9", "f1" to "f12", a sign such as "-" or "/", or one of the constants.
type Key string

// The buttons, and the keys that have a word for a name. A touch is MouseLeft.
const (
	MouseLeft   Key = "mouse-left"
	MouseMiddle Key = "mouse-middle"
	MouseRight  Key = "mouse-right"

	Space     Key = "space"
	Enter     Key = "enter"
	Escape    Key = "escape"
	Tab       Key = "tab"
	Backspace Key = "backspace"
	Delete    Key = "delete"
	Insert    Key = "insert"
	Home      Key = "home"
	End       Key = "end"
	PageUp    Key = "page-up"
	PageDown  Key = "page-down"
	Left      Key = "left"
	Right     Key = "right"
	Up        Key = "up"
	Down      Key = "down"
	Shift     Key = "shift"
	Control   Key = "control"
	Alt       Key = "alt"
	Meta      Key = "meta"
)

// A place is a key or button, with GLFW's number and the DOM's code for it. Two places may share a name.
type place struct {
	key  Key
	glfw int
	dom  string
}

var places = func() []place {
	list := []place{
		{MouseLeft, 0, "Button0"}, {MouseRight, 1, "Button1"}, {MouseMiddle, 2, "Button2"}, // in the order of MouseEvent.buttons
		{Space, 32, "Space"}, {Escape, 256, "Escape"}, {Enter, 257, "Enter"}, {Enter, 335, "NumpadEnter"}, {Tab, 258, "Tab"},
		{Backspace, 259, "Backspace"}, {Insert, 260, "Insert"}, {Delete, 261, "Delete"},
		{Right, 262, "ArrowRight"}, {Left, 263, "ArrowLeft"}, {Down, 264, "ArrowDown"}, {Up, 265, "ArrowUp"},
		{PageUp, 266, "PageUp"}, {PageDown, 267, "PageDown"}, {Home, 268, "Home"}, {End, 269, "End"},
		{Shift, 340, "ShiftLeft"}, {Control, 341, "ControlLeft"}, {Alt, 342, "AltLeft"}, {Meta, 343, "MetaLeft"},
		{Shift, 344, "ShiftRight"}, {Control, 345, "ControlRight"}, {Alt, 346, "AltRight"}, {Meta, 347, "MetaRight"},
	}
	// GLFW numbers these by their ASCII codes.
	const signs = "',-./;=[\\]`"
	for i, dom := range strings.Fields("Quote Comma Minus Period Slash Semicolon Equal BracketLeft Backslash BracketRight Backquote") {
		list = append(list, place{Key(signs[i]), int(signs[i]), dom})
	}
	for c := 'A'; c <= 'Z'; c++ {
		list = append(list, place{Key(c - 'A' + 'a'), int(c), "Key" + string(c)})
	}
	for c := '0'; c <= '9'; c++ {
		list = append(list, place{Key(c), int(c), "Digit" + string(c)}, place{Key(c), 320 + int(c-'0'), "Numpad" + string(c)})
	}
	for n := 1; n <= 12; n++ {
		list = append(list, place{Key("f" + strconv.Itoa(n)), 289 + n, "F" + strconv.Itoa(n)})
	}
	return list
}()

func (k Key) exists() bool {
	return slices.ContainsFunc(places, func(p place) bool { return p.key == k })
}

// input gathers events for the next frame. It needs no lock: GLFW calls back on
// the window's goroutine, and a page has one thread.
type input struct {
	x, y   float64
	view   paint.View // of the last drawing
	down   []place
	events []Event
}

func newInput() *input { return &input{view: paint.View{Zoom: [2]float64{1, 1}}} }

// maxEvents bounds what gathers while no frame is drawn. The oldest make room.
const maxEvents = 1024

func (in *input) pointer() Pointer { return Pointer{in.x, in.y, in.view.At(in.x, in.y)} }

func (in *input) add(e Event) {
	if len(in.events) == maxEvents {
		in.events = in.events[1:]
	}
	e.Pointer = in.pointer()
	in.events = append(in.events, e)
}

func (in *input) move(x, y float64) {
	if x != in.x || y != in.y {
		in.x, in.y = x, y
		in.add(Event{Kind: Move})
	}
}

func (in *input) holds(key Key) bool {
	return slices.ContainsFunc(in.down, func(p place) bool { return p.key == key })
}

// set notes whether the place that matches is down, and reports whether there is one.
func (in *input) set(matches func(place) bool, down bool) bool {
	i := slices.IndexFunc(places, matches)
	if i < 0 {
		return false
	}
	p := places[i]
	was := in.holds(p.key)
	if in.down = slices.DeleteFunc(in.down, matches); down {
		in.down = append(in.down, p)
	}
	if now := in.holds(p.key); now && !was {
		in.add(Event{Kind: Press, Key: p.key})
	} else if was && !now {
		in.add(Event{Kind: Release, Key: p.key})
	}
	return true
}

// take returns the state for a frame, and forgets the events.
func (in *input) take() (pointer Pointer, events []Event, held []Key) {
	for _, p := range in.down {
		held = append(held, p.key)
	}
	events, in.events = in.events, nil
	return in.pointer(), events, held
}
