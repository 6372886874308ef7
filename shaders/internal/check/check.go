// Package check is the compiler's third stage: it resolves the names and types
// of the parser's tree, refuses what GLSL forbids, folds constants, and builds
// the typed tree that every later stage works on.
//
// It takes the union of GLSL's versions, dialects and supported extensions, so
// a shader need not enable what it uses.
package check

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Options are the inputs of Module beside the source.
type Options struct {
	Entry     string            // the function to run
	Constants map[string]string // literals for specialization constants, by name or id
	Library   bool              // there is no entry, and the module gets every function
}

type checker struct {
	r      *diag.Reporter
	opts   Options
	m      *tree.Module
	failed int // statements given up on

	scopes
	structs  map[*tree.Type]*structInfo
	implicit map[*tree.Type]bool // arrays that take their size from the indices used
	inputs   map[tree.InputID]*tree.Var

	resources
	specialization
	foldedScalars int

	functions []*function
	helpers   map[helperKey]*function
	globals   function  // stands for the initialisers of global variables
	fn        *function // being checked
	flow      flow

	metUnknown bool // an error is about a name that nothing declares
}

// Module parses and checks a preprocessed shader. It returns nil after an error in r.
func Module(source preprocess.Result, opts Options, r *diag.Reporter) *tree.Module {
	c := &checker{
		r: r, opts: opts,
		m:        &tree.Module{Files: r.Files, Version: source.Version, ES: source.ES},
		scopes:   scopes{names: map[string]*symbol{}},
		structs:  map[*tree.Type]*structInfo{},
		implicit: map[*tree.Type]bool{},
		inputs:   map[tree.InputID]*tree.Var{},
		helpers:  map[helperKey]*function{},

		resources:      newResources(),
		specialization: newSpecialization(),
	}
	c.fn = &c.globals
	checkExtensions(source.Extensions, r)
	before := len(r.Errors)
	if decls := syntax.Parse(source.Tokens, r); len(r.Errors) == before {
		c.declarations(decls)
	}
	if r.Err() != nil {
		explainFailure(source, c.metUnknown, r)
		return nil
	}
	return c.m
}

func (c *checker) declarations(decls []syntax.Stmt) {
	for _, d := range decls {
		c.try(func() { c.topLevel(d) })
	}
	c.try(c.link)
	if c.r.Err() != nil {
		return
	}
	c.try(c.finishSpecialization)
	c.recordFeatures()
}

func (c *checker) topLevel(d syntax.Stmt) {
	switch d := d.(type) {
	case *syntax.Decl:
		c.variables(d, c.global)
	case *syntax.Defaults:
		c.defaults(d)
	case *syntax.Interface:
		c.block(d)
	case *syntax.Func:
		c.function(d)
	}
}

// bailout unwinds the checker to the enclosing try after an error.
type bailout struct{}

// fail reports an error and gives up on the current statement or declaration.
func (c *checker) fail(pos diag.Pos, format string, args ...any) {
	c.r.Errorf(pos, format, args...)
	panic(bailout{})
}

// failUnknown is fail for a name that nothing declares, and that an extension might have.
func (c *checker) failUnknown(pos diag.Pos, format string, args ...any) {
	c.metUnknown = true
	c.fail(pos, format, args...)
}

// try runs f, and reports whether it ended without an error.
func (c *checker) try(f func()) (ok bool) {
	const maxFailures = 1000 // most are silent echoes of the errors reported
	if c.r.Full() || c.failed > maxFailures {
		c.failed++
		return false
	}
	depth, fn, flow := len(c.marks), c.fn, c.flow
	defer func() {
		switch e := recover().(type) {
		case nil:
		case bailout:
			c.failed++
			c.fn, c.flow = fn, flow
			for len(c.marks) > depth {
				c.closeScope()
			}
		default:
			panic(e)
		}
	}()
	f()
	return true
}
