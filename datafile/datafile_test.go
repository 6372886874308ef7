package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/tandem-gpu/tandem/shaders"
)

type body struct {
	Pos   [3]float32 `datafile:"pos"`
	Mass  float32    `datafile:"mass"`
	ID    uint32     `datafile:"id"`
	Alive bool       `datafile:"alive"`
}

var bodies = []body{{[3]float32{1.5, -2, 0.125}, 1234.5, 7, true}, {[3]float32{4, 5, 6}, 0.25, 4000, false}}

var formats = []Format{Bin, NPY, CSV, TSV, Text, JSON, JSONL}

// load reads contents as the file "in.FORMAT", and returns its warnings too.
func load[T any](t *testing.T, format Format, contents string, opts Options) (values []T, warnings string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in."+string(format))
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	opts.Warn = func(warning *Error) { warnings += warning.Error() + "\n" }
	values, err = Load[T](path, &opts)
	return values, warnings, err
}

func wantValues[T any](t *testing.T, format Format, contents string, opts Options, want ...T) (warnings string) {
	t.Helper()
	got, warnings, err := load[T](t, format, contents, opts)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%.200q\ngave %v, %v\nwant %v", contents, got, err, want)
	}
	return warnings
}

func wantError[T any](t *testing.T, format Format, contents, want string) {
	t.Helper()
	got, _, err := load[T](t, format, contents, Options{})
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), "in."+string(format)+": "+want) {
		t.Errorf("%.200q\ngave %v, %v\nwant the error %s", contents, got, err, want)
	}
}

// glsl returns the element of a block with the given layout and members.
func glsl(t testing.TB, packing, members string) *Element {
	t.Helper()
	source := "#version 450\nlayout(local_size_x=1) in; struct S { bool on; mat2 m; vec3 v; };\n" +
		"layout(" + packing + ", binding=0) buffer B { " + members + " }; void main() {}"
	program, err := shaders.Parse("test.comp", source, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e, err := ElementOf(program.Resources[0].Layout.Records())
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func encode(t testing.TB, format Format, e *Element, data []byte) string {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, format, e, len(data)/e.Stride())
	if err == nil {
		_, err = io.Copy(w, iotest.OneByteReader(bytes.NewReader(data)))
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGLSLLayout(t *testing.T) {
	// In std140 the matrix's rows are 16 bytes apart, and the struct is 64 bytes.
	e := glsl(t, "std140, row_major", "S items[];")
	want, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 0, 1, 3, 0, 0, 2, 4, 0, 0, 5, 6, 7, 0})
	want[0] = 1
	for format, text := range map[Format]string{
		CSV:  "on,m[0][0],m[0][1],m[1][0],m[1][1],v.x,v.y,v.z\ntrue,1,2,3,4,5,6,7\n",
		JSON: "[\n  {\"on\": true, \"m\": [[1, 2], [3, 4]], \"v\": [5, 6, 7]}\n]\n",
	} {
		if got, _, err := Read(strings.NewReader(text), format, e, nil); !bytes.Equal(got, want) {
			t.Errorf("%s: read %v, %v", format, got, err)
		}
		if got := encode(t, format, e, want); got != text {
			t.Errorf("%s: wrote %q", format, got)
		}
	}
}

func TestEveryValueSurvivesEveryFormat(t *testing.T) {
	type record struct {
		A int64
		B uint64
		C [2]struct{ D, E float32 }
		F float64
		G [2][2]int8
		H int32
	}
	path := filepath.Join(t.TempDir(), "out.")
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Make[record](), 1, 5).Draw(t, "records")
		name := path + string(rapid.SampledFrom(formats).Draw(t, "format"))
		if err := Save(name, want); err != nil {
			t.Fatal(err)
		}
		if got, err := Load[record](name, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
	for _, format := range formats {
		want := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.Copysign(0, -1)), 1e-45, 1.234}
		err := Save(path+string(format), want)
		if got, loadErr := Load[float32](path+string(format), nil); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, %v, %v", format, got, err, loadErr)
		}
	}
}

func TestHeadersAreNotFormulas(t *testing.T) {
	e, _ := ElementFor[struct {
		A int8 `datafile:"=SUM(1,2)"`
		B int8 `datafile:"@b"`
	}]()
	if got, want := encode(t, CSV, e, []byte{0xff, 2}), "\"'=SUM(1,2)\",'@b\n-1,2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailedWriteLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	err := Save(filepath.Join(dir, "out.csv"), bodies, 3)
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) > 0 {
		t.Errorf("got %v, and %v", err, entries)
	}
}

func TestRefusals(t *testing.T) {
	wantError[float32](t, Bin, "12345", "5 bytes are not a whole number of float32")
	for _, format := range []Format{Bin, CSV, JSON} {
		wantError[float32](t, format, "", "the file holds no data")
	}
	if _, err := ElementFor[struct {
		A int
		_ *int
	}](); err == nil {
		t.Error("a pointer was accepted as padding")
	}
	if _, err := Load[int]("table.xlsx", nil); err == nil || !strings.Contains(err.Error(), ".csv") {
		t.Errorf("got %v", err)
	}
	e, _ := ElementFor[int8]()
	for _, format := range formats {
		broken := io.MultiReader(strings.NewReader("1\n2\n"), iotest.ErrReader(io.ErrClosedPipe))
		if _, _, err := Read(broken, format, e, nil); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: a failing reader gave %v", format, err)
		}
	}
}

// A lateMeter takes memory statistics once the start of its text has been read.
// Until then the patterns that find a table's form allocate, by an amount that
// the race detector makes random.
type lateMeter struct {
	*strings.Reader
	stats runtime.MemStats
}

func (m *lateMeter) Read(p []byte) (int, error) {
	if m.stats.TotalAlloc == 0 && m.Size()-int64(m.Len()) > 3*sampleBytes/2 {
		runtime.ReadMemStats(&m.stats)
	}
	return m.Reader.Read(p)
}

func TestATableAllocatesLittleBeyondItsBuffer(t *testing.T) {
	const rows = 1 << 18
	text := &lateMeter{Reader: strings.NewReader("x,y\n" + strings.Repeat("1.25,-300.5\n", rows))}
	e, _ := ElementFor[[2]float64]()
	data, _, err := Read(text, CSV, e, nil)
	var after runtime.MemStats
	if runtime.ReadMemStats(&after); len(data) != 16*rows {
		t.Fatalf("got %d bytes, %v", len(data), err)
	}
	// Spare capacity is never touched.
	if extra := int(after.TotalAlloc-text.stats.TotalAlloc) - cap(data); extra > len(data)/3 {
		t.Errorf("allocated %d bytes beyond a buffer of %d", extra, len(data))
	}
}

// FuzzRead checks that nothing panics, and that what is read can be written and read again.
func FuzzRead(f *testing.F) {
	elements := []*Element{glsl(f, "std430", "float x[];"), glsl(f, "std430", "ivec3 p[];"), glsl(f, "std140", "S s[];")}
	for i, e := range elements {
		for j, format := range formats {
			f.Add(uint8(i), uint8(j), encode(f, format, e, make([]byte, 2*e.Stride())))
		}
	}
	f.Add(uint8(0), uint8(2), "Title\r\n\r\n\"x\";y\r\n1.234,5;2\r\n")
	f.Add(uint8(2), uint8(1), fixture(f, "bodies-odd"))
	f.Add(uint8(1), uint8(1), fixture(f, "grid-fortran-3d"))
	f.Fuzz(func(t *testing.T, i, j uint8, contents string) {
		e, format := elements[int(i)%len(elements)], formats[int(j)%len(formats)]
		data, _, err := Read(strings.NewReader(contents), format, e, &Options{Warn: func(*Error) {}})
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok {
				t.Fatalf("untyped error: %v", err)
			}
			return
		}
		written := encode(t, format, e, data)
		again, _, err := Read(strings.NewReader(written), format, e, nil)
		if err != nil || encode(t, format, e, again) != written {
			t.Fatalf("%q did not read back: %v", written, err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	e := glsl(b, "std430", "vec3 p[];")
	var data []byte
	for i := range 1 << 18 {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(i)/7))
	}
	for _, format := range []Format{NPY, CSV, JSON} {
		text := encode(b, format, e, data)
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := Read(strings.NewReader(text), format, e, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestWrongCallsAreErrors(t *testing.T) {
	e, _ := ElementFor[int8]()
	read := func(format Format, e *Element, opts Options) error {
		_, _, err := Read(strings.NewReader("1"), format, e, &opts)
		return err
	}
	_, noShape := NewWriter(io.Discard, NPY, e)
	_, noElement := NewWriter(io.Discard, NPY, &Element{}, 1)
	for i, err := range []error{
		noShape, noElement, WriteFile("out.csv", nil, nil), read(CSV, nil, Options{}), read(CSV, e, Options{SkipRows: -1}),
		read(JSON, e, Options{SkipRows: 1}), read(Bin, e, Options{Columns: []string{"1"}}),
	} {
		if err == nil {
			t.Errorf("call %d succeeded", i)
		}
	}
	if err := read(CSV, e, Options{Columns: []string{}}); err != nil {
		t.Error(err)
	}
}

func TestReadGivesTheShape(t *testing.T) {
	number, _ := ElementFor[float32]()
	vector, _ := ElementFor[[3]float32]()
	for _, c := range []struct {
		format   Format
		contents string
		element  *Element
		want     string
	}{
		{NPY, fixture(t, "grid-fortran-3d"), number, "[2 2 3]"},
		{NPY, fixture(t, "grid-fortran-3d"), vector, "[2 2]"},
		{NPY, fixture(t, "grid-flat-u1"), vector, "[4]"},
		{NPY, fixture(t, "complex"), number, "[2 2]"},
		{NPY, fixture(t, "scalar"), number, "[1]"},
		{CSV, "1,2,3\n4,5,6", number, "[2 3]"},
		{CSV, "1,2,3\n4,5,6", vector, "[2]"},
		{JSON, "[[1, 2, 3], [4, 5, 6]]", number, "[2 3]"},
		{JSON, "[[[1, 2, 3], [4, 5, 6]]]", vector, "[1 2]"},
		{JSONL, "[1, 2, 3]\n[4, 5]", number, "[5]"},
	} {
		if _, shape, err := Read(strings.NewReader(c.contents), c.format, c.element, nil); fmt.Sprint(shape) != c.want {
			t.Errorf("%q has the shape %v, %v; want %s", c.contents, shape, err, c.want)
		}
	}
}
