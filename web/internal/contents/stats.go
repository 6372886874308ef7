package contents

import (
	"math"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// Stats describe one column. Min, Max and Mean are of its finite values, and
// empty if it has none.
type Stats struct {
	Min, Max, Mean string
	NaN, Inf       Occurrence
}

// Occurrence is how often something occurs, and in which row first.
type Occurrence struct{ Count, First int64 }

func (o *Occurrence) note(index int64) {
	if o.Count++; o.Count == 1 {
		o.First = index
	}
}

// tally gathers a column's Stats.
type tally struct {
	column inspect.Column
	value  func([]byte) float64
	bits   func([]byte) uint64
	wide   bool // a 64-bit integer, which a float64 cannot tell from its neighbours

	count            int64
	low, high        float64
	lowBits, topBits uint64
	sum              float64 // scaled by sumScale
	nan, inf         Occurrence
}

// sumScale lets large doubles add up without overflow. As a power of two it
// costs no precision, except among values below 1e-294.
const sumScale = 1.0 / maxSize

func newTally(c inspect.Column) tally {
	return tally{
		column: c, value: reader(c), bits: loader(c), wide: c.Scalar == inspect.Int64 || c.Scalar == inspect.Uint64,
		low: math.Inf(1), high: math.Inf(-1),
	}
}

func (t *tally) add(index int64, row []byte) {
	v := t.value(row)
	switch {
	case math.IsNaN(v):
		t.nan.note(index)
		return
	case !finite(v):
		t.inf.note(index)
		return
	}
	t.count++
	t.sum += v * sumScale
	// Integers that round to one float have one sign, so their bits compare as they do.
	if v < t.low || t.wide && v == t.low && t.bits(row) < t.lowBits {
		t.low, t.lowBits = v, t.bits(row)
	}
	if v > t.high || t.wide && v == t.high && t.bits(row) > t.topBits {
		t.high, t.topBits = v, t.bits(row)
	}
}

func (t *tally) stats() Stats {
	s := Stats{NaN: t.nan, Inf: t.inf}
	if t.count > 0 {
		s.Min, s.Max = format(t.column.Scalar, t.lowBits), format(t.column.Scalar, t.topBits)
		precision := 32
		if t.column.Scalar.Size() == 8 {
			precision = 64
		}
		s.Mean = formatFloat(t.sum/float64(t.count)/sumScale, precision)
	}
	return s
}

// Summary is the statistics of the selected rows, and at most one plot of them.
type Summary struct {
	Start, Count int64
	Stats        []Stats // by column
	Plot         Plot    `json:",omitempty"`
	Spots        Spots   `json:",omitempty"` // of the plot
}

// Summarize reads the selected rows. If plot is not nil it is given the values
// of one column.
func (t *Table) Summarize(column int, plot Plot) (Summary, error) {
	tallies := make([]tally, len(t.Columns))
	for i, c := range t.Columns {
		tallies[i] = newTally(c)
	}
	plotted, spots := &tallies[column], spotter{}
	err := t.scan(func(index int64, row []byte) {
		for i := range tallies {
			tallies[i].add(index, row)
		}
		if plot == nil {
			return
		}
		v := plotted.value(row)
		if cell := plot.add(index-t.Start, v); cell >= 0 && !finite(v) {
			spots.note(cell, index, column, v)
		}
	})
	if err == nil && plot != nil {
		err = plot.finish(t, plotted)
	}
	summary := Summary{Start: t.Start, Count: t.Count, Plot: plot, Spots: spots.list()}
	for i := range tallies {
		summary.Stats = append(summary.Stats, tallies[i].stats())
	}
	return summary, err
}
