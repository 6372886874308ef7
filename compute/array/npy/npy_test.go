package npy

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load[T array.Element](t *testing.T, dev *compute.Device, name string) *array.Array[T] {
	a := must(Load[T](dev, "testdata/"+name+".npy"))
	t.Cleanup(func() { a.Close() })
	return a
}

// matchesNumPy checks that an array prints as in NumPy, and is saved with the bytes that NumPy wrote.
func matchesNumPy[T array.Element](t *testing.T, dev *compute.Device, name, printed string) {
	a, path := load[T](t, dev, name), filepath.Join(t.TempDir(), "out.npy")
	if got := a.String(); got != printed {
		t.Errorf("%s prints as\n%s\nwant\n%s", name, got, printed)
	}
	if err := Save(t.Context(), path, a); err != nil {
		t.Fatal(err)
	}
	if got, want := must(os.ReadFile(path)), must(os.ReadFile("testdata/"+name+".npy")); !bytes.Equal(got, want) {
		t.Errorf("%s is saved as\n%q\nwant\n%q", name, got, want)
	}
}

func TestEveryElementLoadsPrintsAndSavesAsInNumPy(t *testing.T) {
	dev := computetest.Open(t)
	checks := map[string]func(*testing.T, *compute.Device, string, string){
		"f2": matchesNumPy[compute.Half], "f4": matchesNumPy[float32], "f8": matchesNumPy[float64], "c8": matchesNumPy[complex64],
		"i1": matchesNumPy[int8], "i2": matchesNumPy[int16], "i4": matchesNumPy[int32], "i8": matchesNumPy[int64],
		"u1": matchesNumPy[uint8], "u2": matchesNumPy[uint16], "u4": matchesNumPy[uint32], "u8": matchesNumPy[uint64],
	}
	var printed map[string]string
	if err := json.Unmarshal(must(os.ReadFile("testdata/printed.json")), &printed); err != nil || len(printed) < len(checks) {
		t.Fatal(len(printed), err)
	}
	for name, text := range printed {
		checks[name[:2]](t, dev, name, text)
	}
}

func TestLoadConverts(t *testing.T) {
	dev := computetest.Open(t)
	x := load[compute.Half](t, dev, "fortran")
	var file bytes.Buffer
	if err := Write(t.Context(), &file, x.At(0, 1).T()); err != nil {
		t.Fatal(err)
	}
	y := must(Read[complex64](dev, &file))
	defer y.Close()
	if got := must(y.Download(t.Context())); !slices.Equal(x.Shape(), []int{2, 3, 4}) || !slices.Equal(y.Shape(), []int{4, 3}) ||
		!slices.Equal(got, []complex64{12, 16, 20, 13, 17, 21, 14, 18, 22, 15, 19, 23}) {
		t.Errorf("the shapes are %v and %v, and the elements %v", x.Shape(), y.Shape(), got)
	}
	if got := load[uint8](t, dev, "mask").String(); got != "[1 0]" {
		t.Errorf("the mask is %s", got)
	}
}

func TestFaultsNameTheCause(t *testing.T) {
	dev := computetest.Open(t)
	whole := must(os.ReadFile("testdata/f4_matrix.npy"))
	errorOf := func(_ array.Any, err error) error { return err }
	path := filepath.Join(t.TempDir(), "kept.npy")
	if err := os.WriteFile(path, whole, 0o600); err != nil {
		t.Fatal(err)
	}
	for words, err := range map[string]error{
		"c8_matrix.npy: the array is complex": errorOf(Load[float32](dev, "testdata/c8_matrix.npy")),
		"2.5":                                 errorOf(Load[int32](dev, "testdata/f4_matrix.npy")),
		"65535":                               errorOf(Load[uint8](dev, "testdata/u2_column.npy")),
		"has fields":                          errorOf(Load[float32](dev, "testdata/records.npy")),
		"cut short":                           errorOf(Read[float32](dev, bytes.NewReader(whole[:len(whole)-1]))),
		"not a .npy file":                     errorOf(Read[float32](dev, strings.NewReader("1,2,3\n"))),
		"no axis 5":                           Save(t.Context(), path, load[float32](t, dev, "f4_matrix").At(5, 0)),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	if !bytes.Equal(must(os.ReadFile(path)), whole) {
		t.Error("a Save that failed changed the file")
	}
}
