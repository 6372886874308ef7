package observe

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func blockOf(t *testing.T, declaration string) *layout.Type {
	t.Helper()
	p, err := shaders.Parse("t.comp", "#version 430\nlayout(local_size_x = 1) in;\n"+declaration+"\nvoid main() {}", shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p.Resources[0].Layout
}

func describe(tables []inspect.Table) string {
	var parts []string
	for _, t := range tables {
		text := fmt.Sprintf("%s at %d, %d×%d:", t.Name, t.Offset, t.Rows, t.Stride)
		for _, c := range t.Columns {
			text += fmt.Sprintf(" %s %s@%d", c.Name, c.Scalar, c.Offset)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

// The offsets follow OpenGL 4.6, section 7.6.2.2.
func TestTables(t *testing.T) {
	mixed := blockOf(t, "struct P { vec3 at; bool on; }; layout(std430) buffer B { uint n; float m; P p[]; };")
	type body struct {
		At   [2]float64
		_    int32
		Wave complex64
	}
	for want, got := range map[string][]inspect.Table{
		"n, m at 0, 1×8: n uint32@0 m float32@4; p at 16, 3×16: at.x float32@0 at.y float32@4 at.z float32@8 on bool@12": Block(mixed, 0, 64),
		"n, m at 256, 1×8: n uint32@0 m float32@4":                                               Block(mixed, 256, 280),
		"v at 0, 64×8: x int32@0 y int32@4":                                                      Block(blockOf(t, "layout(std430) buffer B { ivec2 v[]; };"), 256, 512),
		"f at 0, 2×16: value float32@0":                                                          Block(blockOf(t, "layout(std140) buffer B { float f[2]; };"), 0, 512),
		"m at 0, 1×16: m[0][0] float32@0 m[0][1] float32@8 m[1][0] float32@4 m[1][1] float32@12": Block(blockOf(t, "layout(std430, row_major) buffer B { mat2 m; };"), 0, 16),
		"data at 0, 2×32: At[0] float64@0 At[1] float64@8 Wave.re float32@20 Wave.im float32@24": Go(reflect.TypeFor[body](), 64),
		"texels at 0, 6×4: r float16@0 g float16@2":                                              Texels("rg16f", 6),
	} {
		if describe(got) != want {
			t.Errorf("got  %s\nwant %s", describe(got), want)
		}
	}
}

func TestEveryFormatHasKnownScalars(t *testing.T) {
	for _, f := range tree.Formats() {
		table := Texels(f.Format, 1)[0]
		if last := table.Columns[len(table.Columns)-1]; last.Offset+last.Scalar.Size() != int64(f.Size()) {
			t.Errorf("%s: %s", f.Format, describe([]inspect.Table{table}))
		}
	}
}

func TestWideRowsAreCutAndCounted(t *testing.T) {
	for _, tables := range [][]inspect.Table{
		Block(blockOf(t, "struct R { vec2 a[1000000]; }; layout(std430) buffer B { R r[]; };"), 0, 8e6),
		Go(reflect.TypeFor[[1000000][2]float32](), 8e6),
	} {
		if got := tables[0]; len(got.Columns) != inspect.MaxColumns || got.Omitted != 2e6-inspect.MaxColumns {
			t.Errorf("%d columns and %d omitted", len(got.Columns), got.Omitted)
		}
	}
}

func TestLargeMembersAreTakenApart(t *testing.T) {
	block := blockOf(t, "struct G { uint n; float cells[2000]; }; layout(std430) buffer B { G g; float grid[2][1500]; int rows[][1500]; };")
	const want = "g.n at 0, 1×4: g.n uint32@0; g.cells at 4, 2000×4: value float32@0; grid at 8004, 3000×4: value float32@0; rows at 20004, 4500×4: value int32@0"
	if got := describe(Block(block, 0, 20004+3*6000)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestValue(t *testing.T) {
	block := blockOf(t, "layout(std140) uniform U { ivec2 size; float a; bool on; uint many[1000]; };")
	data := append([]byte{0xff, 0xff, 0xff, 0xff, 2, 0, 0, 0, 0, 0, 0xc0, 0x3f, 1, 0, 0, 0}, make([]byte, 16000)...)
	if got := Value(block, data); !strings.HasPrefix(got, "{size: (-1, 2), a: 1.5, on: true, many: [0, 0, ") || !strings.HasSuffix(got, "…]}") {
		t.Error(got)
	}
}

func TestSite(t *testing.T) {
	var s Stack
	s.Here()
	_, file, line, _ := runtime.Caller(0)
	if got := s.Site(); got.File != file || got.Line != line-1 {
		t.Errorf("got %+v, want line %d of %s", got, line-1, file)
	}
}

func TestQuantilesAreWithinTwoPercent(t *testing.T) {
	var times Times
	var all []time.Duration
	var total time.Duration
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		d := time.Duration(random.ExpFloat64() * 1e6)
		times.Add(d)
		all, total = append(all, d), total+d
	}
	slices.Sort(all)
	for share, want := range map[float64]time.Duration{0.5: all[49_999], 0.99: all[98_999]} {
		if got := times.Quantile(share); (got - want).Abs() > want/50 {
			t.Errorf("quantile %v is %v, want %v", share, got, want)
		}
	}
	if times.Total != total || len(times.buckets) > 2000 {
		t.Errorf("total %v in %d buckets, want %v", times.Total, len(times.buckets), total)
	}
}
