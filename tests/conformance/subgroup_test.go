package conformance

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

const subgroupExtensions = `#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
`

// team is what a subgroup function sees: the active lanes, and the value of each of the 32.
type team struct {
	lanes []int
	x     []int32
}

// fold joins the values of the active lanes from first up to end.
func (s team) fold(first, end int, total int32, join func(a, b int32) int32) int32 {
	for _, lane := range s.lanes {
		if lane >= first && lane < end {
			total = join(total, s.x[lane])
		}
	}
	return total
}

// from is the value of another lane, or the own one if that is not active.
func (s team) from(own, lane int) int32 {
	if slices.Contains(s.lanes, lane) {
		return s.x[lane]
	}
	return s.x[own]
}

func (s team) ballot(vote func(x int32) bool) (votes uint32) {
	for _, lane := range s.lanes {
		votes |= uint32(one(vote(s.x[lane]))) << lane
	}
	return votes
}

func one(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// subgroupForms are int expressions of x, and what GL_KHR_shader_subgroup says that they give a lane.
func subgroupForms() map[string]func(s team, own int) int32 {
	odd := func(x int32) bool { return x&1 != 0 }
	plus := func(a, b int32) int32 { return a + b }
	forms := map[string]func(s team, own int) int32{
		"int(subgroupElect())":     func(s team, own int) int32 { return one(own == s.lanes[0]) },
		"int(subgroupAll(x != 7))": func(s team, _ int) int32 { return one(s.ballot(func(x int32) bool { return x == 7 }) == 0) },
		"int(subgroupAny(x == 7))": func(s team, _ int) int32 { return one(s.ballot(func(x int32) bool { return x == 7 }) != 0) },
		"int(subgroupAllEqual(ivec2(3, x == 7)))": func(s team, _ int) int32 {
			return one(s.ballot(func(x int32) bool { return (x == 7) != (s.x[s.lanes[0]] == 7) }) == 0)
		},
		"int(odd.x + odd.y)":                           func(s team, _ int) int32 { return int32(s.ballot(odd)) },
		"int(subgroupInverseBallot(odd))":              func(s team, own int) int32 { return s.x[own] & 1 },
		"int(subgroupBallotBitExtract(odd, 4u))":       func(s team, _ int) int32 { return int32(s.ballot(odd) >> 4 & 1) },
		"int(subgroupBallotBitCount(odd))":             func(s team, _ int) int32 { return int32(bits.OnesCount32(s.ballot(odd))) },
		"int(subgroupBallotInclusiveBitCount(odd))":    func(s team, own int) int32 { return int32(bits.OnesCount32(s.ballot(odd) << (31 - own))) },
		"int(subgroupBallotExclusiveBitCount(odd))":    func(s team, own int) int32 { return int32(bits.OnesCount32(s.ballot(odd) << (32 - own))) },
		"int(subgroupBallotFindLSB(odd | 256u))":       func(s team, _ int) int32 { return int32(bits.TrailingZeros32(s.ballot(odd) | 256)) },
		"int(subgroupBallotFindMSB(odd | 256u))":       func(s team, _ int) int32 { return int32(bits.Len32(s.ballot(odd)|256) - 1) },
		"subgroupBroadcast(x, 4u)":                     func(s team, own int) int32 { return s.from(own, 4) },
		"subgroupBroadcastFirst(x)":                    func(s team, _ int) int32 { return s.x[s.lanes[0]] },
		"subgroupShuffle(x, uint(x) & 31u)":            func(s team, own int) int32 { return s.from(own, int(s.x[own]&31)) },
		"int(subgroupShuffleXor(vec3(0, x, 1), 9u).y)": func(s team, own int) int32 { return s.from(own, own^9) },
		"subgroupShuffleUp(x, 3u)":                     func(s team, own int) int32 { return s.from(own, own-3) },
		"subgroupShuffleDown(x, 3u)":                   func(s team, own int) int32 { return s.from(own, own+3) },
		"subgroupRotate(x, 5u)":                        func(s team, own int) int32 { return s.from(own, (own+5)%32) },
		"subgroupQuadBroadcast(x, 2u)":                 func(s team, own int) int32 { return s.from(own, own&^3+2) },
		"subgroupQuadSwapHorizontal(x)":                func(s team, own int) int32 { return s.from(own, own^1) },
		"subgroupQuadSwapVertical(x)":                  func(s team, own int) int32 { return s.from(own, own^2) },
		"int(subgroupQuadSwapDiagonal(x > 0))":         func(s team, own int) int32 { return one(s.from(own, own^3) > 0) },
		"int(subgroupXor(x > 0))": func(s team, _ int) int32 {
			return int32(bits.OnesCount32(s.ballot(func(x int32) bool { return x > 0 })) & 1)
		},
		"int(subgroupExclusiveAnd(x != 7))":                     func(s team, own int) int32 { return one(s.ballot(func(x int32) bool { return x == 7 })<<(32-own) == 0) },
		"int(subgroupAdd(vec2(1, x)).y)":                        func(s team, _ int) int32 { return s.fold(0, 32, 0, plus) },
		"int(min(subgroupExclusiveMin(float(x)), 1e6))":         func(s team, own int) int32 { return s.fold(0, own, 1e6, func(a, b int32) int32 { return min(a, b) }) },
		"subgroupClusteredAdd(x, 2u)":                           func(s team, own int) int32 { return s.fold(own&^1, own|1+1, 0, plus) },
		"int(gl_SubgroupSize * 100u + gl_SubgroupInvocationID)": func(_ team, own int) int32 { return 3200 + int32(own) },
		"int(gl_SubgroupEqMask.x + 3u * gl_SubgroupLtMask.x + 5u * gl_SubgroupLeMask.x + 7u * gl_SubgroupGtMask.x + 11u * gl_SubgroupGeMask.x)": func(_ team, own int) int32 {
			lt, le := int32(1)<<own-1, int32(2)<<own-1
			return 1<<own + 3*lt + 5*le + 7*^le + 11*^lt
		},
	}
	for _, action := range []struct {
		name string
		none int32
		join func(a, b int32) int32
	}{
		{"Add", 0, plus}, {"Mul", 1, func(a, b int32) int32 { return a * b }},
		{"Min", math.MaxInt32, func(a, b int32) int32 { return min(a, b) }}, {"Max", math.MinInt32, func(a, b int32) int32 { return max(a, b) }},
		{"And", -1, func(a, b int32) int32 { return a & b }}, {"Or", 0, func(a, b int32) int32 { return a | b }}, {"Xor", 0, func(a, b int32) int32 { return a ^ b }},
	} {
		forms["subgroup"+action.name+"(x)"] = func(s team, _ int) int32 { return s.fold(0, 32, action.none, action.join) }
		forms["subgroupExclusive"+action.name+"(x)"] = func(s team, own int) int32 { return s.fold(0, own, action.none, action.join) }
	}
	forms["subgroupInclusiveAdd(x)"] = func(s team, own int) int32 { return s.fold(0, own+1, 0, plus) }
	forms["subgroupClusteredAdd(x, 16u)"] = func(s team, own int) int32 { return s.fold(own&^15, own|15+1, 0, plus) }
	return forms
}

// checkSubgroupForms runs a group of so many lanes, in which those with x % 5 == 0 are not active if some is set.
func checkSubgroupForms(t *testing.T, dev *compute.Device, lanes int, some bool, forms map[string]func(team, int) int32) {
	input := sequence(lanes, func(i int) int32 { return int32(scrambled(i)>>20)%41 - 20 })
	var texts []string
	for text := range forms {
		texts = append(texts, text)
	}
	slices.Sort(texts)
	for part := range slices.Chunk(texts, 8) {
		var body strings.Builder
		for i, text := range part {
			fmt.Fprintf(&body, "y[%du + i] = %s;\n", i*lanes, text)
		}
		if strings.Contains(body.String(), "odd") {
			text := body.String()
			body.Reset()
			body.WriteString("uvec4 odd = subgroupBallot((x & 1) != 0);\n" + text)
		}
		k := compile(t, dev, fmt.Sprintf(`%s layout(local_size_x = %d) in; readonly buffer X { int xs[]; }; buffer Y { int y[]; };
			void main() { uint i = gl_LocalInvocationIndex; int x = xs[i]; if (%t && abs(x) %% 5 == 0) return; %s }`, subgroupExtensions, lanes, some, &body))
		y := zeros[int32](t, dev, lanes*len(part))
		check(t, k.RunGroups(1, 1, 1, compute.Args{"X": upload(t, dev, input), "Y": y}))
		got := must(y.Download(t.Context()))
		for first := 0; first < lanes; first += 32 {
			s := team{x: input[first:min(first+32, lanes)]}
			for lane, x := range s.x {
				if !some || x%5 != 0 {
					s.lanes = append(s.lanes, lane)
				}
			}
			for i, text := range part {
				for _, own := range s.lanes {
					if have, want := got[i*lanes+first+own], forms[text](s, own); have != want {
						t.Errorf("%s in invocation %d of %d is %d, want %d", text, first+own, lanes, have, want)
						break
					}
				}
			}
		}
	}
}

// eachSmall runs a test on the CPU device, and on the others with what words hide.
func eachSmall(t *testing.T, words string, test func(t *testing.T, dev *compute.Device)) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) { test(t, backends.Lowered(t, selector, words)) })
	}
}

func TestEmulatedSubgroupFunctions(t *testing.T) {
	eachSmall(t, "subgroups", func(t *testing.T, dev *compute.Device) {
		checkSubgroupForms(t, dev, 64, false, subgroupForms())
		checkSubgroupForms(t, dev, 78, true, subgroupForms())
	})
}

func TestEmulatedSubgroupsOfOtherTypes(t *testing.T) {
	sum := func(s team, _ int) int32 { return s.fold(0, 32, 0, func(a, b int32) int32 { return a + b }) }
	eachSmall(t, "subgroups", func(t *testing.T, dev *compute.Device) {
		checkSubgroupForms(t, dev, 45, true, map[string]func(team, int) int32{
			"int(subgroupMax(double(x) + 1e10lf) - 1e10lf)": func(s team, _ int) int32 { return s.fold(0, 32, -99, func(a, b int32) int32 { return max(a, b) }) },
			"int(subgroupAdd(int64_t(x) << 31) >> 31)":      sum,
			"int(subgroupAdd(float16_t(x)))":                sum,
			"int(subgroupAdd(uint8_t(x)))":                  func(s team, own int) int32 { return sum(s, own) & 255 },
			"int(subgroupExclusiveMin(int16_t(x)))": func(s team, own int) int32 {
				return s.fold(0, own, math.MaxInt16, func(a, b int32) int32 { return min(a, b) })
			},
			"int(subgroupShuffleXor(i64vec2(1, x) << 30, 1u).y >> 30)": func(s team, own int) int32 { return s.from(own, own^1) },
		})
	})
}

// Lanes leave a loop one by one, go separate ways into a function, and return from it early.
const partingLanes = subgroupExtensions + `layout(local_size_x = 10, local_size_y = 7) in; buffer Y { uint y[]; };
	shared uint first[70];
	uint count(uint i) { if (i % 3u == 0u) return subgroupAdd(100u); return subgroupAdd(1u); }
	void main() {
		uint i = gl_LocalInvocationIndex, sum = gl_SubgroupID + 10u * gl_NumSubgroups;
		for (uint round = 0u; round < i % 5u; round++) {
			if (round == i % 4u) continue;
			sum += count(i);
		}
		if (gl_SubgroupID == 1u) {
			first[i] = sum;
			subgroupBarrier();
			sum += first[i ^ 1u];
		}
		y[gl_WorkGroupID.x * 70u + i] = sum;
	}`

func TestEmulatedSubgroupsInDivergentCode(t *testing.T) {
	sums := sequence(70, func(i int) uint32 {
		sum := uint32(i/32 + 30)
		takes := func(lane, round int) bool { return round < lane%5 && round != lane%4 }
		for round := range 4 {
			for other := i &^ 31; other < min(i|31+1, 70) && takes(i, round); other++ {
				if takes(other, round) && (other%3 == 0) == (i%3 == 0) {
					sum += 1 + 99*uint32(one(i%3 == 0))
				}
			}
		}
		return sum
	})
	want := sequence(70, func(i int) uint32 { return sums[i] + sums[i^1]*uint32(one(i/32 == 1)) })
	for _, words := range []string{"subgroups", "subgroups,group=24,shared=64"} {
		eachSmall(t, words, func(t *testing.T, dev *compute.Device) {
			k, y := compile(t, dev, partingLanes), zeros[uint32](t, dev, 3*70)
			check(t, k.RunGroups(3, 1, 1, compute.Args{"y": y}))
			holds(t, y, slices.Repeat(want, 3))
			text := k.Warnings().Error()
			if strings.Contains(text, "emulated") == dev.Info().Interprets || strings.Contains(text, "may not reach") {
				t.Errorf("the warnings are %q", text)
			}
		})
	}
}
