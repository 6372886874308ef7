package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A stage is one shader, with its arguments.
type stage struct {
	Shader
	kernel   *compute.Kernel // on the best device; it gives the names their meaning
	uniforms compute.Args
	bound    map[*resource.Resource]argument
	samplers map[*resource.Resource]compute.Sampler
}

// An argument is a variable, by a name that one shader knows it by.
type argument struct {
	name string
	*variable
}

// A variable is a buffer or image that the job names. Each of the shaders may know
// it as one of its resources.
type variable struct {
	name     string
	resource *resource.Resource // in the first shader that has it
	kind     compute.ImageKind  // likewise
	written  bool               // by some shader
	format   tree.Format        // that some shader declares

	size    int         // of a buffer in bytes; -1 until it is given
	pieces  []piece     // what it holds at first, apart from zeros
	picture image.Image // or this, for an image,
	texels  []byte      // or these
	image   ImageShape
}

// newStage takes those of the values that are the shader's specialization constants.
func newStage(shader Shader, values []Given[[]string]) *stage {
	s := &stage{Shader: shader, uniforms: compute.Args{}, bound: map[*resource.Resource]argument{}, samplers: map[*resource.Resource]compute.Sampler{}}
	if s.Options.Constants = map[string]string{}; len(values) == 0 {
		return s
	}
	if program, err := shaders.Parse(s.Name, s.Text, s.Options); err == nil { // Compiling reports an error.
		for _, v := range values {
			if slices.ContainsFunc(program.Module.Constants, func(c tree.SpecConstant) bool { return v.Name == c.Name || v.Name == strconv.Itoa(c.ID) }) {
				s.Options.Constants[v.Name] = strings.Join(v.Value, ",")
			}
		}
	}
	return s
}

// resolve finds what the job names in the stages' kernels, and reads the inputs.
func (r *Runner) resolve(ctx context.Context) (err error) {
	if r.Capture != nil {
		return r.resolveCapture()
	}
	// Outputs come before inputs, so that a mistake in one shows before a long read.
	each(&err, r.Outputs, r.addOutput)
	err = cmp.Or(err, r.viewer.resolve())
	each(&err, r.Images, r.addImage)
	each(&err, r.Samplers, r.addSampler)
	each(&err, r.Zeros, r.addZeros)
	each(&err, r.Inputs, func(in Given[Input]) error { return r.addInput(ctx, in) })
	each(&err, r.Values, r.addValues)
	each(&err, r.Swaps, r.addSwap)
	each(&err, r.variables, r.settle)
	each(&err, r.stages, (*stage).checkComplete)
	if err != nil {
		return err
	}
	return r.viewer.prepare()
}

// each applies f to the items until there is an error.
func each[T any](err *error, items []T, f func(T) error) {
	for i := 0; i < len(items) && *err == nil; i++ {
		*err = f(items[i])
	}
}

// A target is what a name stands for in one shader.
type target struct {
	*resource.Resource
	stage   *stage
	member  *layout.Member // nil if the name is the whole resource's
	uniform *layout.Type   // set if the name is a value in a uniform block
	shape   compute.ImageKind
}

// bound returns the variable that the target has so far, or nil.
func (t target) bound() *variable { return t.stage.bound[t.Resource].variable }

// find returns what a name stands for in each shader that has it.
func (r *Runner) find(ref Ref) (found []target, err error) {
	var failures []error
	for _, s := range r.stages {
		if param, err := s.kernel.Param(ref.Name); err != nil {
			failures = append(failures, err)
		} else {
			found = append(found, target{param.Resource, s, memberCalled(param.Resource, ref.Name), param.Value, param.Image})
		}
	}
	if found == nil {
		return nil, ref.errorf("%w", errors.Join(failures...))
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

// variable returns the variable that has a name, made on its first mention, and
// what the name stands for in the first shader that has it.
func (r *Runner) variable(ref Ref) (v *variable, first target, err error) {
	found, err := r.find(ref)
	if err != nil {
		return nil, first, err
	}
	first = found[0]
	for _, t := range found {
		if v = cmp.Or(v, t.bound()); t.bound() != nil && t.bound() != v {
			return nil, first, ref.errorf("that is %s in one shader and %s in another; use one name for it throughout", v.name, t.bound().name)
		}
	}
	if v == nil {
		v = &variable{name: ref.Name, resource: first.Resource, kind: first.shape, size: -1}
		r.variables = append(r.variables, v)
	}
	for _, t := range found {
		if t.Kind == resource.Sampler || t.uniform != nil && (t.member == nil || t.bound() == nil) {
			return nil, first, ref.errorf("that is no buffer or image; %w", GiveValue{})
		}
		if err := sameElements(v.resource, t.Resource); err != nil {
			return nil, first, ref.errorf("in %s, %w; declare it alike in every shader, or give the two different names", t.stage.Name, err)
		}
		t.stage.bound[t.Resource] = argument{cmp.Or(t.stage.bound[t.Resource].name, ref.Name), v}
		v.written, v.format = v.written || t.Written, cmp.Or(v.format, t.Format)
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

func (r *Runner) addSwap(refs [2]Ref) error {
	x, _, errX := r.variable(refs[0])
	y, _, errY := r.variable(refs[1])
	if err := cmp.Or(errX, errY); err != nil {
		return err
	}
	if x == y || sameElements(x.resource, y.resource) != nil {
		return refs[0].errorf("name two different buffers or images of one type")
	}
	// One that nothing has filled starts as zeros, in the other's size.
	for _, v := range []*variable{x, y} {
		if v.size < 0 {
			v.size = max(x.size, y.size)
		}
		v.image, v.written = v.image.or(x.image).or(y.image), x.written || y.written
	}
	if x.size != y.size || x.image != y.image {
		return refs[0].errorf("the two differ in size or format; make them alike")
	}
	r.exchanges = append(r.exchanges, [2]*variable{x, y})
	return nil
}

// settle gives a variable the size that the shaders imply.
func (r *Runner) settle(v *variable) error {
	if !v.resource.Kind.IsBlock() {
		return v.settleImage(r.variables)
	}
	if _, open := v.resource.Layout.Tail(); v.size < 0 && open {
		return fmt.Errorf("nothing gives %s a length; %w", v.name, FillBuffer{Name: v.name})
	} else if v.size < 0 {
		v.size = v.resource.Layout.Size
	}
	return nil
}

// checkComplete looks for a missing buffer or image. Package compute checks the
// uniforms, and the blocks that share a binding.
func (s *stage) checkComplete() error {
	addresses := map[string]bool{}
	for r := range s.bound {
		addresses[r.Address()] = r.Binding >= 0
	}
	resources := s.kernel.Program().Resources
	for i := range resources {
		r := &resources[i]
		if !r.Used || s.bound[r].variable != nil || addresses[r.Address()] || r.Kind.IsUniform() || r.Kind == resource.Sampler {
			continue
		}
		name, way := r.Name, error(ShapeImage{Name: r.Name})
		if r.Kind.IsBlock() {
			if r.Instance == "" && len(r.Layout.Members) == 1 { // what a user would call it
				name = r.Layout.Members[0].Name
			}
			way = FillBuffer{Name: name}
		}
		return fmt.Errorf("%s uses %s, and nothing gives it; %w", s.Name, name, way)
	}
	return nil
}
