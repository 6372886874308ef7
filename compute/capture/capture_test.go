package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// These write a file as docs/formats.md describes it, without the package.

func numbers(values ...any) string {
	var data []byte
	for _, value := range values {
		data, _ = binary.Append(data, binary.LittleEndian, value)
	}
	return string(data)
}

func record(tag, key, value string) string {
	return tag + numbers(uint32(len(key))) + key + numbers(uint32(len(value))) + value
}

func sealed(signature string, version uint32, records string) string {
	body := "\x89" + signature + "\r\n\x1a\n\x00" + numbers(version) + records
	return body + numbers(crc32.ChecksumIEEE([]byte(body)))
}

const source = `#version 450
layout(local_size_x = 2) in;
struct P { float mass; vec2 at; };
buffer State { uint ticks; P p[]; } state;
uniform sampler2D ramp;
layout(rgba8) uniform image2D picture;
uniform float dt;
void main() {
	state.p[0].mass = texture(ramp, vec2(dt)).x;
	imageStore(picture, ivec2(0), vec4(1));
}`

var (
	kernel = sealed("TANDEM", 1, record("MAIN", "a.comp", source))
	state  = numbers([]uint32{1, 0}, []float32{2, 0, 3, 4})
	ramp   = numbers([]float32{1, 2, 1.5})

	version1 = record("KERN", "", kernel) +
		record("GRID", "", numbers([]uint64{5, 1, 1})) +
		record("DEVC", "A GPU (gl)", numbers([]uint32{8, 16})) +
		record("FEAT", "double", "") + record("FEAT", "subgroups", "") +
		record("DATA", "ssbo State", state) + record("VIEW", "ssbo State", numbers(uint32(1), uint64(264))) + record("DONE", "ssbo State", state) +
		record("DATA", "sampler ramp", ramp) + record("IMAG", "sampler ramp", numbers([]uint32{2, 1, 1, 2})+"r32f") +
		record("SAMP", "sampler ramp", numbers([]uint8{1, 0, 1, 2, 3}, []float32{0, 0, 0, 1})) +
		record("DATA", "image picture", "\x00\x00\x00\x00") + record("IMAG", "image picture", numbers([]uint32{1, 1, 1, 1})+"rgba8") +
		record("DONE", "image picture", "\xff\xff\xff\xff") +
		record("DATA", "uniforms", numbers([]float32{0.5, 0, 0, 0}))
)

func example() *capture.Capture {
	sampler := driver.Sampler{Filter: driver.Linear, Wrap: [3]driver.Wrap{driver.Repeat, driver.MirroredRepeat, driver.ClampToBorder}, Border: [4]float32{3: 1}}
	return &capture.Capture{
		Kernel: []byte(kernel), Count: [3]int64{5, 1, 1},
		Device: "A GPU (gl)", Features: tree.FeatureDouble | tree.FeatureSubgroups, SubgroupSize: [2]int{8, 16},
		Arguments: []capture.Argument{
			{Name: "ssbo State", Before: []byte(state), After: []byte(state), Buffer: 1, Offset: 264},
			{Name: "sampler ramp", Before: []byte(ramp), Format: "r32f", Size: [3]int{2, 1, 1}, Levels: 2, Sampler: sampler},
			{Name: "image picture", Before: make([]byte, 4), After: []byte{255, 255, 255, 255}, Format: "rgba8", Size: [3]int{1, 1, 1}, Levels: 1},
			{Name: "uniforms", Before: []byte(numbers([]float32{0.5, 0, 0, 0}))},
		},
	}
}

func load(file string) (*capture.Capture, error) { return capture.Load(strings.NewReader(file)) }

func TestVersion1OpensWhole(t *testing.T) {
	withBinary := record("KERN", "", sealed("TANDEM", 1, record("MAIN", "a.comp", source)+record("drvr", "key", "native code")))
	for _, extra := range []string{"", record("note", "", "x"), record("FEAT", "a later one", ""), withBinary} {
		got, err := load(sealed("TANCAP", 1, version1+extra))
		if err != nil || !reflect.DeepEqual(got, example()) {
			t.Fatalf("with %q: got %+v, %v", extra, got, err)
		}
		if _, err := got.Open(); err != nil {
			t.Error(err)
		}
	}
	var saved bytes.Buffer
	if err := example().Save(&saved); err != nil || saved.String() != sealed("TANCAP", 1, version1) {
		t.Errorf("saved as %q, %v", saved.String(), err)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	good := sealed("TANCAP", 1, version1)
	for _, test := range [][2]string{
		{"", "not a capture"},
		{source, "not a capture"},
		{kernel, "not a capture"},
		{sealed("TANCAP", 2, version1), "version 2, and this Tandem reads up to 1; update"},
		{sealed("TANCAP", 1, version1+record("NEXT", "", "")), `"NEXT"`},
		{string([]rune(good)), "damaged"},
		{strings.ReplaceAll(good, "\r\n", "\n"), "damaged"},
		{sealed("TANCAP", 1, record("KERN", "", kernel)), "damaged"},
		{sealed("TANCAP", 1, version1+record("GRID", "", "short")), "damaged"},
		{sealed("TANCAP", 1, version1+record("DONE", "nothing", "")), "damaged"},
		{sealed("TANCAP", 1, version1+record("DATA", "uniforms", "")), "damaged"},
		{sealed("TANCAP", 1, version1+"note\xff\xff\xff\xff"), "damaged"},
		{sealed("TANCAP", 1, version1+record("KERN", "", sealed("TANDEM", 9, ""))), "kernel has format version 9"},
	} {
		if _, err := load(test[0]); err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.40q: got %v, want an error with %q", test[0], err, test[1])
		}
	}
	for i := range good {
		changed := []byte(good)
		changed[i] ^= 0x10
		_, err := load(string(changed))
		if _, cutErr := load(good[:i]); err == nil || cutErr == nil {
			t.Fatalf("at byte %d: a change gave %v, and a cut %v", i, err, cutErr)
		}
	}
}

func TestHugeFilesAreRefused(t *testing.T) {
	const want = "at most 1024 MiB"
	file, err := os.Create(filepath.Join(t.TempDir(), "huge.tcap"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(capture.MaxSize + 1); err != nil {
		t.Fatal(err)
	}
	if _, err := capture.Load(file); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("loading: %v", err)
	}
	c, piece := example(), make([]byte, 1<<20)
	for i := range 1024 {
		c.Arguments = append(c.Arguments, capture.Argument{Name: fmt.Sprint(i), Before: piece})
	}
	var saved bytes.Buffer
	if err := c.Save(&saved); err == nil || !strings.Contains(err.Error(), want) || saved.Len() > 0 {
		t.Errorf("saving wrote %d bytes: %v", saved.Len(), err)
	}
}

func TestACaptureMustFitItsShader(t *testing.T) {
	for want, change := range map[string]func(c *capture.Capture, a []capture.Argument){
		"nothing for the block State": func(c *capture.Capture, a []capture.Argument) { c.Arguments = a[1:] },
		"counts [-1 1 1]":             func(c *capture.Capture, _ []capture.Argument) { c.Count[0] = -1 },
		"cannot be launched":          func(c *capture.Capture, _ []capture.Argument) { c.Count = [3]int64{1 << 30, 1 << 30, 1} },
		"2 bytes, and needs 4":        func(_ *capture.Capture, a []capture.Argument) { a[3].Before = a[3].Before[:2] },
		"and 1 after":                 func(_ *capture.Capture, a []capture.Argument) { a[0].After = []byte{1} },
		"no place in a buffer":        func(_ *capture.Capture, a []capture.Argument) { a[0].Offset = math.MaxInt64 },
		`format "r32f"`:               func(_ *capture.Capture, a []capture.Argument) { a[2].Format = "r32f" },
		`format "mauve"`:              func(_ *capture.Capture, a []capture.Argument) { a[1].Format = "mauve" },
		"size [1073741824":            func(_ *capture.Capture, a []capture.Argument) { a[1].Size = [3]int{1 << 30, 1 << 30, 16} },
		"3 levels":                    func(_ *capture.Capture, a []capture.Argument) { a[1].Levels = 3 },
		"12 bytes, and needs 8":       func(_ *capture.Capture, a []capture.Argument) { a[1].Levels = 1 },
		"unknown filter":              func(_ *capture.Capture, a []capture.Argument) { a[1].Sampler.Wrap[1] = 9 },
	} {
		c := example()
		change(c, c.Arguments)
		if _, err := c.Open(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCompareNamesValuesAndSkipsPadding(t *testing.T) {
	l, err := example().Open()
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		resource       int
		replayed, want string
	}{
		{0, numbers([]uint32{1, 9}, []float32{2, 9, 3, 4}), "{state 0 0   }"},
		{0, numbers([]uint32{1, 0}, []float32{2.0001, 0, 3, 5}), "{state 1 1 state.p[0].at.y 4 5}"},
		{0, numbers([]uint32{2, 0}, []float32{2, 0, 3, 5}), "{state 2 0 state.ticks 1 2}"},
		{2, "\xfe\xff\x00\xff", "{picture 1 1 picture(0, 0).b 1 0}"},
	} {
		if got := fmt.Sprint(l.Compare(test.resource, []byte(test.replayed), capture.Tolerance)); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
