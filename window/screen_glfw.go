//go:build cgo && !egl && !android && !ios

package window

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/window/internal/paint"
	"github.com/tandem-gpu/tandem/window/internal/system"
)

// macOS gives windows to the main thread alone, and only an init can keep the main goroutine there.
func init() {
	if runtime.GOOS == "darwin" {
		runtime.LockOSThread()
	}
}

// GLFW wants all its calls on one thread. That is the caller's, not one of this package,
// since an application that uses GLFW itself has chosen the thread already.
var owner struct {
	sync.Mutex
	thread uintptr
	holds  int // open windows, and those being opened
}

func hold() error {
	runtime.LockOSThread()
	owner.Lock()
	defer owner.Unlock()
	if owner.holds > 0 && owner.thread != system.Thread() {
		runtime.UnlockOSThread()
		return bridge.Invalid("another goroutine has a window open; open all windows on one goroutine")
	}
	owner.thread = system.Thread()
	owner.holds++
	return nil
}

func letGo() {
	owner.Lock()
	defer owner.Unlock()
	owner.holds--
	runtime.UnlockOSThread()
}

// enter starts GLFW on the calling goroutine. It is never terminated, since the application may be using it.
func enter() (leave func(), err error) {
	const remedy = "run the program on a desktop or under xvfb-run, or build it for the browser"
	// Asking first spares the line that GLFW logs when there is no display.
	if displayVariable != "" && os.Getenv(displayVariable) == "" {
		return nil, noDisplay("%s is not set; %s", displayVariable, remedy)
	}
	if err := hold(); err != nil {
		return nil, err
	}
	if !system.MayOpenWindows() {
		letGo()
		return nil, bridge.Invalid("macOS allows windows only on the main thread; call window.Open from main, and not from another goroutine")
	}
	err = guard(func() error {
		if err := glfw.Init(); err != nil {
			return err
		}
		glfw.GetTimerFrequency() // Init returns nil when the display does not open; the next call panics.
		return nil
	})
	if err == nil {
		return letGo, nil
	}
	if letGo(); displayVariable != "" {
		return nil, noDisplay("%s is %q, which does not open; %s", displayVariable, os.Getenv(displayVariable), remedy)
	}
	return nil, noDisplay("the desktop does not open (%v)", err)
}

// guard turns GLFW's panics, which are how it reports most failures, into errors.
func guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			failure, ok := p.(*glfw.Error)
			if !ok {
				panic(p)
			}
			err = fmt.Errorf("GLFW: %w", failure)
		}
	}()
	return f()
}

// A presenter puts finished pixels in a GLFW window.
type presenter interface {
	present(ctx context.Context, p *paint.Painter) error
	format() (bgra, direct bool)
	// release comes before the window is destroyed.
	release() error
}

type desktop struct {
	presenter
	window  *glfw.Window
	input   *input
	thread  uintptr
	visible bool
	period  time.Duration // the least between frames
	due     time.Time
}

// openScreen takes the most direct way from the device to the screen that works.
func openScreen(ctx context.Context, r *request) (screen, error) {
	d := &desktop{input: r.input, thread: system.Thread()}
	err := guard(func() (err error) {
		for _, way := range []func(context.Context, *request) (*glfw.Window, presenter, error){openSurface, openShared, openCopying} {
			if d.window, d.presenter, err = way(ctx, r); !errors.Is(err, errors.ErrUnsupported) {
				break
			}
		}
		if err == nil {
			d.listen()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return d, hold()
}

// hiddenWindow makes a window. Hints are global and cannot be read, so it leaves them at their defaults.
func hiddenWindow(r *request, share *glfw.Window, hints map[glfw.Hint]int) (*glfw.Window, error) {
	glfw.DefaultWindowHints()
	defer glfw.DefaultWindowHints()
	glfw.WindowHint(glfw.Visible, glfw.False)
	glfw.WindowHint(glfw.ScaleToMonitor, glfw.True)
	for hint, value := range hints {
		glfw.WindowHint(hint, value)
	}
	window, err := glfw.CreateWindow(r.size.X, r.size.Y, plainTitle(r.title), nil, share)
	if window == nil && err == nil { // after a platform error
		err = errors.New("the window system refused")
	}
	return window, err
}

// plainTitle is a title as C and the window system can take it.
func plainTitle(title string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(title, "\x00", "\uFFFD"), "\uFFFD")
}

func (d *desktop) listen() {
	set := func(code int, action glfw.Action) {
		d.input.set(func(p place) bool { return p.glfw == code }, action != glfw.Release)
	}
	d.window.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
		set(int(key), action)
	})
	d.window.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, _ glfw.ModifierKey) {
		set(int(button), action)
	})
	d.window.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) {
		density := d.density()
		d.input.move(x*density, y*density)
	})
	d.window.SetScrollCallback(func(_ *glfw.Window, left, up float64) {
		d.input.add(Event{Kind: Scroll, Scroll: [2]float64{0 - left, 0 - up}}) // A plain minus would give -0.
	})
	// The display sets the pace where it can. A window that is minimised, or has no vertical
	// sync, would spin, so frames are also held to just above the fastest monitor's rate.
	rate := 60
	for _, monitor := range glfw.GetMonitors() {
		if mode := monitor.GetVideoMode(); mode != nil {
			rate = max(rate, mode.RefreshRate)
		}
	}
	d.period = time.Second / time.Duration(rate+1)
}

// density is the real pixels in one of GLFW's screen coordinates, which are logical ones on macOS and Wayland.
func (d *desktop) density() float64 {
	if displayVariable == "DISPLAY" { // Asking X11 takes two round trips, for each move of the mouse.
		return 1
	}
	pixels, _ := d.window.GetFramebufferSize()
	units, _ := d.window.GetSize()
	if pixels < 1 || units < 1 {
		return 1
	}
	return float64(pixels) / float64(units)
}

func (d *desktop) checkCaller() error {
	if system.Thread() != d.thread {
		return bridge.Invalid("the window belongs to the goroutine that opened it; to stop its Loop from another, cancel the context")
	}
	return nil
}

func (d *desktop) await(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if wait := time.Until(d.due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if d.due = d.due.Add(d.period); d.due.Before(time.Now()) {
		d.due = time.Now()
	}
	return guard(func() error {
		if !d.visible {
			d.window.Show()
			d.visible = true
		}
		if glfw.PollEvents(); d.window.ShouldClose() {
			return ErrDone
		}
		return nil
	})
}

func (d *desktop) size() (pixels image.Point, scale float64) {
	pixels.X, pixels.Y = d.window.GetFramebufferSize()
	x, _ := d.window.GetContentScale()
	return pixels, float64(x)
}

func (d *desktop) present(ctx context.Context, p *paint.Painter) error {
	return guard(func() error { return d.presenter.present(ctx, p) })
}

func (d *desktop) setTitle(title string) error {
	return guard(func() error {
		d.window.SetTitle(plainTitle(title))
		return nil
	})
}

func (d *desktop) setSize(size image.Point) error {
	return guard(func() error {
		_, scale := d.size()
		scale /= d.density()
		d.window.SetSize(max(int(math.Round(float64(size.X)*scale)), 1), max(int(math.Round(float64(size.Y)*scale)), 1))
		return nil
	})
}

func (d *desktop) hide() error {
	return guard(func() error {
		d.window.Hide()
		glfw.PollEvents() // macOS takes the window away only then.
		return nil
	})
}

func (d *desktop) close() error {
	defer letGo()
	return guard(func() error {
		defer d.window.Destroy()
		return d.release()
	})
}
