package glsl

import (
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/words"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// builder is what the rewriting steps share: the module, and the temporaries
// and helper functions that they add to it.
type builder struct {
	m        *tree.Module
	wordwise map[*tree.Var]*words.Block
	temps    []tree.Stmt // declarations for the current function
	helpers  []*tree.Func
	made     map[any]*tree.Func
}

// eachFunc calls f with each function, and declares the temporaries and helpers that it asked for.
func (b *builder) eachFunc(f func(*tree.Func)) {
	for _, fn := range b.m.Funcs {
		f(fn)
		if b.temps != nil {
			fn.Body.List, b.temps = append(b.temps, fn.Body.List...), nil
		}
	}
	b.m.Funcs, b.helpers = append(b.helpers, b.m.Funcs...), nil
}

// rewrite replaces each expression with what f returns for it, operands first.
func (b *builder) rewrite(f func(tree.Expr) tree.Expr) {
	b.eachFunc(func(fn *tree.Func) { tree.Replace(fn.Body, f) })
}

func (b *builder) temp(name string, t *tree.Type) tree.Expr {
	v := &tree.Var{Name: name, Type: t, Added: true}
	b.temps = append(b.temps, &tree.Decl{Var: v})
	return tree.NewRef(v)
}

// helper calls the function known by key. The first time, body makes it from
// uses of its parameters, which are typed as args are and named by the words of params.
func (b *builder) helper(key any, name string, result *tree.Type, params string, args []tree.Expr, body func([]tree.Expr) []tree.Stmt) tree.Expr {
	fn := b.made[key]
	if fn == nil {
		fn = &tree.Func{Name: name, Result: result}
		uses := make([]tree.Expr, len(args))
		for i, param := range strings.Fields(params) {
			fn.Params = append(fn.Params, &tree.Var{Name: param, Type: args[i].Type(), Space: tree.Param})
			uses[i] = tree.NewRef(fn.Params[i])
		}
		fn.Body = tree.NewBlock(body(uses)...)
		b.made[key], b.helpers = fn, append(b.helpers, fn)
	}
	return tree.NewCall(fn, args...)
}

func returning(e tree.Expr) []tree.Stmt { return []tree.Stmt{&tree.Return{X: e}} }

func store(x, y tree.Expr) tree.Expr { return tree.NewStore(x, y).X }

func clone(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }

// chain joins steps with the comma operator.
func chain(steps ...tree.Expr) tree.Expr {
	if len(steps) == 1 {
		return steps[0]
	}
	x, y := chain(steps[:len(steps)/2]...), chain(steps[len(steps)/2:]...)
	return &tree.Comma{Node: tree.Node{At: y.Pos(), T: y.Type()}, X: x, Y: y}
}

// like calls a built-in function whose result has the type of its first argument.
func like(fn tree.Function, args ...tree.Expr) tree.Expr {
	return tree.NewBuiltin(fn, args[0].Type(), args...)
}
