package main

import (
	"context"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/atomicfile"
	"github.com/tandem-gpu/tandem/shaders/layout"
)

// An output is a variable, or a member of one, to write to the file in value.
type output struct {
	assignment
	variable *variable
	target   target
}

// stepMark is where a file's name takes the step's number.
var stepMark = regexp.MustCompile(`%(0\d{1,2})?d`)

func (o *output) printed() bool { return o.value == "-" }

// numbered reports whether writing the output again leaves the earlier ones.
func (o *output) numbered() bool { return o.printed() || stepMark.MatchString(o.value) }

func (o *output) path(step int) string {
	return stepMark.ReplaceAllStringFunc(o.value, func(mark string) string { return fmt.Sprintf(mark, step) })
}

func (p *plan) addOutput(a assignment) error {
	v, t, err := p.variable(a)
	if err != nil {
		return err
	}
	o := &output{a, v, t}
	p.outputs = append(p.outputs, o)
	if o.printed() {
		return nil
	}
	if _, err := datafile.FormatOf(a.value); err != nil && (t.Kind.IsBlock() || !hasExtension(a.value, ".png")) {
		return usagef("%v; an image can also be written as .png, and - prints", err)
	}
	for _, other := range p.outputs[:len(p.outputs)-1] {
		if filepath.Clean(other.value) == filepath.Clean(a.value) {
			return usagef("%v: %v writes that file too; give each its own", a, other.assignment)
		}
	}
	// A long run should not end in finding that its result has nowhere to go.
	if info, err := os.Stat(filepath.Dir(o.path(p.steps))); err != nil || !info.IsDir() {
		return fmt.Errorf("%v: there is no folder %s; make it first", a, filepath.Dir(o.path(p.steps)))
	}
	return nil
}

// rows returns the output's elements, with their count.
func (o *output) rows() layout.Records {
	if !o.target.Kind.IsBlock() {
		return o.variable.image.rows(o.name)
	}
	rows := o.target.table()
	if rows.Count == 0 {
		rows.Count = (o.variable.size - rows.Head + rows.Stride - 1) / rows.Stride
	}
	return rows
}

// writeOutputs writes those that are due after a step.
func (p *plan) writeOutputs(ctx context.Context, s *session, step int, stdout io.Writer) error {
	due := slices.DeleteFunc(slices.Clone(p.outputs), func(o *output) bool { return step < p.steps && !o.numbered() })
	label := p.every > 0 || len(slices.DeleteFunc(slices.Clone(due), func(o *output) bool { return !o.printed() })) > 1
	for _, o := range due {
		var err error
		switch {
		case !o.printed():
			err = atomicfile.Write(o.path(step), func(w io.Writer) error { return p.write(ctx, w, s, o) })
		case label && p.every > 0:
			fmt.Fprintf(stdout, "# %s, step %d\n", o.name, step)
		case label:
			fmt.Fprintf(stdout, "# %s\n", o.name)
		}
		if o.printed() {
			err = p.write(ctx, stdout, s, o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) write(ctx context.Context, w io.Writer, s *session, o *output) error {
	v, rows := o.variable, o.rows()
	if hasExtension(o.value, ".png") {
		return p.writePicture(ctx, w, s, o)
	}
	format, shape := datafile.Text, []int{rows.Count}
	if !o.printed() {
		format, _ = datafile.FormatOf(o.value) // addOutput checked it.
	}
	if !o.target.Kind.IsBlock() {
		shape = v.image.axes()
	} else if _, whole := o.target.rows(); whole && format == datafile.Bin {
		return s.stream(ctx, w, v, 0, v.size)
	}
	element, err := datafile.NewElement(rows)
	if err != nil {
		return fmt.Errorf("%v: %w", o.assignment, err)
	}
	encoder, err := datafile.NewWriter(w, format, element, shape...)
	if err != nil {
		return err
	}
	if err := s.stream(ctx, encoder, v, rows.Head, rows.Count*rows.Stride); err != nil {
		return err
	}
	return encoder.Close()
}

func (p *plan) writePicture(ctx context.Context, w io.Writer, s *session, o *output) error {
	img := s.memory[o.variable].image
	texels, err := compute.ReadTexels[byte](ctx, img)
	if err != nil {
		return err
	}
	if n := countClamped(texels, o.variable.image.format); n > 0 {
		p.warn(fmt.Sprintf("%v: %d values are outside PNG's range and were clamped; .npy keeps them", o.assignment, n))
	}
	pic, err := img.Picture(ctx)
	if err != nil {
		return err
	}
	return png.Encode(w, pic)
}
