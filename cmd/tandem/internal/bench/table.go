package bench

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
)

// String returns the report as a table.
func (r Report) String() string {
	var text strings.Builder
	text.WriteString(r.Device + "  " + r.Name)
	if r.Driver != "" {
		text.WriteString(", " + r.Driver)
	}
	if r.Quick {
		text.WriteString(" (quick sizes)")
	}
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprint(table, "\n  work\tTandem\tdirect\tratio\tnotes\n")
	for _, row := range r.Rows {
		direct, ratio := "-", "-"
		if row.Direct > 0 {
			direct, ratio = figure(row.Direct)+" "+row.Unit, fmt.Sprintf("%.2f", row.Ratio)
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s %s\t%s\t%s\t%s\n", row.Work, figure(row.Tandem), row.Unit, direct, ratio, row.notes())
	}
	_ = table.Flush() // a strings.Builder does not fail
	return text.String()
}

// figure prints three significant digits, or all those before the point.
func figure(v float64) string {
	decimals := 0
	if v > 0 && v < 100 {
		decimals = 2 - int(math.Floor(math.Log10(v)))
	}
	return fmt.Sprintf("%.*f", decimals, v)
}

func (r *Row) notes() string {
	var notes []string
	if r.resized {
		notes = append(notes, "at size "+shapeText(r.Problem.Shape))
	}
	if r.DirectWrong {
		notes = append(notes, "the driver alone gives a wrong result")
	}
	if r.Allocations != nil {
		notes = append(notes, fmt.Sprintf("%.2f allocations a run", *r.Allocations))
	}
	if b := r.BreakEven; b != nil && b.From > 0 {
		notes = append(notes, fmt.Sprintf("beats Go from 2^%.0f elements", math.Log2(float64(b.From))))
	} else if b != nil {
		notes = append(notes, fmt.Sprintf("slower than Go up to 2^%.0f elements", math.Log2(float64(b.Tried))))
	}
	return strings.Join(notes, "; ")
}
