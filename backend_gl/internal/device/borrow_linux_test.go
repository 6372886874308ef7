//go:build cgo

package device

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

// Mesa gains nothing by it, but can stand in for a GPU.
func TestLargeBuffersBorrowMemory(t *testing.T) {
	d := openDevice(t)
	if !slices.Contains(d.info.Extensions, "GL_EXT_memory_object_fd") {
		prereq.Met(t, errors.New("the driver imports no memory"))
	}
	expected := d.loans.allowed
	d.thread.Do(func() { d.loans.allowed = true })
	k := must(addKernel(t, d, addSource, nil))
	borrowed := func(b driver.Buffer) (is bool) {
		d.thread.Do(func() { is = d.loans.backing[b.(*buffer).id].object != 0 })
		return is
	}
	descriptors := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }

	_ = must(os.Open(os.DevNull)).Close() // which starts the poller, with descriptors of its own
	first := must(d.NewBuffer(mostOwn - leastBorrowed))
	if borrowed(first) || d.loans.lender != nil {
		t.Error("Vulkan was opened for a program with little data")
	}
	const size = leastBorrowed + 4
	data, before := noise(size), 0
	for round := range 20 {
		b := must(d.NewBuffer(size))
		if !borrowed(b) {
			if expected {
				t.Fatal("the buffer has OpenGL's own memory")
			}
			prereq.Met(t, errors.New("no Vulkan driver lends this one memory"))
		}
		got := make([]byte, size)
		if err := d.Read(t.Context(), b, 0, got); err != nil || !bytes.Equal(got, make([]byte, size)) {
			t.Fatalf("a new buffer is not zeroed, or %v", err)
		}
		copy(data, four(5))
		if err := d.Write(t.Context(), b, 0, data); err != nil {
			t.Fatal(err)
		}
		submit(t, d, add(k, b, 2))
		copy(data, four(5*3+2))
		if err := d.Read(t.Context(), b, 0, got); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("the buffer lost its contents, or %v", err)
		}
		if err := d.Write(t.Context(), b, 0, data); err != nil { // which is still under way at the release
			t.Fatal(err)
		}
		if b.Release(); round == 1 {
			d.thread.Do(gl.Finish)
			before = descriptors()
		}
	}
	first.Release()
	d.thread.Do(gl.Finish)
	if after := descriptors(); after > before || d.loans.own != 0 || len(d.loans.backing) != 0 {
		t.Errorf("%d descriptors became %d, and %d bytes of %d buffers are still counted", before, after, d.loans.own, len(d.loans.backing))
	}
}

// Borrowed memory that was not given back would run out, and the last buffers would be OpenGL's.
func TestBorrowedMemoryIsGivenBack(t *testing.T) {
	d := openDevice(t)
	if !d.loans.allowed || os.Getenv("TANDEM_LONG") == "" {
		t.Skip("this needs TANDEM_LONG, and a GPU that borrows memory")
	}
	const size = 1 << 30
	for range d.info.GlobalMemory/size + 8 {
		b := must(d.NewBuffer(size))
		if d.thread.Do(gl.Finish); d.loans.own != 0 {
			t.Fatal("the buffer has OpenGL's own memory")
		}
		b.Release()
	}
}
