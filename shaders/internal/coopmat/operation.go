package coopmat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// macros are those of coopmat.glsl.
type macros map[string]string

// set takes names and values in turn. An int becomes a uint, and a bool 0 or 1.
func (m macros) set(pairs ...any) macros {
	for i := 0; i < len(pairs); i += 2 {
		text := fmt.Sprint(pairs[i+1])
		switch value := pairs[i+1].(type) {
		case int:
			text += "u"
		case bool:
			if text = "0"; value {
				text = "1"
			}
		}
		m[pairs[i].(string)] = text
	}
	return m
}

func isMatrix(e tree.Expr) bool { return e.Type().Class == tree.Cooperative }

// operation returns what stands for e.
func (l *lowering) operation(e tree.Expr) tree.Expr {
	formula := func(text string, args ...tree.Expr) tree.Expr {
		return l.call(e, "coopmat_each", l.macros(e.Type(), args...).set("FORMULA", text), args...)
	}
	if tree.MatrixPointer(e) != nil {
		return l.access(e.(*tree.Builtin))
	}
	switch e := e.(type) {
	case *tree.Unary:
		if isMatrix(e) {
			return formula("-a[i]", e.X)
		}
	case *tree.Binary:
		if isMatrix(e) {
			return formula(operand("a", e.X)+string(e.Op)+operand("b", e.Y), e.X, e.Y)
		}
	case *tree.Assign:
		if isMatrix(e) && e.Op != "" {
			m := l.macros(e.T, e.X, e.Y).set("FORMULA", "a[i]"+string(e.Op)+"="+operand("b", e.Y))
			return l.call(e, "coopmat_each", m.set("PARAMETERS", "inout "+m["PARAMETERS"]), e.X, e.Y)
		}
	}
	if l.native {
		return e
	}
	switch e := e.(type) {
	case *tree.Index:
		if isMatrix(e.X) {
			return l.component(e)
		}
	case *tree.Length:
		if t := e.X.Type(); isMatrix(e.X) && t.Tile.Rows*t.Tile.Cols%l.lanes(t) == 0 {
			return tree.NewInt(l.length(t))
		} else if isMatrix(e.X) {
			return l.call(e, "coopmat_length", l.macros(t).set("LENGTH", true))
		}
	case *tree.Construct:
		if isMatrix(e) {
			return formula("a", e.Args...)
		}
	case *tree.Builtin:
		switch e.Fn {
		case tree.FnCoopMatConvert:
			return formula("T(a[i])", e.Args...)
		case tree.FnCoopMatMulAdd:
			s := shapeOf(e)
			m := l.macros(e.T, e.Args[:3]...).set("DEPTH", s.K, "SATURATES", s.Saturating, "W", sumKind(e))
			call := l.call(e, e.Fn.String(), m, e.Args[:3]...)
			call.Func.Team.Lanes = l.lanes(e.T)
			return call
		}
	}
	return e
}

func operand(name string, e tree.Expr) string {
	if isMatrix(e) {
		return name + "[i]"
	}
	return name
}

// sumKind returns the kind in which a product is summed: the result's, but of at least 32 bits, and a double if any operand is.
func sumKind(mulAdd *tree.Builtin) tree.Kind {
	switch k := mulAdd.T.Elem.Kind; {
	case slices.ContainsFunc(mulAdd.Args[:3], func(e tree.Expr) bool { return e.Type().Elem.Kind == tree.Double }):
		return tree.Double
	case k.IsFloat():
		return tree.Float
	case k.Size() < 4:
		return tree.Int
	default:
		return k
	}
}

// spell returns a type as the library's text has it.
func (l *lowering) spell(t *tree.Type) string {
	if t.Class == tree.Cooperative && !l.native {
		t = tree.ArrayOf(t.Elem, l.length(t))
	}
	return t.String()
}

// macros returns those of any operation on a t, with parameters a, b and c for the arguments.
func (l *lowering) macros(t *tree.Type, args ...tree.Expr) macros {
	params, side := make([]string, len(args)), 0
	for i, arg := range args {
		params[i] = l.spell(arg.Type()) + " " + "abc"[i:i+1]
	}
	for _, t := range l.types {
		side = max(side, t.Tile.Rows, t.Tile.Cols)
	}
	m := macros{}.set("NATIVE", l.native, "MAT", l.spell(t), "T", t.Elem, "T_BITS", 8*t.Elem.Kind.Size(), "ROWS", t.Tile.Rows, "COLS", t.Tile.Cols,
		"LANES", l.lanes(t), "TEAMS", (l.m.Invocations()-1)/l.lanes(t)+1, "PARAMETERS", strings.Join(params, ", "),
		"LANE", "gl_SubgroupInvocationID", "TEAM", "gl_SubgroupID", "MEET", "subgroupBarrier", "SIDE", layout.RoundUp(side, 16))
	if t.Tile.Workgroup {
		m.set("LANE", "gl_LocalInvocationIndex", "TEAM", 0, "MEET", "barrier")
	}
	return m
}

// access returns the call that stands for a load or a store. The function is written for the
// author's array, and takes each index on the way to that as a parameter.
func (l *lowering) access(e *tree.Builtin) tree.Expr {
	first, loads, t := tree.MatrixPointer(e), e.Fn == tree.FnCoopMatLoad, e.T
	args, params := []tree.Expr{first.I, e.Args[1]}, "const uint element, const uint stride"
	if !loads {
		t = e.Args[3].Type()
		args, params = append(args, e.Args[3]), params+", MAT m"
	}
	var indices []*tree.Expr
	for part := first.X; part != nil; part = tree.Parent(part) {
		if x, ok := part.(*tree.Index); ok {
			if _, constant := x.I.(*tree.Const); !constant {
				params = fmt.Sprintf("%s index%d, %s", x.I.Type(), len(indices), params)
				args, indices = slices.Insert(args, 0, x.I), slices.Insert(indices, 0, &x.I)
			}
		}
	}
	byColumns, count := e.Args[2].(*tree.Const).Bits[0], any(first.X.Type().Len)
	if count == 0 {
		count = "uint(array.length())"
	}
	sides, own, kept := [...]int{t.Tile.Rows, t.Tile.Cols}, t.Elem.Kind, first.T.Kind
	bits := tree.Uint
	if max(own.Size(), kept.Size()) == 8 {
		bits = tree.Uint64
	}
	aligned := min(sides[1-byColumns]*own.Size(), 16)
	step := max(aligned/(first.T.Rows*kept.Size()), 1)
	m := l.macros(t).set("PARAMETERS", params, "LOADS", loads, "LAYOUT", byColumns, "LINES", sides[byColumns], "WIDTH", sides[1-byColumns],
		"E", first.T, "S", kept, "S_BITS", 8*kept.Size(), "V", first.T.Rows, "COUNT", count, "ALIKE", own == kept, "U", bits, "U_BITS", 8*bits.Size(),
		"T_TO", "TO_"+family(own), "T_FROM", "FROM_"+family(own), "S_TO", "TO_"+family(kept), "S_FROM", "FROM_"+family(kept),
		"STEP", step, "GUARDED", !l.Unguarded, "DIRECT", l.native && isAligned(first.X, aligned))
	if l.native && !slices.Contains(l.counts, t.Elem) {
		fill := l.call(tree.NewZero(tree.VoidType), "coopmat_start", l.macros(t).set("COUNTS", true, "INVOCATIONS", l.m.Invocations()))
		l.counts, l.start = append(l.counts, t.Elem), append(l.start, &tree.Eval{X: fill})
	}
	call := l.call(e, e.Fn.String(), m, args...)
	call.Func.Team = tree.Team{Lanes: l.lanes(t), Step: step}
	for i, index := range indices {
		*index = tree.NewRef(call.Func.Params[i])
	}
	tree.Replace(call.Func.Body, func(*tree.Member) tree.Expr { return new(tree.Cloner).Expr(first.X) })
	return call
}

func family(k tree.Kind) string {
	if k.IsInteger() {
		return "integer"
	}
	return k.String()
}

// isAligned reports whether an array starts at a multiple of so many bytes, and has no gaps between its elements.
func isAligned(array tree.Expr, bytes int) bool {
	starts := 0
	var find func(tree.Expr) *layout.Type
	find = func(e tree.Expr) *layout.Type {
		switch e := e.(type) {
		case *tree.Member:
			member := find(e.X).Members[e.Field]
			starts |= member.Offset
			return member.Type
		case *tree.Index:
			outer := find(e.X)
			if outer.Class == tree.Array {
				starts |= outer.Stride
				return outer.Element
			}
			return outer // one of an array of blocks
		}
		if v := tree.Root(e); v.Space == tree.Storage {
			return layout.Block(v)
		}
		return layout.Of(e.Type(), tree.Std430, false)
	}
	l := find(array)
	return bytes&(bytes-1) == 0 && starts%bytes == 0 && l.Stride == l.Element.Size
}

// call returns a call of a new instance of the library's function. Whatever goes wrong in that is reported at e.
func (l *lowering) call(e tree.Expr, name string, m macros, args ...tree.Expr) *tree.Call {
	instance := library.Cooperative(m.set("NAME", name), e.Pos())
	instance.Rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Index:
			e.T = e.X.Type().Item()
		case *tree.Ref:
			switch e.Var.Space {
			case tree.Input:
				e.Var = l.m.Input(e.Var.Input)
			case tree.Shared:
				e.Var = l.shared(e.Var)
				e.T = e.Var.Type
			}
		}
		return e
	})
	for _, use := range instance.Uses {
		if !slices.ContainsFunc(l.m.Uses, func(old tree.FeatureUse) bool { return old.Feature == use.Feature }) {
			l.m.Uses = append(l.m.Uses, tree.FeatureUse{Feature: use.Feature, At: l.at})
		}
	}
	l.added = append(l.added, instance.Funcs[0])
	return &tree.Call{Node: tree.Node{At: e.Pos(), T: e.Type()}, Func: instance.Funcs[0], Args: args}
}

// shared returns the module's variable for one of an instance. That has a row for each
// team, and serves every operation that wants the same name, type and number of rows.
func (l *lowering) shared(v *tree.Var) *tree.Var {
	for _, old := range l.m.Globals {
		if old.Added && old.Name == v.Name && old.Type.Len == v.Type.Len && old.Type.Base() == v.Type.Base() {
			old.Type.Elem.Len = max(old.Type.Elem.Len, v.Type.Elem.Len)
			return old
		}
	}
	v.Added, l.m.Globals = true, append(l.m.Globals, v)
	return v
}
