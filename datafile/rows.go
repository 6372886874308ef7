package datafile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// sampleBytes is how much of a text is looked at to find its form.
	sampleBytes = 256 << 10
	// maxRowBytes bounds a row's memory.
	maxRowBytes = 256 << 20
)

// openText decodes UTF-16 after its byte-order mark. All else is taken for UTF-8: bytes
// that are not pass through, and matter only in a cell that must be a number.
func openText(r io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), sampleBytes)
	if start, _ := text.Peek(sampleBytes); bytes.IndexByte(start, 0) >= 0 { // The meter keeps a read error.
		return nil, errorf("this is binary data, such as a workbook, or UTF-16 with no byte-order mark; save it as UTF-8 text, or give it its true extension")
	}
	return text, nil
}

// A splitter cuts a table into rows of cells. encoding/csv does not serve, even
// with line ends made uniform for it: when strict, it refuses `"a" , "b"` and
// `5" nail`, and with LazyQuotes it joins the former into one cell and lets an open
// quote swallow the rows below without an error.
type splitter struct {
	in        *bufio.Reader
	separator byte // ' ' stands for any run of spaces
	byCell    bool // split stops after each cell, and sets inRow if more follow
	inRow     bool
	next      int // the next row's number
	// emptyCell is the last row that was just "", as a missing value is written in
	// a table of one column.
	emptyCell int

	text      []byte
	ends      []int // of the cells in text
	cells     []string
	hasQuotes bool
}

// A row is a row of a table, as a spreadsheet numbers them.
type row struct {
	number    int
	cells     []string // trimmed
	multiline bool     // a quoted cell holds a line end
}

// width is the number of cells, less the empty ones at the end.
func (r row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r row) clone() row {
	r.cells = slices.Clone(r.cells)
	for i, cell := range r.cells {
		r.cells[i] = strings.Clone(cell)
	}
	return r
}

// read returns the next row that is not empty, or io.EOF. Its cells share the
// splitter's memory, so a large file makes no garbage; they last until the next call.
func (s *splitter) read() (row, error) {
	for {
		r := row{number: s.next}
		err := s.split()
		if err != nil && !errors.Is(err, io.EOF) {
			return r, err
		}
		s.next++
		r.cells, r.multiline = s.cut(), s.hasQuotes && bytes.ContainsAny(s.text, "\r\n")
		if r.width() > 0 {
			return r, nil
		}
		if s.hasQuotes && len(r.cells) == 1 {
			s.emptyCell = r.number
		}
		if err != nil {
			return r, err
		}
	}
}

// cut returns the cells that split has read.
func (s *splitter) cut() []string {
	text, start := unsafe.String(unsafe.SliceData(s.text), len(s.text)), 0
	s.cells = s.cells[:0]
	for _, end := range s.ends {
		s.cells, start = append(s.cells, strings.TrimSpace(text[start:end])), end
	}
	return s.cells
}

// split reads a line's cells into text and ends.
func (s *splitter) split() error {
	s.text, s.ends, s.hasQuotes, s.inRow = s.text[:0], s.ends[:0], false, false
	for blank := true; len(s.text)+8*len(s.ends) <= maxRowBytes; {
		c, err := s.in.ReadByte()
		switch {
		case err != nil || c == '\n' || c == '\r':
			s.ends = append(s.ends, len(s.text))
			if c == '\r' {
				s.skip('\n')
			}
			return err
		case c == s.separator && (c != ' ' || !blank):
			s.ends, blank = append(s.ends, len(s.text)), true
			if s.inRow = s.byCell; s.inRow {
				return nil
			}
		case c == '"' && blank:
			if err := s.quoted(); err != nil {
				return err
			}
			blank, s.hasQuotes = false, true
		default:
			s.text, blank = append(s.text, c), blank && (c == ' ' || c == '\t')
		}
	}
	return errorAt(s.next, 0, "the row is longer than %d MiB; break it into lines", maxRowBytes>>20)
}

// quoted reads up to the closing quote, which must end its cell.
func (s *splitter) quoted() error {
	for len(s.text) <= maxRowBytes {
		c, err := s.in.ReadByte()
		if err != nil {
			break
		}
		if c != '"' || s.skip('"') {
			s.text = append(s.text, c)
			continue
		}
		if next, err := s.in.Peek(1); err != nil || next[0] == s.separator || next[0] <= ' ' {
			return nil
		}
		break
	}
	return errorAt(s.next, len(s.ends)+1, "the quote that opens this cell does not close at its end; write a quote inside a cell as two")
}

// skip consumes the next byte if it is c.
func (s *splitter) skip(c byte) bool {
	if next, err := s.in.Peek(1); err != nil || next[0] != c {
		return false
	}
	_, _ = s.in.Discard(1) // It was just peeked.
	return true
}

// skipLines passes over n lines, whatever they hold.
func (s *splitter) skipLines(n int) {
	for n > 0 {
		c, err := s.in.ReadByte()
		if err != nil {
			return
		}
		if c == '\r' {
			s.skip('\n')
		}
		if c == '\r' || c == '\n' {
			n--
			s.next++
		}
	}
}

// sampleRows bounds the rows that are looked at to find a table's form.
const sampleRows = 200

// sample returns copies of the next rows, as many as there are.
func (s *splitter) sample() (rows []row, err error) {
	for size := 0; len(rows) < sampleRows && (size < sampleBytes || len(rows) < 3); size += len(s.text) + len(s.ends) {
		r, err := s.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return rows, err
		}
		rows = append(rows, r.clone())
	}
	return rows, nil
}
