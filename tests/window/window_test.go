//go:build linux && cgo && !egl

package window

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
)

func TestOnTheDesktop(t *testing.T) {
	d := newDesktop(t)
	for _, c := range []struct {
		args   string
		direct bool
		scale  int
	}{{"wgpu", true, 1}, {"gl", true, 2}, {"cpu", false, 1}, {"wgpu/own", true, 2}, {"gl/own", false, 1}} {
		t.Run(c.args, func(t *testing.T) {
			d.SetDPI(96 * c.scale)
			s, p := d.start(t, "probe", c.args)
			probe(s, strings.TrimSuffix(c.args, "/own"), c.direct, c.scale)
			p.succeeds(t)
		})
	}
	d.SetDPI(96)
	t.Run("fluid", func(t *testing.T) {
		s, p := d.start(t, "fluid", fluidArgs...)
		fluid(s, 720, func() { s.resize(240, 160) })
		s.close()
		p.succeeds(t)
	})
	t.Run("a failed kernel ends the loop", func(t *testing.T) {
		s, p := d.start(t, "probe", "wgpu/failing", "gl/failing", "cpu/failing")
		if p.succeeds(t); s.output() != strings.Repeat("failed true\n", 3) {
			t.Error(s.output())
		}
	})
	t.Run("beside GLFW", func(t *testing.T) {
		s, p := d.start(t, "probe", "/beside")
		p.succeeds(t)
		s.prints("another goroutine has a window open; open all windows on one goroutine",
			"the window belongs to the goroutine that opened it; to stop its Loop from another, cancel the context", "current true visible true")
	})
}

func TestInTheBrowser(t *testing.T) {
	tab := chromiumtest.Tab(t)
	t.Run("probe", func(t *testing.T) {
		s := visit(t, tab, 2, "./testdata/probe", "wgpu", "cpu")
		probe(s, "wgpu", true, 2)
		s.user.(*page).from = "device cpu"
		probe(s, "cpu", false, 2)
	})
	t.Run("fluid", func(t *testing.T) {
		s := visit(t, tab, 1, "../../examples/fluid", fluidArgs...)
		// The page has a margin of 20, and a canvas that must shrink keeps its shape.
		fluid(s, 360, func() { check(t, chromedp.Do(tab, chromedp.EmulateViewport(280, 300))) })
	})
}

var black, magenta = color.RGBA{A: 255}, color.RGBA{255, 0, 255, 255}

// cells is the probe's grid, with cells of a side, from a left edge on.
func cells(side, left int) func(x, y int) color.RGBA {
	return func(x, y int) color.RGBA {
		switch i := y/side*4 + (x-left)/side; {
		case x < left || x >= left+4*side || i == 7:
			return black
		case i == 6:
			return magenta
		default:
			return color.RGBA{0, uint8(20 * i), uint8(50 * i), 255}
		}
	}
}

func probe(s scene, backend string, direct bool, scale int) {
	s.prints(fmt.Sprint("device ", backend, " direct ", direct), fmt.Sprint("Resize ", 120*scale, 60*scale, scale))
	s.sees(120*scale, 60*scale, everywhere(cells(30*scale, 0)))
	if title := s.title(); title != "Probe" {
		s.Errorf("the title is %q", title)
	}

	s.resize(200, 80)
	s.prints(fmt.Sprint("Resize 200 80 ", scale))
	s.sees(200, 80, everywhere(cells(40, 20)))

	s.move(80, 20)
	s.button("left", true)
	s.prints("Move {80 20 [1.5 0.5]}", "Press mouse-left")
	s.sees(200, 80, everywhere(func(x, y int) color.RGBA {
		switch away := math.Hypot(float64(x)-79.5, float64(y)-19.5); {
		case away < 9:
			return color.RGBA{255, 0, 0, 255}
		case away < 11:
			return color.RGBA{} // the dot's edge
		}
		return cells(40, 20)(x, y)
	}))
	s.screenshot("dot")
	s.move(220, 100)
	s.button("left", false)
	s.prints("Move {220 100 [5 2.5]}", "Release mouse-left")

	s.move(40, 40)
	s.button("right", true)
	s.button("right", false)
	for _, key := range []string{"w", "space", "Left", "slash"} {
		s.tap(key)
	}
	s.wheelDown()
	s.prints("Press mouse-right", "Release mouse-right", "Press w", "Release w", "Press space", "Press left", "Press /", "Scroll [0 1]")
	s.key("k", true)
	s.prints("Press k")
	s.unfocus()
	s.prints("Release k")
	s.key("k", false)

	s.close()
	s.prints("last 5", "closed <nil>")
}

var fluidArgs = []string{"-n", "200", "-paused"}

// wet returns the share of a part of the fluid's window that is not black. The part is in shares too, from the bottom left.
func wet(picture image.Image, left, right, bottom, top float64) float64 {
	width, height := float64(picture.Bounds().Dx()), float64(picture.Bounds().Dy())
	lit, all := 0.0, 0.0
	for y := int(height * (1 - top)); y < int(height*(1-bottom)); y += 2 {
		for x := int(width * left); x < int(width*right); x += 2 {
			if all++; rgba(picture, x, y).B > 100 {
				lit++
			}
		}
	}
	return lit / all
}

// fluid watches the dam break. 200 particles that lie 0.4 apart cover a third of a tank of 12 by 8.
func fluid(s scene, width int, shrink func()) {
	column := func(p image.Image) string {
		return unless(wet(p, 0.06, 0.38, 0.06, 0.8) > 0.95 && wet(p, 0.46, 1, 0, 1) == 0, "the liquid is no column at the left")
	}
	s.sees(width, width*2/3, column)
	s.screenshot("start")
	shrink()
	s.sees(240, 160, column)
	s.tap("space")
	s.sees(240, 160, func(p image.Image) string {
		for part := range 4 {
			if left := 0.05 + 0.225*float64(part); wet(p, left, left+0.225, 0.06, 0.25) < 0.8 {
				return fmt.Sprintf("the liquid does not cover part %d of the floor", part)
			}
		}
		return unless(wet(p, 0, 1, 0.48, 1) == 0, "the liquid has not come down")
	})
	s.screenshot("level")
	s.move(120, 88)
	s.button("left", true)
	s.sees(240, 160, func(p image.Image) string {
		return unless(wet(p, 0.47, 0.53, 0.46, 0.52) > 0.8, "the pointer lifts no liquid")
	})
	s.screenshot("lifted")
	s.button("left", false)
	s.tap("space")
	s.tap("r")
	s.sees(240, 160, column)
}

func TestWithNoDisplay(t *testing.T) {
	for want, cmd := range map[string]*exec.Cmd{
		"DISPLAY is not set":                      command(t, "", "probe", "cpu"),
		`DISPLAY is "wrong", which does not open`: command(t, "wrong", "probe", "cpu"),
	} {
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "there is no display: "+want) {
			t.Errorf("got %v and %q, want %q", err, out, want)
		}
	}
}
