package pass

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxCopies bounds Specialize, whose work can be exponential in the source.
const maxCopies = 4096

// Specialize removes the parameters that are images, textures, samplers or
// counters. A function gets a copy for each set of handles that it is called
// with; an index that picks a handle at run time is passed in its stead.
func Specialize(m *tree.Module, report *diag.Reporter) {
	if !slices.ContainsFunc(m.Funcs, takesHandles) {
		return
	}
	s := specializer{report: report, copies: map[copyKey]*tree.Func{}}
	for _, fn := range m.Funcs {
		if !takesHandles(fn) {
			s.finish(fn)
		}
	}
	m.Funcs = s.done
}

func takesHandles(fn *tree.Func) bool {
	return slices.ContainsFunc(fn.Params, func(p *tree.Var) bool { return isHandle(p.Type) })
}

type copyKey struct {
	fn      *tree.Func
	handles string
}

type specializer struct {
	report *diag.Reporter
	copies map[copyKey]*tree.Func
	done   []*tree.Func // each after those it calls
}

func (s *specializer) finish(fn *tree.Func) {
	tree.Replace(fn.Body, func(call *tree.Call) tree.Expr {
		if takesHandles(call.Func) {
			s.redirect(call)
		}
		return call
	})
	s.done = append(s.done, fn)
}

func (s *specializer) redirect(call *tree.Call) {
	key := copyKey{fn: call.Func}
	var args []tree.Expr
	for _, arg := range call.Args {
		if !isHandle(arg.Type()) {
			args = append(args, arg)
			continue
		}
		key.handles += describe(arg) + ";"
		indices(arg, func(i *tree.Expr) {
			if !IsConst(*i) {
				args = append(args, *i)
			}
		})
	}
	if s.copies[key] == nil {
		if len(s.copies) >= maxCopies {
			s.report.Errorf(call.At, "functions are called with more than %d sets of images and samplers; pass fewer of them", maxCopies)
			return
		}
		s.copies[key] = bindHandles(call)
		s.finish(s.copies[key])
	}
	call.Func, call.Args = s.copies[key], args
}

// describe returns text that two handles share if they differ only in indices
// that vary.
func describe(e tree.Expr) string {
	switch e := e.(type) {
	case *tree.Index:
		if c, ok := e.I.(*tree.Const); ok {
			return fmt.Sprint(describe(e.X), c.Bits)
		}
		return describe(e.X) + "[" + e.I.Type().String() + "]"
	case *tree.Member:
		return fmt.Sprint(describe(e.X), ".", e.Field)
	case *tree.Construct:
		return describe(e.Args[0]) + "+" + describe(e.Args[1])
	}
	return fmt.Sprintf("%p", tree.Root(e))
}

// bindHandles copies the function that call calls, with the handles put in.
func bindHandles(call *tree.Call) *tree.Func {
	fn := new(tree.Cloner).Func(call.Func)
	handles := map[*tree.Var]tree.Expr{}
	var params []*tree.Var
	for i, p := range fn.Params {
		if !isHandle(p.Type) {
			params = append(params, p)
			continue
		}
		handles[p] = clone(call.Args[i])
		indices(handles[p], func(index *tree.Expr) {
			if !IsConst(*index) {
				params = append(params, newParam(p.Name+"_index", (*index).Type()))
				*index = tree.NewRef(params[len(params)-1])
			}
		})
	}
	fn.Params = params
	tree.Replace(fn.Body, func(ref *tree.Ref) tree.Expr {
		if handles[ref.Var] != nil {
			return clone(handles[ref.Var])
		}
		return ref
	})
	return fn
}
