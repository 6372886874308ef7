package dashboard

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/tests/dashboard/workload"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/web"
)

func TestDebugger(t *testing.T) {
	browser := newBrowser(t)
	t.Run("native", func(t *testing.T) {
		start(t, "gl", workload.Debugged)
		checkDebugger(openPage(t, browser, must(web.Serve(t.Context()))(t)), "gl")
	})
	t.Run("wasm", func(t *testing.T) {
		hub := must(web.Serve(t.Context(), web.Hub()))(t)
		openPage(t, browser, buildSite(t, "testdata/inbrowser", hub)+"#debugged").shows("#state", "Running")
		checkDebugger(openPage(t, browser, hub), "wgpu")
	})
}

func checkDebugger(p page, backend string) {
	p.choose("5", "series")
	p.press("c")
	p.shows("#changed", "^100 of 128 elements changed")
	p.screenshot("capture")
	file := p.fetch(property("#capture-file", "href"))
	checkOneWriter(p, backend)
	checkStepping(p)
	checkLongLoop(p)
	checkNoWriter(p)
	checkSeveralWriters(p, backend)
	checkCaptureFile(p, file)
}

func variable(name string) string { return fmt.Sprintf("[data-variable=%s] dd", quote(name)) }

// at waits until the present step is at a place, and starts with a text.
func (p page) at(place, text string) {
	p.Helper()
	p.shows("#step h4, #step .result", `^`+place+`\b.*\n`+exactly("%s", text)[1:])
}

// checkOneWriter asks about sums[1].value. Invocation 1 starts from tile[62], adds 1 and doubles that.
func checkOneWriter(p page, backend string) {
	p.click("#changes tbody tr:nth-child(3) a.number")
	p.shows("main h2", exactly("What wrote sums[1].value?"))
	p.shows("#values", exactly("Before 0 After, on %s 126 After, in the replay 126 same", backend))
	p.shows("#writers", exactly("Invocation (1,0,0) wrote it at series:20."))
	p.shows("#agreement", `^This comes from a replay on the CPU.* Every result is that of`)
	p.shows("#doubts", "^$")
	p.at("series:20", fmt.Sprintf("sums[1] = {value: 126.0, terms: %d}", workload.Rounds))
	p.shows("#listing [aria-current]", "^20$")
	p.shows("#variables", fmt.Sprintf(`^i uint 1 s Sum \.value 126\.0 \.terms %d$`, workload.Rounds))
	p.screenshot("writer")
}

func checkStepping(p page) {
	p.press("pp")
	p.at("series:19", "s.value = 126.0")
	p.press("p")
	p.shows(variable("s.value"), `^63\.0$`)

	p.press(",") // with no breakpoint, to the start
	p.at("series:11", "uint i = 1")
	p.shows("#variables", "^i uint 1$")
	p.press("nn")
	p.at("series:13", "barrier()")
	p.click("#shared summary")
	p.shows(variable("tile[62]"), `^62\.0$`)
	p.click("#shared summary")
	p.expect(property("#shared details", "open"), "false")

	p.click(`#listing [data-line="16"]`)
	p.press(".")
	p.at("series:16", "call term(j = 0)")
	p.press("N")
	p.at("series:16", "s.value = 63.0")
	p.press(".n")
	p.at("term.glsl:3", "float t = 0.0")
	p.shows("#terms", exactly("j 1 j + 1 2 1 / (j + 1) 0 integer division of 1 by 2"))
	p.shows("#calls", exactly("term term.glsl:3 main series:16"))
	p.shows("#variables", `^j int 1 t float 0\.0$`)
	p.shows("#listing pre", `^// <img src=x`)
	p.expect(`document.querySelectorAll("main img").length`, "^0$")
	p.press("b")
	p.screenshot("call")

	p.expect("location.hash", "term.glsl")
	p.do(chromedp.Reload())
	p.ready()
	p.at("term.glsl:3", "float t = 0.0")
	p.press("u")
	p.at("series:16", "s.value = 63.0")
	p.press(",") // the breakpoint in the included file
	p.at("term.glsl:3", "float t = 0.0")
	p.press("bpP")
	p.at("series:15", "round 2: j < rounds is true")
}

func checkLongLoop(p page) {
	p.press("e,,,") // the last round has two steps at the breakpoint
	p.at("series:15", fmt.Sprintf("… %d rounds left out, from round 201, with %d steps", workload.Rounds-201, 7*(workload.Rounds-201)))
	p.shows("#step .note", "These rounds pass a breakpoint")
	p.shows(variable("s.terms"), exactly("%d", workload.Rounds-1))
	p.screenshot("gap")
	p.set("round", 250)
	p.at("series:15", "round 250: j < rounds is true")
	p.shows(variable("s.terms"), "^249$")
	p.press(",,,")
	p.at("series:15", "… 48 rounds left out, from round 201, with 336 steps")
}

func checkNoWriter(p page) {
	p.choose("5", "series")
	p.click("[data-tab=after]")
	p.set("at", 110)
	p.shows("#rows [aria-current]", "^110 0 0$")
	p.screenshot("after")
	p.click(`[data-index="110"] td:last-child a`)
	p.shows("main h2", exactly("What wrote sums[110].terms?"))
	p.shows("#writers", exactly("No invocation wrote it in the replay."))
	p.screenshot("no-writer")
	p.set("who", "110")
	p.shows(".debugger .toolbar .badge", "does not write this value")
	p.press(".")
	p.at("series:20", "if (i < 100u) is false")
	p.set("who", "128")
	p.shows(".note", "no such invocation: series is launched with 128 by 1 by 1")

	// A link to a capture that has been replaced leads to no other.
	link := p.expect("location.hash", ".*who=128.*")[0]
	p.choose("5", "series")
	p.press("c")
	p.eval(fmt.Sprintf("location.hash = %s", quote(link)))
	p.shows(".empty h2", "This capture is gone")
}

func checkSeveralWriters(p page, backend string) {
	p.choose("5", "crowd")
	p.press("c")
	p.click("#changes tbody tr:first-child a.number")
	p.shows("main h2", exactly("What wrote total?"))
	p.shows("#writers", exactly("256 invocations wrote it, all with atomic functions. In the replay the last was (255,0,0), at crowd:7."))
	p.shows("#doubts", `^The replay differs from the device elsewhere.*winner is 2 on the device and 1 in the replay\.[^\n]*$`)
	p.click(".debugger summary")
	p.shows("#writer-list tbody tr:nth-child(11)", "^236 more$")
	p.click("#writer-list tbody tr:nth-child(4) a")
	p.at("crowd:7", "total = 3")
	p.screenshot("several")

	p.set("column", 1)
	p.shows("#values", exactly("Before 0 After, on %s 2 After, in the replay 1 different", backend))
	p.shows("#doubts .note", `^The replay is not what the device did\. .* left 2 here, and the replay 1\..*\nUnless barriers or atomics order these writes, they race`)
	p.shows(".debugger .toolbar .badge", "the replay's steps, not the device's")
	p.at("crowd:8", "winner = 1")
	p.click(".debugger summary")
	p.screenshot("differs")

	p.choose("5", "crowd")
	p.click(`[data-tab="1"]`)
	p.click("[data-tab=after]")
	p.click("[data-tab=table]")
	p.click(`[data-index="35"] td:nth-child(3) a`)
	p.shows("main h2", exactly("What wrote canvas(3, 2).g?"))
	p.shows("#writers", exactly("Invocation (35,0,0) wrote it at crowd:9."))
}

// checkCaptureFile runs the download of the kernel "series" on another device.
func checkCaptureFile(p page, file []byte) {
	launch := must(capture.Load(bytes.NewReader(file)))(p)
	restored := must(backends.Open(p, "cpu").Restore(p.Context(), launch))(p)
	defer restored.Close()
	must(0, restored.Call.Launch(restored.Grid))(p)
	sums := must(compute.Reinterpret[float32](restored.Memory[0].(*compute.Buffer[byte])))(p)
	if got := must(sums.Download(p.Context()))(p); got[2] != 126 || got[2*99] != 2*(92+1) || got[2*100] != 0 {
		p.Errorf("the file's launch gives %v", got)
	}
	if got := must(restored.Memory[0].(*compute.Buffer[byte]).Download(p.Context()))(p); !slices.Equal(got, launch.Arguments[0].After) {
		p.Error("the file's results are not those of its launch")
	}
}
