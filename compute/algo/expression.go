package algo

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// glslType returns GLSL's name for T.
func glslType[T Number]() string {
	switch any(T(0)).(type) {
	case float32:
		return "float"
	case int32:
		return "int"
	}
	return "uint"
}

// vectorOf returns the name of four of a scalar type.
func vectorOf(scalar string) string { return strings.TrimPrefix(scalar[:1], "f") + "vec4" }

// keyMacro names the macro that tells order.glsl what its bits are.
func keyMacro[T Number]() string { return "KEY_" + glslType[T]() }

// An operand is a name in an expression.
type operand struct {
	name, glsl string
	source     string                  // the block member or uniform that holds it
	buffer     *compute.Buffer[uint32] // nil for a scalar
	cut        func(from, to int) any  // gives a view of a buffer, with its own type
}

// A formula is an expression over the elements of buffers, for Map and Compact.
type formula struct {
	operands []operand
	scalars  []job.Scalar
	indexed  bool // it has i
	user     string
	args     compute.Args
}

// formula checks an expression's arguments, whose buffers must be as long as like.
func formulaOf(j *job.Job, resultType, expr string, args compute.Args, like named) *formula {
	f := &formula{args: compute.Args{}}
	var params []string
	for number, name := range slices.Sorted(maps.Keys(args)) {
		o := operandOf(j, name, args[name], like)
		o.source = fmt.Sprintf("operand%d_%s", number, strings.TrimLeft(name, "_"))
		f.operands, f.args[o.source] = append(f.operands, o), args[name]
		if params = append(params, o.glsl+" "+name); o.buffer == nil {
			f.scalars = append(f.scalars, job.Scalar{Name: name, Value: args[name]})
		}
	}
	if j.Err == nil {
		j.Crowd(len(f.operands) - len(f.scalars))
	}
	if _, taken := args["i"]; !taken {
		f.indexed, params = true, append(params, "uint i")
	}
	f.user = j.Function(resultType, params, expr)
	return f
}

// aim has the formula's arguments stand for a piece of its buffers.
func (f *formula) aim(from, to int) {
	f.args["origin"] = from
	for _, o := range f.operands {
		if o.buffer != nil && o.source != "dst" {
			f.args[o.source] = o.cut(from, to)
		}
	}
}

func operandOf(j *job.Job, name string, value any, like named) operand {
	j.RequireName(name)
	switch b := value.(type) {
	case *compute.Buffer[float32]:
		return bufferOperand(j, name, b, like)
	case *compute.Buffer[int32]:
		return bufferOperand(j, name, b, like)
	case *compute.Buffer[uint32]:
		return bufferOperand(j, name, b, like)
	}
	o := operand{name: name}
	v, fits := job.Look(value)
	switch value = job.Shown(value); {
	case v.CanFloat():
		o.glsl = "float"
	case v.CanInt():
		o.glsl = "int"
	case v.CanUint():
		o.glsl = "uint"
	case v.Kind() == reflect.Bool:
		o.glsl = "bool"
	default:
		j.Require(false, "the argument %q is a %T; give a number, a bool, or a *compute.Buffer of float32, int32 or uint32", name, value)
	}
	j.Require(fits, "the argument %q is %v, which GLSL's 32-bit %s cannot hold; pass another type, or a smaller number", name, value, o.glsl)
	return o
}

func bufferOperand[T Number](j *job.Job, name string, b *compute.Buffer[T], like named) operand {
	adopt(j, named{name, b})
	sameLength(j, like, named{name, b})
	return operand{name: name, glsl: glslType[T](), buffer: job.Words(j, b), cut: func(from, to int) any { return job.View(j, b, from, to) }}
}

// header declares the operands and defines expressionAt, which returns a resultType:
// for the element at an index or, if wide, for the four in the vec4 at an index.
// Operands whose source is "dst" are read from there, as stored.
func (f *formula) header(resultType string, wide bool) string {
	var text, loads strings.Builder
	text.WriteString("uniform uint origin;\n")
	for number, o := range f.operands {
		item := choose(wide, vectorOf(o.glsl), o.glsl)
		switch {
		case o.buffer == nil:
			fmt.Fprintf(&text, "uniform %s %s;\n", o.glsl, o.source)
		case o.source == "dst":
			fmt.Fprintf(&loads, "    %s v%d = %s(dst[i]);\n", item, number, bitCast(resultType, o.glsl, item))
		default:
			fmt.Fprintf(&text, "readonly buffer Operand%d { %s %s[]; };\n", number, item, o.source)
			fmt.Fprintf(&loads, "    %s v%d = %s[i];\n", item, number, o.source)
		}
	}
	value := f.call("", "i")
	if wide {
		resultType = vectorOf(resultType)
		value = fmt.Sprintf("%s(%s, %s, %s, %s)", resultType,
			f.call(".x", "4u * i"), f.call(".y", "4u * i + 1u"), f.call(".z", "4u * i + 2u"), f.call(".w", "4u * i + 3u"))
	}
	fmt.Fprintf(&text, "%s expressionAt(uint i) {\n%s    return %s;\n}\n", resultType, &loads, value)
	return text.String()
}

func (f *formula) call(lane, index string) string {
	var values []string
	for number, o := range f.operands {
		values = append(values, choose(o.buffer == nil, o.source, fmt.Sprint("v", number, lane)))
	}
	if f.indexed {
		values = append(values, "origin + "+index)
	}
	return "expression(" + strings.Join(values, ", ") + ")"
}

// bitCast returns the function that gives the bits of one scalar type as an item of another.
func bitCast(from, to, item string) string {
	switch {
	case from == to || from != "float" && to != "float":
		return item
	case from == "float":
		return choose(to == "int", "floatBitsToInt", "floatBitsToUint")
	}
	return from + "BitsToFloat"
}
