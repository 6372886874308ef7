// Package runner runs shaders on data from files, on one device or on all to compare them.
//
// A [Job] says what to do, in terms of the shaders' own names. [Open] compiles it, which
// gives those names their meaning. The [Runner] then reads the inputs into variables,
// copies these to a session on each device, runs the steps and writes the outputs.
//
// Nothing here knows how a user spelt the job. An error starts with the label of the
// part at fault, and may end in a remedy, which the front end words.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/shaders"
)

// A Job is some shaders, which run in turn on what they share by name.
type Job struct {
	Shaders []Shader
	Device  string // a selector; "all" runs every device and compares them

	Inputs   []Given[Input]
	Values   []Given[[]string] // literals, for a constant, a uniform or a member of a buffer
	Zeros    []Given[int]      // the number of a buffer's elements
	Images   []Given[ImageShape]
	Samplers []Given[compute.Sampler]
	Outputs  []Given[File]
	Swaps    [][2]Ref // exchanged after each step

	// Capture, if not nil, stands for all but the outputs, and the results are compared with its own. See ShaderOf.
	Capture *capture.Capture
	Trace   *Trace // or nil

	Show *Given[Look] // drawn in a window after each step, or as Every says; the goroutine of Open must then do the rest

	Steps     int     // from 1
	Every     int     // the steps between writings of the numbered outputs, or 0
	Tolerance float64 // the share by which two devices' floats may differ

	Stdin    io.Reader // nil if a shader came from it
	Stdout   io.Writer
	Debug    io.Writer // takes what the shaders print; nil leaves printing and asserts off
	Warn     func(error)
	Progress Progress
	// BeforeStep, if not nil, is called before each step is queued. They count from 1.
	BeforeStep func(step int)
}

// A Ref names something in the shaders.
type Ref struct {
	Name  string
	Label string // how errors quote the part of the job that has the name
}

func (r Ref) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.Label, fmt.Errorf(format, args...))
}

// Given is what a job gives to a name.
type Given[T any] struct {
	Ref
	Value T
}

// An Input is a file, and what settles how to read it.
type Input struct {
	File
	Options datafile.Options
}

// Progress shows the share of the work that is done, until it is cleared for an output.
type Progress interface {
	Show(done float64)
	Clear()
}

// A Shader is GLSL source or a saved kernel, and the size of its launch.
type Shader struct {
	Name, Text string
	Options    shaders.Options
	Grid       compute.Grid
}

// Compile makes the shader's kernel.
func (s Shader) Compile(ctx context.Context, device *compute.Device) (*compute.Kernel, error) {
	if compute.IsSaved([]byte(s.Text)) {
		kernel, err := device.Load(ctx, strings.NewReader(s.Text))
		if errors.Is(err, compute.ErrLoad) {
			err = fmt.Errorf("%s: %w", s.Name, err)
		}
		return kernel, err
	}
	options := []compute.CompileOption{
		compute.Name(s.Name), compute.Entry(s.Options.Entry), compute.IncludeFS(s.Options.FS), compute.SearchPath(s.Options.IncludeDirs...),
	}
	if s.Options.NoGuards {
		options = append(options, compute.NoGuards())
	}
	for name, value := range s.Options.Defines {
		options = append(options, compute.Define(name, value))
	}
	for name, value := range s.Options.Constants {
		options = append(options, compute.Constant(name, value))
	}
	return device.Compile(ctx, s.Text, options...)
}
