// Package spirv writes a module as SPIR-V 1.3 for Vulkan 1.1, with GLSL's memory model unless cooperative matrices need Vulkan's. Passes
// have flattened the tree and given it its guards. The writer adds only those of images, and
// avoids the instructions that leave undefined what Tandem defines. docs/spirv.md has the rules.
package spirv

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// Options are documented at shaders.SPIRVOptions.
type Options struct {
	Features                                        vulkan.Features
	Push                                            []int
	PushBytes                                       int
	DenseBindings, PlainImages, RobustImages, Strip bool
	Quirks                                          quirk.Set
}

// Output is a written module.
type Output struct {
	Words    []uint32
	Slots    []resource.Slot
	Requires vulkan.Features
}

type writer struct {
	module
	m      *tree.Module
	opts   Options
	report *diag.Reporter
	uses   survey

	requires vulkan.Features
	std      id // GLSL.std.450
	files    map[string]id

	types     map[*tree.Type]id
	stored    map[storedKey]id
	constants map[*tree.Const]id
	tables    map[id]id // the variable that holds a constant
	floats    kinds     // that the code has

	vars   map[*tree.Var]place
	bound  map[*tree.Var]*bound
	inputs []id
	funcs  map[*tree.Func]id
	safe   map[*tree.Func]bool // what isHarmless has found

	body // the function being written
}

// Write writes a lowered module. First has the index in resources, which are the
// program's, of each of its globals. Errors go to report.
func Write(m *tree.Module, resources []resource.Resource, first map[*tree.Var]int, opts Options, report *diag.Reporter) Output {
	w := &writer{
		module: module{interned: map[string]id{}, strip: opts.Strip}, m: m, opts: opts, report: report, files: map[string]id{},
		types: map[*tree.Type]id{}, stored: map[storedKey]id{}, constants: map[*tree.Const]id{}, tables: map[id]id{},
		vars: map[*tree.Var]place{}, bound: map[*tree.Var]*bound{}, funcs: map[*tree.Func]id{}, safe: map[*tree.Func]bool{},
	}
	w.enable(capShader)
	w.std = w.newID()
	w.uses = surveyOf(m, opts.Features)
	bindings := w.bind(resources, first)
	for _, fn := range m.Funcs {
		w.function(fn)
	}
	out := Output{Words: w.assemble(w.head()), Requires: w.requires}
	for _, b := range bindings {
		out.Slots = append(out.Slots, b.Slot)
	}
	return out
}

// need notes that the code uses a feature, and reports the line at hand if the device lacks it.
func (w *writer) need(feature vulkan.Features) {
	if missing := feature &^ w.opts.Features &^ w.requires; missing != 0 {
		w.report.Errorf(w.at, "this needs Vulkan's %s, which the device lacks; do without it, or choose a device that has it",
			strings.Join(missing.Names(), " and "))
	}
	w.requires |= feature
}

// needCapability is need for a feature that SPIR-V has a capability for.
func (w *writer) needCapability(feature vulkan.Features, capability uint32) {
	w.need(feature)
	w.enable(capability)
}

// head returns the instructions that describe the entry point.
func (w *writer) head() (s section) {
	entry, size := w.funcs[w.m.Entry], w.m.LocalSize
	w.put(&s, opExtInstImport, append([]uint32{w.std}, literal("GLSL.std.450")...)...)
	w.put(&s, opMemoryModel, addressingLogical, w.memoryModel())
	w.put(&s, opEntryPoint, slices.Concat([]uint32{modelCompute, entry}, literal("main"), w.inputs)...)
	w.put(&s, opExecutionMode, entry, modeLocalSize, uint32(size[0]), uint32(size[1]), uint32(size[2]))
	for _, c := range floatControls {
		if w.floats.has(c.kind) && w.opts.Features.Has(c.feature) {
			w.needCapability(c.feature, c.capability)
			w.extend("SPV_KHR_float_controls")
			w.put(&s, opExecutionMode, entry, c.mode, uint32(8*c.kind.Size()))
		}
	}
	if !w.strip {
		language := uint32(languageGLSL)
		if w.m.ES {
			language = languageESSL
		}
		w.put(&w.strings, opSource, language, uint32(w.m.Version), w.file(w.m.Files.Position(0).File))
	}
	return s
}

// floatControls are asked for wherever the device has them. Without them Vulkan lets a
// driver assume that no float is a NaN, an infinity or minus zero, and round as it likes.
var floatControls = []struct {
	kind             tree.Kind
	feature          vulkan.Features
	capability, mode uint32
}{
	{tree.Half, vulkan.ShaderSignedZeroInfNanPreserveFloat16, capSignedZeroInfNanPreserve, modeSignedZeroInfNanPreserve},
	{tree.Float, vulkan.ShaderSignedZeroInfNanPreserveFloat32, capSignedZeroInfNanPreserve, modeSignedZeroInfNanPreserve},
	{tree.Double, vulkan.ShaderSignedZeroInfNanPreserveFloat64, capSignedZeroInfNanPreserve, modeSignedZeroInfNanPreserve},
	{tree.Half, vulkan.ShaderDenormPreserveFloat16, capDenormPreserve, modeDenormPreserve},
	{tree.Double, vulkan.ShaderDenormPreserveFloat64, capDenormPreserve, modeDenormPreserve},
	{tree.Half, vulkan.ShaderRoundingModeRTEFloat16, capRoundingModeRTE, modeRoundingModeRTE},
	{tree.Double, vulkan.ShaderRoundingModeRTEFloat64, capRoundingModeRTE, modeRoundingModeRTE},
}

// file returns the string that names a source file.
func (w *writer) file(name string) id {
	if w.files[name] == 0 {
		w.files[name] = w.newID()
		w.put(&w.strings, opString, append([]uint32{w.last}, literal(name)...)...)
	}
	return w.files[name]
}
