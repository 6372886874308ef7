package library

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Linker adds helper functions to a module.
type Linker struct {
	m       *tree.Module
	driver  driver
	helpers []*tree.Func
	called  bool // since the last Flush
}

// NewLinker returns a linker for a module that a driver with these quirks will compile.
func NewLinker(m *tree.Module, quirks quirk.Set) *Linker {
	return &Linker{m: m, driver: driver{!quirks.Has(quirk.BranchyLoops), !quirks.Has(quirk.UnfusedFma), quirks.Known()}}
}

// Call returns a call of a file's function. If the arguments are vectors, or narrower
// than its parameters, the call goes through a function that takes them lane by lane.
func (l *Linker) Call(file File, name string, result *tree.Type, args ...tree.Expr) tree.Expr {
	all := l.instantiate(file, result, args[0].Type()).module().Funcs
	fn := l.link(all[slices.IndexFunc(all, func(fn *tree.Func) bool { return fn.Name == name })])
	if takes(fn, result, args) {
		return tree.NewCall(fn, args...)
	}
	return l.Define(fn.Name+"_"+args[0].Type().String(), result, args, func(outer *tree.Func) { byLanes(outer, fn) })
}

// Find returns the module's copy of a function in a file that has no T, or nil if the file has none of that name.
func (l *Linker) Find(file File, name string) *tree.Func {
	for _, fn := range l.instantiate(file, tree.VoidType, tree.VoidType).module().Funcs {
		if fn.Name == name {
			return l.link(fn)
		}
	}
	return nil
}

// Define returns a call of the helper with a name and these types. If the module has none,
// build is given one with parameters, and sets its body.
func (l *Linker) Define(name string, result *tree.Type, args []tree.Expr, build func(*tree.Func)) tree.Expr {
	fn := l.find(name, result, args)
	if fn == nil {
		fn = &tree.Func{Name: name, Result: result}
		for i, arg := range args {
			fn.Params = append(fn.Params, &tree.Var{Name: "abcd"[i : i+1], Type: arg.Type(), Space: tree.Param, Binding: -1})
		}
		build(fn)
		l.add(fn)
	}
	return tree.NewCall(fn, args...)
}

func takes(fn *tree.Func, result *tree.Type, args []tree.Expr) bool {
	return fn.Result == result && slices.EqualFunc(fn.Params, args, func(p *tree.Var, arg tree.Expr) bool { return p.Type == arg.Type() })
}

func (l *Linker) find(name string, result *tree.Type, args []tree.Expr) *tree.Func {
	l.called = true
	for _, fn := range l.helpers {
		if fn.Name == name && takes(fn, result, args) {
			return fn
		}
	}
	return nil
}

func (l *Linker) add(fn *tree.Func) {
	fn.Helper, l.helpers = true, append(l.helpers, fn)
}

// Flush puts the helpers in the module: before its other functions, and each after those it calls.
func (l *Linker) Flush() {
	if !l.called {
		return
	}
	l.called = false
	var begun, list []*tree.Func
	var place func(*tree.Func)
	place = func(fn *tree.Func) {
		if slices.Contains(list, fn) {
			return
		}
		if slices.Contains(begun, fn) { // A panic becomes an error, where a full stack would end the program.
			panic("a pass made the helper " + fn.Name + " call itself")
		}
		begun = append(begun, fn)
		tree.Each(fn.Body, func(call *tree.Call) { place(call.Func) })
		list = append(list, fn)
	}
	for _, fn := range l.helpers {
		place(fn)
	}
	l.m.Funcs = append(list, slices.DeleteFunc(l.m.Funcs, func(fn *tree.Func) bool { return slices.Contains(list, fn) })...)
}

// link returns the module's copy of a function of the library.
func (l *Linker) link(original *tree.Func) *tree.Func {
	fn := l.find(original.Name, original.Result, Uses(original))
	if fn == nil {
		fn = new(tree.Cloner).Func(original)
		tree.Each(fn.Body, func(call *tree.Call) { call.Func = l.link(call.Func) })
		l.add(fn)
	}
	return fn
}

// Uses returns a use of each of fn's parameters.
func Uses(fn *tree.Func) []tree.Expr {
	uses := make([]tree.Expr, len(fn.Params))
	for i, p := range fn.Params {
		uses[i] = tree.NewRef(p)
	}
	return uses
}

// byLanes gives outer a body that calls inner for each lane of its vectors.
func byLanes(outer, inner *tree.Func) {
	var list []tree.Stmt
	declare := func(name string, t *tree.Type, init tree.Expr) *tree.Var {
		v := &tree.Var{Name: name, Type: t, Binding: -1, Added: true}
		list = append(list, &tree.Decl{Var: v, Init: init})
		return v
	}
	rows := outer.Result.Rows
	for i, p := range outer.Params {
		p.Name, p.Direction, rows = inner.Params[i].Name, inner.Params[i].Direction, max(rows, p.Type.Rows)
	}
	outputs := make([][]tree.Expr, len(outer.Params))
	var results []tree.Expr
	for lane := range rows {
		args, declared := Uses(outer), len(list)
		for i, p := range inner.Params {
			if p.Direction == tree.Out {
				v := declare(p.Name, p.Type, nil)
				args[i], outputs[i] = tree.NewRef(v), append(outputs[i], tree.NewRef(v))
				continue
			}
			if args[i].Type().Class == tree.Vector {
				args[i] = tree.NewSwizzle(args[i], lane)
			}
			args[i] = tree.NewConvert(p.Type.Kind, args[i])
		}
		switch call := tree.NewCall(inner, args...); {
		case inner.Result == tree.VoidType:
			list = append(list, &tree.Eval{X: call})
		case len(list) > declared:
			results = append(results, tree.NewRef(declare("result", inner.Result, call)))
		default:
			results = append(results, call)
		}
	}
	for i, lanes := range outputs {
		if p := outer.Params[i]; lanes != nil {
			list = append(list, tree.NewStore(tree.NewRef(p), joined(p.Type, lanes)))
		}
	}
	if results != nil {
		list = append(list, &tree.Return{X: joined(outer.Result, results)})
	}
	outer.Body = tree.NewBlock(list...)
}

// joined returns scalars as a value of type t.
func joined(t *tree.Type, lanes []tree.Expr) tree.Expr {
	if len(lanes) == 1 {
		return tree.NewConvert(t.Kind, lanes[0])
	}
	return tree.NewConvert(t.Kind, tree.NewConstruct(t.WithKind(lanes[0].Type().Kind), lanes...))
}
