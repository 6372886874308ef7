//go:build linux && cgo && !egl

package window

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/tests/window/internal/x11"
)

// A user acts on a running program. Coordinates are real pixels of its window.
type user interface {
	output() string
	// picture is nil while there is no window.
	picture() image.Image
	title() string
	move(x, y int)
	button(name string, down bool)
	wheelDown()
	key(name string, down bool)
	unfocus()
	resize(width, height int)
	close()
}

// A scene is a test with its user.
type scene struct {
	*testing.T
	user
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// until waits for wrong to find nothing.
func (s scene) until(wrong func() string) {
	s.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		state := wrong()
		if state == "" {
			return
		}
		if time.Now().After(deadline) {
			s.screenshot("failed")
			s.Fatalf("%s\nThe program printed:\n%s", state, s.output())
		}
	}
}

func unless(right bool, format string, args ...any) string {
	if right {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// prints waits for the lines to be printed, in this order.
func (s scene) prints(lines ...string) {
	s.Helper()
	s.until(func() string {
		rest := "\n" + s.output()
		for _, line := range lines {
			_, after, found := strings.Cut(rest, "\n"+line+"\n")
			if !found {
				return fmt.Sprintf("there is no line %q in its place", line)
			}
			rest = "\n" + after
		}
		return ""
	})
}

// sees waits for a picture of a size in which wrong finds nothing.
func (s scene) sees(width, height int, wrong func(image.Image) string) {
	s.Helper()
	s.until(func() string {
		switch picture := s.picture(); {
		case picture == nil:
			return "there is no window"
		case picture.Bounds().Size() != image.Pt(width, height):
			return fmt.Sprintf("the window is %v, want %d by %d", picture.Bounds().Size(), width, height)
		default:
			return wrong(picture)
		}
	})
}

func rgba(picture image.Image, x, y int) color.RGBA {
	return color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
}

// everywhere compares each pixel for which want gives an opaque colour.
func everywhere(want func(x, y int) color.RGBA) func(image.Image) string {
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }
	return func(picture image.Image) string {
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				if g, w := rgba(picture, x, y), want(x, y); w.A != 0 && (!near(g.R, w.R) || !near(g.G, w.G) || !near(g.B, w.B)) {
					return fmt.Sprintf("the pixel at %d,%d is %v, want %v", x, y, g, w)
				}
			}
		}
		return ""
	}
}

func (s scene) tap(key string) {
	s.key(key, true)
	s.key(key, false)
}

func (s scene) screenshot(name string) {
	if dir := os.Getenv("TANDEM_SCREENSHOTS"); dir != "" {
		if picture := s.picture(); picture != nil {
			var file bytes.Buffer
			check(s.T, png.Encode(&file, picture))
			check(s.T, os.WriteFile(filepath.Join(dir, strings.ReplaceAll(s.Name(), "/", "-")+"-"+name+".png"), file.Bytes(), 0o600))
		}
	}
}

// programs holds the native programs, which are built once.
var programs string

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-ldflags=-s -w", "-o", programs+"/", "./testdata/probe", "../../examples/fluid", "../../cmd/tandem").CombinedOutput()
})

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "tandem-window-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

func command(t *testing.T, display, program string, args ...string) *exec.Cmd {
	t.Helper()
	if out, err := build(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(programs, program), args...)
	cmd.Env = append(os.Environ(), "DISPLAY="+display, "TANDEM_CACHE=off", "TANDEM_DEVICE=")
	return cmd
}

// A desktop is an X server of the test's own.
type desktop struct {
	x11.Display
	name string
}

func newDesktop(t *testing.T) desktop {
	t.Helper()
	prereq.Tool(t, "Xvfb")
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-terminate", "-screen", "0", "1280x800x24")
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() }) // It may have ended with its last client.
	number, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	d := desktop{name: ":" + strings.TrimSpace(number)}
	d.Display, err = x11.Open(d.name)
	check(t, err)
	t.Cleanup(d.Close)
	return d
}

// A process is a program on a desktop.
type process struct {
	desktop
	cmd     *exec.Cmd
	printed *os.File
}

func (d desktop) start(t *testing.T, program string, args ...string) (scene, process) {
	t.Helper()
	p := process{desktop: d, cmd: command(t, d.name, program, args...)}
	var err error
	p.printed, err = os.Create(filepath.Join(t.TempDir(), "output"))
	check(t, err)
	p.cmd.Stdout, p.cmd.Stderr = p.printed, p.printed
	check(t, p.cmd.Start())
	s := scene{t, p}
	t.Cleanup(func() {
		_, _ = p.cmd.Wait(), p.printed.Close() // The test's context has ended it, if it had not ended.
		s.until(func() string { return unless(p.picture() == nil, "the window stays") })
	})
	return s, p
}

// succeeds waits for the program's end.
func (p process) succeeds(t *testing.T) {
	t.Helper()
	if err := p.cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, p.output())
	}
}

func (p process) output() string {
	text, _ := os.ReadFile(p.printed.Name()) // What cannot be read is missed by the test.
	return string(text)
}

func (p process) picture() image.Image       { return p.Picture() }
func (p process) title() string              { return p.Title() }
func (p process) move(x, y int)              { p.Move(x, y) }
func (p process) key(name string, down bool) { p.Key(name, down) }
func (p process) unfocus()                   { p.Unfocus() }
func (p process) resize(width, height int)   { p.Resize(width, height) }
func (p process) close()                     { p.AskToClose() }

func (p process) button(name string, down bool) {
	p.Button(map[string]int{"left": 1, "right": 3}[name], down)
}

func (p process) wheelDown() {
	p.Button(5, true)
	p.Button(5, false)
}
