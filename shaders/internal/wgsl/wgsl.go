// Package wgsl writes a module as WGSL that both Chromium and native
// wgpu accept. Passes have rewritten the tree into statements that WGSL has;
// the writer prints it, and adds helper functions for what WGSL lacks.
//
// Native wgpu's compiler is naga 0.19, which knows less of the language than a
// browser does. Comments name it where it is the reason for a choice.
package wgsl

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Options are documented at shaders.WGSLOptions.
type Options struct {
	StorageFormats, ReadWriteFormats []tree.Format
	Sampling                         map[int]resource.Sampling
	CompareInCode, StrongExchange    bool
	DenseBindings, SubgroupID        bool
	Quirks                           quirk.Set
	OrdersImages                     bool // what FencesImages said of the module before its fences were merged
}

// Output is a written module.
type Output struct {
	Text, Entry string
	Slots       []resource.Slot
	SharedBytes int // that the writer added
	Witness     bool
}

// Write prints a lowered module. First has the index, among the program's resources,
// of each of its globals. Errors go to report.
func Write(m *tree.Module, first map[*tree.Var]int, opts Options, report *diag.Reporter) Output {
	w := newWriter(m, opts, report)
	w.nameGlobals()
	w.planResources(first, opts.OrdersImages)
	w.planMemory()
	if w.has(quirk.NoCompareExchange) {
		w.checkExchanges()
	}
	if w.hasWitness() {
		w.witness = w.global("has_run")
	}
	for _, fn := range m.Funcs {
		w.function(fn)
	}
	return w.assemble()
}

type writer struct {
	m      *tree.Module
	opts   Options
	report *diag.Reporter

	namer   *pass.Namer
	globals map[string]bool // the author's names at module scope
	vars    map[*tree.Var]string
	funcs   map[*tree.Func]string
	structs map[*tree.Type]*structNames

	bound        map[*tree.Var]*bound
	memory       map[*tree.Var]*memory
	shapes       map[shapeKey]*shape
	used         map[*tree.Var]bool
	inputs       map[*tree.Func]inputSet
	comparers    map[*tree.Type]string
	defined      map[string]string // the name of each generated declaration, by its text
	moduleTables map[string]string // as body.tables

	witness string // its name, if the code has one

	half, subgroups bool // the extensions to enable
	sharedBytes     int

	// The sections of the output.
	types, constants, helpers []string
	functions                 []string

	body // the function being written
}

func newWriter(m *tree.Module, opts Options, report *diag.Reporter) *writer {
	return &writer{
		m: m, opts: opts, report: report, namer: pass.NewNamer(isReserved), globals: map[string]bool{},
		vars: map[*tree.Var]string{}, funcs: map[*tree.Func]string{}, structs: map[*tree.Type]*structNames{},
		bound: map[*tree.Var]*bound{}, memory: map[*tree.Var]*memory{}, shapes: map[shapeKey]*shape{},
		used: map[*tree.Var]bool{}, inputs: map[*tree.Func]inputSet{}, defined: map[string]string{},
		comparers: map[*tree.Type]string{}, moduleTables: map[string]string{},
	}
}

// unsupported reports something that WGSL cannot do, and returns a filler.
func (w *writer) unsupported(at diag.Pos, what, remedy string) code {
	w.report.Errorf(at, "WebGPU has no %s; %s", what, remedy)
	return code{text: "?"}
}

func (w *writer) assemble() Output {
	slots, bindings := w.declareSlots()
	var variables, directives []string
	for _, v := range w.m.Globals {
		if w.used[v] && (v.Space == tree.Private || v.Space == tree.Shared) {
			variables = append(variables, w.variable(v))
		}
	}
	if w.half {
		directives = append(directives, "enable f16;")
	}
	if w.subgroups { // GLSL's subgroup functions are defined for whichever invocations are active
		directives = append(directives, "enable subgroups;", "diagnostic(off, subgroup_uniformity);")
	}
	sections := []string{strings.Join(directives, "\n")}
	sections = append(sections, w.types...)
	for _, lines := range [][]string{w.constants, bindings, variables} {
		sections = append(sections, strings.Join(lines, "\n"))
	}
	sections = slices.DeleteFunc(slices.Concat(sections, w.functions, w.helpers), func(s string) bool { return s == "" })
	return Output{Text: strings.Join(sections, "\n\n") + "\n", Entry: w.funcs[w.m.Entry], Slots: slots, SharedBytes: w.sharedBytes, Witness: w.witness != ""}
}

func (w *writer) variable(v *tree.Var) string {
	if w.checkLength(v); v.Space == tree.Shared {
		return "var<workgroup> " + w.vars[v] + ": " + w.storedType(v) + ";"
	}
	text := "var<private> " + w.vars[v] + ": " + w.typeName(v.Type)
	if c, ok := v.Init.(*tree.Const); ok && !isZero(c.Bits) {
		text += " = " + w.literal(c.T, c.Bits).text
	}
	return text + ";"
}
