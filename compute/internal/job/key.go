package job

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/replay"
)

// A job's key holds all that its steps depend on: its function's parameters, and where its buffers
// lie in their memory and among each other. It leaves out which memory that is, and the numbers in args.

// Input adds a *compute.Buffer to the key. Steps may use any part of its memory.
func (j *Job) Input(buffer any) {
	if j.recorder != nil {
		return
	}
	s := replay.Kit.Span(j.Device, buffer)
	if s.Memory == nil {
		j.Numbers()
		return
	}
	j.inputs, j.buffers = append(j.inputs, buffer), append(j.buffers, s)
	j.Numbers(j.numberOf(s), int(s.Offset), int(s.Size), int(reflect.ValueOf(s.Element).Pointer())) // a type has one Element
}

// Numbers adds some to the key.
func (j *Job) Numbers(numbers ...int) {
	if j.recorder != nil {
		return
	}
	j.key = binary.AppendUvarint(j.key, uint64(len(numbers))+1) // a 0 follows the last of them
	for _, n := range numbers {
		j.key = binary.AppendVarint(j.key, int64(n))
	}
}

func (j *Job) text(text string) {
	j.key = append(binary.AppendUvarint(j.key, uint64(len(text))), text...)
}

// describe adds a parameter to the key: a number, a bool or a string, or a slice or a struct of those.
func (j *Job) describe(v reflect.Value) {
	switch {
	case v.CanInt():
		j.key = binary.AppendVarint(j.key, v.Int())
	case v.CanUint():
		j.key = binary.AppendUvarint(j.key, v.Uint())
	case v.CanFloat():
		j.key = binary.LittleEndian.AppendUint64(j.key, math.Float64bits(v.Float()))
	case v.Kind() == reflect.Bool:
		j.key = append(j.key, choose[byte](v.Bool(), 1, 0))
	case v.Kind() == reflect.String:
		j.text(v.String())
	case v.Kind() == reflect.Slice:
		j.key = binary.AppendUvarint(j.key, uint64(v.Len()))
		for i := range v.Len() {
			j.describe(v.Index(i))
		}
	default:
		for i := range v.NumField() {
			j.describe(v.Field(i))
		}
	}
}

// describeArgs adds names and types to the key, and keeps the numbers and bools as the job's values.
// Anything else that is no buffer must be in the key already.
func (j *Job) describeArgs(names []string, args compute.Args) {
	for _, name := range names {
		value := plain(args[name])
		v := reflect.ValueOf(value)
		if j.text(name); !v.IsValid() {
			j.text("nil")
			continue
		}
		j.text(v.Type().String())
		if fits, varies := fits32(v); varies {
			j.key, j.values = append(j.key, byte(v.Kind()), choose[byte](fits, 1, 0)), append(j.values, value)
		} else {
			j.Input(value)
		}
	}
}

// varying returns a copy of args in which each of the job's values stands as such.
func varying(names []string, args compute.Args) compute.Args {
	all, number := make(compute.Args, len(args)), 0
	for _, name := range names {
		all[name] = plain(args[name])
		if _, varies := fits32(reflect.ValueOf(all[name])); varies {
			all[name], number = varied{all[name], number}, number+1
		}
	}
	return all
}

// plain returns a Half as a float32, and any other value as it is.
func plain(value any) any {
	if h, ok := value.(compute.Half); ok {
		return h.Float32()
	}
	return value
}

// A varied is one of a job's values. It can be an argument of Launch, and the Value of a Scalar.
type varied struct {
	value  any
	number int
}

// Look returns what steps may depend on of a value in args: its type, and if it is a number or a bool, whether each of its parts fits 32 bits.
func Look(value any) (t reflect.Value, fits bool) {
	v := reflect.ValueOf(Shown(value))
	if fits, _ = fits32(v); v.IsValid() {
		v = reflect.Zero(v.Type())
	}
	return v, fits
}

// Shown returns a value in args as the caller gave it, for a message.
func Shown(value any) any {
	if v, ok := value.(varied); ok {
		return v.value
	}
	return value
}

func fits32(v reflect.Value) (fits, varies bool) {
	switch {
	case v.CanFloat():
		return FitsFloat32(v.Float()), true
	case v.CanComplex():
		return FitsFloat32(real(v.Complex())) && FitsFloat32(imag(v.Complex())), true
	case v.CanInt():
		return v.Int() == int64(int32(v.Int())), true
	case v.CanUint():
		return v.Uint() <= math.MaxUint32, true
	}
	return true, v.Kind() == reflect.Bool
}
