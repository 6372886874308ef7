// Package contents turns a resource's bytes into what the dashboard shows: rows
// of text, statistics, plots, pictures, differences and files. It reads through
// a function, a chunk at a time, so its memory does not grow with the resource.
package contents

import (
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

// maxSize is far above any device's memory, and keeps sums and products of a
// checked table's numbers clear of overflow.
const maxSize = 1 << 44

// Read returns size bytes of a resource from offset on.
type Read func(offset, size int64) ([]byte, error)

// Table is a range of a table's rows that is known to lie within its resource.
type Table struct {
	inspect.Table
	Start, Count int64

	// Progress, if not nil, is told what share of a pass has been read.
	Progress func(share float64)

	read Read
	size int64 // of the resource
	span int64 // from a row's start to the end of its last column
}

// Open checks one table of a layout, which may come from another program, and
// selects all its rows.
func Open(layout inspect.Layout, index int64, read Read) (*Table, error) {
	if index < 0 || index >= int64(len(layout.Tables)) {
		return nil, fmt.Errorf("there is no table %d; this resource has %d", index, len(layout.Tables))
	}
	t := &Table{Table: layout.Tables[index], read: read, size: layout.Size}
	t.Count = t.Rows
	malformed := errors.New("the program sent a layout that does not fit its resource")
	for _, c := range t.Columns {
		if c.Scalar.Size() == 0 || c.Offset < 0 || c.Offset > dashlink.MaxRead-c.Scalar.Size() {
			return nil, malformed
		}
		t.span = max(t.span, c.Offset+c.Scalar.Size())
	}
	switch {
	case len(t.Columns) == 0, len(t.Columns) > inspect.MaxColumns,
		layout.Size < 0, layout.Size > maxSize, t.Offset < 0, t.Offset > maxSize,
		t.Stride < t.span, t.Stride > maxSize, t.Rows < 0, t.Rows > maxSize/t.Stride,
		t.Rows > 0 && t.Offset+(t.Rows-1)*t.Stride+t.span > layout.Size:
		return nil, malformed
	}
	return t, nil
}

// Select keeps up to count rows from start on.
func (t *Table) Select(start, count int64) {
	t.Start = min(max(start, 0), t.Rows)
	t.Count = min(max(count, 0), t.Rows-t.Start)
}

// chunks calls visit with runs of selected rows that one read can fetch.
func (t *Table) chunks(visit func(first, rows int64) error) error {
	step := max(1, dashlink.MaxRead/t.Stride)
	for done := int64(0); done < t.Count; done += step {
		if t.Progress != nil && done > 0 {
			t.Progress(float64(done) / float64(t.Count))
		}
		if err := visit(t.Start+done, min(step, t.Count-done)); err != nil {
			return err
		}
	}
	return nil
}

// fetch reads a run of rows. The last lacks whatever follows its last column.
func (t *Table) fetch(read Read, first, rows int64) ([]byte, error) {
	return read(t.Offset+first*t.Stride, (rows-1)*t.Stride+t.span)
}

// row cuts row i from what fetch returned.
func (t *Table) row(data []byte, i int64) []byte { return data[i*t.Stride:][:t.span] }

// scan calls visit with each selected row.
func (t *Table) scan(visit func(index int64, row []byte)) error {
	return t.chunks(func(first, rows int64) error {
		data, err := t.fetch(t.read, first, rows)
		if err != nil {
			return err
		}
		for i := range rows {
			visit(first+i, t.row(data, i))
		}
		return nil
	})
}

// Text returns the selected rows, each number as the shortest text that gives it back.
func (t *Table) Text() ([][]string, error) {
	rows := make([][]string, 0, t.Count)
	err := t.scan(func(_ int64, row []byte) {
		cells := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			cells[i] = text(c, row)
		}
		rows = append(rows, cells)
	})
	return rows, err
}
