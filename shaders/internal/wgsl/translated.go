package wgsl

import (
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file has the types and declarations that Metal and Direct3D 12 need.

// has is Quirks.Has for those two. In a browser it is a constant, so what it guards is not linked.
func (w *writer) has(q quirk.Quirk) bool {
	if quirk.Translates { // with && the function would be too large to inline
		return w.opts.Quirks.Has(q)
	}
	return false
}

// wraps reports whether a function gives a t as the member "value" of a struct.
func (w *writer) wraps(t *tree.Type) bool { return w.has(quirk.ArrayResults) && t.Class == tree.Array }

// resultName returns the type that a function is declared with, which gives a t.
func (w *writer) resultName(t *tree.Type) string {
	if !w.wraps(t) {
		return w.typeName(t)
	}
	w.checkMember(t)
	return w.define(&w.types, "struct", "Result_"+w.tag(t), structBody([]string{"value: " + w.typeName(t)}))
}

// returning returns the statement with which a function gives a value of the type t.
func (w *writer) returning(t *tree.Type, value string) string {
	if w.wraps(t) {
		value = w.resultName(t) + "(" + value + ")"
	}
	return "return " + value + ";"
}

// result returns the t that a call gives.
func (w *writer) result(t *tree.Type, call code) code {
	if w.wraps(t) {
		return call.then(".value")
	}
	return call
}

// checkMember refuses the type of a member that naga's HLSL cannot use in a struct's value.
func (w *writer) checkMember(t *tree.Type) {
	if item := t.Base(); w.has(quirk.TwoRowMembers) && t.Class == tree.Array && item.Class == tree.Matrix && item.Rows == 2 {
		w.unsupported(w.at, "way on Direct3D 12 to hold an array of "+item.String()+" in a struct or a result, or to read one whole",
			"use its matrices one by one, or a Vulkan or OpenGL device")
	}
}

func isTwoRowMatrix(l *layout.Type) bool { return l.Class == tree.Matrix && l.Rows == 2 }

// layerCount returns the number of layers of a texture that is viewed as an array.
func (b *bound) layerCount(name string) string {
	if !quirk.Translates || b.layers == "" {
		return "textureNumLayers(" + name + ")"
	}
	if dim, _ := b.view(); dim == tree.DimCube {
		return "(" + b.layers + " / 6u)"
	}
	return b.layers
}

// hasWitness reports whether the entry sets a word, in one more binding, to show that it ran.
func (w *writer) hasWitness() bool { return w.has(quirk.SkippedGroups) && w.opts.DenseBindings }

// atomicZero returns the zero of the atomic that holds a t.
func (w *writer) atomicZero(t *tree.Type) string {
	if t.Kind == tree.Int {
		return "0i"
	}
	return "0u"
}
