package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/atomicfile"
)

// A File is an input or an output.
type File struct {
	// Path is "-" for standard input or output. In an output's name, %d or %05d stands
	// for the step, and %% for a percent sign.
	Path    string
	Format  datafile.Format // or one of the pictures'
	Printed bool            // it is text for a person, which may get a heading
}

// The formats of pictures. JPEG is only read, and neither from standard input.
const (
	PNG  datafile.Format = "png"
	JPEG datafile.Format = "jpg"
)

func (f File) standard() bool { return f.Path == "-" }

// IsPicture reports whether the format is a picture's.
func (f File) IsPicture() bool { return f.Format == PNG || f.Format == JPEG }

// IsStream reports whether an output goes where a reader may be waiting.
func (f File) IsStream() bool { return f.standard() || atomicfile.IsStream(f.Path) }

// IsNumbered reports whether writing an output again leaves the earlier ones.
func (f File) IsNumbered() bool { return f.standard() || f.at(1) != f.at(2) }

var stepMark = regexp.MustCompile(`%%|%(0\d{1,2})?d`)

// at returns the file's path at a step. The names of folders are left as they are.
func (f File) at(step int) string {
	folder, name := filepath.Split(f.Path)
	return folder + stepMark.ReplaceAllStringFunc(name, func(mark string) string {
		if mark == "%%" {
			return "%"
		}
		return fmt.Sprintf(mark, step)
	})
}

func (f File) checkFor(ref Ref, isImage bool) error {
	if f.IsPicture() && !isImage {
		return ref.mistakef("%s is no image, so its file cannot be a picture; use .npy, .csv or .json", ref.Name)
	}
	return nil
}

// Interruptible returns when f does, or at Ctrl-C. It is for reading a long input,
// or for a pipe whose other end may never come; the process ends soon after. After
// an error, f may still be running, so leave alone what it sets.
func Interruptible(ctx context.Context, f func() error) error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// open opens an input, unless it is a picture. It stays open until the inputs are released.
func (r *Runner) open(ctx context.Context, in *input, isImage bool) (err error) {
	if err := in.checkFor(in.Ref, isImage); err != nil || in.IsPicture() {
		return err
	}
	if in.standard() {
		if in.reader, r.Stdin = r.Stdin, nil; in.reader == nil {
			return in.mistakef("standard input can be read only once; name a file")
		}
	} else {
		var f *os.File
		if err := Interruptible(ctx, func() (err error) { f, err = os.Open(in.Path); return err }); err != nil {
			return err
		}
		in.reader, r.cleanups = f, append(r.cleanups, func() { _ = f.Close() }) // It was only read.
	}
	if in.Format == datafile.Bin || in.Format == datafile.NPY {
		if in.bytes, err = r.measure(ctx, in.reader); err != nil {
			return in.explain(err)
		}
		in.reader = in.bytes
	}
	return nil
}

// release lets go of the inputs, once the devices have them.
func (r *Runner) release() {
	for _, v := range r.variables {
		v.pieces, v.picture, v.texels = nil, nil, nil
	}
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	r.cleanups = nil
}

// A piece is initial data at an offset in a variable.
type piece struct {
	offset int
	*io.SectionReader
}

func pieceOf(offset int, data []byte) piece {
	return piece{offset, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// parkAbove is the size past which data waits for its buffer on disk.
var parkAbove = 32 << 20

// park moves large data to a temporary file. A buffer can be made only when its
// length is known, and where a device's memory is the host's, the data and the
// buffer together would take twice the room. Without a disk the data stays.
func (r *Runner) park(offset int, data []byte) piece {
	size := len(data)
	sharesMemory := func(s *session) bool { return s.device.Info().Type != compute.DiscreteGPU }
	if size <= parkAbove || !slices.ContainsFunc(r.sessions, sharesMemory) {
		return pieceOf(offset, data)
	}
	parked, err := r.temporaryFile()
	if err == nil {
		if _, err = parked.Write(data); err == nil {
			return piece{offset, io.NewSectionReader(parked, 0, int64(size))}
		}
		_ = parked.Truncate(0) // The outputs may need the room.
	}
	return pieceOf(offset, data)
}

// temporaryFile returns a file that lasts until the inputs are released.
func (r *Runner) temporaryFile() (*os.File, error) {
	f, err := os.CreateTemp("", "tandem-input-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	removed := os.Remove(f.Name()) == nil
	r.cleanups = append(r.cleanups, func() {
		if _ = f.Close(); !removed {
			_ = os.Remove(f.Name())
		}
	})
	return f, nil
}

// A section is the rest of an input, with the method by which datafile sees its length.
type section struct{ *io.SectionReader }

func (s section) Len() int { return int(s.Size()) }

// measure returns the rest of a binary input with its length known. A file is not
// read yet, and what a pipe brings waits on disk if it is large.
func (r *Runner) measure(ctx context.Context, in io.Reader) (section, error) {
	if f, ok := in.(*os.File); ok {
		info, statErr := f.Stat()
		at, seekErr := f.Seek(0, io.SeekCurrent)
		if cmp.Or(statErr, seekErr) == nil && info.Mode().IsRegular() && info.Size() > at {
			return section{io.NewSectionReader(f, at, info.Size()-at)}, nil
		}
	}
	var start bytes.Buffer
	var size int64
	copyTo := func(w io.Writer, r io.Reader) error {
		return Interruptible(ctx, func() (err error) { size, err = io.Copy(w, r); return err })
	}
	if err := copyTo(&start, io.LimitReader(in, chunkSize)); err != nil {
		return section{}, err
	}
	if size == chunkSize {
		if parked, err := r.temporaryFile(); err == nil {
			if err := copyTo(parked, io.MultiReader(&start, in)); err != nil {
				return section{}, fmt.Errorf("keeping the input in %s: %w", os.TempDir(), err)
			}
			return section{io.NewSectionReader(parked, 0, size)}, nil
		}
		if err := copyTo(&start, in); err != nil {
			return section{}, err
		}
	}
	return section{pieceOf(0, start.Bytes()).SectionReader}, nil
}
