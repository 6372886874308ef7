package wgsl

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// atomic writes an atomic function on a buffer, a counter or shared memory. The
// arguments for scope and ordering are dropped: WGSL's atomics are relaxed.
func (w *writer) atomic(e *tree.Builtin) code {
	if k := e.Args[0].Type().Kind; k.Size() != 4 && k != tree.NoKind {
		return w.unsupported(e.At, "atomics on "+k.String(), "use 32-bit atomics")
	}
	p := w.place(e.Args[0])
	op := e.Fn.Action()
	pointer := code{text: "&" + p.inline().text}
	switch op {
	case tree.ActLoad:
		return w.load(p)
	case tree.ActStore:
		return code{text: w.store(p, w.expr(e.Args[1]))}
	case tree.ActIncrement:
		return call("atomicAdd", pointer, number("1u"))
	case tree.ActDecrement: // alone among them, it gives the new value
		return infix(call("atomicSub", pointer, number("1u")), tree.Sub, number("1u"))
	case tree.ActSubtract:
		return call("atomicSub", pointer, w.expr(e.Args[1]))
	}
	args := w.atomicOperands(op, e.Args[1:])
	if op != tree.ActCompSwap && e.T.Kind != tree.Float {
		return call("atomic"+op.String(), pointer, args[0].code)
	}
	want := lowerFirst(op.String()) + "_" + p.label
	return w.outline(want, e.T, slices.Concat(p.indices, args), w.atomicBody(op, "&"+p.text, e.T.Kind == tree.Float)...)
}

func (w *writer) atomicOperands(op tree.Action, list []tree.Expr) []argument {
	names := []string{"value"}
	if op == tree.ActCompSwap {
		names = []string{"expected", "value"}
	}
	args := make([]argument, len(names))
	for i, name := range names {
		args[i] = argument{name, list[i].Type(), w.expr(list[i])}
	}
	return args
}

// atomicBody returns the statements that apply op to the atomic at pointer, and
// return what it held. A float is kept as its bits.
func (w *writer) atomicBody(op tree.Action, pointer string, float bool) []string {
	switch {
	case op == tree.ActCompSwap && float:
		return w.compareAndSwap(pointer, "bitcast<u32>(#expected)", "bitcast<u32>(#value)", "bitcast<f32>(#seen.old_value)")
	case op == tree.ActCompSwap:
		return w.compareAndSwap(pointer, "#expected", "#value", "#seen.old_value")
	case !float:
		return []string{"return atomic" + op.String() + "(" + pointer + ", #value);"}
	case op == tree.ActExchange:
		return []string{"return bitcast<f32>(atomicExchange(" + pointer + ", bitcast<u32>(#value)));"}
	case w.has(quirk.NoCompareExchange):
		return w.byExchange(op, pointer)
	}
	update := strings.ToLower(op.String()) + "(bitcast<f32>(#old), #value)"
	if op == tree.ActAdd {
		update = "bitcast<f32>(#old) + #value"
	}
	return []string{
		"var #old = atomicLoad(" + pointer + ");",
		"loop {",
		indent + "let #seen = atomicCompareExchangeWeak(" + pointer + ", #old, bitcast<u32>(" + update + "));",
		indent + "if #seen.exchanged { break; }",
		indent + "#old = #seen.old_value;",
		"}",
		"return bitcast<f32>(#old);",
	}
}

// compareAndSwap makes WGSL's weak exchange, which may fail for no reason, strong.
func (w *writer) compareAndSwap(pointer, expected, value, result string) []string {
	attempt := "#seen = atomicCompareExchangeWeak(" + pointer + ", " + expected + ", " + value + ");"
	if w.opts.StrongExchange { // under quirk.LoopBudget even a loop that is not entered spends a round
		return []string{"let " + attempt, "return " + result + ";"}
	}
	return []string{
		"var " + attempt,
		"while !#seen.exchanged && #seen.old_value == " + expected + " {",
		indent + attempt,
		"}",
		"return " + result + ";",
	}
}
