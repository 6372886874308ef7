package conformance

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func randomBytes(r *rand.Rand, n int) []byte {
	return sequence(n, func(int) byte { return byte(r.Uint32()) })
}

// Every transfer, on every alignment, is compared with the same on a slice.
func TestTransfersOfAnyRange(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, size := range []int{1, 7, 1000, 3<<20 + 5} {
			r := rand.New(rand.NewPCG(1, uint64(size)))
			model, other := randomBytes(r, size), randomBytes(r, size)
			b, o := upload(t, dev, model), upload(t, dev, other)
			for step := range min(60, 30<<20/size) {
				n := r.IntN(size + 1)
				at, from := r.IntN(size-n+1), r.IntN(size-n+1)
				view := must(b.View(at, at+n))
				switch step % 5 {
				case 0:
					data := randomBytes(r, n)
					check(t, b.Write(at, data))
					copy(model[at:], data)
					clear(data) // the call has copied it
				case 1:
					check(t, view.CopyFrom(t.Context(), must(o.View(from, from+n))))
					copy(model[at:], other[from:from+n])
				case 2:
					check(t, view.CopyFrom(t.Context(), must(b.View(from, from+n))))
					copy(model[at:], model[from:from+n])
				case 3:
					value := byte(step % 2 * step)
					check(t, view.Fill(value))
					copy(model[at:], slices.Repeat([]byte{value}, n))
				default:
					got := make([]byte, n)
					check(t, b.Read(t.Context(), from, got))
					same(t, got, model[from:from+n])
				}
				holds(t, b, model)
			}
		}
	})
}

func TestLargeTransfer(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		data := counting(18<<20 + 3) // several chunks of staging, and several runs of a fill
		b := upload(t, dev, data)
		holds(t, b, data)
		check(t, must(b.View(1, len(data)-1)).Fill(9))
		for i := 1; i < len(data)-1; i++ {
			data[i] = 9
		}
		holds(t, b, data)
	})
}

func TestFillWithStructs(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		odd := zeros[[3]byte](t, dev, 101)
		check(t, odd.Fill([3]byte{1, 2, 3}))
		holds(t, odd, slices.Repeat([][3]byte{{1, 2, 3}}, 101))

		value := [100]uint32(counting(100))
		long := zeros[[100]uint32](t, dev, 5)
		check(t, must(long.View(1, 4)).Fill(value))
		holds(t, long, [][100]uint32{{}, value, value, value, {}})
	})
}

func TestNewBuffersAreZeroed(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for range 5 {
			b := zeros[uint32](t, dev, 5000)
			holds(t, b, make([]uint32, 5000))
			check(t, b.Fill(0xdeadbeef))
			check(t, b.Close())
			check(t, dev.Wait(t.Context()))
		}
	})
}

func TestEmptyBuffers(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		empty := upload(t, dev, []uint32{})
		check(t, empty.Fill(3))
		check(t, empty.Write(0, nil))
		check(t, empty.CopyFrom(t.Context(), zeros[uint32](t, dev, 0)))
		check(t, compile(t, dev, addShader).Run(0, compute.Args{"data": empty, "amount": 1}))
		holds(t, empty, nil)

		k := compile(t, dev, `layout(local_size_x = 1) in;
			struct Big { uint words[200]; };
			buffer A { uint a[]; }; buffer B { uint seen; Big b[]; }; buffer C { vec4 c[]; }; buffer Out { ivec3 lengths; };
			void main() { lengths = ivec3(a.length(), b.length(), c.length()); seen += 1u; if (a.length() > 0) a[0] = 1u; }`)
		header, out := upload(t, dev, []uint32{41}), zeros[int32](t, dev, 3)
		check(t, k.Run(1, compute.Args{"a": empty, "B": header, "c": zeros[float32](t, dev, 22), "Out": out}))
		holds(t, out, []int32{0, 0, 5})
		holds(t, header, []uint32{42})
	})
}

func TestViewsBind(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		b, k := upload(t, dev, counting(300)), compile(t, dev, addShader)
		check(t, k.Run(10, compute.Args{"data": must(b.View(128, 138)), "amount": 1000}))
		want := counting(300)
		for i := 128; i < 138; i++ {
			want[i] += 1000
		}
		holds(t, b, want)
		check(t, k.Run(1, compute.Args{"data": must(b.View(3, 9)), "amount": 10}))
		holds(t, must(b.View(2, 5)), []uint32{2, 13, 4})
		holds(t, must(compute.Reinterpret[[2]uint16](must(b.View(5, 7)))), [][2]uint16{{5, 0}, {6, 0}})
	})
}

func TestBufferMistakes(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		b := upload(t, dev, counting(8), compute.Label("ids"))
		refused(t, b.Write(6, counting(3)), compute.ErrInvalid, `"ids"`, "index 6", "has 8")
		refused(t, b.Read(t.Context(), -1, counting(1)), compute.ErrInvalid)
		refused(t, errOf(b.View(5, 4)), compute.ErrInvalid)
		refused(t, b.CopyFrom(t.Context(), zeros[uint32](t, dev, 9)), compute.ErrInvalid, "9", "8")
		refused(t, errOf(compute.Alloc[int](dev, 1)), compute.ErrInvalid, "int32")
		refused(t, errOf(compute.Alloc[struct{ P *int32 }](dev, 1)), compute.ErrInvalid, ".P")
		refused(t, errOf(compute.Alloc[float32](dev, -1)), compute.ErrInvalid)
		refused(t, errOf(compute.Alloc[float32](dev, 1<<50)), compute.ErrLimit, "allows")
		refused(t, errOf(compute.Alloc[[64]float32](dev, 1<<62)), compute.ErrLimit)
		refused(t, errOf(compute.Alloc[float32](nil, 1)), compute.ErrInvalid)
		refused(t, errOf((*compute.Buffer[byte])(nil).Download(t.Context())), compute.ErrInvalid)
		holds(t, b, counting(8))

		view := must(b.View(0, 4))
		check(t, view.Close())
		holds(t, b, counting(8))
		check(t, b.Close())
		refused(t, errOf(view.Download(t.Context())), compute.ErrClosed, `"ids"`)
		refused(t, b.Fill(1), compute.ErrClosed)
		refused(t, compile(t, dev, addShader).Run(1, compute.Args{"data": b, "amount": 1}), compute.ErrClosed)
	})
}

func TestAccessModes(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		hidden := upload(t, dev, counting(4), compute.WithAccess(compute.DeviceOnly))
		refused(t, errOf(hidden.Download(t.Context())), compute.ErrInvalid, "DeviceOnly")
		refused(t, hidden.Write(0, counting(1)), compute.ErrInvalid, "DeviceOnly")
		result := upload(t, dev, make([]uint32, 4), compute.WithAccess(compute.HostReadable))
		refused(t, result.Write(0, counting(1)), compute.ErrInvalid, "HostReadable")
		check(t, result.CopyFrom(t.Context(), hidden))
		holds(t, result, counting(4))

		mirrored := upload(t, dev, counting(4), compute.WithAccess(compute.Mirrored))
		check(t, mirrored.Write(1, []uint32{7}))
		holds(t, mirrored, []uint32{0, 7, 2, 3})
		check(t, compile(t, dev, addShader).Run(4, compute.Args{"data": mirrored, "amount": 10}))
		check(t, mirrored.Write(0, []uint32{5}))
		holds(t, mirrored, []uint32{5, 17, 12, 13})
		check(t, mirrored.Write(3, []uint32{1}))
		holds(t, mirrored, []uint32{5, 17, 12, 1})
		check(t, mirrored.Fill(2))
		holds(t, mirrored, []uint32{2, 2, 2, 2})
	})
}

func TestStartReadSeesTheDataAsOfItsCall(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, n := range []int{0, 5, 1 << 19} {
			b := upload(t, dev, counting(n))
			pending := must(b.StartRead())
			check(t, b.Fill(1))
			check(t, b.Close())
			for range 2 {
				same(t, must(pending.Wait(t.Context())), counting(n))
			}
		}
	})
}

func TestCopyBetweenDevices(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		other := backends.Open(t, backends.Selectors()[0])
		there, here := upload(t, other, counting(100)), zeros[uint32](t, dev, 100)
		refused(t, compile(t, dev, addShader).Run(1, compute.Args{"data": there, "amount": 1}), compute.ErrBind, "another device")
		check(t, here.CopyFrom(t.Context(), there))
		holds(t, here, counting(100))
	})
}

func TestDroppedBuffersAreFreed(t *testing.T) {
	for _, selector := range backends.Selectors() {
		dev := backends.Open(t, selector)
		kept := must(must(compute.Upload(dev, counting(64))).View(0, 4))
		must(compute.Alloc[byte](dev, 1000))
		if peak := dev.Memory().PeakBytes; peak != 1256 {
			t.Errorf("the peak is %d bytes, want 1256", peak)
		}
		for deadline := time.Now().Add(time.Minute); dev.Memory().Buffers > 1 && time.Now().Before(deadline); {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		if m := dev.Memory(); m.Buffers != 1 || m.Bytes != 256 {
			t.Errorf("%s holds %+v, want one buffer of 256 bytes", selector, m)
		}
		holds(t, kept, counting(4))
	}
}

func TestBufferPastSignedSizesIsRefused(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		if info := dev.Info(); info.Backend == "gl" && info.Quirks.Has(quirk.SignedSizes) {
			if _, err := compute.Alloc[uint32](dev, int(max(info.Limits.StorageBytes/4+1, 1<<29))); !errors.Is(err, compute.ErrLimit) {
				t.Errorf("got %v, want ErrLimit", err)
			}
		}
	})
}

// On a tuned device these go by a kernel, but for their ragged ends.
func TestLongCopiesAndFills(t *testing.T) {
	const n = 300_007
	backends.EachLowered(t, "tuned", func(t *testing.T, dev *compute.Device) {
		from, want := sequence(n, func(i int) uint16 { return uint16(i*7 + i>>16) }), make([]uint16, n)
		src, dst := upload(t, dev, from), zeros[uint16](t, dev, n)
		for i, c := range []struct{ to, from, length int }{{0, 0, n}, {8, 264, 200_003}, {1032, 0, 1 << 17}, {16, 3, 250_000}, {5, 8, 250_001}, {n - 140_007, 24, 140_007}} {
			view := must(dst.View(c.to, c.to+c.length))
			check(t, view.Fill(uint16(i)))
			copy(want[c.to:], slices.Repeat([]uint16{uint16(i)}, c.length))
			holds(t, dst, want)
			check(t, view.CopyFrom(t.Context(), must(src.View(c.from, c.from+c.length))))
			copy(want[c.to:], from[c.from:c.from+c.length])
			holds(t, dst, want)
		}
		pairs, triples := zeros[[2]uint32](t, dev, 40_001), zeros[[3]uint32](t, dev, 40_001)
		check(t, errors.Join(pairs.Fill([2]uint32{1, 2}), triples.Fill([3]uint32{1, 2, 3})))
		holds(t, pairs, slices.Repeat([][2]uint32{{1, 2}}, 40_001))
		holds(t, triples, slices.Repeat([][3]uint32{{1, 2, 3}}, 40_001))
	})
	backends.EachLowered(t, "tuned,binding=65536", func(t *testing.T, dev *compute.Device) {
		src, dst := upload(t, dev, counting(n)), zeros[uint32](t, dev, n)
		check(t, errors.Join(dst.CopyFrom(t.Context(), src), src.Fill(0)))
		holds(t, dst, counting(n))
		holds(t, src, make([]uint32, n))
	})
}
