package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/atomicfile"
	"github.com/tandem-gpu/tandem/shaders/layout"
)

// An output is a variable, or a member of one, to write to a file.
type output struct {
	assignment
	file
	variable *variable
	target   target
	failure  error // why it was given up
}

// stepMark is where a file's name takes the step's number, or %% for a percent sign.
var stepMark = regexp.MustCompile(`%%|%(0\d{1,2})?d`)

// strayMark is what other programs would take for a step.
var strayMark = regexp.MustCompile(`%[-.\d]*[disu]|\{[:\w]*\}`)

// streamed reports whether the output goes where a reader may be waiting.
func (o *output) streamed() bool { return o.standard() || atomicfile.IsStream(o.path) }

// printed reports whether the output is text for a person, which may get a heading.
func (o *output) printed() bool { return o.value == "-" }

// numbered reports whether writing the file again leaves the earlier ones.
func (f file) numbered() bool { return f.standard() || f.at(1) != f.at(2) }

// at returns the file's path at a step. The names of folders are left as they are.
func (f file) at(step int) string {
	folder, name := filepath.Split(f.path)
	return folder + stepMark.ReplaceAllStringFunc(name, func(mark string) string {
		if mark == "%%" {
			return "%"
		}
		return fmt.Sprintf(mark, step)
	})
}

func (p *plan) addOutput(a assignment) error {
	v, t, err := p.variable(a)
	if err != nil {
		return err
	}
	o := &output{assignment: a, file: parseFile(a.value), variable: v, target: t}
	if err := o.check(a, !t.Kind.IsBlock()); err != nil {
		return err
	}
	for _, other := range p.outputs {
		if o.standard() && other.standard() && (!o.printed() || !other.printed()) {
			return usagef("%v: %v goes to standard output too; give one of them a file", a, other.assignment)
		}
	}
	if !o.standard() {
		err = p.checkFiles(o)
	}
	p.outputs = append(p.outputs, o)
	return err
}

// checkFiles is there because a long run should not end in finding that its result
// has nowhere to go.
func (p *plan) checkFiles(o *output) error {
	first := p.steps
	if p.every > 0 {
		if !o.numbered() && strayMark.MatchString(strings.ReplaceAll(filepath.Base(o.path), "%%", "")) {
			return usagef("%v: write the step as %%d or %%05d, and a percent sign as %%%%", o.assignment)
		}
		first = min(p.every, p.steps)
	}
	for _, path := range slices.Compact([]string{o.at(first), o.at(p.steps)}) {
		for _, other := range p.outputs {
			if !other.standard() && (atomicfile.Same(path, other.at(first)) || atomicfile.Same(path, other.at(p.steps))) {
				return usagef("%v: %v writes that file too; give each its own", o.assignment, other.assignment)
			}
		}
		if info, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			return fmt.Errorf("%v: there is no folder %s; make it first", o.assignment, filepath.Dir(path))
		}
		if err := atomicfile.Check(path); err != nil {
			return fmt.Errorf("%v: %w; name a file that you may write, in a folder that you may write", o.assignment, err)
		}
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

// writeOutputs writes those that are due after a step. One that fails is given up,
// and costs no other. Streams come last, since their readers may hold them up.
func (p *plan) writeOutputs(ctx context.Context, s *session, step int, stdout io.Writer) error {
	var files, streams []*output
	printed := 0
	for _, o := range p.outputs {
		switch {
		case o.failure != nil || step < p.steps && !o.numbered():
		case o.standard() || atomicfile.IsStream(o.at(step)):
			if streams = append(streams, o); o.printed() {
				printed++
			}
		default:
			files = append(files, o)
		}
	}
	for i, o := range slices.Concat(files, streams) {
		write := func() error { return p.save(ctx, s, o, step) }
		if o.standard() {
			write = func() error {
				if o.printed() && p.every > 0 {
					fmt.Fprintf(stdout, "# %s, step %d\n", o.name, step)
				} else if printed > 1 {
					fmt.Fprintf(stdout, "# %s\n", o.name)
				}
				return p.write(ctx, stdout, s, o)
			}
		}
		var err error
		if i < len(files) {
			err = write()
		} else {
			err = interruptible(ctx, write)
		}
		if err != nil && cmp.Or(ctx.Err(), s.device.Err()) != nil {
			return err
		}
		if o.failure = err; o.failed() && step < p.steps && p.wanted() {
			p.warn(fmt.Sprintf("%v; the run goes on for the other outputs", err))
		}
	}
	return nil
}

// failed reports whether the output was given up for another reason than that the
// reader of standard output had seen enough, as head does.
func (o *output) failed() bool {
	return o.failure != nil && !(o.standard() && errors.Is(o.failure, syscall.EPIPE))
}

// wanted reports whether further steps are of use: not if every output is given up.
func (p *plan) wanted() bool {
	return len(p.outputs) == 0 || slices.ContainsFunc(p.outputs, func(o *output) bool { return o.failure == nil })
}

// failures returns the errors of the outputs that failed.
func (p *plan) failures() (err error) {
	for _, o := range p.outputs {
		if o.failed() {
			err = errors.Join(err, o.failure)
		}
	}
	return err
}

// isOfFile tells a file's errors from the device's.
func isOfFile(err error) bool { return errors.As(err, new(*fs.PathError)) }

func (p *plan) save(ctx context.Context, s *session, o *output, step int) error {
	var cause error
	err := atomicfile.Write(o.at(step), func(w io.Writer) error {
		cause = p.write(ctx, w, s, o)
		return cause
	})
	if cause != nil && !isOfFile(cause) {
		return cause
	}
	return err
}

func (p *plan) write(ctx context.Context, w io.Writer, s *session, o *output) error {
	v, rows := o.variable, o.rows()
	if o.format == formatPNG {
		return p.writePicture(ctx, w, s, o)
	}
	format, shape := o.format, []int{rows.Count}
	if !o.target.Kind.IsBlock() {
		shape = v.image.axes()
	} else if _, whole := o.target.rows(); whole && format == datafile.Bin {
		return s.stream(ctx, w, v, 0, v.size)
	}
	element, err := datafile.ElementOf(rows)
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
