// Package pipeline takes a checked module through the passes that its target
// calls for, and on to the writer. The passes and their order are in table.go.
package pipeline

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/hook"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/arith"
	"github.com/tandem-gpu/tandem/shaders/internal/debug"
	"github.com/tandem-gpu/tandem/shaders/internal/glsl"
	"github.com/tandem-gpu/tandem/shaders/internal/launch"
	"github.com/tandem-gpu/tandem/shaders/internal/wgsl"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Output is a set of the things that a module can be made into.
type Output uint8

// The outputs.
const (
	Variant Output = 1 << iota // another checked module, for the host to launch
	GLSL
	WGSL
	SPIRV

	code = GLSL | WGSL | SPIRV
)

// Pass is one rewrite of the tree.
type Pass struct {
	Name  string
	For   Output
	After string // the pass that must come before it, if any

	// What calls for it. One with none of these is run for every shader.
	Quirk quirk.Quirk      // a fault of the driver
	Guard bool             // a rule for what GLSL leaves undefined, unless the author waives those
	When  func(*Unit) bool // anything else

	Needed bool      // later passes or the writer rely on it, so it cannot be switched off
	Leaves hook.Form // the form of the tree from here on, if that changes
	Run    func(*Unit)
}

// Target describes what a module is compiled for.
type Target struct {
	Quirks    quirk.Set
	Lacks     tree.Features
	Limits    shape.Limits
	Unguarded bool // the author has asked for no guards
	Robust    bool // the device checks accesses against the end of a buffer
	Tuned     bool // it gets the rewrites that serve only speed

	// For a Variant.
	DebugBytes int
	Launch     *shape.Options

	Extensions []string // of an OpenGL driver, or nil if unknown
}

// Unit is a module on its way through the passes.
type Unit struct {
	Target
	Output Output
	Module *tree.Module
	Report *diag.Reporter

	// Resources are those of the module as it was given, and First has the index of
	// the first one that each global of Module stands for.
	Resources []resource.Resource
	First     map[*tree.Var]int

	// What the passes have added.
	AddedSharedBytes int
	Debug            *debug.Log

	// The state that several passes share.
	launch      *launch.Rewriter
	arith       *arith.Rules
	gl          *glsl.Lowering
	form        hook.Form
	live        map[*tree.Builtin]tree.Expr // as in barrier.Options
	excess      []*tree.Var                 // the shared variables that do not fit
	settled     map[quirk.Quirk]bool        // the quirks that the language decides, and not the driver
	usedBuffers int                         // of Launch.Spare
}

// New returns a unit with a copy of source, whose resources are given.
func New(source *tree.Module, resources []resource.Resource, target Target) *Unit {
	u := &Unit{
		Target: target, Module: source.Clone(), Report: &diag.Reporter{Files: source.Files},
		Resources: resources, First: map[*tree.Var]int{},
	}
	u.arith = arith.New(u.Module, u.Quirks)
	first := map[*tree.Var]int{}
	for i, r := range slices.Backward(resources) {
		first[r.Var] = i
	}
	for i, v := range source.Globals {
		if at, ok := first[v]; ok {
			u.First[u.Module.Globals[i]] = at
		}
	}
	return u
}

// Variant rewrites the unit's module for its host.
func (u *Unit) Variant() error {
	u.findExcess()
	return u.run(Variant, passes)
}

// WGSL returns the unit's module as WGSL.
func (u *Unit) WGSL(options wgsl.Options) (wgsl.Output, error) {
	options.Quirks, options.OrdersImages = u.Quirks, wgsl.FencesImages(u.Module)
	table := passes
	if quirk.Translates {
		table = slices.Concat(passes, translatedPasses)
	}
	if err := u.run(WGSL, table); err != nil {
		return wgsl.Output{}, err
	}
	out := wgsl.Write(u.Module, u.First, options, u.Report)
	return out, u.Report.Err()
}

// GLSL returns the unit's module as GLSL 4.30, and the bindings of its resources.
func (u *Unit) GLSL() (string, []resource.Slot, error) {
	u.gl = glsl.NewLowering(u.Module, u.Resources, u.First, u.Quirks)
	if u.Quirks.Has(quirk.PartialTypes) && len(u.Module.Uses) > 0 {
		u.Lacks |= glsl.PartialTypes(u.Module)
	}
	if u.Extensions != nil {
		glsl.CheckAtomics(u.Module, u.Extensions, u.Report)
	}
	if err := u.run(GLSL, slices.Concat(passes, nativePasses)); err != nil {
		return "", nil, err
	}
	return u.gl.Write()
}

// Check runs the passes that warn of what no device does as the author may expect.
func (u *Unit) Check() error { return u.runThrough(GLSL, "barriers") }

func (u *Unit) runThrough(output Output, last string) error {
	return u.run(output, passes[:1+slices.IndexFunc(passes, func(p Pass) bool { return p.Name == last })])
}

// calledFor reports whether the unit needs a pass.
func (u *Unit) calledFor(p *Pass) bool {
	has, settled := u.settled[p.Quirk]
	if !settled {
		has = p.Quirk == quirk.None || u.Quirks.Has(p.Quirk)
	}
	return p.For&u.Output != 0 && has && (!p.Guard || !u.Unguarded) && (p.When == nil || p.When(u))
}

func (u *Unit) run(output Output, table []Pass) error {
	u.Output = output
	switches, err := readSwitches()
	if err != nil {
		return err
	}
	for i := range table {
		p := &table[i]
		if err := u.Report.Err(); err != nil {
			return err
		}
		if !u.calledFor(p) || switches.skips(p) {
			continue
		}
		p.Run(u)
		u.form = max(u.form, p.Leaves)
		switches.print(p, u.Module)
		if hook.AfterPass != nil && u.Report.Err() == nil {
			if err := hook.AfterPass(u.Module, u.form); err != nil {
				panic("after the pass " + p.Name + ": " + err.Error())
			}
		}
	}
	return u.Report.Err()
}
