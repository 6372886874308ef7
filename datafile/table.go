package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

// A table reads CSV, TSV and plain text.
type table struct {
	*decoder
	locale
	source  *splitter
	names   *matcher
	header  row   // without cells if there is none
	width   int   // of every row
	columns []int // for each slot; nil for a grid, whose every cell is an element
	rejoin  bool  // the commas that rows were cut at are decimal

	labels         []int    // the columns that may call a row a total
	total          cell     // the label of the last row added, if it is like a total's
	hashLabels     bool     // the first row of data starts with #
	last, lastData int      // the numbers of the last row read, and of the last one added
	doubts         []string // the kinds of warning given
}

func (d *decoder) readTable() error {
	in, _, err := openText(d.in)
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
	t := &table{decoder: d, source: s, locale: locale{separator: s.separator, decimal: byte(d.Decimal)}, names: names}
	if t.hasLongRows(start) {
		err = t.readCells()
	} else {
		err = t.readRows()
	}
	if rows := len(d.out) / d.stride / max(t.width, 1); t.columns == nil && t.width > 1 && rows > 1 {
		d.axes = []int{rows, t.width}
	}
	return err
}

func (t *table) readRows() error {
	rows, err := t.source.sample()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if rows, err = t.plan(rows); err != nil {
		return err
	}
	for _, r := range rows {
		if err := t.add(r); err != nil {
			return err
		}
	}
	for err == nil {
		var r row
		if r, err = t.source.read(); err == nil {
			err = t.add(r)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return cmp.Or(t.checkEmptyCell(), t.checkLastRow())
}

// hasLongRows reports whether a text is a grid of plain numbers whose first row
// outruns the sample, as when a program joins a whole array into one line.
func (t *table) hasLongRows(start []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte{t.separator})
	return len(start) == sampleBytes && !bytes.ContainsAny(start, "\r\n") && len(t.slots) == 1 && t.Columns == nil && isFigure(string(first))
}

// readCells reads a grid without holding a whole row.
func (t *table) readCells() error {
	s := t.source
	s.byCell = true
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

// plan settles how to read rows from the first ones, and returns those that are data.
func (t *table) plan(rows []row) ([]row, error) {
	header, first := findHeader(rows, t.names)
	data := slices.DeleteFunc(slices.Clone(rows[first:]), isComment)
	if len(data) == 0 {
		if len(rows) == 0 {
			return nil, errorf("the file holds no data")
		}
		last := rows[len(rows)-1]
		return nil, errorAt(last.number, 0, "no rows of numbers follow %s", list(quoteAll(last.cells)))
	}
	var err error
	if header >= 0 {
		t.header, t.last = rows[header], rows[first-1].number
		if t.mayBeData(rows[:header]) {
			t.warnf("took row %d, %s, for a header rather than data", t.header.number, quote(t.header.cells[0]))
		}
	}
	if t.header.width() <= 1 {
		if err := t.planOneColumn(rows[:first], data); err != nil {
			return nil, err
		}
	}
	switch {
	case t.rejoin:
		t.width = 1
	case header >= 0:
		err = t.planByName(data)
	default:
		err = t.planByPosition(data)
	}
	if err == nil {
		t.study(data)
		t.checkAbove(rows[:first])
	}
	return rows[first:], err
}

// study learns the decimal mark, and which columns hold labels.
func (t *table) study(data []row) {
	for _, r := range data {
		for column, cell := range r.cells {
			if t.decimal == 0 && t.uses(column) {
				t.learn(cell)
			}
		}
	}
	const leading = 3 // columns, in which people put the label of a total
	for column := range min(t.width, leading) {
		if !t.uses(column) {
			t.labels = append(t.labels, column)
		}
	}
	t.hashLabels = strings.HasPrefix(data[0].cells[0], "#")
	if t.header.cells == nil && !t.rejoin {
		t.checkHeadless(data)
	}
}

// mayBeData reports whether the header of one column may be its first value, spoilt:
// it holds a number, or lies right below another line of text.
func (t *table) mayBeData(above []row) bool {
	name := t.header.cells[0]
	if t.header.width() > 1 || t.isNamed(t.header) || strings.HasPrefix(name, "#") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(name), isNumber) || len(above) > 0 && above[len(above)-1].number == t.header.number-1
}

// planOneColumn decides whether lines such as "1,5" hold one number or two.
func (t *table) planOneColumn(above, data []row) error {
	if t.separator == ' ' && len(above) > 0 && len(t.slots) == 1 && t.isNamed(above[len(above)-1]) && data[0].width() > 1 {
		return errorAt(data[0].number, 2, "the header names one column, but spaces cut this row into several; remove the spaces")
	}
	if t.separator != ',' || len(t.slots) > 1 || t.decimal == '.' || t.slots[0].class != float || !mayBeOneColumn(data) {
		return nil
	}
	ragged := slices.ContainsFunc(data, func(r row) bool { return len(r.cells) == 1 })
	if t.decimal == ',' || len(above) > 0 && (ragged || t.isNamed(above[len(above)-1])) {
		t.rejoin, t.separator = true, noSeparator
		for _, r := range data {
			t.learn(strings.Join(r.cells, ","))
		}
		return nil
	}
	r := data[slices.IndexFunc(data, func(r row) bool { return len(r.cells) == 2 })]
	return errorAt(r.number, 1, "%s can be read as one number with a decimal comma, or as two; say which the decimal mark is",
		quote(strings.Join(r.cells, ",")))
}

func (t *table) isNamed(r row) bool {
	_, found, _ := t.names.assign(r.cells)
	return found > 0
}

func (t *table) planByName(data []row) (err error) {
	names := t.header.cells[:t.header.width()]
	if t.separator == ' ' && names[0] == "#" { // as NumPy writes a header
		names = names[1:]
		t.header.cells = names
	}
	t.width = len(names)
	numeric := func(column int) bool {
		return len(names) == 1 ||
			slices.ContainsFunc(data, func(r row) bool { return column < len(r.cells) && isNumber(r.cells[column]) })
	}
	t.columns, err = t.choose(t.names, names, numeric, t.header.number)
	return err
}

func (t *table) planByPosition(data []row) (err error) {
	t.width = data[0].width()
	var values []int // the columns that are not labels throughout
	for column := range t.width {
		if slices.ContainsFunc(data, func(r row) bool { return column >= len(r.cells) || r.cells[column] == "" || isValue(r.cells[column]) }) {
			values = append(values, column)
		}
	}
	switch {
	case t.Columns != nil:
		t.columns, err = t.chosenByNumber(t.width, data[0].number)
	case len(values) == len(t.slots) && len(values) < t.width && len(data) > 1:
		t.columns = values
		t.warnf("left out the columns that hold no numbers")
	case len(t.slots) == 1:
	case t.width == len(t.slots):
		t.columns = make([]int, t.width)
		for i := range t.columns {
			t.columns[i] = i
		}
	default:
		err = errorAt(data[0].number, 0, "the row has %d values, but %s; add a header, choose the columns, or skip rows that are not data",
			t.width, t.takes())
	}
	return err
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
	if t.lastData = r.number; t.rejoin {
		return t.set(t.appendElement(), t.slots[0], strings.Join(r.cells, ","), r.number, 0)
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
		return nil
	}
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
	return nil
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
	bits, err := t.parse(cell, s.scalar)
	if err == nil {
		s.store(element[s.offset:], bits)
		return nil
	}
	under := ""
	if column < len(t.header.cells) {
		under = " under " + quote(t.header.cells[column])
	}
	remedy := ""
	switch {
	case cell == "":
		return errorAt(row, column+1, "the cell%s is empty; fill it in (a float may be NaN), or remove the row", under)
	case !errors.Is(err, errNotNumber):
	case isFigure(cell):
		remedy = "; write it as a plain number, with no unit, currency, percent sign or brackets"
	case isValue(cell):
		remedy = "; fill it in (a float may be NaN), or remove the row"
	default:
		remedy = "; correct it, or remove the row if it is not data"
	}
	return errorAt(row, column+1, "%s%s %v%s", quote(cell), under, err, remedy)
}
