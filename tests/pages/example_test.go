package pages

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/wasm/site"
)

func TestExampleAnimatesACanvas(t *testing.T) {
	chromiumtest.Require(t)
	program := site.Program{Package: "../../examples/ripples"}
	t.Run("serve", func(t *testing.T) {
		server, built := site.NewServer(program), make(chan error, 1)
		go func() { built <- server.Run(t.Context(), func() {}, func(err error) { built <- err }) }()
		if err := <-built; err != nil {
			t.Fatal(err)
		}
		wantRipples(visit(t, server, "/"))
	})
	t.Run("build", func(t *testing.T) {
		dir := t.TempDir()
		if err := program.Build(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
		wantRipples(visit(t, http.FileServer(http.Dir(dir)), "/"))
	})
}

// wantRipples checks the two channels that stand still, and that the third moves.
func wantRipples(b tab) {
	const width, height = 480, 320
	b.until(func() (bool, string) {
		got, _ := b.try(`document.querySelector("canvas")?.width`)
		return got == fmt.Sprint(width), "the canvas's width is " + got
	})
	first := b.canvas()
	for y := range height {
		for x := range width {
			got := levels(first, x, y)
			if math.Abs(float64(got[0])-255*float64(x)/width) > 1 || math.Abs(float64(got[2])-255*float64(y)/height) > 1 || got[3] != 255 {
				b.Fatalf("the pixel at %d,%d is %v", x, y, got)
			}
		}
	}
	b.until(func() (bool, string) {
		return levels(b.canvas(), 240, 160)[1] != levels(first, 240, 160)[1], "the rings stand still"
	})
	b.screenshot("page")
}
