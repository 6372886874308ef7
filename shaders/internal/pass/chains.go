package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// maxChain is the most else-ifs that stay one statement.
const maxChain = 16

// ElseIf returns the if that is all of s's else, or nil.
func ElseIf(s *tree.If) *tree.If {
	if s.Else == nil || len(s.Else.List) != 1 {
		return nil
	}
	next, _ := s.Else.List[0].(*tree.If)
	return next
}

// SplitChain cuts a long chain of else-ifs into several in a row, with a flag that leads
// to the next, as each else is a level of nesting. It returns nil for a short chain.
func SplitChain(s *tree.If) (list []tree.Stmt) {
	var flag *tree.Var
	set := func(to bool) tree.Stmt { return tree.NewStore(tree.NewRef(flag), tree.NewBool(to)) }
	for s != nil {
		last := s
		for n := 1; n < maxChain && ElseIf(last) != nil; n++ {
			last = ElseIf(last)
		}
		next := ElseIf(last)
		if flag == nil {
			if next == nil {
				return nil
			}
			flag = newLocal("undecided", tree.ScalarOf(tree.Bool))
			list = append(list, &tree.Decl{Var: flag, Init: tree.NewBool(true)})
		}
		if next != nil {
			last.Else = tree.NewBlock(set(true))
		}
		list, s = append(list, tree.NewIf(tree.NewRef(flag), set(false), s)), next
	}
	return list
}

// SplitChains is for a driver with quirk.DeepBranches. It applies SplitChain everywhere, from the outside in.
func SplitChains(m *tree.Module) {
	for _, fn := range m.Funcs {
		tree.EachStmt(fn.Body, func(b *tree.Block) {
			for i, s := range b.List {
				if first, ok := s.(*tree.If); ok {
					if list := SplitChain(first); list != nil {
						b.List[i] = tree.NewBlock(list...)
					}
				}
			}
		})
	}
}
