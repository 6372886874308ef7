package shaders

import (
	"cmp"
	"maps"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/check"
	"github.com/tandem-gpu/tandem/shaders/internal/coopmat"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Parse checks a GLSL compute shader. The name is the file's, for messages and
// for finding includes. The error, if any, is a diag.List.
func Parse(name, source string, opts Options) (_ *Program, err error) {
	defer catch(name, &err)
	features := ^tree.Features(0)
	if opts.Features != nil {
		features = *opts.Features
	}
	r := &diag.Reporter{Files: &diag.FileSet{}}
	tokens := preprocess.Run(name, source, preprocess.Options{
		Defines: opts.Defines, FS: opts.FS, IncludeDirs: opts.IncludeDirs,
		Predefined: func(macro string) bool { return check.Defines(macro, features) },
	}, r)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return fromTokens(name, tokens, opts, ^features, r)
}

func fromTokens(name string, tokens preprocess.Result, opts Options, lacks tree.Features, r *diag.Reporter) (*Program, error) {
	m := check.Module(tokens, check.Options{Entry: cmp.Or(opts.Entry, "main"), Constants: opts.Constants}, r)
	if m == nil {
		return nil, r.Err()
	}
	var plain func() (*Program, error)
	if coopmat.Use(m) >= 0 {
		lacks |= coopmat.Lower(m, coopmat.Target{
			Lacks: lacks, SubgroupSize: opts.SubgroupSize, Shapes: opts.Matrices, AnyShape: opts.AnyMatrix, Unguarded: opts.NoGuards, Limits: opts.Limits,
		}, r)
		if err := r.Err(); err != nil {
			return nil, err
		}
		if opts.SubgroupSize != 0 || opts.AnyMatrix {
			bare := Options{Entry: opts.Entry, Constants: maps.Clone(opts.Constants), NoGuards: opts.NoGuards}
			plain = func() (*Program, error) { return fromTokens(name, tokens, bare, 0, &diag.Reporter{Files: r.Files}) }
		}
	}
	p := newProgram(name, m, r.Warnings)
	p.Unguarded, p.Lacks, p.Limits, p.plain = opts.NoGuards, lacks, opts.Limits, plain
	return p, nil
}

// Plain returns the program that Parse gave as the CPU device runs it. That is p
// itself, unless it has cooperative matrices that are fitted to another device.
func (p *Program) Plain() (*Program, error) {
	if p.plain == nil {
		return p, nil
	}
	return p.plain()
}
