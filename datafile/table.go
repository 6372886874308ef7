package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tandem-gpu/tandem/internal/shaders/number"
)

// A table reads CSV, TSV and plain text, in a dialect.
type table struct {
	*decoder
	dialect
	source *splitter

	last, lastData int      // the numbers of the last row read, and of the last one added
	total          label    // of the last row added, if it is like a total's
	hashLabels     bool     // the first row of data starts with #
	doubts         []string // the kinds of warning given
}

func (d *decoder) readTable() error {
	in, err := openText(d.in)
	if err != nil {
		return err
	}
	s, names := &splitter{in: in, next: 1}, d.newMatcher()
	s.skipLines(d.SkipRows)
	start, _ := in.Peek(sampleBytes)
	if match := separatorLine().FindSubmatch(start); match != nil {
		s.separator = match[1][0]
		s.skipLines(1)
		start = nil // Reading may have moved it.
	} else {
		s.separator = findSeparator(start, names)
	}
	t := &table{decoder: d, source: s}
	if t.hasLongRows(start) {
		err = t.readCells()
	} else {
		err = t.readRows(names)
	}
	if rows := len(d.out) / d.stride / max(t.width, 1); t.columns == nil && t.width > 1 && rows > 1 {
		d.axes = []int{rows, t.width}
	}
	return err
}

func (t *table) readRows(names *matcher) error {
	rows, err := t.source.sample()
	if err != nil || len(rows) == 0 {
		return err
	}
	var first int
	if t.dialect, first, err = t.findDialect(rows, t.source.separator, names); err != nil {
		return err
	}
	if t.header.cells != nil {
		t.last = rows[first-1].number
	}
	for _, r := range rows[first:] {
		if err := t.add(r); err != nil {
			return err
		}
	}
	for {
		r, err := t.source.read()
		if errors.Is(err, io.EOF) {
			return cmp.Or(t.checkEmptyCell(), t.checkLastRow())
		}
		if err == nil {
			err = t.add(r)
		}
		if err != nil {
			return err
		}
	}
}

// hasLongRows reports whether a text is a grid of plain numbers whose first row
// outruns the sample, as when a program joins a whole array into one line.
func (t *table) hasLongRows(start []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte{t.source.separator})
	return len(start) == sampleBytes && !bytes.ContainsAny(start, "\r\n") && len(t.slots) == 1 && t.Columns == nil && isFigure(string(first))
}

// readCells reads a grid without holding a whole row.
func (t *table) readCells() error {
	s := t.source
	s.byCell, t.locale = true, locale{separator: s.separator, decimal: byte(t.Decimal)}
	for column, filled := 0, 0; ; column++ {
		end := s.split()
		if end != nil && !errors.Is(end, io.EOF) {
			return end
		}
		if cell := s.cut()[0]; cell != "" {
			if column > filled {
				cell = ""
			}
			if err := t.set(t.appendElement(), t.slots[0], cell, s.next, filled); err != nil {
				return err
			}
			filled++
		}
		if s.inRow {
			continue
		}
		if t.width = cmp.Or(t.width, filled); filled > 0 && filled != t.width {
			return errorAt(s.next, min(filled, t.width)+1, "the row has %d cells, but the table has %d columns", filled, t.width)
		}
		if end != nil {
			return nil
		}
		s.next, column, filled = s.next+1, -1, 0
	}
}

// add appends a row's element, or a grid row's elements.
func (t *table) add(r row) error {
	if err := t.checkEmptyCell(); err != nil {
		return err
	}
	if t.width == 1 && t.last > 0 && r.number > t.last+1 {
		t.doubt(t.last+1, 1, "passed over this and any other empty rows; in a table of one column they may be missing values")
	}
	if t.last = r.number; t.isNote(r) {
		return nil
	}
	if t.rejoin {
		r.cells = []string{strings.Join(r.cells, ",")}
	}
	if err := t.checkWidth(r); err != nil {
		return err
	}
	if t.columns == nil {
		for column, cell := range r.cells[:t.width] {
			if err := t.set(t.appendElement(), t.slots[0], cell, r.number, column); err != nil {
				return err
			}
		}
	} else {
		element := t.appendElement()
		for i, column := range t.columns {
			if column == absent {
				continue
			}
			if err := t.set(element, t.slots[i], r.cells[column], r.number, column); err != nil {
				return err
			}
		}
		t.checkLabels(r)
	}
	t.lastData = r.number
	return nil
}

// isNote reports whether a row among the data is a comment, or the header again,
// as joining files leaves it.
func (t *table) isNote(r row) bool {
	isHeader := len(t.header.cells) > 0 && strings.TrimPrefix(r.cells[0], "\ufeff") == t.header.cells[0] &&
		slices.Equal(r.cells[1:max(r.width(), 1)], t.header.cells[1:t.header.width()])
	return (isHeader || isComment(r)) && !t.fits(r)
}

func (t *table) checkEmptyCell() error {
	if t.width == 1 && t.source.emptyCell > t.header.number {
		return t.set(nil, t.slots[0], "", t.source.emptyCell, 0)
	}
	return nil
}

func (t *table) checkWidth(r row) error {
	switch {
	case r.width() == t.width+1 && t.header.cells != nil && r.number == t.header.number+1 && r.cells[0] == "1" && t.separator != ',':
		return errorAt(r.number, t.width+1, "the row has one cell more than the header; if the first numbers the rows, as in R, give it a name")
	case r.width() > t.width && t.separator == ',':
		return errorAt(r.number, t.width+1, "the row has %d cells, but the table has %d columns; put a cell that holds a comma in quotes", r.width(), t.width)
	case r.width() > t.width:
		return errorAt(r.number, t.width+1, "the row has %d cells, but the table has %d columns; remove the rest", r.width(), t.width)
	case len(r.cells) < t.width:
		return errorAt(r.number, len(r.cells)+1, "the row ends after %s, but the table has %d columns; complete or remove it", quote(r.cells[len(r.cells)-1]), t.width)
	}
	return nil
}

func (t *table) set(element []byte, s slot, cell string, row, column int) error {
	bits, err := t.parse(cell, s.kind)
	if err == nil {
		s.store(element, bits)
		return nil
	}
	under, advice := "", ""
	if column < len(t.header.cells) {
		under = " under " + quote(t.header.cells[column])
	}
	switch {
	case cell == "":
		return errorAt(row, column+1, "the cell%s is empty; fill it in (a float may be NaN), or remove the row", under)
	case !utf8.ValidString(cell):
		return errorAt(row, column+1, "%s%s has a character that is not UTF-8; save the file as UTF-8", quote(cell), under)
	case !errors.Is(err, number.ErrSyntax):
	case isFigure(cell):
		advice = "; write it as a plain number, with no unit, currency, percent sign or brackets"
	case isValue(cell):
		advice = "; fill it in (a float may be NaN), or remove the row"
	default:
		advice = "; correct it, or remove the row if it is not data"
	}
	return errorAt(row, column+1, "%s%s %w%s", quote(cell), under, err, advice)
}
