package transfer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func ok(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// open returns a CPU device on which Go stands in for the move kernel, which the conformance suite tests.
func open(t *testing.T) *Device {
	adapters, err := driver.Backends()[0].Adapters(t.Context())
	ok(t, err)
	device, err := adapters[0].Open(t.Context(), driver.Config{})
	ok(t, err)
	d := &Device{Info: new(device.Info()), Queue: queue.New(queue.Owner{MayWait: func() error { return nil }})}
	ok(t, d.Queue.Start(device))
	t.Cleanup(func() { ok(t, d.Queue.Close()) })
	d.Allocator, d.Run = alloc.New(d.Queue, d.Info), func(h Helper) error {
		arg := func(name string) int64 { return reflect.ValueOf(h.Args[name]).Int() }
		bound := func(name string) []byte {
			s, isSpan := h.Args[name].(Span)
			if !isSpan {
				data, _ := binary.Append(nil, binary.LittleEndian, h.Args[name])
				return data
			}
			data := make([]byte, s.Size)
			if ok(t, s.download(t.Context(), data)); s.Offset%driver.BindAlign != 0 || s.Size%4 != 0 {
				t.Errorf("%d bytes at %d cannot be bound", s.Size, s.Offset)
			}
			return data
		}
		to, from, s := bound("to"), bound("from"), h.Args["to"].(Span)
		for at := range min(arg("toSize"), int64(4*h.Count[0])) {
			if row, column := at/arg("toPitch"), at%arg("toPitch"); column < arg("rowBytes") {
				to[arg("toStart")+at] = from[arg("fromStart")+row*arg("fromPitch")+column]
			}
		}
		return d.Queue.Write(s.Memory.Buffer, s.Offset, to, queue.Use{Object: &s.Memory.Object, Access: queue.Writes})
	}
	return d
}

func TestAnyRangeBehavesAsASliceDoes(t *testing.T) {
	const size = 1001
	d, noise := open(t), rand.NewChaCha8([32]byte{})
	rng := rand.New(noise)
	var spans [3]Span
	var want [3][size]byte
	for i, d := range []*Device{d, d, open(t)} {
		var err error
		spans[i], err = d.Temporary(t.Context(), size)
		ok(t, err)
	}
	spans[1].Mirror()
	for range 2000 {
		i, j, n := rng.IntN(3), rng.IntN(3), []int64{rng.Int64N(8), rng.Int64N(size), 600, size}[rng.IntN(4)]
		at, from, data := rng.Int64N(size-n+1), rng.Int64N(size-n+1), make([]byte, n)
		_, _ = noise.Read(data)
		switch s := spans[i].Cut(at, n); rng.IntN(4) {
		case 0:
			ok(t, s.Write(data))
		case 1:
			data = want[j][from:][:n]
			ok(t, s.CopyFrom(t.Context(), spans[j].Cut(from, n)))
		case 2:
			clear(data)
			ok(t, s.Fill(t.Context(), []byte{0}))
		case 3:
			if n > 0 && n%2 == 0 {
				copy(data[n/2:], data)
				ok(t, s.Fill(t.Context(), data[:n/2]))
			} else {
				data = nil
			}
		}
		copy(want[i][at:], data)
		got := make([]byte, size-from)
		if ok(t, spans[i].Cut(from, size-from).Read(t.Context(), got)); !bytes.Equal(got, want[i][from:]) {
			t.Fatalf("buffer %d is wrong after a change of %d bytes at %d", i, n, at)
		}
	}
}

func TestRowsOfTexelsTravelWithoutTheirPadding(t *testing.T) {
	d, m := open(t), &alloc.Memory{Desc: driver.ImageDesc{Dim: tree.Dim2D, Format: "r8", Size: [3]int{3, 3, 1}, Levels: 1}}
	buffer, err := d.Temporary(t.Context(), 5)
	ok(t, errors.Join(err, d.Allocator.Image(m, driver.Device.NewImage)))
	box := func(x, y, width, height int) *Texels {
		b := d.Level(m, 0)
		b.Origin, b.Size = [3]int{x, y, 0}, [3]int{width, height, 1}
		return &b
	}
	ok(t, errors.Join(
		box(0, 0, 3, 3).Write([]byte("abcdefghi")),
		box(1, 1, 2, 2).CopyFrom(t.Context(), box(0, 0, 2, 2)), // abc dab gde
		box(0, 1, 2, 2).CopyToBuffer(buffer.Cut(1, 4)),         // dagd
		box(0, 0, 3, 1).CopyFromBuffer(buffer.Cut(2, 3)),
		box(2, 1, 1, 2).Fill([]byte("z")),
	))
	if got, err := box(0, 0, 3, 3).Read(t.Context()); string(got) != "agddazgdz" {
		t.Errorf("got %q, %v", got, err)
	}
}
