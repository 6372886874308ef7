package wgsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file does without compare-and-swap. A float is then added, or its extreme kept, by
// exchanges: an invocation that takes another's value out carries it until it is back in.
// The word is right once all have finished, but meanwhile it may hold only a part. So no
// call can give the earlier value, and no other kind of atomic may see the word. A lock
// would do better, but hangs on a GPU that runs the waiting invocations first.

// byExchange returns the statements that add to, or keep the extreme of, the float at pointer.
func (w *writer) byExchange(op tree.Action, pointer string) []string {
	if op == tree.ActAdd {
		return []string{
			"var #carried = bitcast<u32>(#value);",
			"while #carried != 0u {",
			indent + "let #sum = bitcast<f32>(atomicExchange(" + pointer + ", 0u)) + bitcast<f32>(#carried);",
			indent + "#carried = atomicExchange(" + pointer + ", bitcast<u32>(#sum));",
			"}",
			"return 0.0;",
		}
	}
	// The rank orders floats by their bits, as Metal's comparisons know no NaN.
	flips := "0x80000000u, 0xffffffffu"
	if op == tree.ActMin {
		flips = "0x7fffffffu, 0u"
	}
	rank := w.helper("rank_for_"+lowerFirst(op.String()), "(#bits: u32) -> u32",
		"return select(#bits ^ select("+flips+", #bits >= 0x80000000u), 0u, (#bits & 0x7fffffffu) > 0x7f800000u);")
	return []string{
		"var #carried = bitcast<u32>(#value);",
		"var #below = atomicLoad(" + pointer + ");",
		"while " + rank + "(#carried) > " + rank + "(#below) {",
		indent + "#below = #carried;",
		indent + "#carried = atomicExchange(" + pointer + ", #carried);",
		"}",
		"return 0.0;",
	}
}

func needsCompareExchange(e *tree.Builtin) bool {
	op := e.Fn.Action()
	return op == tree.ActCompSwap || e.T.Kind == tree.Float && (op == tree.ActAdd || op == tree.ActMin || op == tree.ActMax)
}

// checkExchanges refuses the atomics that byExchange cannot stand in for.
func (w *writer) checkExchanges() {
	var all []*tree.Builtin
	unused := map[tree.Expr]bool{}
	tree.EachStmt(w.m, func(s tree.Stmt) {
		list := []tree.Stmt{s}
		if loop, ok := s.(*tree.Loop); ok {
			list = pass.Unchain(loop.Post)
		}
		for _, s := range list {
			if eval, ok := s.(*tree.Eval); ok {
				unused[eval.X] = true
			}
		}
	})
	tree.Each(w.m, func(b *tree.Builtin) {
		if b.IsAtomic() {
			all = append(all, b)
		}
	})
	const lack = "native WebGPU has no compare-and-swap on Metal and Direct3D 12, "
	for _, e := range all {
		meets := func(other *tree.Builtin) bool {
			return other.Fn.Action() != e.Fn.Action() && mayOverlap(e.Args[0], other.Args[0])
		}
		switch {
		case !needsCompareExchange(e):
		case e.Fn.Action() == tree.ActCompSwap:
			w.report.Errorf(e.At, lack+"and this call needs it; use another atomic function or type, or a Vulkan or OpenGL device")
		case !unused[e]:
			w.report.Errorf(e.At, lack+"so %s of a float gives no result; read the float after a barrier, or use an integer", e.Fn)
		case slices.ContainsFunc(all, meets):
			w.report.Errorf(e.At, lack+"so %s of a float cannot share its memory with %s; give each a variable of its own",
				e.Fn, all[slices.IndexFunc(all, meets)].Fn)
		}
	}
}

// mayOverlap reports whether two paths to scalars, or two images, may be the same.
func mayOverlap(a, b tree.Expr) bool {
	for ; tree.Parent(a) != nil && tree.Parent(b) != nil; a, b = tree.Parent(a), tree.Parent(b) {
		if i, j := knownPart(a), knownPart(b); i >= 0 && j >= 0 && i != j {
			return false
		}
	}
	return tree.Parent(a) == tree.Parent(b) && tree.Root(a) == tree.Root(b)
}

// knownPart returns which field or item e selects, or -1 if that varies.
func knownPart(e tree.Expr) int {
	switch e := e.(type) {
	case *tree.Member:
		return e.Field
	case *tree.Swizzle:
		return e.Lanes[0]
	case *tree.Index:
		if c, ok := e.I.(*tree.Const); ok {
			return int(c.Bits[0])
		}
	}
	return -1
}
