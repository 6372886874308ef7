// Package glsl writes a checked tree as GLSL 4.30 core, for OpenGL. It lowers
// what that language lacks (Vulkan's dialect above all), numbers the bindings,
// and prints the result with the author's names, functions and loops.
package glsl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Options say which indices are kept in range, and what the driver has.
type Options struct {
	ClampLocal   bool     // all but those of ClampBuffers
	ClampBuffers bool     // into the arrays of buffer blocks
	Extensions   []string // nil if unknown
}

// Write returns the code for a module, which it leaves as it is, and the
// bindings of the module's resources.
func Write(original *tree.Module, resources []resource.Resource, opts Options) (string, []resource.Slot, error) {
	m := original.Clone()
	b := &builder{m: m, wordwise: map[*tree.Var]*wordBlock{}, made: map[any]*tree.Func{}}
	bind := newBinder(b, original, resources)

	report := &diag.Reporter{Files: m.Files}
	if opts.Extensions != nil {
		checkAtomics(m, opts.Extensions, report)
	}
	pass.MoveInitializers(m, func(*tree.Const) bool { return true })
	zeroShared(m)
	pass.DropDebug(m)
	if pass.Specialize(m, report); report.Err() != nil {
		return "", nil, report.Err()
	}
	pass.Unroll(m)
	// Drivers disagree on the order of side effects in an expression, and
	// OpenGL wants one index into an array of resources for a whole group.
	pass.Flatten(m, isBufferStruct)
	pass.LoopCopies(m)
	pass.PlainLoops(m)
	pass.WholeVectors(m)
	pass.GuardStores(m)
	pass.CopyColumns(m)
	bind.blocksAndImages(pass.SplitResources(m))

	bounds := findBounds(m)
	b.rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Index:
			bounds.clamp(e, opts)
		case *tree.Builtin:
			if len(e.Args) > 0 && isSampled(e.Args[0].Type()) {
				return bind.sampled(e)
			}
		}
		return b.portable(e, bounds)
	})
	if len(b.wordwise) > 0 {
		m.Roots(b.useWords)
	}
	m.Funcs = append(b.helpers, m.Funcs...)
	hideConstants(m)

	w := newWriter(m)
	w.module(m, bind.bindings)
	return w.String(), bind.slots(), w.err
}

// isBufferStruct reports whether an argument is a struct in a buffer. NVIDIA's driver (580)
// refuses to pass one by value (C1317) if the block is coherent, volatile or restrict.
func isBufferStruct(arg tree.Expr) bool {
	v := tree.Root(arg)
	return v != nil && v.Space == tree.Storage && arg.Type().Base().Class == tree.Struct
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
	globals := slices.DeleteFunc(m.Globals, func(v *tree.Var) bool { return !w.used.vars[v] || v.Space.IsBlock() || v.Space == tree.Handle })
	for _, v := range globals {
		if v.Space == tree.Input {
			w.vars[v] = v.Name
			continue
		}
		w.newline()
		w.variable(v, v.Init, w.names.Global)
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
