package spirv

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// body is the state of the function being written.
type body struct {
	fn             *tree.Func
	locals, blocks section
	changed        map[*tree.Var]bool  // the variables that it stores to, beyond their declarations
	values         map[*tree.Var]value // those that need no memory

	block   id          // the label of the open block, or 0 after a jump
	reached map[id]bool // the labels that something jumps to
	// The labels that break and continue lead to.
	afterBreak, afterContinue id

	at      diag.Pos // of the statement at hand
	line    [2]id    // the file and line in force in the open block
	lined   diag.Pos // which they were last worked out for
	precise bool     // the value at hand is declared so
	sides   []side
}

// side is a side of a choice that is evaluated whether it is taken or not.
type side struct {
	cond value
	when bool
}

// emit adds an instruction that has no result to the open block.
func (w *writer) emit(op opcode, operands ...uint32) {
	if w.at != w.lined && !w.strip {
		w.lined = w.at
		if file, line := w.m.Files.FileLine(w.at); line > 0 && w.line != [2]id{w.file(file), id(line)} {
			w.line = [2]id{w.file(file), id(line)}
			w.put(&w.blocks, opLine, w.line[0], w.line[1], 0)
		}
	}
	w.put(&w.blocks, op, operands...)
}

// result adds an instruction whose result has the type t.
func (w *writer) result(op opcode, t id, operands ...uint32) id {
	x := w.newID()
	w.emit(op, append([]uint32{t, x}, operands...)...)
	return x
}

// op is result for a type of the language.
func (w *writer) op(op opcode, t *tree.Type, operands ...uint32) value {
	return value{id: w.result(op, w.typeOf(t), operands...), t: t}
}

// rounded is op for arithmetic, which no driver may merge with other arithmetic if it is precise.
func (w *writer) rounded(op opcode, t *tree.Type, operands ...uint32) value {
	x := w.op(op, t, operands...)
	if w.precise && t.Kind.IsFloat() {
		w.decorate(x.id, decorNoContraction)
	}
	return x
}

// open starts a block.
func (w *writer) open(label id) {
	w.put(&w.blocks, opLabel, label)
	w.block, w.line, w.lined = label, [2]id{}, 0
}

// end closes the open block with an instruction.
func (w *writer) end(op opcode, operands ...uint32) {
	w.emit(op, operands...)
	w.block = 0
}

// jump closes the open block, if there is one, with a branch.
func (w *writer) jump(label id) {
	if w.block != 0 {
		w.reached[label] = true
		w.end(opBranch, label)
	}
}

func (w *writer) fork(cond value, yes, no id) {
	w.reached[yes], w.reached[no] = true, true
	w.end(opBranchConditional, cond.id, yes, no)
}

// merge starts the block where the ways of a construct meet, and closes it at once if none gets there.
func (w *writer) merge(label id) {
	if w.open(label); !w.reached[label] {
		w.end(opUnreachable)
	}
}

// branch writes an if statement. The second side may be nil.
func (w *writer) branch(cond value, yes, no func()) {
	first, after := w.newID(), w.newID()
	second := after
	if no != nil {
		second = w.newID()
	}
	w.emit(opSelectionMerge, after, noControl)
	w.fork(cond, first, second)
	w.open(first)
	yes()
	if w.jump(after); no != nil {
		w.open(second)
		no()
		w.jump(after)
	}
	w.merge(after)
}

// either evaluates one of two sides, and returns its value.
func (w *writer) either(cond value, yes, no func() value) value {
	var t *tree.Type
	var operands []id
	side := func(f func() value) func() {
		return func() {
			x := f()
			t, operands = x.t, append(operands, x.id, w.block)
		}
	}
	w.branch(cond, side(yes), side(no))
	typeID, x := w.typeOf(t), w.newID()
	w.put(&w.blocks, opPhi, append([]id{typeID, x}, operands...)...)
	return value{id: x, t: t}
}

// local returns a new variable of the function.
func (w *writer) local(name string, t *tree.Type) place {
	pointer, v := w.pointerTo(classFunction, w.typeOf(t)), w.newID()
	w.put(&w.locals, opVariable, pointer, v, classFunction)
	w.name(v, name)
	return place{variable: v, class: classFunction, t: t}
}

// define gives a variable its first value. A small one that keeps it needs no memory,
// unless it is the author's, whom a debugger should show it by name.
func (w *writer) define(v *tree.Var, x value) {
	if !w.changed[v] && v.Type.Class <= tree.Vector && (v.Added || w.fn.Helper || w.strip || v.Space == tree.Param) {
		w.values[v] = x
		return
	}
	w.vars[v] = w.local(v.Name, v.Type)
	w.store(w.vars[v], x)
}

func (w *writer) function(fn *tree.Func) {
	w.body = body{fn: fn, at: fn.At, changed: map[*tree.Var]bool{}, values: map[*tree.Var]value{}, reached: map[id]bool{}}
	tree.Each(fn.Body, func(e tree.Expr) { pass.Targets(e, func(target tree.Expr) { w.changed[tree.Root(target)] = true }) })

	signature := []id{w.typeOf(fn.Result)}
	for _, p := range fn.Params {
		t := w.typeOf(p.Type)
		if p.Direction != tree.In {
			t = w.pointerTo(classFunction, t)
		}
		signature = append(signature, t)
	}
	typeID := w.declareType(opTypeFunction, signature...)
	w.funcs[fn] = w.newID()
	w.name(w.funcs[fn], fn.Name)
	w.put(&w.code, opFunction, signature[0], w.funcs[fn], noControl, typeID)

	w.block = w.newID()
	start := w.block
	for i, p := range fn.Params {
		param := w.newID()
		w.name(param, p.Name)
		if w.put(&w.code, opFunctionParameter, signature[1+i], param); p.Direction == tree.In {
			w.define(p, value{id: param, t: p.Type})
		} else {
			w.vars[p] = place{variable: param, class: classFunction, t: p.Type}
		}
	}
	switch w.stmt(fn.Body); {
	case w.block == 0:
	case fn.Result.Class == tree.Void:
		w.end(opReturn)
	default:
		w.end(opReturnValue, w.zero(fn.Result).id)
	}
	w.put(&w.code, opLabel, start)
	w.code = append(append(w.code, w.locals...), w.blocks...)
	w.put(&w.code, opFunctionEnd)
}

// call passes each output as a pointer to its variable, which flattening has made a whole local one.
func (w *writer) call(e *tree.Call) value {
	operands := []id{w.funcs[e.Func]}
	for i, p := range e.Func.Params {
		if p.Direction == tree.In {
			operands = append(operands, w.expr(e.Args[i]).id)
		} else {
			operands = append(operands, w.variable(e.Args[i].(*tree.Ref).Var).variable)
		}
	}
	return w.op(opFunctionCall, e.Func.Result, operands...)
}
