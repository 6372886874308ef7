package glsl

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/words"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// binding is one of OpenGL's binding points, and what is declared at it.
type binding struct {
	resource.Slot
	resource *resource.Resource
	v        *tree.Var
	sampler  int         // the resource that is the sampler on a texture unit, or -1
	memory   tree.Memory // qualifiers beside the author's

	native *nativeBlock // a block is one of these two
	words  *wordBlock
}

// binder gives each resource that is used a binding point. OpenGL has few, so
// they count from zero in each role, whatever the author's numbers were.
type binder struct {
	*builder
	resources []resource.Resource
	index     map[*tree.Var]int // into resources
	quirks    quirk.Set
	bindings  []*binding
	next      [resource.RoleSampler]int
	units     map[[2]int]*binding // by texture and sampler
}

func (b *binder) add(index int, role resource.Role, v *tree.Var) *binding {
	r := &b.resources[index]
	slot := resource.Slot{Resource: index, Role: role, Binding: b.next[role], Read: r.Read, Written: r.Written, Dim: v.Type.Dim, Arrayed: v.Type.Arrayed}
	added := &binding{Slot: slot, resource: r, v: v, sampler: -1}
	if r.Atomic && b.quirks.Has(quirk.StaleLoads) {
		added.memory = tree.Coherent | tree.Volatile
	}
	b.next[role]++
	b.bindings = append(b.bindings, added)
	return added
}

// Bind gives each resource its binding point. A texture gets one where it is sampled.
func (b *binder) Bind() {
	used := survey(b.m).vars
	b.resources = slices.Clone(b.resources)
	for _, now := range resource.Collect(b.m) { // a pass may have declared a block anew
		if i, ok := b.index[now.Var]; ok && now.Kind.IsBlock() && now.Type != b.resources[i].Type {
			b.resources[i] = now
		}
	}
	for _, v := range b.m.Globals {
		index, ok := b.index[v]
		if !ok || !used[v] {
			continue
		}
		switch r := &b.resources[index]; {
		case r.Kind.IsUniform():
			b.block(b.add(index, resource.RoleUniform, v))
		case r.Kind.IsBlock():
			b.block(b.add(index, resource.RoleStorage, v))
		case r.Kind == resource.Image:
			v.Type = boundType(v.Type)
			b.add(index, resource.RoleImage, v).Format = cmp.Or(r.Format, r.DefaultFormat())
		}
	}
	b.rewriteBuiltins(func(e *tree.Builtin) tree.Expr {
		if len(e.Args) > 0 && isSampled(e.Args[0].Type()) {
			return b.sampled(e)
		}
		return e
	})
}

func (b *binder) block(to *binding) {
	rowMajor := func(l *layout.Type) bool { return l.RowMajor }
	if !b.quirks.Has(quirk.RowMajorStores) || !to.Written || !pass.Holds(to.resource.Layout, rowMajor) {
		to.native = declarable(to.resource)
	}
	if to.native == nil || isScratch(to.v) && len(to.v.Type.Fields) > 1 {
		to.native = nil
		to.words = &wordBlock{Resource: to.resource, name: cmp.Or(to.v.Name, "data") + "_words"}
		b.wordwise[to.v] = &words.Block{Memory: to.words, Layout: to.resource.Layout, Start: tree.NewUint(0), Length: to.words.length}
	}
}

func isSampled(t *tree.Type) bool { return t.Class == tree.Combined || t.Class == tree.Texture }

// sampled rewrites a call on a texture. OpenGL joins a texture and a sampler at
// a texture unit, so each pair that is used gets one.
func (b *binder) sampled(call *tree.Builtin) tree.Expr {
	handle := call.Args[0]
	texture, sampler := tree.Root(handle), tree.Root(handle)
	if pair, ok := handle.(*tree.Construct); ok {
		texture, sampler = tree.Root(pair.Args[0]), tree.Root(pair.Args[1])
	}
	key, name := [2]int{b.index[texture], b.index[sampler]}, texture.Name
	switch {
	case sampler.Type.Class == tree.Texture:
		key[1] = -1
	case sampler != texture:
		name += "_" + sampler.Name
	}
	unit := b.units[key]
	if unit == nil {
		unit = b.add(key[0], resource.RoleTexture, &tree.Var{Name: name, Type: boundType(texture.Type), Space: tree.Handle})
		unit.sampler, b.units[key] = key[1], unit
	}
	call.Args[0] = tree.NewRef(unit.v)
	return b.texture(call, handle.Type())
}

// slots describes the bindings, once the writer has named them.
func (b *binder) slots() (slots []resource.Slot) {
	for _, at := range b.bindings {
		slots = append(slots, at.Slot)
		if at.sampler >= 0 {
			slots = append(slots, resource.Slot{Resource: at.sampler, Role: resource.RoleSampler, Name: at.Name, Binding: at.Binding})
		}
	}
	return slots
}
