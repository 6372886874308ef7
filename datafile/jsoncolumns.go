package datafile

import (
	"hash/maphash"
	"slices"
	"strconv"
	"text/scanner"

	"github.com/tandem-gpu/tandem/internal/remedy"
)

// This file reads JSON that has a list for each column, as {"x": [1, 2]}, or an
// object from index to value, as pandas writes it: {"x": {"0": 1, "1": 2}}.

// jsonColumns is what is known of the columns so far. Their values go straight to
// their places in the output.
type jsonColumns struct {
	lengths []int // by slot; nil unless the file turns out to have columns
	// indexed is the first column that has an index, and index a hash of its keys.
	indexed string
	index   uint64
}

var indexSeed = maphash.MakeSeed()

// columnOrField reads the list or object under a key of the outermost object. It
// is a column if its items fit fields, and else a field of a lone element.
func (r *jsonReader) columnOrField(key string) {
	start, isList, row := r.scanner.Position, r.token == '[', 0
	var index maphash.Hash
	var order indexOrder
	index.SetSeed(indexSeed)
	label, used := "", false
	leaf := func(path string) {
		if r.columns.lengths == nil {
			inner := member(key, label)
			if isList {
				inner = subscript(key, row)
			}
			if inner += path[len(key):]; r.element != nil || r.lookUp(inner).rank <= r.lookUp(path).rank {
				r.setField(key, inner)
				return
			}
			r.columns.lengths = make([]int, len(r.slots))
		}
		used = r.setCell(key, path, row) || used
	}
	r.each(map[bool]rune{true: ']', false: '}'}[isList], func() {
		if !isList {
			if label = r.key(); r.opens() && r.element == nil && !isIndex(label) && r.lookUp(member(key, label)).rank < ranks {
				r.columnOrField(member(key, label)) // as in {"pos": {"x": [1, 2]}}
				return
			}
			_, _ = index.WriteString(label) // A hash takes everything.
			_ = index.WriteByte(0)
			order.add(label)
		}
		if isIndex(key) && r.Columns == nil && (isList || !isIndex(label)) && r.lookUp(key).rank < ranks {
			r.fail(start, "%s may be a row or a column; write a list of elements, or %w", quote(key), remedy.ChooseColumns{})
		}
		r.named(key, leaf)
		row++
	})
	switch c := &r.columns; {
	case !used || isList:
	case c.indexed == "":
		c.indexed, c.index = key, index.Sum64()
		r.checkOrder(start, order)
	case c.index != index.Sum64():
		r.fail(start, "the rows of %s do not have the keys of those of %s, in the same order", quote(key), quote(c.indexed))
	}
}

// setField is setNamed, but leaves a long list out under one name.
func (r *jsonReader) setField(key, path string) {
	if r.lookUp(path).slot == absent && r.element == nil {
		r.leaveOut(key)
	} else {
		r.setNamed(path)
	}
}

// setCell reads a column's value for a row, and reports whether a field takes it.
func (r *jsonReader) setCell(key, path string, row int) bool {
	slot := r.slotOf(path)
	switch lengths := r.columns.lengths; {
	case slot == absent:
		r.leaveOut(path)
		return false
	case lengths[slot] > row:
		r.failTwice(path, slot)
	case lengths[slot] < row:
		r.fail(r.scanner.Position, "item %d of %s has no %s", lengths[slot]+1, quote(key), r.names.names[slot])
	default:
		if len(r.out) == row*r.stride {
			r.appendElement()
		}
		if row == 0 {
			r.filled += 1 / float64(len(r.slots))
		}
		lengths[slot]++
		r.set(r.out[row*r.stride:], slot)
	}
	return true
}

// endColumns checks that every field got a value in every row.
func (r *jsonReader) endColumns(start scanner.Position) {
	lengths, names := r.columns.lengths, r.names.names
	longest := slices.Index(lengths, slices.Max(lengths))
	for slot, length := range lengths {
		switch {
		case length == 0 && !r.names.optional[slot]:
			r.fail(start, "no column is called %s; %w", names[slot], r.otherKeys())
		case length > 0 && length < lengths[longest]:
			r.fail(start, "the column for %s has %d values, but that for %s has %d", names[slot], length, names[longest], lengths[longest])
		}
	}
	r.columns = jsonColumns{}
}

func isIndex(key string) bool {
	_, err := strconv.ParseUint(key, 10, 64)
	return err == nil
}

// An indexOrder notices an index that was sorted as text: "1", "10", "2".
type indexOrder struct {
	last              string
	unsorted, shorter bool
}

func (o *indexOrder) add(key string) {
	o.unsorted = o.unsorted || key < o.last || !isIndex(key)
	o.shorter = o.shorter || len(key) < len(o.last)
	o.last = key
}

func (r *jsonReader) checkOrder(at scanner.Position, o indexOrder) {
	if o.shorter && !o.unsorted {
		r.fail(at, `the rows' keys are sorted as text, so "10" comes before "2"; write the file without sorting its keys, or write lists`)
	}
}
