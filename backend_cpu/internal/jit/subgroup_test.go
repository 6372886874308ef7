package jit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// subgroupCalls returns every function of subgroups, on an x of a kind. Each gives a value that converts to it.
func subgroupCalls(k tree.Kind) (calls []string) {
	actions := "Add Mul Min Max"
	switch {
	case k == tree.Bool:
		actions = "And Or Xor"
	case k.IsInteger():
		actions += " And Or Xor"
	}
	for action := range strings.FieldsSeq(actions) {
		calls = append(calls, action+"(x)", "Inclusive"+action+"(x)", "Exclusive"+action+"(x)", "Clustered"+action+"(x,4)")
	}
	calls = append(calls, strings.Fields(`AllEqual(x) AllEqual(xs[0]) BroadcastFirst(x) Broadcast(x,5) Shuffle(x,n) ShuffleXor(x,n) ShuffleXor(x,1)
		ShuffleUp(x,n) ShuffleUp(x,2) ShuffleDown(x,n) ShuffleDown(x,16) QuadBroadcast(x,2) QuadSwapHorizontal(x) QuadSwapVertical(x) QuadSwapDiagonal(x)`)...)
	if k == tree.Uint {
		calls = append(calls, strings.Fields(`Elect() All(n>0) All(true) Any(n==3) Any(false) Ballot(n>9).x InverseBallot(uvec4(xs[1])) BallotBitExtract(uvec4(x),n)
			BallotBitCount(uvec4(x)) BallotInclusiveBitCount(uvec4(x)) BallotExclusiveBitCount(uvec4(x)) BallotFindLSB(uvec4(x)) BallotFindMSB(uvec4(x))
			Add(1u) Add(i) ClusteredAdd(x,1) ClusteredAdd(x,32) Add(uvec2(x,n)).y`)...)
	}
	return calls
}

func TestSubgroupFunctions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, k := range []tree.Kind{tree.Uint, tree.Int, tree.Float, tree.Bool, tree.Double, tree.Int64, tree.Half, tree.Uint8} {
		t.Run(k.String(), func(t *testing.T) {
			source, calls := "#version 460\n", subgroupCalls(k)
			for name := range strings.FieldsSeq("vote ballot arithmetic shuffle shuffle_relative clustered quad") {
				source += "#extension GL_KHR_shader_subgroup_" + name + " : require\n"
			}
			for name := range strings.FieldsSeq("int8 int64 float16") {
				source += "#extension GL_EXT_shader_subgroup_extended_types_" + name + " : require\n"
			}
			// The first round has all lanes but those past the end of the group, and the second only some.
			source += fmt.Sprintf(`#extension GL_EXT_shader_explicit_arithmetic_types : require
				layout(local_size_x = %d) in;
				buffer X { %s xs[]; }; buffer N { uint ns[]; }; buffer O { %[2]s os[]; };
				void main() {
					uint i = gl_LocalInvocationIndex, n = ns[i], at = %d * i; %[2]s x = xs[i];
					for (uint round = 0; round < (n %% 3 == 0 ? 1 : 2); round++) {`, invocations, k, 2*len(calls))
			for _, call := range calls {
				source += fmt.Sprintf("os[at++] = %s(subgroup%s);\n", k, call)
			}
			p := newPair(t, source+"}}")
			for _, special := range [][]float64{{0}, {math.Copysign(0, -1)}, {math.Inf(1), 0, 1}, {math.NaN()}} {
				xs, ns := make([]byte, k.Size()*invocations), make([]uint32, invocations)
				for i := range ns {
					x := eval.FromFloat(k, 30*r.NormFloat64())
					if ns[i] = r.Uint32N(36); i >= 64 || r.IntN(12) == 0 {
						x, ns[i] = eval.FromFloat(k, special[r.IntN(len(special))]), -r.Uint32N(4)
					}
					eval.Store(xs[i*k.Size():], k.Size(), x)
				}
				p.compare(t, map[string]vm.Binding{"X": {Data: xs}, "N": {Data: bytesOf(ns)}, "O": {Data: make([]byte, 2*len(calls)*len(xs))}}, k)
			}
		})
	}
}
