// Package jit is the CPU device's fast path. It compiles a shader to vector code, in four stages:
//
//	tree ─ lower ─▶ flow ─ widen ─▶ lir ─ amd64, arm64 or portable ─▶ code
//
// The interpreter, package vm, defines what a shader means. It runs what this package declines.
package jit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lower"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/portable"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/widen"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/shaders"
)

// ErrDeclined is the kind of error for a launch that has done nothing, and is for the interpreter.
var ErrDeclined = lower.ErrDeclined

// Slack is how many bytes of spare capacity a binding's Data needs, not to be copied or declined.
const Slack = widen.Slack

// Program is a shader, with the code that has been made of it. It runs one launch at a time.
type Program struct {
	shader   *lower.Shader
	target   lir.Target
	variants map[lower.Shape]*variant
	last     *variant // which the next launch is likely to want too
	run      run

	// Refused is why the program has given up its target for the portable one, or nil.
	Refused error
}

// variant is the code for one shape.
type variant struct {
	err   error // why there is none
	shape lower.Shape
	*flow.Program
	layout *widen.Code
	code   lir.Code
	bound  []binding
	cost   int // about how many instructions a chunk takes, if no loop repeats

	operations *vm.Operations
	calls      []*vm.Operation // parallel to the layout's
	workers    sync.Pool
}

// binding is what a variant needs of one of the shader's.
type binding struct {
	flow.Use
	region     flow.Region
	fixedBytes int
	// The places in the state of its address, and of whether a thread has it alone, or -1.
	address, alone int32
}

func (v *variant) findBindings(source *shaders.Program) {
	place := func(places map[flow.Region]int32, region flow.Region) int32 {
		if at, ok := places[region]; ok {
			return at
		}
		return -1
	}
	for region, use := range v.Uses {
		if region < 0 {
			continue
		}
		b := binding{use, region, 0, place(v.layout.Regions, region), place(v.layout.Alone, region)}
		if l := source.Resources[region].Layout; l != nil {
			b.fixedBytes = fixedBytes(l)
		}
		v.bound = append(v.bound, b)
	}
}

// New compiles nothing yet. The interpreter must accept the shader.
func New(source *shaders.Program, target lir.Target) *Program {
	return &Program{shader: lower.New(source), target: target, variants: map[lower.Shape]*variant{}}
}

// Release frees the code.
func (p *Program) Release() {
	for _, v := range p.variants {
		if v.err == nil {
			v.code.Release()
		}
	}
	clear(p.variants)
	p.last = nil
}

// shapeFor chooses the lanes for a launch. Its rows follow the first axis that is not short.
func (p *Program) shapeFor(r *run, partial bool) lower.Shape {
	size, s := p.shader.Module.LocalSize, lower.Shape{Width: p.target.Width(), Grouped: p.shader.Grouped}
	lengths, short := r.Groups, uint32(1)
	if !s.Grouped {
		short = uint32(p.target.Lanes(1) / 2) // a vector would be half empty
		for axis := range lengths {
			lengths[axis] = r.highest[axis] - r.lowest[axis] + 1
		}
	}
	s.Along = max(slices.IndexFunc(lengths[:], func(n uint32) bool { return n > short }), 0)
	length := lengths[s.Along]
	if s.Grouped {
		length, s.Partial = uint32(p.shader.Module.Invocations()), partial
	}
	if p.shader.Brisk { // fewer chunks take turns
		s.Width = vm.SubgroupSize
	}
	lanes := p.target.Lanes(8)
	// In a workgroup, lanes that lie in one row have ids that grow steadily.
	straddles := func() bool {
		return s.Grouped && uint32(size[0]) < length && size[0]%s.Width != 0 && size[0]%lanes == 0
	}
	switch {
	case p.shader.Subgroups:
		s.Width = vm.SubgroupSize
	case length <= short:
		s.Width = 1
	default:
		for s.Width > lanes && (length <= uint32(s.Width/2) || straddles()) {
			s.Width /= 2
		}
	}
	return s
}

func (p *Program) variant(shape lower.Shape) *variant {
	if p.last != nil && p.last.shape == shape {
		return p.last
	}
	v := p.variants[shape]
	if v == nil {
		v = &variant{shape: shape}
		v.err, p.variants[shape] = v.compile(p), v
	}
	p.last = v
	return v
}

func (v *variant) compile(p *Program) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("the CPU device could not compile %s, which is a bug in Tandem: %v", p.shader.Name, bug)
		}
	}()
	if v.Program, err = p.shader.Lower(v.shape); err != nil {
		return err
	}
	v.layout = widen.Widen(v.Program, p.target.Lanes(v.Width))
	v.cost = len(v.layout.Code)
	if v.code, err = p.target.Assemble(v.layout.Program); err != nil {
		p.Refused, p.target = err, portable.Target{} // which never fails
		return v.compile(p)
	}
	v.findBindings(p.shader.Program)
	v.calls = make([]*vm.Operation, len(v.layout.Calls))
	for i, c := range v.layout.Calls {
		if c.Host.Builtin != nil {
			if v.operations == nil {
				v.operations = vm.NewOperations(p.shader.Program)
			}
			v.calls[i] = v.operations.Add(c.Host.Builtin)
		}
	}
	v.Before, v.Body, v.Nodes, v.layout.Code = nil, nil, nil, nil
	return nil
}
