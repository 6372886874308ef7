package steps_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// use is a step with the kinds of its operands.
type use struct {
	eval.Step
	operands [3]tree.Kind
}

func (u use) arity() int { return slices.Index(append(u.operands[:], tree.NoKind), tree.NoKind) }

func (u use) String() string {
	return fmt.Sprintf("%s%v→%s", u.Name, u.operands[:u.arity()], u.Result)
}

// recorder is the eval.Machine whose values are their kinds, or NoKind for a constant.
type recorder map[use]bool

func (recorder) Const(uint64) eval.Value { return 0 }

func (r recorder) Apply(step eval.Step, operands ...eval.Value) eval.Value {
	u := use{Step: step}
	for i, kind := range operands {
		if u.operands[i] = tree.Kind(kind); kind == 0 || i == 0 {
			u.operands[i] = step.Kind
		}
	}
	r[u] = true
	return eval.Value(step.Result)
}

// try records the steps of an expression, and reports whether it is valid. Its variables are a, b and so on.
func (r recorder) try(expression string, types ...*tree.Type) bool {
	source := "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\nlayout(local_size_x = 1) in;\nvoid main() {"
	for i, t := range types {
		source += fmt.Sprintf("%s %c;", t, 'a'+i)
	}
	p, err := shaders.Parse("step.comp", source+expression+";}", shaders.Options{})
	if err != nil {
		return false
	}
	tree.Each(p.Module, func(e tree.Expr) {
		var operands [][]eval.Value
		tree.Operands(e, func(operand *tree.Expr) {
			t := (*operand).Type()
			operands = append(operands, slices.Repeat([]eval.Value{eval.Value(t.Kind)}, t.Components()))
		})
		eval.Expand(r, e, operands)
	})
	return true
}

// allUses offers every operator, conversion and pure built-in function to the checker, with operands of every kind.
// It also returns the functions that took none.
var allUses = sync.OnceValues(func() (uses []use, missed []string) {
	r, integer := recorder{}, tree.ScalarOf(tree.Int)
	var shapes [][]*tree.Type
	for k := tree.Bool; k <= tree.Uint8; k++ {
		s, two, three := tree.ScalarOf(k), tree.VectorOf(k, 2), tree.VectorOf(k, 3)
		shapes = append(shapes, [][]*tree.Type{
			{s}, {s, s}, {s, s, s}, {s, s, s, s}, {s, integer}, {s, s, tree.ScalarOf(tree.Bool)}, {s, integer, integer}, {s, s, integer, integer},
			{two}, {tree.VectorOf(k, 4)}, {three, three},
		}...)
		if k.IsFloat() {
			shapes = append(shapes, []*tree.Type{tree.MatrixOf(k, 2, 2)}, []*tree.Type{tree.MatrixOf(k, 2, 2), tree.MatrixOf(k, 2, 2)})
		}
		for _, op := range strings.Fields("- ~ !") {
			r.try(op+"a", s)
		}
		for _, op := range strings.Fields("+ - * / % & | ^ && || ^^ == != < <= > >=") {
			r.try("a"+op+"b", s, s)
		}
		for other := tree.Bool; other <= tree.Uint8; other++ {
			r.try(other.String()+"(a)", s)
			r.try("a << b, a >> b", s, tree.ScalarOf(other))
		}
	}
	for fn := range tree.Functions() {
		// The checker rewrites those from FnMin3 on in terms of others.
		if !tree.NewBuiltin(fn, nil).IsPure() || fn.String() == "" || fn >= tree.FnMin3 && fn.Class() == tree.ClassMath {
			continue
		}
		found := false
		for _, types := range shapes {
			found = r.try(fn.String()+"("+"a,b,c,d"[:2*len(types)-1]+")", types...) || found
		}
		if !found {
			missed = append(missed, fn.String())
		}
	}
	return slices.SortedFunc(maps.Keys(r), func(a, b use) int { return strings.Compare(a.String(), b.String()) }), missed
})
