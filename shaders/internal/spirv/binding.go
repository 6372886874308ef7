package spirv

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// leastPushBytes is the room for push constants that every device has.
const leastPushBytes = 128

// bound is a resource with its slot.
type bound struct {
	resource.Slot
	now    resource.Resource  // as the lowered code declares and uses it
	author *resource.Resource // as the program has it
	form
	handle, image id // the types of a handle, and of the image in it
}

// bind declares the resources that the code uses.
func (w *writer) bind(resources []resource.Resource, first map[*tree.Var]int) (list []*bound) {
	for _, r := range resource.Collect(w.m) {
		if r.Used {
			i := first[r.Var]
			b := &bound{now: r, author: &resources[i], form: w.uses.forms[r.Var]}
			b.Slot = resource.Slot{Resource: i, Name: cmp.Or(r.Var.Name, r.Name), Read: r.Read, Written: r.Written}
			w.bound[r.Var], list = b, append(list, b)
		}
	}
	slices.SortFunc(list, func(a, b *bound) int { return a.Resource - b.Resource })
	pushed := w.planPush(list)
	uniforms := 0
	for _, b := range list {
		switch w.at = b.now.Var.At; {
		case b.Role == resource.RolePush:
		case !b.now.Kind.IsBlock():
			w.planHandle(b)
		case !b.now.Kind.IsUniform():
			b.Role = resource.RoleStorage
		case uniforms == 3 && w.opts.Quirks.Has(quirk.FourthUniform), !w.opts.Features.Has(vulkan.ScalarBlockLayout) && !obeys(b.now.Layout, true, false):
			b.AsStorage = true
		default:
			uniforms++
		}
	}
	described := slices.DeleteFunc(slices.Clone(list), func(b *bound) bool { return b.Role == resource.RolePush })
	if w.opts.DenseBindings {
		for i, b := range described {
			b.Binding, b.Count = i, 1
		}
	} else {
		keepBindings(described)
	}
	for _, b := range described {
		w.declareDescriptor(b)
	}
	w.declarePush(pushed)
	return list
}

// planPush places the blocks that become push constants. Vulkan wants every index into those to be the same
// for all invocations, which only the author of a push-constant block has promised.
func (w *writer) planPush(list []*bound) (pushed []*bound) {
	wanted := w.opts.Push
	if i := slices.IndexFunc(list, func(b *bound) bool { return b.now.Kind == resource.Push }); wanted == nil && i >= 0 {
		wanted = []int{list[i].Resource}
	}
	end := 0
	for _, index := range wanted {
		i := slices.IndexFunc(list, func(b *bound) bool { return b.Resource == index })
		if i < 0 || !list[i].now.Kind.IsUniform() || list[i].Role == resource.RolePush {
			continue
		}
		b := list[i]
		offset := layout.RoundUp(end, max(16, layout.Of(b.now.Type, tree.Std430, false).Align, b.now.Layout.Align))
		needs, _ := smallAccess(b.now.Layout, classPushConstant)
		if offset+b.author.MinBinding() <= cmp.Or(w.opts.PushBytes, leastPushBytes) && w.opts.Features.Has(needs) &&
			(w.opts.Push == nil || !w.uses.indexed[b.now.Var]) {
			b.Role, b.Offset, end, pushed = resource.RolePush, offset, offset+b.author.MinBinding(), append(pushed, b)
		}
	}
	return pushed
}

// keepBindings gives each resource the author's numbers, unless an earlier one has them, as can happen
// in OpenGL's dialect. The rest take the lowest that are free. The elements of an array share one binding.
func keepBindings(list []*bound) {
	taken, given := map[[2]int]bool{}, map[*tree.Var]int{}
	for _, b := range list {
		v := b.author.Var
		if key := [2]int{v.Set, v.Binding}; v.Binding >= 0 && !taken[key] {
			given[v], taken[key] = v.Binding, true
		}
	}
	next := map[int]int{}
	for _, b := range list {
		v := b.author.Var
		if _, ok := given[v]; !ok {
			for taken[[2]int{v.Set, next[v.Set]}] {
				next[v.Set]++
			}
			given[v] = next[v.Set]
			next[v.Set]++
		}
		b.Group, b.Binding, b.Element, b.Count = v.Set, given[v], b.author.Element, elements(v.Type)
	}
}

// smallAccess returns what a device needs for the 8- and 16-bit scalars of a block in a storage class.
func smallAccess(l *layout.Type, class uint32) (features vulkan.Features, capabilities []uint32) {
	step := map[uint32]uint32{classStorageBuffer: 0, classUniform: 1, classPushConstant: 2}[class]
	if pass.Holds(l, func(l *layout.Type) bool { return l.Kind.Size() == 2 }) {
		features, capabilities = vulkan.StorageBuffer16BitAccess<<step, append(capabilities, capStorageBuffer16BitAccess+step)
	}
	if pass.Holds(l, func(l *layout.Type) bool { return l.Kind.Size() == 1 }) {
		features, capabilities = features|vulkan.StorageBuffer8BitAccess<<step, append(capabilities, capStorageBuffer8BitAccess+step)
	}
	return features, capabilities
}

// blockPlace settles the form of a block, and returns its place but for the variable.
func (w *writer) blockPlace(b *bound, class uint32) place {
	l := b.now.Layout
	w.at, b.explicit, b.bits = b.now.Var.At, true, b.bits.with(tree.Bool)
	switch {
	case obeys(l, class == classUniform, b.loose):
	case !w.opts.Features.Has(vulkan.ScalarBlockLayout) && obeys(l, false, true):
		b.loose = true
	default:
		w.need(vulkan.ScalarBlockLayout)
	}
	features, capabilities := smallAccess(l, class)
	w.need(features)
	for _, c := range capabilities {
		if w.enable(c); c >= capStorageBuffer8BitAccess {
			w.extend("SPV_KHR_8bit_storage")
		}
	}
	return place{class: class, t: l.Type, l: l, form: b.form}
}

func (w *writer) declareDescriptor(b *bound) {
	v, p, t := b.now.Var, place{class: classUniformConstant, t: b.now.Type}, b.handle
	if b.now.Kind.IsBlock() {
		class := uint32(classStorageBuffer)
		if b.Role == resource.RoleUniform && !b.AsStorage {
			class = classUniform
		}
		p = w.blockPlace(b, class)
		t = w.storedType(p.t, p.l, p.form)
		w.decorate(t, decorBlock)
	}
	if p.class == classStorageBuffer {
		for i, f := range p.t.Fields {
			for _, d := range w.access(b, v.Memory|f.Memory, &p) {
				w.decorateMember(t, i, d)
			}
		}
	}
	if b.author.Var.Type.Class == tree.Array && !w.opts.DenseBindings {
		t, p.path = w.arrayType(t, b.Count, 0), []id{w.uint(b.Element)}
	}
	p.variable = w.declareGlobal(v.Name, p.class, t)
	w.decorate(p.variable, decorDescriptorSet, uint32(b.Group))
	w.decorate(p.variable, decorBinding, uint32(b.Binding))
	if b.Role == resource.RoleImage {
		for _, d := range w.access(b, v.Memory, &p) {
			w.decorate(p.variable, d)
		}
	}
	if v.Memory&tree.Restrict != 0 && (b.Role == resource.RoleImage || b.Role == resource.RoleStorage) {
		w.decorate(p.variable, decorRestrict)
	}
	w.vars[v] = p
}

// elements counts the resources in a variable of type t.
func elements(t *tree.Type) int {
	if t.Class != tree.Array {
		return 1
	}
	return t.Len * elements(t.Elem)
}

// access returns the decorations of an image, or of a member of a storage buffer. Fences order only
// coherent memory, so whatever can carry data between invocations is that, whether the author says so or not.
// Vulkan's memory model has no such decorations, so there p gets the qualifiers.
func (w *writer) access(b *bound, memory tree.Memory, p *place) (list []uint32) {
	if !b.Written {
		list = append(list, decorNonWritable)
	} else if !b.Read && b.Role == resource.RoleImage {
		list = append(list, decorNonReadable)
	}
	if memory&(tree.Coherent|tree.Volatile) != 0 || b.now.Atomic || b.Read && b.Written && w.uses.fenced {
		memory |= tree.Coherent
	}
	if w.uses.matrices {
		p.memory |= memory & (tree.Coherent | tree.Volatile)
		return list
	}
	if memory&tree.Coherent != 0 {
		list = append(list, decorCoherent)
	}
	if memory&tree.Volatile != 0 {
		list = append(list, decorVolatile)
	}
	return list
}

// declarePush declares the one variable of push constants. If there are several blocks, they are its members.
func (w *writer) declarePush(list []*bound) {
	if len(list) == 0 {
		return
	}
	places, all := make([]place, len(list)), &tree.Type{Name: "PushConstants"}
	for i, b := range list {
		places[i], all.Fields = w.blockPlace(b, classPushConstant), append(all.Fields, tree.Field{Name: b.Name})
	}
	member := func(i int) id { return w.storedType(places[i].t, places[i].l, places[i].form) }
	t, name := member(0), list[0].now.Var.Name
	if len(list) > 1 {
		t, name = w.structType(all, member), "push"
		for i, b := range list {
			w.decorateMember(t, i, decorOffset, uint32(b.Offset))
			places[i].path = []id{w.uint(i)}
		}
	}
	w.decorate(t, decorBlock)
	variable := w.declareGlobal(name, classPushConstant, t)
	for i, b := range list {
		places[i].variable = variable
		w.vars[b.now.Var] = places[i]
	}
}
