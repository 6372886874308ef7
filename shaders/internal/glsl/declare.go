package glsl

import (
	"slices"
	"strconv"
	"strings"

	added "github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (w *writer) typeName(t *tree.Type) string {
	base := t.Base()
	switch base.Class {
	case tree.Struct:
		return w.structs[base] + dimensions(t)
	case tree.AtomicCounter:
		return "uint" + dimensions(t)
	}
	return t.String()
}

func dimensions(t *tree.Type) string {
	return strings.TrimPrefix(t.String(), t.Base().String())
}

func (w *writer) declarator(t *tree.Type, name string) {
	w.print(w.typeName(t.Base()), " ", name)
	if t.Class == tree.Array {
		w.print(dimensions(t))
	}
}

// fieldNamer names the members of one struct, or of a block with an instance name.
func (w *writer) fieldNamer() func(string) string { return pass.NewNamer(isReserved).Global }

func (w *writer) structure(t *tree.Type) {
	w.structs[t] = w.names.Global(legal(t.Name))
	w.print("\nstruct ", w.structs[t], " {\n")
	name := w.fieldNamer()
	for i, f := range t.Fields {
		w.fields[t] = append(w.fields[t], name(legal(f.Name)))
		w.print("    ")
		w.declarator(f.Type, w.fields[t][i])
		w.print(";\n")
	}
	w.print("};\n")
}

// nativeBlock is a way to declare a block so that OpenGL lays it out as the author did.
type nativeBlock struct {
	packing tree.Packing
	members []nativeMember // in order of offset
}

type nativeMember struct {
	field    int
	from, to int // the bytes before it that must be filled with padding
}

// declarable returns how to declare a block, or nil if OpenGL has no such layout.
func declarable(r *resource.Resource) *nativeBlock {
	packing := r.Var.Packing
	switch {
	case r.Kind.IsUniform():
		packing = tree.Std140
	case packing == tree.ScalarPacking:
		packing = tree.Std430
	}
	b := &nativeBlock{packing, make([]nativeMember, len(r.Layout.Members))}
	for i := range b.members {
		b.members[i].field = i
	}
	slices.SortStableFunc(b.members, func(x, y nativeMember) int {
		return r.Layout.Members[x.field].Offset - r.Layout.Members[y.field].Offset
	})
	end, same := 0, map[*layout.Type]bool{}
	for i, m := range b.members {
		want := r.Layout.Members[m.field]
		have := layout.Of(want.Type.Type, packing, r.Type.Fields[m.field].RowMajor)
		if want.Offset < end || want.Offset%have.Align != 0 || packing != r.Var.Packing && !sameInside(want.Type, have, same) {
			return nil
		}
		if layout.RoundUp(end, have.Align) < want.Offset {
			if want.Offset%4 != 0 {
				return nil
			}
			b.members[i].from, b.members[i].to = layout.RoundUp(end, 4), want.Offset
		}
		end = want.Offset + have.Size
	}
	return b
}

// sameInside reports whether two layouts of a type put every scalar at one
// offset. Those in known have been compared already.
func sameInside(a, b *layout.Type, known map[*layout.Type]bool) bool {
	if known[b] {
		return true
	}
	known[b] = true
	for i, m := range a.Members {
		if m.Offset != b.Members[i].Offset || !sameInside(m.Type, b.Members[i].Type, known) {
			return false
		}
	}
	return a.Stride == b.Stride && (a.Element == nil || sameInside(a.Element, b.Element, known))
}

// sharing spells the memory qualifiers that the writer passes on.
func sharing(m tree.Memory) string {
	return when(m&tree.Coherent != 0, "coherent ") + when(m&tree.Volatile != 0, "volatile ") + when(m&tree.Restrict != 0, "restrict ")
}

func (w *writer) binding(b *binding) {
	switch {
	case b.native != nil:
		w.blockAt(b, b.v, b.native)
	case b.words != nil:
		for _, view := range b.words.views {
			plain := nativeBlock{members: []nativeMember{{}}}
			if b.Role == resource.RoleUniform {
				plain.packing = tree.Std140
			}
			w.blockAt(b, view, &plain)
		}
	default:
		b.Name = w.names.Global(legal(b.v.Name))
		w.vars[b.v] = b.Name
		w.print("\nlayout(binding = ", strconv.Itoa(b.Binding))
		if b.Role == resource.RoleImage {
			w.print(", ", string(b.Format), ") ", sharing(b.v.Memory|b.memory), readOnly(b), when(!b.Read && b.Written && !b.resource.Atomic, "writeonly "))
		} else {
			w.print(") ")
		}
		w.print("uniform ", b.v.Type.String(), " ", b.Name, ";\n")
	}
}

// readOnly marks what the shader never changes, which lets a GPU cache it.
func readOnly(b *binding) string { return when(!b.Written && !b.resource.Atomic, "readonly ") }

// isScratch reports whether v is the block of scratch memory. Its array is declared with no length, or
// drivers would list the members of every slot, which takes NVIDIA's minutes. If it has two, it is an array of words.
func isScratch(v *tree.Var) bool { return v.Added && v.Type.Name == added.ScratchBlock }

func (w *writer) blockAt(b *binding, v *tree.Var, how *nativeBlock) {
	storage := b.Role == resource.RoleStorage
	b.Name = w.names.Global(legal(v.Type.Name))
	w.print("\nlayout(", [...]string{tree.Std430: "std430", tree.Std140: "std140"}[how.packing], ", binding = ", strconv.Itoa(b.Binding), ") ")
	w.print(when(storage, sharing(v.Memory|b.memory)+readOnly(b)+"buffer "), when(!storage, "uniform "), b.Name, " {\n")
	name := w.names.Global
	if v.Name != "" {
		w.vars[v], name = w.names.Global(legal(v.Name)), w.fieldNamer()
	}
	names := make([]string, len(v.Type.Fields))
	for i, f := range v.Type.Fields {
		names[i] = name(legal(f.Name))
	}
	for _, m := range how.members {
		f := v.Type.Fields[m.field]
		w.padding(m.from, m.to, name)
		base := f.Type.Base().Class
		w.print("    ", when(f.RowMajor && (base == tree.Matrix || base == tree.Struct), "layout(row_major) "), when(storage, sharing(f.Memory&^(v.Memory|b.memory))))
		if isScratch(v) {
			f.Type = tree.ArrayOf(f.Type.Elem, 0)
		}
		w.declarator(f.Type, names[m.field])
		w.print(";\n")
	}
	w.members[v] = names
	w.print("}", when(v.Name != "", " "), w.vars[v], ";\n")
}

// padding fills bytes with members, as GLSL 4.30 has no offset qualifier.
func (w *writer) padding(from, to int, name func(string) string) {
	for from < to {
		if vectors := (to - from) / 16; from%16 == 0 && vectors > 0 {
			w.print("    uvec4 ", name("padding"), "[", strconv.Itoa(vectors), "];\n")
			from += 16 * vectors
		} else {
			w.print("    uint ", name("padding"), ";\n")
			from += 4
		}
	}
}
