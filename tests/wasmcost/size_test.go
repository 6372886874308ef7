//go:build !js

package wasmcost

import (
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/wasm/site"
)

const example = "github.com/tandem-gpu/tandem/examples/saxpy"

// importsOf returns all that a package needs in wasm.
func importsOf(t *testing.T, path string) []string {
	command := exec.CommandContext(t.Context(), "go", "list", "-deps", path)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Fields(string(out))
}

func TestTheCPUDeviceImportsNoWriterOfMachineCode(t *testing.T) {
	const device = "github.com/tandem-gpu/tandem/backend_cpu"
	imports := importsOf(t, device)
	for target, want := range map[string]bool{"portable": true, "amd64": false, "arm64": false, "native": false} {
		if got := slices.Contains(imports, device+"/internal/jit/"+target); got != want {
			t.Errorf("%s is imported: %v", target, got)
		}
	}
}

func TestTheExampleImportsNothingHeavy(t *testing.T) {
	imports := importsOf(t, example)
	if !slices.Contains(imports, "github.com/tandem-gpu/tandem/backend_wgpu") {
		t.Error("the example has no backend for the browser")
	}
	for _, heavy := range []string{"net", "net/http", "text/template", "encoding/json", "log/slog", "regexp", "math/big", "crypto", "image/png"} {
		if slices.Contains(imports, heavy) {
			t.Error("the example imports ", heavy)
		}
	}
}

// goal is the most bytes that the example may take to download, compiler included.
const goal = 1_600_000

// build returns the example as tandem build writes it.
func build(tb testing.TB) []byte {
	dir := tb.TempDir()
	if err := (&site.Program{Package: example}).Build(tb.Context(), dir); err != nil {
		tb.Fatal(err)
	}
	program, err := os.ReadFile(filepath.Join(dir, "main.wasm"))
	if err != nil {
		tb.Fatal(err)
	}
	return program
}

func TestTheExampleLinksNothingThatItDoesNotCall(t *testing.T) {
	program := build(t)
	for function, want := range map[string]bool{
		"observe.(*Device).Compiled": true, "observe.tracer.Retired": false, "observe.(*Device).startCapture": false,
		"observe.(*Device).Snapshot": false, "compute.kit.AdoptImage": false, "compute.(*Call).plan": false,
		"compute.(*Call).Snapshot": false,
	} {
		if got := bytes.Contains(program, []byte(function+"\x00")); got != want {
			t.Errorf("%s is linked: %v", function, got)
		}
	}
}

// download returns the example's size, and that gzipped.
func download(tb testing.TB) (size, gzipped int) {
	program := build(tb)
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = w.Write(program) // A bytes.Buffer does not fail.
	_ = w.Close()
	return len(program), packed.Len()
}

func TestTheExampleIsASmallDownload(t *testing.T) {
	if _, gzipped := download(t); gzipped > goal {
		t.Errorf("the example is %d bytes gzipped, and may be %d: look for what it newly links, and does not need", gzipped, goal)
	}
}

// BenchmarkDownload reports the example's size, and its ratio to the goal.
func BenchmarkDownload(b *testing.B) {
	var size, gzipped int
	for b.Loop() {
		size, gzipped = download(b)
	}
	b.ReportMetric(float64(size), "bytes")
	b.ReportMetric(float64(gzipped), "gzipped-bytes")
	b.ReportMetric(float64(gzipped)/goal, "×goal")
}
