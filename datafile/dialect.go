package datafile

import (
	"bufio"
	"bytes"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/internal/remedy"
)

// This file and header.go find a table's dialect from a sample of its first rows.
// table.go reads by that dialect.

// A dialect is the way in which a table is written.
type dialect struct {
	locale
	header  row   // without cells if there is none
	width   int   // of every row
	columns []int // for each slot; nil for a grid, whose every cell is an element
	rejoin  bool  // the table has one column, and the commas that rows were cut at are decimal
}

// uses reports whether a field takes a column.
func (d *dialect) uses(column int) bool {
	return d.columns == nil || slices.Contains(d.columns, column)
}

// fits reports whether a row has the shape of data.
func (d *dialect) fits(r row) bool {
	if r.width() > d.width || len(r.cells) < d.width {
		return false
	}
	for column, cell := range r.cells[:d.width] {
		if d.uses(column) && !isNumber(cell) {
			return false
		}
	}
	return true
}

// noSeparator makes each line one cell.
const noSeparator = '\n'

// separatorLine is how a file can tell Excel its separator.
var separatorLine = pattern(`^"?sep=([^\r\n])"?[\r\n]`)

// findSeparator returns the separator that cuts out the most names of fields, and
// failing that, the most rows of numbers. Earlier ones win ties, since "1,5;2,5"
// has numbers between its commas too.
func findSeparator(start []byte, m *matcher) byte {
	best, bestNames, bestScore := byte(','), 0, 0
	for _, separator := range []byte("\t;|, ") {
		s := splitter{in: bufio.NewReader(bytes.NewReader(start)), separator: separator}
		rows, _ := s.sample() // The real reading reports errors.
		names, score := 0, countFunc(rows, func(r row) bool { return isSplitWell(r, separator) })
		switch {
		case separator == ' ' && bestScore == 0 && isLabelledTable(rows):
			return separator
		// A title with a number in it must not make spaces the separator.
		case score == 0 || separator == ' ' && 2*score < countFunc(rows, startsWithValue):
			continue
		case separator != ' ':
			names = mostNames(rows, m)
		}
		if names > bestNames || names == bestNames && score > bestScore {
			best, bestNames, bestScore = separator, names, score
		}
	}
	return best
}

// mostNames returns the most fields that one row of text names. One name counts
// only if it is the only field, in a row as wide as the last.
func mostNames(rows []row, m *matcher) (most int) {
	for _, r := range rows {
		if !isText(r) {
			continue
		}
		if found, _ := m.countNames(r); found > 1 || len(m.names) == 1 && len(r.cells) == len(rows[len(rows)-1].cells) {
			most = max(most, found)
		}
	}
	return most
}

// isLabelledTable reports whether rows that were cut at spaces are a header, and
// rows of its width that mix words and numbers.
func isLabelledTable(rows []row) bool {
	return len(rows) > 1 && isText(rows[0]) && rows[0].width() > 1 &&
		!slices.ContainsFunc(rows[1:], func(r row) bool { return r.width() != rows[0].width() || isText(r) })
}

func isSplitWell(r row, separator byte) bool {
	cells := r.cells[:r.width()]
	switch separator {
	case ' ':
		return len(cells) > 1 && countFunc(cells, isNumber) == len(cells)
	case ';':
		cells = r.cells
	}
	return len(cells) > 1 && slices.ContainsFunc(cells, isNumber)
}

// A survey finds the rest of a dialect, once the separator is known.
type survey struct {
	*decoder
	dialect
	names       *matcher
	above, data []row // of the sample; data has no comments
}

// findDialect also returns how many of the rows come before the data.
func (d *decoder) findDialect(rows []row, separator byte, names *matcher) (_ dialect, first int, err error) {
	header, first := findHeader(rows, names)
	s := &survey{decoder: d, names: names, above: rows[:first], data: slices.DeleteFunc(slices.Clone(rows[first:]), isComment)}
	s.locale = locale{separator: separator, decimal: byte(d.Decimal)}
	if len(s.data) == 0 {
		last := rows[len(rows)-1]
		return s.dialect, 0, errorAt(last.number, 0, "no rows of numbers follow %s", list(quoteAll(last.cells)))
	}
	if header >= 0 {
		s.header = rows[header]
		s.doubtHeader(rows[:header])
	}
	switch err = s.findOneColumn(); {
	case err != nil || s.rejoin:
	case header >= 0:
		err = s.findByName()
	default:
		err = s.findByPosition()
	}
	if err != nil {
		return s.dialect, 0, err
	}
	for _, r := range s.data {
		if s.rejoin {
			s.learn(strings.Join(r.cells, ","))
		}
		for column, cell := range r.cells {
			if s.decimal == 0 && s.uses(column) {
				s.learn(cell)
			}
		}
	}
	s.doubtHeadless()
	s.doubtTitles()
	return s.dialect, first, nil
}

// splitDecimal matches a line that is one number with a decimal comma, or none.
var splitDecimal = pattern(`^[-+]?[\d.]*\d(,\d+([eE][-+]?\d+)?)?$`)

// findOneColumn decides whether lines such as "1,5" hold one number or two.
func (s *survey) findOneColumn() error {
	if s.header.width() > 1 || len(s.slots) > 1 {
		return nil
	}
	named := len(s.above) > 0 && s.names.isNamed(s.above[len(s.above)-1])
	if s.separator == ' ' && named && s.data[0].width() > 1 {
		return errorAt(s.data[0].number, 2, "the header names one column, but spaces cut this row into several; remove the spaces")
	}
	pair := slices.IndexFunc(s.data, func(r row) bool { return len(r.cells) == 2 })
	if pair < 0 || s.separator != ',' || s.decimal == '.' || !s.slots[0].kind.IsFloat() || slices.ContainsFunc(s.data, func(r row) bool {
		line := strings.Join(r.cells, ",")
		return !splitDecimal().MatchString(line) || !notations[',']().MatchString(line)
	}) {
		return nil
	}
	ragged := slices.ContainsFunc(s.data, func(r row) bool { return len(r.cells) == 1 })
	if s.decimal == ',' || named || ragged && len(s.above) > 0 {
		s.rejoin, s.separator, s.width = true, noSeparator, 1
		return nil
	}
	return errorAt(s.data[pair].number, 1, "%s can be read as one number with a decimal comma, or as two; %w",
		quote(strings.Join(s.data[pair].cells, ",")), remedy.DecimalMark{})
}

// holds reports whether some cell of a column is of a sort.
func (s *survey) holds(column int, sort func(cell string) bool) bool {
	return slices.ContainsFunc(s.data, func(r row) bool { return column < len(r.cells) && sort(r.cells[column]) })
}

func (s *survey) findByName() (err error) {
	if s.separator == ' ' && s.header.cells[0] == "#" { // as NumPy writes a header
		s.header.cells = s.header.cells[1:]
	}
	s.width = s.header.width()
	numeric := func(column int) bool { return s.width == 1 || s.holds(column, isNumber) }
	s.columns, err = s.choose(s.names, s.header.cells[:s.width], numeric, s.header.number)
	return err
}

func (s *survey) findByPosition() (err error) {
	s.width = s.data[0].width()
	values := slices.DeleteFunc(upTo(s.width), func(column int) bool {
		return !s.holds(column, func(cell string) bool { return cell == "" || isValue(cell) })
	})
	switch {
	case s.Columns != nil:
		s.columns, err = s.chosenByNumber(s.width, s.data[0].number)
	case len(values) == len(s.slots) && len(values) < s.width && len(s.data) > 1:
		s.columns = values
		s.warnf("left out the columns that hold no numbers")
	case len(s.slots) == 1:
	case s.width == len(s.slots):
		s.columns = upTo(s.width)
	default:
		err = errorAt(s.data[0].number, 0, "the row has %d values, but %s; add a header, %w", s.width, s.takes(), remedy.ChooseColumns{OrSkip: true})
	}
	return err
}

// doubtHeader warns if the header of one column may be its first value, spoilt: it
// holds a number, or lies right below another line of text.
func (s *survey) doubtHeader(titles []row) {
	name := s.header.cells[0]
	if s.header.width() == 1 && !s.names.isNamed(s.header) && !strings.HasPrefix(name, "#") &&
		(slices.ContainsFunc(strings.Fields(name), isNumber) || len(titles) > 0 && titles[len(titles)-1].number == s.header.number-1) {
		s.warnf("took row %d, %s, for a header rather than data", s.header.number, quote(name))
	}
}

// doubtTitles warns of the first row that was taken for a title but looks like data.
func (s *survey) doubtTitles() {
	for _, r := range s.above {
		if r.number != s.header.number && !isComment(r) && (s.fits(r) || isNumber(r.cells[0]) && countFunc(r.cells, isNumber) > 1) {
			s.warnAt(r.number, 0, "passed over this row, since a header or title follows; if it is data, move that to the top")
			return
		}
	}
}

// doubtHeadless warns of a table with no header that has another likely reading.
func (s *survey) doubtHeadless() {
	if s.header.cells != nil || s.rejoin || len(s.data) < 2 {
		return
	}
	line := func(r row) string { return strings.Join(r.cells, string(s.separator)) }
	// pandas gives every float a point, and calls unnamed columns 0, 1, 2.
	hasInteger := func(r row) bool {
		return slices.ContainsFunc(r.cells[:r.width()], func(cell string) bool { return !strings.ContainsAny(cell, ".e") })
	}
	top := s.data[0]
	if s.format != Text && countsFromZero(top.cells) && !slices.ContainsFunc(s.data[1:], hasInteger) {
		s.warnAt(top.number, 0, "read %s as data, but it may be the header that pandas gives unnamed columns; if so, %w", quote(line(top)), remedy.SkipRows{})
	}
	grouped := func(r row) bool { return len(r.cells) > 1 && notations['.']().MatchString(line(r)) } // as 1,234.5 is
	if s.columns == nil && s.Decimal == 0 && countFunc(s.data, grouped) == len(s.data) {
		s.warnAt(top.number, 1, "read %s as %d numbers; if it is one, put it in quotes", quote(line(top)), s.width)
	}
}
