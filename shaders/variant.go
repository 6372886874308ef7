package shaders

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/debug"
	"github.com/tandem-gpu/tandem/shaders/internal/launch"
	"github.com/tandem-gpu/tandem/shaders/internal/pipeline"
	"github.com/tandem-gpu/tandem/shaders/internal/tune"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// VariantOptions say how Variant rewrites a program.
type VariantOptions struct {
	// Formats gives images their formats, by index in Resources. The elements of
	// an array of images share one.
	Formats map[int]tree.Format
	// DebugBytes, if not zero, turns on debugPrintfEXT and assert, with that much
	// room for lines. If the shader Prints, the variant takes the buffer block named
	// DebugBlock, which its Debug reads.
	DebugBytes int
	// Launch is for package compute, which splits, trims and reshapes launches.
	Launch *shape.Options
	// Quirks are those of the driver that will run the variant.
	Quirks quirk.Set
}

// DebugLog reads the buffer of a variant with DebugBytes.
type DebugLog = debug.Log

// DebugBlock is the block that a variant with DebugBytes adds.
const DebugBlock = debug.Block

// Variant returns a rewritten copy of p. Its Resources start with those of p, in
// the same order; the variables of any that follow are marked Added. An error is a diag.List.
func (p *Program) Variant(options VariantOptions) (variant *Program, err error) {
	defer catch(p.Name, &err)
	if !p.Prints {
		options.DebugBytes = 0
	}
	if len(options.Formats) == 0 && options.Launch == nil && options.DebugBytes <= 0 {
		return p, nil
	}
	u := p.unit(pipeline.Target{Quirks: options.Quirks, DebugBytes: options.DebugBytes, Launch: options.Launch})
	u.Tuned = options.Launch != nil && options.Quirks.Tuned() && !tune.Marked(p.Module)
	for i, r := range p.Resources {
		if format, ok := options.Formats[i]; ok {
			if info, known := format.Info(); !known || r.Kind != resource.Image || info.Kind() != r.Type.Kind {
				return nil, failure(p.Name, "the "+r.Type.String()+" "+r.Name+" cannot have the format '"+string(format)+"'")
			}
			u.Module.Globals[slices.Index(p.Module.Globals, r.Var)].Format = format
		}
	}
	if err := u.Variant(); err != nil {
		return nil, err
	}
	variant = newProgram(p.Name, u.Module, slices.Concat(p.Warnings, u.Report.Warnings))
	variant.Limits, variant.tuned = p.Limits, u.Tuned
	if options.Launch != nil && options.Launch.Narrow > 0 {
		variant.Limits.Invocations = options.Launch.Narrow
	}
	variant.Debug, variant.Unguarded, variant.Lacks = cmp.Or(u.Debug, p.Debug), p.Unguarded, p.Lacks
	return variant, nil
}

// Tuning is for package compute, as VariantOptions.Launch is.
func (p *Program) Tuning() shape.Tuning {
	if !p.Cooperates {
		return shape.Tuning{SharesLoops: p.Loops && !tune.Marked(p.Module) && launch.SharesLoops(p.Module)}
	}
	if p.plain != nil || !p.Limits.Allows(p.Module.LocalSize) || p.SharedBytes > p.Limits.SharedBytes/2 {
		return shape.Tuning{}
	}
	return shape.Tuning{Narrow: tune.Threads(p.Module)}
}

// unit starts a copy of the program on its way through the passes.
func (p *Program) unit(target pipeline.Target) *pipeline.Unit {
	target.Unguarded, target.Lacks = p.Unguarded, target.Lacks|p.Lacks
	target.Limits, target.Tuned = p.Limits, p.tuned
	return pipeline.New(p.Module, p.Resources, target)
}
