package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A plan is a checked command line, with its input files read.
type plan struct {
	*runFlags
	given     map[string][]assignment // by flag
	stages    []*stage
	variables []*variable
	exchanges [][2]*variable
	outputs   []*output
	warn      func(message string)

	ctx          context.Context // ends the reading of inputs
	stdin        io.Reader       // nil once something has taken it
	sharesMemory bool            // some device keeps its buffers in the host's memory
	cleanups     []func()
}

// A stage is one shader, with its arguments.
type stage struct {
	source
	launch
	options   []compute.CompileOption
	constants map[string]bool // the settings that are its specialization constants
	kernel    *compute.Kernel // on the best device; it gives the names their meaning
	uniforms  compute.Args
	bound     map[*resource.Resource]argument
	samplers  map[*resource.Resource]compute.Sampler
}

// An argument is a variable, by a name that one shader knows it by.
type argument struct {
	name string
	*variable
}

// A variable is a buffer or image that the command line names. Each of the
// shaders may know it as one of its resources.
type variable struct {
	name     string
	resource *resource.Resource // in the first shader that has it
	kind     compute.ImageKind  // likewise
	written  bool               // by some shader
	format   tree.Format        // that some shader declares

	size    int         // of a buffer in bytes; -1 until a flag gives it
	pieces  []piece     // what it holds at first, apart from zeros
	picture image.Image // or this, for an image,
	texels  []byte      // or these
	image   imageShape
}

// newPlan does all that needs no device.
func newPlan(cmd *cobra.Command, f *runFlags, paths []string) (*plan, error) {
	if err := f.validate(len(paths)); err != nil {
		return nil, err
	}
	p := &plan{runFlags: f, given: map[string][]assignment{}, ctx: cmd.Context()}
	if !slices.Contains(paths, "-") {
		p.stdin = cmd.InOrStdin()
	}
	p.warn = func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), "tandem: warning:", message) }
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	for flag, values := range map[string][]string{
		"in": f.in, "zero": f.zero, "set": f.set, "image": f.images, "sampler": f.samplers,
		"out": f.out, "columns": f.columns, "skip-rows": f.skipRows,
	} {
		form, _ := pflag.UnquoteUsage(cmd.Flag(flag))
		if p.given[flag], err = assignments(flag, form, values); err != nil {
			return nil, err
		}
	}
	if f.every > 0 && !slices.ContainsFunc(p.given["out"], func(a assignment) bool { return parseFile(a.value).numbered() }) {
		return nil, usagef("--every needs an output with the step in its name, such as --out pos=pos-%%05d.npy, or one that is printed")
	}
	for i, path := range paths {
		src, err := readSource(cmd, path)
		if err != nil {
			return nil, err
		}
		if src.saved() && (len(f.defines) > 0 || len(f.includeDirs) > 0 || f.entry != "") {
			return nil, usagef("%s is a saved kernel, so -D, -I and --entry cannot change it; give them to tandem compile", path)
		}
		p.stages = append(p.stages, newStage(src, f.launches[min(i, len(f.launches)-1)], options, p.given["set"]))
	}
	return p, nil
}

func newStage(src source, size launch, options shaders.Options, settings []assignment) *stage {
	s := &stage{
		source: src, launch: size, constants: map[string]bool{}, uniforms: compute.Args{},
		bound: map[*resource.Resource]argument{}, samplers: map[*resource.Resource]compute.Sampler{},
	}
	s.options = append(compileOptions(options), compute.Name(src.name))
	if len(settings) == 0 {
		return s
	}
	// Only the shader knows which settings are constants. Compiling reports its errors.
	program, err := shaders.Parse(src.name, src.text, options)
	if err != nil {
		return s
	}
	for _, a := range settings {
		for _, c := range program.Module.Constants {
			if a.name == c.Name || a.name == strconv.Itoa(c.ID) {
				s.constants[a.name], s.options = true, append(s.options, compute.Constant(a.name, a.value))
			}
		}
	}
	return s
}

// compile makes the stage's kernel, of source or of a saved kernel.
func (s *stage) compile(ctx context.Context, device *compute.Device) (*compute.Kernel, error) {
	if !s.saved() {
		return device.Compile(ctx, s.text, s.options...)
	}
	kernel, err := device.Load(ctx, strings.NewReader(s.text))
	if errors.Is(err, compute.ErrLoad) {
		err = fmt.Errorf("%s: %w", s.name, err)
	}
	return kernel, err
}

// resolve finds what the flags name in the stages' kernels, and reads the inputs.
func (p *plan) resolve() error {
	inputs, err := p.readingOptions()
	if err != nil {
		return err
	}
	// Outputs come before inputs, so that a mistake in one shows before a long read.
	for _, step := range []struct {
		flag  string
		apply func(assignment) error
	}{
		{"out", p.addOutput}, {"image", p.addImage}, {"sampler", p.addSampler}, {"zero", p.addZeros},
		{"in", func(a assignment) error { return p.addInput(a, *inputs[a.name]) }}, {"set", p.addSetting},
	} {
		for _, a := range p.given[step.flag] {
			if err := step.apply(a); err != nil {
				return err
			}
		}
	}
	return p.finish()
}

// A target is what a name stands for in one shader.
type target struct {
	*resource.Resource
	member  *layout.Member // nil if the name is the whole resource's
	uniform *layout.Type   // set if the name is a value in a uniform block
	shape   compute.ImageKind
}

// find returns what a flag's name stands for in each shader that has it.
func (p *plan) find(a assignment) (map[*stage]target, error) {
	found := map[*stage]target{}
	var failures []error
	for _, s := range p.stages {
		param, err := s.kernel.Param(a.name)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		found[s] = target{param.Resource, memberCalled(param.Resource, a.name), param.Value, param.Image}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%v: %w", a, errors.Join(failures...))
	}
	return found, nil
}

func memberCalled(r *resource.Resource, name string) *layout.Member {
	if r.Kind.IsBlock() && name != r.Instance {
		for i, m := range r.Layout.Members {
			if name == m.Name || name == r.Instance+"."+m.Name || name == r.Name+"."+m.Name {
				return &r.Layout.Members[i]
			}
		}
	}
	return nil
}

// variable returns the variable that a flag names, made on its first mention,
// and what the name stands for in the first shader that has it.
func (p *plan) variable(a assignment) (*variable, target, error) {
	found, err := p.find(a)
	if err != nil {
		return nil, target{}, err
	}
	var v *variable
	var first target
	for _, s := range p.stages {
		t, ok := found[s]
		if ok && first.Resource == nil {
			first = t
		}
		if old := s.bound[t.Resource].variable; old != nil {
			if v != nil && v != old {
				return nil, first, fmt.Errorf("%v: that is %s in one shader and %s in another; use one name for it in every flag", a, v.name, old.name)
			}
			v = old
		}
	}
	if v == nil {
		v = &variable{name: a.name, resource: first.Resource, kind: first.shape, size: -1}
		p.variables = append(p.variables, v)
	}
	for s, t := range found {
		if t.Kind == resource.Sampler || t.uniform != nil && (t.member == nil || s.bound[t.Resource].variable == nil) {
			return nil, first, fmt.Errorf("%v: that is no buffer or image; give a uniform with --set or --in, and a sampler with --sampler", a)
		}
		if err := sameElements(v.resource, t.Resource); err != nil {
			return nil, first, fmt.Errorf("%v: in %s, %w; declare it alike in every shader, or give the two different names", a, s.name, err)
		}
		s.bound[t.Resource], v.written = argument{cmp.Or(s.bound[t.Resource].name, a.name), v}, v.written || t.Written
		v.format = cmp.Or(v.format, t.Format)
	}
	return v, first, nil
}

// sameElements checks that two resources read one piece of memory the same way.
func sameElements(a, b *resource.Resource) error {
	switch {
	case a.Kind.IsBlock() != b.Kind.IsBlock():
		return fmt.Errorf("only one of %s and %s is a block", b.Name, a.Name)
	case !a.Kind.IsBlock():
		return nil
	}
	x, y := a.Layout.Records(), b.Layout.Records()
	if x.Head != y.Head || x.Stride != y.Stride || !slices.Equal(scalarsOf(x.Row), scalarsOf(y.Row)) {
		return fmt.Errorf("%s holds %v every %d bytes, where %s holds %v every %d", b.Name, y.Row.Type, y.Stride, a.Name, x.Row.Type, x.Stride)
	}
	return nil
}

func (p *plan) addSwap(text string) error {
	names := strings.Split(text, ",")
	if len(names) != 2 {
		return usagef("--swap takes two names, as X,Y, and got %q", text)
	}
	var pair [2]*variable
	for i, name := range names {
		var err error
		if pair[i], _, err = p.variable(assignment{"swap", strings.TrimSpace(name), ""}); err != nil {
			return err
		}
	}
	x, y := pair[0], pair[1]
	if err := sameElements(x.resource, y.resource); err != nil || x == y {
		return fmt.Errorf("--swap %s: name two different buffers or images of one type", text)
	}
	// One that no flag has filled starts as zeros, in the other's size.
	for _, v := range pair {
		if v.size < 0 {
			v.size = max(x.size, y.size)
		}
		v.image = v.image.or(x.image).or(y.image)
		v.written = x.written || y.written
	}
	if x.size != y.size || x.image != y.image {
		return fmt.Errorf("--swap %s: the two differ in size or format; make them alike", text)
	}
	p.exchanges = append(p.exchanges, pair)
	return nil
}

// finish gives the variables the sizes that the shaders imply, and checks that none is missing.
func (p *plan) finish() error {
	for _, text := range p.swaps {
		if err := p.addSwap(text); err != nil {
			return err
		}
	}
	for _, v := range p.variables {
		if err := v.settle(p.variables); err != nil {
			return err
		}
	}
	for _, s := range p.stages {
		if err := s.checkComplete(); err != nil {
			return err
		}
	}
	return nil
}

// checkComplete names the flag for a missing buffer or image. Package compute
// checks the uniforms, and the blocks that share a binding.
func (s *stage) checkComplete() error {
	addresses := map[string]bool{}
	for r := range s.bound {
		addresses[r.Address()] = r.Binding >= 0
	}
	resources := s.kernel.Program().Resources
	for i := range resources {
		r := &resources[i]
		if r.Used && s.bound[r].variable == nil && !addresses[r.Address()] && !r.Kind.IsUniform() && r.Kind != resource.Sampler {
			return fmt.Errorf("%s uses %s, and no flag gives it; %s", s.name, usualName(r), howToGive(r, usualName(r)))
		}
	}
	return nil
}

func (v *variable) settle(others []*variable) error {
	if !v.resource.Kind.IsBlock() {
		return v.settleImage(others)
	}
	if _, open := v.resource.Layout.Tail(); v.size < 0 && !open {
		v.size = v.resource.Layout.Size
	}
	if v.size < 0 {
		return fmt.Errorf("nothing gives %s a length; %s", v.name, howToGive(v.resource, v.name))
	}
	return nil
}

// usualName is what a user would most likely call a resource.
func usualName(r *resource.Resource) string {
	if r.Kind.IsBlock() && r.Instance == "" && len(r.Layout.Members) == 1 {
		return r.Layout.Members[0].Name
	}
	return r.Name
}

func howToGive(r *resource.Resource, name string) string {
	if r.Kind.IsBlock() {
		return fmt.Sprintf("add --in %s=FILE or --zero %[1]s=COUNT", name)
	}
	return fmt.Sprintf("add --in %s=FILE or --image %[1]s=FORMAT:WxH", name)
}
