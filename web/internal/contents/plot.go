package contents

import (
	"math"
	"strconv"
	"strings"
)

// The most that a plot holds, whatever the number of rows.
const (
	linePoints    = 2048
	histogramBins = 64
	gridSide      = 512
	keptValues    = 1 << 20
)

// Plot reduces one column to what a chart needs.
type Plot interface {
	// add takes the value of the selected row i. It returns the point or cell that stands for that row, or -1.
	add(i int64, v float64) int64
	finish(t *Table, column *tally) error
}

// Series is numbers for a chart. JSON has no NaN or infinity; they become null.
type Series []float64

// MarshalJSON implements json.Marshaler.
func (s Series) MarshalJSON() ([]byte, error) {
	b := []byte{'['}
	for i, v := range s {
		if i > 0 {
			b = append(b, ',')
		}
		switch {
		case !finite(v):
			b = append(b, "null"...)
		case v == float64(float32(v)) && v != math.Trunc(v):
			b = strconv.AppendFloat(b, v, 'g', -1, 32)
		default:
			b = strconv.AppendFloat(b, v, 'g', -1, 64)
		}
	}
	return append(b, ']'), nil
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// Line has a point for each Step rows, with their least and greatest value, so
// that a single spike always shows.
type Line struct {
	Step      int64
	Low, High Series
	Broken    []int // the points with a NaN or an infinity among their rows
}

// NewLine returns a line plot of count rows.
func NewLine(count int64) *Line { return &Line{Step: max(1, ceilDiv(count, linePoints))} }

func (l *Line) add(i int64, v float64) int64 {
	if i == int64(len(l.Low))*l.Step {
		l.Low, l.High = append(l.Low, math.Inf(1)), append(l.High, math.Inf(-1))
	}
	point := len(l.Low) - 1
	if finite(v) {
		l.Low[point], l.High[point] = min(l.Low[point], v), max(l.High[point], v)
	} else if n := len(l.Broken); n == 0 || l.Broken[n-1] != point {
		l.Broken = append(l.Broken, point)
	}
	return int64(point)
}

func (*Line) finish(*Table, *tally) error { return nil }

// Histogram counts the finite values in bins of equal width from Low on.
type Histogram struct {
	Low, Width float64
	Whole      bool // the values and the bins' edges are integers
	Counts     []int64

	kept []float64 // the values, if they are few enough to save a second read
}

func (h *Histogram) add(i int64, v float64) int64 {
	if i < keptValues {
		h.kept = append(h.kept, v)
	}
	return -1
}

func (h *Histogram) finish(t *Table, column *tally) error {
	if column.count == 0 {
		return nil
	}
	scalar := string(column.column.Scalar)
	h.Whole = !strings.HasPrefix(scalar, "float") && !strings.Contains(scalar, "norm")
	h.Low, h.Width = column.low, column.high/histogramBins-column.low/histogramBins
	bins := histogramBins
	if h.Whole {
		values := column.high - column.low + 1
		h.Width = math.Ceil(values / histogramBins)
		bins = int(math.Ceil(values / h.Width))
	} else if h.Width == 0 {
		bins = 1
	}
	h.Counts = make([]int64, bins)
	if t.Count > keptValues {
		return t.scan(func(_ int64, row []byte) { h.count(column.value(row)) })
	}
	for _, v := range h.kept {
		h.count(v)
	}
	return nil
}

// count clamps, as a kernel may have changed the values since the range was found.
func (h *Histogram) count(v float64) {
	if !finite(v) {
		return
	}
	bin := 0.0
	if h.Width > 0 {
		bin = (v/2 - h.Low/2) / h.Width * 2 // halved, so that the difference cannot overflow
	}
	h.Counts[int(min(max(bin, 0), float64(len(h.Counts)-1)))]++
}

// Grid lays rows out in lines of a chosen length, and covers them with cells of StepX by StepY rows.
type Grid struct {
	Width, Height int64 // in cells
	StepX, StepY  int64

	line int64
}

func newGrid(count, line int64) Grid {
	line = min(max(line, 1), max(count, 1))
	lines := ceilDiv(count, line)
	g := Grid{line: line, StepX: ceilDiv(line, gridSide), StepY: max(1, ceilDiv(lines, gridSide))}
	g.Width, g.Height = ceilDiv(line, g.StepX), ceilDiv(lines, g.StepY)
	return g
}

func (g *Grid) cell(i int64) int64 { return i/g.line/g.StepY*g.Width + i%g.line/g.StepX }

// Heat has the mean of each cell's values, or NaN if any of them is not finite.
type Heat struct {
	Grid
	Cells Series // the last line may be short

	counts []int64
}

// NewHeat returns a heat map of count rows in lines of the given length.
func NewHeat(count, line int64) *Heat {
	g := newGrid(count, line)
	return &Heat{Grid: g, Cells: make(Series, g.Width*g.Height), counts: make([]int64, g.Width*g.Height)}
}

func (h *Heat) add(i int64, v float64) int64 {
	cell := h.cell(i)
	h.Cells[cell] += v * sumScale
	h.counts[cell]++
	return cell
}

func (h *Heat) finish(*Table, *tally) error {
	for i, count := range h.counts {
		if count == 0 {
			h.Cells = h.Cells[:i]
			break
		}
		h.Cells[i] = h.Cells[i] / float64(count) / sumScale
	}
	return nil
}
