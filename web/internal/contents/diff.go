package contents

import (
	"bytes"

	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

// The most that a Diff holds, whatever the number of rows.
const (
	listedChanges = 100
	changeBuckets = 256
)

// Diff is how the selected rows differ between two copies of a resource.
// Numbers are compared by their bits, and padding between columns is not compared.
type Diff struct {
	Rows, ChangedRows, ChangedValues int64

	Step    int64
	Buckets []int64 // the changed rows among each Step rows

	Changes        []Change // a page of them, in whole rows; empty only if nothing changed
	Earlier        int64    // the changed values before the page
	Previous, Next int64    // the rows at which the pages round it start, or -1
}

// Change is one number that differs. With a Column of -1 it is any number past the table's last column.
type Change struct {
	Row           int64
	Column        int
	Before, After string
}

// comparison is the making of a Diff.
type comparison struct {
	Diff
	table   *Table
	from    int64
	loads   []func([]byte) uint64 // by column
	columns []int                 // those that differ in the row at hand
	earlier []changedRow          // the page before from
	values  int                   // in earlier
}

type changedRow struct {
	index  int64
	values int
}

// Compare compares the table with the same rows of after, and lists the changes
// from a row on. If there is none that late, it lists the last.
func (t *Table) Compare(after Read, from int64) (*Diff, error) {
	c := &comparison{Diff: Diff{Rows: t.Count, Step: max(1, ceilDiv(t.Count, changeBuckets)), Previous: -1, Next: -1}, table: t, from: from}
	c.Buckets = make([]int64, ceilDiv(t.Count, c.Step))
	for _, column := range t.Columns {
		c.loads = append(c.loads, loader(column))
	}
	hidden, err := t.hiddenChanges(after)
	if err != nil {
		return nil, err
	}
	err = t.chunks(func(first, rows int64) error {
		old, err := t.fetch(t.read, first, rows)
		if err != nil {
			return err
		}
		current, err := t.fetch(after, first, rows)
		if err != nil || len(hidden) == 0 && bytes.Equal(old, current) {
			return err
		}
		for i := range rows {
			c.compareRow(first+i, t.row(old, i), t.row(current, i), hidden[first+i])
		}
		return nil
	})
	if len(c.earlier) > 0 {
		if c.Previous = c.earlier[0].index; err == nil && len(c.Changes) == 0 {
			return t.Compare(after, c.Previous)
		}
	}
	return &c.Diff, err
}

// hiddenChanges returns the selected rows that differ in the numbers for which there is no column.
func (t *Table) hiddenChanges(after Read) (map[int64]bool, error) {
	rows, end := map[int64]bool{}, min(t.size, t.Offset+(t.Start+t.Count)*t.Stride)
	for at := t.Offset + t.Start*t.Stride; t.Omitted > 0 && at < end; at += dashlink.MaxRead {
		old, err := t.read(at, min(dashlink.MaxRead, end-at))
		if err != nil {
			return nil, err
		}
		current, err := after(at, int64(len(old)))
		if err != nil {
			return nil, err
		}
		for i := range old {
			if place := at + int64(i) - t.Offset; old[i] != current[i] && place%t.Stride >= t.span {
				rows[place/t.Stride] = true
			}
		}
	}
	return rows, nil
}

func (c *comparison) compareRow(index int64, old, current []byte, hidden bool) {
	c.columns = c.columns[:0]
	for i, load := range c.loads {
		if load(old) != load(current) {
			c.columns = append(c.columns, i)
		}
	}
	if hidden {
		c.columns = append(c.columns, -1)
	}
	if len(c.columns) == 0 {
		return
	}
	c.ChangedRows++
	c.ChangedValues += int64(len(c.columns))
	c.Buckets[(index-c.table.Start)/c.Step]++
	switch {
	case index < c.from:
		for c.values >= listedChanges { // a page takes another row only while it has fewer
			c.values, c.earlier = c.values-c.earlier[0].values, c.earlier[1:]
		}
		c.values, c.earlier, c.Earlier = c.values+len(c.columns), append(c.earlier, changedRow{index, len(c.columns)}), c.ChangedValues
	case len(c.Changes) < listedChanges:
		for _, i := range c.columns {
			change := Change{Row: index, Column: i}
			if i >= 0 {
				change.Before, change.After = text(c.table.Columns[i], old), text(c.table.Columns[i], current)
			}
			c.Changes = append(c.Changes, change)
		}
	case c.Next < 0:
		c.Next = index
	}
}
