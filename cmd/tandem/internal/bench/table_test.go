package bench

import "testing"

func TestTableGivesFiguresAndRatios(t *testing.T) {
	report := Report{Device: "gl:0", Name: "Card", Driver: "Driver 1", Rows: []Row{
		{Work: "saxpy", Unit: "GB/s", Tandem: 2700.4, Direct: 900, Ratio: 3},
		{Work: "tiny run", Unit: "µs", Tandem: 7, Direct: 3.5, Ratio: 2, Allocations: new(0.0)},
	}}
	const want = `gl:0  Card, Driver 1
  work       Tandem      direct     ratio   notes
  saxpy      2700 GB/s   900 GB/s   3.00    
  tiny run   7.00 µs     3.50 µs    2.00    0.00 allocations a run
`
	if got := report.String(); got != want {
		t.Errorf("got:\n%s", got)
	}
}
