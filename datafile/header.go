package datafile

import (
	"slices"
	"strconv"
	"strings"
)

// This file finds which of a table's first rows are titles, the header and data.

// isComment reports whether a row starts with "#" and a space. Without the space it
// may be a spreadsheet's error, such as #DIV/0!, in any language.
func isComment(r row) bool { return r.cells[0] == "#" || strings.HasPrefix(r.cells[0], "# ") }

func countFunc[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

func startsWithValue(r row) bool {
	first := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	return isValue(r.cells[first])
}

func isText(r row) bool {
	return !slices.ContainsFunc(r.cells, isValue) || isComment(r) || isCountingHeader(r)
}

// isCountingHeader recognises ",0,1,2", which pandas puts above unnamed columns.
func isCountingHeader(r row) bool {
	return r.cells[0] == "" && r.number == 1 && countsFromZero(r.cells[1:])
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// findData returns the index of the first row of data, or len(rows). A row such
// as "Samples,12" is a note rather than data if a header follows that has another
// width, or has an empty row above it.
func findData(rows []row) int {
	first := 0
	for i, r := range rows {
		switch {
		case !isText(r) && startsWithValue(r):
			return first
		case !isText(r):
		case first == i || first < i && i+1 < len(rows) && (r.width() > rows[i-1].width() || r.number > rows[i-1].number+1):
			first = i + 1
		default:
			return first
		}
	}
	return first
}

// findHeader returns the index of the header among rows, or -1, and that of the
// first row of data.
func findHeader(rows []row, m *matcher) (header, data int) {
	header, most, isPlain := -1, 0, false
	for i, r := range rows {
		found, plain := m.countNames(r)
		// No header comes after a full row of numbers, which would be lost.
		if n := countFunc(r.cells, isNumber); !plain && n == r.width() && n >= len(m.names) {
			break
		}
		if !plain && (startsWithValue(r) && found < 2 || header >= 0) {
			continue
		}
		// Of a title and a header that match alike, the header is wider, and no comment.
		if found > most || found == most && found > 0 && plain && (r.width() > rows[header].width() || isComment(rows[header]) && !isComment(r)) {
			header, most, isPlain = i, found, plain
		}
	}
	data = findData(rows)
	if header >= 0 && (most > 1 || isPlain && (data == len(rows) || rows[header].width() >= rows[data].width())) {
		return header, header + 1
	}
	// Comments may lie between a header and its data.
	for i := data - 1; i >= 0 && data < len(rows); i-- {
		if !isComment(rows[i]) {
			if rows[i].width() == rows[data].width() {
				return i, data
			}
			break
		}
	}
	if data > 0 && data < len(rows) && isComment(rows[data-1]) && !isCommentedHeader(rows[data-1], rows[data]) {
		return -1, data
	}
	// A line that is narrower than the data is a title.
	if data > 0 && (data == len(rows) || rows[data-1].width() > 1 || rows[data].width() == 1) {
		return data - 1, data
	}
	return -1, data
}

// isCommentedHeader recognises "# a,b" or "# a b" above two columns, as NumPy
// writes a header.
func isCommentedHeader(comment, data row) bool {
	return comment.width() == data.width() || comment.cells[0] == "#" && comment.width()-1 == data.width()
}

func isFigure(cell string) bool { return isValue(cell) && strings.ContainsAny(cell, "0123456789") }

// countNames returns how many fields a row names, and whether it can be nothing but
// a header. A cell such as "inf" or "2020" is a name only if a field or a chosen
// column is called just that, and not as a position.
func (m *matcher) countNames(r row) (found int, plain bool) {
	names, figures, namedFigures := slices.Clone(r.cells), 0, 0
	for i, cell := range names {
		_, isName := m.slots[anyCase][strings.ToLower(cell)]
		if _, isPosition := position(cell, len(names)); isPosition || isNumber(cell) && !isName {
			names[i] = ""
		} else if isName && isFigure(cell) {
			namedFigures++
		}
		if isFigure(cell) {
			figures++
		}
	}
	_, found, _ = m.assign(names)
	return found, isText(r) || found > 0 && (figures == 0 || namedFigures > 0)
}

func (m *matcher) isNamed(r row) bool {
	_, found, _ := m.assign(r.cells)
	return found > 0
}
