package product

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// batchAxes is how many a kernel takes.
const batchAxes = 4

// mostBound is the most elements in a binding. The CPU device is slow on one of twice as many.
const mostBound = 1 << 30

// anyAxis is for an operand of whose steps a kernel need know nothing when it is compiled.
const anyAxis = -1

// quads has, for the elements that can be read four at once, the type of the four and what makes a vec4 of it.
var quads = map[Element]struct{ item, value string }{
	Float32: {"vec4", "vec4"}, Half: {"uvec2", "halves"}, Int8: {"int", "bytes"}, Uint8: {"uint", "bytes"},
}

// A role is an operand's names in the kernels, and its rows and columns among the problem's axes.
type role struct {
	name, buffer, steps string
	rows, cols          int
}

var left, right, result = role{"A", "a", "stepsA", Row, Term}, role{"B", "b", "stepsB", Term, Col}, role{"C", "c", "stepsC", Row, Col}

// A launcher gathers what operands.glsl needs of a problem whose operands can all be bound. It writes
// its macros as text, since sorting so many job.Macros would take as long as a small product does.
type launcher struct {
	job.Kernel
	j      *job.Job
	p      *Problem
	macros strings.Builder
	args   compute.Args
	span   int
	parts  int
	adds   bool // the kernel reads C
	dense  bool // it has dense.glsl instead
}

func (p *Problem) launcher(j *job.Job, span int, file string) *launcher {
	l := &launcher{j: j, p: p, span: span, parts: ceilDiv(p.Shape[Term], span), adds: p.Beta != 0, args: make(compute.Args, 14)}
	l.macros.Grow(640)
	if f := p.Finish; f != nil {
		l.Kernel, l.adds = f.Kernel, f.ReadsOld
		l.macros.WriteString(f.Kernel.Header)
		l.define("", "FINISH", f.Value)
		maps.Copy(l.args, f.Args)
	}
	l.File, l.Folder, l.Bare = file, folder, false
	l.define("", "SUM", p.Sum.GLSL)
	l.define("", "C_TYPE", p.C.GLSL)
	l.flag("COMPLEX", p.Sum == Complex64)
	l.flag("ONES", p.ones())
	l.flag("BATCHED", len(p.Shape) > Batch)
	if len(p.Shape) > Batch {
		l.args["batch"], l.args["matrices"] = padded(p.Shape[Batch:], 1), p.matrices()
	}
	return l
}

func (l *launcher) define(prefix, name, value string) {
	for _, text := range [...]string{"#define ", prefix, name, " ", value, "\n"} {
		l.macros.WriteString(text)
	}
}

func (l *launcher) flag(name string, on bool) { l.define("", name, choose(on, "1", "0")) }
func (l *launcher) number(name string, n int) { l.define("", name, strconv.Itoa(n)+"u") }

// padded returns up to four numbers as a uvec4.
func padded(values []int, rest uint32) [4]uint32 {
	four := [4]uint32{rest, rest, rest, rest}
	for i, v := range values {
		four[i] = uint32(v)
	}
	return four
}

// bind passes A, B or C, and with C the extras. The kernel gains if the operand's step along the inner axis is 1.
func (l *launcher) bind(o *Operand, r role, inner int, wide bool) {
	if l.define(r.name, "_WIDE", choose(wide, "1", "0")); o.Steps == nil {
		return
	}
	item, value := o.GLSL, choose(l.p.Sum == Complex64 && o.Element != Complex64, "REAL", "SUM")
	if wide {
		item, value = quads[o.Element].item, quads[o.Element].value
	}
	l.define(r.name, "_ITEM", item)
	l.define(r.name, "_VALUE", value)
	l.define(r.name, "_UNIT", l.place(o, r, inner))
	if r == result {
		for i := range l.p.Extras {
			l.bindExtra(&l.p.Extras[i], fmt.Sprint("EXTRA", i), inner)
		}
	}
}

func (l *launcher) bindExtra(o *Operand, name string, inner int) {
	r := role{"Of" + name, "in" + name, "stepsOf" + name, Row, Col}
	value := fmt.Sprintf("PLACE(%s, %s, row, col)", r.name, l.place(o, r, inner))
	fmt.Fprintf(&l.macros, "uniform uvec4 %s%s;\n", r.steps, choose(len(o.Steps) > Batch, ", batch"+r.name, ""))
	if o.Data != nil {
		fmt.Fprintf(&l.macros, "readonly buffer %s { %s %s[]; };\n", r.name, o.GLSL, r.buffer)
		value = r.buffer + "[" + value + "]"
	}
	l.define("", name, value)
}

// place passes an operand's buffer and steps, and returns its unit.
func (l *launcher) place(o *Operand, r role, inner int) string {
	at := o.At
	if o.Data != nil {
		l.args[r.buffer], at = l.p.binding(l.j, o, l.span)
	}
	if l.dense {
		return "0u"
	}
	l.args[r.steps] = [4]uint32{uint32(at), uint32(o.Steps[r.rows]), uint32(o.Steps[r.cols]), uint32(o.Steps[Term])}
	if len(o.Steps) > Batch {
		l.args["batch"+r.name] = padded(o.Steps[Batch:], 0)
	}
	// A software driver loads each lane by itself, so one kernel serves it for all layouts.
	if inner == anyAxis || o.Steps[inner] != 1 || l.j.Driver {
		return "0u"
	}
	return choose(inner == r.rows, "ROW_UNIT", "COL_UNIT")
}

// launch takes the factor of what C holds.
func (l *launcher) launch(grid compute.Grid, beta float32) {
	m, n, k := l.p.Shape[Row], l.p.Shape[Col], l.p.Shape[Term]
	if l.dense {
		l.args["m"], l.args["n"], l.args["k"], l.args["alpha"], l.args["beta"] = m, n, k, l.p.Alpha, beta
	} else {
		l.args["sizes"] = [4]uint32{uint32(m), uint32(n), uint32(k), uint32(l.span)}
		l.args["factors"] = [2]float32{l.p.Alpha, choose(l.p.Finish == nil, beta, 1)}
	}
	l.Header = l.macros.String() + choose(l.adds, "#define ADDS 1\n", "#define ADDS 0\n")
	l.j.Launch(l.Kernel, grid, l.args)
}

// fits reports whether all of an operand's buffer can be bound.
func (o *Operand) fits(j *job.Job) bool {
	bytes := o.Data.Len()
	return ceilDiv(bytes, 4) <= j.Most && bytes/o.Size <= mostBound
}

// binding returns what to bind for an operand, and the place of its first element there.
func (p *Problem) binding(j *job.Job, o *Operand, span int) (data *compute.Buffer[byte], at int) {
	if o.fits(j) {
		return o.Data, o.At
	}
	low, high := o.extent(p.lengths(o, span))
	return o.view(j, low, high)
}

// view returns the elements from low up to high, and a few before them if a device can then bind them as they are.
func (o *Operand) view(j *job.Job, low, high int) (data *compute.Buffer[byte], at int) {
	low -= low % choose(o.Data.ByteOffset()%driver.BindAlign == 0, driver.BindAlign/o.Size, 4)
	return job.View(j, o.Data, low*o.Size, high*o.Size), o.At - low
}
