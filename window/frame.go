package window

import (
	"cmp"
	"context"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

// Frame is one picture in the making, and the input since the last. It can be drawn on
// until the function that was given it returns. Drawing is queued on the device, and sees
// the work that was queued before it.
type Frame struct {
	// Index counts the frames from 0.
	Index int
	// Time has passed since the first frame, and Delta since the last. A hidden
	// page gets no frames, so Delta can be long.
	Time, Delta time.Duration
	// Width and Height are in real pixels, of which Scale make a logical one.
	Width, Height int
	Scale         float64
	// Pointer is where the mouse, pen or finger is now.
	Pointer Pointer
	// Events have happened since the last frame, in this order.
	Events []Event

	window              *Window
	ctx                 context.Context
	held                []Key
	hidden, begun, over bool
	misuse              error // of a method that returns no error
}

// background is where nothing is drawn.
var background = color.Black

func (f *Frame) check() error {
	switch {
	case f == nil || f.window == nil || f.over:
		return bridge.Invalid("the frame is over; draw inside the function that Loop or Draw calls")
	case f.window.closed:
		return ErrDone
	}
	return nil
}

// begin clears the last picture away for the frame's first drawing.
func (f *Frame) begin() error {
	if f.begun {
		return nil
	}
	return f.Clear(background)
}

// Clear fills the window with a colour. Without it the background is black.
func (f *Frame) Clear(c color.Color) error {
	if err := f.check(); err != nil {
		return err
	}
	if c == nil {
		return bridge.Invalid("there is no colour to clear the window with")
	}
	f.begun = true
	return f.window.painter.Clear(c)
}

// Image draws an image, or a level, region or layer of one, with row 0 at the top.
// Floats from 0 to 1, and integers from 0 to 255, run from black to full intensity, as sRGB
// values. One channel is grey. Alpha is opacity, and is not premultiplied.
func (f *Frame) Image(image *compute.Image) error { return f.Values(image, Grid{RGB: true}) }

// Grid says how Values draws. Its zero value suits a square of numbers.
type Grid struct {
	// Width is the elements in a row of a buffer. With 0 the grid is as square as it can be.
	Width int
	// Field is the part of an element to show, such as "Heat", "Wind[1]" or "[2]".
	// A vector, an array of two to four numbers, shows its length.
	Field string
	// Colors is the colour map, or nil for Viridis.
	Colors ColorMap
	// Min and Max get the map's first and last colour. If both are 0, the least and
	// greatest finite value in each frame do.
	Min, Max float64
	// RGB takes the numbers for a colour's channels, as Image does, in place of a colour map.
	RGB bool
}

// Values draws the elements of a buffer, or the texels of an image, as square cells
// through a colour map, row after row from the top.
func (f *Frame) Values(data Data, grid Grid) error {
	if err := f.check(); err != nil {
		return err
	}
	t, err := tableOf(data, f.window.dev)
	if err != nil {
		return err
	}
	values, err := t.values(grid.Field)
	if err != nil {
		return err
	}
	scale, err := scaleOf(grid.Colors, grid.Min, grid.Max)
	if err != nil {
		return err
	}
	if grid.RGB {
		scale = paint.Scale{}
	}
	width := cmp.Or(grid.Width, t.image.Spec().Width, int(math.Ceil(math.Sqrt(float64(values.Count)))))
	switch {
	case grid.Width < 0 || grid.Width > math.MaxInt32:
		return bridge.Invalid("a grid cannot have a Width of %d", grid.Width)
	case t.image != nil && width != t.image.Spec().Width:
		return bridge.Invalid("the image is %d wide and the grid %d; leave Width out", t.image.Spec().Width, width)
	}
	if err := f.begin(); err != nil || values.Count == 0 {
		return err
	}
	view, err := f.window.painter.Grid(f.ctx, values, width, scale)
	if err == nil {
		f.window.input.view = view
	}
	return err
}

// Bounds are the coordinates at the edges of what must be seen. With Bottom above Top,
// y runs downwards, as in an image.
type Bounds struct{ Left, Right, Bottom, Top float64 }

// Dots says how Points draws. Its zero value shows all the points, small and white.
type Dots struct {
	// Position is the part of an element that starts with x and y, named as Grid.Field is.
	// Without it they are the element's first two numbers, or in a buffer of plain numbers, each pair.
	Position string
	// Bounds is the part of the plane to show. If it is zero, the view grows to hold every
	// point that it has met, and each frame waits for the device to measure them.
	Bounds Bounds
	// Radius is in the positions' units. With 0, a dot is three logical pixels across.
	Radius float64
	// Color is that of every dot, or nil for white.
	Color color.Color
	// ColorBy is the part of an element that gives its dot a colour, in place of Color. If
	// Values is set, the colours come from that buffer, which has an element for each point.
	// Colors, Min and Max are as in a Grid.
	ColorBy  string
	Values   Data
	Colors   ColorMap
	Min, Max float64
}

// Points draws a dot for each element of a buffer. Where they overlap, the last one shows.
// A dot covers at least one pixel, unless its position is not finite.
func (f *Frame) Points(data Data, dots Dots) error {
	if err := f.check(); err != nil {
		return err
	}
	w := f.window
	t, err := tableOf(data, w.dev)
	if err != nil {
		return err
	}
	positions, err := t.positions(dots.Position)
	if err != nil {
		return err
	}
	var values paint.Source
	scale := paint.Scale{Stops: []color.Color{cmp.Or[color.Color](dots.Color, color.White)}}
	if dots.Values != nil {
		if t, err = tableOf(dots.Values, w.dev); err != nil {
			return err
		}
	}
	if dots.ColorBy != "" || dots.Values != nil {
		if values, err = t.values(dots.ColorBy); err != nil {
			return err
		}
		if values.Image != nil || values.Count != positions.Count {
			return bridge.Invalid("there are %d points, so their Values must be a buffer of as many elements", positions.Count)
		}
		if scale, err = scaleOf(dots.Colors, dots.Min, dots.Max); err != nil {
			return err
		}
	}
	box := paint.Box(dots.Bounds)
	switch {
	case !(dots.Radius >= 0):
		return bridge.Invalid("a dot cannot have a Radius of %v", dots.Radius)
	case box == paint.Box{}:
		if box, err = w.fit(f.ctx, positions, dots.Radius); err != nil {
			return err
		}
	case !isSpan(box.Left, box.Right) || !isSpan(box.Bottom, box.Top):
		return bridge.Invalid("the Bounds %+v are no rectangle; give two different finite numbers for each axis", dots.Bounds)
	}
	view := w.painter.Fit(box)
	w.input.view = view
	if err := f.begin(); err != nil || positions.Count == 0 {
		return err
	}
	return w.painter.Points(f.ctx, positions, view, cmp.Or(dots.Radius*math.Abs(view.Zoom[0]), 1.5*f.Scale), values, scale)
}

// leastSpan keeps the pixels to a unit within a float32.
const leastSpan = 1e-30

func isSpan(from, to float64) bool {
	return fitsFloat(from) && fitsFloat(to) && math.Abs(to-from) >= leastSpan
}

func fitsFloat(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }

// fit grows the window's box to hold the positions. A margin keeps it from growing in every frame.
func (w *Window) fit(ctx context.Context, positions paint.Source, radius float64) (paint.Box, error) {
	box, found := paint.Box{}, false
	if positions.Count > 0 {
		var err error
		if box, found, err = w.painter.Extent(ctx, positions); err != nil {
			return box, err
		}
	}
	old := w.fitted
	margin := max(box.Right-box.Left, box.Top-box.Bottom)/20 + min(radius, math.MaxFloat32)
	switch first := old == (paint.Box{}); {
	case first && margin < leastSpan: // There is no size to go by yet.
		half := max(1, math.Abs(box.Left), math.Abs(box.Top))
		return paint.Box{Left: box.Left - half, Right: box.Left + half, Bottom: box.Top - half, Top: box.Top + half}, nil
	case !found && first:
		return paint.Box{Left: -margin, Right: margin, Bottom: -margin, Top: margin}, nil
	case !found || !first && box.Left >= old.Left && box.Right <= old.Right && box.Bottom >= old.Bottom && box.Top <= old.Top:
		return old, nil
	case first:
		old = box
	}
	w.fitted = paint.Box{
		Left: min(old.Left, box.Left-margin), Right: max(old.Right, box.Right+margin),
		Bottom: min(old.Bottom, box.Bottom-margin), Top: max(old.Top, box.Top+margin),
	}
	return w.fitted, nil
}

// Held reports whether a key or button is down.
func (f *Frame) Held(key Key) bool { return f.knows(key) && slices.Contains(f.held, key) }

// Pressed reports whether a key or button has gone down since the last frame.
func (f *Frame) Pressed(key Key) bool {
	return f.knows(key) && slices.ContainsFunc(f.Events, func(e Event) bool { return e.Kind == Press && e.Key == key })
}

// knows fails the frame for a misspelt key, which would otherwise just never be pressed.
func (f *Frame) knows(key Key) bool {
	if f != nil && !key.exists() {
		f.misuse = bridge.Invalid(`there is no key %q; use a lower-case letter, a digit or a constant such as window.Space`, string(key))
	}
	return f != nil
}
