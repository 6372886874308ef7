//go:build !js

package conformance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// A cached binary is written only when the driver had to compile, so the folder
// shows whether one was used.
func TestDiskCache(t *testing.T) {
	for _, selector := range backends.Selectors() {
		if selector == "gl" || selector == "vk" { // no other backend has binaries
			t.Run(selector, func(t *testing.T) { testDiskCache(t, selector) })
		}
	}
}

func testDiskCache(t *testing.T, selector string) {
	dir := t.TempDir()
	var saved bytes.Buffer
	run := func(options ...compute.OpenOption) (entries []string) {
		t.Helper()
		dev := backends.Open(t, selector, options...)
		k := must(dev.CompileFS(t.Context(), valueFiles("7u"), "k.comp"))
		saved.Reset()
		if check(t, k.Save(&saved)); valueOf(t, k) != 7 {
			t.Fatal("wrong result")
		}
		check(t, dev.Close())
		return must(filepath.Glob(filepath.Join(dir, "*")))
	}
	t.Setenv("TANDEM_CACHE", dir)
	if entries := run(compute.NoDiskCache()); len(entries) != 0 {
		t.Fatalf("with the cache off it wrote %v", entries)
	}
	if got := valueOf(t, must(backends.Open(t, selector).Load(t.Context(), &saved))); got != 7 || len(must(os.ReadDir(dir))) != 0 {
		t.Errorf("got %d; want 7 from the saved binary, with nothing compiled", got)
	}
	entries := run()
	if len(entries) != 1 {
		t.Fatalf("the cache holds %v, want one entry", entries)
	}
	first := must(os.Stat(entries[0]))
	if run(); !os.SameFile(first, must(os.Stat(entries[0]))) {
		t.Error("a good entry was written again")
	}
	good := must(os.ReadFile(entries[0]))
	for _, bad := range [][]byte{nil, good[:len(good)/2], append(slices.Clone(good[:len(good)-1]), ^good[len(good)-1])} {
		check(t, os.WriteFile(entries[0], bad, 0o600))
		if run(); bytes.Equal(must(os.ReadFile(entries[0])), bad) {
			t.Error("a damaged entry was left")
		}
	}
	run(compute.CacheDir(filepath.Join(entries[0], "under-a-file"))) // a folder that nobody can write
}

// BenchmarkCaches reports how many times faster than a first compilation each cache
// answers. Every shader is new, so the driver's own cache knows none at first.
func BenchmarkCaches(b *testing.B) {
	dir := compute.CacheDir(b.TempDir())
	first, second := backends.Open(b, "gl", dir), backends.Open(b, "gl", dir)
	var took [3]time.Duration
	for b.Loop() {
		source := fmt.Sprintf("#version 450\nlayout(local_size_x = 64) in; buffer B { vec4 v[]; };\nvoid main() { vec4 x = v[%d];\n%s v[gl_GlobalInvocationID.x] = x; }",
			rand.IntN(1<<20), strings.Repeat("x = sin(x.yzwx) * v[int(x.x)] + normalize(x);\n", 50))
		for i, dev := range []*compute.Device{first, second, second} {
			start := time.Now()
			check(b, must(dev.Compile(b.Context(), source)).Close())
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[0].Microseconds())/float64(b.N), "µs-uncached")
	b.ReportMetric(float64(took[0])/float64(took[1]), "×-disk")
	b.ReportMetric(float64(took[0])/float64(took[2]), "×-memory")
}
