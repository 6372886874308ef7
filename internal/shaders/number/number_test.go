package number

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func TestLiterals(t *testing.T) {
	for _, c := range []struct {
		kind tree.Kind
		text string
		want any // nil for an error
	}{
		{tree.Uint, "5u", uint64(5)}, {tree.Uint, " 5U ", uint64(5)}, {tree.Uint, "0xFFu", uint64(255)}, {tree.Uint, "0x1f", uint64(31)},
		{tree.Uint, "010", uint64(10)}, {tree.Uint, "1e3", uint64(1000)}, {tree.Uint, "2.0f", uint64(2)},
		{tree.Uint64, "18446744073709551615ul", uint64(math.MaxUint64)}, {tree.Int64, "-9223372036854775808l", int64(math.MinInt64)},
		{tree.Int16, "-7s", int64(-7)}, {tree.Int, "-0x10", int64(-16)}, {tree.Int, "+3", int64(3)},
		{tree.Float, "1.5f", float32(1.5)}, {tree.Float, "5u", float32(5)}, {tree.Float, "0x10", float32(16)},
		{tree.Float, "-Inf", float32(math.Inf(-1))}, {tree.Half, ".5hf", float32(0.5)}, {tree.Double, "0.1lf", 0.1},
		{tree.Bool, "TRUE", true}, {tree.Bool, "0", false},
		{tree.Uint, "-1", nil}, {tree.Uint, "4294967296u", nil}, {tree.Int, "1.5f", nil}, {tree.Bool, "2", nil},
		{tree.Float, "1e39f", nil}, {tree.Half, "65520", nil}, {tree.Float, "u", nil}, {tree.Float, "5uu", nil}, {tree.Float, "", nil},
	} {
		bits, err := ParseLiteral(c.kind, c.text)
		if got := eval.GoValue(c.kind, bits); (err != nil) != (c.want == nil) || err == nil && got != c.want {
			t.Errorf("%q as %v is %v, %v; want %v", c.text, c.kind, got, err, c.want)
		}
	}
}
