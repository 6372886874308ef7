// Package lower writes a checked shader as a flow.Program. It inlines calls, unrolls short loops,
// and keeps each variable in words of its own unless an index into it is known only at run time.
package lower

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// ErrDeclined is the kind of error for a shader that is left to the interpreter.
var ErrDeclined = errors.New("it is not compiled")

// maxSize bounds the time to compile, which is about half a second there. Inlining can grow code exponentially.
const maxSize = 150_000

// Shape is how invocations are put in lanes.
type Shape struct {
	Width int
	// Grouped keeps the invocations of a workgroup together. Otherwise the lanes are neighbours in a row.
	Grouped bool
	// Along is the axis of the launch that its rows follow. A flow.Position counts the axes from that one.
	Along int
	// Partial says that some invocations of a workgroup may lie past the launch's last.
	Partial bool
	Looks   Looks
}

type lowerer struct {
	*flow.Builder
	*Shader
	m     steps.Machine
	shape Shape

	places  map[*tree.Var]place
	holders []*tree.Var         // the variable that starts at each scalar of the cells
	owned   map[*tree.Var]place // the memory of a variable, which all its declarations share
	tables  map[*uint64]place
	frame
	exchange  int       // the index in flow.Own of the rows that a subgroup shares, or 0
	discarded tree.Expr // the last expression whose value is not used
	again     bool      // a variable must move to memory
}

// frame is where break, continue and return lead.
type frame struct {
	broken, continued, returned *flow.Block
	result                      place
}

// declined unwinds the lowerer.
type declined struct{ error }

func decline(format string, args ...any) {
	panic(declined{fmt.Errorf("%w, as %s", ErrDeclined, fmt.Sprintf(format, args...))})
}

// Lower writes the shader in a shape. It must not be called for one Shader from two goroutines at once.
func (s *Shader) Lower(shape Shape) (p *flow.Program, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case declined:
			err = r.error
		default:
			panic(r)
		}
	}()
	chunks := 0
	if shape.Grouped {
		chunks = (s.Module.Invocations() + shape.Width - 1) / shape.Width
	}
	for {
		b := flow.NewBuilder(shape.Width, chunks)
		l := &lowerer{
			Builder: b, Shader: s, m: steps.Machine{B: b}, shape: shape,
			places: map[*tree.Var]place{}, owned: map[*tree.Var]place{}, tables: map[*uint64]place{},
		}
		if l.module(); !l.again {
			return b.Finish(), nil
		}
	}
}

func (l *lowerer) module() {
	l.Block(func(end *flow.Block) {
		l.If(l.Not(l.launched()), func() { l.Exit(end) })
		for _, v := range l.Module.Globals {
			if v.Space == tree.Private && (l.used[v] || v.Init != nil) {
				l.declare(v, v.Init)
			}
		}
		l.frame = frame{returned: end}
		l.statement(l.Module.Entry.Body)
	})
}

func (l *lowerer) spend(n int) {
	if l.Size()+n > maxSize {
		decline("it is too long with its calls inlined")
	}
}

func (l *lowerer) statement(s tree.Stmt) {
	if l.Ended() {
		return
	}
	l.spend(0)
	switch s := s.(type) {
	case *tree.Block:
		if s != nil {
			l.scoped(func() { l.statements(s.List) })
		}
	case *tree.Decl:
		if s.Var.Space != tree.Constant {
			l.declare(s.Var, s.Init)
		}
	case *tree.Eval:
		l.discard(s.X)
	case *tree.If:
		l.branch(l.mask(s.Cond), func() { l.statement(s.Then) }, func() { l.statement(s.Else) })
	case *tree.Loop:
		l.scoped(func() { l.loop(s) })
	case *tree.Switch:
		l.choice(s)
	case *tree.Break:
		l.Exit(l.broken)
	case *tree.Continue:
		l.Exit(l.continued)
	case *tree.Return:
		if s.X != nil {
			l.store(l.result, l.value(s.X))
		}
		l.Exit(l.returned)
	default:
		decline("it has a %T", s)
	}
}

func (l *lowerer) statements(list []tree.Stmt) {
	for _, s := range list {
		l.statement(s)
	}
}

// scoped drops the variables that f declares.
func (l *lowerer) scoped(f func()) {
	cells := len(l.Cells)
	f()
	l.Cells = l.Cells[:cells]
}

func (l *lowerer) branch(cond flow.Value, then, otherwise func()) {
	l.Block(func(end *flow.Block) {
		l.If(cond, func() {
			then()
			l.Exit(end)
		})
		if !l.Ended() {
			otherwise()
		}
	})
}

// leading writes a block, and has a kind of jump in it lead to its end.
func (l *lowerer) leading(jump **flow.Block, f func()) {
	outer := *jump
	l.Block(func(end *flow.Block) {
		*jump = end
		f()
	})
	*jump = outer
}

// choice puts each case after a block, in which all the cases before it lie.
func (l *lowerer) choice(s *tree.Switch) {
	selector, starts := l.value(s.X), make([]*flow.Block, len(s.Cases))
	var nest func(n int)
	nest = func(n int) {
		if n > 0 {
			l.Block(func(start *flow.Block) {
				starts[n-1] = start
				nest(n - 1)
			})
			l.statement(s.Cases[n-1].Body)
			return
		}
		l.dispatch(s.X, selector, s.Cases, starts)
		if i := slices.IndexFunc(s.Cases, func(c *tree.Case) bool { return c.Default }); i >= 0 {
			l.Exit(starts[i])
		}
		l.Exit(l.broken)
	}
	l.leading(&l.broken, func() { nest(len(s.Cases)) })
}

// dispatch goes to the start of the case that has the selector's value, if one has.
// Of many cases, it looks only among the half whose values lie around it.
func (l *lowerer) dispatch(x tree.Expr, selector []eval.Value, cases []*tree.Case, starts []*flow.Block) {
	const few = 8
	if len(cases) <= few {
		for i, c := range cases {
			match := flow.Zero
			for _, v := range c.Values {
				same := l.expand(tree.NewBinary(tree.Eq, x, v), selector, l.value(v))
				match = l.Op(lir.Or, match, l.Mask(steps.Low(same[0])))
			}
			l.If(match, func() { l.Exit(starts[i]) })
		}
		return
	}
	for half := range slices.Chunk(cases, (len(cases)+1)/2) {
		low, high := int32(math.MaxInt32), int32(math.MinInt32)
		for _, c := range half {
			for _, v := range c.Values {
				low, high = min(low, int32(v.Bits[0])), max(high, int32(v.Bits[0]))
			}
		}
		among := l.With(lir.AtMostU, l.With(lir.Sub, steps.Low(selector[0]), uint32(low)), uint32(high-low))
		l.branch(among, func() { l.dispatch(x, selector, half, starts) }, func() {})
		starts = starts[len(half):]
	}
}

// call follows GLSL 4.60, section 6.1.1: every argument is evaluated, left to right, before any is copied in.
func (l *lowerer) call(e *tree.Call) (result []eval.Value) {
	params := e.Func.Params
	values, targets := make([][]eval.Value, len(params)), make([]place, len(params))
	for i, param := range params {
		if param.Direction == tree.In {
			values[i] = l.value(e.Args[i])
		} else if targets[i] = l.place(e.Args[i]); param.Direction == tree.InOut {
			values[i] = l.fetch(targets[i])
		}
	}
	l.scoped(func() {
		for i, param := range params {
			l.initialize(param, values[i])
		}
		outer := l.frame
		l.frame = frame{result: l.newCells(e.T)}
		l.leading(&l.returned, func() { l.statement(e.Func.Body) })
		result, l.frame = l.fetch(l.result), outer
		for i, param := range params {
			if param.Direction != tree.In {
				l.store(targets[i], l.convert(l.fetch(l.places[param]), param.Type, targets[i].t))
			}
		}
	})
	return result
}

// Shader is a program, with what is known of its parts.
type Shader struct {
	*shaders.Program
	// Grouped says that its workgroups must be kept together, and Subgroups that it uses their functions.
	Grouped, Subgroups bool
	// Brisk says that it has a loop of barriers with little between them, as a reduction or a scan does.
	Brisk bool

	used     map[*tree.Var]bool
	inMemory map[*tree.Var]bool
	facts    map[tree.Stmt]*facts
}

// New studies a program.
func New(p *shaders.Program) *Shader {
	s := &Shader{Program: p, Grouped: p.Cooperates, used: map[*tree.Var]bool{}, inMemory: map[*tree.Var]bool{}, facts: map[tree.Stmt]*facts{}}
	tree.Each(p.Module, func(r *tree.Ref) { s.used[r.Var] = true })
	s.Subgroups = tree.Any(p.Module, (*tree.Builtin).IsSubgroup)
	tree.EachStmt(p.Module, func(loop *tree.Loop) {
		body := s.factsOf(loop.Body)
		s.Grouped, s.Brisk = s.Grouped || s.spins(loop), s.Brisk || body.waits && !body.loops
	})
	return s
}
