package wgsl

import (
	"fmt"
	"sort"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// WebGPU's default limits on the numbers of groups and bindings.
const (
	maxGroups   = 4
	maxBindings = 1000
)

// bound is a resource, as the lowered code uses it.
type bound struct {
	resource.Resource
	index int // in the program's resources

	role     resource.Role      // of an image
	info     tree.FormatInfo    // of an image that is written
	sampling *resource.Sampling // of a texture that the code samples by itself
	filtered bool
	// The names of the other variables that stand for it, once they are used.
	texels, depth, sampler, comparer, layers string
}

func (w *writer) planResources(first map[*tree.Var]int, ordersImages bool) {
	for _, r := range resource.Collect(w.m) {
		if !r.Used {
			continue
		}
		b := &bound{Resource: r, index: first[r.Var]}
		w.bound[r.Var] = b
		switch r.Kind {
		case resource.Image:
			w.planImage(b, ordersImages)
		case resource.Combined, resource.Texture:
			if s, ok := w.opts.Sampling[b.index]; ok || r.Type.Kind != tree.Float {
				b.sampling = &s
			}
		}
		if w.has(quirk.LayerCounts) && !r.Kind.IsBlock() && r.Kind != resource.Sampler {
			if _, arrayed := b.view(); arrayed {
				b.layers = w.global(w.vars[r.Var] + "_layers")
			}
		}
	}
}

// declared is a slot with the end of its declaration.
type declared struct {
	resource.Slot
	of           *bound
	space, typed string
}

// declareSlots numbers and declares the bindings that the written code uses.
func (w *writer) declareSlots() ([]resource.Slot, []string) {
	var list []declared
	for _, v := range w.m.Globals {
		if b := w.bound[v]; b != nil {
			list = append(list, w.slotsOf(b)...)
		}
	}
	sort.SliceStable(list, func(i, j int) bool { return list[i].Resource < list[j].Resource })
	if !w.opts.DenseBindings {
		keepBindings(list)
	}
	slots, lines := make([]resource.Slot, len(list)), make([]string, len(list))
	uniforms := 0
	for i, d := range list {
		if w.opts.DenseBindings {
			d.Binding = i
		}
		if d.Role == resource.RoleUniform || d.Role == resource.RoleLayers {
			if uniforms++; uniforms >= 4 && w.opts.Quirks.Has(quirk.FourthUniform) {
				d.AsStorage, d.space = true, "<storage, read>"
			}
		}
		slots[i] = d.Slot
		lines[i] = fmt.Sprintf("@group(%d) @binding(%d) var%s %s: %s;%s", d.Group, d.Binding, d.space, d.Name, d.typed, remark(d))
	}
	if w.hasWitness() {
		lines = append(lines, fmt.Sprintf("@group(0) @binding(%d) var<storage, read_write> %s: u32;", len(slots), w.witness))
	}
	return slots, lines
}

func remark(d declared) string {
	switch {
	case d.Role == resource.RoleTexels:
		return " // " + string(d.Format) + " texels, in rows padded to 256 bytes"
	case d.Role == resource.RoleImage && d.of.Format == tree.NoFormat:
		return " // the default, as the source gives no format"
	}
	return ""
}

// keepBindings gives each slot the author's numbers, unless an earlier one has
// them or WebGPU does not allow them. The rest take the lowest that are free.
func keepBindings(list []declared) {
	taken, placed := map[[2]int]bool{}, make([]bool, len(list))
	for i := range list {
		d := &list[i]
		if d.of.Set < maxGroups {
			d.Group = d.of.Set
		}
		own := i == 0 || list[i-1].of != d.of
		if key := [2]int{d.Group, d.of.Binding}; own && key[0] == d.of.Set && key[1] >= 0 && key[1] < maxBindings && !taken[key] {
			d.Binding, taken[key], placed[i] = key[1], true, true
		}
	}
	var next [maxGroups]int
	for i := range list {
		if d := &list[i]; !placed[i] {
			for taken[[2]int{d.Group, next[d.Group]}] {
				next[d.Group]++
			}
			d.Binding = next[d.Group]
			next[d.Group]++
		}
	}
}

func (w *writer) slotsOf(b *bound) []declared {
	var list []declared
	add := func(role resource.Role, name, space, typed string) *declared {
		list = append(list, declared{resource.Slot{Resource: b.index, Role: role, Name: name, Read: true}, b, space, typed})
		return &list[len(list)-1]
	}
	name := w.vars[b.Var]
	switch {
	case !w.used[b.Var]:
	case b.Kind.IsUniform():
		add(resource.RoleUniform, name, "<uniform>", w.storedType(b.Var))
	case b.Kind.IsBlock() && b.Written:
		add(resource.RoleStorage, name, "<storage, read_write>", w.storedType(b.Var)).Written = true
	case b.Kind.IsBlock():
		add(resource.RoleStorage, name, "<storage, read>", w.storedType(b.Var))
	case b.role == resource.RoleImage:
		access := "write"
		if b.Read {
			access = "read_write"
		}
		d := add(b.role, name, "", "texture_storage_"+b.viewName()+"<"+b.info.WebGPU()+", "+access+">")
		d.Read, d.Written, d.Format = b.Read, true, b.info.Format
		d.Dim, d.Arrayed = b.view()
	default:
		d := add(resource.RoleTexture, name, "", w.textureType(b))
		d.Format, d.Filtered = b.Format, b.filtered
		d.Dim, d.Arrayed = b.view()
	}
	if b.texels != "" {
		d := add(resource.RoleTexels, b.texels, "<storage, read_write>", arrayName(w.texelWord(b), 0))
		d.Written, d.Format = true, b.info.Format
		d.Dim, d.Arrayed = b.view()
	}
	if quirk.Translates && b.layers != "" && len(list) > 0 {
		add(resource.RoleLayers, b.layers, "<uniform>", "u32")
	}
	if b.depth != "" {
		d := add(resource.RoleTexture, b.depth, "", "texture_depth_"+b.viewName())
		d.Filtered, d.Depth = true, true
		d.Dim, d.Arrayed = b.view()
	}
	if b.sampler != "" {
		add(resource.RoleSampler, b.sampler, "", "sampler")
	}
	if b.comparer != "" {
		add(resource.RoleSampler, b.comparer, "", "sampler_comparison").Depth = true
	}
	return list
}

// view returns how WGSL sees a texture or image. Its own 1-D textures have no
// levels, layers or samplers, and its cubes can only be sampled.
func (b *bound) view() (dim tree.Dim, arrayed bool) {
	switch t := b.Type; {
	case t.Dim == tree.Dim3D:
		return t.Dim, false
	case t.Dim != tree.DimCube:
		return tree.Dim2D, t.Arrayed
	case b.Kind == resource.Image || b.sampling != nil:
		return tree.Dim2D, true
	}
	return tree.DimCube, b.Type.Arrayed
}

func (b *bound) viewName() string {
	dim, arrayed := b.view()
	if arrayed {
		return strings.ToLower(dim.String()) + "_array"
	}
	return strings.ToLower(dim.String())
}

func (w *writer) textureType(b *bound) string {
	if b.Type.Multisampled {
		return "texture_multisampled_2d<" + w.scalarName(texelKind(b.Type)) + ">"
	}
	return "texture_" + b.viewName() + "<" + w.scalarName(texelKind(b.Type)) + ">"
}

func texelKind(t *tree.Type) tree.Kind {
	if t.Kind.IsFloat() {
		return tree.Float
	}
	return t.Kind
}
