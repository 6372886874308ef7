package runner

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
	Ref
	File
	variable *variable
	target   target
	failure  error // why it was given up
}

// strayMark is what other programs would take for a step.
var strayMark = regexp.MustCompile(`%[-.\d]*[disu]|\{[:\w]*\}`)

func (r *Runner) addOutput(given Given[File]) error {
	v, t, err := r.variable(given.Ref)
	if err != nil {
		return err
	}
	o := &output{Ref: given.Ref, File: given.Value, variable: v, target: t}
	err = o.checkFor(o.Ref, !t.Kind.IsBlock())
	for _, other := range r.outputs {
		if o.standard() && other.standard() && (!o.Printed || !other.Printed) {
			return o.mistakef("%s goes to standard output too; give one of them a file", other.Label)
		}
	}
	if err == nil && !o.standard() {
		err = r.checkFiles(o)
	}
	r.outputs = append(r.outputs, o)
	return err
}

// checkFiles is there because a long run should not end in finding that its result
// has nowhere to go.
func (r *Runner) checkFiles(o *output) error {
	first := r.Steps
	if r.Every > 0 {
		if !o.IsNumbered() && strayMark.MatchString(strings.ReplaceAll(filepath.Base(o.Path), "%%", "")) {
			return o.mistakef("write the step as %%d or %%05d, and a percent sign as %%%%")
		}
		first = min(r.Every, r.Steps)
	}
	for _, path := range slices.Compact([]string{o.at(first), o.at(r.Steps)}) {
		for _, other := range r.outputs {
			if !other.standard() && (atomicfile.Same(path, other.at(first)) || atomicfile.Same(path, other.at(r.Steps))) {
				return o.mistakef("%v writes that file too; give each its own", other.Label)
			}
		}
		if info, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			return o.errorf("there is no folder %s; make it first", filepath.Dir(path))
		}
		if err := atomicfile.Check(path); err != nil {
			return o.errorf("%w; name a file that you may write, in a folder that you may write", err)
		}
	}
	return nil
}

// rows returns the output's elements, with their count.
func (o *output) rows() layout.Records {
	if !o.target.Kind.IsBlock() {
		return o.variable.image.rows(o.Name)
	}
	rows := o.target.table()
	if rows.Count == 0 {
		rows.Count = (o.variable.size - rows.Head + rows.Stride - 1) / rows.Stride
	}
	return rows
}

// writeOutputs writes those that are due after a step. One that fails is given up,
// and costs no other. Streams come last, since their readers may hold them up.
func (r *Runner) writeOutputs(ctx context.Context, step int) error {
	s := r.sessions[0]
	var files, streams []*output
	printed := 0
	for _, o := range r.outputs {
		switch {
		case o.failure != nil || step < r.Steps && !o.IsNumbered():
		case o.standard() || atomicfile.IsStream(o.at(step)):
			if streams = append(streams, o); o.Printed {
				printed++
			}
		default:
			files = append(files, o)
		}
	}
	for i, o := range slices.Concat(files, streams) {
		write := func() error { return r.save(ctx, s, o, step) }
		if o.standard() {
			write = func() error {
				if o.Printed && r.Every > 0 {
					fmt.Fprintf(r.Stdout, "# %s, step %d\n", o.Name, step)
				} else if printed > 1 {
					fmt.Fprintf(r.Stdout, "# %s\n", o.Name)
				}
				return r.write(ctx, r.Stdout, s, o)
			}
		}
		var err error
		if i < len(files) {
			err = write()
		} else {
			err = Interruptible(ctx, write)
		}
		if err != nil && cmp.Or(ctx.Err(), s.device.Err()) != nil {
			return err
		}
		if o.failure = err; o.failed() && step < r.Steps && r.wanted() {
			r.Warn(fmt.Errorf("%w; the run goes on for the other outputs", err))
		}
	}
	return nil
}

// failed reports whether the output was given up for another reason than that the
// reader of standard output had seen enough, as head does.
func (o *output) failed() bool {
	return o.failure != nil && (!o.standard() || !errors.Is(o.failure, syscall.EPIPE))
}

// failures returns the errors of the outputs that failed.
func (r *Runner) failures() (err error) {
	for _, o := range r.outputs {
		if o.failed() {
			err = errors.Join(err, o.failure)
		}
	}
	return err
}

func (r *Runner) save(ctx context.Context, s *session, o *output, step int) error {
	var cause error
	err := atomicfile.Write(o.at(step), func(w io.Writer) error {
		cause = r.write(ctx, w, s, o)
		return cause
	})
	if cause != nil && !errors.As(cause, new(*fs.PathError)) {
		return cause // It is the device's, and not the file's.
	}
	return err
}

func (r *Runner) write(ctx context.Context, w io.Writer, s *session, o *output) error {
	v, rows := o.variable, o.rows()
	if o.Format == PNG {
		return r.writePicture(ctx, w, s, o)
	}
	format, shape := o.Format, []int{rows.Count}
	if !o.target.Kind.IsBlock() {
		shape = v.image.axes()
	} else if _, whole := o.target.rows(); whole && format == datafile.Bin {
		return s.stream(ctx, w, v, 0, v.size)
	}
	element, err := datafile.ElementOf(rows)
	if err != nil {
		return o.errorf("%w", err)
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

func (r *Runner) writePicture(ctx context.Context, w io.Writer, s *session, o *output) error {
	img := s.memory[o.variable].image
	texels, err := compute.ReadTexels[byte](ctx, img)
	if err != nil {
		return err
	}
	if n := countClamped(texels, o.variable.image.Format); n > 0 {
		r.Warn(o.errorf("%d values are outside PNG's range and were clamped; .npy keeps them", n))
	}
	pic, err := img.Picture(ctx)
	if err != nil {
		return err
	}
	return png.Encode(w, pic)
}
