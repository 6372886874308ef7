package job

import "github.com/tandem-gpu/tandem/compute"

// A Unit is the product of halves with float sums that a device's matrix units compute: M by K by N.
// Each of a workgroup's 2 by 2 subgroups keeps up to Hold by Hold such results. With the zero value there are no units.
type Unit struct{ M, N, K, Hold int }

// UnitDepth is how many terms of a product on matrix units pass through shared memory at once.
const UnitDepth = 32

// unitOf picks the largest that divides a tile, and whose tiles fit in shared memory.
func unitOf(info compute.Info, subgroup int) (best Unit) {
	suits := func(side, most int) bool { return side%8 == 0 && most%side == 0 }
	for _, s := range info.Matrices {
		if s.A != "float16_t" || s.B != s.A || s.C != "float" || s.Saturating || !suits(s.M, 16) || !suits(s.N, 16) || !suits(s.K, UnitDepth) ||
			subgroup == 0 || 4*subgroup > Threads || s.M*s.N*s.K <= best.M*best.N*best.K {
			continue
		}
		for hold := 2; hold <= 4; hold *= 2 {
			// A slice of each operand with its padding, a result for each subgroup, and the compiler's own few bytes.
			if (2*hold*(s.M+s.N))*2*(UnitDepth+8)+4*4*s.M*s.N+256 <= info.Limits.SharedBytes {
				best = Unit{s.M, s.N, s.K, hold}
			}
		}
	}
	return best
}
