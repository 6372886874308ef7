// Package capture holds one launch with all that it takes to run it again: the kernel,
// the size, what each argument held before, and what the device left in it.
//
// Call.Capture in package compute makes one, and so does the dashboard. Device.Restore
// readies it on any device, and package debugger follows its invocations. As a file, it
// is what tandem run replays.
package capture

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/kernelfile"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/sources"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Capture is one launch of a kernel.
type Capture struct {
	Kernel    []byte   // as Kernel.Save writes it, without any driver's binary
	Count     [3]int64 // of invocations
	Arguments []Argument

	// The device that ran it. Its features decide which extensions' macros the shader saw.
	Device       string
	Features     tree.Features
	SubgroupSize [2]int // the least and the most; zero if subgroups were emulated
}

// Argument is what one of the shader's resources was given.
type Argument struct {
	Name string // see the function Name

	// Before holds a block's bytes, or the texels of each of an image's levels in turn.
	// After is nil unless the shader can write them and the launch succeeded.
	Before, After []byte

	// Buffer numbers from 1 the buffer that a block was bound to, at Offset. It is
	// zero for uniforms that were given as values.
	Buffer int
	Offset int64

	// These describe an image. A storage image has only the level that was bound.
	Format tree.Format
	Size   [3]int
	Levels int

	Sampler driver.Sampler
}

// Name returns the name of a resource's Argument, such as "ssbo Particles".
func Name(r *resource.Resource) string {
	switch r.Kind {
	case resource.Loose:
		return r.Kind.String()
	case resource.Counters:
		return r.Address()
	}
	return r.Kind.String() + " " + r.Name
}

// HasResults reports whether the capture holds what the launch left in any argument.
func (c *Capture) HasResults() bool {
	return slices.ContainsFunc(c.Arguments, func(a Argument) bool { return a.After != nil })
}

// SetResults gives c as its results what a later snapshot of the same call found.
func (c *Capture) SetResults(program *shaders.Program, later *Capture) {
	for i := range program.Resources {
		if r := &program.Resources[i]; r.Written {
			if a, b := c.find(r), later.find(r); a != nil && b != nil {
				a.After = b.Before
			}
		}
	}
}

func (c *Capture) find(r *resource.Resource) *Argument {
	name := Name(r)
	if i := slices.IndexFunc(c.Arguments, func(a Argument) bool { return a.Name == name }); i >= 0 {
		return &c.Arguments[i]
	}
	return nil
}

// Launch is a Capture that is known to fit a checked shader. It serves the packages
// that replay one, and is unstable: any release may change it.
type Launch struct {
	*Capture
	Program *shaders.Program
	Bound   []*Argument // parallel to the program's Resources; nil for one that is not used
	Groups  [3]int64
}

// Open checks the captured shader as the capture's device saw it.
func (c *Capture) Open() (*Launch, error) {
	file, err := kernelfile.Decode(c.Kernel)
	if err != nil {
		return nil, fmt.Errorf("the capture's kernel: %w", err)
	}
	program, err := shaders.Parse(file.Name, file.Source, shaders.Options{
		Defines: file.Defines, Constants: file.Constants, Entry: file.Entry, IncludeDirs: file.Dirs,
		FS: sources.TextsOf(file.Includes), Features: &c.Features, NoGuards: file.NoGuards,
	})
	if err != nil {
		return nil, err
	}
	return c.Fit(program)
}

// Fit checks that the capture has all that a program needs.
func (c *Capture) Fit(p *shaders.Program) (*Launch, error) {
	p, err := p.Plain()
	if err != nil {
		return nil, err
	}
	l := &Launch{Capture: c, Program: p, Bound: make([]*Argument, len(p.Resources))}
	all := 1.0
	for axis, n := range c.Count {
		size := int64(p.Module.LocalSize[axis])
		l.Groups[axis], all = (n+size-1)/size, all*float64(n)
		if n < 0 || n > 1<<32 || l.Groups[axis] >= 1<<32 || all > 1<<48 || (p.Cooperates || p.Strides) && n%size != 0 && !slices.Contains(c.Count[:], 0) {
			return nil, fmt.Errorf("the capture does not fit %s, which cannot be launched with the counts %v", p.Name, c.Count)
		}
	}
	for i := range p.Resources {
		r := &p.Resources[i]
		if !r.Used {
			continue
		}
		if l.Bound[i] = c.find(r); l.Bound[i] == nil {
			return nil, fmt.Errorf("the capture has nothing for %s of %s", params.Describe(r), p.Name)
		}
		if fault := l.Bound[i].misfit(r); fault != "" {
			return nil, fmt.Errorf("the capture does not fit %s of %s: %s", params.Describe(r), p.Name, fault)
		}
	}
	return l, nil
}

// misfit says what is wrong with an argument, or returns "".
func (a *Argument) misfit(r *resource.Resource) string {
	s := a.Sampler
	switch {
	case a.After != nil && len(a.After) != len(a.Before):
		return fmt.Sprintf("it has %d bytes before the launch, and %d after", len(a.Before), len(a.After))
	case max(s.Filter, s.MipFilter) > driver.Linear || slices.Max(s.Wrap[:]) > driver.ClampToBorder:
		return "its sampler has an unknown filter or wrap"
	case r.Kind == resource.Sampler:
		return ""
	case !r.Kind.IsBlock():
		return a.misfitImage(r)
	case len(a.Before) < r.Layout.End():
		return fmt.Sprintf("it has %d bytes, and needs %d", len(a.Before), r.Layout.End())
	case a.Buffer == 0 && !r.Kind.IsUniform(), a.Buffer != 0 && r.Kind == resource.Loose, a.Offset < 0, a.Offset > 1<<48:
		return "it has no place in a buffer"
	}
	return ""
}

func (a *Argument) misfitImage(r *resource.Resource) string {
	format, known := a.Format.Info()
	if !known || format.Kind() != r.Type.Kind || r.Format != tree.NoFormat && r.Format != a.Format {
		return fmt.Sprintf("it has the format %q", a.Format)
	}
	desc, longest := a.Image(r), max(a.Size[0], a.Size[1])
	layered := desc.Arrayed || desc.Dim == tree.Dim3D
	if desc.Dim == tree.Dim3D {
		longest = max(longest, a.Size[2])
	}
	switch {
	case slices.Min(a.Size[:]) < 1, float64(a.Size[0])*float64(a.Size[1])*float64(a.Size[2]) > float64(len(a.Before)),
		desc.Dim == tree.Dim1D && a.Size[1] != 1,
		desc.Dim == tree.DimCube && (a.Size[0] != a.Size[1] || a.Size[2]%6 != 0 || !layered && a.Size[2] != 6),
		desc.Dim != tree.DimCube && !layered && a.Size[2] != 1:
		return fmt.Sprintf("it has the size %v, and %d bytes", a.Size, len(a.Before))
	case a.Levels < 1 || a.Levels > bits.Len(uint(longest)) || r.Kind == resource.Image && a.Levels > 1:
		return fmt.Sprintf("it has %d levels", a.Levels)
	}
	if want := a.LevelStart(r, a.Levels); len(a.Before) != want {
		return fmt.Sprintf("it has %d bytes, and needs %d", len(a.Before), want)
	}
	return ""
}

// Image returns the shape of the image that is the argument of r.
func (a *Argument) Image(r *resource.Resource) driver.ImageDesc {
	desc := driver.ImageDesc{Dim: r.Type.Dim, Arrayed: r.Type.Arrayed, Format: a.Format, Size: a.Size, Levels: a.Levels}
	switch desc.Dim {
	case tree.DimRect:
		desc.Dim = tree.Dim2D
	case tree.DimBuffer:
		desc.Dim = tree.Dim1D
	default:
	}
	return desc
}

// LevelStart returns where a level of that image starts in Before.
func (a *Argument) LevelStart(r *resource.Resource, level int) (offset int) {
	format, _ := a.Format.Info()
	for n := range level {
		size := a.Image(r).LevelSize(n)
		offset += size[0] * size[1] * size[2] * format.Size()
	}
	return offset
}
