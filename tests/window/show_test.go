//go:build linux && cgo && !egl

package window

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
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
	t.Run("a capture of an array of arrays", func(t *testing.T) {
		s, p := d.start(t, "tandem", "run", captureOfRamp(t), "--device", "cpu", "--show", "ramp=gray")
		s.sees(513, 342, everywhere(func(x, y int) color.RGBA { return grey(51 * (y/171*3 + x/171)) }))
		s.tap("q")
		p.succeeds(t)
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

// captureOfRamp returns the path of a capture whose launch writes 0 to 5 in two rows.
func captureOfRamp(t *testing.T) string {
	dev, err := compute.Open(t.Context(), compute.Select("cpu"))
	check(t, err)
	defer dev.Close()
	k, err := dev.Compile(t.Context(), `#version 430
		layout(local_size_x = 6) in;
		buffer Ramp { int ramp[2][3]; };
		void main() { int i = int(gl_LocalInvocationIndex); ramp[i / 3][i % 3] = i; }`)
	check(t, err)
	ramp, err := compute.Alloc[int32](dev, 6)
	check(t, err)
	call, err := k.Bind(compute.Args{"ramp": ramp})
	check(t, err)
	capture, err := call.Snapshot(t.Context(), compute.Count(6, 1, 1))
	check(t, err)
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "ramp.tcap")
	check(t, cmp.Or(capture.Save(&file), os.WriteFile(path, file.Bytes(), 0o600)))
	return path
}
