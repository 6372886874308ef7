package contents

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"image/color"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/datafile"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func readerOf(values any) (Read, int64) {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return func(offset, size int64) ([]byte, error) { return data[offset : offset+size], nil }, int64(len(data))
}

// open makes a table of values, with one dense column for each name.
func open(t *testing.T, values any, scalar inspect.Scalar, names ...string) *Table {
	t.Helper()
	read, size := readerOf(values)
	table := inspect.Table{Name: "data"}
	for _, name := range names {
		table.Columns = append(table.Columns, inspect.Column{Name: name, Scalar: scalar, Offset: table.Stride})
		table.Stride += scalar.Size()
	}
	table.Rows = size / table.Stride
	opened, err := Open(inspect.Layout{Size: size, Tables: []inspect.Table{table}}, 0, read)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryScalarAsText(t *testing.T) {
	for scalar, c := range map[inspect.Scalar]struct {
		values any
		want   string
	}{
		inspect.Bool:    {[]uint32{0, 256}, "false true"},
		inspect.Int8:    {[]int8{-128, 1}, "-128 1"},
		inspect.Int16:   {[]int16{-32768, 1}, "-32768 1"},
		inspect.Int32:   {[]int32{math.MinInt32, 1}, "-2147483648 1"},
		inspect.Int64:   {[]int64{math.MinInt64 + 1, 1}, "-9223372036854775807 1"},
		inspect.Uint8:   {[]uint8{255, 1}, "255 1"},
		inspect.Uint16:  {[]uint16{65535, 1}, "65535 1"},
		inspect.Uint32:  {[]uint32{math.MaxUint32, 1}, "4294967295 1"},
		inspect.Uint64:  {[]uint64{math.MaxUint64, 1}, "18446744073709551615 1"},
		inspect.Float16: {[]uint16{0xc100, 0x7c00}, "-2.5 +Inf"},
		inspect.Float32: {[]float32{0.1, nan}, "0.1 NaN"},
		inspect.Float64: {[]float64{1e300, 1234567.890123}, "1e+300 1234567.890123"},
		inspect.Unorm8:  {[]uint8{255, 51}, "1 0.2"},
		inspect.Unorm16: {[]uint16{65535, 0}, "1 0"},
		inspect.Snorm8:  {[]int8{-128, 127}, "-1 1"},
		inspect.Snorm16: {[]int16{-32767, 0}, "-1 0"},
	} {
		rows, _ := open(t, c.values, scalar, "a", "b").Text()
		same(t, strings.Join(rows[0], " "), c.want)
	}
}

func TestStatistics(t *testing.T) {
	stats := func(table *Table) Stats {
		summary, _ := table.Summarize(0, nil)
		return summary.Stats[0]
	}
	same(t, stats(open(t, []float32{1, -inf, nan, -3, nan, 8, inf}, inspect.Float32, "v")), Stats{"-3", "8", "2", Occurrence{2, 2}, Occurrence{2, 1}})
	same(t, stats(open(t, []float32{nan}, inspect.Float32, "v")), Stats{NaN: Occurrence{1, 0}})
	same(t, stats(open(t, []float64{1.5e308, 1.5e308}, inspect.Float64, "v")).Mean, "1.5e+308")
	wide := stats(open(t, []int64{-1<<60 - 1, -1<<60 - 2, 1<<60 + 1, 1<<60 + 2}, inspect.Int64, "v"))
	same(t, wide.Min+" "+wide.Max, "-1152921504606846978 1152921504606846978")
}

func TestPlots(t *testing.T) {
	for want, plot := range map[string]Plot{
		`{"Step":1,"Low":[0,2,null,64,1],"High":[0,2,null,64,1],"Broken":[2]}`:                 NewLine(5),
		`{"Width":2,"Height":3,"StepX":1,"StepY":1,"Cells":[0,2,null,64,1]}`:                   NewHeat(5, 2),
		`{"Low":0,"Width":1,"Whole":false,"Counts":[1,1,1,` + strings.Repeat("0,", 60) + `1]}`: new(Histogram),
	} {
		_, _ = open(t, []float32{0, 2, nan, 64, 1}, inspect.Float32, "v").Summarize(0, plot)
		got, _ := json.Marshal(plot)
		same(t, string(got), want)
	}
}

func TestPlotsOfManyChunks(t *testing.T) {
	values := make([]int32, 3<<20)
	for i := range values {
		values[i] = int32(i % 3)
	}
	values[len(values)-1] = 5
	table := open(t, values, inspect.Int32, "v")
	line, histogram, heat := NewLine(table.Count), new(Histogram), NewHeat(table.Count, 3)
	for _, plot := range []Plot{line, histogram, heat} {
		_, _ = table.Summarize(0, plot)
	}
	same(t, line.High[linePoints-2:], Series{2, 5})
	same(t, histogram.Counts, []int64{1 << 20, 1 << 20, 1<<20 - 1, 0, 0, 1})
	same(t, heat.Cells[:6], Series{0, 1, 2, 0, 1, 2})
}

func TestCompare(t *testing.T) {
	before, after := make([]float32, 1000), make([]float32, 1000)
	before[0], after[0] = nan, nan
	for i := 400; i < 1000; i++ {
		after[i] = 7
	}
	read, _ := readerOf(after)
	diff, _ := open(t, before, inspect.Float32, "a", "b").Compare(read, 250)
	same(t, []int64{diff.Rows, diff.ChangedRows, diff.ChangedValues, diff.Next}, []int64{500, 300, 600, 300})
	same(t, diff.Changes[1], Change{250, 1, "0", "7"})
	same(t, diff.Buckets[99:101], []int64{0, 2})
}

func TestPagesOfChanges(t *testing.T) {
	before, after := make([]int32, 1000), make([]int32, 1000)
	for i := range 250 {
		after[2*i] = 1
	}
	read, _ := readerOf(after)
	for from, want := range map[int64][]int64{0: {0, 0, -1, 200}, 200: {200, 100, 0, 400}, 401: {402, 201, 202, -1}, 900: {300, 150, 100, -1}} {
		diff, _ := open(t, before, inspect.Int32, "v").Compare(read, from)
		same(t, []int64{diff.Changes[0].Row, diff.Earlier, diff.Previous, diff.Next}, want)
	}
}

func TestChangeThatHasNoColumn(t *testing.T) {
	table := open(t, make([]int32, 6), inspect.Int32, "a", "b")
	table.Columns, table.Omitted, table.span = table.Columns[:1], 1, 4
	read, _ := readerOf([]int32{0, 0, 5, 0, 0, 5})
	diff, _ := table.Compare(read, 0)
	same(t, diff.Changes, []Change{{1, 0, "0", "5"}, {2, -1, "", ""}})
}

func TestSpotsLeadToTheirRows(t *testing.T) {
	values := make([]float32, 2*4096)
	values[2*5], values[2*6], values[2*4095+1] = -inf, nan, nan
	table := open(t, values, inspect.Float32, "a", "b")
	table.Select(4, 4096)
	for want, plot := range map[string]Plot{`[[0,1,5,0,"-Inf"],[1,1,6,0,"NaN"]]`: NewLine(table.Count), `[[0,2,5,0,"-Inf"]]`: NewHeat(table.Count, 4096)} {
		summary, _ := table.Summarize(0, plot)
		got, _ := json.Marshal(summary.Spots)
		same(t, string(got), want)
	}
	survey, _ := table.Survey(4096)
	got, _ := json.Marshal(survey.Spots)
	same(t, string(got), `[[0,2,5,0,"-Inf"],[511,1,4095,1,"NaN"]]`)
}

// The bits follow OpenGL 4.6, table 8.8 and sections 2.3.4.3 and 2.3.4.4.
func TestPackedTexels(t *testing.T) {
	texels := func(words []uint32, columns ...inspect.Column) *Table {
		table := open(t, words, inspect.Uint32, "")
		table.Columns = columns
		return table
	}
	floats := texels([]uint32{15<<6 | 32 | 31<<6<<11 | (31<<5|1)<<22},
		inspect.Column{Name: "r", Scalar: inspect.Float11}, inspect.Column{Name: "g", Scalar: inspect.Float11, Shift: 11}, inspect.Column{Name: "b", Scalar: inspect.Float10, Shift: 22})
	rows, _ := floats.Text()
	same(t, rows[0], []string{"1.5", "+Inf", "NaN"})

	norms := texels([]uint32{1023 | 2<<30, 5}, inspect.Column{Name: "r", Scalar: inspect.Unorm10}, inspect.Column{Name: "a", Scalar: inspect.Unorm2, Shift: 30})
	var csv, npy bytes.Buffer
	same(t, errors.Join(norms.WriteFile(&csv, datafile.CSV, [3]int{}), norms.WriteFile(&npy, datafile.NPY, [3]int{2, 1, 1})), nil)
	same(t, csv.String(), "r,a\n1023,2\n5,0\n")
	if file := npy.String(); !strings.Contains(file, "'<u2'") || !strings.Contains(file, "(1, 2, 2)") || !strings.HasSuffix(file, "\xff\x03\x02\x00\x05\x00\x00\x00") {
		t.Errorf("the image's file is %q", file)
	}
}

func TestPicture(t *testing.T) {
	picture, err := open(t, []float32{9, 9, 9, 0, 1, nan}, inspect.Float32, "r").Picture([3]int{3, 1, 2}, Look{Layer: 1, High: 5})
	same(t, err, nil)
	same(t, []color.Color{picture.At(0, 0), picture.At(1, 0), picture.At(2, 0)}, []color.Color{color.NRGBA{A: 255}, color.NRGBA{51, 51, 51, 255}, notFinite})
}

func TestFiles(t *testing.T) {
	write := func(table *Table, format datafile.Format, extent [3]int) string {
		var file bytes.Buffer
		same(t, table.WriteFile(&file, format, extent), nil)
		return file.String()
	}
	same(t, write(open(t, []int32{1, -2}, inspect.Int32, "=1+1", "b"), datafile.CSV, [3]int{}), "'=1+1,b\n1,-2\n")
	image := write(open(t, []uint8("abcdefghijkl"), inspect.Unorm8, "r", "g"), datafile.NPY, [3]int{3, 2, 1})
	if !strings.Contains(image, "'|u1'") || !strings.Contains(image, "(2, 3, 2)") || !strings.HasSuffix(image, "\nabcdefghijkl") {
		t.Errorf("the image's file is %q", image)
	}
}

func TestLayoutsThatDoNotFitAreRefused(t *testing.T) {
	one := []inspect.Column{{Scalar: inspect.Int32}}
	for name, table := range map[string]inspect.Table{
		"no columns":     {Stride: 4, Rows: 1},
		"unknown scalar": {Stride: 4, Rows: 1, Columns: []inspect.Column{{Scalar: "int128"}}},
		"column before":  {Stride: 4, Rows: 1, Columns: []inspect.Column{{Scalar: inspect.Int32, Offset: -4}}},
		"no stride":      {Rows: 1, Columns: one},
		"too many rows":  {Stride: 4, Rows: 5, Columns: one},
		"overflow":       {Stride: 1 << 32, Rows: 1<<32 + 1, Columns: one},
		"negative":       {Offset: -4, Stride: 4, Rows: 1, Columns: one},
	} {
		if _, err := Open(inspect.Layout{Size: 16, Tables: []inspect.Table{table}}, 0, nil); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
