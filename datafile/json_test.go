package datafile

import (
	"strings"
	"testing"
)

func TestJSONForms(t *testing.T) {
	first := `{"pos": [1.5, -2, 0.125], "mass": 1234.5, "id": 7, "alive": true}`
	second := `{"ALIVE": 0, "\u0049d": "4e3", "mass": 0.25, "pos": {"x": 4, "y": 5, "z": 6}}`
	for _, text := range []string{
		"[" + first + "," + second + "]", first + "\n" + second, "\ufeff// bodies\r\n[" + first + "," + second + ",]",
		`{"value": [` + first + "," + second + `]}`,
		"[[[1.5, -2, 0.125], 1234.5, 7, true], [4, 5, 6, 0.25, 4000, false]]",
	} {
		wantValues(t, JSON, text, Options{}, bodies...)
	}
	wantValues(t, JSON, "[1, 2, 3, 4]", Options{}, [2]int8{1, 2}, [2]int8{3, 4})
	wantValues[int8](t, JSON, "[[1, 2], [3, 4]]", Options{}, 1, 2, 3, 4)
	wantValues[int8](t, JSON, `[{"a": 1, "b": 2}]`, Options{Columns: []string{"b"}}, 2)
	if warnings := wantValues(t, JSON, `[{"x": 1, "y": 2, "url": "a\/b"}]`, Options{}, [2]int8{1, 2}); !strings.Contains(warnings, `"url"`) {
		t.Errorf("warned %q", warnings)
	}
}

func TestJSONErrorsGiveThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"[[1, 2],\n [3, null]]":      "row 2, column 6: y is null",
		"[[1, 2], [3, 4.5]]":         `row 1, column 14: "4.5" for y is not a whole number`,
		"[[1, 2, 3], [4, 5, 6]]":     "row 1, column 9: the lists do not divide",
		"[[1], [2], [3], [4]]":       "row 1, column 2: the lists do not divide",
		"[[1, 2], [3]]":              "row 1, column 10: this item has 1 values",
		"[1, 2, 3]":                  "row 1, column 1: 3 values",
		"[1, 2":                      "row 1, column 6: found the end of the file",
		"[1 2]":                      "row 1, column 4",
		`[{"x": 1, "why": 2}]`:       `row 1, column 2: this object has no y; the keys that match no field are "why"`,
		`[{"x": 1, "X": 2, "y": 3}]`: `row 1, column 16: "X" gives x a second time`,
		strings.Repeat("[", 1e5):     "row 1, column 65: the values are nested",
	} {
		wantError[[2]int8](t, JSON, text, want)
	}
}

func TestJSONByColumn(t *testing.T) {
	const rest = `"mass": [1234.5, 0.25], "id": [7, 4000], "alive": [true, false]}`
	for _, text := range []string{
		`{"pos": [[1.5, -2, 0.125], [4, 5, 6]], ` + rest,
		`{"x": [1.5, 4], "y": [-2, 5], "Z": [0.125, 6], ` + rest,
		`{"pos": {"x": [1.5, 4], "y": [-2, 5], "z": [0.125, 6]}, ` + rest,
		`{"pos": [{"x": 1.5, "y": -2, "z": 0.125}, [4, 5, 6]], ` + rest,
		// As pandas writes a frame, by default and with orient="index".
		`{"pos":{"9":[1.5,-2,0.125],"3":[4,5,6]},"mass":{"9":1234.5,"3":0.25},"id":{"9":7,"3":4000},"alive":{"9":true,"3":false}}`,
		`{"0":{"pos":[1.5,-2,0.125],"mass":1234.5,"id":7,"alive":true},"1":{"pos":[4,5,6],"mass":0.25,"id":4000,"alive":false}}`,
	} {
		if warnings := wantValues(t, JSON, text, Options{}, bodies...); warnings != "" {
			t.Errorf("%s warned: %s", text, warnings)
		}
	}
	wantValues(t, JSON, `{"0": {"0": 1, "1": 2}, "1": {"0": 3, "1": 4}}`, Options{}, [2]int8{1, 3}, [2]int8{2, 4})
	wantValues[int8](t, JSON, `{"0": 5, "1": 6}`, Options{}, 5, 6)
	wantValues[int8](t, JSON, `{"value": {"a": 5, "b": 6}}`, Options{}, 5, 6)
	wantValues[int8](t, JSON, `{"value": [1, 2], "b": [3, 4]}`, Options{Columns: []string{"b"}}, 3, 4)
	wantValues(t, JSON, `{"value": [1, 2], "b": [3, 4]}`, Options{}, struct{ Value, B int8 }{1, 3}, struct{ Value, B int8 }{2, 4})
	warnings := wantValues(t, JSON, `{"name": ["a", "b"], "x": [1, 3], "n": 2, "y": [2, 4]}`, Options{}, [2]int8{1, 2}, [2]int8{3, 4})
	if !strings.Contains(warnings, `left out "n", "name", for`) {
		t.Errorf("warned %q", warnings)
	}
	for text, want := range map[string]string{
		`{"x": [1, 2], "y": [3]}`:                        "row 1, column 1: the column for y has 1 values, but that for x has 2",
		`{"x": [1, 2], "y": 3}`:                          "row 1, column 1: no column is called y",
		`{"x": [1], "y": [2], "X": [3]}`:                 `row 1, column 28: "X" gives x a second time`,
		`{"x": [1, [], 2], "y": [1, 2, 3]}`:              `row 1, column 15: item 2 of "x" has no x`,
		`{"x": {"0": 1, "1": 2}, "y": {"1": 3, "0": 4}}`: `row 1, column 30: the rows of "y" do not have the keys`,
		`{"x": {"1": 1, "10": 2, "2": 3}}`:               "row 1, column 7: the rows' keys are sorted as text",
		`{"0": [1, 2], "1": [3, 4]}`:                     `row 1, column 7: "0" may be a row or a column`,
		`{"0": {"x": 1, "y": 2}, "1": {"x": 3, "y": 4}}`: `row 1, column 7: "0" may be a row or a column`,
	} {
		wantError[[2]int8](t, JSON, text, want)
	}
}

func TestJSONListsKeepTheirShape(t *testing.T) {
	wantValues(t, JSON, "[[[0, 1, 2], [3, 4, 5]]]", Options{}, [2][3]int8{{0, 1, 2}, {3, 4, 5}})
	wantError[[3][2]int8](t, JSON, "[[[0, 1, 2], [3, 4, 5]]]", "row 1, column 3: the lists do not divide")
	wantError[[4]int8](t, JSON, "[[1, 2], [3, 4]]", "row 1, column 2: the lists do not divide")
	for _, text := range []string{`{"at": [1, 2, 3, 4]}`, `[{"at":[1, 2, 3, 4]}]`} {
		wantError[struct{ At [2]int8 }](t, JSON, text, `row 1, column 15: "at[2]" is past the end`)
	}
}
