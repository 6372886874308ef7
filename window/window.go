package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

var (
	// ErrNoDisplay says that there is nowhere to open a window, or that the program
	// was built without the means to. The message says what is missing.
	ErrNoDisplay = errors.New("there is no display")
	// ErrDone is what Draw returns once the window is closed. A frame's function
	// returns it to end a Loop.
	ErrDone = errors.New("the window is closed")
)

// A screen is the platform's side of a window.
type screen interface {
	// checkCaller says whether the calling goroutine may use the screen.
	checkCaller() error
	// await waits until it is time for a frame, and gives the input what has happened.
	// It returns ErrDone if the user has closed the window.
	await(ctx context.Context) error
	// size returns the size in pixels, zero while nothing can be seen, and how many of them make a logical one.
	size() (pixels image.Point, scale float64)
	present(ctx context.Context, p *paint.Painter) error
	// format tells whether present takes blue first, and whether it keeps the pixels off the CPU.
	format() (bgra, direct bool)
	setTitle(title string) error
	setSize(size image.Point) error
	hide() error
	close() error
}

// A request is what a screen is opened with.
type request struct {
	title string
	size  image.Point
	input *input
	dev   *compute.Device
	// With ownsDevice the screen may close dev, and put there the same device opened anew with options.
	ownsDevice bool
	options    []compute.OpenOption
}

// framesInFlight lets the device work on one frame while the next is queued. More
// would only make the picture lag behind the input.
const framesInFlight = 2

// Window is a window on the desktop, or a canvas in a page.
type Window struct {
	request
	screen  screen
	painter *paint.Painter

	frames      int
	start, last time.Time
	inFlight    [framesInFlight]*compute.Pending[uint32]
	scale       float64
	fitted      paint.Box // what Points shows when it is given no bounds

	drawing, done, closed bool
}

// Open opens the device that compute.Open would, and a window on it, which appears with
// its first frame. The size is in logical pixels, so a dense display has more real ones.
func Open(ctx context.Context, title string, width, height int, options ...compute.OpenOption) (*Window, error) {
	return open(ctx, request{title: title, size: image.Pt(width, height), ownsDevice: true, options: options})
}

// OpenOn is Open for a device that the program has already, and closes itself. An OpenGL
// device is then shown through the CPU, as its context shares nothing with the window's.
func OpenOn(ctx context.Context, dev *compute.Device, title string, width, height int) (*Window, error) {
	if err := dev.Err(); err != nil {
		return nil, err
	}
	return open(ctx, request{title: title, size: image.Pt(width, height), dev: dev})
}

func open(ctx context.Context, r request) (_ *Window, err error) {
	if err := checkSize(r.size); err != nil {
		return nil, err
	}
	leave, err := enter()
	if err != nil {
		return nil, err
	}
	defer leave()
	if r.ownsDevice {
		if r.dev, err = compute.Open(ctx, r.options...); err != nil {
			return nil, err
		}
	}
	r.input = newInput()
	s, err := openScreen(orBackground(ctx), &r)
	if err != nil {
		return nil, errors.Join(err, r.closeDevice())
	}
	return newWindow(r, s), nil
}

func newWindow(r request, s screen) *Window {
	bgra, _ := s.format()
	return &Window{request: r, screen: s, painter: paint.New(r.dev, bgra)}
}

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

func noDisplay(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNoDisplay, fmt.Sprintf(format, args...))
}

// maxSide is the least that WebGPU allows a texture.
const maxSide = 8192

func checkSize(size image.Point) error {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxSide {
		return bridge.Invalid("a window cannot be %d by %d; give sides from 1 to %d", size.X, size.Y, maxSide)
	}
	return nil
}

func (w *Window) check() error {
	switch {
	case w == nil || w.screen == nil:
		return bridge.Invalid("there is no window; make one with window.Open")
	case w.closed:
		return ErrDone
	}
	return w.screen.checkCaller()
}

// Device returns the device whose images and buffers the window shows.
func (w *Window) Device() *compute.Device {
	if w == nil {
		return nil
	}
	return w.dev
}

// Direct reports whether frames go from the device to the screen with no copy through the CPU.
func (w *Window) Direct() (direct bool) {
	if w != nil && w.screen != nil {
		_, direct = w.screen.format()
	}
	return direct
}

// SetTitle changes the title.
func (w *Window) SetTitle(title string) error {
	if err := w.check(); err != nil {
		return err
	}
	return w.screen.setTitle(title)
}

// SetSize asks for another size, in logical pixels. A Resize event says what was granted.
func (w *Window) SetSize(width, height int) error {
	size := image.Pt(width, height)
	if err := errors.Join(w.check(), checkSize(size)); err != nil {
		return err
	}
	return w.screen.setSize(size)
}

// Hide takes the window off the screen for good, as the user's closing it does. Unlike Close, it leaves the device open.
func (w *Window) Hide() error {
	if err := w.check(); err != nil {
		return err
	}
	w.done = true
	return w.screen.hide()
}

// Loop calls Draw until that fails. It returns nil if the user closed the window or
// frame returned ErrDone. The device stays open, so results can still be read.
func (w *Window) Loop(ctx context.Context, frame func(*Frame) error) error {
	for {
		switch err := w.Draw(ctx, frame); {
		case onlyDone(err):
			return nil
		case err != nil:
			return err
		}
	}
}

// onlyDone reports whether err is ErrDone, with no real failure joined to it.
func onlyDone(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			if !onlyDone(part) {
				return false
			}
		}
	}
	return errors.Is(err, ErrDone)
}

// Draw makes one frame, for a program that has a loop of its own. It waits until the
// display and the device are ready, calls frame on this goroutine, where that may wait
// too, and shows what it drew. If it drew nothing, the last picture stays.
//
// Draw returns frame's error, the failure of queued work that went into a recent picture, why
// ctx or the device has ended, or ErrDone once the window is closed.
func (w *Window) Draw(ctx context.Context, frame func(*Frame) error) error {
	switch err := w.check(); {
	case err != nil:
		return err
	case frame == nil:
		return bridge.Invalid("there is no function to draw the frame")
	case w.drawing:
		return bridge.Invalid("the window is drawing a frame already; return from its function first")
	}
	w.drawing = true
	defer func() { w.drawing = false }()
	f, err := w.begin(orBackground(ctx))
	if err != nil {
		return err
	}
	if err = frame(f); err == nil && w.closed {
		err = ErrDone
	}
	if f.over = true; f.misuse != nil {
		return f.misuse
	}
	if w.closed || err != nil && !onlyDone(err) {
		return err
	}
	if failure := w.finish(f); failure != nil {
		return failure
	}
	return err
}

// begin waits for a frame's turn, and describes it.
func (w *Window) begin(ctx context.Context) (*Frame, error) {
	if w.done {
		return nil, ErrDone
	}
	if err := w.dev.Err(); err != nil {
		return nil, err
	}
	if oldest := &w.inFlight[w.frames%framesInFlight]; *oldest != nil {
		_, err := (*oldest).Wait(ctx)
		if ctx.Err() == nil { // A failure is reported once, so that the program can mend it and draw again.
			*oldest = nil
		}
		if err != nil {
			return nil, err
		}
	}
	if err := w.screen.await(ctx); err != nil {
		if errors.Is(err, ErrDone) { // The program may go on for long before it calls Close.
			return nil, cmp.Or(w.Hide(), err)
		}
		return nil, err
	}
	size, scale := w.screen.size()
	hidden := size.X < 1 || size.Y < 1
	if hidden && w.painter.Pixels == nil {
		size, scale = w.size, 1
	} else if hidden {
		size, scale = w.painter.Size, w.scale
	}
	if size = image.Pt(min(size.X, maxSide), min(size.Y, maxSide)); size != w.painter.Size || scale != w.scale {
		if err := w.painter.Resize(size); err != nil {
			return nil, err
		}
		if err := w.painter.Clear(background); err != nil {
			return nil, err
		}
		w.scale = scale
		w.input.add(Event{Kind: Resize})
	}
	now := time.Now()
	if w.frames == 0 {
		w.start, w.last = now, now
	}
	f := &Frame{
		Index: w.frames, Time: now.Sub(w.start), Delta: now.Sub(w.last), Width: size.X, Height: size.Y, Scale: scale,
		window: w, ctx: ctx, hidden: hidden,
	}
	f.Pointer, f.Events, f.held = w.input.take()
	w.frames, w.last = w.frames+1, now
	return f, nil
}

func (w *Window) finish(f *Frame) error {
	if !f.hidden && !w.done {
		if err := w.screen.present(f.ctx, w.painter); err != nil {
			return err
		}
	}
	// A read of one pixel tells when the frame is done. Unlike an event, it also fails if
	// any work that went into the picture did, which would otherwise be shown as if it were right.
	pixel, err := w.painter.Pixels.View(0, 1)
	if err == nil {
		w.inFlight[(w.frames-1)%framesInFlight], err = pixel.StartRead()
	}
	return err
}

// Picture waits for what has been drawn, and returns a copy of its pixels.
func (w *Window) Picture(ctx context.Context) (*image.RGBA, error) {
	if err := w.check(); err != nil {
		return nil, err
	}
	if w.painter.Pixels == nil {
		return nil, bridge.Invalid("the window has no picture before its first frame")
	}
	return w.painter.Picture(ctx)
}

// Close removes the window, and closes the device if Open opened it. Closing again does nothing.
func (w *Window) Close() error {
	if w == nil || w.closed {
		return nil
	}
	if err := w.check(); err != nil {
		return err
	}
	w.closed = true
	return errors.Join(w.painter.Close(), w.screen.close(), w.closeDevice())
}

func (r *request) closeDevice() error {
	if !r.ownsDevice {
		return nil
	}
	return r.dev.Close()
}
