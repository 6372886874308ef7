package vm

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// collective computes d from a and b, for the active lanes of one subgroup.
type collective func(d, a, b *row, lanes []lane)

// subgroup compiles a function of GL_KHR_shader_subgroup.
func (c *compiler) subgroup(e *tree.Builtin) []reg {
	args := append(c.operands(e.Args), []reg{0}, []reg{0})
	a, b := args[0], args[1][0]
	zero := c.constant(0)
	switch e.Fn {
	case tree.FnSubgroupElect:
		return c.collect([]reg{zero}, b, func(d, _, _ *row, lanes []lane) {
			broadcast(d, 0, lanes)
			d[lanes[0]] = 1
		})
	case tree.FnSubgroupAll:
		return c.collect(a, b, scan(e.Fn, tree.ActAnd, tree.Bool))
	case tree.FnSubgroupAny:
		return c.collect(a, b, scan(e.Fn, tree.ActOr, tree.Bool))
	case tree.FnSubgroupAllEqual:
		first := c.collect(a, b, shuffle(e.Fn))
		same := c.expand(tree.NewBinary(tree.Eq, e.Args[0], e.Args[0]), [][]reg{a, first})
		return c.collect(same, b, scan(e.Fn, tree.ActAnd, tree.Bool))
	case tree.FnSubgroupBallot:
		return append(c.collect(a, b, ballot), zero, zero, zero)
	}
	if f := ballotQuery(e.Fn); f != nil {
		return c.collect(a[:1], b, func(d, a, b *row, lanes []lane) {
			for _, l := range lanes {
				d[l] = uint64(uint32(f(uint32(a[l]), uint32(l%SubgroupSize), uint32(b[l]))))
			}
		})
	}
	if f := shuffle(e.Fn); f != nil {
		return c.collect(a, b, f)
	}
	return c.collect(a, b, scan(e.Fn, e.Fn.Action(), e.T.Kind))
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

func ballotQuery(fn tree.Function) func(votes, own, index uint32) int {
	switch fn {
	case tree.FnSubgroupInverseBallot:
		return func(votes, own, _ uint32) int { return int(votes >> own & 1) }
	case tree.FnSubgroupBallotBitExtract:
		return func(votes, _, index uint32) int { return int(votes >> index & 1) }
	case tree.FnSubgroupBallotBitCount:
		return func(votes, _, _ uint32) int { return bits.OnesCount32(votes) }
	case tree.FnSubgroupBallotInclusiveBitCount:
		return func(votes, own, _ uint32) int { return bits.OnesCount32(votes & (2<<own - 1)) }
	case tree.FnSubgroupBallotExclusiveBitCount:
		return func(votes, own, _ uint32) int { return bits.OnesCount32(votes & (1<<own - 1)) }
	case tree.FnSubgroupBallotFindLSB:
		return func(votes, _, _ uint32) int { return bits.Len32(votes&-votes) - 1 }
	case tree.FnSubgroupBallotFindMSB:
		return func(votes, _, _ uint32) int { return bits.Len32(votes) - 1 }
	}
	return nil
}

// sources gives, for each function that moves values, the lane that is read.
var sources = map[tree.Function]func(own, first, arg uint64) uint64{
	tree.FnSubgroupAllEqual:           func(_, first, _ uint64) uint64 { return first },
	tree.FnSubgroupBroadcastFirst:     func(_, first, _ uint64) uint64 { return first },
	tree.FnSubgroupBroadcast:          func(_, _, arg uint64) uint64 { return arg },
	tree.FnSubgroupShuffle:            func(_, _, arg uint64) uint64 { return arg },
	tree.FnSubgroupShuffleXor:         func(own, _, arg uint64) uint64 { return own ^ arg },
	tree.FnSubgroupShuffleUp:          func(own, _, arg uint64) uint64 { return own - arg },
	tree.FnSubgroupShuffleDown:        func(own, _, arg uint64) uint64 { return own + arg },
	tree.FnSubgroupQuadBroadcast:      func(own, _, arg uint64) uint64 { return own&^3 | arg&3 },
	tree.FnSubgroupQuadSwapHorizontal: func(own, _, _ uint64) uint64 { return own ^ 1 },
	tree.FnSubgroupQuadSwapVertical:   func(own, _, _ uint64) uint64 { return own ^ 2 },
	tree.FnSubgroupQuadSwapDiagonal:   func(own, _, _ uint64) uint64 { return own ^ 3 },
}

// shuffle returns nil if the function moves no values. A lane whose source is not
// active, which GLSL leaves undefined, keeps its own value.
func shuffle(fn tree.Function) collective {
	source := sources[fn]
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

// scan returns a reduction or scan, as the traits of fn say.
func scan(fn tree.Function, action tree.Action, k tree.Kind) collective {
	inclusive := fn.Has(tree.Inclusive)
	join, identity := eval.Step{Name: eval.StepOf(action), Kind: k, Result: k}.Func(), eval.Identity(action, k)
	return func(d, a, b *row, lanes []lane) {
		size := lane(SubgroupSize)
		if fn.Has(tree.Clustered) {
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
			if !inclusive && !fn.Has(tree.Exclusive) {
				broadcast(d, total, lanes)
			}
		})
	}
}
