// Package datafile reads and writes buffers as .npy, CSV, TSV, JSON, plain text
// and raw files. It stands between users' files and the bytes that a device
// takes, and needs no device itself.
//
// [Load] and [Save] work on Go slices. [ReadFile], [Read], [WriteFile] and
// [NewWriter] work on bytes, whose layout an [Element] gives.
//
// Struct fields are matched to columns by name. A value that is ambiguous, or
// does not fit its field, is an [Error] with its row and column.
package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/tandem-gpu/tandem/internal/atomicfile"
	"github.com/tandem-gpu/tandem/internal/raw"
)

// Format is a file format, named by its usual extension.
type Format string

// The formats. When reading, CSV, TSV and Text are one: the separator is found
// from the contents. So are JSON and JSONL.
const (
	Bin   Format = "bin"   // the buffer's own bytes, padding included
	NPY   Format = "npy"   // a NumPy array
	CSV   Format = "csv"   // a header, then an element a row
	TSV   Format = "tsv"   // the same with tabs
	Text  Format = "txt"   // the same with spaces, and a header only for structs
	JSON  Format = "json"  // an array of elements
	JSONL Format = "jsonl" // JSON Lines: an element a line
)

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); f {
	case Bin, NPY, CSV, TSV, Text, JSON, JSONL:
		return f, nil
	}
	return "", fmt.Errorf("%s: the extension gives no known format; use .npy, .csv, .tsv, .txt, .json, .jsonl, or .bin for raw bytes", path)
}

// Options settle what a file leaves open. A nil *Options is the default.
type Options struct {
	// Columns are the file's columns, by name or by number from 1, that give the
	// element's values in order. Without it they are matched by name.
	Columns []string
	// Decimal is a table's decimal mark, '.' or ','. Without it the numbers decide.
	Decimal rune
	// SkipRows is how many lines at the top of a table to pass over.
	SkipRows int
	// Warn is told of data that is left out or in doubt, such as a column that
	// matches no field. Without it, the standard logger is.
	Warn func(warning *Error)
}

// An Error is a fault in a file's contents, or a warning about them.
type Error struct {
	Path string // empty for [Read]
	// Row and Column count from 1, and are 0 where they do not apply. In JSON they
	// are a line and a character.
	Row, Column int
	Message     string

	cause error // holds the remedy, if the message ends in one
}

func (e *Error) Error() string {
	var place []string
	if e.Row > 0 {
		place = append(place, fmt.Sprint("row ", e.Row))
	}
	if e.Column > 0 {
		place = append(place, fmt.Sprint("column ", e.Column))
	}
	text := e.Message
	if len(place) > 0 {
		text = strings.Join(place, ", ") + ": " + text
	}
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	return text
}

// Unwrap returns what lies behind the message, or nil.
func (e *Error) Unwrap() error { return e.cause }

func newError(path string, row, column int, cause error) *Error {
	return &Error{Path: path, Row: row, Column: column, Message: cause.Error(), cause: errors.Unwrap(cause)}
}

func errorAt(row, column int, format string, args ...any) error {
	return newError("", row, column, fmt.Errorf(format, args...))
}

func errorf(format string, args ...any) error { return errorAt(0, 0, format, args...) }

// Load reads a file into a slice. T is as for [ElementFor].
func Load[T any](path string, opts *Options) ([]T, error) {
	e, err := ElementFor[T]()
	if err != nil {
		return nil, err
	}
	data, _, err := ReadFile(path, e, opts)
	if err != nil {
		return nil, err
	}
	// T holds no pointers, and allocate aligns the bytes for any such type.
	return sliceOf[T](data), nil
}

// Save writes a slice as [WriteFile] does. T is as for [ElementFor].
func Save[T any](path string, values []T, shape ...int) error {
	e, err := ElementFor[T]()
	if err != nil {
		return err
	}
	return WriteFile(path, e, raw.Bytes(values), shape...)
}

// ReadFile is [Read] on a file, whose extension gives the format.
func ReadFile(path string, e *Element, opts *Options) (data []byte, shape []int, err error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	return read(file, path, format, e, opts)
}

// Read returns the elements in r as a buffer's bytes, with zeros for padding.
// The shape is their number along each axis, slowest first. Only .npy arrays,
// nested JSON lists and grids of numbers can have several.
//
// Input with no elements is an error. The input is streamed: if r is a file, or
// has a Len method, little memory is used beyond the result.
func Read(r io.Reader, format Format, e *Element, opts *Options) (data []byte, shape []int, err error) {
	return read(r, "", format, e, opts)
}

func read(r io.Reader, path string, format Format, e *Element, opts *Options) ([]byte, []int, error) {
	d := &decoder{Element: e, path: path, format: format, in: &meter{Reader: r, size: sizeOf(r)}}
	if opts != nil {
		d.Options = *opts
	}
	err := d.decode()
	if d.in.err != nil {
		return nil, nil, d.in.err // Whatever else went wrong follows from this.
	}
	if err == nil && len(d.out) == 0 {
		err = errorf("the file holds no data")
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Path = path
	}
	if err != nil {
		return nil, nil, err
	}
	count := len(d.out) / d.stride
	if n, _ := product(d.axes, count); n != count || len(d.axes) == 0 {
		d.axes = []int{count}
	}
	return d.out, d.axes, nil
}

// WriteFile writes a buffer's bytes in the format of the path's extension. The
// file appears whole or not at all. The shape is as for [NewWriter]; without one,
// data is a plain list.
func WriteFile(path string, e *Element, data []byte, shape ...int) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	if err := e.check(); err != nil {
		return err
	}
	if len(shape) == 0 {
		shape = []int{len(data) / e.stride}
	}
	return atomicfile.Write(path, func(file io.Writer) error {
		w, err := NewWriter(file, format, e, shape...)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
		return w.Close()
	})
}

// A decoder holds what the readers of all formats share.
type decoder struct {
	*Element
	Options
	path     string
	format   Format
	in       *meter
	out      []byte
	axes     []int   // of out, as far as the file has any
	itemwise bool    // each item of a .npy array is one element; see ReadNPY
	filled   float64 // the share of each element that has been read, if not all
}

func (d *decoder) decode() error {
	if err := d.check(); err != nil {
		return err
	}
	if isTable := d.format == CSV || d.format == TSV || d.format == Text; d.SkipRows < 0 || d.SkipRows > 0 && !isTable {
		return errorf("cannot skip %d rows: only the first lines of a table can be skipped", d.SkipRows)
	}
	if len(d.Columns) == 0 {
		d.Columns = nil
	} else if d.format == Bin {
		return errorf("raw bytes have no columns to choose from")
	}
	if d.Decimal != 0 && d.Decimal != '.' && d.Decimal != ',' {
		return fmt.Errorf("the decimal mark is a point or a comma, not %q", d.Decimal)
	}
	if len(d.Columns) > 0 && len(d.Columns) != len(d.slots) {
		return fmt.Errorf("%d columns are chosen, but %s", len(d.Columns), d.takes())
	}
	switch d.format {
	case Bin:
		return d.readRaw()
	case NPY:
		return d.readNPY()
	case CSV, TSV, Text:
		return d.readTable()
	case JSON, JSONL:
		return d.readJSON()
	}
	return fmt.Errorf("unknown format %q", d.format)
}

func (d *decoder) warnf(format string, args ...any) { d.warnAt(0, 0, format, args...) }

func (d *decoder) warnAt(row, column int, format string, args ...any) {
	warning := newError(d.path, row, column, fmt.Errorf(format, args...))
	if d.Warn != nil {
		d.Warn(warning)
	} else {
		log.Print(warning)
	}
}

func (d *decoder) readRaw() error {
	d.out = allocate(0, int(max(d.in.size, 0))+1)
	for {
		d.reserve(1)
		n, err := d.in.Read(d.out[len(d.out):cap(d.out)])
		d.out = d.out[:len(d.out)+n]
		if err != nil {
			break // The meter keeps a real error.
		}
	}
	if len(d.out)%d.stride != 0 {
		return errorf("%d bytes are not a whole number of %s, which takes %d with its padding", len(d.out), d.typeName, d.stride)
	}
	return nil
}

// appendElement adds a zeroed element to the output, and returns it.
func (d *decoder) appendElement() []byte {
	d.reserve(d.stride)
	d.out = d.out[:len(d.out)+d.stride]
	return d.out[len(d.out)-d.stride:]
}

// reserve makes room for n more bytes. Once enough of the input is done, its share
// predicts the rest, so that the output is seldom copied again. The prediction must
// be close, as the runtime may clear, and so touch, all the room that it gives.
func (d *decoder) reserve(n int) {
	if cap(d.out)-len(d.out) >= n {
		return
	}
	room := 2*len(d.out) + n
	// Past the sample, which is twice as long in UTF-16, little is read ahead.
	if d.in.done > 2*sampleBytes+sampleBytes/8 && d.in.size >= d.in.done {
		const margin = 1.2
		predicted := float64(len(d.out)) * float64(d.in.size) / float64(d.in.done) * cmp.Or(d.filled, 1)
		room = int(margin*max(predicted, float64(len(d.out)))) + n
	}
	d.out = append(allocate(0, room), d.out...)
}

// allocate returns zeroed bytes that are aligned for any number.
func allocate(length, capacity int) []byte {
	return raw.Bytes(make([]uint64, capacity/8+1))[:length:capacity]
}

// A meter counts the bytes read, and keeps the first error other than io.EOF.
type meter struct {
	io.Reader
	size, done int64 // size is -1 if unknown
	err        error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.done += int64(n)
	if err != nil && !errors.Is(err, io.EOF) && m.err == nil {
		m.err = err
	}
	return n, err
}

func sizeOf(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len())
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return -1
}
