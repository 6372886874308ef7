package pass

import (
	"slices"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Element is one element of an array of blocks or handles.
type Element struct {
	Array *tree.Var
	Index int // flat, as in resource.Resource.Element
}

// SplitResources replaces each array of blocks or handles with a variable for
// each element that is used, and returns what those stand for. An access with
// an index that varies becomes a call of a function that switches on it, and
// does nothing if it is out of range. The module must have been through Specialize and Flatten.
func SplitResources(m *tree.Module) map[*tree.Var]Element { return Split(m, isResourceArray) }

// Split is SplitResources for some of the arrays. For arrays of blocks it needs no Specialize.
func Split(m *tree.Module, splits func(*tree.Var) bool) map[*tree.Var]Element {
	if !slices.ContainsFunc(m.Globals, splits) {
		return nil
	}
	s := splitter{m: m, splits: splits, vars: map[Element]*tree.Var{}, elements: map[*tree.Var]Element{}}
	m.Globals = slices.DeleteFunc(m.Globals, splits)
	funcs := m.Funcs
	m.Funcs = nil
	for _, fn := range funcs {
		s.finish(fn)
	}
	Flatten(m, false) // the value of a store, which may be a call, has become an argument
	return s.elements
}

func isResourceArray(v *tree.Var) bool {
	return v != nil && v.Type.Class == tree.Array && (v.Space.IsBlock() || v.Space == tree.Handle)
}

type splitter struct {
	m        *tree.Module
	splits   func(*tree.Var) bool
	vars     map[Element]*tree.Var
	elements map[*tree.Var]Element
}

func (s *splitter) finish(fn *tree.Func) {
	tree.Roots(fn.Body, s.visit)
	s.m.Funcs = append(s.m.Funcs, fn)
}

// parts calls place with each path or handle that the node *e uses, and value with
// each value that it needs, the indices of those included.
func parts(e *tree.Expr, place, value func(*tree.Expr)) {
	use := func(p *tree.Expr) {
		indices(*p, value)
		if c, ok := (*p).(*tree.Construct); ok {
			place(&c.Args[0])
			place(&c.Args[1])
		} else {
			place(p)
		}
	}
	if tree.Root(*e) != nil {
		use(e)
		return
	}
	tree.Operands(*e, func(operand *tree.Expr) {
		if inPlace(*e, operand) {
			use(operand)
		} else {
			value(operand)
		}
	})
}

func (s *splitter) visit(e *tree.Expr) {
	var varying *tree.Index
	parts(e, func(p *tree.Expr) {
		if index := s.resolve(p); varying == nil {
			varying = index
		}
	}, s.visit)
	if varying != nil {
		*e = s.outline(*e, varying)
	}
}

// resolve puts the element's variable into a path that picks it by constants.
// If an index varies, it returns that Index.
func (s *splitter) resolve(p *tree.Expr) *tree.Index {
	array := tree.Root(*p)
	if !s.splits(array) {
		return nil
	}
	var chain []*tree.Expr
	for ; tree.Parent(*p) != nil; p = firstOperand(*p) {
		chain = append(chain, p)
	}
	element := Element{Array: array}
	for t := array.Type; t.Class == tree.Array; t = t.Elem {
		p, chain = chain[len(chain)-1], chain[:len(chain)-1]
		index := (*p).(*tree.Index)
		c, ok := index.I.(*tree.Const)
		if !ok {
			return index
		}
		element.Index = element.Index*t.Len + min(int(c.Bits[0]), t.Len-1)
	}
	*p = tree.NewRef(s.variable(element))
	return nil
}

func firstOperand(e tree.Expr) (first *tree.Expr) {
	tree.Operands(e, func(operand *tree.Expr) {
		if first == nil {
			first = operand
		}
	})
	return first
}

func (s *splitter) variable(element Element) *tree.Var {
	if s.vars[element] == nil {
		v := *element.Array
		v.Name, v.Type = v.Name+"_"+strconv.Itoa(element.Index), v.Type.Base()
		if v.Binding >= 0 {
			v.Binding += element.Index
		}
		s.vars[element], s.elements[&v] = &v, element
		s.m.Globals = append(s.m.Globals, &v)
	}
	return s.vars[element]
}

// outline returns a call of a new function that does e for the element that the
// varying index picks.
func (s *splitter) outline(e tree.Expr, varying *tree.Index) tree.Expr {
	fn := &tree.Func{Name: "access_" + tree.Root(varying).Name, At: e.Pos(), Result: e.Type()}
	if _, isStore := e.(*tree.Assign); isStore {
		fn.Result = tree.VoidType
	}
	var args []tree.Expr
	parts(&e, func(*tree.Expr) {}, func(value *tree.Expr) {
		if IsConst(*value) { // some operands, such as a texel offset, must stay constant
			return
		}
		p := newParam("arg", (*value).Type())
		if value == &varying.I {
			p.Name = "which"
		}
		args, fn.Params = append(args, *value), append(fn.Params, p)
		*value = tree.NewRef(p)
	})
	choice := &tree.Switch{X: varying.I}
	for i := range varying.X.Type().Len {
		label := tree.NewScalar(choice.X.Type().Kind, uint64(i))
		varying.I = label
		c := &tree.Case{Values: []*tree.Const{label}, Body: tree.NewBlock(&tree.Return{X: clone(e)})}
		if fn.Result.Class == tree.Void {
			c.Body = tree.NewBlock(&tree.Eval{X: clone(e)}, &tree.Break{})
		}
		choice.Cases = append(choice.Cases, c)
	}
	var none tree.Stmt = &tree.Break{}
	if fn.Result.Class != tree.Void {
		none = &tree.Return{X: tree.NewZero(fn.Result)}
	}
	choice.Cases = append(choice.Cases, &tree.Case{Default: true, Body: tree.NewBlock(none)})
	fn.Body = tree.NewBlock(choice)
	s.finish(fn)
	return tree.NewCall(fn, args...)
}
