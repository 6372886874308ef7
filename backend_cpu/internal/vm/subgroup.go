package vm

import (
	"math"
	"math/bits"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// collective computes d from a and b, for the active lanes of one subgroup.
type collective func(d, a, b *row, lanes []lane)

// subgroup compiles a function of GL_KHR_shader_subgroup.
func (c *compiler) subgroup(e *tree.Builtin) []reg {
	name := strings.TrimPrefix(e.Name, "subgroup")
	args := append(c.operands(e.Args), []reg{0}, []reg{0})
	a, b := args[0], args[1][0]
	zero := c.constant(0)
	switch name {
	case "Elect":
		return c.collect([]reg{zero}, b, func(d, _, _ *row, lanes []lane) {
			broadcast(d, 0, lanes)
			d[lanes[0]] = 1
		})
	case "All":
		name = "And"
	case "Any":
		name = "Or"
	case "AllEqual":
		first := c.collect(a, b, shuffle(name))
		same := c.expand(tree.NewBinary(tree.Eq, e.Args[0], e.Args[0]), [][]reg{a, first})
		return c.collect(same, b, c.scan("And", tree.Bool))
	case "Ballot":
		return append(c.collect(a, b, ballot), zero, zero, zero)
	}
	if f := ballotQuery(name); f != nil {
		return c.collect(a[:1], b, func(d, a, b *row, lanes []lane) {
			for _, l := range lanes {
				d[l] = uint64(uint32(f(uint32(a[l]), uint32(l%SubgroupSize), uint32(b[l]))))
			}
		})
	}
	if f := shuffle(name); f != nil {
		return c.collect(a, b, f)
	}
	return c.collect(a, b, c.scan(name, e.T.Kind))
}

// collect applies f to each component of a.
func (c *compiler) collect(a []reg, b reg, f collective) []reg {
	result := c.temporaries(len(a))
	c.emit(func(w *wave) {
		eachCluster(w.active, SubgroupSize, func(lanes []lane) {
			for i := range result {
				f(w.row(result[i]), w.row(a[i]), w.row(b), lanes)
			}
		})
	})
	return result
}

// eachCluster calls f with the lanes in each aligned run of so many.
func eachCluster(lanes []lane, size lane, f func([]lane)) {
	for len(lanes) > 0 {
		n := 1
		for n < len(lanes) && lanes[n]/size == lanes[0]/size {
			n++
		}
		f(lanes[:n])
		lanes = lanes[n:]
	}
}

func ballot(d, a, _ *row, lanes []lane) {
	var votes uint64
	for _, l := range lanes {
		votes |= a[l] << (l % SubgroupSize)
	}
	broadcast(d, votes, lanes)
}

func ballotQuery(name string) func(votes, own, index uint32) int {
	switch name {
	case "InverseBallot":
		return func(votes, own, _ uint32) int { return int(votes >> own & 1) }
	case "BallotBitExtract":
		return func(votes, _, index uint32) int { return int(votes >> index & 1) }
	case "BallotBitCount":
		return func(votes, _, _ uint32) int { return bits.OnesCount32(votes) }
	case "BallotInclusiveBitCount":
		return func(votes, own, _ uint32) int { return bits.OnesCount32(votes & (2<<own - 1)) }
	case "BallotExclusiveBitCount":
		return func(votes, own, _ uint32) int { return bits.OnesCount32(votes & (1<<own - 1)) }
	case "BallotFindLSB":
		return func(votes, _, _ uint32) int { return bits.Len32(votes&-votes) - 1 }
	case "BallotFindMSB":
		return func(votes, _, _ uint32) int { return bits.Len32(votes) - 1 }
	}
	return nil
}

// sources gives, for each function that moves values, the lane that is read.
var sources = map[string]func(own, first, arg uint64) uint64{
	"AllEqual":           func(_, first, _ uint64) uint64 { return first },
	"BroadcastFirst":     func(_, first, _ uint64) uint64 { return first },
	"Broadcast":          func(_, _, arg uint64) uint64 { return arg },
	"Shuffle":            func(_, _, arg uint64) uint64 { return arg },
	"ShuffleXor":         func(own, _, arg uint64) uint64 { return own ^ arg },
	"ShuffleUp":          func(own, _, arg uint64) uint64 { return own - arg },
	"ShuffleDown":        func(own, _, arg uint64) uint64 { return own + arg },
	"QuadBroadcast":      func(own, _, arg uint64) uint64 { return own&^3 | arg&3 },
	"QuadSwapHorizontal": func(own, _, _ uint64) uint64 { return own ^ 1 },
	"QuadSwapVertical":   func(own, _, _ uint64) uint64 { return own ^ 2 },
	"QuadSwapDiagonal":   func(own, _, _ uint64) uint64 { return own ^ 3 },
}

// shuffle returns nil if the function moves no values. A lane whose source is not
// active, which GLSL leaves undefined, keeps its own value.
func shuffle(name string) collective {
	source := sources[name]
	if source == nil {
		return nil
	}
	return func(d, a, b *row, lanes []lane) {
		var active uint64
		for _, l := range lanes {
			active |= 1 << (l % SubgroupSize)
		}
		for _, l := range lanes {
			from := source(uint64(l%SubgroupSize), uint64(lanes[0]%SubgroupSize), b[l])
			if d[l] = a[l]; active>>from&1 != 0 {
				d[l] = a[l-l%SubgroupSize+lane(from)]
			}
		}
	}
}

// scan returns a reduction or scan, such as "Add" or "ExclusiveMin".
func (c *compiler) scan(name string, k tree.Kind) collective {
	operation, inclusive := strings.CutPrefix(name, "Inclusive")
	operation, exclusive := strings.CutPrefix(operation, "Exclusive")
	operation, clustered := strings.CutPrefix(operation, "Clustered")
	join, identity := c.monoid(operation, k)
	return func(d, a, b *row, lanes []lane) {
		size := lane(SubgroupSize)
		if clustered {
			size = lane(min(max(b[lanes[0]], 1), SubgroupSize))
		}
		eachCluster(lanes, size, func(lanes []lane) {
			total := identity
			for i, l := range lanes {
				if d[l] = total; i == 0 {
					total = a[l]
				} else {
					total = join(total, a[l], 0)
				}
				if inclusive {
					d[l] = total
				}
			}
			if !inclusive && !exclusive {
				broadcast(d, total, lanes)
			}
		})
	}
}

func (c *compiler) monoid(operation string, k tree.Kind) (join eval.Func, identity uint64) {
	step := updateSteps[operation]
	switch operation {
	case "Add", "Or", "Xor":
	case "Mul":
		step, identity = "*", eval.FromFloat(k, 1)
	case "Min":
		identity = eval.FromFloat(k, math.Inf(1))
	case "Max":
		identity = eval.FromFloat(k, math.Inf(-1))
	case "And":
		if identity = math.MaxUint64 >> (64 - 8*k.Size()); k == tree.Bool {
			identity = 1
		}
	default:
		c.refuse("the CPU device has no subgroup operation %s; choose another device", operation)
	}
	return eval.Step{Name: step, Kind: k, Result: k}.Func(), identity
}
