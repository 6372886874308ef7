package main

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/bench"
	"github.com/tandem-gpu/tandem/compute"
)

func TestBenchReportsRatiosOnEveryDevice(t *testing.T) {
	devices, err := compute.Devices(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var reports []bench.Report
	out := tandem(t, "bench", "--device", "all", "--quick", "--only", "run", "--json").succeeds(t)
	if err := json.Unmarshal([]byte(out), &reports); err != nil || len(reports) != len(devices) {
		t.Fatalf("for %d devices: %v\n%s", len(devices), err, out)
	}
	for _, report := range reports {
		if len(report.Rows) != 2 || !report.Quick {
			t.Errorf("%s: %+v", report.Device, report)
		}
		for _, row := range report.Rows {
			byHand := strings.HasPrefix(report.Device, "gl") || strings.HasPrefix(report.Device, "wgpu")
			if row.Tandem <= 0 || byHand != (row.Direct > 0) || byHand && math.Abs(row.Ratio*row.Direct/row.Tandem-1) > 1e-9 {
				t.Errorf("%s: %+v", report.Device, row)
			}
		}
	}
}

func TestBenchTimesATextbookKernelOnTheDriverAlone(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "kernels")
	var reports []bench.Report
	out := tandem(t, "bench", "--device", "all", "--quick", "--only", "textbook tally", "--export", folder, "--json").succeeds(t)
	if err := json.Unmarshal([]byte(out), &reports); err != nil {
		t.Fatal(err)
	}
	for _, report := range reports {
		row := report.Rows[0]
		if strings.HasPrefix(report.Device, "cpu") == (row.Direct > 0) || math.Abs(row.Problem.Seconds*1e6/row.Tandem-1) > 1e-9 {
			t.Errorf("%s: %+v", report.Device, row)
		}
	}
	text, textErr := os.ReadFile(filepath.Join(folder, "tally-8.k"))
	counts, err := os.ReadFile(filepath.Join(folder, "tally-8.f32"))
	var total float32
	for word := range slices.Chunk(counts, 4) {
		total += math.Float32frombits(binary.LittleEndian.Uint32(word))
	}
	if !strings.HasPrefix(string(text), "// 256 1 8 1 2048 131072\n") || total != 131072 {
		t.Errorf("%v words were counted (%v) by this (%v):\n%s", total, err, textErr, text)
	}
}

func TestBenchPrintsEveryRow(t *testing.T) {
	out := tandem(t, "bench", "--device", "cpu").succeeds(t)
	for _, name := range bench.Names() {
		if !strings.Contains(out, "\n  "+name+" ") {
			t.Errorf("no row %q in:\n%s", name, out)
		}
	}
	if r := tandem(t, "bench", "--only", "nothing"); r.status != statusWrongCall || !strings.Contains(r.stderr, "saxpy") {
		t.Errorf("an unknown work gave %+v", r)
	}
}
