package algo

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

func TestANegativeScalarIsNeverTakenForAUint(t *testing.T) {
	each(t, func(b bed) {
		ctx, start := b.Context(), []uint32{0, 5, 9, math.MaxUint32}
		x, dst, count := upload(b, start), upload(b, start), upload(b, []uint32{7})
		for _, c := range []struct {
			expr string
			d    any
		}{
			{"x + d", -1}, {"d", int8(-3)}, {"max(x, d)", int64(math.MinInt32)}, {"x & 2 * d + 1", -1}, {"x + -d", 1}, {"x + (d - 5)", 3},
			{"i + d", -1}, {"x > 3u ? d : 0", -1}, {"x + int(d)", -2.5}, {"(uvec2(x) + ivec2(1, d)).y", -1}, {"uint(x + d)", -1},
		} {
			args, predicate := compute.Args{"d": c.d}, "("+c.expr+") > x"
			_, compactErr := Compact(ctx, dst, x, predicate, args)
			for _, err := range []error{compactErr, CompactInto(ctx, dst, count, x, predicate, args), Map(ctx, dst, c.expr, compute.Args{"d": c.d, "x": x})} {
				if !errors.Is(err, compute.ErrInvalid) || !strings.Contains(err.Error(), `the argument "d" is`) {
					b.Errorf("%s with d = %v: %v", c.expr, c.d, err)
				}
			}
		}
		if got := append(download(b, dst), download(b, count)...); !slices.Equal(got, append(start, 7)) {
			b.Errorf("the refused calls left %v", got)
		}
		for expr, want := range map[string][]uint32{
			"x + uint(d)": {math.MaxUint32, 4, 8, math.MaxUint32 - 1}, "x + abs(d)": {1, 6, 10, 0}, "x + (d + 3)": {2, 7, 11, 1},
			"int(x) > d ? 1 : 0": {1, 1, 1, 0}, "d < 0 ? x : x / 2u": start, "x + (d < 0 ? 0 : d)": start, "float(x) > d ? 1 : 0": {1, 1, 1, 1},
		} {
			b.ok(Map(ctx, dst, expr, compute.Args{"x": x, "d": -1}))
			if got := download(b, dst); !slices.Equal(got, want) {
				b.Errorf("%s with d = -1 gives %v, want %v", expr, got, want)
			}
		}
	})
}
