package shaders

import (
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/emulate"
	"github.com/tandem-gpu/tandem/shaders/internal/large"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/pipeline"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// newProgram describes a checked module.
func newProgram(name string, m *tree.Module, warnings diag.List) *Program {
	p := &Program{Name: name, Module: m, Resources: resource.Collect(m), Warnings: warnings}
	counted := map[*tree.Var]bool{}
	tree.Each(m, func(e tree.Expr) {
		switch e := e.(type) {
		case *tree.Builtin:
			p.Cooperates = p.Cooperates || e.IsBarrier() || e.IsSubgroup()
			p.Prints = p.Prints || e.Fn.Class() == tree.ClassDebug
		case *tree.Ref:
			if e.Var.Space == tree.Shared && !counted[e.Var] {
				counted[e.Var], p.Cooperates = true, true
				p.SharedBytes += large.SharedBytes(e.Var)
			}
			p.Cooperates = p.Cooperates || e.Var.Input.IsSubgroup()
			p.Loops = p.Loops || pass.IsLargeOwn(e.Var)
		}
	})
	tree.EachStmt(m, func(s tree.Stmt) {
		_, isLoop := s.(*tree.Loop)
		p.Loops = p.Loops || isLoop || pass.MovesBulk(s)
	})
	p.Loops = p.Loops || p.SharedBytes > 32<<10
	p.Strides = p.Loops && strides(m)
	return p
}

// RunWarnings returns the warnings that writing the program gives in any language. It is
// for a device that runs the tree, and so has no Code.
func (p *Program) RunWarnings() diag.List {
	if !p.Cooperates {
		return nil
	}
	u := p.unit(pipeline.Target{})
	_ = u.Check() // an error is one of writing, which such a device does not do
	return u.Report.Warnings
}

// Features returns the optional features that the shader needs.
func (p *Program) Features() tree.Features {
	var all tree.Features
	for _, use := range p.Module.Uses {
		all |= use.Feature
	}
	return all
}

// EmulatedTypes are the features that code is written without, if the device lacks them.
const EmulatedTypes = emulate.Features

var featureRemedies = map[tree.Features]string{
	tree.FeatureDouble:       "use float",
	tree.FeatureHalf:         "use float, with packHalf2x16 for storage",
	tree.FeatureInt64:        "use uvec2 with uaddCarry and umulExtended",
	tree.FeatureInt16:        "use int or uint",
	tree.FeatureInt8:         "use int or uint, with bitfieldExtract for storage",
	tree.FeatureSubgroups:    "use shared memory and barriers",
	tree.FeatureFloatAtomics: "use atomicCompSwap on the bits",
	tree.FeatureImageAtomics: "use atomics on a buffer",
	tree.FeatureInt64Atomics: "use 32-bit atomics",

	tree.FeatureCooperativeMatrix: "parse the shader without Options.Matrices and AnyMatrix",
}

// Require returns an error, a diag.List, that names each feature that the shader
// uses beyond the given ones, and its line. It returns nil if there is none.
func (p *Program) Require(have tree.Features) error {
	r := diag.Reporter{Files: p.Module.Files}
	for _, use := range p.Module.Uses {
		if !have.Has(use.Feature) {
			r.Errorf(use.At, "this device has no %s; %s, or choose a device that has the feature",
				strings.Join(use.Feature.Names(), ", "), featureRemedies[use.Feature])
		}
	}
	return r.Err()
}
