package shaders

import (
	"cmp"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/check"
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
	m := check.Module(tokens, check.Options{Entry: cmp.Or(opts.Entry, "main"), Constants: opts.Constants}, r)
	if m == nil {
		return nil, r.Err()
	}
	p := newProgram(name, m, r.Warnings)
	p.Unguarded, p.Lacks, p.Limits = opts.NoGuards, ^features, opts.Limits
	return p, nil
}
