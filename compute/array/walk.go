package array

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// narrow stands for the wide axis of a walk that has none.
const narrow = -1

// A walk is the GLSL through which a kernel reaches the views of a frame. For each group G of axes and each port N it has:
//
//	struct Place                           where one element of every view lies, as the uint atN
//	Place origin()                         that of the first
//	Place alongG(Place p, uint index)      p moved to a row-major index within the group
//	V loadN(Place p)                       the element, as its kind's value
//	void storeN(Place p, S element)        for an output
//
// Along a wide axis, whose length is a multiple of 4, a Place is four elements, and an index counts fours.
// A view that does not move along that axis has the functions above, and all have these:
//
//	void loadN(Place p, out V a, out V b, out V c, out V d)
//	void storeN(Place p, S a, S b, S c, S d)
//
// Lengths, offsets and strides are uniforms, so a new shape compiles nothing. Only a stride of 0 or 1
// along a group's last axis is written in the text, where compilers can use it.
type walk struct {
	text    strings.Builder
	numbers []uint32
}

// walk returns that GLSL, and adds what it needs to args. ends has the axis at which each group ends.
// The frame must fit the device's bindings: see pieces.
func (f frame) walk(j *job.Job, args compute.Args, wide int, ends ...int) string {
	w := walk{numbers: make([]uint32, 0, 32)}
	w.text.Grow(512 * len(f.views))
	var fields, origins []string
	for port := range f.views {
		fields = append(fields, "at"+strconv.Itoa(port))
	}
	w.printf("struct Place { uint %s; };\n", strings.Join(fields, ", "))
	f.views = slices.Clone(f.views)
	for port, v := range f.views {
		if v.bytes != nil {
			v = v.bound(j)
			args["port"+strconv.Itoa(port)] = v.bytes
		}
		f.views[port] = w.port(port, v, port < f.outputs, wide)
		origins = append(origins, w.number(f.views[port].offset))
	}
	w.printf("Place origin() { return Place(%s); }\n", strings.Join(origins, ", "))
	from := 0
	for group, to := range ends {
		w.along(f, group, from, to)
		from = to
	}
	args["walk"] = w.numbers
	return "uniform uint walk[" + strconv.Itoa(len(w.numbers)) + "];\n" + w.text.String()
}

// bound returns the view within bytes that the device can bind.
func (v view) bound(j *job.Job) view {
	if v.bytes.Len() <= 4*j.Most {
		return v
	}
	size := v.kind.size()
	low, high := v.extent()
	low = max(low-(int(v.bytes.ByteOffset())+low*size)%256/size, 0)
	v.bytes, v.offset = job.View(j, v.bytes, low*size, high*size), v.offset-low
	return v
}

// packs reports whether each four elements along an axis are one aligned vector.
func (v view) packs(axis int) bool {
	if v.bytes == nil || v.kind.lanes > 1 || v.kind.size() > 4 || v.strides[axis] != 1 || v.offset%4 != 0 || v.start()%(4*v.kind.size()) != 0 {
		return false
	}
	for other, stride := range v.strides {
		if other != axis && v.shape[other] > 1 && stride%4 != 0 {
			return false
		}
	}
	return true
}

func (w *walk) printf(format string, args ...any) { fmt.Fprintf(&w.text, format, args...) }

// number returns a uniform with this value. A negative one wraps round, as the sums of offsets do.
func (w *walk) number(n int) string {
	w.numbers = append(w.numbers, uint32(n))
	return "walk[" + strconv.Itoa(len(w.numbers)-1) + "]"
}

// port declares a view's block, loads and stores, and returns the view in the units of its Place.
func (w *walk) port(port int, v view, written bool, wide int) view {
	stored, value, item := v.kind.glsl(), v.kind.value().glsl(), v.kind
	at := "p.at" + strconv.Itoa(port)
	element := func(index string) string {
		return choose(v.bytes == nil, index, "port"+strconv.Itoa(port)+"["+index+"]")
	}
	if wide != narrow && v.packs(wide) {
		item = v.kind.times(4)
	}
	if v.bytes != nil {
		w.printf("%sbuffer Port%d { %s port%[2]d[]; };\n", choose(written, "", "readonly "), port, item.glsl())
	}
	if item == v.kind {
		if w.printf("%s load%d(Place p) { return %[1]s(%[3]s); }\n", value, port, element(at)); written {
			w.printf("void store%d(Place p, %s element) { %s = element; }\n", port, stored, element(at))
		}
	}
	if wide == narrow {
		return v
	}
	var loads, stores string
	if item != v.kind {
		loads = fmt.Sprintf("%s q = %[1]s(%s); a = q.x; b = q.y; c = q.z; d = q.w;", v.kind.value().times(4).glsl(), element(at))
		stores = fmt.Sprintf("%s = %s(a, b, c, d);", element(at), item.glsl())
		v.offset, v.strides = v.offset/4, slices.Clone(v.strides)
		for axis := range v.strides {
			v.strides[axis] = choose(axis == wide, 1, v.strides[axis]/4)
		}
		v = v.cut(wide, 0, v.shape[wide]/4, 1)
	} else {
		step := "0u"
		if v.strides[wide] != 0 {
			step = w.number(v.strides[wide])
		}
		for lane, name := range []string{"a", "b", "c", "d"} {
			place := element(fmt.Sprintf("%s + %du * %s", at, lane, step))
			loads, stores = loads+fmt.Sprintf("%s = %s(%s); ", name, value, place), stores+fmt.Sprintf("%s = %s; ", place, name)
		}
		v = v.cut(wide, 0, v.shape[wide]/4, 4)
	}
	if w.printf("void load%d(Place p, out %s a, out %[2]s b, out %[2]s c, out %[2]s d) { %s }\n", port, value, loads); written {
		w.printf("void store%d(Place p, %s a, %[2]s b, %[2]s c, %[2]s d) { %s }\n", port, stored, stores)
	}
	return v
}

func (w *walk) along(f frame, group, from, to int) {
	w.printf("Place along%d(Place p, uint index) {\n    uint c;\n", group)
	for axis := to - 1; axis >= from; axis-- {
		if w.printf("    c = index;"); axis > from {
			w.printf(" index /= %s; c -= index * %[1]s;", w.number(max(f.shape()[axis], 1)))
		}
		for port, v := range f.views {
			switch stride := v.strides[axis]; {
			case axis < to-1 || stride != 0 && stride != 1:
				w.printf(" p.at%d += c * %s;", port, w.number(stride))
			case stride == 1:
				w.printf(" p.at%d += c;", port)
			}
		}
		w.printf("\n")
	}
	w.printf("    return p;\n}\n")
}
