package window

import (
	"errors"
	"image"
	"image/color"
	"math"
	"reflect"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

var (
	nan, inf = float32(math.NaN()), float32(math.Inf(1))

	black, white, magenta = grey(0), grey(255), color.RGBA{255, 0, 255, 255}
	red, blue             = color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}
)

func grey(level uint8) color.RGBA { return color.RGBA{level, level, level, 255} }

// A sheet is a window for one test.
type sheet struct {
	*testing.T
	*Window
}

func upload[T any](s sheet, data ...T) *compute.Buffer[T] {
	b := must(compute.Upload(s.dev, data))
	s.Cleanup(func() { check(b.Close()) })
	return b
}

func picture[T any](s sheet, spec compute.ImageSpec, texels ...T) *compute.Image {
	im := must(compute.NewImage(s.dev, spec))
	s.Cleanup(func() { check(im.Close()) })
	check(compute.WriteTexels(must(im.Level(max(spec.Levels-1, 0))), texels))
	return im
}

func (s sheet) draw(width, height int, frame func(*Frame) error) *image.RGBA {
	s.Helper()
	if err := errors.Join(s.SetSize(width, height), s.Draw(s.Context(), frame)); err != nil {
		s.Fatal(err)
	}
	return must(s.Picture(s.Context()))
}

// want compares every pixel, to within the rounding of a level.
func (s sheet) want(name string, got *image.RGBA, want func(x, y int) color.RGBA) {
	s.Helper()
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }
	for y := range got.Rect.Dy() {
		for x := range got.Rect.Dx() {
			if g, w := got.RGBAAt(x, y), want(x, y); !near(g.R, w.R) || !near(g.G, w.G) || !near(g.B, w.B) || g.A != 255 {
				s.Errorf("%s: the pixel at %d,%d is %v, want %v", name, x, y, g, w)
				return
			}
		}
	}
}

// row draws data at one pixel a cell.
func (s sheet) row(name string, data Data, grid Grid, want ...color.RGBA) {
	s.Helper()
	grid.Width = len(want)
	s.want(name, s.draw(len(want), 1, func(f *Frame) error { return f.Values(data, grid) }), func(x, _ int) color.RGBA { return want[x] })
}

func TestDrawing(t *testing.T) {
	test := func(t *testing.T, dev *compute.Device) {
		w, _ := openBlank(t, dev, 1, 1)
		for name, part := range map[string]func(sheet){"maps": testMaps, "types": testTypes, "images": testImages, "layout": testLayout, "points": testPoints} {
			t.Run(name, func(t *testing.T) { part(sheet{t, w}) })
		}
	}
	computetest.Each(t, test)
	// Showing a NaN or an infinity must not count as making one.
	t.Run("cpu:check-nan", func(t *testing.T) { test(t, computetest.Open(t, compute.Select("cpu:check-nan"))) })
}

func testMaps(s sheet) {
	viridis := func(i int) color.RGBA { return Viridis[i].(color.RGBA) }
	s.row("the default", upload[float32](s, -8, 0, 8, 6), Grid{}, viridis(0), viridis(4), viridis(8), viridis(7))
	s.row("what is not finite stays out of the range", upload(s, 1, nan, 6, inf, -inf, 2), Grid{Colors: Gray}, black, magenta, white, white, black, grey(51))
	s.row("a given range", upload[float32](s, -5, 2, 50), Grid{Colors: Gray, Max: 10}, black, grey(51), white)
	s.row("a reversed range", upload[float32](s, -5, 2, 50), Grid{Colors: Gray, Min: 10}, white, grey(204), black)
	s.row("one value", upload(s, 3, 3, inf), Grid{Colors: Gray}, grey(128), grey(128), white)
	s.row("no finite value", upload(s, nan, inf, -inf), Grid{Colors: Gray}, magenta, white, black)
	s.row("all of a float's range", upload[float32](s, -math.MaxFloat32, 0, math.MaxFloat32), Grid{Colors: Gray}, black, grey(128), white)
	s.row("a narrow range", upload[float32](s, 1e-30, 2e-30, 6e-30), Grid{Colors: Gray}, black, grey(51), white)
	s.row("one colour", upload[float32](s, 1, 2), Grid{Colors: ColorMap{red}}, red, red)
	s.row("an empty buffer", upload[float32](s), Grid{}, black)
	s.row("a view", must(upload[float32](s, 99, 0, 1, 5, 99).View(1, 4)), Grid{Colors: Gray}, black, grey(51), white)

	many := make([]float32, 1000)
	many[777], many[3] = 5, 1
	got := s.draw(1000, 1, func(f *Frame) error { return f.Values(upload(s, many...), Grid{Width: 1000, Colors: Gray}) })
	s.want("a range over many invocations", got, func(x, _ int) color.RGBA { return grey(uint8(51 * many[x])) })
}

func testTypes(s sheet) {
	ramp, want := Grid{Colors: Gray}, []color.RGBA{black, grey(51), white}
	s.row("int8", upload[int8](s, -1, 0, 4), ramp, want...)
	s.row("uint32", upload[uint32](s, 0, 8e8, 4e9), ramp, want...)
	s.row("half", upload(s, compute.ToHalf(0), compute.ToHalf(0.25), compute.ToHalf(1.25)), ramp, want...)
	s.row("float64", upload(s, 0, 0.2, 1, math.NaN()), ramp, append(want, magenta)...)
	type cell struct {
		id   uint32
		Wind [2]float32
	}
	cells := upload(s, cell{7, [2]float32{0, 0}}, cell{7, [2]float32{0, -1e30}}, cell{7, [2]float32{3e30, 4e30}}, cell{7, [2]float32{0, nan}})
	s.row("a vector's length", cells, Grid{Field: "wind", Colors: Gray}, append(want, magenta)...)
	s.row("a component", cells, Grid{Field: "Wind[1]", Colors: Gray}, grey(51), black, white, magenta)
	bytes := must(compute.Reinterpret[byte](upload[float32](s, 0, 99, 1, 99, 5)))
	s.row("strided, with no padding at the end", Strided{bytes, reflect.TypeFor[float32](), 8}, ramp, want...)
	s.row("colours", upload(s, [3]float32{1, 0, -1}, [3]float32{0, 0, 7}), Grid{RGB: true}, red, blue)
}

func testImages(s sheet) {
	colours := picture[byte](s, compute.ImageSpec{Format: compute.RGBA8, Width: 2, Height: 2}, 255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 0, 0, 255, 0, 0, 51)
	got := s.draw(2, 2, func(f *Frame) error { return errors.Join(f.Clear(blue), f.Image(colours)) })
	s.want("rows from the top, over the background", got, func(x, y int) color.RGBA {
		return [2][2]color.RGBA{{red, {0, 255, 0, 255}}, {blue, {51, 0, 204, 255}}}[y][x]
	})
	s.want("a frame that draws nothing", s.draw(2, 2, nothing), got.RGBAAt)

	floats := picture(s, compute.ImageSpec{Format: compute.R32F, Width: 4}, -1, 0.2, 5, nan)
	s.row("grey floats", floats, Grid{RGB: true}, black, grey(51), white, magenta)
	s.row("a map", floats.With(compute.Sampler{Filter: compute.Linear}), Grid{Colors: Gray}, black, grey(51), white, magenta)
	s.row("a region", must(floats.Region(1, 0, 0, 2, 1, 1)), Grid{RGB: true}, grey(51), white)
	s.row("a level", must(picture[int32](s, compute.ImageSpec{Format: "rg32i", Width: 2, Levels: 2}, 40, -5).Level(1)), Grid{RGB: true}, color.RGBA{R: 40})
	volume := picture[uint32](s, compute.ImageSpec{Kind: compute.Image3D, Format: compute.R32UI, Width: 2, Depth: 2}, 1, 2, 30, 300)
	s.row("a slice", must(volume.Region(0, 0, 1, 2, 1, 1)), Grid{RGB: true}, grey(30), white)
}

func testLayout(s sheet) {
	values := []float32{0, 1, 2, 3, 5}
	got := s.draw(100, 20, func(f *Frame) error {
		return errors.Join(f.Clear(red), f.Values(upload(s, values...), Grid{Colors: Gray}))
	})
	s.want("a square grid, enlarged and centred", got, func(x, y int) color.RGBA {
		if i := y/10*3 + (x-35)/10; x >= 35 && x < 65 && i < len(values) {
			return grey(uint8(51 * values[i]))
		}
		return red
	})
	if at := s.input.view.At(50, 5); at != [2]float32{1.5, 0.5} {
		s.Errorf("the middle of the second cell is at %v", at)
	}

	// A chessboard has ten cells to a pixel each way. The samples miss cell 2.
	board := make([]float32, 100*100)
	for i := range board {
		board[i] = float32((i + i/100) % 2)
	}
	board[72*100+42] = nan
	got = s.draw(10, 10, func(f *Frame) error { return f.Values(upload(s, board...), Grid{Colors: Gray}) })
	s.want("a grid that is finer than the pixels", got, func(x, y int) color.RGBA {
		if image.Pt(x, y).In(image.Rect(3, 6, 6, 9)) {
			return magenta
		}
		return grey(128)
	})
}

func testPoints(s sheet) {
	only := func(dots map[image.Point]color.RGBA) func(x, y int) color.RGBA {
		return func(x, y int) color.RGBA { return dots[image.Pt(x, y)] }
	}
	pairs := upload(s, 0.5, 0.5, 7.5, 2.5, nan, 1, 1, inf, -math.MaxFloat32, 3e38, 10.5, 1, -1.5, 3.5, 4)
	fine := Dots{Bounds: Bounds{Right: 8, Top: 4}, Radius: 1e-3}
	got := s.draw(12, 4, func(f *Frame) error { return f.Points(pairs, fine) })
	s.want("y upwards, with the margins in view", got, only(map[image.Point]color.RGBA{{2, 3}: white, {9, 1}: white, {0, 0}: white}))
	if at := s.input.view.At(9.5, 1.5); at != [2]float32{7.5, 2.5} {
		s.Errorf("the second point's pixel is at %v", at)
	}
	fine.Bounds, fine.Color = Bounds{Right: 8, Bottom: 4}, red
	got = s.draw(8, 4, func(f *Frame) error { return f.Points(pairs, fine) })
	s.want("y downwards", got, only(map[image.Point]color.RGBA{{0, 0}: red, {7, 2}: red}))

	fine.Values, fine.Colors = upload[int32](s, 5, 9, 6, 6, 6, 6, 6), ColorMap{blue, white}
	got = s.draw(8, 4, func(f *Frame) error { return f.Points(pairs, fine) })
	s.want("colours from another buffer", got, only(map[image.Point]color.RGBA{{0, 0}: blue, {7, 2}: white}))

	type ball struct {
		Heat   float32
		Centre struct{ X, Y float32 }
	}
	balls := []ball{{Heat: 0}, {Heat: 1}, {Heat: nan}}
	for i, at := range [][2]float32{{10, 10}, {15.3, 12.1}, {39, 1}} {
		balls[i].Centre.X, balls[i].Centre.Y = at[0], at[1]
	}
	discs := Dots{Position: "Centre", Bounds: Bounds{Right: 40, Bottom: 20}, Radius: 6, ColorBy: "Heat", Colors: ColorMap{red, blue}}
	got = s.draw(80, 40, func(f *Frame) error { return f.Points(upload(s, balls...), discs) })
	s.want("discs, the last on top, with smooth edges", got, func(x, y int) (want color.RGBA) {
		whole := false
		for i, c := range []color.RGBA{red, blue, magenta} {
			at := balls[i].Centre
			if share := min(12.5-math.Hypot(float64(x)+0.5-2*float64(at.X), float64(y)+0.5-2*float64(at.Y)), 1); share == 1 || share > 0 && !whole {
				want, whole = color.RGBA{R: uint8(float64(c.R)*share + 0.5), B: uint8(float64(c.B)*share + 0.5)}, share == 1
			}
		}
		return want
	})

	// Without bounds the view has a margin of a twentieth, grows, and never shrinks.
	for _, c := range []struct {
		points []float32
		want   Bounds
	}{
		{[]float32{nan, 0}, Bounds{-1, 1, -1, 1}},
		{[]float32{5, 5}, Bounds{0, 10, 0, 10}},
		{[]float32{100, 1000, 200, 1100, inf, 0}, Bounds{95, 205, 995, 1105}},
		{[]float32{150, 1050, 204, 1050}, Bounds{95, 205, 995, 1105}},
		{[]float32{100, 1000, 300, 1200}, Bounds{90, 310, 990, 1210}},
	} {
		got = s.draw(50, 50, func(f *Frame) error { return f.Points(upload(s, c.points...), Dots{}) })
		low, high := s.input.view.At(0, 50), s.input.view.At(50, 0)
		if seen := [4]float32{low[0], high[0], low[1], high[1]}; computetest.Diff(seen[:],
			[]float32{float32(c.want.Left), float32(c.want.Right), float32(c.want.Bottom), float32(c.want.Top)}, computetest.Tolerance{Absolute: 1e-3}) != nil {
			s.Errorf("for %v the window shows %v, want %v", c.points, seen, c.want)
		}
	}
	if got.RGBAAt(2, 47) != white || got.RGBAAt(47, 2) != white || got.RGBAAt(25, 25) != black {
		s.Error("the fitted points are not in the corners")
	}
}
