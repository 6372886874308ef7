package paint

import (
	"context"
	"image"
	"math"
)

// A View says where a drawing's own coordinates lie in the picture.
type View struct {
	// Origin is the pixel of (0, 0), and Zoom the pixels to a unit, on each axis.
	Origin, Zoom [2]float64
}

// At returns the coordinates of a pixel.
func (v View) At(x, y float64) [2]float32 {
	return [2]float32{float32((x - v.Origin[0]) / v.Zoom[0]), float32((y - v.Origin[1]) / v.Zoom[1])}
}

// maxSamples bounds the cells that a pixel averages each way, and so its cost.
const maxSamples = 4

// Grid draws the elements as square cells in rows of width, as large as fits, in
// the middle of the picture. The view's unit is a cell, from the top left.
func (p *Painter) Grid(ctx context.Context, s Source, width int, scale Scale) (View, error) {
	grid := image.Pt(width, (s.Count+width-1)/width)
	zoom := min(float64(p.Size.X)/float64(grid.X), float64(p.Size.Y)/float64(grid.Y))
	area := image.Pt(max(int(float64(grid.X)*zoom+0.5), 1), max(int(float64(grid.Y)*zoom+0.5), 1))
	corner := p.Size.Sub(area).Div(2)
	view := View{
		Origin: [2]float64{float64(corner.X), float64(corner.Y)},
		Zoom:   [2]float64{float64(area.X) / float64(grid.X), float64(area.Y) / float64(grid.Y)},
	}
	j := p.newJob(ctx)
	defer j.end()
	if err := j.take(s, grid); err != nil {
		return view, err
	}
	if err := j.colour(s, scale); err != nil {
		return view, err
	}
	samples := min(max((grid.X+area.X-1)/area.X, (grid.Y+area.Y-1)/area.Y), maxSamples)
	j.args["corner"], j.args["area"], j.args["samples"] = [2]int{corner.X, corner.Y}, [2]int{area.X, area.Y}, samples
	if err := j.run("drawGrid", area); err != nil || samples == 1 || !s.Kind.IsFloat() {
		return view, err
	}
	return view, j.run("markNaNs", grid)
}

// A Box is the coordinates at the edges of what must be seen.
type Box struct{ Left, Right, Bottom, Top float64 }

func (j *job) place(positions Source) {
	j.macros.coordinate, j.args["coordinates"], j.args["count"] = positions.Kind.String(), positions.Bytes, positions.Count
	j.args["firstCoordinate"], j.args["coordinateStride"] = positions.First, positions.Stride
}

// Extent waits for the least box around the finite positions, with y upwards, and reports whether there are any.
func (p *Painter) Extent(ctx context.Context, positions Source) (box Box, found bool, err error) {
	j := p.newJob(ctx)
	defer j.end()
	j.place(positions)
	buffer, err := j.measure("measurePositions", positions.Count)
	if err != nil {
		return box, false, err
	}
	ends, err := buffer.Download(ctx)
	if err != nil || ends[1] == 0 {
		return box, false, err
	}
	return Box{floatOf(^ends[0]), floatOf(ends[1]), floatOf(^ends[2]), floatOf(ends[3])}, true, nil
}

// Fit returns the view that shows all of a box that is not empty, in the middle of the picture, with square units.
func (p *Painter) Fit(box Box) View {
	width, height := box.Right-box.Left, box.Bottom-box.Top
	zoom := min(float64(p.Size.X)/math.Abs(width), float64(p.Size.Y)/math.Abs(height))
	x, y := math.Copysign(zoom, width), math.Copysign(zoom, height)
	return View{
		Origin: [2]float64{(float64(p.Size.X) - x*(box.Left+box.Right)) / 2, (float64(p.Size.Y) - y*(box.Bottom+box.Top)) / 2},
		Zoom:   [2]float64{x, y},
	}
}

// Points draws a disc of a radius in pixels at each position, later ones on top. With no
// values they all have the colour of the scale's first stop.
func (p *Painter) Points(ctx context.Context, positions Source, view View, radius float64, values Source, scale Scale) error {
	j := p.newJob(ctx)
	defer j.end()
	if values.Count > 0 {
		if err := j.take(values, image.Pt(values.Count, 1)); err != nil {
			return err
		}
	}
	if err := j.colour(values, scale); err != nil {
		return err
	}
	owners, err := scratch[uint32](j, "owners", p.Pixels.Len())
	if err != nil {
		return err
	}
	if err := owners.Fill(0); err != nil {
		return err
	}
	j.place(positions)
	radius = min(radius, 1<<20) // far past any picture, and still exact in a float and an int
	j.args["centre"] = view.At(float64(p.Size.X)/2, float64(p.Size.Y)/2)
	j.args["zoom"], j.args["radius"] = [2]float32{float32(view.Zoom[0]), float32(view.Zoom[1])}, float32(radius)
	if err := j.run("claimPixels", image.Pt(positions.Count, min(int(2*radius)+2, p.Size.Y))); err != nil {
		return err
	}
	return j.run("drawPoints", p.Size)
}
