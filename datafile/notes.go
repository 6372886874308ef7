package datafile

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// This file tells a table's data from what people put around it: comments,
// repeated headers and totals. What it cannot tell, it reports.

// doubt warns once of each kind, with the first place.
func (t *table) doubt(row, column int, format string, args ...any) {
	if !slices.Contains(t.doubts, format) {
		t.doubts = append(t.doubts, format)
		t.warnAt(row, column, format, args...)
	}
}

// isComment reports whether a row starts with "#" and a space. Without the space it
// may be a spreadsheet's error, such as #DIV/0!, in any language.
func isComment(r row) bool { return r.cells[0] == "#" || strings.HasPrefix(r.cells[0], "# ") }

func (t *table) uses(column int) bool { return t.columns == nil || slices.Contains(t.columns, column) }

// couldRead reports whether a row has the shape of data.
func (t *table) couldRead(r row) bool {
	if t.checkWidth(r) != nil {
		return false
	}
	for column, cell := range r.cells[:t.width] {
		if t.uses(column) && !isNumber(cell) {
			return false
		}
	}
	return true
}

// isNote reports whether a row among the data is a comment, or the header again,
// as joining files leaves it.
func (t *table) isNote(r row) bool {
	if isComment(r) {
		return !t.couldRead(r)
	}
	return len(t.header.cells) > 0 && strings.TrimPrefix(r.cells[0], "\ufeff") == t.header.cells[0] &&
		slices.Equal(r.cells[1:max(r.width(), 1)], t.header.cells[1:t.header.width()]) && !t.couldRead(r)
}

// checkAbove warns of rows that were taken for a title but look like data.
func (t *table) checkAbove(rows []row) {
	for _, r := range rows {
		numbers := countFunc(r.cells, isNumber)
		if r.number != t.header.number && !isComment(r) && (t.couldRead(r) || numbers > 1 && isNumber(r.cells[0])) {
			t.doubt(r.number, 0, "passed over this row, since a header or title follows; if it is data, move that to the top")
		}
	}
}

// checkHeadless warns of tables with no header that have another likely reading.
func (t *table) checkHeadless(data []row) {
	if len(data) < 2 {
		return
	}
	// pandas gives every float a point, and calls unnamed columns 0, 1, 2.
	hasInteger := func(r row) bool {
		return slices.ContainsFunc(r.cells[:r.width()], func(cell string) bool { return !strings.ContainsAny(cell, ".e") })
	}
	if t.format != Text && countsFromZero(data[0].cells) && !slices.ContainsFunc(data[1:], hasInteger) {
		t.doubt(data[0].number, 0, "read %s as data, but it may be the header that pandas gives unnamed columns; if so, skip rows", quote(t.join(data[0])))
	}
	if t.columns == nil && t.Decimal == 0 && countFunc(data, t.mayBeGrouped) == len(data) {
		t.doubt(data[0].number, 1, "read %s as %d numbers; if it is one, put it in quotes", quote(t.join(data[0])), t.width)
	}
}

// mayBeGrouped reports whether a row such as 1,234.5 may be one number.
func (t *table) mayBeGrouped(r row) bool {
	return len(r.cells) > 1 && notations['.']().MatchString(t.join(r))
}

func (t *table) join(r row) string { return strings.Join(r.cells, string(t.separator)) }

// checkLabels looks at the cells of a row that no field takes, once it has been added.
func (t *table) checkLabels(r row) {
	if r.multiline && t.width > 1 {
		for column, cell := range r.cells {
			if parts := strings.Split(cell, string(t.separator)); len(parts) >= t.width && slices.ContainsFunc(parts, isNumber) {
				t.doubt(r.number, column+1, "this quoted cell runs over lines that look like rows; if they are, remove the stray quotes")
			}
		}
	}
	t.total = cell{}
	if i := slices.IndexFunc(t.labels, func(column int) bool { return isTotalLabel(r.cells[column]) }); i >= 0 {
		t.total = cell{t.labels[i], strings.Clone(r.cells[t.labels[i]])}
	}
	if strings.HasPrefix(r.cells[0], "#") && !t.hashLabels {
		t.doubt(r.number, 1, "read the row %s as data; remove it if it is a comment", quote(r.cells[0]))
	}
}

var totalWords = []string{"total", "totals", "subtotal", "sum", "average", "mean", "summe", "gesamt", "totale", "totaal", "итого", "合计", "合計"}

// isTotalLabel matches "Total", "Sum:" and "East Total", and the "All" of a pivot table.
func isTotalLabel(cell string) bool {
	const longest = 32
	if len(cell) > longest {
		return false
	}
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.ContainsFunc(totalWords, func(total string) bool { return strings.EqualFold(word, total) }) {
			return true
		}
	}
	return cell == "All"
}

// checkLastRow refuses totals that are labelled so, and warns of a row that may be
// totals. No other row can be one: a firm may be called Total.
func (t *table) checkLastRow() error {
	const beyondChance = 4
	switch totals, others, terms := t.countTotals(); {
	case t.total.text != "" && totals > 0:
		return errorAt(t.lastData, t.total.column+1, "the row %s holds the totals of those above it; remove it, or if it is data, move it up", quote(t.total.text))
	case t.total.text != "":
		t.warnAt(t.lastData, t.total.column+1, "read the row %s as data; remove it if it sums up others", quote(t.total.text))
	case totals > 0 && others == 0 && terms >= beyondChance:
		t.warnAt(t.lastData, 0, "read this row as data, but it is the sum of those above it; remove it if it holds totals")
	}
	return nil
}

// A cell is a text in a column.
type cell struct {
	column int
	text   string
}

// countTotals returns how many numbers in the last row read are the sums of their
// columns, how many are not, and how many terms other than zero those sums have.
func (t *table) countTotals() (totals, others, terms int) {
	perRow := 1
	if t.columns == nil {
		perRow = t.width
	}
	size := perRow * t.stride
	last := len(t.out) - size
	if last < 2*size {
		return 0, 0, 0
	}
	for i := range perRow * len(t.slots) {
		s := t.slots[i%len(t.slots)]
		offset, sum, n := i/len(t.slots)*t.stride+s.offset, 0.0, 0
		for at := offset; at < last; at += size {
			if x := s.number(t.out[at:]); x != 0 {
				sum, n = sum+x, n+1
			}
		}
		const rounding = 1e-5
		switch x := s.number(t.out[last+offset:]); {
		case s.class == boolean || x == 0 && n == 0:
		case n > 1 && x != 0 && math.Abs(x-sum) < rounding*math.Abs(x):
			totals, terms = totals+1, terms+n
		default:
			others++
		}
	}
	return totals, others, terms
}
