package barrier

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// BallotBytes is the shared memory that a vote takes, as WebGPU counts it.
const BallotBytes = 16

// sharedStep divides the limits that devices have on shared memory.
const sharedStep = 16 << 10

// addVote defines the function that asks all invocations, if any code calls it. It
// reports whether that took more shared memory.
func (r *rewriter) addVote() bool {
	if r.vote == nil {
		return false
	}
	says, some := newVar("says", boolType), newVar("some", boolType)
	says.Space, r.vote.Params = tree.Param, []*tree.Var{says}
	lender := sharedAtLimit(r.m)
	ballot := lender
	if lender == nil {
		ballot = newVar("ballot", boolType)
		ballot.Space, ballot.Init, r.m.Globals = tree.Shared, tree.NewBool(false), append(r.m.Globals, ballot)
	}
	t, barrier := firstItem(ballot).Type(), tree.FnWorkgroupBarrier
	load := func(into *tree.Var) []tree.Stmt {
		return []tree.Stmt{&tree.Decl{Var: into, Init: tree.NewBuiltin(tree.FnWorkgroupUniformLoad, t, firstItem(ballot))}}
	}
	if !r.WGSL {
		barrier, load = tree.FnBarrier, func(into *tree.Var) []tree.Stmt {
			return []tree.Stmt{wait(tree.FnBarrier, 0), &tree.Decl{Var: into, Init: firstItem(ballot)}, wait(tree.FnBarrier, 0)}
		}
	}
	cast := func(vote tree.Expr) []tree.Stmt {
		return []tree.Stmt{tree.NewIf(tree.NewRef(says), tree.NewStore(firstItem(ballot), vote))}
	}
	list := slices.Concat(cast(tree.NewBool(true)), load(some), cast(tree.NewBool(false)))
	if lender != nil {
		kept, seen, yes := newVar("kept", t), newVar("seen", t), tree.NewZero(t)
		yes.Bits[0] = pass.One(t.Kind).Bits[0]
		list = append(load(kept), tree.NewStore(firstItem(ballot), tree.NewZero(t)), wait(barrier, 0))
		list = append(slices.Concat(list, cast(yes), load(seen)),
			&tree.Decl{Var: some, Init: tree.NewBinary(tree.Eq, tree.NewRef(seen), yes)}, tree.NewStore(firstItem(ballot), tree.NewRef(kept)))
	}
	r.vote.Body = tree.NewBlock(append(list, wait(barrier, 0), &tree.Return{X: tree.NewRef(some)})...)
	r.m.Funcs = slices.Insert(r.m.Funcs, 0, r.vote)
	return lender == nil
}

// sharedAtLimit returns a variable that can lend its first bytes for the time of a vote, if
// the shader's shared memory may be all that a device has.
func sharedAtLimit(m *tree.Module) *tree.Var {
	used, atomic := map[*tree.Var]bool{}, map[*tree.Var]bool{}
	tree.Each(m, func(ref *tree.Ref) { used[ref.Var] = true })
	tree.Each(m, func(b *tree.Builtin) {
		if b.IsAtomic() {
			atomic[tree.Root(b.Args[0])] = true
		}
	})
	var lender *tree.Var
	size := 0
	for _, v := range m.Globals {
		if v.Space == tree.Shared && used[v] {
			l := layout.Of(v.Type, tree.Std430, false)
			mayBePacked := pass.Holds(l, func(l *layout.Type) bool { return l.IsNumeric() && l.Kind.Size() != 4 }) // into words, which are then atomic
			if size += layout.RoundUp(l.Size, BallotBytes); !atomic[v] && !mayBePacked {
				lender = v
			}
		}
	}
	if size%sharedStep != 0 {
		return nil
	}
	return lender
}

// firstItem returns the first scalar or vector in v. WGSL has no pointer to a component.
func firstItem(v *tree.Var) tree.Expr {
	var e tree.Expr = tree.NewRef(v)
	for e.Type().Class > tree.Vector {
		if e.Type().Class == tree.Struct {
			e = tree.NewMember(e, 0)
		} else {
			e = tree.NewIndex(e, tree.NewInt(0))
		}
	}
	return e
}
