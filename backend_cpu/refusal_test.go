package backend_cpu

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/compute"
)

// refused is a target on a system that gives no executable memory.
type refused struct{}

func (refused) Width() int    { return 16 }
func (refused) Lanes(int) int { return 8 }

func (refused) Assemble(p *lir.Program) (lir.Code, error) {
	p.Allocate(4, 4)
	return nil, errors.New("no executable memory")
}

func TestWithoutExecutableMemoryAKernelIsStillCompiled(t *testing.T) {
	defer func(usual mode) { modes[""] = usual }(modes[""])
	modes[""] = mode{target: refused{}}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var log bytes.Buffer
	dev, err := compute.Open(t.Context(), compute.Select("cpu"), compute.LogTo(slog.New(slog.NewTextHandler(&log, nil))))
	check(err)
	k, err := dev.Compile(t.Context(), `#version 450
		layout(local_size_x = 64) in;
		buffer Y { uint y[]; };
		void main() { y[gl_GlobalInvocationID.x] += gl_GlobalInvocationID.x; }`)
	check(err)
	got := make([]uint32, 1000)
	y, err := compute.Upload(dev, got)
	check(err)
	for range 3 {
		check(k.Run(len(got), compute.Args{"y": y}))
	}
	check(y.Read(t.Context(), 0, got))
	check(dev.Close())
	for i, n := range got {
		if n != 3*uint32(i) {
			t.Fatalf("y[%d] is %d", i, n)
		}
	}
	if text := log.String(); strings.Count(text, "runs slowly") != 1 || !strings.Contains(text, "without machine code: no executable memory") {
		t.Errorf("the log is %q", text)
	}
}
