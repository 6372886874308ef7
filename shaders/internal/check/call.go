package check

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// signature is one overload of a function, built-in or the author's.
type signature struct {
	params []parameter
	result *tree.Type
	fn     *function // nil for a built-in
}

type parameter struct {
	*tree.Type
	direction tree.Direction
}

// cost ranks passing an argument of type t.
func (p parameter) cost(t *tree.Type) int {
	switch {
	case p.direction == tree.In:
		return typeCost(t, p.Type)
	case p.direction == tree.Out || t.Equal(p.Type):
		return typeCost(p.Type, t)
	}
	return impossible
}

// cost sums the costs of the arguments; it is negative if one cannot be passed.
func (s *signature) cost(args []tree.Expr) (sum int) {
	if len(args) != len(s.params) {
		return -1
	}
	for i, p := range s.params {
		cost := p.cost(args[i].Type())
		if cost == impossible || cost != exact && p.direction != tree.In && s.fn == nil {
			return -1
		}
		sum += cost
	}
	return sum
}

// beats reports whether s is the better match by GLSL 4.60, section 6.1.1: it
// is better for some argument and worse for none.
func (s *signature) beats(other *signature, args []tree.Expr) bool {
	better := false
	for i, x := range args {
		mine, theirs := s.params[i].cost(x.Type()), other.params[i].cost(x.Type())
		if best := min(mine, theirs); best == toOtherInteger && x.Type().Kind == tree.Int {
			continue // int to uint ranks neither above nor below int to float
		}
		if mine > theirs {
			return false
		}
		better = better || mine < theirs
	}
	return better
}

func (c *checker) call(e *syntax.Expr) tree.Expr {
	if e.X.Kind == syntax.Field {
		return c.method(e)
	}
	if e.X.Kind != syntax.Name || e.X.Args != nil {
		return c.construct(c.arrayConstructor(e.X), e)
	}
	name := e.X.Text
	sym := c.names[name]
	if sym != nil && sym.v != nil {
		c.fail(e.Pos, "'%s' is a variable here, declared at %s, and cannot be called; rename the variable", name, c.place(sym.Pos))
	}
	builtin := builtinFunctions()[name]
	if t := c.lookupType(name); t != nil && (sym != nil || builtin == nil) {
		return c.construct(t, e)
	}
	if sym == nil && builtin == nil {
		c.unknownFunction(e)
	}
	args := make([]tree.Expr, len(e.Args))
	for i, arg := range e.Args {
		if arg.Kind == syntax.String && builtin != nil {
			args[i] = c.text(arg)
		} else {
			args[i] = c.expr(arg)
		}
	}
	if builtin != nil && builtin.fn.Class() == tree.ClassCooperative &&
		(sym == nil || !slices.ContainsFunc(sym.overloads, func(f *function) bool { return f.cost(args) >= 0 })) {
		return c.matrixCall(builtin.fn, args, e)
	}
	sig := c.resolve(sym, builtin, args, e)
	c.passArguments(sig, args, e)
	if sig.fn == nil {
		return c.builtin(&tree.Builtin{Node: tree.Node{At: e.Pos, T: sig.result}, Fn: builtin.fn, Args: args}, e)
	}
	c.passHandles(sig.fn, args, e)
	c.fn.calls = append(c.fn.calls, call{sig.fn, e.Pos})
	return &tree.Call{Node: tree.Node{At: e.Pos, T: sig.result}, Func: sig.fn.Func, Args: spread(args)}
}

func (c *checker) unknownFunction(e *syntax.Expr) {
	name := e.X.Text
	advice := foreignFunction(name)
	if advice == "" {
		candidates := slices.Concat(keys(builtinFunctions()), keys(builtinTypes()), c.visible(func(s *symbol) bool { return s.v == nil }))
		advice = remedy(name, candidates, "define it, or declare its prototype, above this line")
	}
	c.failUnknown(e.Pos, "unknown function '%s'; %s", name, advice)
}

// resolve picks the overload to call. The author's functions come first.
func (c *checker) resolve(sym *symbol, builtin *builtinFunction, args []tree.Expr, e *syntax.Expr) *signature {
	var viable, all []*signature
	if sym != nil {
		for _, f := range sym.overloads {
			if cost := f.cost(args); cost == exact {
				return &f.signature
			} else if cost > 0 {
				viable = append(viable, &f.signature)
			}
			all = append(all, &f.signature)
		}
	}
	if builtin != nil {
		overloads := builtin.overloads(args)
		if best := cheapest(overloads, args); best != nil {
			if len(viable) == 0 || best.beats(c.bestOverload(viable, args, e), args) {
				return best
			}
		} else if len(viable) == 0 {
			all = append(all, overloads...)
		}
	}
	if len(viable) == 0 {
		c.noOverload(all, args, e)
	}
	return c.bestOverload(viable, args, e)
}

func cheapest(overloads []*signature, args []tree.Expr) (best *signature) {
	least := 0
	for _, s := range overloads {
		if cost := s.cost(args); cost == exact {
			return s
		} else if cost > 0 && (best == nil || cost < least) {
			best, least = s, cost
		}
	}
	return best
}

func (c *checker) bestOverload(viable []*signature, args []tree.Expr, e *syntax.Expr) *signature {
	best := viable[0]
	for _, s := range viable[1:] {
		if s.beats(best, args) {
			best = s
		}
	}
	for _, s := range viable {
		if s != best && !best.beats(s, args) {
			c.fail(e.Pos, "this call fits both %s and %s; convert the arguments to choose one", best.format(e.X.Text), s.format(e.X.Text))
		}
	}
	return best
}

func (c *checker) noOverload(overloads []*signature, args []tree.Expr, e *syntax.Expr) {
	name, given := e.X.Text, signature{}
	for _, x := range args {
		given.params = append(given.params, parameter{Type: x.Type()})
	}
	if len(overloads) == 0 {
		c.fail(e.Pos, "there is no %s; its first argument must be a kind of image or sampler that supports it", given.format(name))
	}
	closeness := func(s *signature) (score int) {
		if len(s.params) == len(args) {
			score = 4 * len(args)
		}
		for i, p := range s.params[:min(len(s.params), len(args))] {
			if t := args[i].Type(); p.Equal(t) {
				score += 3
			} else if p.Rows == t.Rows && p.Cols == t.Cols {
				score += 2
			} else if p.Kind == t.Kind {
				score++
			}
		}
		return score
	}
	closest := slices.MaxFunc(overloads, func(a, b *signature) int { return closeness(a) - closeness(b) })
	c.fail(e.Pos, "there is no %s; the closest is %s", given.format(name), closest.format(name))
}

func (s *signature) format(name string) string {
	types := make([]string, len(s.params))
	for i, p := range s.params {
		types[i] = [...]string{tree.Out: "out ", tree.InOut: "inout "}[p.direction] + p.String()
	}
	return name + "(" + strings.Join(types, ", ") + ")"
}

// passArguments checks what the call reads and writes, and converts its inputs.
func (c *checker) passArguments(sig *signature, args []tree.Expr, e *syntax.Expr) {
	for i, p := range sig.params {
		if p.direction != tree.In {
			c.checkWritable(args[i], e.Args[i])
		}
		if p.direction != tree.Out {
			c.tolerateRead(args[i], e.Args[i])
			c.checkReadable(args[i], e.Args[i])
		}
		if p.direction == tree.In && p.IsNumeric() {
			args[i] = c.convert(args[i], p.Kind)
		}
	}
}

// passHandles checks the images and samplers given to one of the author's functions.
func (c *checker) passHandles(f *function, args []tree.Expr, e *syntax.Expr) {
	for i, p := range f.formal {
		if _, combined := args[i].(*tree.Construct); combined && p.Type.IsOpaque() {
			c.fail(e.Args[i].Start(), "a texture can be joined to a sampler only in the call of a built-in function; pass the two separately")
		}
		if p.Type.Base().Class != tree.Image {
			continue
		}
		switch lost := memoryOf(args[i]) &^ p.Memory; {
		case lost&tree.ReadOnly != 0:
			c.fail(e.Args[i].Start(), "'%s' is readonly, and the parameter of '%s' is not; add readonly to the parameter", pathName(e.Args[i]), f.Name)
		case lost&tree.WriteOnly != 0:
			c.fail(e.Args[i].Start(), "'%s' is writeonly, and the parameter of '%s' is not; add writeonly to the parameter", pathName(e.Args[i]), f.Name)
		}
	}
}
