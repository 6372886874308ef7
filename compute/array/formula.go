package array

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A result is an expression, and the kind that its value is converted to.
type result struct {
	expr string
	kind kind
}

// A given is an argument whose value the kernel supplies, in the global variable of the formula's name plus "Given".
type given struct{ kind kind }

// A library is an argument, of any name, that lets the package's own expression call the functions in this file of the glsl folder.
type library string

// A formula is expressions over the views of a frame. For one named f, its header defines for result N, of type R:
//
//	R fNAt(Place p)
//	void fNAt(Place p, out R a, out R b, out R c, out R d)    in its place, if the walk is wide
type formula struct {
	name     string
	results  []result
	operands []operand
	user     string // the caller's functions, for Kernel.User
	declared string // its uniforms and tables
	args     compute.Args
}

// An operand says where a parameter's value comes from.
type operand struct {
	kind   kind
	port   int    // of the frame, if source is ""
	source string // a uniform, or the given
}

// position matches the names of an element's index and coordinates.
var position = regexp.MustCompile(`^i(0|[1-9]\d?)?$`)

// formulaOf checks expressions and their arguments, and adds the arrays among those to the frame.
// An argument may be what Map takes, a view, a given or a library. The coordinates are those of the frame as it is now.
func formulaOf(j *job.Job, f *frame, name string, args compute.Args, results ...result) *formula {
	made := &formula{name: name, results: results, args: compute.Args{}}
	args = withViews(j, args)
	if j.Err != nil {
		return made
	}
	s := scopeFor(args, results)
	for _, r := range results {
		for _, word := range job.Names(r.expr) {
			if _, taken := args[word]; !taken && word[0] == 'i' && position.MatchString(word) {
				args[word] = coordinates(j, f.shape(), word)
			}
		}
	}
	for number, key := range job.Sorted(make([]string, 0, 16), args) {
		o, own := operand{}, name+"Operand"+strconv.Itoa(number)
		switch value := args[key].(type) {
		case view:
			o.kind, o.port = value.kind.value(), f.input(j, key, value)
		case given:
			o.kind, o.source = value.kind, name+"Given"
			made.declared += o.kind.glsl() + " " + o.source + ";\n"
		case library:
			s.library = string(value)
			continue
		case Table:
			v := erase(value.array)
			if f.writes(v) {
				v = copied(j, v)
			}
			made.declared += v.table(j, own, made.args)
			s.parameters = append(s.parameters, parameter{key, v.kind.value(), own, v.rank()})
			continue
		default:
			o.kind, o.source, made.args[own] = scalarFor(j, key, value, s.double), own, value
			made.declared += "uniform " + o.kind.glsl() + " " + own + ";\n"
			s.scalars = append(s.scalars, job.Scalar{Name: key, Value: value})
		}
		made.operands, s.parameters = append(made.operands, o), append(s.parameters, parameter{name: key, kind: o.kind})
	}
	j.Crowd(len(f.views))
	for number, r := range results {
		made.user += s.function(j, name+strconv.Itoa(number), r.expr, r.kind)
	}
	return made
}

// withViews returns a copy of args in which each array and buffer is a view. It checks those, and the names.
func withViews(j *job.Job, args compute.Args) compute.Args {
	all := make(compute.Args, len(args))
	for _, name := range job.Sorted(make([]string, 0, 16), args) {
		j.RequireName(name)
		switch value := asArray(args[name]).(type) {
		case Any:
			adopt(j, name, value.erased())
			all[name] = value.erased()
		case Table:
			adopt(j, name, erase(value.array))
			all[name] = value
		default:
			all[name] = value
		}
	}
	return all
}

// asArray returns a buffer of any Element as an array with one axis, and any other value as it is.
func asArray(value any) any {
	if _, buffer := value.(interface{ ByteOffset() int64 }); !buffer {
		return value
	}
	for _, wrap := range []func(any) any{
		wrapped[float32], wrapped[float64], wrapped[compute.Half], wrapped[complex64],
		wrapped[int8], wrapped[int16], wrapped[int32], wrapped[int64], wrapped[uint8], wrapped[uint16], wrapped[uint32], wrapped[uint64],
	} {
		value = wrap(value)
	}
	return value
}

func wrapped[T Element](value any) any {
	buffer, ok := value.(*compute.Buffer[T])
	if !ok {
		return value
	}
	a, err := From(buffer)
	return choose(err == nil, a, &Array[T]{view: view{kind: kindOf[T](), err: err}})
}

func scopeFor(args compute.Args, results []result) (s scope) {
	note := func(k kind) { s.double, s.complex = s.double || k.scalar == tree.Double, s.complex || k.complex }
	for _, r := range results {
		note(r.kind)
	}
	for _, value := range args {
		switch value := value.(type) {
		case view:
			note(value.kind)
		case given:
			note(value.kind)
		case Table:
			note(erase(value.array).kind)
		default:
			v, _ := job.Look(value)
			s.complex = s.complex || v.CanComplex()
		}
	}
	return s
}

// coordinates returns the view that i, i0, i1 and so on stand for.
func coordinates(j *job.Job, shape []int, name string) view {
	axis, err := strconv.Atoi(name[1:])
	if err != nil {
		return positions(shape)
	}
	if j.Require(axis < len(shape), "the expression has %s, and the shape %v has no axis %d", name, tuple(shape), axis); j.Err != nil {
		return view{}
	}
	return positions(append([]int{shape[axis]}, slices.Repeat([]int{1}, len(shape)-axis-1)...))
}

// scalarFor returns the kind that a Go value has in an expression.
func scalarFor(j *job.Job, name string, value any, double bool) kind {
	v, fits := job.Look(value)
	switch value = job.Shown(value); {
	case v.Kind() == reflect.Float64 && double:
		return kindDouble
	case v.CanFloat() || v.CanComplex():
		j.Require(fits, "the argument %q is %v, which a float32 cannot hold; pass a smaller number, or use arrays of float64", name, value)
		return choose(v.CanComplex(), kindComplex, kindFloat)
	case v.CanInt():
		return choose(fits, kindInt, scalarKind(tree.Int64))
	case v.CanUint() && v.Type().Size() < 4:
		return kindInt
	case v.CanUint():
		return choose(fits, kindUint, scalarKind(tree.Uint64))
	case v.Kind() != reflect.Bool:
		j.Require(false, "the argument %q is a %T; give a number, a bool, an *array.Array, a *compute.Buffer of numbers or an array.Table", name, value)
	}
	return scalarKind(tree.Bool)
}

// header returns the GLSL that follows the frame's walk, and adds what it needs to args.
func (f *formula) header(args compute.Args, wide bool) string {
	maps.Copy(args, f.args)
	var text, loads strings.Builder
	lanes := choose(wide, []string{"a", "b", "c", "d"}, []string{"a"})
	values := make([][]string, len(lanes))
	for number, o := range f.operands {
		var names []string
		for i, lane := range lanes {
			names = append(names, choose(o.source == "", lane+strconv.Itoa(number), o.source))
			values[i] = append(values[i], names[i])
		}
		switch list := strings.Join(names, ", "); {
		case o.source != "":
		case wide:
			fmt.Fprintf(&loads, "    %s %s; load%d(p, %[2]s);\n", o.kind.glsl(), list, o.port)
		default:
			fmt.Fprintf(&loads, "    %s %s = load%d(p);\n", o.kind.glsl(), list, o.port)
		}
	}
	text.WriteString(f.declared)
	for number, r := range f.results {
		name := f.name + strconv.Itoa(number)
		if !wide {
			fmt.Fprintf(&text, "%s %sAt(Place p) {\n%s    return %[2]s(%[4]s);\n}\n", r.kind.glsl(), name, &loads, strings.Join(values[0], ", "))
			continue
		}
		fmt.Fprintf(&text, "void %sAt(Place p, out %s a, out %[2]s b, out %[2]s c, out %[2]s d) {\n%s", name, r.kind.glsl(), &loads)
		for i, lane := range lanes {
			fmt.Fprintf(&text, "    %s = %s(%s);\n", lane, name, strings.Join(values[i], ", "))
		}
		text.WriteString("}\n")
	}
	return text.String()
}

// stores returns the function void fStore(Place p), which sets output N to result N. It computes them all first, as they may read the outputs.
func (f *formula) stores(wide bool) string {
	var values, stores strings.Builder
	for number, r := range f.results {
		names := fmt.Sprintf(choose(wide, "a%d, b%[1]d, c%[1]d, d%[1]d", "a%d"), number)
		fmt.Fprintf(&values, choose(wide, "    %s %s; %s%dAt(p, %[2]s);\n", "    %s %s = %s%dAt(p);\n"), r.kind.glsl(), names, f.name, number)
		fmt.Fprintf(&stores, "    store%d(p, %s);\n", number, names)
	}
	return fmt.Sprintf("void %sStore(Place p) {\n%s%s}\n", f.name, &values, &stores)
}
