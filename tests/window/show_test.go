//go:build linux && cgo && !egl

package window

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// show.comp has 8 by 4 invocations.
var launch = strings.Fields("run testdata/show.comp --n 8,4 --zero heat=32 --zero bodies=3 --image picture=8x4")

func (d desktop) show(t *testing.T, args string) (scene, process) {
	return d.start(t, "tandem", append(launch, strings.Fields(args)...)...)
}

func grey(level int) color.RGBA { return color.RGBA{uint8(level), uint8(level), uint8(level), 255} }

func TestShow(t *testing.T) {
	d := newDesktop(t)
	heatAt := func(step int) func(image.Image) string {
		return everywhere(func(x, y int) color.RGBA {
			if x/64 == 7 && y/64 == 3 {
				return magenta
			}
			return grey(x/64 + y/64*8 + step%100)
		})
	}
	t.Run("a buffer, step by step", func(t *testing.T) {
		s, p := d.show(t, "--show heat=gray,0:255 --steps 1000000 --every 3 --device gl")
		s.sees(512, 256, func(image.Image) string { return "" })
		s.tap("space")
		var step int
		s.until(func() string {
			_, err := fmt.Sscanf(s.title(), "heat, step %d of 1000000, paused", &step)
			return unless(err == nil && step%3 == 0, "the title is %q", s.title())
		})
		s.sees(512, 256, heatAt(step))
		s.screenshot("heat")
		s.tap("Right")
		s.sees(512, 256, heatAt(step+3))
		s.tap("Escape")
		p.succeeds(t)
	})
	t.Run("an image stays after the last step", func(t *testing.T) {
		s, p := d.show(t, "--show picture --device wgpu")
		cell := func(side int) func(image.Image) string {
			return everywhere(func(x, y int) color.RGBA { return color.RGBA{uint8(x / side * 30), uint8(y / side * 60), 0, 255} })
		}
		s.sees(512, 256, cell(64))
		s.resize(80, 40)
		s.sees(80, 40, cell(10))
		check(t, p.cmd.Process.Signal(os.Interrupt))
		p.succeeds(t)
	})
	t.Run("points, and outputs after the window", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "steps.txt")
		s, p := d.show(t, "--show bodies.place=by:bodies.place.z,gray,-1:2,0:4:0:4 --steps 600 --device cpu --out steps="+out)
		s.sees(640, 640, func(p image.Image) string {
			got := []color.RGBA{rgba(p, 160, 480), rgba(p, 320, 320), rgba(p, 480, 160), rgba(p, 160, 160)}
			return unless(fmt.Sprint(got) == fmt.Sprint([]color.RGBA{grey(85), grey(170), grey(255), {40, 48, 56, 255}}), "the dots are %v", got)
		})
		s.close()
		p.succeeds(t)
		if text, err := os.ReadFile(out); err != nil || string(text) != "600\n" {
			t.Errorf("the output is %q, %v", text, err)
		}
	})
	t.Run("mistakes", func(t *testing.T) {
		for show, want := range map[string]string{
			"heat=plasma":          `"plasma" is none of`,
			"heat=1:1":             `"1:1" is none of`,
			"heat=5x5":             "has 32 elements, which is not 5 by 5",
			"heat=points,8":        "choose one",
			"bodies.mass":          "has no part mass",
			"bodies.id=points":     "need an x and a y",
			"bodies.place=by:heat": "there are 3 points, and heat has 32",
			"picture=points":       "is an image",
		} {
			out, err := command(t, d.name, "tandem", append(launch, "--device", "cpu", "--show", show)...).CombinedOutput()
			if exit, _ := errors.AsType[*exec.ExitError](err); exit == nil || exit.ExitCode() != 2 || !strings.Contains(string(out), want) {
				t.Errorf("--show %s: got %v and %q, want %q", show, err, out, want)
			}
		}
		if out, err := command(t, "", "tandem", append(launch, "--show", "heat")...).CombinedOutput(); err == nil || !strings.Contains(string(out), "there is no display") {
			t.Errorf("with no display: %v and %q", err, out)
		}
	})
}
