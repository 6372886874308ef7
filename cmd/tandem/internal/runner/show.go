package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/window"
)

// A Look says how a buffer or image is shown. What is zero is chosen to suit the data.
type Look struct {
	Points, Grid, RGB bool
	Width, Height     int // of a grid
	Colors            window.ColorMap
	Min, Max          float64
	By                string // names what colours the points
	Bounds            window.Bounds
}

// A viewer is the window of a job that shows something. It is on the best device.
type viewer struct {
	job         *Runner
	window      *window.Window
	what, by    *column
	draw        func(*window.Frame) error
	step, drawn int // that the memory is at, and the picture
	title       string
	lastFrame   time.Time

	paused, closed, warned bool
}

// errWindowClosed ends a run that was only being watched.
var errWindowClosed = errors.New("the window is closed")

// openDevice opens the first device with the window, which can then draw from it directly.
func (r *Runner) openDevice(ctx context.Context, options []compute.OpenOption) (*compute.Device, error) {
	if r.Show == nil || r.sessions != nil {
		return compute.Open(ctx, options...)
	}
	r.viewer.close() // An earlier device could not compile the shaders.
	win, err := window.Open(ctx, r.Show.Name, pointsSide, pointsSide, options...)
	if err != nil {
		return nil, err
	}
	r.viewer = &viewer{job: r, window: win}
	return win.Device(), nil
}

func (v *viewer) close() {
	if v != nil {
		_ = v.window.Close() // Every result has been read, or given up.
	}
}

// resolve finds what is shown, before the variables have their sizes.
func (v *viewer) resolve() (err error) {
	if v == nil {
		return nil
	}
	show := v.job.Show
	if v.what, err = v.job.column(show.Ref); err == nil && show.Value.By != "" {
		v.by, err = v.job.column(Ref{Name: show.Value.By, Label: show.Label})
	}
	return err
}

// The sizes of windows, in logical pixels: of one with points, and the range for a grid.
const pointsSide, leastSide, mostWidth, mostHeight = 640, 512, 1280, 800

// prepare chooses the drawing, once the variables have their sizes.
func (v *viewer) prepare() error {
	if v == nil {
		return nil
	}
	look, c := v.job.Show.Value, v.what
	look.Points = look.Points || look.By != "" || look.Bounds != window.Bounds{}
	look.Grid = look.Grid || look.RGB || look.Width > 0
	switch {
	case look.Points && look.Grid:
		return c.mistakef("some of those words are for points and some for a grid; choose one")
	case c.target.Kind.IsBlock():
		return v.prepareBuffer(look)
	case look.Points || look.Width > 0:
		return c.mistakef("%s is an image, which is shown as a grid of its own size", c.Name)
	}
	// A picture is shown as it is, and one channel of measurements through a colour map.
	shape := c.variable.image
	isPicture := shape.Format.Channels > 2 || shape.Format.Encoding == tree.EncodingUnorm
	grid := look.grid(isPicture)
	v.draw = func(f *window.Frame) error {
		whole := v.memory(c).image
		spec := whole.Spec()
		layer, err := whole.Region(0, 0, spec.Depth/2, spec.Width, spec.Height, 1)
		if err != nil {
			return err
		}
		return f.Values(layer, grid)
	}
	return v.fit(shape.Size[0], shape.Size[1])
}

func (look Look) grid(isPicture bool) window.Grid {
	mapped := look.Colors != nil || look.Min != look.Max
	return window.Grid{Width: look.Width, Colors: look.Colors, Min: look.Min, Max: look.Max, RGB: look.RGB || isPicture && !mapped}
}

func (v *viewer) memory(c *column) memory { return v.job.sessions[0].memory[c.variable] }

func (v *viewer) prepareBuffer(look Look) error {
	c := v.what
	n, err := c.locate()
	if err != nil {
		return err
	}
	width := cmp.Or(look.Width, n.width, v.job.launchWidth(n.Count))
	if look.Points || !look.Grid && width == 0 && n.components > 1 {
		return v.preparePoints(look, n)
	}
	if look.Height > 0 && (look.Height > n.Count || width*look.Height != n.Count) {
		return c.mistakef("%s has %d elements, which is not %d by %d; give the width alone to end with a short row", c.Name, n.Count, width, look.Height)
	}
	look.Width = cmp.Or(width, int(math.Ceil(math.Sqrt(float64(n.Count)))), 1)
	grid := look.grid(n.components > 2)
	v.draw = func(f *window.Frame) error {
		data, err := n.in(v.memory(c).buffer)
		if err != nil {
			return err
		}
		return f.Values(data, grid)
	}
	return v.fit(look.Width, max((n.Count+look.Width-1)/look.Width, 1))
}

// launchWidth returns the width of a 2-D launch that has count invocations, or 0.
func (r *Runner) launchWidth(count int) int {
	for _, st := range r.stages {
		size, inGroups := st.Grid.Size()
		for axis, local := range st.kernel.GroupSize() {
			if inGroups {
				size[axis] *= local
			}
		}
		if size[1] > 1 && size[0]*size[1] == count {
			return size[0]
		}
	}
	return 0
}

func (v *viewer) preparePoints(look Look, positions numbers) (err error) {
	if positions.components == 1 {
		// The y is the next number: another member, or in an array of numbers the next element.
		follows := false
		rows := v.what.rows()
		rows.Row.Scalars(rows.Head, func(kind tree.Kind, offset int) {
			follows = follows || kind == positions.kind && offset == positions.Head+kind.Size()
		})
		if positions.Stride == positions.kind.Size() {
			positions.Stride, positions.Count = 2*positions.Stride, positions.Count/2
		} else if !follows {
			return v.what.mistakef("points need an x and a y; name a vector")
		}
		positions.components = 2
	}
	var colours numbers
	switch {
	case v.by == nil && (look.Colors != nil || look.Min != look.Max):
		return v.what.mistakef("say what gives the points their colours, as by:NAME, or ask for a grid")
	case v.by == nil:
	case !v.by.target.Kind.IsBlock():
		return v.by.mistakef("%s is an image; points take their colours from a buffer", v.by.Name)
	default:
		if colours, err = v.by.locate(); err == nil && colours.Count != positions.Count {
			err = v.by.mistakef("there are %d points, and %s has %d elements", positions.Count, v.by.Name, colours.Count)
		}
	}
	v.draw = func(f *window.Frame) error {
		dots := window.Dots{Bounds: look.Bounds, Colors: look.Colors, Min: look.Min, Max: look.Max}
		data, err := positions.in(v.memory(v.what).buffer)
		if err == nil && v.by != nil {
			dots.Values, err = colours.in(v.memory(v.by).buffer)
		}
		if err != nil {
			return err
		}
		return f.Points(data, dots)
	}
	return err
}

// fit sizes the window for a grid: at a whole number of pixels to a cell, unless that is too large.
func (v *viewer) fit(width, height int) error {
	w, h := float64(width), float64(height)
	zoom := min(math.Ceil(leastSide/max(w, h)), mostWidth/w, mostHeight/h)
	if zoom > 1 {
		zoom = math.Floor(zoom)
	}
	const least = 64 // for a grid that is one thin line
	return v.window.SetSize(max(int(w*zoom+0.5), least), max(int(h*zoom+0.5), least))
}

// backdrop is in none of the colour maps, whose darkest dots would vanish on black.
var backdrop = color.RGBA{40, 48, 56, 255}

// frame draws one frame, with the memory's contents if they are fresh, and reports whether the user asks for one step.
func (v *viewer) frame(ctx context.Context, fresh bool) (advance bool, err error) {
	err = v.window.Draw(ctx, func(f *window.Frame) error {
		if f.Pressed(window.Escape) || f.Pressed("q") {
			return window.ErrDone
		}
		for _, e := range f.Events {
			fresh = fresh || e.Kind == window.Resize
			v.paused = v.paused != (e.Kind == window.Press && e.Key == window.Space)
		}
		if advance = f.Pressed(window.Right); !fresh {
			return nil
		}
		v.drawn = v.step
		return errors.Join(f.Clear(backdrop), v.draw(f))
	})
	if v.lastFrame = time.Now(); errors.Is(err, window.ErrDone) {
		v.closed = true
		return false, v.window.Hide()
	}
	return advance, err
}

// label says in the title which step the picture is of.
func (v *viewer) label(waiting bool) error {
	title := v.job.Show.Name
	if v.job.Steps > 1 {
		title += fmt.Sprintf(", step %d of %d", v.drawn, v.job.Steps)
	}
	if waiting {
		title += ", paused"
	}
	if title == v.title {
		return nil
	}
	v.title = title
	return v.window.SetTitle(title)
}

// keepAlive answers the window system while no picture is due. A failure comes back with the next one.
func (v *viewer) keepAlive(ctx context.Context) {
	if v != nil && !v.closed && v.step > 0 && time.Since(v.lastFrame) > noticeable {
		_, _ = v.frame(ctx, false)
		_ = v.label(false)
	}
}

// show draws the state after a step, if that is due. It returns when the next step may
// start: at once, unless the user has paused, or the step is the last.
func (v *viewer) show(ctx context.Context, step int) error {
	if v == nil {
		return nil
	}
	last := step == v.job.Steps
	due := last || step%max(v.job.Every, 1) == 0
	if v.step = step; !due {
		v.keepAlive(ctx)
	}
	for fresh := true; due && !v.closed; fresh = false {
		advance, err := v.frame(ctx, fresh)
		due = last || v.paused && !advance
		if last && !fresh && ctx.Err() != nil { // The work is done, so this is one more way to close the window.
			return errWindowClosed
		}
		if err = cmp.Or(err, v.label(due && !last)); err != nil {
			return err
		}
	}
	if v.closed && !v.hasResults() {
		return errWindowClosed
	}
	if v.closed && !last && !v.warned {
		v.warned = true
		v.job.Warn(errors.New("the window is closed; the run goes on for its results"))
	}
	return nil
}

// hasResults reports whether the run is for more than the window: outputs, or a comparison of devices.
func (v *viewer) hasResults() bool { return len(v.job.outputs) > 0 || len(v.job.sessions) > 1 }
