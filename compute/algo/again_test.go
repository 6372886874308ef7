package algo

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A call like an earlier one queues the steps that were recorded then. These tests change one thing at a time.

func TestAnotherCallHasItsOwnBuffersAndValues(t *testing.T) {
	each(t, func(b bed) {
		const n = 2*job.Grain + 5
		ctx := b.Context()
		for round := range int32(3) {
			xs, ys := noise[int32](b, n), noise[int32](b, n)
			x, y, dst := upload(b, xs), upload(b, ys), poisoned[int32](b, n)
			b.ok(Map(ctx, dst, "negate ? -a * x : y", compute.Args{"a": round + 2, "negate": round != 1, "x": x, "y": y}))
			same(b, "Map", download(b, dst), generate(n, func(i int) int32 { return choose(round != 1, -(round+2)*xs[i], ys[i]) }))
			sums := running(xs, 0, add)
			b.ok(InclusiveScan(ctx, dst, x, OpAdd))
			same(b, "InclusiveScan", download(b, dst), sums[1:])
			total, err := Sum(ctx, x)
			b.ok(errors.Join(err, Sort(ctx, y, Ascending)))
			slices.Sort(ys)
			same(b, "Sum and Sort", append(download(b, y), total), append(ys, sums[n]))
		}
	})
}

func TestAnotherCallMayLieElsewhereOrOverlap(t *testing.T) {
	cpuBed(t).inBothShapes(func(b bed) {
		const n = 100
		data := [2][]uint32{noise[uint32](b, 3*n), noise[uint32](b, 3*n)}
		buffers := [2]*compute.Buffer[uint32]{upload(b, data[0]), upload(b, data[1])}
		type place struct{ buffer, at int }
		places := []place{{0, 0}, {1, 0}, {0, n}, {1, n}, {0, 2 * n}, {0, 1}}
		for range 400 {
			var views [3]*compute.Buffer[uint32]
			var plain [3][]uint32
			var chosen [3]place
			for i := range views {
				p := places[b.IntN(len(places))]
				chosen[i], views[i], plain[i] = p, part(b, buffers[p.buffer], p.at, p.at+n), data[p.buffer][p.at:][:n]
			}
			err := Map(b.Context(), views[0], "3u * x + y", compute.Args{"x": views[1], "y": views[2]})
			straddles := slices.ContainsFunc(chosen[1:], func(p place) bool {
				return p.buffer == chosen[0].buffer && p.at != chosen[0].at && max(p.at-chosen[0].at, chosen[0].at-p.at) < n
			})
			if straddles != errors.Is(err, compute.ErrInvalid) || !straddles && err != nil {
				b.Fatalf("%v gave %v", chosen, err)
			}
			for i := 0; i < n && !straddles; i++ {
				plain[0][i] = 3*plain[1][i] + plain[2][i]
			}
			same(b, fmt.Sprint(chosen), slices.Concat(download(b, buffers[0]), download(b, buffers[1])), slices.Concat(data[0], data[1]))
		}
	})
}

func TestAnotherCallIsCheckedAgain(t *testing.T) {
	b := cpuBed(t)
	x, closed := upload(b, []uint32{1, 5, 9}), allocate[uint32](b, 3)
	dst, elsewhere := allocate[uint32](b, 3), allocate[uint32](cpuBed(t), 3)
	b.ok(closed.Close())
	for _, c := range []struct {
		name    string
		value   any
		kind    error
		message string
	}{
		{"limit", -1, compute.ErrInvalid, "cannot be negative"},
		{"limit", math.MaxInt32 + 1, compute.ErrInvalid, "cannot hold"},
		{"scale", 1e300, compute.ErrInvalid, "cannot hold"},
		{"scale", nil, compute.ErrInvalid, "give a number"},
		{"x", elsewhere, compute.ErrInvalid, "another device"},
		{"x", (*compute.Buffer[uint32])(nil), compute.ErrInvalid, "x is nil"},
		{"x", closed, compute.ErrClosed, "closed"},
	} {
		const expr = "x > limit ? uint(scale * x) : 0u"
		args := compute.Args{"x": x, "limit": 4, "scale": 2.0}
		b.ok(Map(b.Context(), dst, expr, args))
		args["scale"], args[c.name] = 3.0, c.value
		if err := Map(b.Context(), dst, expr, args); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("with %v for %s: %v", c.value, c.name, err)
		}
		same(b, "dst", download(b, dst), []uint32{0, 10, 18})
	}
}

func TestAnotherCallSeesABufferGrow(t *testing.T) {
	b := cpuBed(t)
	x := upload(b, []int32{0})
	for n := int32(1); n < 200; n++ {
		b.ok(errorOf(x.Append([]int32{n})))
		for range 2 {
			sum, err := Sum(b.Context(), x)
			b.ok(err)
			same(b, "the sum", []int32{sum}, []int32{n * (n + 1) / 2})
		}
	}
}

func TestAHalfIsAFloatInAnExpression(t *testing.T) {
	b := cpuBed(t)
	x := upload(b, []float32{2})
	for _, factor := range []float32{1.5, -0.25} {
		b.ok(Map(b.Context(), x, "x * factor", compute.Args{"x": x, "factor": compute.ToHalf(factor)}))
	}
	same(b, "the product", download(b, x), []float32{-0.75})
}

func TestACallKeepsNoBufferAlive(t *testing.T) {
	dev, err := compute.Open(t.Context(), compute.Select("cpu")) // computetest would object to the leak
	b := bedOn(t, dev)
	b.ok(err)
	t.Cleanup(func() { b.ok(dev.Close()) })
	func() {
		x, err := compute.Alloc[float32](b.dev, 3*job.Grain)
		b.ok(err)
		for range 2 {
			b.ok(errors.Join(Map(b.Context(), x, "x + a", compute.Args{"x": x, "a": 1.0}), Sort(b.Context(), x, Ascending), errorOf(Sum(b.Context(), x))))
		}
	}()
	for deadline := time.Now().Add(time.Minute); b.dev.Memory().Buffers > 0; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("the memory is %+v", b.dev.Memory())
		}
	}
}
