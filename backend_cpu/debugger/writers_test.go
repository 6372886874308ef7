package debugger_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute"
)

func TestWriters(t *testing.T) {
	const source = `void main() { uint i = gl_GlobalInvocationID.x;
		if (i == 6) for (uint k = 1; k < 4; k++) u[1] = k;
		if (i % 3 == 1) u[2] = 100 + i;
		if (i > 5) atomicAdd(u[3], i);
		atomicCompSwap(u[4], 0, i);
		u[8 + i] = 1;
		imageStore(img, ivec2(i % 4, i / 4), vec4(0, 1, 0, 0.2)); }`
	c := captured(t, source)
	for _, test := range []struct {
		element debugger.Element
		want    string // each writer's invocation, line, count of writes and value
	}{
		{debugger.Element{Name: "ssbo U", Offset: 0, Size: 4}, ""},
		{debugger.Element{Name: "ssbo U", Offset: 4, Size: 4}, "6:2:3:[3 0 0 0] "},
		{debugger.Element{Name: "ssbo U", Offset: 8, Size: 4}, "1:3:1:[101 0 0 0] 4:3:1:[104 0 0 0] 7:3:1:[107 0 0 0] "},
		{debugger.Element{Name: "ssbo U", Offset: 12, Size: 4}, "6:4:1:[6 0 0 0] 7:4:1:[13 0 0 0] atomic"},
		{debugger.Element{Name: "ssbo U", Offset: 16, Size: 4}, "0:5:1:[0 0 0 0] 1:5:1:[1 0 0 0] atomic"},
		{debugger.Element{Name: "ssbo U", Offset: 28, Size: 4}, ""},
		{debugger.Element{Name: "image img", Offset: 4*6 + 3, Size: 1}, "6:7:1:[51] "},
	} {
		found, got := must(debugger.FindWriters(t.Context(), c, test.element, debugger.Options{})), ""
		for _, w := range found.List {
			got += fmt.Sprintf("%d:%d:%d:%v ", w.Global[0], w.Line, w.Writes, w.Value)
		}
		if found.Atomic {
			got += "atomic"
		}
		if got != test.want || found.Count != int64(len(found.List)) || found.Differences != nil || string(found.Captured) != string(found.Replayed) {
			t.Errorf("%v: got %q, want %q; in all %+v", test.element, got, test.want, found)
		}
	}
	for _, element := range []debugger.Element{{Name: "ssbo U", Offset: 29, Size: 4}, {Name: "ssbo U", Offset: -1, Size: 4}, {Name: "ssbo Y", Size: 4}} {
		if _, err := debugger.FindWriters(t.Context(), c, element, debugger.Options{}); err == nil || !strings.Contains(err.Error(), element.Name) {
			t.Errorf("%v: %v", element, err)
		}
	}
}

func TestOfManyWritersTheFirstAndLastAreListed(t *testing.T) {
	c := must(bind(t, "void main() { atomicAdd(u[0], 1); }").Capture(t.Context(), compute.Count(1001, 1, 1)))
	found := must(debugger.FindWriters(t.Context(), c, debugger.Element{Name: "ssbo U", Size: 4}, debugger.Options{}))
	if found.Count != 1001 || len(found.List) != 20 || found.List[9].Global[0] != 9 || found.List[10].Global[0] != 991 || len(found.Cautions) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestAWriteUnderAnotherNameIsFound(t *testing.T) {
	dev := must(compute.Open(t.Context(), compute.Select("cpu")))
	defer dev.Close()
	k := must(dev.Compile(t.Context(), "#version 450\nlayout(local_size_x = 1) in; buffer A { uint a[]; }; buffer B { uint b[]; }; void main() { b[1] = 7; a[0] = a[3]; }"))
	all := must(compute.Alloc[uint32](dev, 100))
	c := must(must(k.Bind(compute.Args{"a": must(all.View(70, 80)), "b": must(all.View(72, 90))})).Capture(t.Context(), compute.Count(1, 1, 1)))
	for _, offset := range []int{0, 12} {
		found := must(debugger.FindWriters(t.Context(), c, debugger.Element{Name: "ssbo A", Offset: offset, Size: 4}, debugger.Options{}))
		if found.Count != 1 || found.Replayed[0] != 7 || found.Differences != nil {
			t.Errorf("at %d: %+v", offset, found)
		}
	}
}

func TestAReplayCountsWhatTheDeviceGaveOtherwise(t *testing.T) {
	c := captured(t, "void main() { y[gl_GlobalInvocationID.x] += 1; }")
	for i, value := range map[int]float32{1: 11.0001, 3: -1, 6: float32(math.NaN())} {
		binary.LittleEndian.PutUint32(c.Arguments[0].After[4*i:], math.Float32bits(value))
	}
	found := must(debugger.FindWriters(t.Context(), c, debugger.Element{Name: "ssbo Y", Size: 4}, debugger.Options{}))
	if got, want := fmt.Sprint(found.Differences), "[{y 2 1 y[3] -1 31}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
