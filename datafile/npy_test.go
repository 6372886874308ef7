package datafile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fixture returns a file that NumPy wrote; see testdata/make.py.
func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".npy"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var grid = [][3]float32{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {9, 10, 11}}

func TestReadsWhatNumPyWrites(t *testing.T) {
	for _, name := range []string{"f4", "big-f8", "f2", "fortran-3d", "flat-u1"} {
		wantValues(t, NPY, fixture(t, "grid-"+name), Options{}, grid...)
		wantValues[int32](t, NPY, fixture(t, "grid-"+name), Options{}, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
	}
	wantValues[uint8](t, NPY, fixture(t, "grid-fortran-3d"), Options{Columns: []string{"2"}}, 1, 4, 7, 10)
	wantValues(t, NPY, fixture(t, "complex"), Options{}, [2]float32{1, 2}, [2]float32{3, -4})
	wantValues(t, NPY, fixture(t, "bodies"), Options{}, bodies...)
	if warnings := wantValues(t, NPY, fixture(t, "bodies-odd"), Options{}, bodies...); !strings.Contains(warnings, `left out "note", for`) {
		t.Errorf("warned %q", warnings)
	}
}

func TestWritesWhatNumPyWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.npy")
	for name, save := range map[string]func() error{
		"grid-f4": func() error { return Save(path, grid) },
		"bodies":  func() error { return Save(path, bodies) },
	} {
		err := save()
		if got, _ := os.ReadFile(path); string(got) != fixture(t, name) {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, fixture(t, name))
		}
	}
}

func TestNPYErrors(t *testing.T) {
	file := fixture(t, "grid-f4")
	wantError[[2]float32](t, NPY, file, "the array's shape is (4, 3)")
	wantError[bool](t, NPY, file, "row 3, column 1: 2 for value does not fit a bool")
	wantError[[2]uint8](t, NPY, fixture(t, "complex"), "row 2, column 2: -4 for y does not fit")
	wantError[struct{ Note int8 }](t, NPY, fixture(t, "bodies-odd"), `column 3: the field "note" does not hold numbers`)
	for contents, want := range map[string]string{
		file[:len(file)-1]: "the file has 47 bytes of data",
		file[:40]:          "the file ends inside its header",
		file + file:        "176 bytes follow the array",
		"1,2,3\n4,5,6\n":   "this is not a .npy file",

		strings.Replace(file, "'<f4'", "'|O' ", 1):                             `the array holds "|O"`,
		strings.Replace(file, "shape", "shave", 1):                             "the .npy header is damaged",
		strings.Replace(file, "(4, 3), }          ", "(99999999999,), }  ", 1): "the file has 48 bytes of data",
	} {
		wantError[float32](t, NPY, contents, want)
	}
}

func TestNPYCorners(t *testing.T) {
	wantValues[float32](t, NPY, fixture(t, "scalar"), Options{}, 2.5)
	wantError[[3]float32](t, NPY, fixture(t, "empty"), "the file holds no data")
	wantValues(t, NPY, fixture(t, "matrix"), Options{}, [2][3]int8{{0, 1, 2}, {3, 4, 5}})
	wantError[[3][2]int8](t, NPY, fixture(t, "matrix"), "the array's shape is (1, 2, 3)")
	wantValues(t, NPY, fixture(t, "latin1"), Options{}, struct{ Its, Größe int8 }{2, 1})
	wantValues(t, NPY, fixture(t, "utf8"), Options{}, struct{ Δt, Größe int8 }{2, 1})
}
