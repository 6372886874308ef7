package vm

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// value emits the code of e and returns the registers of its scalars. They may be
// a variable's own, so they hold the value only until the next effect.
func (c *compiler) value(e tree.Expr) []reg {
	value := c.evaluate(e)
	c.probes.value(e, value)
	return value
}

func (c *compiler) evaluate(e tree.Expr) []reg {
	if e.Pos() != 0 {
		c.at = e.Pos()
	}
	switch e := e.(type) {
	case *tree.Const:
		c.spend(len(e.Bits))
		regs := make([]reg, len(e.Bits))
		for i, bits := range e.Bits {
			regs[i] = c.constant(bits)
		}
		return regs
	case *tree.Ref, *tree.Member, *tree.Index, *tree.Swizzle:
		return c.load(c.place(e))
	case *tree.Length:
		return []reg{c.length(c.place(e.X))}
	case *tree.Assign:
		return c.assign(e)
	case *tree.IncDec:
		return c.increment(e, e.Postfix)
	case *tree.Select:
		return c.either(c.condition(nil, e.Cond), e.Then, e.Else)
	case *tree.Comma:
		c.discard(e.X)
		return c.value(e.Y)
	case *tree.Call:
		return c.call(e)
	case *tree.Builtin:
		return c.builtin(e)
	case *tree.Binary:
		switch e.Op {
		case tree.And:
			return c.either(c.scalar(e.X), e.Y, tree.NewBool(false))
		case tree.Or:
			return c.either(c.scalar(e.X), tree.NewBool(true), e.Y)
		}
	case *tree.Construct:
		if e.T.Class == tree.Combined {
			return c.combine(c.operands(e.Args))
		}
	}
	var operands []tree.Expr
	tree.Operands(e, func(operand *tree.Expr) { operands = append(operands, *operand) })
	return c.expand(e, c.operands(operands))
}

func (c *compiler) scalar(e tree.Expr) reg { return c.value(e)[0] }

// discard evaluates e for its effects.
func (c *compiler) discard(e tree.Expr) {
	if step, ok := e.(*tree.IncDec); ok {
		c.increment(step, false)
		return
	}
	c.discarded = e
	c.value(e)
}

// operands evaluates expressions from left to right.
func (c *compiler) operands(list []tree.Expr) [][]reg {
	lastEffect := len(list) - 1
	for lastEffect > 0 && !c.hasEffects(list[lastEffect]) {
		lastEffect--
	}
	values := make([][]reg, len(list))
	for i, e := range list {
		if values[i] = c.value(e); i < lastEffect {
			values[i] = c.snapshot(values[i])
		}
	}
	return values
}

func (c *compiler) anyEffects(list []tree.Expr) bool { return slices.ContainsFunc(list, c.hasEffects) }

// hasEffects reports whether evaluating e may change a variable or memory.
func (c *compiler) hasEffects(e tree.Expr) bool {
	found, known := c.effects[e]
	if known {
		return found
	}
	switch e := e.(type) {
	case *tree.Assign, *tree.IncDec, *tree.Call:
		return true
	case *tree.Builtin:
		found = e.Direction(0) != tree.In || e.Direction(len(e.Args)-1) != tree.In
	}
	tree.Operands(e, func(operand *tree.Expr) { found = found || c.hasEffects(*operand) })
	c.effects[e] = found
	return found
}

// snapshot copies a value to temporaries.
func (c *compiler) snapshot(value []reg) []reg {
	if len(value) == 0 {
		return nil
	}
	copied := c.temporaries(len(value))
	c.move(copied, value)
	return copied
}

// expand emits the steps of a pure operation.
func (c *compiler) expand(e tree.Expr, operands [][]reg) []reg {
	if e.Pos() != 0 {
		c.at = e.Pos()
	}
	c.checkOperands(e, operands)
	result, ok := eval.Expand(c, e, operands)
	if !ok {
		if b, isBuiltin := e.(*tree.Builtin); isBuiltin {
			c.refuse("the CPU device has no function %s; choose another device", b.Fn)
		}
		c.refuse("the CPU device cannot run a %T", e)
	}
	c.checkFinite(e, operands, result)
	c.checkDomain(e, operands, result)
	return result
}

func (c *compiler) convert(value []reg, from, to *tree.Type) []reg {
	if !from.IsNumeric() || from.Kind == to.Kind {
		return value
	}
	return c.expand(tree.NewConvert(to.Kind, &tree.Node{T: from}), [][]reg{value})
}

// either evaluates, in each lane, only the side that cond chooses.
func (c *compiler) either(cond reg, then, otherwise tree.Expr) []reg {
	result := c.temporaries(then.Type().Components())
	side := func(e tree.Expr) block { return c.nested(func() { c.move(result, c.value(e)) }) }
	c.branch(cond, side(then), side(otherwise))
	return result
}

func (c *compiler) assign(e *tree.Assign) []reg {
	target := c.place(e.X)
	var value []reg
	if target.space == tree.Storage && tree.Root(e.Y) != nil { // all of it becomes a result
		source := c.place(e.Y)
		c.checkWritten(source, false)
		value = c.fetch(source)
	} else {
		value = c.value(e.Y)
	}
	if e.Op != "" {
		value = c.expand(&tree.Binary{Node: e.Node, Op: e.Op, X: e.X, Y: e.Y}, [][]reg{c.load(target), value})
	}
	return c.storeBy(e, target, value)
}

// storeBy is store for what an expression of the shader assigns.
func (c *compiler) storeBy(e tree.Expr, target place, value []reg) []reg {
	value = c.store(target, value)
	c.probes.stored(e, target, value)
	return value
}

func (c *compiler) increment(e *tree.IncDec, keepOld bool) []reg {
	target := c.place(e.X)
	old := c.load(target)
	if keepOld {
		old = c.snapshot(old)
	}
	one := tree.NewScalar(e.T.Kind, eval.FromFloat(e.T.Kind, 1))
	stored := c.storeBy(e, target, c.expand(tree.NewBinary(e.Op, e.X, one), [][]reg{old, c.value(one)}))
	if keepOld {
		return old
	}
	return stored
}

func (c *compiler) builtin(e *tree.Builtin) []reg {
	switch {
	case e.Fn.Class() == tree.ClassDebug: // a pass has replaced them if they are on
		for _, arg := range e.Args {
			if c.hasEffects(arg) {
				c.discard(arg)
			}
		}
		return nil
	case e.IsBarrier(), e.IsFence(), e.Fn.Class() == tree.ClassSubgroupBarrier:
		c.synchronise(e)
		c.probes.barrier(e)
		return nil
	case e.IsSubgroup():
		return c.subgroup(e)
	case e.Args[0].Type().Class == tree.AtomicCounter:
		return c.counter(e)
	case e.Args[0].Type().IsOpaque():
		return c.image(e)
	case e.IsAtomic():
		return c.atomic(e)
	}
	inputs := 0
	for inputs < len(e.Args) && e.Direction(inputs) == tree.In {
		inputs++
	}
	result := c.expand(e, c.operands(e.Args[:inputs]))
	n := e.T.Components()
	outputs := result[n:]
	var targets []place
	for _, arg := range e.Args[inputs:] {
		targets = append(targets, c.place(arg))
	}
	for _, target := range targets {
		size := target.t.Components()
		c.storeBy(e, target, c.convert(outputs[:size], target.t.WithKind(eval.OutputKind(e)), target.t))
		outputs = outputs[size:]
	}
	return result[:n]
}
