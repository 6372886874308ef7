// Package vm compiles a checked shader to a register program and runs it.
//
// The unit of execution is a wave: one workgroup, or several where invocations do
// not cooperate. A register holds one scalar for each lane of the wave, and an
// instruction loops over the lanes that are active. So the cost of interpreting is
// shared by the lanes, and since they move in step, a barrier has nothing to do.
//
// GLSL has no recursion, so every variable and temporary has a fixed register.
package vm

import (
	"fmt"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

const (
	// MaxLanes is the most invocations in a workgroup. It is a power of two.
	MaxLanes = shape.MaxInvocations
	// SubgroupSize is the number of lanes in a subgroup.
	SubgroupSize = 32

	packedLanes     = 256     // how wide a wave of several groups is made
	packedRegisters = 1 << 19 // and how many scalars it may hold, so that it stays in the cache
	maxScalars      = 1 << 26 // in the registers of one wave
	maxSteps        = 1 << 21 // scalars that the instructions of one program name
)

// Mode says what a Program checks as it runs.
type Mode uint8

// The modes. Each checks all that the one before it does.
const (
	Unchecked Mode = iota
	Checked
	CheckedFinite // also reports where a NaN or infinity arises
)

// Program is a compiled shader. It may run several launches at once.
type Program struct {
	source *shaders.Program
	mode   Mode
	body   block

	registers int
	constants map[uint64]reg
	inputs    []input
	regions   []region
	sites     []site
	controls  int // instructions that need a list of lanes

	synchronises bool // the shader uses atomics, or coherent or volatile memory

	groupSize int
	pack      int // the most groups in a wave
	waves     sync.Pool
}

// region is a range of bytes that instructions address. The program's resources
// come first, at their own indices; then shared variables and tables of constants.
type region struct {
	name   string // of a shared variable
	zeroed bool   // by its initialiser
	layout *layout.Type
	table  []byte
}

// refusal unwinds the compiler.
type refusal struct{ error }

// Compile translates a program for the given mode.
func Compile(source *shaders.Program, mode Mode) (*Program, error) {
	return compileWith(source, mode, func(*compiler) {})
}

// compileWith lets prepare give the compiler its probes.
func compileWith(source *shaders.Program, mode Mode, prepare func(*compiler)) (p *Program, err error) {
	defer func() {
		if r := recover(); r != nil {
			refused, ok := r.(refusal)
			if !ok {
				refused.error = fmt.Errorf("the CPU device could not compile %s, which is a bug in Tandem: %v", source.Name, r)
			}
			p, err = nil, refused.error
		}
	}()
	size := source.Module.LocalSize
	p = &Program{source: source, mode: mode, constants: map[uint64]reg{}, groupSize: size[0] * size[1] * size[2], pack: 1}
	c := newCompiler(p)
	prepare(c)
	p.body = c.module(source.Module)
	// Lanes in step would deadlock if one spun until another moved on.
	if mayWait := source.Loops && c.synchronises; !source.Cooperates && !mayWait {
		p.pack = max(min(packedLanes, packedRegisters/max(p.registers, 1))/p.groupSize, 1)
	}
	return p, nil
}

// compiler holds the state of one compilation.
type compiler struct {
	*Program
	code  block    // being written
	at    diag.Pos // of the expression being compiled
	frame *frame   // of the function being compiled

	functions map[*tree.Func]*frame
	places    map[*tree.Var]place
	tables    map[tableKey]int
	effects   map[tree.Expr]bool
	outputs   map[*tree.Var]bool // variables that a call may leave unwritten
	waivers   [][2]diag.Pos
	discarded tree.Expr  // the last expression whose value is not used
	last      *operation // the instruction that ends code, if it computes a temporary

	steps  int
	probes probes
}

// frame is a function with its registers.
type frame struct {
	fn     *tree.Func
	body   block
	result place
	// The first used of the temporaries are live. Each statement frees its own.
	temporaries []reg
	used        int
}

func newCompiler(p *Program) *compiler {
	for _, r := range p.source.Resources {
		p.regions = append(p.regions, region{layout: r.Layout})
	}
	return &compiler{
		Program: p, functions: map[*tree.Func]*frame{}, places: map[*tree.Var]place{},
		tables: map[tableKey]int{}, effects: map[tree.Expr]bool{}, outputs: outputsOf(p.source.Module),
		waivers: waivers(p.source.Module.Files), probes: noProbes{},
	}
}

// outputsOf returns the variables that are passed to out or inout parameters.
func outputsOf(m *tree.Module) map[*tree.Var]bool {
	outputs := map[*tree.Var]bool{}
	tree.Each(m, func(call *tree.Call) {
		for i, param := range call.Func.Params {
			if param.Direction != tree.In {
				outputs[tree.Root(call.Args[i])] = true
			}
		}
	})
	return outputs
}

func (c *compiler) module(m *tree.Module) block {
	for _, fn := range m.Funcs {
		c.function(fn)
	}
	c.frame = &frame{}
	return c.nested(func() {
		for _, v := range m.Globals {
			if _, used := c.places[v]; v.Space == tree.Private && (used || v.Init != nil) {
				c.statement(&tree.Decl{Var: v, Init: v.Init})
			}
		}
		c.invoke(c.functions[m.Entry])
	})
}

func (c *compiler) function(fn *tree.Func) {
	c.frame = &frame{fn: fn, result: c.registerPlace(fn.Result)}
	c.functions[fn] = c.frame
	for _, param := range fn.Params {
		c.declare(param, param.Direction != tree.In)
	}
	c.frame.body = c.block(fn.Body)
}

func (c *compiler) refuse(format string, args ...any) {
	panic(refusal{fmt.Errorf("%s: "+format, append([]any{c.source.Module.Files.Position(c.at)}, args...)...)})
}

// allocate returns the first of n new registers.
func (c *compiler) allocate(n int) reg {
	if n > maxScalars/c.groupSize-c.registers {
		c.refuse("%w: the variables of one workgroup take more than the %d MiB that the CPU device allows; use a smaller group, or a buffer for large arrays",
			driver.ErrLimit, maxScalars*8>>20)
	}
	c.registers += n
	return reg(c.registers - n)
}

// spend counts scalars that are handled one by one.
func (c *compiler) spend(n int) {
	if c.steps += n; c.steps > maxSteps {
		c.refuse("%w: the shader is too long for the CPU device, or copies too large an array as a whole; copy it in a loop", driver.ErrLimit)
	}
}

// temporary returns a register that lives until the end of the statement.
func (c *compiler) temporary() reg {
	f := c.frame
	if f.used == len(f.temporaries) {
		f.temporaries = append(f.temporaries, c.allocate(1))
	}
	f.used++
	return f.temporaries[f.used-1]
}

func (c *compiler) temporaries(n int) []reg {
	regs := make([]reg, n)
	for i := range regs {
		regs[i] = c.temporary()
	}
	return regs
}

func (c *compiler) constant(bits uint64) reg {
	r, ok := c.constants[bits]
	if !ok {
		r = c.allocate(1)
		c.constants[bits] = r
	}
	return r
}

func (c *compiler) emit(i instruction) { c.code, c.last = append(c.code, i), nil }

// nested returns what f emits as a block of its own.
func (c *compiler) nested(f func()) block {
	outer := c.code
	c.code, c.last = nil, nil
	f()
	inner := c.code
	c.code, c.last = outer, nil
	return inner
}
