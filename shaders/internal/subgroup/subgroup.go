// Package subgroup gives subgroups to a device that has none. Each function and input becomes
// a call of a helper from the library, which exchanges values through shared memory.
package subgroup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Size is the number of lanes in an emulated subgroup. It is NVIDIA's and Apple's, and what most shaders are tuned for.
const Size = 32

// SharedBytes returns the most shared memory that Emulate adds to m.
func SharedBytes(m *tree.Module) int {
	lanes := layout.RoundUp(m.Invocations(), Size)
	return layout.RoundUp(4*words(m)*(lanes+lanes/4), 16)
}

// words returns how many the widest exchanged scalar takes, or 0 if m calls no subgroup function.
func words(m *tree.Module) (n int) {
	tree.Each(m, func(b *tree.Builtin) {
		if b.IsSubgroup() && len(b.Args) > 0 && b.Args[0].Type().Kind.Size() == 8 {
			n = 2
		} else if b.IsSubgroup() {
			n = max(n, 1)
		}
	})
	return n
}

// Emulate replaces the subgroup functions and inputs of a flattened module. All invocations of
// the workgroup must reach each function together; where some of them are not active, live
// has the flag that tells. For wgsl, the helpers wait with WGSL's own barriers. It
// reports whether any values are exchanged.
func Emulate(m *tree.Module, live map[*tree.Builtin]tree.Expr, wgsl bool) (exchanges bool) {
	l := linker{m: m, wgsl: wgsl, words: max(words(m), 1), helpers: map[string]*tree.Func{}}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if ref, ok := e.(*tree.Ref); ok && ref.Var.Input.IsSubgroup() {
			return l.call(strings.TrimPrefix(ref.Var.Input.String(), "gl_"), &tree.Builtin{Node: ref.Node}, nil)
		}
		b, ok := e.(*tree.Builtin)
		switch {
		case !ok || !b.IsSubgroup():
			return e
		case b.Fn.Class() == tree.ClassSubgroupBarrier: // shaders count on lockstep after a mere fence too
			return l.call(tree.FnSubgroupBarrier.String(), b, nil)
		}
		return l.call(b.Fn.String(), b, live[b])
	})
	m.Funcs = append(l.added, m.Funcs...)
	pass.DropUncalled(m)
	tree.Each(m, func(ref *tree.Ref) { exchanges = exchanges || ref.Var == l.exchanged })
	m.Globals = slices.DeleteFunc(m.Globals, func(v *tree.Var) bool { return v.Input.IsSubgroup() || v == l.exchanged && !exchanges })
	return exchanges
}

type linker struct {
	m         *tree.Module
	wgsl      bool
	words     int
	exchanged *tree.Var
	helpers   map[string]*tree.Func
	added     []*tree.Func
}

// call returns the call that stands for b, which GLSL knows by a name.
func (l *linker) call(name string, b *tree.Builtin, live tree.Expr) tree.Expr {
	helper, t, args := "emulated_"+name, tree.ScalarOf(tree.Uint), b.Args
	params := []string{"T x", "uint arg"}[:len(args):len(args)]
	if len(args) > 0 {
		t = args[0].Type()
		helper += "_" + t.String()
	}
	if live != nil {
		helper, args, params = helper+"_live", append(args, live), append(params, "bool live")
	}
	if l.helpers[helper] == nil {
		macros := l.macros(b.Fn, t)
		macros["NAME"], macros["R"], macros["PARAMETERS"] = helper, b.T.String(), strings.Join(params, ", ")
		if macros["MASKED"] = flag(live != nil); b.Fn.Class() != tree.ClassScan {
			macros["BODY"] = "BODY_" + name
		}
		l.helpers[helper] = l.link(library.Subgroup(macros))
	}
	return &tree.Call{Node: b.Node, Func: l.helpers[helper], Args: args}
}

// macros returns those of subgroup.glsl that follow from a function and the type of its argument.
func (l *linker) macros(fn tree.Function, t *tree.Type) map[string]string {
	k, scan := t.Kind, "REDUCE"
	switch {
	case k.Size() == 8:
	case k.IsFloat():
		k = tree.Float
	case k.IsSigned():
		k = tree.Int
	default:
		k = tree.Uint
	}
	switch {
	case fn.Has(tree.Inclusive):
		scan = "INCLUSIVE"
	case fn.Has(tree.Exclusive):
		scan = "EXCLUSIVE"
	case fn.Has(tree.Clustered):
		scan = "CLUSTERED"
	}
	return map[string]string{
		"LANES": strconv.Itoa(l.m.Invocations()) + "u", "WORDS": strconv.Itoa(l.words),
		"T": t.String(), "S": k.String(), "ROWS": strconv.Itoa(t.Rows), "BITS": strconv.Itoa(8 * t.Kind.Size()),
		"FLOATING": flag(k.IsFloat()), "SIGNED": flag(k.IsSigned()),
		"SCAN": flag(fn.Class() == tree.ClassScan), "RANGED": flag(scan != "REDUCE"),
		"JOIN": "JOIN_" + fn.Action().String(), "NONE": "NONE_" + fn.Action().String(), "BODY": "return EACH(" + scan + ")",
	}
}

func flag(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

// link takes over the functions of an instance of the library, and returns the last.
func (l *linker) link(instance *tree.Module) *tree.Func {
	pass.Flatten(instance, false)
	instance.Rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Ref:
			switch e.Var.Space {
			case tree.Input:
				e.Var = l.m.Input(e.Var.Input)
			case tree.Shared:
				if l.exchanged == nil {
					l.exchanged, e.Var.Added, l.m.Globals = e.Var, true, append(l.m.Globals, e.Var)
				}
				return tree.NewRef(l.exchanged)
			}
		case *tree.Builtin:
			if l.wgsl && e.IsBarrier() {
				e.Fn = tree.FnWorkgroupBarrier
			} else if l.wgsl && e.IsFence() {
				e.Fn = tree.FnStorageBarrier
			}
		}
		return e
	})
	l.added = append(l.added, instance.Funcs...)
	return l.added[len(l.added)-1]
}
