package tune

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/shaders/internal/arith"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The cost model of JoinRounds.
const (
	mostJoined   = 16      // rounds
	mostUnknown  = 8       // the same, if the loop may be short
	joinedNodes  = 1 << 11 // in all of those
	driversNodes = 1 << 9  // drivers write out a loop of mostJoined rounds and so many nodes by themselves
	cachedNodes  = 1 << 12 // about as many as a GPU's instruction cache holds
	addedNodes   = 1 << 13 // to a module
	longestStep  = 1 << 22
)

// JoinRounds unrolls in part each short innermost loop that loads from memory. A driver starts a
// round's loads only when the round before has ended, and now has several under way at once:
//
//	for (uint i = a; i < n; i++) body(i);
//
// becomes
//
//	uint i = a;
//	for (; i < n && n - i > 3u; i += 4u) { body(i); body(i + 1u); body(i + 2u); body(i + 3u); }
//	for (; i < n; i++) body(i);
//
// Of a loop of known length over shared memory a driver does that by itself, except from WGSL.
// JoinRounds wants a flattened module. The bounds on indices are lost, so the guards must be there already.
func JoinRounds(m *tree.Module, wgsl bool) {
	room, hazard, arrays := addedNodes, pass.Hazards(m), rowsOf(m)
	tree.EachStmt(m, func(block *tree.Block) {
		for i, s := range block.List {
			loop, ok := s.(*tree.Loop)
			if !ok {
				continue
			}
			step := strideOf(loop)
			if step == 0 || !isShortOfLoads(loop, hazard) {
				continue
			}
			rounds, size, count := pass.Rounds(loop), pass.Nodes(loop.Body), mostUnknown
			if rounds > 0 {
				count = min(rounds, mostJoined)
			}
			for count*size > min(joinedNodes, room) {
				count /= 2
			}
			long := rounds > mostJoined && (wgsl || tree.Any(loop.Body, readsMemory))
			if count < 2 || rounds > 0 && !long && (rounds > mostJoined || rounds*size <= driversNodes) {
				continue
			}
			j := join{loop: loop, counter: loop.Init[0].(*tree.Decl), count: count, step: step, rounds: rounds}
			if wgsl && j.isAligned() && count == mostJoined && rounds > count {
				j.rows = arrays
			}
			joined, placed := j.joined()
			if placed && rounds*size > cachedNodes && !tree.Any(loop.Body, readsMemory) {
				test := joined.(*tree.Loop).Cond.(*tree.Binary)
				test.Y = tree.NewBinary(tree.Add, test.Y, tree.NewConvert(test.Y.Type().Kind, arith.Zero(m))) // or the driver would write out all the rounds
			}
			block.List[i], room = joined, room-count*size
		}
	})
	arrays.declare(m)
}

// strideOf returns by how much a loop's counter rises towards a bound that does not change, or 0 if it is no such loop.
func strideOf(loop *tree.Loop) int {
	counter, step := pass.Counter(loop)
	if counter == nil || counter.Var.Type.Kind.Size() != 4 || loop.Rolled {
		return 0
	}
	test := loop.Cond.(*tree.Binary)
	sum, adds := step.(*tree.Binary)
	if !adds || test.Op != tree.Lt || sum.Op != tree.Add || tree.Root(sum.X) != counter.Var || pass.Stores(loop.Body, counter.Var) {
		return 0
	}
	stride, constant := sum.Y.(*tree.Const)
	changes := tree.Any(test.Y, func(e tree.Expr) bool {
		ref, ok := e.(*tree.Ref)
		return pass.Fetches(e) || ok && (ref.Var == counter.Var || ref.Var.Space == tree.Private || pass.Stores(loop.Body, ref.Var))
	})
	if !constant || stride.Bits[0] > longestStep || changes {
		return 0
	}
	return int(stride.Bits[0])
}

// isShortOfLoads reports whether a loop's body runs straight through, and reads memory that it need not wait for.
func isShortOfLoads(loop *tree.Loop, hazard func(tree.Expr) bool) bool {
	body := loop.Body
	if tree.Has[*tree.Loop](body) || pass.Breaks(body) || pass.Continues(body) || tree.Has[*tree.Return](body) {
		return false
	}
	waits := tree.Any(body, func(e tree.Expr) bool {
		b, builtin := e.(*tree.Builtin)
		_, calls := e.(*tree.Call)
		return calls && hazard(e) || builtin && (b.IsBarrier() || b.IsFence() || b.IsSubgroup() || b.Fn.Class() == tree.ClassTarget)
	})
	stores := pass.Changes(body, func(v *tree.Var) bool { return v.Space == tree.Storage }) // which later loads would wait for
	return !waits && !stores && tree.Any(body, func(ref *tree.Ref) bool { return pass.Fetches(ref) })
}

// A join is a loop of which count rounds are to become one. Its rounds are 0 if they are unknown.
type join struct {
	loop                *tree.Loop
	counter             *tree.Decl
	count, step, rounds int
	rows                *rows // nil if shared arrays are to stay as they are
}

func (j *join) isEven() bool { return j.rounds > 0 && j.rounds%j.count == 0 }

// isAligned reports whether each joined round starts at a multiple of a power of two, and stays below the next.
func (j *join) isAligned() bool {
	start, constant := j.counter.Init.(*tree.Const)
	return j.isEven() && constant && start.Bits[0] == 0 && bits.OnesCount(uint(j.count*j.step)) == 1 && j.rounds*j.step <= longestStep
}

// joined returns what stands for the loop. Unless the rounds come out even, the loop itself does the last few.
// Placed says that every index into shared memory has its place in the rows.
func (j *join) joined() (_ tree.Stmt, placed bool) {
	clone := func(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }
	loop, v, span := j.loop, j.counter.Var, j.count*j.step
	number := func(n int) tree.Expr { return tree.NewScalar(v.Type.Kind, uint64(uint32(n))) }
	main := &tree.Loop{At: loop.At, Kind: loop.Kind, Cond: clone(loop.Cond), Body: tree.NewBlock()}
	main.Post = &tree.Assign{Node: tree.Node{T: v.Type}, Op: tree.Add, X: tree.NewRef(v), Y: number(span)}
	first := tree.Expr(tree.NewRef(v))
	if j.isAligned() { // this changes nothing, but a driver that sees it can load whole vectors
		first = tree.NewBinary(tree.BitAnd, first, number((1<<bits.Len(uint(j.rounds*j.step-1))-1)&^(span-1)))
	}
	placed = j.rows != nil
	for round := range j.count {
		own := &tree.Var{Name: v.Name, Type: v.Type, At: v.At}
		body := (&tree.Cloner{Vars: map[*tree.Var]*tree.Var{v: own}}).Block(loop.Body)
		main.Body.List = append(main.Body.List, tree.NewBlock(&tree.Decl{Var: own, Init: tree.NewBinary(tree.Add, clone(first), number(round*j.step))}, body))
		if j.rows != nil {
			turn := tree.NewBinary(tree.Div, tree.NewConvert(tree.Uint, clone(first)), tree.NewUint(span))
			placed = j.rows.place(body, own, round*j.step, span, j.rounds/j.count, turn) && placed
		}
	}
	if j.isEven() {
		main.Init = loop.Init
		return main, placed
	}
	test := loop.Cond.(*tree.Binary)
	left := tree.NewBinary(tree.Sub, tree.NewConvert(tree.Uint, clone(test.Y)), tree.NewConvert(tree.Uint, clone(test.X)))
	main.Cond = tree.NewBinary(tree.And, main.Cond, tree.NewBinary(tree.Gt, left, tree.NewUint(span-j.step)))
	loop.Init = nil
	return tree.NewBlock(j.counter, main, loop), false
}
