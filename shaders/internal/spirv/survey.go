package spirv

import (
	"github.com/tandem-gpu/tandem/shaders/internal/coopmat"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// Lacks returns the features that m must be written without: those that the device has not,
// and the types that it has, but not for all that m does with them.
func Lacks(m *tree.Module, has vulkan.Features) tree.Features {
	lacks := ^has.Native()
	if len(m.Uses) == 0 {
		return lacks
	}
	native := !lacks.Has(tree.FeatureSubgroups)
	tree.Each(m, func(e tree.Expr) {
		switch e := e.(type) {
		case *tree.Builtin:
			if len(e.Args) == 0 {
				break
			}
			k := e.Args[0].Type().Kind
			if e.IsAtomic() && k == tree.Half || native && e.IsSubgroup() && isExtended(k) && !has.Has(vulkan.ShaderSubgroupExtendedTypes) {
				lacks |= k.Feature()
			}
		case *tree.Convert: // the library's to_integer goes by way of a double
			if e.T.Kind.Feature() == tree.FeatureInt64 && e.X.Type().Kind.IsFloat() && !has.Has(vulkan.ShaderFloat64) {
				lacks |= tree.FeatureInt64
			}
		}
	})
	return lacks
}

// isExtended reports whether subgroups take a kind only with shaderSubgroupExtendedTypes.
func isExtended(k tree.Kind) bool { return k.Feature() != 0 && k != tree.Double }

// survey is what must be known of the whole module before its variables are declared.
type survey struct {
	forms   map[*tree.Var]form // as far as atomics decide them
	indexed map[*tree.Var]bool // the uniform blocks with an index that varies
	// fenced says that something orders accesses to buffers or images, so invocations may pass data there.
	fenced bool
	// fencedWide says that this is not only within subgroups.
	fencedWide bool
	// matrices says that there are cooperative ones, and so the memory model is Vulkan's.
	matrices bool
}

func surveyOf(m *tree.Module, has vulkan.Features) survey {
	s := survey{forms: map[*tree.Var]form{}, indexed: map[*tree.Var]bool{}, matrices: coopmat.Use(m) >= 0}
	tree.Each(m, func(e tree.Expr) {
		switch e := e.(type) {
		case *tree.Index:
			if v := tree.Root(e); v != nil && v.Space.IsBlock() && !pass.IsConst(e.I) {
				s.indexed[v] = true
			}
		case *tree.Builtin:
			if e.IsAtomic() {
				s.atomic(e, has)
			} else if isSync(e) && syncOf(e).memory&storageMemory != 0 {
				s.fenced, s.fencedWide = true, s.fencedWide || syncOf(e).scope != scopeSubgroup
			}
		}
	})
	return s
}

// atomic has a variable keep its floats as bits, if the device has no such atomic function on floats.
func (s *survey) atomic(e *tree.Builtin, has vulkan.Features) {
	if orderOf(e) != 0 {
		s.fenced, s.fencedWide = true, true
	}
	v, k, action := tree.Root(e.Args[0]), e.Args[0].Type().Kind, e.Fn.Action()
	if !k.IsFloat() || has.Has(floatAtomics(v.Space, k)) && action != tree.ActMin && action != tree.ActMax {
		return
	}
	f := s.forms[v]
	f.bits = f.bits.with(k)
	for part := e.Args[0]; part != nil; part = tree.Parent(part) {
		f.loose = f.loose || part.Type().Class == tree.Matrix // there are no matrices of integers
	}
	s.forms[v] = f
}

// floatAtomics returns the feature that atomics on floats of a kind need in a space.
func floatAtomics(space tree.Space, k tree.Kind) vulkan.Features {
	switch {
	case space == tree.Handle:
		return vulkan.ShaderImageFloat32AtomicAdd
	case space == tree.Shared && k == tree.Double:
		return vulkan.ShaderSharedFloat64AtomicAdd
	case space == tree.Shared:
		return vulkan.ShaderSharedFloat32AtomicAdd
	case k == tree.Double:
		return vulkan.ShaderBufferFloat64AtomicAdd
	}
	return vulkan.ShaderBufferFloat32AtomicAdd
}

// isHarmless reports whether e can be evaluated though its value is not wanted, and what
// guards it does not hold. With inline, its indices are no obstacle: see writer.index.
func (w *writer) isHarmless(e tree.Code, inline bool) bool {
	return !tree.Any(e, func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Index:
			return !inline && mayStray(e)
		case *tree.Binary:
			return inline && (e.Op == tree.Div || e.Op == tree.Rem) && e.T.Kind.IsInteger() && !pass.IsConst(e.Y)
		case *tree.Builtin:
			return !e.IsPure() && !e.IsTexture() && e.Fn.Class() != tree.ClassImageQuery && e.Fn != tree.FnImageLoad
		case *tree.Call:
			safe, known := w.safe[e.Func]
			if !known {
				safe = !tree.Has[*tree.Loop](e.Func.Body) && w.isHarmless(e.Func.Body, false)
				w.safe[e.Func] = safe
			}
			return !safe
		}
		return false
	})
}

// mayStray reports whether an index can be out of range, for all that its own form shows.
func mayStray(e *tree.Index) bool {
	c, ok := e.I.(*tree.Const)
	return !ok || c.Bits[0] >= uint64(max(e.X.Type().Items(), 1))
}
