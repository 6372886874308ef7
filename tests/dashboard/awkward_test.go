package dashboard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/tests/dashboard/workload"
)

const anAwkwardSite = `workload/awkward\.go:\d+`

// checkAwkward goes through a dashboard that shows workload.Awkward.
func checkAwkward(p page) {
	p.Helper()
	checkChangesOfEachOutput(p)
	checkEveryMember(p)
	checkSlicedRun(p)
	checkFarColumn(p)
	checkOneNaNInMillions(p)
	checkOneNaNInAPicture(p)
	checkFormats(p)
	checkNarrowRange(p)
	checkKernelList(p)
	checkEventList(p)
}

func checkChangesOfEachOutput(p page) {
	p.choose("5", "pair")
	p.press("c")
	p.shows(".tabs:first-child a", exactly("idle · output, unchanged\nmany · output, changed\nfew · output, changed"))
	p.shows("#changed, #listed", exactly("900 of 900 elements changed (900 values)\nValues 1 to 100"))
	p.press("]")
	p.shows("#listed, #changes tbody tr:first-child", `^Values 101 to 200\n100 value`)
	p.screenshot("changes")
	p.click(`[data-tab="2"]`)
	const few = `^2 of 900 elements changed \(2 values\)\n3 value \d+ \d+\n5 value \d+ \d+$`
	p.shows("#changed, #changes tbody tr", few)
	p.clickAt(".strip", 0.9, 0.5) // past the last change
	p.expect("location.hash", `from=8\d\d`)
	p.shows("[aria-busy=false] [aria-busy=false] :is(#changed, #changes tbody tr)", few)
	p.click("[name=discard]")
}

func checkEveryMember(p page) {
	p.choose("5", "clock")
	p.press("c")
	p.shows("#changed, #changes tbody tr", `^ticks changed \(1 value\)\n0 ticks \d+ \d+$`)
	p.set("table", 2)
	p.shows("#others, #changed", exactly("There are changes in ticks.\nNo change in c."))
	p.screenshot("members")
	p.click("[name=discard]")

	p.choose("2", "state")
	p.shows(fact("Type"), exactly("uint ticks; float gain; float[2] limits; float[] c"))
	p.shows("#statistics tbody tr", `\nticks, gain gain – – – 1, first at 0 0\nlimits value 0 0 0 0 1, first at 1\nc value 0 1 `)
	p.shows(".alarm", exactly("1 NaN\n1 infinite"))
	p.screenshot("statistics")
	p.click(".alarm:last-child")
	p.shows("#rows [aria-current]", exactly("1 -Inf"))
	p.click(".alarm")
	p.shows("[data-marked]", exactly("NaN"))
}

func checkSlicedRun(p page) {
	p.choose("5", "sweep")
	p.press("c")
	p.shows("#changed", exactly("512 of 512 elements changed (512 values)"))
	p.shows(".arguments tbody tr:first-child", exactly("invocations %d", workload.SlicedLength))
	p.click("[name=discard]")
	// Each round of the program runs both once, pair first.
	p.expect(`((runs) => runs("pair") - runs("sweep"))((name) => parseInt(document.querySelector("[data-item=" + name + "] small").innerText.replaceAll(",", "")))`, "^[01]$")
}

// inSight is a script for whether the middle of an element can be seen.
func inSight(selector string) string {
	return fmt.Sprintf(`((e, box = e?.getBoundingClientRect()) => e && e === document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))(document.querySelector(%s))`, quote(selector))
}

func checkFarColumn(p page) {
	p.choose("2", "wide")
	p.shows("#statistics tbody tr:first-child", exactly("[%d] 0 0 0 1, first at %d 0", workload.WideColumn, workload.WideRow))
	for range 2 { // the second time, the link is to the present address
		p.eval(property(".scroll", "scrollTo(0, 0)"))
		p.click("#statistics a")
		p.shows(fmt.Sprintf(`[data-index="%d"] [data-marked]`, workload.WideRow), exactly("NaN"))
		p.expect(inSight("[data-marked]")+" && "+inSight("#rows [aria-current] td"), "true")
	}
	p.screenshot("column")

	p.choose("2", "too wide")
	p.shows(".details :is(.badges, .note)", `^12 numbers not checked\nThese leave out the last 6 numbers of each element`)
	p.screenshot("too-wide")
}

func checkOneNaNInMillions(p page) {
	const width = 2048
	marked := map[int]string{workload.BigNaNAt: "NaN", workload.BigInfAt: "+Inf"}
	p.choose("2", "big")
	for at, value := range marked {
		p.click("[data-tab=heat]")
		p.shows(".legend", "Each cell is the mean of 4×3 values")
		p.expect(`document.querySelectorAll(".ring").length`, "^2$")
		p.pointAt(".raster", 0.1, 0.1)
		p.shows(".tip", `^x \d+ to \d+, y \d+ to \d+ The mean of these values is 0\.\d+ Click`)
		x, y := float64(at%width)/width, float64(at/width)/(workload.BigLength/width+1)
		p.pointAt(".raster", x, y)
		p.shows(".tip", fmt.Sprintf(`^x %d, y %d \[[\d,]+\] = \Q%s\E Click`, at%width, at/width, value))
		p.screenshot("heat")
		p.clickAt(".raster", x, y)
		p.shows("#rows [aria-current]", exactly("%d %s", at, value))
	}

	p.click("[data-tab=line]")
	p.expect(property(".plot", "ariaLabel"), exactly("Line plot of 3,000,000 values from 0 to 1"))
	// Where the middle row of pixels turns red, as shares of the plot's width.
	red := strings.Split(p.expect(`((plot) => [...new Uint32Array(plot.getContext("2d").getImageData(0, plot.height >> 1, plot.width, 1).data.buffer)]
		.flatMap((pixel, x, all, isRed = (p) => (p & 255) > (p >> 16 & 255) + 80) => isRed(pixel) && !isRed(all[x - 1]) ? x / plot.width : []))(document.querySelector(".plot"))`, `^[\d.]+,[\d.]+$`)[0], ",")
	p.screenshot("line")
	p.clickAt(".plot", must(strconv.ParseFloat(red[1], 64))(p), 0.5)
	p.shows("#rows [aria-current]", exactly("%d NaN", workload.BigNaNAt))
}

func checkOneNaNInAPicture(p page) {
	p.choose("2", "sky")
	p.expect(pixel(workload.SkyNaNX/2, workload.SkyNaNY/2), exactly("255,0,255,255"))
	p.expect(pixel(workload.SkyInfX/2, workload.SkyInfY/2), exactly("255,0,255,255"))
	p.expect(`document.querySelectorAll(".ring").length`, "^2$")
	p.screenshot("picture")
	p.clickAt(".raster", float64(workload.SkyNaNX+9)/workload.SkyWidth, float64(workload.SkyNaNY)/workload.SkyHeight) // near is enough
	p.shows("#rows [aria-current]", exactly("%d NaN", workload.SkyNaNY*workload.SkyWidth+workload.SkyNaNX))
}

func checkFormats(p page) {
	for format, texel := range map[string]string{"rgb10_a2": "1 0 0.50048876 1 0.33333334", "rgb10_a2ui": "1 0 512 1023 1", "r11f_g11f_b10f": "1 0 0.5 1"} {
		p.choose("2", format)
		p.expect(pixel(0, 0)+` + " " + `+pixel(1, 0), exactly("255,0,0,255 0,128,255,255"))
		p.screenshot(format)
		p.click("[data-tab=table]")
		p.shows(`[data-index="1"]`, exactly("%s", texel))
	}
	p.choose("2", "depth") // which would be all white from 0 to 1
	p.expect(pixel(1, 0), exactly("51,51,51,255"))
	p.shows(".legend", "^Black is 100, full is 355")
	p.click("[name=stretch]")
	p.shows(".legend", "^Black is 0, full is 1, and some values lie beyond")
}

// noteLabels makes window.labels the texts that were last drawn on a chart.
const noteLabels = `((canvas, { fillText, reset } = canvas) => Object.assign(canvas, {
	reset() { window.labels = []; reset.call(this); },
	fillText(text, ...rest) { labels.push(text); fillText.call(this, text, ...rest); },
}))(CanvasRenderingContext2D.prototype)`

func checkNarrowRange(p page) {
	p.choose("2", "narrow")
	p.eval(noteLabels)
	p.click("[data-tab=line]")
	p.expect("window.labels", `^1000,1000\.00000002,1000\.00000004,1000\.00000006,1000\.00000008,0,`)
	p.screenshot("narrow")
	p.click("[data-tab=histogram]")
	p.expect(property(".plot", "ariaLabel"), ` 1000 to 1000\.0000000015: 2 values$`)
	p.expect("window.labels", `,1000\.0000000[24],.*1000\.00000008`)
	p.click("[data-tab=heat]")
	p.shows(".legend", `^1000 1000\.000000099 `)
}

func checkKernelList(p page) {
	p.choose("3", "clock")
	lines := p.shows(fact("Launched from")+" div, "+fact("Compiled at"), fmt.Sprintf(`^(%s) [\d,]+ runs seen\n(%[1]s) [\d,]+ runs seen\n(%[1]s)$`, anAwkwardSite))
	if len(slices.Compact(lines[1:])) != 3 {
		p.Errorf("launched and compiled at %q", lines[0])
	}
	p.expect(`[...document.querySelectorAll(".item")].map((e) => Number(e.style.getPropertyValue("--share"))).every((share, i, all) => i === 0 || share <= all[i - 1])`, "true")
	p.shows(".item:last-child", `^shader at awkward\.go:\d+ 0 runs$`) // which was compiled first
	p.screenshot("kernels")
	p.set("sort", 3)
	p.shows(".item strong", `^clock\npair\nshader at awkward\.go:\d+\nshader at awkward\.go:\d+ \(2\)\nsweep$`)
}

func checkEventList(p page) {
	p.press("4")
	p.shows("#listed", `^The latest 40 of \d+ events in view$`)
	p.pointAt("#events tbody tr:nth-child(3)", 0.2, 0.5)
	p.shows(".timeline .badge", "paused under the pointer")
	rows, kept := p.shows("#events tbody tr", "(?s).+")[0], p.shows("#kept", ".+")[0]
	p.expect(property("#kept", "innerText !== "+quote(kept)), "true")
	p.shows("#events tbody tr", exactly("%s", rows))
	p.clickAt("#events tbody tr:nth-child(3)", 0.2, 0.5)
	p.shows("#events [aria-current]", exactly("%s", strings.Split(rows, "\n")[2]))
	p.press("]")
	p.shows("#listed", `^41 to \d+ of \d+ events in view$`)

	p.pointAt("h1", 0.5, 0.5)
	p.press("l/")
	p.eval("document.activeElement.select()") // this way of pressing a key also types it
	p.press("SWEEP\r")
	p.shows("#events tbody tr", `^(sweep [\d.]+ s `+aTime+` `+anAwkwardSite+`(\n|$))+$`)
	p.click("#events .item")
	p.shows("#event", `^sweep Zoom to it GPU time `+aTime+` .* Slices ([2-9]|\d\d+) .* invocations 512 `)
	p.screenshot("filter")
}
