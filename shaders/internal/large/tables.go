// Package large moves arrays that a driver would be slow to compile, or to copy, into
// buffers that the host supplies. Its passes take a checked module and leave one.
package large

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Tables moves each constant with an array of more than most scalars into the block
// shape.TablesBlock, as a member's Default. A variable that only ever holds one counts as that
// constant. It reports whether it added the block.
func Tables(m *tree.Module, most int) bool {
	isTable := func(e tree.Expr) bool {
		c, ok := e.(*tree.Const)
		return ok && holdsArray(c.T, most) && slices.ContainsFunc(c.Bits, func(bits uint64) bool { return bits != 0 })
	}
	if !tree.Any(m, isTable) {
		return false
	}
	makeConstant(m, isTable)
	block := &tree.Var{Name: "tandem_tables", Type: &tree.Type{Class: tree.Struct, Name: shape.TablesBlock}, Space: tree.Storage, Memory: tree.ReadOnly, Binding: -1, Added: true}
	members := map[string]int{}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if !isTable(e) {
			return e
		}
		c := e.(*tree.Const)
		key := []byte(c.T.String())
		for _, bits := range c.Bits {
			key = binary.AppendUvarint(key, bits)
		}
		i, ok := members[string(key)]
		if !ok || !block.Type.Fields[i].Type.Equal(c.T) {
			i = len(block.Type.Fields)
			members[string(key)] = i
			block.Type.Fields = append(block.Type.Fields, tree.Field{Name: cmp.Or(c.Var, &tree.Var{Name: "table"}).Name, Type: c.T, Default: c})
		}
		return tree.NewMember(tree.NewRef(block), i)
	})
	if len(members) > 0 {
		m.Globals = append(m.Globals, block)
	}
	return len(members) > 0
}

func holdsArray(t *tree.Type, most int) bool {
	return t.Class >= tree.Array && t.Components() > most && !t.Base().IsOpaque() && !t.HoldsCooperative() &&
		(t.Class == tree.Array || slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return holdsArray(f.Type, most) }))
}

// makeConstant replaces each variable and parameter that is given one table, and is never stored to.
func makeConstant(m *tree.Module, isTable func(tree.Expr) bool) {
	use, values := usesOf(m), map[*tree.Var]tree.Expr{}
	declare := func(v *tree.Var, init tree.Expr) {
		if v.Space != tree.Constant && !use.stored[v] && isTable(init) {
			c := *init.(*tree.Const)
			v.Space, v.Init, c.Var, values[v] = tree.Constant, init, v, &c
		}
	}
	for _, v := range m.Globals {
		declare(v, v.Init)
	}
	for _, fn := range slices.Backward(m.Funcs) { // callers first
		calls := use.calls[fn]
		for i, p := range slices.Backward(fn.Params) {
			if len(calls) == 0 || !isTable(calls[0].Args[i]) || use.stored[p] {
				continue
			}
			first := calls[0].Args[i].(*tree.Const)
			if !slices.ContainsFunc(calls, func(call *tree.Call) bool {
				return !isTable(call.Args[i]) || !slices.Equal(call.Args[i].(*tree.Const).Bits, first.Bits)
			}) {
				values[p], fn.Params = first, slices.Delete(fn.Params, i, i+1)
				for _, call := range calls {
					call.Args = slices.Delete(call.Args, i, i+1)
				}
			}
		}
		tree.Statements(fn.Body, func(s tree.Stmt) {
			tree.Parts(s, func(root *tree.Expr) {
				tree.Rewrite(root, func(e tree.Expr) tree.Expr {
					if ref, ok := e.(*tree.Ref); ok && values[ref.Var] != nil {
						return values[ref.Var]
					}
					return e
				})
			}, func(tree.Stmt) {})
			if d, ok := s.(*tree.Decl); ok && d.Init != nil {
				if declare(d.Var, d.Init); d.Var.Space == tree.Constant {
					d.Init = nil
				}
			}
		})
	}
}

// uses are what a module does with its variables and functions.
type uses struct {
	stored map[*tree.Var]bool
	calls  map[*tree.Func][]*tree.Call
}

func usesOf(m *tree.Module) uses {
	u := uses{map[*tree.Var]bool{}, map[*tree.Func][]*tree.Call{}}
	tree.Each(m, func(e tree.Expr) { pass.Targets(e, func(target tree.Expr) { u.stored[tree.Root(target)] = true }) })
	tree.Each(m, func(call *tree.Call) { u.calls[call.Func] = append(u.calls[call.Func], call) })
	for _, v := range m.Globals { // an initialiser keeps what it names as it is
		tree.Each(v.Init, func(e tree.Expr) { u.stored[tree.Root(e)] = true })
	}
	return u
}
