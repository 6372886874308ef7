package vm

import "github.com/tandem-gpu/tandem/shaders/tree"

func (c *compiler) block(b *tree.Block) block {
	if b == nil {
		return nil
	}
	return c.nested(func() { c.statement(b) })
}

func (c *compiler) statement(s tree.Stmt) {
	live, end := c.frame.used, c.probes.statement(s)
	switch s := s.(type) {
	case *tree.Block:
		for _, inner := range s.List {
			c.statement(inner)
		}
	case *tree.Decl:
		c.declaration(s)
	case *tree.Eval:
		c.discard(s.X)
	case *tree.If:
		c.branch(c.condition(s, s.Cond), c.block(s.Then), c.block(s.Else))
	case *tree.Loop:
		c.loop(s)
	case *tree.Switch:
		c.choice(s)
	case *tree.Break:
		c.emit(func(w *wave) { w.leave(broke) })
	case *tree.Continue:
		c.emit(func(w *wave) { w.leave(continued) })
	case *tree.Return:
		c.checkReturn(s)
		if s.X != nil {
			c.store(c.frame.result, c.value(s.X))
		}
		c.probes.returned(s)
		c.emit(func(w *wave) { w.leave(returned) })
	default:
		c.refuse("the CPU device cannot run a %T", s)
	}
	end()
	c.frame.used = live
}

// condition evaluates what a statement or a ?: chooses by.
func (c *compiler) condition(s tree.Stmt, e tree.Expr) reg {
	value := c.scalar(e)
	c.probes.chose(s, e, value)
	return value
}

func (c *compiler) declaration(d *tree.Decl) {
	if d.Var.Space == tree.Constant {
		return
	}
	c.at = d.Var.At
	p, ok := c.places[d.Var]
	if !ok {
		p = c.declare(d.Var, d.Init == nil)
	}
	if d.Init != nil {
		c.store(p, c.value(d.Init))
	} else {
		c.reset(p)
	}
	c.probes.declared(d, p)
}

// control emits an instruction that runs blocks for some of the lanes. If fewer
// lanes come out of it than went in, it lists them in a room of its own. That is
// free when it next runs, as a loop or call has listed the lanes anew by then.
func (c *compiler) control(run func(w *wave, room []lane)) {
	n := c.controls
	c.controls++
	c.emit(func(w *wave) { run(w, w.room(n)) })
}

func (c *compiler) branch(cond reg, then, otherwise block) {
	c.control(func(w *wave, room []lane) { w.branch(w.row(cond), then, otherwise, room) })
}

//go:norace
func (w *wave) branch(cond *row, then, otherwise block, room []lane) {
	entered := w.active
	switch count(cond, entered) {
	case len(entered):
		w.execute(then)
		return
	case 0:
		w.execute(otherwise)
		return
	}
	yes := pick(w.borrow(), entered, cond, 1)
	no := w.borrow()
	left := len(entered) - len(yes)
	if otherwise != nil {
		no = pick(no, entered, cond, 0)
		w.active = no
		w.execute(otherwise)
		left = len(w.active)
	}
	w.active = yes
	w.execute(then)
	if left+len(w.active) == len(entered) {
		w.active = entered
	} else {
		w.resume(entered, running, room)
	}
	w.giveBack(no)
	w.giveBack(yes)
}

//go:norace
func count(cond *row, lanes []lane) int {
	var n uint64
	for _, l := range lanes {
		n += cond[l&laneMask]
	}
	return int(n)
}

// pick lists in room the lanes in which a bool has the wanted value. Room may be
// the list of lanes itself.
//
//go:norace
func pick(room, lanes []lane, cond *row, want uint64) []lane {
	room = room[:len(lanes)]
	n := 0
	for _, l := range lanes {
		room[n] = l
		n += int(cond[l&laneMask] ^ want ^ 1)
	}
	return room[:n]
}

// loop is a compiled Loop.
type loop struct {
	test, body, post block
	cond             reg
	testFirst        bool
}

func testsFirst(s *tree.Loop) bool { return s.Cond != nil && s.Kind != tree.DoWhile }

func (c *compiler) loop(s *tree.Loop) {
	for _, init := range s.Init {
		c.statement(init)
	}
	c.probes.loop(s)
	l := &loop{cond: c.constant(1), testFirst: testsFirst(s)}
	if s.Cond != nil {
		l.test = c.nested(func() {
			if l.testFirst {
				c.probes.round(s)
			}
			l.cond = c.condition(s, s.Cond)
		})
	}
	l.body = c.nested(func() {
		if !l.testFirst {
			c.probes.round(s)
		}
		c.statement(s.Body)
	})
	if s.Post != nil {
		l.post = c.nested(func() { c.discard(s.Post) })
	}
	c.control(l.run)
}

//go:norace
func (l *loop) run(w *wave, room []lane) {
	entered, cond := w.active, w.row(l.cond)
	inside := w.borrow()
	for test := l.testFirst; len(w.active) > 0; test = true {
		if test {
			if w.execute(l.test); count(cond, w.active) < len(w.active) {
				w.active = pick(inside, w.active, cond, 1)
			}
		}
		round := w.active
		if w.execute(l.body); len(w.active) < len(round) {
			w.resume(round, continued, inside)
		}
		w.execute(l.post)
		w.tick()
	}
	w.giveBack(inside)
	w.resume(entered, broke, room)
}

func (c *compiler) choice(s *tree.Switch) {
	selector, start := c.condition(s, s.X), c.temporary()
	starts, fallback := map[uint64]uint64{}, uint64(len(s.Cases))
	bodies := make([]block, len(s.Cases))
	for i, k := range s.Cases {
		for _, v := range k.Values {
			starts[v.Bits[0]] = uint64(i)
		}
		if k.Default {
			fallback = uint64(i)
		}
		bodies[i] = c.block(k.Body)
	}
	c.compute(start, func(value, _, _ uint64) uint64 {
		if i, ok := starts[value]; ok {
			return i
		}
		return fallback
	}, selector)
	c.control(func(w *wave, room []lane) { w.cases(w.row(start), bodies, room) })
}

// cases runs each body for the lanes that start at it or fell through to it.
//
//go:norace
func (w *wave) cases(start *row, bodies []block, room []lane) {
	entered, inside := w.active, w.borrow()
	for i, body := range bodies {
		inside = inside[:0]
		for _, l := range entered {
			if start[l&laneMask] <= uint64(i) && w.exits[l&laneMask] == running {
				inside = append(inside, l)
			}
		}
		w.active = inside
		w.execute(body)
	}
	w.giveBack(inside)
	w.resume(entered, broke, room)
}

func (c *compiler) invoke(f *frame) {
	c.control(func(w *wave, room []lane) {
		entered := w.active
		w.tick()
		if w.execute(f.body); len(w.active) == len(entered) {
			w.active = entered
		} else {
			w.resume(entered, returned, room)
		}
	})
}

// call follows GLSL 4.60, section 6.1.1: every argument is evaluated, left to
// right, before any is copied in.
func (c *compiler) call(e *tree.Call) []reg {
	params := e.Func.Params
	values, marks, targets := make([][]reg, len(params)), make([][]reg, len(params)), make([]place, len(params))
	for i, param := range params {
		if param.Direction == tree.In {
			values[i] = c.value(e.Args[i])
		} else if targets[i] = c.place(e.Args[i]); param.Direction == tree.InOut {
			values[i], marks[i] = c.fetch(targets[i]), c.marks(targets[i])
		}
		if c.anyEffects(e.Args[i+1:]) {
			values[i], marks[i] = c.snapshot(values[i]), c.snapshot(marks[i])
		}
	}
	c.checkTeam(e, values)
	for i, param := range params {
		if param.Direction == tree.Out {
			c.reset(c.places[param])
		} else {
			c.storeMarked(c.places[param], values[i], marks[i])
		}
	}
	callee := c.functions[e.Func]
	end := c.probes.call(e)
	c.invoke(callee)
	end()
	for i, param := range params {
		if p := c.places[param]; param.Direction != tree.In {
			if c.at = e.Args[i].Pos(); targets[i].region != inRegisters {
				p.at = targets[i].at
				c.checkWritten(p, !p.t.IsNumeric())
			}
			c.probes.stored(e, targets[i], c.storeMarked(targets[i], c.convert(c.fetch(p), param.Type, targets[i].t), c.marks(p)))
		}
	}
	return c.snapshot(c.fetch(callee.result))
}
