package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// idsShader records, for each invocation, every id that it sees and how often it ran.
const idsShader = `
layout(local_size_x = X, local_size_y = Y, local_size_z = Z) in;
struct Ids { uint group[3], local[3], groups[3], index, runs; };
buffer Out { Ids ids[]; };
uniform uvec2 size;
uint fresh = 1u;
uint place = gl_GlobalInvocationID.x + size.x * (gl_GlobalInvocationID.y + size.y * gl_GlobalInvocationID.z);
uint[3] parts(uvec3 v) { return uint[3](v.x, v.y, v.z); }
void main() {
    EXTRA
    ids[place].group = parts(gl_WorkGroupID);
    ids[place].local = parts(gl_LocalInvocationID);
    ids[place].groups = parts(gl_NumWorkGroups);
    ids[place].index = gl_LocalInvocationIndex;
    atomicAdd(ids[place].runs, fresh++);
    if (fresh == 2u) return;
    atomicAdd(ids[place].runs, 100u);
}`

type ids struct {
	Group, Local, Groups [3]uint32
	Index, Runs          uint32
}

// wantIDs follows GLSL 4.60, section 7.1.6. The last element is one that must not run.
func wantIDs(local, count [3]int) []ids {
	return append(sequence(count[0]*count[1]*count[2], func(i int) (e ids) {
		for axis := range 3 {
			id := i % count[axis]
			i /= count[axis]
			e.Group[axis], e.Local[axis] = uint32(id/local[axis]), uint32(id%local[axis])
			e.Groups[axis] = uint32((count[axis] + local[axis] - 1) / local[axis])
		}
		e.Index, e.Runs = e.Local[0]+uint32(local[0])*(e.Local[1]+uint32(local[1])*e.Local[2]), 1
		return e
	}), ids{})
}

var shapes = map[string]struct {
	extra   string
	options []compute.CompileOption
}{
	"straight":    {},
	"looping":     {extra: "for (uint i = 0u; i < size.x && i < 2u; i++) fresh *= 1u;"},
	"unshaped":    {options: []compute.CompileOption{compute.NoReshape()}},
	"cooperating": {extra: "barrier();"},
}

func idsKernel(t *testing.T, dev *compute.Device, shape string, local [3]int) *compute.Kernel {
	t.Helper()
	return compile(t, dev, idsShader, append(slices.Clone(shapes[shape].options),
		compute.Define("X", local[0]), compute.Define("Y", local[1]), compute.Define("Z", local[2]), compute.Define("EXTRA", shapes[shape].extra))...)
}

func checkIDs(t *testing.T, k *compute.Kernel, count [3]int, run func(compute.Args) error) {
	t.Helper()
	want := wantIDs(k.GroupSize(), count)
	out := zeros[ids](t, k.Device(), len(want))
	check(t, run(compute.Args{"ids": out, "size": count[:2]}))
	holds(t, out, want)
	check(t, out.Close())
}

func TestExactCounts(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, shape := range []string{"straight", "looping", "unshaped"} {
			for _, local := range [][3]int{{64, 1, 1}, {5, 3, 2}} {
				k := idsKernel(t, dev, shape, local)
				for _, count := range [][3]int{{1, 1, 1}, {1009, 1, 1}, {1, 700, 1}, {2, 1, 300}, {37, 23, 5}} {
					t.Run(fmt.Sprint(shape, local, count), func(t *testing.T) {
						checkIDs(t, k, count, func(args compute.Args) error { return k.Run3D(count[0], count[1], count[2], args) })
					})
				}
			}
		}
	})
}

func TestLargeGroupsAreReshaped(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := idsKernel(t, dev, "straight", [3]int{32, 32, 1})
		checkIDs(t, k, [3]int{64, 96, 1}, func(args compute.Args) error { return k.RunGroups(2, 3, 1, args) })
		// So many that a thread runs several invocations, each with its own globals.
		checkIDs(t, k, [3]int{1501, 711, 1}, func(args compute.Args) error { return k.Run2D(1501, 711, args) })
	})
}

func TestSplitAndIndirectLaunches(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for shape := range shapes {
			k := idsKernel(t, dev, shape, [3]int{2, 1, 1})
			for _, groups := range [][3]int{{3, 2, 2}, {70001, 1, 1}, {1, 66000, 1}} {
				t.Run(fmt.Sprint(shape, groups), func(t *testing.T) {
					count := [3]int{2 * groups[0], groups[1], groups[2]}
					checkIDs(t, k, count, func(args compute.Args) error { return k.RunGroups(groups[0], groups[1], groups[2], args) })
					counts := upload(t, dev, []uint32{9, uint32(groups[0]), uint32(groups[1]), uint32(groups[2])})
					checkIDs(t, k, count, func(args compute.Args) error { return k.Launch(compute.Indirect(must(counts.View(1, 4))), args) })
				})
			}
		}
	})
}

func TestIndirectCountsFromAKernel(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		add, counts, data := compile(t, dev, addShader), upload(t, dev, []uint32{1, 0, 0}), zeros[uint32](t, dev, 130)
		args := compute.Args{"data": data, "amount": 5}
		check(t, add.Launch(compute.Indirect(counts), args)) // no groups
		check(t, add.Run(3, compute.Args{"data": counts, "amount": 1}))
		check(t, add.Launch(compute.Indirect(counts), args))
		holds(t, data, append(slices.Repeat([]uint32{5}, 128), 0, 0))

		refused(t, add.Launch(compute.Indirect(must(counts.View(0, 2))), args), compute.ErrInvalid, "three")
		check(t, counts.Fill(1<<20))
		check(t, add.Launch(compute.Indirect(counts), args))
		refused(t, errOf(data.Download(t.Context())), compute.ErrLimit, "indirect")
		refused(t, dev.Wait(t.Context()), compute.ErrLimit, "indirect")
	})
}

func TestLaunchMistakes(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := idsKernel(t, dev, "cooperating", [3]int{8, 1, 1})
		args := compute.Args{"ids": zeros[ids](t, dev, 16), "size": []int{16, 1}}
		refused(t, k.Run(13, args), compute.ErrInvalid, "cooperate", "RunGroups(2, 1, 1)")
		refused(t, k.Run(-8, args), compute.ErrInvalid)
		refused(t, k.RunGroups(1<<30, 1, 1, args), compute.ErrLimit)
		refused(t, k.RunGroups(1<<20, 1<<20, 1<<20, args), compute.ErrLimit)
		check(t, k.Run(16, args))
		check(t, k.Close())
		refused(t, k.Run(16, args), compute.ErrClosed)
		check(t, dev.Wait(t.Context()))
	})
}

func TestSlicedLaunch(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		for shape, count := range map[string][3]int{"straight": {101, 37, 9}, "cooperating": {12, 40, 30}} {
			k := idsKernel(t, dev, shape, [3]int{4, 2, 1})
			var reports []int64
			checkIDs(t, k, count, func(args compute.Args) error {
				return k.RunSliced(t.Context(), compute.Count(count[0], count[1], count[2]), args, func(done, _ int64) { reports = append(reports, done) })
			})
			if len(reports) < 2 || !slices.IsSorted(reports) || reports[len(reports)-1] != int64(count[0]*count[1]*count[2]) {
				t.Errorf("progress was %v", reports)
			}
		}

		ctx, cancel := context.WithCancel(t.Context())
		data, ran := zeros[uint32](t, dev, 100000), int64(0)
		err := compile(t, dev, addShader).RunSliced(ctx, compute.Count(data.Len(), 1, 1), compute.Args{"data": data, "amount": 1}, func(done, _ int64) {
			ran = done
			cancel()
		})
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the context's error", err)
		}
		holds(t, data, append(slices.Repeat([]uint32{1}, int(ran)), make([]uint32, data.Len()-int(ran))...))
	})
}

func TestAGridStrideLoopNeedsWholeGroups(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 64) in; buffer B { uint data[]; };
			void main() { for (uint i = gl_GlobalInvocationID.x; i < data.length(); i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) data[i]++; }`)
		data := zeros[uint32](t, dev, 1000)
		args := compute.Args{"data": data}
		call := must(k.Bind(args))
		launches := []func(n int) error{
			func(n int) error { return k.Run(n, args) },
			func(n int) error { return k.Run2D(n, 1, args) },
			func(n int) error { return k.Run3D(n, 1, 1, args) },
			func(n int) error { _, err := k.Start(compute.Count(n, 1, 1), args); return err },
			func(n int) error { return k.RunSliced(t.Context(), compute.Count(n, 1, 1), args, nil) },
			call.Run,
		}
		for _, launch := range launches {
			check(t, launch(128))
			refused(t, launch(100), compute.ErrInvalid, "gl_NumWorkGroups", "RunGroups(2, 1, 1)")
		}
		check(t, k.RunGroups(3, 1, 1, args))
		check(t, k.Launch(compute.Indirect(upload(t, dev, []uint32{2, 1, 1})), args))
		holds(t, data, slices.Repeat([]uint32{uint32(len(launches) + 2)}, 1000))
	})
}

func TestEventsGiveGPUTime(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		data := zeros[uint32](t, dev, 1<<20)
		e := must(compile(t, dev, addShader).Start(compute.Count(data.Len(), 1, 1), compute.Args{"data": data, "amount": 1}))
		took, err := e.Time(t.Context())
		if !dev.Info().Timers {
			refused(t, err, compute.ErrUnsupported, "timer")
		} else if err != nil || took <= 0 || !e.Done() {
			t.Errorf("got %v, %v; want a time", took, err)
		}
	})
}

// A thread that spends Mesa's loop budget gives an error, which passes to what is
// computed from its results and to nothing else. Other devices get the sum right.
// The driver counts rounds across barriers, and the report must survive an early return.
func TestLoopRoundsAreGuardedInEveryKindOfLaunch(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		if dev.Info().Limits.LoopRounds == 0 {
			t.Skip("this device lets loops run on")
		}
		one := upload(t, dev, []uint32{1, 1, 1})
		for _, body := range []string{
			"if (id == 37u) { total[0] = spin(70000u); return; }",
			"barrier(); if (id == 37u) total[0] = spin(70000u);",
			"if (id == 37u) total[0] = spin(70000u); barrier(); total[1] = 1u;",
		} {
			k := compile(t, dev, `layout(local_size_x = 64) in; buffer Out { uint total[]; }; uniform uint one;
				uint spin(uint rounds) { uint h = 1u; for (uint i = 0u; i < rounds * one; i++) h = h * h + 3u; return h; }
				void main() { uint id = gl_LocalInvocationIndex; `+body+"}")
			for _, grid := range []compute.Grid{compute.Groups(1, 1, 1), compute.Indirect(one)} {
				total := zeros[uint32](t, dev, 2)
				check(t, k.Launch(grid, compute.Args{"total": total, "one": 1}))
				waited := dev.Wait(t.Context())
				got, err := total.Download(t.Context())
				if err == nil {
					t.Fatalf("%s gave %v and no error", body, got)
				}
				refused(t, errors.Join(waited, err), compute.ErrLimit, "loop rounds")
			}
		}
	})
}

func TestLoopRoundsNeverGiveAWrongNumber(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 1) in; buffer Out { uint total[]; }; uniform uint rounds;
			uint spin() { uint n = 0u, h = 1u; for (uint i = 0u; i < rounds; i++) { h = h * h + 3u; n += h == 0u ? 2u : 1u; } return n; }
			void main() { total[0] = spin() + spin() + spin(); }`)
		long, short, derived := zeros[uint32](t, dev, 1), zeros[uint32](t, dev, 1), zeros[uint32](t, dev, 1)
		check(t, k.Run(1, compute.Args{"total": long, "rounds": 30000}))
		check(t, k.Run(1, compute.Args{"total": short, "rounds": 20000}))
		check(t, compile(t, dev, copyShader).Run(1, compute.Args{"from": long, "to": derived}))
		spun := func(rounds int) (n uint32) {
			for h := uint32(1); rounds > 0; rounds-- {
				if h, n = h*h+3, n+3; h == 0 {
					n += 3
				}
			}
			return n
		}
		holds(t, short, []uint32{spun(20000)})
		if dev.Info().Limits.LoopRounds == 0 {
			holds(t, derived, []uint32{3*spun(30000) + 1})
			return
		}
		refused(t, errOf(long.Download(t.Context())), compute.ErrLimit, "65535 loop rounds")
		refused(t, errOf(derived.Download(t.Context())), compute.ErrLimit, "loop rounds")
		refused(t, dev.Wait(t.Context()), compute.ErrLimit)
		check(t, dev.Wait(t.Context()))
		check(t, long.Fill(4))
		holds(t, long, []uint32{4})
	})
}

// A driver that proves a loop endless drops what follows it, and still ends the loop.
func TestEndlessLoopsAreReported(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		if dev.Info().Limits.LoopRounds == 0 {
			t.Skip("this device lets loops run on")
		}
		for _, loop := range []string{"for (uint i = 10u; i >= 0u; i--)", "bool go = true; while (go)", "for (int i = 0, j = 0; i < 10; j++)"} {
			var saved bytes.Buffer
			check(t, compile(t, dev, "layout(local_size_x = 1) in; buffer Out { uint total; }; void main() {"+loop+" total++; }").Save(&saved))
			k, total := must(dev.Load(t.Context(), &saved)), zeros[uint32](t, dev, 1)
			check(t, errors.Join(k.Run(1, compute.Args{"total": total}), k.Close()))
			refused(t, dev.Wait(t.Context()), compute.ErrLimit, "loop rounds")
			refused(t, errOf(total.Download(t.Context())), compute.ErrLimit, "loop rounds")
		}
	})
}
