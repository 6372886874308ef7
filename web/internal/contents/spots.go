package contents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Spot is a point or cell that stands for rows with a NaN or an infinity. A chart
// has fewer of those than there are rows, and must still lead to the very number.
type Spot struct {
	Cell, Count int64
	// The first of them.
	Row    int64
	Column int
	Value  float64
}

// Spots are in the order of their cells.
type Spots []Spot

// MarshalJSON writes each spot as an array of its fields, since every cell may be one.
func (s Spots) MarshalJSON() ([]byte, error) {
	b := []byte{'['}
	for i, spot := range s {
		if i > 0 {
			b = append(b, ',')
		}
		b = fmt.Appendf(b, `[%d,%d,%d,%d,"%v"]`, spot.Cell, spot.Count, spot.Row, spot.Column, spot.Value)
	}
	return append(b, ']'), nil
}

// spotter gathers spots, by cell.
type spotter map[int64]Spot

func (s spotter) note(cell, row int64, column int, v float64) {
	spot, known := s[cell]
	if !known {
		spot = Spot{Cell: cell, Row: row, Column: column, Value: v}
	}
	spot.Count++
	s[cell] = spot
}

func (s spotter) list() Spots {
	return slices.SortedFunc(maps.Values(s), func(a, b Spot) int { return cmp.Compare(a.Cell, b.Cell) })
}

// Survey is where, in any column, the selected rows are not finite.
type Survey struct {
	Grid
	Spots Spots
}

// Survey lays the selected rows out in lines of the given length.
func (t *Table) Survey(line int64) (Survey, error) {
	grid, spots := newGrid(t.Count, line), spotter{}
	var values []func([]byte) float64
	for _, c := range t.Columns {
		values = append(values, reader(c))
	}
	err := t.scan(func(index int64, row []byte) {
		for column, value := range values {
			if v := value(row); !finite(v) {
				spots.note(grid.cell(index-t.Start), index, column, v)
				return
			}
		}
	})
	return Survey{grid, spots.list()}, err
}
