package wgsl

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// memory is how a block or a shared variable is kept.
type memory struct {
	shape   *shape
	windows []window // of a uniform block
}

// window is a run of rows in a uniform block that holds members which WGSL allows
// there in no form. It is an array of vec4u, whose scalars are picked by offset.
type window struct {
	name       string
	start, end int
}

func (win window) typeName() string { return arrayName("vec4u", (win.end-win.start)/16) }

func windowAt(windows []window, offset int) (window, bool) {
	i := slices.IndexFunc(windows, func(win window) bool { return win.start <= offset && offset < win.end })
	if i < 0 {
		return window{}, false
	}
	return windows[i], true
}

// windowsOf covers the misfits of a block, and the members that share their rows.
func windowsOf(s *shape) []window {
	var windows []window
	var run window // of members that are tied together by rows
	misfits := s.misfits()
	finish := func() {
		if run.name != "" {
			windows = append(windows, run)
		}
	}
	for _, i := range s.order() {
		m := s.Members[i]
		if m.Offset >= run.end {
			finish()
			run = window{start: m.Offset / 16 * 16}
		}
		run.end = layout.RoundUp(m.Offset+m.Type.Size, 16)
		if len(misfits) > 0 && misfits[0] == i {
			run.name, misfits = cmp.Or(run.name, s.fields[i]), misfits[1:]
		}
	}
	finish()
	return windows
}

// isBare reports whether the block v is declared as its only member.
func isBare(v *tree.Var) bool {
	if !v.Space.IsBlock() || v.Name != "" || len(v.Type.Fields) != 1 {
		return false
	}
	return v.Type.Fields[0].Offset == 0
}

func (w *writer) planMemory() {
	marks := findAtomics(w.m)
	for _, v := range w.m.Globals {
		switch {
		case v.Space == tree.Shared && (marks[v] != nil || w.opts.Quirks.Has(quirk.SharedBools) && pass.Holds(numericLayout(v.Type), isBool) ||
			w.has(quirk.TwoRowMembers) && pass.Holds(numericLayout(v.Type), isTwoRowMatrix)):
			w.memory[v] = &memory{shape: w.shapeOf(shapeKey{numericLayout(v.Type), marks[v], 16, true, 0})}
		case v.Space.IsBlock() && w.bound[v] != nil:
			r := w.bound[v]
			s := &shape{Type: r.Layout, uniform: true}
			w.structShape(s, shapeKey{atomics: marks[v], align: lowBit(r.MinBinding(), 32)})
			s.plain = false
			w.memory[v] = &memory{shape: s}
			if r.Kind.IsUniform() {
				w.memory[v].windows = windowsOf(s)
			}
		}
	}
}

func isBool(l *layout.Type) bool { return l.Kind == tree.Bool }

// storedType returns the type that a block or shared variable is declared with.
func (w *writer) storedType(v *tree.Var) string {
	w.at = v.At
	switch m := w.memory[v]; {
	case m == nil:
		return w.typeName(v.Type)
	case v.Space == tree.Shared:
		return w.shapeName(m.shape)
	case isBare(v) && m.windows != nil:
		return m.windows[0].typeName()
	case isBare(v):
		return w.shapeName(m.shape.members[0])
	default:
		return w.declareStruct(m.shape, blockName(v), m.windows)
	}
}

// blockMember is a member of a buffer block.
type blockMember struct {
	block *tree.Var
	field int
}

func memberOf(e tree.Expr) (blockMember, bool) {
	if m, ok := e.(*tree.Member); ok {
		if ref, ok := m.X.(*tree.Ref); ok && (ref.Var.Space == tree.Storage || ref.Var.Space == tree.Counters) {
			return blockMember{ref.Var, m.Field}, true
		}
	}
	return blockMember{}, false
}

// traffic counts what code does with a member.
type traffic struct{ mentions, blind, writes int }

// findAtomics finds the memory that must have atomic types: what atomic functions
// are used on, and what is coherent or volatile and carries data within a launch,
// that is, is both written and read.
func findAtomics(m *tree.Module) map[*tree.Var]*atomics {
	marks := map[*tree.Var]*atomics{}
	counts := map[blockMember]traffic{}
	count := func(e tree.Expr, add traffic) {
		for ; e != nil; e = tree.Parent(e) {
			if member, ok := memberOf(e); ok {
				t := counts[member]
				counts[member] = traffic{t.mentions + add.mentions, t.blind + add.blind, t.writes + add.writes}
			}
		}
	}
	var loaded []tree.Expr
	tree.Each(m, func(e tree.Expr) {
		pass.Targets(e, func(target tree.Expr) { count(target, traffic{writes: 1}) })
		switch e := e.(type) {
		case *tree.Member:
			if _, ok := memberOf(e); ok {
				count(e, traffic{mentions: 1})
			}
		case *tree.Length:
			count(e.X, traffic{blind: 1})
		case *tree.Assign:
			if e.Op == "" {
				count(e.X, traffic{blind: 1})
			}
		case *tree.Builtin:
			if e.IsAtomic() && e.Direction(0) == tree.In {
				loaded = append(loaded, e.Args[0])
			} else if e.IsAtomic() {
				count(e.Args[0], traffic{writes: 1})
				markOf(marks, e.Args[0]).all = true
			}
		}
	})
	written := map[*tree.Var]bool{}
	for member, t := range counts {
		written[member.block] = written[member.block] || t.writes > 0
		qualifiers := member.block.Memory | member.block.Type.Fields[member.field].Memory
		if qualifiers&(tree.Coherent|tree.Volatile) != 0 && t.writes > 0 && t.mentions > t.blind {
			markOf(marks, tree.NewMember(tree.NewRef(member.block), member.field)).all = true
		}
	}
	for _, e := range loaded { // WGSL has no atomics in a buffer that is only read
		if v := tree.Root(e); written[v] || v.Space == tree.Shared {
			markOf(marks, e).all = true
		}
	}
	return marks
}

// markOf returns the marks of the part of a variable that the path e leads to.
func markOf(marks map[*tree.Var]*atomics, e tree.Expr) *atomics {
	switch e := e.(type) {
	case *tree.Ref:
		if marks[e.Var] == nil {
			marks[e.Var] = &atomics{}
		}
		return marks[e.Var]
	case *tree.Member:
		outer := markOf(marks, e.X)
		if outer.fields == nil {
			outer.fields = map[int]*atomics{}
		}
		if outer.fields[e.Field] == nil {
			outer.fields[e.Field] = &atomics{}
		}
		return outer.fields[e.Field]
	}
	return markOf(marks, tree.Parent(e))
}
