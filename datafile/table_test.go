package datafile

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const cleanTable = "pos.x,pos.y,pos.z,mass,id,alive\n1.5,-2,0.125,1234.5,7,true\n4,5,6,0.25,4000,false\n"

func TestTablesAsPeopleSaveThem(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edit(",", "\t", "\n", "\r\n"))
	_, headless, _ := strings.Cut(cleanTable, "\n")
	for _, table := range []string{
		cleanTable, utf16, headless, "\ufeff" + cleanTable, "sep=|\n" + edit(",", "|"),
		edit("\n", "\r"), edit("\n", ",\n,,,\n \n"), edit(",", " , "), "# " + edit(",", "   "),
		`"` + strings.TrimSuffix(edit(",", `" , "`, "\n", "\"\n\""), `"`),
		edit("pos.", "pos.", ",", ";", ".", ","),
		edit("pos.", "pos.", ",", ";", "1234.5", "1.234,5", "4000", "4.000", ".", ","),
		edit("pos.", "pos.", ",", ";", "1234.5", "1\u00a0234,5", ".", ","),
		edit("1234.5", `"1,234.5"`, "4000", "4.0E+03", "-2", "\u22122", "true", "TRUE", "false", "0"),
		edit("pos.x", "POS_X", "pos.y", "Pos Y", "pos.z", "pos[2]", "mass", "Mass (kg)"),
		edit("pos.", ""),
		"Caf\xe9 5\" run, 2024\n\nExported,2024-01-02\nRows,2\n" + cleanTable,
		edit("pos.", "pos.", ",", ";", ".", ",", "mass", "Mass (\xb5g)", "\n", "\r\n"),
		edit("true\n", "true\n# a comment, with 2 cells\n\ufeff"+strings.TrimSuffix(cleanTable, headless)) + "# the end",
		"# mass and id by pos.x\n" + headless, "# " + strings.TrimSuffix(cleanTable, headless) + cleanTable,
		"Mass\n" + cleanTable, "Run 7\n" + headless,
		"alive,id,mass,z,y,x\ntrue,7,1234.5,0.125,-2,1.5\nno,4000,0.25,6,5,4",
	} {
		if warnings := wantValues(t, CSV, table, Options{}, bodies...); warnings != "" {
			t.Errorf("%q warned: %s", table, warnings)
		}
	}
}

func TestColumnsLeftOutAreReported(t *testing.T) {
	warnings := wantValues(t, CSV, ",name,y,x\n0,\"a, \"\"b\"\"\nc\",2,1\n1,5\" nail,4,3\n", Options{}, [2]int8{1, 2}, [2]int8{3, 4})
	if !strings.Contains(warnings, `left out the unnamed column 1, "name"`) {
		t.Errorf("warned %q", warnings)
	}
}

func TestGuessesAreReported(t *testing.T) {
	for _, c := range [][2]string{
		{wantValues(t, CSV, "lat,lon\n1,2", Options{}, [2]int8{1, 2}), "taken in order"},
		{wantValues[int8](t, CSV, "kg\n1\n\n2", Options{}, 1, 2), "row 3, column 1: passed over"},
		{wantValues[int8](t, CSV, "about 5\n1", Options{}, 1), `took row 1, "about 5", for a header`},
		{wantValues[int8](t, CSV, "kg\nheavy\n1", Options{}, 1), `took row 2, "heavy"`},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("warned %q, want %q", c[0], c[1])
		}
	}
}

func TestTablesOfPlainNumbers(t *testing.T) {
	for _, table := range []string{
		"1.5\n2\n3.25\n4", "1.5,2\n3.25,4", "1.5 2 3.25 4", "1,5;2\n3,25;4", "Run 7\nheight\n1.5\n2\n3.25\n4",
		"height\n1,5\n2\n3,25\n4", "value\n1,5\n2,0\n3,25\n4,0", "\"1,5\"\n2\n\"3,25\"\n4",
		"id,value\n1,1.5\n2,2\n3,3.25\n4,4", "name,kg\na,1.5\nb,2\nc,3.25\nd,4", ",0\n0,1.5\n1,2\n2,3.25\n3,4",
	} {
		wantValues[float32](t, CSV, table, Options{}, 1.5, 2, 3.25, 4)
	}
	wantValues[uint64](t, CSV, "18446744073709551615.0\n0xff\n010\n1e3", Options{}, 1<<64-1, 255, 10, 1000)
	wantValues(t, CSV, "a\n1", Options{}, struct{ A, Pad0 int8 }{A: 1})
}

func TestOptionsSettleWhatIsOpen(t *testing.T) {
	wantValues[float32](t, CSV, "1,5\n2,25", Options{Decimal: ','}, 1.5, 2.25)
	wantValues[float32](t, CSV, "1,5\n2,25", Options{Decimal: '.'}, 1, 5, 2, 25)
	wantValues[float32](t, CSV, "1.250;2.500", Options{Decimal: ','}, 1250, 2500)
	wantValues[int8](t, CSV, "2024\r\n\"\r\n1\r\n2", Options{SkipRows: 2}, 1, 2)
	wantValues(t, CSV, "a,b,c\n1,2,3", Options{Columns: []string{"C", "1"}}, [2]int8{3, 1})
	wantValues(t, CSV, "1,2,3,iris\n4,5,6,rose", Options{Columns: []string{"3", "2"}}, [2]int8{3, 2}, [2]int8{6, 5})
}

func TestTableErrorsGiveThePlace(t *testing.T) {
	for _, c := range [][3]string{
		{"0.25", "", `row 3, column 4: the cell under "mass" is empty`},
		{"1.5", "n/a", `row 2, column 1: "n/a" under "pos.x" is not a number`},
		{"0.25", "25%", `row 3, column 4: "25%"`},
		{"0.25", "1e39", `row 3, column 4: "1e39" under "mass" is too large for a 32-bit float`},
		{"0.25", `"0,25"`, `row 3, column 4: "0,25" under "mass" has a decimal comma`},
		{"4000", "-1", `row 3, column 5: "-1" under "id" does not fit a 32-bit unsigned integer (0 to 4294967295)`},
		{"4000", "4000.0000000000000001", "row 3, column 5"},
		{"4000", "1e-999999999", "row 3, column 5"},
		{"false", "2", "row 3, column 6"},
		{"1234.5", "1,234.5", "row 2, column 7: the row has 7 cells"},
		{",false", "", "row 3, column 6: the row ends"},
		{"1234.5", `"1234.5`, "row 2, column 4: the quote"},
		{"mass", "weight", `row 1: no column is called mass; the file has "pos.x"`},
		{"alive", "MASS", `row 1, column 6: "MASS" and column 4`},
		{"alive\n", "alive\nm,m,m,kg,,\n", `row 2, column 1: "m"`},
		{"false\n", "false\nTotal,,,1,,\n", `row 4, column 1: "Total"`},
		{"pos.x", "1,2,3,4,5,1\npos.x", "row 2, column 1"},
	} {
		wantError[body](t, CSV, strings.Replace(cleanTable, c[0], c[1], 1), c[2])
	}
	for table, want := range map[string]string{
		"1,5\n2,25":             `row 1, column 1: "1,5" can be read as one number`,
		"a;value\nb;1.234":      `row 2, column 2: "1.234" under "value" can be read two ways`,
		"1.234\t1,234":          `row 1, column 2: "1,234" can be read two ways`,
		"n/a\n1\n2":             "row 1, column 1",
		"12 kg\n1\n2":           "row 1, column 1",
		"value\n1 234\n5 678":   "row 2, column 2",
		"a,b\n1.5,2":            "row 1: no column is called value",
		"1.5,2\n3":              "row 2, column 2",
		"n,v\na,1\nb,oops\nc,3": "row 3, column 2",
		"value\n":               "row 1: no rows",
		"1\x002\x00":            "this is binary data",
	} {
		wantError[float32](t, CSV, table, want)
	}
	wantError[[2]int8](t, CSV, "y,t\n1,2", "row 1: no column is called x")
	wantError[[2]int8](t, CSV, "1,2,3,4", "row 1: the row has 4 values")
	wantError[int8](t, CSV, strings.Repeat("1\n", 1000)+"128", "row 1001, column 1")
}

func TestNamesThatLookLikeValues(t *testing.T) {
	wantValues(t, CSV, "No,x,y\n1,5,6", Options{}, [2]int8{5, 6})
	wantValues(t, CSV, "2020,x,y\n1,5,6", Options{}, [2]int8{5, 6})
	wantValues(t, CSV, "inf\n1", Options{}, struct{ Inf float32 }{1})
	wantValues(t, CSV, "yes\nno", Options{}, true, false)
	wantError[float32](t, CSV, "No\n1\n2", `row 1, column 1: "No" is not a number`)
	wantValues[int8](t, CSV, "country,2020,2021\nChad,5,6", Options{Columns: []string{"2021"}}, 6)
	wantValues(t, CSV, "a,7,8\nb,2,3\nc,5,6", Options{Columns: []string{"2", "3"}}, [2]int8{7, 8}, [2]int8{2, 3}, [2]int8{5, 6})
}

func TestTheHeaderShowsTheSeparator(t *testing.T) {
	wantValues(t, CSV, "x,y,tags\n1,2,a;7\n3,4,b|8;9", Options{}, [2]int8{1, 2}, [2]int8{3, 4})
	wantValues[int8](t, CSV, "value,tags\n1,a;7\n3,b;9", Options{}, 1, 3)
}

func TestWordsAmongSpacedNumbers(t *testing.T) {
	wantValues(t, Text, "name y x\nAnn 2 1\n\"B b\" 4 3", Options{}, [2]int8{1, 2}, [2]int8{3, 4})
	wantError[[2]int8](t, Text, "\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8", "row 2, column 3: the row has one cell more than the header")
}

func TestNothingAroundTheDataPassesSilently(t *testing.T) {
	const table = "name,x,y\na,1,2\nb,3,5\n"
	wantError[[2]int8](t, CSV, table+"Grand Total:,4,7", `row 4, column 1: the row "Grand Total:" holds the totals`)
	wantError[float32](t, CSV, "value\n1.5\n\"\"\n2.5\n", `row 3, column 1: the cell under "value" is empty`)
	wantError[float32](t, CSV, "value\n1.5\n\"\"\n", `row 3, column 1: the cell under "value" is empty`)
	wantError[float32](t, CSV, "value\n1.5\n#ДЕЛ/0!\n", "row 3, column 1")
	wantError[float32](t, CSV, "#,kg\n1,1.5\n", "row 1: no column is called value")
	wantError[float32](t, CSV, "1,5\n# a note\n2,5\n", "row 1, column 1")
	for text, want := range map[string]string{
		table + "Mean,2,3.5":             `row 4, column 1: read the row "Mean" as data`,
		table + ",4,7":                   "row 4: read this row as data, but it is the sum",
		table + "#c,8,9":                 `row 4, column 1: read the row "#c" as data`,
		"z,8,9\n" + table:                "row 1: passed over this row, since a header",
		"x,y,note\n1,2,\"\n3,4,\"\n":     "row 2, column 3: this quoted cell runs over lines",
		"0,1\n0.5,2.0\n1e-07,3.5\n":      `row 1: read "0,1" as data`,
		"x,y\n1,2\n3,5\n4,7\n":           "row 4: read this row as data",
		"a,b\n# in metres\n1,2\n3,5\n":   "taken in order",
		"8,9,a\n\nname,x,y,z\na,1,2,3\n": "row 1: passed over",
	} {
		if _, warnings, err := load[[2]float32](t, CSV, text, Options{}); err != nil || !strings.Contains(warnings, want) {
			t.Errorf("%q gave %v, and warned %q; want %q", text, err, warnings, want)
		}
	}
	for _, c := range [][2]string{
		{wantValues[int16](t, CSV, "1,200\n2,500", Options{}, 1, 200, 2, 500), `row 1, column 1: read "1,200" as 2 numbers`},
		{wantValues[int8](t, CSV, "id,price\n1,$5", Options{}, 1), `row 1, column 1: no column is called value, so "id" is taken`},
		{wantValues[int8](t, CSV, ",0,1\n0,5,6", Options{Columns: []string{"1"}}, 6), `took the column that is called "1"`},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("warned %q, want %q", c[0], c[1])
		}
	}
	for _, plain := range []string{"1\n2\n3", "1\n2\n3\n6", "0\n0\n0\n0\n0\n0", "0,1,2\n3,4,5", "0\n0.5\n1"} {
		if _, warnings, err := load[float32](t, CSV, plain, Options{}); err != nil || warnings != "" {
			t.Errorf("%q gave %v, and warned %q", plain, err, warnings)
		}
	}
}

func TestBytesThatAreNotUTF8MatterOnlyInNumbers(t *testing.T) {
	for _, table := range []string{
		"Stadt;Gr\xf6\xdfe (m\xb2)\r\nZ\xfcrich;1.234,5\r\nK\xf6ln;2\r\n", // Windows-1252
		"\xc7\xe0\xec\xe5\xf0 1\n1234.5\n2\n",                             // a header in Windows-1251
		"\ufeffname,value\ncaf\xe9,1234.5\n\x80,2\n",
	} {
		wantValues[float32](t, CSV, table, Options{}, 1234.5, 2)
	}
	const unreadable = " has a character that is not UTF-8; save the file as UTF-8"
	for table, want := range map[string]string{
		"name;kg\na;1\xa0234,5\nb;2\xa0000,5": `row 2, column 2: "1\xa0234,5" under "kg"`,
		"\x962\n3\n":                          `row 1, column 1: "\x962"`,
		"1\x92234.5\t2\n3\t4":                 `row 1, column 1: "1\x92234.5"`,
		"value\n1\n2\xa0":                     `row 3, column 1: "2\xa0" under "value"`,
	} {
		wantError[float32](t, CSV, table, want+unreadable)
	}
	if _, _, err := load[float32](t, CSV, "H\xf6he,b\n1.5,2", Options{Columns: []string{"Höhe"}}); err == nil || !strings.Contains(err.Error(), "as UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheLastRowCanBeATotal(t *testing.T) {
	for _, label := range []string{"Total", "TOTAL SA", "Sum", "Mean", "All", "Gesamt"} {
		for _, table := range []string{"firm,value\nA,10\nB,20\n%s,30\nC,5\n", "firm;value\nA;10\nB;20\n%s;30\n\nC;5\n# the end\n"} {
			if warnings := wantValues[int8](t, CSV, fmt.Sprintf(table, label), Options{Columns: []string{"value"}}, 10, 20, 30, 5); warnings != "" {
				t.Errorf("%s warned: %s", label, warnings)
			}
		}
	}
	wantValues[int8](t, CSV, "A,10\nB,20\nTotal,30\nC,5", Options{Columns: []string{"2"}}, 10, 20, 30, 5)
	wantValues[int8](t, CSV, "A,10\nB,20\nTotal,30\nC,5", Options{}, 10, 20, 30, 5)
	wantError[int8](t, CSV, "A,10\nB,20\nTotal,30", `row 3, column 1: the row "Total" holds the totals`)
	wantError[int8](t, CSV, "A,10\n7,20", `row 1, column 1: "A" is not a number`)
	wantError[int8](t, CSV, "firm,value\nTotal,10\nB,20\nTotal,30\n\n# the end", `row 4, column 1: the row "Total" holds the totals`)
	const subtotals = "firm,value\nA,1\nB,2\nEast total,3\nC,4\nD,5\nWest total,9\n"
	if _, warnings, _ := load[int8](t, CSV, subtotals, Options{}); !strings.Contains(warnings, `row 7, column 1: read the row "West total" as data`) {
		t.Errorf("warned %q", warnings)
	}
}

func TestRowsLongerThanTheSample(t *testing.T) {
	want := make([]int32, sampleBytes/5)
	cells := make([]string, len(want))
	for i := range want {
		want[i], cells[i] = int32(i-5), strconv.Itoa(i-5)
	}
	wantValues(t, Text, strings.Join(cells, "  ")+" ", Options{}, want...)
	line := strings.Join(cells, ",")
	wantValues(t, CSV, line+",\r\n\r\n"+line+"\r\n", Options{}, append(want, want...)...)
	wantError[int32](t, CSV, line+"\n1,,2", "row 2, column 2: the cell is empty")
	wantError[int32](t, CSV, line+"\n1,2", "row 2, column 3: the row has 2 cells")
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	e, _ := ElementFor[[2]int8]()
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "CRLF")
		records, note := [][]string{{"note", "y", "more", "x"}}, rapid.StringOf(rapid.SampledFrom([]rune("aé1 ,;\t\"\n")))
		want := rapid.SliceOfN(rapid.ByteMax(127), 2, 12).Draw(t, "values")
		want = want[:len(want)&^1]
		for i := 0; i < len(want); i += 2 {
			records = append(records, []string{note.Draw(t, "note"), fmt.Sprint(want[i+1]), note.Draw(t, "more"), fmt.Sprint(want[i])})
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		if got, _, err := Read(strings.NewReader(text.String()), CSV, e, &Options{Warn: func(*Error) {}}); string(got) != string(want) {
			t.Fatalf("%q gave %v, %v", &text, got, err)
		}
	})
}
