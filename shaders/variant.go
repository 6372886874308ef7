package shaders

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/debug"
	"github.com/tandem-gpu/tandem/shaders/internal/launch"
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
	// Launch, if not nil, lets the host split, trim and reshape launches.
	Launch *LaunchOptions
}

// LaunchOptions are the freedoms that a variant gives the host. The variant takes
// the uniform block named LaunchBlock, whose members say what each dispatch covers.
type LaunchOptions = launch.Options

// DebugLog reads the buffer of a variant with DebugBytes.
type DebugLog = debug.Log

// DebugBlock is the block that a variant with DebugBytes adds.
const DebugBlock = debug.Block

// The blocks that a variant with LaunchOptions adds, and the values they involve.
const (
	LaunchBlock      = launch.InputsBlock
	StatusBlock      = launch.StatusBlock
	StatusLoopRounds = launch.StatusLoopRounds
	FoldWidth        = launch.FoldWidth
)

// Variant returns a rewritten copy of p. Its Resources start with those of p, in
// the same order; the variables of any that follow are marked Added. An error is a diag.List.
func (p *Program) Variant(options VariantOptions) (variant *Program, err error) {
	defer catch(p.Name, &err)
	debugging := options.DebugBytes > 0 && p.Prints
	if len(options.Formats) == 0 && options.Launch == nil && !debugging {
		return p, nil
	}
	m := p.Module.Clone()
	var measured []*tree.Var
	for i, r := range p.Resources {
		v := m.Globals[slices.Index(p.Module.Globals, r.Var)]
		if format, ok := options.Formats[i]; ok {
			if info, known := format.Info(); !known || r.Kind != resource.Image || info.Kind() != r.Type.Kind {
				return nil, failure(p.Name, "the "+r.Type.String()+" "+r.Name+" cannot have the format '"+string(format)+"'")
			}
			v.Format = format
		}
		if r.Measured && r.Element == 0 {
			measured = append(measured, v)
		}
	}
	log := p.Debug
	if debugging {
		log = debug.Apply(m, options.DebugBytes)
	}
	if options.Launch != nil {
		launch.Apply(m, measured, *options.Launch)
	}
	variant = newProgram(p.Name, m, p.Warnings)
	variant.Debug = log
	return variant, nil
}
