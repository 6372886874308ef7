// Package resource lists what a shader needs bound, and says where a writer put
// each item. It stands between the typed tree and both the writers and the host.
//
// The package serves authors of backends and tools. It is unstable: any release may change it.
package resource

import (
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Kind is the kind of a Resource.
type Kind uint8

// The kinds. Those up to Counters are blocks, backed by bytes.
const (
	Storage  Kind = iota // a buffer block
	Uniform              // a uniform block
	Push                 // the push-constant block; bound as a uniform block is
	Loose                // the plain uniforms; bound as a uniform block is
	Counters             // the atomic counters of one binding; bound as a buffer block is
	Image                // a storage image
	Combined             // a texture with its sampler
	Texture              // a texture alone
	Sampler              // a sampler alone
)

// String returns the word that names the kind in a binding such as "ssbo:0".
func (k Kind) String() string {
	return [...]string{"ssbo", "ubo", "push", "uniforms", "atomic", "image", "sampler", "texture", "sampler"}[k]
}

// IsBlock reports whether the resource is backed by bytes.
func (k Kind) IsBlock() bool { return k <= Counters }

// IsUniform reports whether the resource is bound as a uniform block.
func (k Kind) IsUniform() bool { return k == Uniform || k == Push || k == Loose }

// Resource is one thing to bind. An array of blocks or handles has one Resource
// for each element, in a row.
type Resource struct {
	Kind Kind
	// Name is a block's name or a handle's, and Instance a block's instance name
	// if it has one. An element of an array has its indices after both: "lights[2]".
	Name, Instance string
	// Set and Binding are the author's; Binding is -1 if the source gives none.
	// The elements of an array count up from its binding, as in OpenGL.
	Set, Binding int

	Var     *tree.Var
	Element int          // the flat index in Var's array, or 0
	Type    *tree.Type   // of the block or handle, without the array
	Layout  *layout.Type // of a block
	Format  tree.Format  // of an image

	// These say what the code that the entry reaches does, whatever the
	// qualifiers allow. They hold for all elements of an array alike.
	Used     bool // it is mentioned at all; one that is not need not be bound
	Read     bool
	Written  bool
	Atomic   bool // an atomic function is applied to it
	Measured bool // the length of its run-time array is asked for
	Filtered bool // a texture that is read through a sampler
}

// Address returns the name by binding, such as "ssbo:0" or "ssbo:1.0", or "" if
// the source gives the resource no binding.
func (r *Resource) Address() string {
	switch {
	case r.Binding < 0:
		return ""
	case r.Set > 0:
		return r.Kind.String() + ":" + strconv.Itoa(r.Set) + "." + strconv.Itoa(r.Binding)
	}
	return r.Kind.String() + ":" + strconv.Itoa(r.Binding)
}

// DefaultFormat returns the format that code is written for when an image has
// none: four channels of 32 bits, or the one channel that atomics need.
func (r *Resource) DefaultFormat() tree.Format {
	channels := tree.Format("rgba")
	if r.Atomic {
		channels = "r"
	}
	switch r.Type.Kind {
	case tree.Int:
		return channels + "32i"
	case tree.Uint:
		return channels + "32ui"
	}
	return channels + "32f"
}

// MinBinding returns the fewest bytes that WebGPU lets one bind to the block:
// all its members, one element of a run-time array, and the padding after them.
func (r *Resource) MinBinding() int {
	size := r.Layout.Size
	if tail, ok := r.Layout.Tail(); ok {
		size = layout.RoundUp(tail.Offset+tail.Type.Stride, r.Layout.Align)
	}
	if r.Kind.IsUniform() {
		return layout.RoundUp(size, 16)
	}
	return layout.RoundUp(size, 4)
}

// Collect lists the resources of m, in the order of its globals.
func Collect(m *tree.Module) []Resource {
	uses := usesOf(m)
	var list []Resource
	for _, v := range m.Globals {
		kind, ok := kindOf(v)
		if !ok {
			continue
		}
		u := uses[v]
		r := Resource{
			Kind: kind, Name: v.Name, Set: v.Set, Binding: v.Binding, Var: v, Type: v.Type.Base(), Format: v.Format,
			Used: u != 0, Read: u&read != 0, Written: u&written != 0, Atomic: u&atomic != 0,
			Measured: u&measured != 0, Filtered: u&filtered != 0,
		}
		if kind.IsBlock() {
			r.Name, r.Instance, r.Layout = r.Type.Name, v.Name, layout.Block(v)
		}
		for i, suffix := range subscripts(v.Type) {
			e := r
			e.Element, e.Name = i, r.Name+suffix
			if r.Instance != "" {
				e.Instance += suffix
			}
			if r.Binding >= 0 {
				e.Binding += i
			}
			list = append(list, e)
		}
	}
	return list
}

func kindOf(v *tree.Var) (Kind, bool) {
	switch {
	case v.Space.IsBlock():
		return Storage + Kind(v.Space-tree.Storage), true
	case v.Space == tree.Handle:
		return Image + Kind(v.Type.Base().Class-tree.Image), true
	}
	return 0, false
}

// subscripts returns "[0][0]", "[0][1]" and so on for an array, and else one "".
func subscripts(t *tree.Type) []string {
	if t.Class != tree.Array {
		return []string{""}
	}
	var list []string
	inner := subscripts(t.Elem)
	for i := range t.Len {
		for _, rest := range inner {
			list = append(list, "["+strconv.Itoa(i)+"]"+rest)
		}
	}
	return list
}
