package datafile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-gpu/tandem/internal/remedy"
)

// spellings returns, for each slot, the names that a column may give it. The
// first is the one we write: "pos.x", "weights[2]", "m[0][1]".
func (e *Element) spellings() [][]string {
	if e.root.item == nil && e.root.fields == nil {
		return [][]string{{e.name}}
	}
	var all [][]string
	prefix := ""
	if !e.root.vector && e.root.item != nil {
		prefix = e.name
	}
	e.root.spell(prefix, &all)
	if e.root.vector {
		for i := range all {
			all[i] = append(all[i], e.name+"."+all[i][0], subscript(e.name, i))
		}
	}
	return all
}

func (n *node) spell(path string, all *[][]string) {
	switch {
	case n.fields != nil:
		for _, f := range n.fields {
			f.spell(member(path, f.name), all)
		}
	case n.vector:
		for i := range n.length {
			axis := "xyzw"[i : i+1]
			*all = append(*all, []string{member(path, axis), subscript(path, i), member(path, "rgba"[i:i+1]), axis})
		}
	case n.item != nil:
		first := len(*all)
		for i := range n.length {
			n.item.spell(subscript(path, i), all)
		}
		if n.item.item != nil { // A matrix may come as one flat list.
			for i := range (*all)[first:] {
				(*all)[first+i] = append((*all)[first+i], subscript(path, i))
			}
		}
	default:
		*all = append(*all, []string{path})
	}
}

func member(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func subscript(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

func (e *Element) columnNames() []string {
	names := make([]string, len(e.slots))
	for i, spellings := range e.spellings() {
		names[i] = spellings[0]
	}
	return names
}

// unit matches the " (kg)" or " [m/s]" after a column's name, but not a subscript.
var unit = pattern(`\s*\(.*\)$|\s+\[.*\]$`)

// loosen keeps only a name's letters and digits, in lower case, so that "Pos X",
// "pos_x" and "pos.x" are one. Separate numbers stay apart.
func loosen(name string) string {
	var kept []rune
	gap := false
	for _, r := range strings.ToLower(name) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			gap = true
			continue
		}
		if gap && unicode.IsDigit(r) && len(kept) > 0 && unicode.IsDigit(kept[len(kept)-1]) {
			kept = append(kept, '_')
		}
		kept, gap = append(kept, r), false
	}
	return string(kept)
}

// A rank says how closely a column's name matches. Lower is closer.
const (
	exactly = iota
	anyCase
	anySpelling
	withoutUnit
	ranks
)

// A matcher finds the slot that a column's name stands for.
type matcher struct {
	names    []string // of each slot, for errors
	optional []bool   // the slot is padding, and a file need not have it
	slots    [withoutUnit]map[string]int
}

// several marks a key that more than one slot answers to.
const several = -1

var padding = pattern(`(?i)(^|\.)_*(pad|padding|unused|reserved)_*\d*(\.[xyzw]|\[\d+\])?$`)

// newMatcher matches the chosen columns if there are any, and else the fields.
func (d *decoder) newMatcher() *matcher {
	all := d.spellings()
	for i, chosen := range d.Columns {
		all[i] = []string{strings.TrimSpace(chosen)}
	}
	m := &matcher{slots: [withoutUnit]map[string]int{{}, {}, {}}}
	for i, spellings := range all {
		m.names = append(m.names, spellings[0])
		m.optional = append(m.optional, len(all) > 1 && d.Columns == nil && padding().MatchString(spellings[0]))
		m.add(exactly, spellings[0], i)
		m.add(anyCase, strings.ToLower(spellings[0]), i)
		for _, spelling := range spellings {
			m.add(anySpelling, loosen(spelling), i)
		}
	}
	return m
}

func (m *matcher) add(rank int, key string, slot int) {
	if other, taken := m.slots[rank][key]; taken && other != slot {
		slot = several
	}
	m.slots[rank][key] = slot
}

// find returns the slot that name stands for, or a rank of ranks if none.
func (m *matcher) find(name string) (slot, rank int) {
	name = strings.TrimSpace(name)
	keys := [ranks]string{name, strings.ToLower(name), loosen(name), loosen(unit().ReplaceAllString(name, ""))}
	for rank, key := range keys {
		if slot, ok := m.slots[min(rank, anySpelling)][key]; ok && slot != several && key != "" {
			return slot, rank
		}
	}
	return 0, ranks
}

// absent stands for the column of a slot that has none.
const absent = -1

// assign returns the column for each slot, or absent, and how many were found.
// Where two columns match a slot equally well, twins holds them.
func (m *matcher) assign(header []string) (columns []int, found int, twins []int) {
	columns = slices.Repeat([]int{absent}, len(m.names))
	best := slices.Repeat([]int{ranks}, len(m.names))
	for column, name := range header {
		if slot, rank := m.find(name); rank < best[slot] {
			if columns[slot] == absent {
				found++
			}
			columns[slot], best[slot] = column, rank
		}
	}
	for column, name := range header {
		// Letter case alone does not choose between two columns.
		slot, rank := m.find(name)
		if rank < ranks && column != columns[slot] && max(rank, anyCase) == max(best[slot], anyCase) {
			return columns, found, []int{min(columns[slot], column), max(columns[slot], column)}
		}
	}
	return columns, found, nil
}

// missing returns the names of the slots that need a column and have none.
func (m *matcher) missing(columns []int) (names []string) {
	for slot, column := range columns {
		if column == absent && !m.optional[slot] {
			names = append(names, m.names[slot])
		}
	}
	return names
}

// choose returns the column for each slot, given the names in a file's header at
// row. numeric says which columns hold numbers. It warns of columns left out.
func (d *decoder) choose(m *matcher, header []string, numeric func(column int) bool, row int) ([]int, error) {
	columns, _, twins := m.assign(header)
	if twins != nil {
		return nil, errorAt(row, twins[1]+1, "%s and column %d, %s, name the same field; rename one, or %w",
			quote(header[twins[1]]), twins[0]+1, quote(header[twins[0]]), remedy.ChooseColumns{ByNumber: true})
	}
	for slot, chosen := range d.Columns {
		switch column, ok := position(chosen, len(header)); {
		case ok && columns[slot] == absent:
			columns[slot] = column
		case ok && columns[slot] != column:
			d.warnAt(row, columns[slot]+1, "took the column that is called %s, and not the one in that position", quote(chosen))
		}
	}
	if missing := m.missing(columns); missing != nil {
		if columns = d.inOrder(header, numeric, columns); columns == nil {
			advice := "Rename them"
			if !utf8.ValidString(strings.Join(header, " ")) {
				advice = "Save the file as UTF-8, rename them"
			}
			return nil, errorAt(row, 0, "no column is called %s; the file has %s, and %s. %s, or %w",
				list(missing), list(quoteAll(header)), d.takes(), advice, remedy.ChooseColumns{})
		}
		if len(columns) > 1 {
			d.warnf("no column is called %s, so the columns are taken in order; to be sure, %w", list(missing), remedy.ChooseColumns{})
		} else if len(header) > 1 {
			d.warnAt(row, columns[0]+1, "no column is called %s, so %s is taken, as the only one of numbers; to be sure, %w",
				missing[0], quote(header[columns[0]]), remedy.ChooseColumns{})
			return columns, nil
		}
	}
	if d.Columns == nil {
		d.warnUnused(header, numeric, columns)
	}
	return columns, nil
}

// inOrder gives a number, vector or matrix the file's numeric columns, if they
// are just enough and no name says otherwise.
func (d *decoder) inOrder(header []string, numeric func(int) bool, named []int) (columns []int) {
	for column, name := range header {
		if name != "" && numeric(column) {
			columns = append(columns, column)
		}
	}
	if d.isStruct() || d.Columns != nil || len(columns) != len(d.slots) {
		return nil
	}
	for slot, column := range named {
		if column != absent && column != columns[slot] {
			return nil
		}
	}
	return columns
}

func (d *decoder) warnUnused(header []string, numeric func(int) bool, columns []int) {
	used := map[int]bool{}
	for _, column := range columns {
		used[column] = true
	}
	var unused []string
	for column, name := range header {
		if !used[column] && name != "" {
			unused = append(unused, quote(name))
		} else if !used[column] && numeric(column) {
			unused = append(unused, "the unnamed column "+strconv.Itoa(column+1))
		}
	}
	if unused != nil {
		d.warnLeftOut(unused)
	}
}

func (d *decoder) warnLeftOut(columns []string) {
	d.warnf("left out %s, for which %s has no field", list(columns), d.typeName)
}

// chosenByNumber returns the chosen columns of a file that has no names.
func (d *decoder) chosenByNumber(width, row int) ([]int, error) {
	columns := make([]int, len(d.Columns))
	for slot, chosen := range d.Columns {
		var ok bool
		if columns[slot], ok = position(chosen, width); !ok {
			return nil, errorAt(row, 0, "there is no column %s: the file has no names, and its columns are 1 to %d", quote(chosen), width)
		}
	}
	return columns, nil
}

// upTo returns the columns from 0 to n-1.
func upTo(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// position returns the index of the column that text numbers from 1, if it does.
func position(text string, width int) (column int, ok bool) {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	return number - 1, err == nil && number >= 1 && number <= width
}

// list joins names for a message, and cuts a long list short.
func list(names []string) string {
	const most = 12
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}

// quote makes a file's text short, and safe to print on a terminal.
func quote(text string) string {
	const most = 40
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strconv.Quote(text)
}

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}
