package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// usage is what a lowered module mentions. Nothing else is declared.
type usage struct {
	vars       map[*tree.Var]bool
	order      []*tree.Var // those of vars that are no constants, by first use
	builtins   map[string]bool
	types      map[*tree.Type]bool
	structs    []*tree.Type // each after those it contains
	extensions []string
}

func survey(m *tree.Module) usage {
	u := usage{vars: map[*tree.Var]bool{}, builtins: map[string]bool{}, types: map[*tree.Type]bool{}}
	tree.Each(m, u.expr)
	for _, fn := range m.Funcs {
		u.add(fn.Result)
		for _, p := range fn.Params {
			u.add(p.Type)
		}
		tree.EachStmt(fn.Body, func(decl *tree.Decl) {
			if decl.Var.Space != tree.Constant {
				u.add(decl.Var.Type)
			}
		})
	}
	return u
}

func (u *usage) expr(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Const:
		if e.Var != nil && e.Var.Type.Equal(e.T) {
			u.vars[e.Var] = true
		}
	case *tree.Ref:
		if !u.vars[e.Var] {
			u.vars[e.Var], u.order = true, append(u.order, e.Var)
			u.variable(e.Var)
		}
		return
	case *tree.Builtin:
		u.builtins[e.Fn.String()] = true
		u.builtin(e)
	}
	u.add(e.Type())
}

func (u *usage) variable(v *tree.Var) {
	switch {
	case v.Space.IsBlock():
		for _, f := range v.Type.Base().Fields {
			u.add(f.Type)
		}
	case v.Input.IsMask():
		u.need(subgroupExtension + "ballot")
	case v.Input.IsSubgroup():
		u.need(subgroupExtension + "basic")
	default:
		u.add(v.Type)
	}
}

func (u *usage) add(t *tree.Type) {
	if t = t.Base(); u.types[t] {
		return
	}
	u.types[t] = true
	for _, f := range t.Fields {
		u.add(f.Type)
	}
	// Vendors offer the small types under different names, and "enable" passes over a missing one.
	switch {
	case t.Class == tree.Struct:
		u.structs = append(u.structs, t)
	case t.Kind == tree.Int64, t.Kind == tree.Uint64:
		u.need("GL_ARB_gpu_shader_int64")
	case t.Kind == tree.Half:
		u.need("GL_NV_gpu_shader5", "GL_AMD_gpu_shader_half_float", "GL_EXT_shader_explicit_arithmetic_types_float16")
	case t.Kind.Size() == 2:
		u.need("GL_NV_gpu_shader5", "GL_AMD_gpu_shader_int16", "GL_EXT_shader_explicit_arithmetic_types_int16")
	case t.Kind.Size() == 1:
		u.need("GL_NV_gpu_shader5", "GL_EXT_shader_explicit_arithmetic_types_int8")
	}
}

func (u *usage) need(extensions ...string) {
	for _, name := range extensions {
		if !slices.Contains(u.extensions, name) {
			u.extensions = append(u.extensions, name)
		}
	}
}

func (u *usage) builtin(e *tree.Builtin) {
	switch {
	case e.IsSubgroup():
		u.need(subgroupExtension+"basic", subgroupExtension+subgroupFamily(e.Fn))
	case e.Fn == tree.FnTextureSamples, e.Fn == tree.FnImageSamples:
		u.need("GL_ARB_shader_texture_image_samples")
	case e.IsAtomic():
		if name := atomicExtension(e); name != "" {
			u.need(name)
		}
	}
}

// atomicExtension names the extension that an atomic function needs, if any.
func atomicExtension(e *tree.Builtin) string {
	switch k := e.Args[0].Type().Kind; {
	case k.IsFloat() && (e.Fn.Action() == tree.ActMin || e.Fn.Action() == tree.ActMax):
		if k == tree.Float && !e.IsImage() {
			return "GL_INTEL_shader_atomic_float_minmax"
		}
		return "GL_EXT_shader_atomic_float2"
	case k == tree.Double:
		return "GL_NV_shader_atomic_float64"
	case k == tree.Float:
		return "GL_NV_shader_atomic_float"
	case k.Size() == 8:
		return "GL_NV_shader_atomic_int64"
	}
	return ""
}

// CheckAtomics reports the atomic functions that a driver with these extensions
// lacks. OpenGL divides them more finely than the features do.
func CheckAtomics(m *tree.Module, extensions []string, report *diag.Reporter) {
	tree.Each(m, func(b *tree.Builtin) {
		if b.IsAtomic() {
			if name := atomicExtension(b); name != "" && !slices.Contains(extensions, name) {
				report.Errorf(b.At, "this device has no %s on %s, which needs %s; keep the bits in an integer and use atomicCompSwap", b.Fn, b.Args[0].Type().Kind, name)
			}
		}
	})
}

const subgroupExtension = "GL_KHR_shader_subgroup_"

// subgroupFamily names the part of GL_KHR_shader_subgroup that has an operation.
func subgroupFamily(fn tree.Function) string {
	switch {
	case fn == tree.FnSubgroupElect:
		return "basic"
	case fn == tree.FnSubgroupBroadcast, fn == tree.FnSubgroupBroadcastFirst:
		return "ballot"
	case fn == tree.FnSubgroupShuffleUp, fn == tree.FnSubgroupShuffleDown:
		return "shuffle_relative"
	case fn.Has(tree.Clustered):
		return "clustered"
	}
	return [...]string{
		tree.ClassSubgroupBarrier: "basic", tree.ClassVote: "vote", tree.ClassBallot: "ballot",
		tree.ClassShuffle: "shuffle", tree.ClassQuad: "quad", tree.ClassScan: "arithmetic",
	}[fn.Class()]
}
