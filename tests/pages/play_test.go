package pages

import (
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/wasm/play"
)

// playground also makes the test's browser paint on the CPU, which is much cheaper than on a
// software GPU. The tests of the module and of the example leave the canvas to the GPU.
func playground(t *testing.T) http.Handler {
	t.Helper()
	t.Setenv("TANDEM_BROWSER_FLAGS", "--disable-gpu-compositing "+os.Getenv("TANDEM_BROWSER_FLAGS"))
	handler, err := play.Handler(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func (b tab) click(selector string) {
	b.Helper()
	b.eval(`document.querySelector(%s).click()`, selector)
}

// set types a value into the field that has a label, once there is one.
func (b tab) set(label, value string) {
	b.Helper()
	b.until(func() (bool, string) {
		_, err := b.try(`((e) => ["input", "change"].map((kind) => (e.value = %s, e.dispatchEvent(new Event(kind)))))(document.querySelector(%s))`,
			value, fmt.Sprintf("[aria-label=%q]", label))
		return err == nil, "there is no field for " + label
	})
}

// edit replaces the first of some text in the editor, or all of it for "".
func (b tab) edit(old, text string) {
	b.Helper()
	b.eval(`((area, old) => {
		area.focus();
		area.select();
		if (old) area.setSelectionRange(area.value.indexOf(old), area.value.indexOf(old) + old.length);
		document.execCommand("insertText", false, %s);
	})(document.querySelector("textarea"), %s)`, text, old)
}

// choose opens an example while paused, and waits for its first frame.
func (b tab) choose(id string) {
	b.Helper()
	b.click(fmt.Sprintf("a[href='#%s']", id))
	b.shows(fmt.Sprintf("a[href='#%s'][aria-current=true]", id), "")
	b.shows("#stage + .bar", "frame 1 ")
	b.shows("#stage:not([hidden]) ~ #about", ".")
}

// play lets an example run by itself for some frames.
func (b tab) play(frames int) {
	b.Helper()
	b.click("#run")
	b.until(func() (bool, string) {
		clock, got := b.eval(`clock.textContent`), 0
		_, err := fmt.Sscanf(clock, "frame %d", &got)
		return err == nil && got >= frames, "the clock shows " + clock
	})
	b.click("#run")
}

// rows returns the numbers in the table of a buffer, without their row numbers.
func (b tab) rows() (rows [][]float64) {
	b.Helper()
	for line := range strings.Lines(b.eval(`document.querySelector("tbody").innerText`)) {
		var row []float64
		for _, cell := range strings.Fields(line)[1:] {
			value, err := strconv.ParseFloat(cell, 64)
			b.check(err)
			row = append(row, value)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestPlaygroundGallery(t *testing.T) {
	chromiumtest.Require(t)
	b := visit(t, playground(t), "/#life")
	b.shows("#clock", "fps")
	b.click("#run")
	b.shows("#run", "Play")
	b.click("a[href='#saxpy']") // The pause holds for the examples that follow.
	b.shows("#clock", "Done")

	b.run("mandelbrot", func(b tab) {
		b.choose("mandelbrot")
		first := b.canvas()
		wantMandelbrot(b, first)
		b.screenshot("example")
		b.play(4)
		b.until(func() (bool, string) { return differ(first, b.canvas()), "the picture stands still" })
	})
	b.run("life", func(b tab) {
		b.choose("life")
		before := b.canvas()
		b.click("#step")
		b.shows("#clock", "frame 2 ")
		wantGeneration(b, before, b.canvas(), 4)
		b.set("afterglow", "0.5, 1")
		b.shows("#failure", "afterglow")
		b.set("afterglow", "0.8")
		b.shows("#notice", "next frame")
		b.shows("#clock", "frame 2 ") // Neither value started it again, or moved it on.
		b.play(6)
		b.screenshot("example")
		b.set("density", "0")
		b.shows("#clock", "frame 1 ")

		b.click("[aria-label='Reset density']")
		b.click("#tab-both")
		for _, cell := range []int{2, 6} { // 6 does not divide the picture
			b.edit("const int CELL = ", fmt.Sprintf("const int CELL = %d; // ", cell))
			b.shows("#wgsl", fmt.Sprint("CELL: i32 = ", cell))
			b.shows("#clock", "frame 1 ")
			before = b.canvas()
			b.click("#step")
			b.shows("#clock", "frame 2 ")
			wantGeneration(b, before, b.canvas(), cell)
		}
	})
	b.click("#tab-glsl")
	b.run("nbody", func(b tab) {
		b.choose("nbody")
		first, before := b.canvas(), b.rows()
		b.click("#step")
		b.shows("#clock", "frame 2 ")
		wantOrbit(b, before, b.rows(), first)
		b.play(6)
		b.click("#tab-both")
		b.shows("#wgsl", "@compute")
		b.screenshot("example")
		b.click("#tab-glsl")
	})
	b.run("reaction", func(b tab) {
		b.choose("reaction")
		first := b.canvas()
		b.play(4)
		if !differ(first, b.canvas()) {
			b.Error("the picture stands still")
		}
		b.screenshot("example")

		b.until(func() (bool, string) { return levels(b.canvas(), 320, 40)[1] < 30, "the top of the dish is not empty" })
		x, y := b.place("canvas", 0.5, 0.1)
		b.check(chromedp.Do(b.ctx, chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft)))
		b.click("#step")
		b.until(func() (bool, string) { return levels(b.canvas(), 320, 40)[1] > 150, "the pointer left no drop" })
	})
}

// place returns a point in the window, at fractions of an element's width and height.
func (b tab) place(selector string, across, down float64) (x, y float64) {
	b.Helper()
	_, err := fmt.Sscanf(b.eval(`((r) => [r.x + %s * r.width, r.y + %s * r.height])(document.querySelector(%s).getBoundingClientRect())`,
		across, down, selector), "%g,%g", &x, &y)
	b.check(err)
	return x, y
}

func differ(a, b image.Image) bool {
	for x := range a.Bounds().Dx() {
		if a.At(x, 150) != b.At(x, 150) {
			return true
		}
	}
	return false
}

// wantMandelbrot expects black well inside the set, and colour where z soon escapes.
func wantMandelbrot(b tab, picture image.Image) {
	for y := 0; y < 400; y += 3 {
		for x := 0; x < 640; x += 3 {
			c := complex(-0.6+2.5*(float64(x)+0.5-320)/400, 2.5*(200-0.5-float64(y))/400)
			z, rounds := 0i, 0
			for ; rounds < 3000 && cmplx.Abs(z) <= 16; rounds++ {
				z = z*z + c
			}
			got := levels(picture, x, y)
			if black := got == [4]int{0, 0, 0, 255}; rounds == 3000 && !black || rounds < 30 && black {
				b.Fatalf("%v takes %d rounds, and its pixel is %v", c, rounds, got)
			}
		}
	}
}

// wantGeneration applies Conway's rules to one picture, and expects the other.
func wantGeneration(b tab, before, after image.Image, cell int) {
	width, height := (640+cell-1)/cell, (400+cell-1)/cell
	alive := func(picture image.Image, x, y int) bool {
		return levels(picture, (x+width)%width*cell+1, (y+height)%height*cell+1)[1] == 255
	}
	population := 0
	for i := range width * height {
		x, y, neighbours := i%width, i/width, 0
		for n := range 9 {
			if n != 4 && alive(before, x+n%3-1, y+n/3-1) {
				neighbours++
			}
		}
		want := neighbours == 3 || neighbours == 2 && alive(before, x, y)
		if alive(after, x, y) != want {
			b.Fatalf("the cell at %d,%d had %d neighbours, and alive is now %t", x, y, neighbours, !want)
		}
		if want {
			population++
		}
	}
	if population < 1000 {
		b.Errorf("only %d cells live", population)
	}
}

// wantOrbit expects the first core to move at the speed it was given, with light where it is.
func wantOrbit(b tab, before, after [][]float64, picture image.Image) {
	const dt, pixels = 0.01, 0.24 * 400
	for axis, speed := range []float64{-0.28, 0.2} {
		if got := (after[0][axis] - before[0][axis]) / dt; math.Abs(got-speed) > 0.02 {
			b.Errorf("the core's speed on axis %d is %g, want %g", axis, got, speed)
		}
	}
	core, sky := levels(picture, int(320+pixels*before[0][0]), int(200+pixels*before[0][1])), levels(picture, 5, 5)
	if core[0] < 100 || sky[0] > 10 {
		b.Errorf("the core's pixel is %v, and the sky's %v", core, sky)
	}
}

const ownShader = `#version 430
layout(local_size_x = 8, local_size_y = 8) in; // <b id="markup">text</b>
struct Item { vec3 place; int tag; };
buffer Items { uint total; Item items[]; };
layout(constant_id = 0) const int TAG = -5;
layout(rgba8) writeonly uniform image2D picture;
uniform vec2 tint;
void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    atomicAdd(total, 1u);
    items[p.y * 4u + p.x] = Item(vec3(p, 0.1), TAG);
    imageStore(picture, ivec2(p), vec4(tint, p.x / 3.0, 1));
}`

const copyShader = `#version 430
layout(local_size_x = 1) in;
uniform sampler2D photo;
layout(rgba8) writeonly uniform image2D copy;
void main() { ivec2 p = ivec2(gl_GlobalInvocationID.xy); imageStore(copy, p, texelFetch(photo, p, 0).bgra); }`

const choosePicture = `(async () => {
	const canvas = new OffscreenCanvas(9, 9), chosen = new DataTransfer();
	Object.assign(canvas.getContext("2d"), { fillStyle: "rgb(10, 20, 30)" }).fillRect(0, 0, 9, 9);
	chosen.items.add(new File([await canvas.convertToBlob()], "plain.png"));
	Object.assign(document.querySelector("[aria-label='picture for photo']"), { files: chosen.files }).dispatchEvent(new Event("change"));
})()`

func TestPlaygroundEditing(t *testing.T) {
	chromiumtest.Require(t)
	b := visit(t, playground(t), "/#saxpy")
	b.shows("tbody", "0\t10\n1\t22\n2\t34\n3\t46\n4\t18\n")
	b.set("a", "0.5")
	b.set("contents of y", "100")
	b.shows("tbody", "0\t100\n1\t100.5\n2\t101\n")
	b.set("First row", "1023")
	b.shows("tbody", "1023\t611.5")
	b.set("First row", "0")
	b.set("a", "<i>two</i>")
	b.shows("#failure", `"<i>two</i>" is not a number`)
	b.set("a", "3")

	b.edit("a * x", "b * x")
	b.shows("#problems", "10:13")
	b.shows("#glsl .line:nth-child(10).error .fault", "b")
	b.screenshot("error")
	x, y := b.place(".fault", 0.1, 0.5)
	b.check(chromedp.Do(b.ctx, chromedp.MouseClickXY(x, y), chromedp.KeyEvent("c")))
	b.shows("#problems", "'cb'") // The caret went where the text is drawn.
	b.edit("cb * x", "a - x")
	b.click("#tab-both")
	b.shows("#wgsl", "a - ")
	b.shows("tbody", "0\t103\n1\t102\n")

	b.check(chromedp.Do(b.ctx, chromedp.Reload()))
	b.shows("tbody", "0\t103\n1\t102\n")
	b.click("#revert")
	b.shows("tbody", "0\t10\n1\t22\n")
	b.click("#revert")
	b.shows("#glsl", "a - x")

	b.set("Device", "cpu:check")
	b.edit("y[i] +=", "y[i + 1u] +=")
	b.shows("#glsl .line:nth-child(10).error", "out of range")
	b.screenshot("finding")

	b.set("invocations of pass 1", "4, 2")
	b.edit("", ownShader)
	b.shows("#glsl", `<b id="markup">text</b>`)
	b.set("tint", "1, 0.2")
	for i, device := range []string{"cpu", ""} {
		b.set("Device", device)
		b.set("TAG", strconv.Itoa(-i-1))
		b.shows("table", fmt.Sprintf("place.x\tplace.y\tplace.z\ttag\ntotal\t8\n0\t0\t0\t0.1\t%d\n1\t1\t0\t0.1", -i-1))
		if got := levels(b.canvas(), 1, 1); got != [4]int{255, 51, 85, 255} {
			t.Errorf("on %q the pixel is %v", device, got)
		}
	}
	if b.eval(`document.querySelector("#markup")`) != "null" {
		t.Error("a comment became markup")
	}

	// A run that never ended leaves this mark.
	b.eval(`localStorage.setItem("tandem-play:running", "true")`)
	b.check(chromedp.Do(b.ctx, chromedp.EmulateViewport(420, 860), chromedp.Reload()))
	b.shows("#notice", "did not finish")
	b.shows("#verdict", "Compiles")
	b.click("#run")
	b.shows("tbody", "total\t8")
	b.screenshot("narrow")

	b.edit("", copyShader)
	b.shows("#inputs", "photo")
	b.eval(choosePicture)
	b.until(func() (bool, string) {
		got := levels(b.canvas(), 1, 1)
		return got == [4]int{30, 20, 10, 255}, fmt.Sprint("the copy of the picture is ", got)
	})
}

func TestPlaygroundAnswersOnlyLoopbackNames(t *testing.T) {
	handler := playground(t)
	for host, want := range map[string]int{"localhost:8484": http.StatusOK, "other.example:8484": http.StatusForbidden} {
		request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Host = host
		if handler.ServeHTTP(reply, request); reply.Code != want {
			t.Errorf("Host %q gave %d, want %d", host, reply.Code, want)
		}
	}
}

func TestPlaygroundWordsARemedyForItsOwnFields(t *testing.T) {
	chromiumtest.Require(t)
	b := visit(t, playground(t), "/#saxpy")
	b.shows("tbody", "0\t10\n")
	b.edit("local_size_x = 64) in;", "local_size_x = 60) in; shared float s; void wait() { s = 0.0; barrier(); }")
	b.edit("void main() {", "void main() { wait();")
	b.shows("#failure", "set the invocations to 1080 and guard")
}
