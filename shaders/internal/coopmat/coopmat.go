// Package coopmat settles a checked module's cooperative matrices, so that no later stage need know much of them.
//
// Each operation becomes a call of a function from the library. Where the device has no instructions for the
// matrices, each becomes an array of the invocation's own components, and nothing is left but plain code with
// subgroups. Where it has, the same functions go through the components for what those instructions leave undefined.
package coopmat

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/emulate"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/subgroup"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Target is documented at shaders.Options. With the zero value, matrices are plain code in subgroups of 32.
type Target struct {
	Lacks               tree.Features
	SubgroupSize        int
	Shapes              []tree.MatrixShape
	AnyShape, Unguarded bool
	Limits              shape.Limits
}

const (
	// maxNativeSide is the most rows or columns that every type of component can count.
	maxNativeSide = 128
	// maxOwn is the most components of one matrix that an invocation holds.
	maxOwn = 4096
	// narrowest is the fewest invocations in a subgroup of any device that has matrices.
	narrowest = 8
)

type lowering struct {
	Target
	m      *tree.Module
	report *diag.Reporter
	at     diag.Pos     // of the first use
	types  []*tree.Type // of all the matrices
	native bool
	added  []*tree.Func
	counts []*tree.Type // the types of components whose table coopmat_count is filled
	start  []tree.Stmt  // which fill them
}

// Use returns the index in the module's Uses of that of cooperative matrices, or -1.
func Use(m *tree.Module) int {
	return slices.IndexFunc(m.Uses, func(use tree.FeatureUse) bool { return use.Feature == tree.FeatureCooperativeMatrix })
}

// Lower rewrites a module that uses cooperative matrices. The module must be fresh from the checker, as its types
// change too. It returns the features that the code must do without: subgroups, unless the device's own will serve.
func Lower(m *tree.Module, target Target, report *diag.Reporter) (without tree.Features) {
	l := &lowering{Target: target, m: m, report: report, at: m.Uses[Use(m)].At}
	l.findTypes()
	obstacle := l.obstacle()
	l.native = obstacle == ""
	if n := m.Invocations(); !l.native {
		if l.SubgroupSize == 0 || l.Lacks.Has(tree.FeatureSubgroups) || n > l.SubgroupSize && n%l.SubgroupSize != 0 {
			l.SubgroupSize, without = subgroup.Size, tree.FeatureSubgroups
		}
		if l.check(); report.Err() != nil {
			return without
		}
		if l.Lacks.Has(tree.FeatureCooperativeMatrix) || l.Shapes != nil || l.AnyShape {
			report.Warnf(l.at, "%s, so cooperative matrices are emulated with shared memory and plain arithmetic, which is slower", obstacle)
		}
		l.spreadConstants()
		m.Uses = slices.Delete(m.Uses, Use(m), Use(m)+1)
	}
	pass.MoveInitializers(m, func(*tree.Const) bool { return true }) // the tables are filled before them
	m.Rewrite(l.operation)
	m.Funcs, m.Entry.Body.List = append(l.added, m.Funcs...), append(l.start, m.Entry.Body.List...)
	if !l.native {
		for _, t := range l.types {
			*t = *tree.ArrayOf(t.Elem, l.length(t))
		}
	}
	return without
}

func (l *lowering) findTypes() {
	seen := map[*tree.Type]bool{}
	var visit func(*tree.Type)
	visit = func(t *tree.Type) {
		if t = t.Base(); !seen[t] {
			if seen[t] = true; t.Class == tree.Cooperative {
				l.types = append(l.types, t)
			}
			for _, f := range t.Fields {
				visit(f.Type)
			}
		}
	}
	tree.Each(l.m, func(e tree.Expr) { visit(e.Type()) })
	l.eachVariable(func(v *tree.Var) {
		if visit(v.Type); v.Init != nil {
			visit(v.Init.Type())
		}
	})
	for _, fn := range l.m.Funcs {
		visit(fn.Result)
	}
	for _, t := range l.m.Structs {
		visit(t)
	}
}

func (l *lowering) eachVariable(f func(*tree.Var)) {
	all := slices.Clone(l.m.Globals)
	for _, fn := range l.m.Funcs {
		all = append(all, fn.Params...)
	}
	tree.EachStmt(l.m, func(d *tree.Decl) { all = append(all, d.Var) })
	for _, v := range all {
		f(v)
	}
}

// obstacle says why the matrices cannot be the device's own, or returns "".
func (l *lowering) obstacle() (why string) {
	size := l.m.LocalSize
	switch {
	case l.Lacks&(tree.FeatureCooperativeMatrix|tree.FeatureSubgroups) != 0 || !l.AnyShape && (l.Shapes == nil || l.SubgroupSize == 0):
		return "this device has no matrix units"
	case size[0]%max(l.SubgroupSize, 1) != 0 || !l.Limits.Allows(size):
		return "local_size_x is no multiple of the subgroup size, or the workgroup is larger than the device's"
	case slices.ContainsFunc(l.m.Uses, func(use tree.FeatureUse) bool { return l.Lacks&use.Feature&emulate.Features != 0 }):
		return "this device lacks a type that the shader uses"
	}
	for _, t := range l.types {
		if t.Tile.Workgroup || max(t.Tile.Rows, t.Tile.Cols) > maxNativeSide ||
			!l.AnyShape && !slices.ContainsFunc(l.Shapes, func(s tree.MatrixShape) bool { return takes(s, t) }) {
			return "this device has no " + t.String()
		}
	}
	if l.Lacks.Has(tree.FeatureDouble) && tree.Any(l.m, func(e *tree.Convert) bool { return e.T.Kind.Size() == 8 && e.X.Type().Kind.IsFloat() }) {
		return "this device has no double, by way of which floats become 64-bit integers"
	}
	tree.Each(l.m, func(b *tree.Builtin) {
		switch {
		case b.Fn == tree.FnCoopMatMulAdd && !l.AnyShape && !slices.Contains(l.Shapes, shapeOf(b)):
			why = "this device has no product " + shapeOf(b).String()
		case b.Fn == tree.FnCoopMatConvert && !l.Unguarded && b.T.Elem.Kind.IsInteger() && b.Args[0].Type().Elem.Kind.IsFloat():
			why = "matrix units do not hold floats to the range of integers"
		case b.IsAtomic() && b.Args[0].Type().Kind == tree.Half:
			why = "the shader has atomics on float16_t"
		}
	})
	return why
}

// takes reports whether a t can be an operand of a product.
func takes(s tree.MatrixShape, t *tree.Type) bool {
	return t.Elem.String() == [...]string{s.A, s.B, s.C}[t.Tile.Use] &&
		[2]int{t.Tile.Rows, t.Tile.Cols} == [...][2]int{{s.M, s.K}, {s.K, s.N}, {s.M, s.N}}[t.Tile.Use]
}

func shapeOf(mulAdd *tree.Builtin) tree.MatrixShape {
	a, b, c := mulAdd.Args[0].Type(), mulAdd.Args[1].Type(), mulAdd.T
	return tree.MatrixShape{
		M: c.Tile.Rows, N: c.Tile.Cols, K: a.Tile.Cols, A: a.Elem.String(), B: b.Elem.String(), C: c.Elem.String(),
		Saturating: mulAdd.Args[3].(*tree.Const).Bits[0] != 0,
	}
}

// check refuses the matrices that plain code cannot share out.
func (l *lowering) check() {
	for _, t := range l.types {
		if n := l.m.Invocations(); n%l.lanes(t) != 0 {
			l.report.Errorf(l.at, "cooperative matrices need whole subgroups, and the workgroup has %d invocations; make that a multiple of %d", n, l.lanes(t))
			return
		}
		if l.length(t) > maxOwn {
			l.report.Errorf(l.at, "each invocation would hold %d components of a %s, past the limit of %d; make the matrix smaller", l.length(t), t, maxOwn)
			return
		}
	}
}

// lanes returns how many invocations hold a matrix.
func (l *lowering) lanes(t *tree.Type) int {
	switch n := l.m.Invocations(); {
	case t.Tile.Workgroup:
		return n
	case l.SubgroupSize == 0:
		return min(n, narrowest)
	default:
		return min(n, l.SubgroupSize)
	}
}

// length returns the most components of a matrix that one invocation holds in plain code.
func (l *lowering) length(t *tree.Type) int { return (t.Tile.Rows*t.Tile.Cols-1)/l.lanes(t) + 1 }

// spreadConstants repeats the one scalar that a constant has for each matrix in it.
func (l *lowering) spreadConstants() {
	done := map[*tree.Const]bool{}
	spread := func(c *tree.Const) {
		if done[c] || !c.T.HoldsCooperative() {
			return
		}
		bits := c.Bits
		done[c], c.Bits = true, nil
		var add func(*tree.Type)
		add = func(t *tree.Type) {
			if t.Class == tree.Cooperative {
				c.Bits, bits = append(c.Bits, slices.Repeat(bits[:1], l.length(t))...), bits[1:]
			} else if t.IsNumeric() {
				c.Bits, bits = append(c.Bits, bits[:t.Components()]...), bits[t.Components():]
			}
			for _, f := range t.Fields {
				add(f.Type)
			}
			for range t.Len {
				add(t.Elem)
			}
		}
		add(c.T)
	}
	tree.Each(l.m, spread)
	l.eachVariable(func(v *tree.Var) {
		if c, ok := v.Init.(*tree.Const); ok {
			spread(c)
		}
	})
}

// component returns m[i] for plain code, where an index that is a constant must be in range.
func (l *lowering) component(e *tree.Index) tree.Expr {
	i, constant := e.I.(*tree.Const)
	if m, ok := e.X.(*tree.Const); constant && i.Bits[0] >= uint64(l.length(e.X.Type())) {
		e.I = tree.NewBinary(tree.Add, i, tree.NewZero(i.T))
	} else if constant && ok {
		return tree.NewScalar(e.T.Kind, m.Bits[0])
	}
	return e
}

// Detach makes the loads and stores of native matrices in some variables go component by component.
// It is for a pass that is about to move those variables, or to keep them as another type.
func Detach(m *tree.Module, moves func(*tree.Var) bool) {
	if Use(m) < 0 {
		return
	}
	for _, fn := range m.Funcs {
		fn.Body.List = slices.DeleteFunc(fn.Body.List, func(s tree.Stmt) bool {
			_, direct := s.(*tree.If)
			return direct && tree.Any(s, func(e tree.Expr) bool { return tree.MatrixPointer(e) != nil && moves(tree.Root(tree.MatrixPointer(e))) })
		})
	}
}
