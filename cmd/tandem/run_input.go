package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/datafile"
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

// readingOptions returns the options for each input, by the name that --in uses.
func (p *plan) readingOptions() (map[string]*datafile.Options, error) {
	all := map[string]*datafile.Options{}
	for _, a := range p.given["in"] {
		all[a.name] = &datafile.Options{}
	}
	for _, a := range slices.Concat(p.decimalSettings(), p.given["columns"], p.given["skip-rows"]) {
		options := all[a.name]
		if options == nil {
			return nil, usagef("%v: there is no --in %s=FILE", a, a.name)
		}
		switch a.flag {
		case "decimal":
			options.Decimal = decimalMarks[a.value]
		case "columns":
			options.Columns = strings.Split(a.value, ",")
		default:
			var err error
			if options.SkipRows, err = strconv.Atoi(a.value); err != nil || options.SkipRows < 0 {
				return nil, usagef("%v: give a number of lines", a)
			}
		}
	}
	return all, nil
}

// decimalSettings spells --decimal out for each input. A mark with a name comes
// after one for all, and so wins.
func (p *plan) decimalSettings() (settings []assignment) {
	var named []assignment
	for _, text := range p.decimals {
		if name, mark, ok := strings.Cut(text, "="); ok {
			named = append(named, assignment{"decimal", name, mark})
			continue
		}
		for _, in := range p.given["in"] {
			settings = append(settings, assignment{"decimal", in.name, text})
		}
	}
	return append(settings, named...)
}

// An input is one --in.
type input struct {
	assignment
	file
	options datafile.Options
	reader  io.Reader
	bytes   section // of a binary file
}

func (p *plan) addInput(a assignment, options datafile.Options) error {
	in := &input{assignment: a, file: parseFile(a.value), options: options}
	isUniform, err := p.setUniform(a, func(t *layout.Type) ([]any, error) { return p.readNumbers(in, t) })
	if isUniform || err != nil {
		return err
	}
	v, t, err := p.variable(a)
	if err == nil {
		err = p.openInput(in, !t.Kind.IsBlock())
	}
	if err != nil {
		return err
	}
	if !t.Kind.IsBlock() {
		return p.readImage(v, in)
	}
	var data piece
	if _, whole := t.rows(); whole && in.format == datafile.Bin {
		data, err = v.readRaw(in)
	} else {
		data, err = p.readRows(v, in, t.table())
	}
	if err != nil {
		return err
	}
	returnMemory(data.Size())
	return v.fill(a, data)
}

func (p *plan) openInput(in *input, isImage bool) (err error) {
	if err := in.check(in.assignment, isImage); err != nil {
		return err
	}
	if (in.isPicture() || in.format == datafile.Bin) && (in.options.Columns != nil || in.options.SkipRows > 0) {
		return usagef("%v: that file has no rows and columns, so leave out --columns and --skip-rows", in.assignment)
	}
	if in.isPicture() {
		return nil
	}
	if in.reader, err = p.open(in.assignment, in.file); err != nil {
		return err
	}
	if in.format == datafile.Bin || in.format == datafile.NPY {
		if in.bytes, err = p.measure(in.reader); err != nil {
			return in.explain(err)
		}
		in.reader = in.bytes
	}
	return nil
}

func (p *plan) readRows(v *variable, in *input, rows layout.Records) (piece, error) {
	data, _, err := p.readElements(in, rows)
	if err == nil {
		err = v.setLength(in.assignment, rows, len(data)/rows.Stride)
	}
	if err != nil {
		return piece{}, err
	}
	return p.park(rows.Head, data), nil
}

func (p *plan) readElements(in *input, rows layout.Records) ([]byte, []int, error) {
	element, err := datafile.ElementOf(rows)
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", in.assignment, err)
	}
	in.options.Warn = func(warning *datafile.Error) { p.warn(in.explain(warning).Error()) }
	// The collector counts room that the reader has reserved, and may never touch.
	defer debug.SetGCPercent(debug.SetGCPercent(4))
	var data []byte
	var axes []int
	err = interruptible(p.ctx, func() (err error) {
		data, axes, err = datafile.Read(in.reader, in.format, element, &in.options)
		return err
	})
	if err != nil {
		return nil, nil, in.explain(err)
	}
	return data, axes, nil
}

// explain puts the file's name, and the flags that would help, in an error.
func (in *input) explain(err error) error {
	if fault, ok := errors.AsType[*datafile.Error](err); ok {
		fault.Path, fault.Message = in.path, withFlags(fault.Message, in.name)
		if in.standard() {
			fault.Path = "<stdin>"
		}
		return err
	}
	return fmt.Errorf("%v: %w", in.assignment, err)
}

// withFlags completes a remedy that package datafile names, as only the command knows its flag.
func withFlags(message, name string) string {
	for _, hint := range [][2]string{
		{"which the decimal mark is", "--decimal point or --decimal comma"},
		{"choose the columns", "--columns " + name + "=A,B,..."},
		{"choose columns by number", "--columns " + name + "=1,2,..."},
		{"skip rows", "--skip-rows " + name + "=N"},
	} {
		message = strings.Replace(message, hint[0], hint[0]+" ("+hint[1]+")", 1)
	}
	return message
}

// readRaw takes a whole block's bytes. The padding at their end may be left off.
func (v *variable) readRaw(in *input) (data piece, err error) {
	data = piece{0, in.bytes.SectionReader}
	a, block, size := in.assignment, v.resource.Layout, int(data.Size())
	rows := block.Records()
	switch partial := (size - rows.Head) % rows.Stride; {
	case size == 0:
		err = fmt.Errorf("%v: the file is empty", a)
	case size < block.End():
		err = fmt.Errorf("%v: the file has %d bytes, but %s needs %d", a, size, v.resource.Name, block.End())
	case rows.Count == 0 && partial > 0 && partial < rows.Row.End():
		err = fmt.Errorf("%v: the file ends %d bytes into a %v, which takes %d; check the file's type and padding", a, partial, rows.Row.Type, rows.Stride)
	case v.size >= 0:
		err = givenTwice(a, v)
	}
	v.size = size
	return data, err
}

func givenTwice(a assignment, v *variable) error {
	return usagef("%v: another flag gives %s already; keep one", a, v.name)
}

// setLength takes the number of rows that a flag gives.
func (v *variable) setLength(a assignment, rows layout.Records, count int) error {
	switch {
	case rows.Count > 0 && count != rows.Count:
		return fmt.Errorf("%v: that is %d of %v, but the shader declares %d", a, count, rows.Row.Type, rows.Count)
	case rows.Count > 0:
		return nil
	case v.size >= 0:
		return givenTwice(a, v)
	case count > (math.MaxInt-rows.Head)/rows.Stride:
		return fmt.Errorf("%v: no device has that much memory", a)
	}
	v.size = rows.Head + count*rows.Stride
	return nil
}

// fill adds initial data, which no other flag may have given.
func (v *variable) fill(a assignment, next piece) error {
	for _, old := range v.pieces {
		if old.offset == next.offset && old.Size() == next.Size() {
			return givenTwice(a, v)
		}
	}
	v.pieces = append(v.pieces, next)
	return nil
}

func (p *plan) addZeros(a assignment) error {
	count, err := strconv.Atoi(a.value)
	if err != nil || count < 1 {
		return usagef("%v: give a number of elements, from 1", a)
	}
	v, t, err := p.variable(a)
	if err != nil {
		return err
	}
	if !t.Kind.IsBlock() {
		return fmt.Errorf("%v: that is an image; use --image %s=FORMAT:WxH", a, a.name)
	}
	return v.setLength(a, t.table(), count)
}

// addSetting gives a value to a constant, a uniform, or a member of a buffer.
func (p *plan) addSetting(a assignment) error {
	if _, err := p.find(a); err != nil && slices.ContainsFunc(p.stages, func(s *stage) bool { return s.constants[a.name] }) {
		return nil
	}
	isUniform, err := p.setUniform(a, func(*layout.Type) ([]any, error) { return parseNumbers(a) })
	if isUniform || err != nil {
		return err
	}
	return p.setInBuffer(a)
}

// setUniform gives numbers to the uniform that a flag names, in each shader that
// has it. It reports false if the name is that of something in a buffer or image.
func (p *plan) setUniform(a assignment, numbers func(*layout.Type) ([]any, error)) (bool, error) {
	found, err := p.find(a)
	if err != nil {
		return false, err
	}
	for s, t := range found {
		if t.uniform == nil || s.bound[t.Resource].variable != nil {
			return false, nil
		}
	}
	for s, t := range found {
		if s.uniforms[a.name], err = numbers(t.uniform); err != nil {
			break
		}
	}
	return true, err
}

// readNumbers returns the numbers in a file of a uniform's values.
func (p *plan) readNumbers(in *input, t *layout.Type) (numbers []any, err error) {
	if err := p.openInput(in, false); err != nil {
		return nil, err
	}
	rows := rowsOf(layout.Member{Name: in.name, Type: t})
	data, _, err := p.readElements(in, rows)
	scalars := scalarsOf(rows.Row)
	for element := range slices.Chunk(data, rows.Stride) {
		for _, s := range scalars {
			numbers = append(numbers, s.value(element))
		}
	}
	return numbers, err
}

// parseNumbers keeps integers as such, since a float64 would round long ones.
func parseNumbers(a assignment) ([]any, error) {
	var values []any
	for word := range strings.SplitSeq(a.value, ",") {
		word, base := strings.ToLower(strings.TrimSpace(word)), 10
		if strings.HasPrefix(word, "0x") {
			base = 0
		}
		if n, err := strconv.ParseInt(word, base, 64); err == nil && word != "-0" {
			values = append(values, n)
		} else if n, err := strconv.ParseUint(strings.TrimSuffix(word, "u"), base, 64); err == nil {
			values = append(values, n)
		} else if x, err := strconv.ParseFloat(word, 64); err == nil {
			values = append(values, x)
		} else if word == "true" || word == "false" {
			values = append(values, word == "true")
		} else {
			return nil, usagef("%v: %q is not a number, true or false", a, word)
		}
	}
	return values, nil
}

// setInBuffer reads the values as one row of JSON, which checks them against their types.
func (p *plan) setInBuffer(a assignment) error {
	v, t, err := p.variable(a)
	if err != nil {
		return err
	}
	if !t.Kind.IsBlock() {
		return fmt.Errorf("%v: that is an image; use --in or --image", a)
	}
	rows := t.table()
	element, err := datafile.ElementOf(rows)
	if err != nil {
		return fmt.Errorf("%v: %w", a, err)
	}
	data, _, err := datafile.Read(strings.NewReader("["+a.value+"]"), datafile.JSON, element, nil)
	if fault, ok := errors.AsType[*datafile.Error](err); ok {
		return fmt.Errorf("%v: %s", a, fault.Message)
	}
	if err != nil {
		return err
	}
	if err := v.setLength(a, rows, len(data)/rows.Stride); err != nil {
		return err
	}
	return v.fill(a, pieceOf(rows.Head, data))
}
