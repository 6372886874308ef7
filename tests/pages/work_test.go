package pages

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
)

// TestPlaygroundKeepsWork has one browser for all its parts. Each starts on the example saxpy, with nothing of the user's.
func TestPlaygroundKeepsWork(t *testing.T) {
	chromiumtest.Require(t)
	b := visit(t, playground(t), "/#saxpy")
	for _, part := range []struct {
		name string
		test func(tab)
	}{
		{"undo", undoKeepsShadersApart}, {"sizes", sizesFollowTheShader}, {"fields", fieldsYieldToTheSource}, {"fills", fillsMustFit},
		{"paused", aPausedSimulationStandsStill}, {"export", resultsAndProgramAgree}, {"link", linksAddAndNeverReplace},
		{"pictures", linksCarryPictures}, {"files", filesOpenAsTheyAreSaved},
		{"stop", stopEndsAHungRun}, {"marks", marksGoWithTheirBug}, {"tabs", twoTabsKeepBothVersions},
		{"full", fullStorageIsReported}, {"released", releasedStorageOpensWhole},
	} {
		b.run(part.name, func(b tab) {
			b.eval(`[...document.querySelectorAll("#mine a")].forEach((a) => {
				location.hash = a.hash;
				dispatchEvent(new Event("hashchange"));
				document.querySelector("#delete").click();
			})`)
			b.eval(`location.hash = "saxpy"`)
			b.shows("a[href='#saxpy'][aria-current=true]", "Buffers")
			b.eval(`revert.textContent.startsWith("Revert") && revert.click()`)
			b.is("", `mine.innerText`)
			b.shows("tbody", "0\t10\n1\t22\n")
			part.test(b)
		})
	}
}

// oneAxis makes a shader of its declarations and of the body of main, in which i is the invocation.
func oneAxis(declarations, body string) string {
	return "#version 430\nlayout(local_size_x = 64) in;\n" + declarations + "\nvoid main() {\nuint i = gl_GlobalInvocationID.x;\n" + body + "\n}\n"
}

// fills is a shader that sets every element to a value.
func fills(value int) string {
	return oneAxis("buffer Y { int y[]; };", fmt.Sprintf("y[i] = %d;", value))
}

func example(b tab, id string) string {
	b.Helper()
	text, err := os.ReadFile("../../internal/wasm/play/page/gallery/" + id + ".comp")
	b.check(err)
	return string(text)
}

func (b tab) holds(source string) {
	b.Helper()
	b.is(source, `document.querySelector("textarea").value`)
}

func (b tab) field(label, want string) {
	b.Helper()
	b.is(want, `document.querySelector(%s).value`, fmt.Sprintf("[aria-label=%q]", label))
}

func (b tab) control(key string) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierCtrl))))
}

// pauseAtStart holds an animation at its first frame. It waits for the last edit to compile, since that starts the run again.
func (b tab) pauseAtStart() {
	b.Helper()
	b.is("false", `document.querySelector("#export-go").disabled`)
	b.shows("#clock", "frame")
	b.click("#step")
	b.click("#restart")
	b.shows("#clock", "frame 1 ")
}

// openOwn opens one of the user's shaders.
func (b tab) openOwn(name string) {
	b.Helper()
	b.click(fmt.Sprintf("#mine a[title=%q]", name))
	b.field("Name", name)
}

func (b tab) reload() {
	b.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.Reload()))
}

func undoKeepsShadersApart(b tab) {
	saxpy := example(b, "saxpy")
	b.edit("", fills(1))
	b.click("#revert")
	b.holds(saxpy)
	b.shows("#mine", "Untitled")
	b.control("z")
	b.holds(fills(1))

	b.edit("1;", "2")
	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent("3;")))
	b.holds(fills(23))
	b.click("#new")
	b.field("Name", "Untitled 2")
	blank := b.eval(`document.querySelector("textarea").value`)
	b.edit("0.5", "0.25")
	for range 3 {
		b.control("z")
	}
	b.holds(blank)

	b.openOwn("Untitled")
	b.until(func() (bool, string) {
		b.control("z")
		return b.eval(`document.querySelector("textarea").value`) == fills(1), "undo does not lead back to the pasted shader"
	})
	b.control("z")
	b.holds(saxpy)
	b.shows("tbody", "0\t10\n1\t22\n") // The example's settings came back with its text.
	b.control("y")
	b.holds(fills(1))

	b.click("#delete")
	b.is("Untitled 2", `mine.innerText`)
	b.click("#message button")
	b.holds(fills(1))
	b.click("a[href='#saxpy']")
	b.holds(saxpy)
	b.shows("#copies", "Untitled")
}

// loadPicture gives an image a picture, in which the pixel at x, y is 10x, 20y, 30, and the last is half clear.
func (b tab) loadPicture(name string, width, height int) {
	b.Helper()
	b.shows("#inputs", name)
	b.eval(`(async (name, width, height) => {
		const canvas = new OffscreenCanvas(width, height), chosen = new DataTransfer(), pixels = new ImageData(width, height);
		for (let i = 0; i < width * height; i++) pixels.data.set([i %% width * 10, Math.floor(i / width) * 20, 30, i < width * height - 1 ? 255 : 99], 4 * i);
		canvas.getContext("2d").putImageData(pixels, 0, 0);
		chosen.items.add(new File([await canvas.convertToBlob()], "ramp.png"));
		Object.assign(document.querySelector("[aria-label='picture for " + name + "']"), { files: chosen.files }).dispatchEvent(new Event("change"));
	})(%s, %s, %s)`, name, width, height)
	b.shows("#inputs", "Remove ramp.png")
}

func (b tab) pixel(x, y int, want [4]int) {
	b.Helper()
	b.until(func() (bool, string) {
		got := levels(b.canvas(), x, y)
		return got == want, fmt.Sprintf("the pixel at %d,%d is %v, want %v", x, y, got, want)
	})
}

func sizesFollowTheShader(b tab) {
	b.edit("y[]", "sums[]")
	b.edit("y[i] +=", "sums[i] +=")
	b.shows("tbody", "0\t0\n1\t2\n") // The example's pass followed y.
	_, belowHeader, _ := strings.Cut(b.eval(`document.querySelector("textarea").value`), "in;\n")
	b.edit(belowHeader, "buffer Y { float y[]; };\nvoid main() { y[gl_GlobalInvocationID.x] += 1.0; }")
	b.shows("tbody", "0\t1\n1\t1\n") // with none of the example's fill
	b.set("length of y", "5000")
	b.field("invocations of pass 1", "5000")
	b.set("invocations of pass 1", "2048")

	b.edit("", "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\nlayout(rgba8) writeonly uniform image2D picture;\n"+
		"void main() { imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(1)); }")
	b.field("invocations of pass 1", "256, 256")
	b.pixel(255, 255, [4]int{255, 255, 255, 255})

	b.set("size of picture", "70")
	b.edit("", oneAxis("layout(rgba8) writeonly uniform image1D picture;", "imageStore(picture, int(i), vec4(1, 0, 0, 1));"))
	b.field("invocations of pass 1", "70")
	b.pixel(69, 0, [4]int{255, 0, 0, 255})

	b.edit("", copyShader)
	b.set("size of photo", "4, 4")
	b.loadPicture("photo", 21, 9)
	for _, label := range []string{"size of photo", "size of copy", "invocations of pass 1"} {
		b.field(label, "21, 9")
	}
	b.pixel(20, 7, [4]int{30, 140, 200, 255})
	b.is("false", `dispatchEvent(new Event("beforeunload", { cancelable: true })) === false`)
	b.reload()
	b.pixel(20, 7, [4]int{30, 140, 200, 255})
	b.is("1", `document.querySelectorAll("#mine img").length`)
	b.screenshot("picture")

	// An example of several passes takes a shader that has only main.
	b.click("a[href='#nbody']")
	b.holds(example(b, "nbody"))
	b.edit("", fills(4))
	b.shows("tbody", "0\t4\n")
	b.shows("#clock", "Done")
}

func fieldsYieldToTheSource(b tab) {
	b.set("a", "3")
	b.shows("tbody", "1\t23\n")
	b.shows("[aria-label='Reset a']", "↺")
	b.edit("y[i] +=", "y[i] -=")
	b.shows("tbody", "1\t17\n")
	b.edit("a = 2.0", "a = 5.0")
	b.shows("tbody", "1\t15\n")
	b.field("a", "5")
	b.edit("a = 5.0", "a = 2.0")
	b.shows("tbody", "1\t18\n")

	b.edit("uniform float a", "layout(constant_id = 0) const float a")
	b.shows("#verdict", "Compiles")
	b.is("false", `document.querySelector("#export-go").disabled`)
	b.set("a", "oops")
	b.shows("#problems", "oops")
	b.set("a", "4")
	b.shows("tbody", "1\t16\n")
	b.edit("a = 2.0", "a = 6.0")
	b.shows("tbody", "1\t14\n")

	b.set("times of pass 1", "2")
	b.shows("tbody", "1\t8\n")
	b.set("times of pass 1", "")
	b.shows("tbody", "1\t14\n")
	b.set("times of pass 1", "0")
	b.shows("#notice", "does not run")
	b.set("times of pass 1", "1.5")
	b.shows("#failure", `has "1.5"`)
}

const wideTypes = "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"

func fillsMustFit(b tab) {
	b.edit("", strings.Replace(oneAxis("struct S { uint u; int8_t b; float f; uint64_t l; }; buffer Y { S y[]; };", "y[i].f += 1.0;"), "#version 430\n", wideTypes, 1))
	b.shows("table", "u\tb\tf\tl")
	for fill, want := range map[string]string{
		"-1": "-1 does not fit uint,", "1.5": "1.5 does not fit uint,", "4294967296, 0": "4294967296 does not fit uint,", "NaN": "NaN does not fit uint,",
		"1, 128": "128 does not fit int8_t", "1, 1, 1e39, 1": "too large for float", "1, 1, 1.5": "1.5 does not fit", "index": "does not fit int8_t",
	} {
		b.set("contents of y", fill)
		b.shows("#failure", want)
	}
	b.set("contents of y", "4294967295, -128, 1.5, 18446744073709551615")
	b.shows("tbody", "0\t4294967295\t-128\t2.5\t18446744073709551615\n")
}

func aPausedSimulationStandsStill(b tab) {
	b.edit("", `#version 430
layout(local_size_x = 1) in;
buffer State { float total; };
layout(rgba8) writeonly uniform image2D picture;
uniform float pace = 1.0, red = 0.0;
void main() { total += pace; }
void draw() { imageStore(picture, ivec2(0), vec4(red, total / 255.0, 0, 1)); }`)
	b.set("invocations of pass 1", "1")
	b.set("when pass 1 runs", "frame")
	b.click("#add-pass")
	b.set("function of pass 2", "draw")
	b.shows("#inputs", "picture")
	b.pauseAtStart()
	b.set("pace", "10")
	b.set("red", "1")
	b.pixel(0, 0, [4]int{255, 1, 0, 255})
	b.shows("tbody", "0\t1")
	b.shows("#clock", "frame 1 ")
	b.click("#step")
	b.pixel(0, 0, [4]int{255, 11, 0, 255})

	b.check(chromedp.Do(b.ctx, chromedp.EmulateViewport(390, 860)))
	b.is("", `((all) => all.filter(([e, r], i) => r.right > 390 || r.width < 24 || e.tagName === "INPUT" && r.width < 60 ||
		all.slice(i + 1).some(([, s]) => r.left < s.right && s.left < r.right && r.top < s.bottom && s.top < r.bottom)).map(([e]) => e.ariaLabel ?? e.textContent))(
		[...document.querySelectorAll("#passes :is(input, select, small, .pass > button)")].map((e) => [e, e.getBoundingClientRect()]))`)
	b.is("true", `document.documentElement.scrollWidth <= 390`)
	b.check(chromedp.Do(b.ctx, chromedp.EmulateViewport(1360, 860)))
}

func stopEndsAHungRun(b tab) {
	endless := oneAxis("buffer Y { int y[]; };", "while (y[i] == 0) {}")
	for i, device := range []string{"", "cpu"} {
		b.set("Device", device)
		b.edit("", fills(10+i))
		b.shows("tbody", fmt.Sprint("0\t", 10+i))
		b.edit("", endless)
		// On a GPU such a run soon ends by itself, so the page presses Stop as soon as it has begun.
		b.is("Stopped", `new Promise((done) => {
			const look = setInterval(() => {
				if (!clock.textContent.startsWith("Running") || !localStorage.getItem("tandem-play:running")) return;
				document.querySelector("#stop").click();
				clearInterval(look);
				done(clock.textContent);
			});
		})`)
		b.is("", `table.innerText.trim()`)
		b.is("true", `document.querySelector("#save-csv").disabled`)
	}
	b.click("#run")
	b.shows("#clock", "Running… 1 s")
	b.screenshot("running")
	b.edit("", fills(12)) // A newer run does not wait for the hung one.
	b.shows("tbody", "0\t12\n")

	b.set("Device", "")
	b.edit("", oneAxis("buffer Y { int y[]; };", "if (i == 0u) do { y[0]++; } while (y[0] < 70000);"))
	b.shows("tbody", "0\t70000\n") // more rounds than a first try has
	// A copy that did not compile would leave the GPU with the endless loop.
	b.is("true", `Promise.all([import("./loops.js"), import("./tandem.js")]).then(([{ withBoundedLoops, bounded }, { translate }]) =>
		translate(withBoundedLoops(%s, "main"), { entry: bounded.entry })).then(({ wgsl }) => wgsl.includes("tandem_left"))`,
		oneAxis("buffer Y { int y[]; };", `while (y[i] == 0) { assert(max(i, 1u) > 0u, "a, b)"); assert(i < 9999u); }`))
	if os.Getenv("TANDEM_LONG") != "" {
		b.edit("", oneAxis("buffer Y { int y[]; };", "for (;;) barrier();"))
		b.shows("#failure", "endless loop")
	}
}

func marksGoWithTheirBug(b tab) {
	const marked = `[...document.querySelectorAll("#glsl .line")].flatMap((line, i) => line.matches(".error") ? [i + 1] : [])`
	racy := oneAxis("buffer Y { int y[]; };", "if (i == 0u) y[0] = 1;\nif (i == 1u) y[1] = y[0];")
	b.set("Device", "cpu:check")
	b.edit("", racy)
	b.is("6,7", marked)
	b.screenshot("race")

	b.edit("uint i", "unit i")
	b.is("5", marked)
	b.click("#run") // The last version that compiled runs, and has its race.
	b.is("false", `clock.textContent.startsWith("Running")`)
	b.is("5", marked)
	b.shows("#verdict", "error")

	b.edit("unit i", "uint i")
	b.is("6,7", marked)
	b.set("Device", "")
	b.shows("#clock", "Done")
	b.is("", marked)
	b.shows("#verdict", "Compiles")
}

func (b tab) toFront() {
	b.Helper()
	_, err := chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{})
	b.check(err)
}

func twoTabsKeepBothVersions(b tab) {
	b.edit("", fills(1))
	ctx, leave := chromedp.NewContext(b.ctx)
	defer b.toFront()
	defer leave()
	other := tab{b.T, ctx}
	other.check(chromedp.Do(ctx, chromedp.Navigate(b.eval(`location.href`))))
	other.holds(fills(1))
	b.edit("y[i] = 1", "y[i] = 2")
	other.holds(fills(2)) // It has changed nothing, so it follows.
	other.edit("y[i] = 2", "y[i] = 3")
	b.shows("#message", "Another tab")
	b.holds(fills(2))
	b.field("Name", "Untitled copy")
	other.shows("#mine", "Untitled copy")
	other.holds(fills(3))

	// A tab that was asleep has missed the news of a change.
	b.eval(`((key) => localStorage.setItem(key, localStorage.getItem(key).replace("= 2", "= 4")))("tandem-play:project:" + location.hash.slice(4))`)
	b.edit("y[i] = 2", "y[i] = 5")
	for name, value := range map[string]int{"Untitled": 3, "Untitled copy": 4, "Untitled copy copy": 5} {
		b.openOwn(name)
		b.holds(fills(value))
	}
}

func fullStorageIsReported(b tab) {
	b.eval(`(() => {
		for (let size = 1 << 22, n = 0; size > 0;) {
			try { localStorage.setItem("ballast" + n++, "x".repeat(size)); } catch { size >>= 1; }
		}
	})()`)
	b.edit("", fills(6))
	b.shows("#unsaved", "storage is full")
	b.is("false", `dispatchEvent(new Event("beforeunload", { cancelable: true }))`)
	b.screenshot("full")
	b.click("#revert")
	b.openOwn("Untitled")
	b.holds(fills(6))
	b.eval(`Object.keys(localStorage).filter((key) => key.startsWith("ballast")).forEach((key) => localStorage.removeItem(key))`)
	b.edit("= 6", "= 7")
	b.is("true", `unsaved.hidden`)

	b.edit("", copyShader)
	b.eval(`IDBObjectStore.prototype.put = () => { throw new DOMException("no room", "QuotaExceededError"); }`)
	b.loadPicture("photo", 3, 2)
	b.shows("#unsaved", "the pictures of")
	b.pixel(1, 0, [4]int{30, 0, 10, 255})
}

// These are as the first release stored them: no version, the example's settings among the user's, and Times as a number.
func releasedStorageOpensWhole(b tab) {
	twice := oneAxis("readonly buffer X { float x[]; }; buffer Y { float y[]; }; uniform float a = 2.0; // `mine`", "y[i] += a * x[i];")
	b.eval(`Object.entries({
		"example": "saxpy",
		"project:saxpy": {
			source: %s, passes: [{ entry: "main", counts: "3", when: "once", times: 2, swap: "" }, { entry: "main", counts: "1", when: "once", times: 0 }],
			inputs: { x: { size: "1024", value: "index" }, y: { size: "7", value: "100" }, a: { min: -10, max: 10, value: "3" } },
		},
		"project:life": { source: "not yet GLSL", passes: [{ entry: "evolve", counts: "160, 100", when: "frame", times: null, swap: "cells, next" }], inputs: {} },
		"project:later": { version: 2, source: "" },
	}).forEach(([key, value]) => localStorage.setItem("tandem-play:" + key, JSON.stringify(value)))`, twice)
	b.eval(`history.replaceState(null, "", "/")`)
	b.reload()
	b.shows("tbody", "0\t100\n1\t106\n2\t112\n3\t100\n")
	b.holds(twice)
	b.shows("#extent", "of 7")
	b.field("a slider", "3")
	b.field("times of pass 2", "0")
	b.is("1", `JSON.parse(localStorage.getItem("tandem-play:project:saxpy")).version`)

	b.openOwn("Game of Life, edited")
	b.holds("not yet GLSL")
	b.field("swap of pass 1", "cells, next")
	b.click("#mine a[title=Unreadable]")
	b.shows("#message", "version 2")
	b.eval(`localStorage.removeItem("tandem-play:project:later")`)
	b.click("a[href='#saxpy']")
	b.holds(example(b, "saxpy"))
}
