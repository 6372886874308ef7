package flow

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// scope is a list of statements that is being written, or was.
type scope struct {
	list   []Stmt
	loop   *Loop
	depth  int    // the loops around it
	closed bool   // its values can no longer be used,
	into   *scope // unless its statements have gone to this one
}

func (s *scope) resolved() *scope {
	for s.into != nil {
		s = s.into
	}
	return s
}

// Builder writes a Program from start to end.
type Builder struct {
	*Program
	// Cells are the variables, a word each. They come and go as a stack.
	// The Builder merges them where control does.
	Cells []Value

	stack  []*scope
	outer  Loop // over workgroups or invocations
	known  map[key]Value
	inputs map[Input]Value
	ended  bool
	spent  int
}

// NewBuilder starts a program.
func NewBuilder(width, chunks int) *Builder {
	b := &Builder{
		Program: &Program{Width: width, Chunks: chunks, Uses: map[Region]Use{}},
		stack:   []*scope{{}}, known: map[key]Value{}, inputs: map[Input]Value{},
	}
	b.Const(0)
	b.stack = append(b.stack, &scope{loop: &b.outer, depth: 1})
	return b
}

// Finish returns the program.
func (b *Builder) Finish() *Program {
	b.Before, b.Body = b.outer.Before, b.top().list
	return b.Program
}

// Size measures the work of building so far, and so the size of the code.
func (b *Builder) Size() int { return len(b.Nodes) + b.spent/16 }

// Ended reports whether control cannot reach this place. What is written here is dropped.
func (b *Builder) Ended() bool { return b.ended }

// InLoop reports whether this place is inside one of the shader's loops.
func (b *Builder) InLoop() bool { return b.top().depth > 1 }

func (b *Builder) top() *scope { return b.stack[len(b.stack)-1] }

// Emit adds a statement.
func (b *Builder) Emit(s Stmt) {
	if b.spent += 16; !b.ended {
		b.top().list = append(b.top().list, s)
	}
}

func (b *Builder) add(n Node) Value {
	b.Nodes = append(b.Nodes, n)
	return Value(len(b.Nodes) - 1)
}

// set returns a value that a statement sets here.
func (b *Builder) set(float bool) Value {
	return b.add(Node{key: key{Kind: Set}, Float: float, most: math.MaxUint32, scope: b.top()})
}

// Const returns a constant.
func (b *Builder) Const(word uint32) Value {
	k := key{Bits: word}
	v, ok := b.known[k]
	if !ok {
		v = b.add(Node{key: k, most: word, zeros: uint8(bits.TrailingZeros32(word)), scope: b.stack[0]})
		b.known[k] = v
	}
	return v
}

// Input returns a word from the host, which is a multiple of step and is not above most.
func (b *Builder) Input(in Input, step, most uint32) Value {
	v, ok := b.inputs[in]
	if !ok {
		n := Node{key: key{Kind: Given, Bits: uint32(len(b.Inputs))}, most: most, zeros: uint8(bits.TrailingZeros32(step)), scope: b.stack[0]}
		if in == (Input{What: Position}) {
			n.scope = b.stack[1]
		}
		v = b.add(n)
		b.Inputs, b.inputs[in] = append(b.Inputs, in), v
	}
	return v
}

// Lane returns the invocation's number among those that run together.
func (b *Builder) Lane() Value {
	if b.Width == 1 {
		return Zero
	}
	return b.pure(Node{key: key{Kind: Lane}, most: uint32(b.Width - 1), zeros: 32})
}

// pure returns the value of a node that depends on its Args alone. It computes it outside every loop that it can.
func (b *Builder) pure(n Node) Value {
	if b.ended {
		return Zero
	}
	if v, ok := b.known[n.key]; ok && b.visible(v) {
		return v
	}
	depth := 0
	for _, arg := range n.Args {
		depth = max(depth, b.Nodes[arg].scope.depth)
	}
	v := Value(len(b.Nodes))
	if i := slices.IndexFunc(b.stack, func(s *scope) bool { return s.depth > depth }); i >= 0 {
		n.scope, b.stack[i].loop.Before = b.stack[i-1], append(b.stack[i].loop.Before, v)
	} else {
		n.scope, b.top().list = b.top(), append(b.top().list, v)
	}
	b.known[n.key] = b.add(n)
	return v
}

func (b *Builder) visible(v Value) bool { return !b.Nodes[v].scope.resolved().closed }

// within writes what f writes in a scope of its own.
func (b *Builder) within(loop *Loop, f func()) *scope {
	s := &scope{loop: loop, depth: b.top().depth}
	if loop != nil {
		s.depth++
	}
	b.stack = append(b.stack, s)
	f()
	b.stack, s.closed = b.stack[:len(b.stack)-1], true
	return s
}

// If has f write what happens where a mask is set, which must end in an Exit.
func (b *Builder) If(cond Value, f func()) {
	switch set, constant := b.IsConst(cond); {
	case b.ended, constant && set == 0:
	case constant:
		f()
	default:
		cells := slices.Clone(b.Cells)
		b.spent += len(cells)
		body := b.within(nil, f).list
		b.Cells, b.ended = cells, false
		b.Emit(&If{cond, body})
	}
}

// Exit leaves a block.
func (b *Builder) Exit(to *Block) {
	if b.ended {
		return
	}
	e := &Exit{to, slices.Clone(b.Cells[:to.cells])}
	b.spent += to.cells + len(b.stack)
	b.Emit(e)
	to.exits, b.ended = append(to.exits, e), true
}

// Block has f write a block, which control leaves at its end or by an Exit. The cells that f adds are dropped.
func (b *Builder) Block(f func(*Block)) {
	if b.ended {
		return
	}
	k := &Block{cells: len(b.Cells)}
	s := b.within(nil, func() {
		f(k)
		b.Exit(k)
	})
	b.Cells, b.ended, k.Body = b.Cells[:k.cells], false, s.list
	if last := len(s.list) - 1; len(k.exits) == 0 || len(k.exits) == 1 && s.list[last] == k.exits[0] {
		if b.ended = len(k.exits) == 0; !b.ended {
			k.Body = k.Body[:last]
			copy(b.Cells, k.exits[0].Args)
		}
		s.into, b.top().list = b.top(), append(b.top().list, k.Body...)
		return
	}
	var changed []int
	for i := range b.Cells {
		first, same, float, usual := k.exits[0].Args[i], true, false, Zero
		for _, e := range k.exits {
			arg := e.Args[i]
			if same, float = same && arg == first, float || b.Nodes[arg].Float; b.visible(arg) {
				usual = arg
			}
		}
		if b.Cells[i] = first; !same || !b.visible(first) {
			b.Cells[i] = b.set(float)
			changed, k.Params, k.Usual = append(changed, i), append(k.Params, b.Cells[i]), append(k.Usual, usual)
		}
	}
	for _, e := range k.exits {
		e.Args = picked(e.Args, changed)
	}
	b.Emit(k)
}

func picked(cells []Value, indices []int) []Value {
	list := make([]Value, len(indices))
	for i, cell := range indices {
		list[i] = cells[cell]
	}
	return list
}

// Loop has f write the body of a loop, which changes no cells but those listed. Control leaves it only by an Exit.
func (b *Builder) Loop(changed []int, isFloat func(cell int) bool, f func()) {
	if b.ended {
		return
	}
	l := &Loop{First: picked(b.Cells, changed)}
	l.Body = b.within(l, func() {
		for _, cell := range changed {
			b.Cells[cell] = b.set(isFloat(cell))
		}
		l.Params = picked(b.Cells, changed)
		if f(); !b.ended {
			l.Repeats, l.Next = true, picked(b.Cells, changed)
		}
	}).list
	b.ended = false
	b.Emit(l)
	b.ended = true
}

// Access emits a. It sets Loaded to as many values as floats has entries.
func (b *Builder) Access(a *Access, floats ...bool) {
	possible := true
	a.Checks = slices.DeleteFunc(slices.Clone(a.Checks), func(c Check) bool {
		limit, fixed := b.IsConst(c.Limit)
		index, constant := b.IsConst(c.Index)
		possible = possible && (!fixed || !constant || index < limit)
		return fixed && b.Nodes[c.Index].most < limit
	})
	if a.Loaded = make([]Value, len(floats)); !possible || b.ended {
		return
	}
	for i, float := range floats {
		a.Loaded[i] = b.set(float)
		b.Nodes[a.Loaded[i]].most >>= 32 - 8*a.Unit
	}
	use, seen := b.Uses[a.Region]
	if !seen {
		use = Use{Smallest: a.Unit, Only: a.Atomic}
	}
	if use.Smallest, use.Atomic = min(use.Smallest, a.Unit), use.Atomic || a.Atomic != 0; use.Only != a.Atomic || len(floats) > 0 {
		use.Only = 0
	}
	b.Uses[a.Region] = use
	b.spent += 32 * len(a.Offsets)
	b.Emit(a)
}

// Call emits c. It sets Results to as many values as floats has entries.
func (b *Builder) Call(c *Call, floats ...bool) {
	if c.Otherwise == nil {
		c.Cond = b.Const(lir.Mask(true))
	}
	if c.Cond == Zero {
		c.Results = c.Otherwise
		return
	}
	for _, float := range floats {
		c.Results = append(c.Results, b.set(float))
	}
	b.spent += 16 * len(c.Args)
	b.Emit(c)
}
