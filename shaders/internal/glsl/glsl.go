// Package glsl writes a tree as GLSL 4.30 core, for OpenGL. Its passes lower
// what that language lacks (Vulkan's dialect above all) and number the bindings,
// and its writer prints the result with the author's names, functions and loops.
package glsl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/words"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Lowering is the state that the passes of this package share with the writer.
type Lowering struct{ *binder }

// NewLowering prepares to lower m. First has the index in resources of each of its globals.
func NewLowering(m *tree.Module, resources []resource.Resource, first map[*tree.Var]int, quirks quirk.Set) *Lowering {
	b := &builder{m: m, wordwise: map[*tree.Var]*words.Block{}, made: map[any]*tree.Func{}}
	return &Lowering{&binder{builder: b, resources: resources, index: first, quirks: quirks, units: map[[2]int]*binding{}}}
}

// Builtins replaces the operators and built-in functions that GLSL 4.30 lacks.
func (l *Lowering) Builtins() { l.rewrite(l.portable) }

// Write returns the code of the lowered module, and the bindings of its resources.
func (l *Lowering) Write() (string, []resource.Slot, error) {
	w := newWriter(l.m)
	w.module(l.m, l.bindings)
	return w.String(), l.slots(), w.err
}

// writer prints a lowered module.
type writer struct {
	strings.Builder
	depth int
	err   error

	used    usage
	names   *pass.Namer
	vars    map[*tree.Var]string   // "" for a block with no instance name
	members map[*tree.Var][]string // of blocks
	funcs   map[*tree.Func]string
	structs map[*tree.Type]string
	fields  map[*tree.Type][]string // of structs
}

func newWriter(m *tree.Module) *writer {
	used := survey(m)
	return &writer{
		used: used, names: pass.NewNamer(func(name string) bool { return used.builtins[name] || isReserved(name) }),
		vars: map[*tree.Var]string{}, members: map[*tree.Var][]string{}, funcs: map[*tree.Func]string{},
		structs: map[*tree.Type]string{}, fields: map[*tree.Type][]string{},
	}
}

func (w *writer) print(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *writer) newline() {
	const deepest = 24 // keeps the output linear in the source however it nests
	w.WriteByte('\n')
	for range min(w.depth, deepest) {
		w.WriteString("    ")
	}
}

// separate prints the comma before item i of a list.
func (w *writer) separate(i int) { w.print(when(i > 0, ", ")) }

func when(on bool, s string) string {
	if on {
		return s
	}
	return ""
}

func (w *writer) module(m *tree.Module, bindings []*binding) {
	w.print("#version 430 core\n")
	for _, name := range w.used.extensions {
		w.print("#extension ", name, " : enable\n")
	}
	x, y, z := strconv.Itoa(m.LocalSize[0]), strconv.Itoa(m.LocalSize[1]), strconv.Itoa(m.LocalSize[2])
	w.print("layout(local_size_x = ", x, ", local_size_y = ", y, ", local_size_z = ", z, ") in;\n")

	for _, t := range w.used.structs {
		w.structure(t)
	}
	for _, b := range bindings {
		w.binding(b)
	}
	w.code(m)
}

// code prints the globals that are no resources, and the functions.
func (w *writer) code(m *tree.Module) {
	for _, v := range m.Globals {
		if v.Space == tree.Input {
			w.vars[v] = v.Name
		} else if w.used.vars[v] && !v.Space.IsBlock() && v.Space != tree.Handle {
			w.newline()
			w.variable(v, v.Init, w.names.Global)
		}
	}
	w.print("\n")
	for _, fn := range slices.Backward(m.Funcs) { // the helpers come first, and yield to the author's names
		if w.funcs[fn] = "main"; fn != m.Entry {
			w.funcs[fn] = w.names.Global(legal(fn.Name))
		}
	}
	for _, fn := range m.Funcs {
		w.function(fn)
	}
}
