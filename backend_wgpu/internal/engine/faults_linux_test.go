package engine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/rerun"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// status returns a number from the kernel's account of this process.
func status(t *testing.T, name string) (n int64) {
	text, err := os.ReadFile("/proc/self/status")
	must(t, err)
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	_, err = fmt.Sscan(rest, &n)
	must(t, err)
	return n
}

func roundTrip(t *testing.T, d *Device, size int) {
	t.Helper()
	b, data, got := newBuffer(t, d, size), noise(7, size), make([]byte, size)
	must(t, d.Write(t.Context(), b, 0, data))
	must(t, d.Read(t.Context(), b, 0, got))
	if !bytes.Equal(got, data) || !bytes.Equal(submit(t, d, []driver.Command{{Op: driver.OpRead, Src: b, Size: 64}})[0], data[:64]) {
		t.Fatal("the data came back changed")
	}
}

// A software device is made to run out of address space. A real GPU is left
// alone, since wgpu would go on to fill the host's memory.
func TestRunningOutOfMemory(t *testing.T) {
	if !rerun.Inside(t) {
		return
	}
	d := open(t)
	if d.info.Type != driver.CPU {
		t.Skip("the device is a real GPU")
	}
	roundTrip(t, d, 4096)
	const size = 512 << 20
	room := uint64(status(t, "VmSize"))<<10 + 3*size + size/2
	must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: room, Max: room}))
	var held []driver.Buffer
	var err error
	for len(held) < 16 && err == nil {
		var b driver.Buffer
		if b, err = d.NewBuffer(size); err == nil {
			held = append(held, b)
		}
	}
	if !errors.Is(err, driver.ErrOutOfMemory) || len(held) == 0 {
		t.Fatalf("after %d buffers: %v", len(held), err)
	}
	if _, err := d.NewImage(driver.ImageDesc{Dim: tree.Dim2D, Format: "rgba32f", Size: [3]int{8192, 8192, 1}, Levels: 1}); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("an image: %v", err)
	}
	held[0].Release()
	newBuffer(t, d, size).Release()
	roundTrip(t, d, 4096)
}

func TestOpeningAndClosingLeaksNothing(t *testing.T) {
	if !rerun.Inside(t) {
		return
	}
	cycles := func(n int) (kilobytes, threads int64, files int) {
		for range n {
			t.Run("", func(t *testing.T) { roundTrip(t, open(t), 1<<20) })
		}
		debug.FreeOSMemory()
		entries, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		return status(t, "VmRSS"), status(t, "Threads"), len(entries)
	}
	kilobytes0, threads0, files0 := cycles(20)
	kilobytes, threads, files := cycles(200)
	t.Logf("resident kB %d to %d, threads %d to %d, files %d to %d", kilobytes0, kilobytes, threads0, threads, files0, files)
	// A cycle touches 3 MiB of the device's memory, and Go may add a thread or two.
	if kilobytes-kilobytes0 > 40<<10 || threads-threads0 > 8 || files > files0 {
		t.Error("something grew")
	}
}
