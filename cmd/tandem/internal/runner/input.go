package runner

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime/debug"
	"slices"

	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/internal/shaders/number"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// rows returns what the name stands for as a table, and whether that is all of
// the block but for the members before its array.
func (t target) rows() (rows layout.Records, whole bool) {
	rows = t.Layout.Records()
	m := t.member
	if m == nil || len(t.Layout.Members) == 1 || m.Type.Element == rows.Row {
		return rows, true
	}
	return rowsOf(*m), false
}

// rowsOf describes a member as a table: an array's elements, or else one row.
func rowsOf(m layout.Member) layout.Records {
	if m.Type.Class == tree.Array {
		return layout.Records{Name: m.Name, Head: m.Offset, Row: m.Type.Element, Stride: m.Type.Stride, Count: m.Type.Len}
	}
	return layout.Records{Name: m.Name, Head: m.Offset, Row: m.Type, Stride: m.Type.Size, Count: 1}
}

// table is rows, but a block with one member goes by that member's name and type.
func (t target) table() layout.Records {
	rows, _ := t.rows()
	if members := rows.Row.Members; rows.Row == t.Layout && len(members) == 1 && members[0].Offset == 0 {
		rows.Name, rows.Row = members[0].Name, members[0].Type
	}
	return rows
}

// An input is one that is being read.
type input struct {
	Ref
	Input
	reader io.Reader
	bytes  section // of a binary file
}

func (r *Runner) addInput(ctx context.Context, given Given[Input]) error {
	in := &input{Ref: given.Ref, Input: given.Value}
	isUniform, err := r.setUniform(in.Ref, func(rows layout.Records) (values []any, err error) {
		if err := r.open(ctx, in, false); err != nil {
			return nil, err
		}
		data, _, err := r.readElements(ctx, in, rows)
		return valuesOf(rows, data), err
	})
	if isUniform || err != nil {
		return err
	}
	v, t, err := r.variable(in.Ref)
	if err == nil {
		err = r.open(ctx, in, !t.Kind.IsBlock())
	}
	if err != nil {
		return err
	}
	if !t.Kind.IsBlock() {
		return r.readImage(ctx, v, in)
	}
	if _, whole := t.rows(); whole && in.Format == datafile.Bin {
		return v.takeRaw(in)
	}
	rows := t.table()
	data, _, err := r.readElements(ctx, in, rows)
	if err == nil {
		err = v.setLength(in.Ref, rows, len(data)/rows.Stride)
	}
	if err != nil {
		return err
	}
	parked := r.park(rows.Head, data)
	if parked.Size() > int64(parkAbove) {
		debug.FreeOSMemory() // what reading it took
	}
	return v.fill(in.Ref, parked)
}

func (r *Runner) readElements(ctx context.Context, in *input, rows layout.Records) ([]byte, []int, error) {
	element, err := datafile.ElementOf(rows)
	if err != nil {
		return nil, nil, in.errorf("%w", err)
	}
	in.Options.Warn = func(warning *datafile.Error) { r.Warn(in.explain(warning)) }
	// The collector counts room that the reader has reserved, and may never touch.
	defer debug.SetGCPercent(debug.SetGCPercent(4))
	var data []byte
	var axes []int
	err = Interruptible(ctx, func() (err error) {
		data, axes, err = datafile.Read(in.reader, in.Format, element, &in.Options)
		return err
	})
	if err != nil {
		return nil, nil, in.explain(err)
	}
	return data, axes, nil
}

// explain says which input an error is about.
func (in *input) explain(err error) error {
	fault, ok := errors.AsType[*datafile.Error](err)
	if !ok {
		return in.errorf("%w", err)
	}
	if fault.Path = in.Path; in.standard() {
		fault.Path = "<stdin>"
	}
	return InputError{err, in.Name}
}

// takeRaw takes a whole block's bytes. The padding at their end may be left off.
func (v *variable) takeRaw(in *input) error {
	block, size := v.resource.Layout, in.bytes.Len()
	rows := block.Records()
	switch partial := (size - rows.Head) % rows.Stride; {
	case size == 0:
		return in.errorf("the file is empty")
	case size < block.End():
		return in.errorf("the file has %d bytes, but %s needs %d", size, v.resource.Name, block.End())
	case rows.Count == 0 && partial > 0 && partial < rows.Row.End():
		return in.errorf("the file ends %d bytes into a %v, which takes %d; check the file's type and padding", partial, rows.Row.Type, rows.Stride)
	case v.size >= 0:
		return v.givenTwice(in.Ref)
	}
	v.size = size
	return v.fill(in.Ref, piece{0, in.bytes.SectionReader})
}

func (v *variable) givenTwice(ref Ref) error {
	return ref.mistakef("%s is given already; keep one", v.name)
}

// setLength takes the number of rows that the job gives.
func (v *variable) setLength(ref Ref, rows layout.Records, count int) error {
	switch {
	case rows.Count > 0 && count != rows.Count:
		return ref.errorf("that is %d of %v, but the shader declares %d", count, rows.Row.Type, rows.Count)
	case rows.Count > 0:
		return nil
	case v.size >= 0:
		return v.givenTwice(ref)
	case count > (math.MaxInt-rows.Head)/rows.Stride:
		return ref.errorf("no device has that much memory")
	}
	v.size = rows.Head + count*rows.Stride
	return nil
}

// fill adds initial data, which nothing else may have given.
func (v *variable) fill(ref Ref, next piece) error {
	if slices.ContainsFunc(v.pieces, func(old piece) bool { return old.offset == next.offset && old.Size() == next.Size() }) {
		return v.givenTwice(ref)
	}
	v.pieces = append(v.pieces, next)
	return nil
}

// buffer returns the variable that has a name, and the rows that the name stands for.
func (r *Runner) buffer(ref Ref) (*variable, layout.Records, error) {
	v, t, err := r.variable(ref)
	if err == nil && !t.Kind.IsBlock() {
		err = ref.errorf("that is an image; %w", ShapeImage{Name: ref.Name})
	}
	if err != nil {
		return nil, layout.Records{}, err
	}
	return v, t.table(), nil
}

func (r *Runner) addZeros(count Given[int]) error {
	v, rows, err := r.buffer(count.Ref)
	if err != nil {
		return err
	}
	return v.setLength(count.Ref, rows, count.Value)
}

// addValues sets a uniform or a member of a buffer. Constants are set already.
func (r *Runner) addValues(given Given[[]string]) error {
	isConstant := func(s *stage) bool { return s.Options.Constants[given.Name] != "" }
	if _, err := r.find(given.Ref); err != nil && slices.ContainsFunc(r.stages, isConstant) {
		return nil
	}
	isUniform, err := r.setUniform(given.Ref, func(rows layout.Records) ([]any, error) {
		data, err := parseValues(given, rows)
		if err != nil {
			return nil, err
		}
		return valuesOf(rows, data)[:len(given.Value)], nil // Package compute checks their number.
	})
	if isUniform || err != nil {
		return err
	}
	v, rows, err := r.buffer(given.Ref)
	if err != nil {
		return err
	}
	if n := len(scalarsOf(rows.Row)); len(given.Value)%n != 0 {
		return given.errorf("that is %d values, but one %v takes %d", len(given.Value), rows.Row.Type, n)
	}
	data, err := parseValues(given, rows)
	if err == nil {
		err = v.setLength(given.Ref, rows, len(data)/rows.Stride)
	}
	if err != nil {
		return err
	}
	return v.fill(given.Ref, pieceOf(rows.Head, data))
}

// parseValues lays literals out as rows, of which the last may be incomplete.
func parseValues(given Given[[]string], rows layout.Records) ([]byte, error) {
	scalars := scalarsOf(rows.Row)
	data := make([]byte, (len(given.Value)+len(scalars)-1)/len(scalars)*rows.Stride)
	for i, text := range given.Value {
		s := scalars[i%len(scalars)]
		bits, err := number.ParseLiteral(s.kind, text)
		if errors.Is(err, number.ErrSyntax) {
			return nil, given.mistakef("%q %w", text, err)
		} else if err != nil {
			return nil, given.errorf("%q %w", text, err)
		}
		eval.Store(data[i/len(scalars)*rows.Stride+s.offset:], s.kind.Size(), bits)
	}
	return data, nil
}

func valuesOf(rows layout.Records, data []byte) (values []any) {
	scalars := scalarsOf(rows.Row)
	for element := range slices.Chunk(data, rows.Stride) {
		for _, s := range scalars {
			values = append(values, eval.GoValue(s.kind, s.bits(element)))
		}
	}
	return values
}

// setUniform gives values to a uniform, in each shader that has it. It reports false
// if the name is that of something in a buffer or image.
func (r *Runner) setUniform(ref Ref, values func(layout.Records) ([]any, error)) (bool, error) {
	found, err := r.find(ref)
	if err != nil || slices.ContainsFunc(found, func(t target) bool { return t.uniform == nil || t.bound() != nil }) {
		return false, err
	}
	each(&err, found, func(t target) (err error) {
		t.stage.uniforms[ref.Name], err = values(rowsOf(layout.Member{Name: ref.Name, Type: t.uniform}))
		return err
	})
	return true, err
}
