package bench

import "testing"

func TestTableGivesFiguresAndRatios(t *testing.T) {
	report := Report{Device: "gl:0", Name: "Card", Driver: "Driver 1", Rows: []Row{
		{Work: "saxpy", Unit: "GB/s", Tandem: 2700.4, Direct: 900, Ratio: 3},
		{Work: "tiny run", Unit: "µs", Tandem: 7, Direct: 3.5, Ratio: 2, Allocations: new(0.0)},
		{Work: "a kernel", Unit: "µs", Tandem: 20, DirectWrong: true, Problem: &Problem{Shape: []int{4, 8}}, resized: true},
	}}
	const want = `gl:0  Card, Driver 1
  work       Tandem      direct     ratio   notes
  saxpy      2700 GB/s   900 GB/s   3.00    
  tiny run   7.00 µs     3.50 µs    2.00    0.00 allocations a run
  a kernel   20.0 µs     -          -       at size 4x8; the driver alone gives a wrong result
`
	if got := report.String(); got != want {
		t.Errorf("got:\n%s", got)
	}
}
