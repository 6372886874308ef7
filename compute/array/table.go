package array

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A Table is an argument that an expression indexes as it likes.
type Table struct{ array Any }

// Indexed makes an array an argument that is not broadcast. The expression calls it with an integer for each axis,
// as in "x(i0, i1 + 1) - x(i0, i1)" or "rows(ids, i1)". An index that is out of range gives zero.
func Indexed(a Any) Table { return Table{a} }

// table returns the GLSL function of this name that reads the view at any coordinates, and adds what it needs to args.
// A view that is longer than a binding takes several.
func (v view) table(j *job.Job, name string, args compute.Args) string {
	var blocks, body strings.Builder
	low, high := v.extent()
	numbers, value := []uint32{uint32(v.offset - low)}, v.kind.value().glsl()
	fmt.Fprintf(&body, "    uint at = %sWalk[0];\n    bool inside = true;\n", name)
	for axis, length := range v.shape {
		// As in a walk, a last stride of 1 is in the text, so that a processor can load whole vectors.
		stride := choose(axis == v.rank()-1 && v.strides[axis] == 1, "1u", fmt.Sprintf("%sWalk[%d]", name, len(numbers)+1))
		fmt.Fprintf(&body, "    inside = inside && uint(c%d) < %sWalk[%d]; at += uint(c%[1]d) * %[4]s;\n", axis, name, len(numbers), stride)
		numbers = append(numbers, uint32(length), uint32(v.strides[axis]))
	}
	part, most := 0, room(j)/256*256/v.kind.size()
	for from, to := range j.Ranges(high-low, most) {
		run := view{bytes: v.bytes, kind: v.kind, offset: low + from, shape: []int{to - from}, strides: []int{1}}.bound(j)
		fmt.Fprintf(&blocks, "readonly buffer %sBlock%d { %s %[1]sPart%[2]d[]; };\n", name, part, v.kind.glsl())
		fmt.Fprintf(&body, "    if (inside && at - %du < %du) value = %s(%sPart%d[at + %[4]sWalk[%[6]d]]);\n", from, most, value, name, part, len(numbers))
		args[fmt.Sprint(name, "Part", part)], numbers = run.bytes, append(numbers, uint32(run.offset-from))
		part++
	}
	if spare := j.Device.Info().Limits.StorageBuffers - 1; part > spare {
		j.Fail(compute.ErrLimit, "an Indexed array of shape %v takes %d bindings of %d bytes, and the device has %d to spare; index a slice of it",
			tuple(v.shape), part, 4*j.Most, spare)
	}
	args[name+"Walk"] = numbers
	return fmt.Sprintf("%suniform uint %sWalk[%d];\n%s %[2]s(%[5]s) {\n    %[4]s value = %[4]s(0);\n%[6]s    return value;\n}\n",
		&blocks, name, len(numbers), value, listOf(v.rank(), "int c%d"), &body)
}
