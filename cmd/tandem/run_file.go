package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/tandem-gpu/tandem/datafile"
)

// A file is the FILE of --in or --out. One with no telling extension, such as a
// pipe, is given as FORMAT:FILE.
type file struct {
	path   string          // "-" for standard input or output
	format datafile.Format // or one of the pictures'; empty if unknown
}

const (
	formatPNG  datafile.Format = "png"
	formatJPEG datafile.Format = "jpg"
)

func parseFile(text string) file {
	if text == "-" {
		return file{text, datafile.Text}
	}
	if word, path, _ := strings.Cut(text, ":"); path != "" && formatCalled(word) != "" {
		return file{path, formatCalled(word)}
	}
	return file{text, formatCalled(strings.TrimPrefix(filepath.Ext(text), "."))}
}

func formatCalled(word string) datafile.Format {
	word = strings.ToLower(word)
	if format, err := datafile.FormatOf("." + word); err == nil && string(format) == word {
		return format
	}
	return map[string]datafile.Format{"png": formatPNG, "jpg": formatJPEG, "jpeg": formatJPEG}[word]
}

func (f file) standard() bool { return f.path == "-" }

func (f file) isPicture() bool { return f.format == formatPNG || f.format == formatJPEG }

// check refuses a format that is unknown, or is not for what the flag names.
func (f file) check(a assignment, isImage bool) error {
	_, notNumbers := parseNumbers(a)
	switch {
	case f.format == "" && a.flag == "in" && notNumbers == nil:
		return usagef("%v: --in takes a file; give the values themselves as --set %s=%s", a, a.name, a.value)
	case f.format == "":
		_, err := datafile.FormatOf(f.path)
		if isImage {
			return usagef("%v, or .png; or put the format first, as in npy:%s", err, f.path)
		}
		return usagef("%v; or put the format first, as in csv:%s", err, f.path)
	case f.isPicture() && !isImage:
		return usagef("%v: %s is no image, so its file cannot be a picture; use .npy, .csv or .json", a, a.name)
	case f.format == formatJPEG && a.flag == "out":
		return usagef("%v: JPEG would change the values; write .png", a)
	case f.isPicture() && f.standard() && a.flag == "in":
		return usagef("%v: a picture is not read from standard input; name a file", a)
	}
	return nil
}

// interruptible returns when f does, or at Ctrl-C. It is for reading a long input,
// or for a pipe whose other end may never come; the process ends soon after. After
// an error, f may still be running, so leave alone what it sets.
func interruptible(ctx context.Context, f func() error) error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// open opens an input, which stays open until the plan is released.
func (p *plan) open(a assignment, f file) (io.Reader, error) {
	if f.standard() {
		stdin := p.stdin
		if p.stdin = nil; stdin == nil {
			return nil, usagef("%v: standard input can be read only once; name a file", a)
		}
		return stdin, nil
	}
	var in *os.File
	if err := interruptible(p.ctx, func() (err error) { in, err = os.Open(f.path); return err }); err != nil {
		return nil, err
	}
	p.cleanups = append(p.cleanups, func() { _ = in.Close() }) // It was only read.
	return in, nil
}

// release lets go of the inputs, once the devices have them.
func (p *plan) release() {
	for _, v := range p.variables {
		v.pieces, v.picture, v.texels = nil, nil, nil
	}
	for _, cleanup := range p.cleanups {
		cleanup()
	}
	p.cleanups = nil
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
func (p *plan) park(offset int, data []byte) piece {
	size := len(data)
	if size <= parkAbove || !p.sharesMemory {
		return pieceOf(offset, data)
	}
	parked, err := p.temporaryFile()
	if err == nil {
		if _, err = parked.Write(data); err == nil {
			return piece{offset, io.NewSectionReader(parked, 0, int64(size))}
		}
		_ = parked.Truncate(0) // The outputs may need the room.
	}
	return pieceOf(offset, data)
}

// temporaryFile returns a file that lasts until the plan is released.
func (p *plan) temporaryFile() (*os.File, error) {
	f, err := os.CreateTemp("", "tandem-input-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	removed := os.Remove(f.Name()) == nil
	p.cleanups = append(p.cleanups, func() {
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
func (p *plan) measure(in io.Reader) (section, error) {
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
		return interruptible(p.ctx, func() (err error) { size, err = io.Copy(w, r); return err })
	}
	if err := copyTo(&start, io.LimitReader(in, chunkSize)); err != nil {
		return section{}, err
	}
	if size == chunkSize {
		if parked, err := p.temporaryFile(); err == nil {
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

// returnMemory gives the system back what reading a large input took.
func returnMemory(size int64) {
	if size > int64(parkAbove) {
		debug.FreeOSMemory()
	}
}
