package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Print shows a tree at any stage, for people to read. It is GLSL as far as
// that goes, but it leaves out layouts and bindings.
func Print(m *tree.Module) string {
	w := newWriter(m)
	for _, t := range w.used.structs {
		if !slices.ContainsFunc(w.used.order, func(v *tree.Var) bool { return v.Space.IsBlock() && v.Type.Base() == t }) {
			w.structure(t)
		}
	}
	for _, v := range w.used.order {
		switch t := v.Type.Base(); {
		case v.Space.IsBlock():
			w.print("\n", when(v.Space == tree.Storage, "buffer "), when(v.Space != tree.Storage, "uniform "), t.Name, " { ")
			for _, f := range t.Fields {
				w.fields[t] = append(w.fields[t], f.Name)
				w.declarator(f.Type, f.Name)
				w.print("; ")
			}
			w.vars[v], w.members[v] = v.Name, w.fields[t]
			w.print("}", when(v.Name != "", " "), v.Name, dimensions(v.Type), ";")
		case v.Space == tree.Handle:
			w.vars[v] = v.Name
			w.print("\nuniform ")
			w.declarator(v.Type, v.Name)
			w.print(";")
		}
	}
	w.code(m)
	return w.String()[1:]
}
