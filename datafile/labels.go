package datafile

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file looks at the cells of a table that no field takes, for signs that a row
// is a total or a comment rather than data.

// doubt warns once of each kind, with the first place.
func (t *table) doubt(row, column int, format string, args ...any) {
	if !slices.Contains(t.doubts, format) {
		t.doubts = append(t.doubts, format)
		t.warnAt(row, column, format, args...)
	}
}

// checkLabels looks at the cells of a row that no field takes, once it has been added.
func (t *table) checkLabels(r row) {
	if r.multiline && t.width > 1 {
		for column, cell := range r.cells {
			if parts := strings.Split(cell, string(t.separator)); len(parts) >= t.width && slices.ContainsFunc(parts, isNumber) {
				t.doubt(r.number, column+1, "this quoted cell runs over lines that look like rows; if they are, remove the stray quotes")
			}
		}
	}
	const leading = 3 // columns, in which people put the label of a total
	t.total = label{}
	for column, cell := range r.cells[:min(t.width, leading)] {
		if !t.uses(column) && isTotalLabel(cell) {
			t.total = label{column, strings.Clone(cell)}
			break
		}
	}
	if hash := strings.HasPrefix(r.cells[0], "#"); t.lastData == 0 {
		t.hashLabels = hash
	} else if hash && !t.hashLabels {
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

// A label is the text in a column.
type label struct {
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
		offset, sum, n := i/len(t.slots)*t.stride, 0.0, 0
		for at := offset; at < last; at += size {
			if x := eval.ToFloat(s.kind, s.load(t.out[at:])); x != 0 {
				sum, n = sum+x, n+1
			}
		}
		const rounding = 1e-5
		switch x := eval.ToFloat(s.kind, s.load(t.out[last+offset:])); {
		case s.kind == tree.Bool || x == 0 && n == 0:
		case n > 1 && x != 0 && math.Abs(x-sum) < rounding*math.Abs(x):
			totals, terms = totals+1, terms+n
		default:
			others++
		}
	}
	return totals, others, terms
}
