package conformance

import (
	"slices"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestGrowKeepsContents(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, mode := range []compute.Access{compute.ReadWrite, compute.Mirrored} {
			want := []byte{1, 2, 3}
			b := upload(t, dev, want, compute.WithAccess(mode))
			view, pending, before := must(b.View(1, 3)), must(b.StartRead()), dev.Memory()
			for _, n := range []int{2, 0, 301, 7, 1<<20 + 5} {
				more := sequence(n, func(i int) byte { return byte(i*7 + n) })
				same(t, []int{must(b.Append(more)), must(b.Grow(n % 5))}, []int{len(want), len(want) + n})
				want = append(append(want, more...), make([]byte, n%5)...)
				check(t, view.Fill(byte(n)))
				want[1], want[2] = byte(n), byte(n)
				holds(t, b, want)
			}
			holds(t, view, want[1:3])
			same(t, must(pending.Wait(t.Context())), []byte{1, 2, 3})
			if m := dev.Memory(); m.Bytes != before.Bytes+int64(len(want)-3) || m.Buffers != before.Buffers {
				t.Errorf("the memory went from %+v to %+v", before, m)
			}
		}
	})
}

func TestCallsFollowGrowth(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 1) in; buffer B { uint v[]; }; void main() { v[v.length() - 1] += uint(v.length()); }`)
		b := zeros[uint32](t, dev, 4)
		whole, part := must(k.Bind(compute.Args{"v": b})), must(k.Bind(compute.Args{"v": must(b.View(1, 3))}))
		want := make([]uint32, 4)
		for _, n := range []int{1, 100, 1000, 3} {
			for range 3 {
				check(t, whole.Run(1))
				want[len(want)-1] += uint32(len(want))
			}
			check(t, part.Run(1))
			want[2] += 2
			must(b.Grow(n))
			want = append(want, make([]uint32, n)...)
		}
		holds(t, b, want)
	})
}

func TestAppendingIsAmortised(t *testing.T) {
	dev := backends.Open(t, "cpu")
	b := zeros[uint32](t, dev, 0)
	for range 1000 {
		must(b.Append(counting(100)))
	}
	holds(t, b, slices.Repeat(counting(100), 1000))
	if copied := dev.Counters().BytesCopied; copied > 3*400_000 {
		t.Errorf("appending 400 kB copied %d bytes", copied)
	}
}

func TestAppendFromManyGoroutines(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		b := zeros[uint32](t, dev, 0)
		var all sync.WaitGroup
		for g := range uint32(4) {
			all.Go(func() {
				for round := range uint32(20) {
					data, got := slices.Repeat([]uint32{100*g + round}, 333), make([]uint32, 333)
					at, err := b.Append(data)
					if err == nil {
						err = b.Read(t.Context(), at, got)
					}
					if err != nil || !slices.Equal(got, data) {
						t.Errorf("read %v at %d, want %d: %v", got[0], at, data[0], err)
					}
				}
			})
		}
		all.Wait()
		if runs := slices.Compact(must(b.Download(t.Context()))); len(runs) != 80 || b.Len() != 80*333 {
			t.Errorf("%d elements are in %d runs", b.Len(), len(runs))
		}
	})
}

func TestGrowRefusals(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		b := upload(t, dev, counting(3), compute.WithAccess(compute.HostReadable))
		refused(t, errOf(b.Append(counting(1))), compute.ErrInvalid, "HostReadable")
		refused(t, errOf(b.Grow(-1)), compute.ErrInvalid, "-1")
		refused(t, errOf(must(b.View(0, 3)).Grow(1)), compute.ErrInvalid, "a view cannot grow")
		refused(t, errOf(b.Grow(int(dev.Info().Limits.BufferBytes/4))), compute.ErrLimit)
		holds(t, b, counting(3))

		scratch := must(compute.Scratch[uint32](dev, 64))
		check(t, scratch.Fill(9))
		check(t, scratch.Close())
		scratch = must(compute.Scratch[uint32](dev, 1))
		must(scratch.Grow(2))
		must(scratch.Grow(5000))
		holds(t, must(scratch.View(1, 5003)), make([]uint32, 5002))
		check(t, scratch.Close())
		refused(t, errOf(scratch.Grow(1)), compute.ErrClosed)
	})
	backends.EachLowered(t, "binding=1024", func(t *testing.T, dev *compute.Device) {
		b := zeros[uint32](t, dev, 4)
		call := must(compile(t, dev, copyShader).Bind(compute.Args{"from": b, "to": b}))
		check(t, call.Run(4))
		must(b.Grow(253))
		refused(t, call.Run(4), compute.ErrLimit, "has grown")
	})
}
