package vm

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/race"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// site is a place in the source that accesses memory.
type site struct {
	at     diag.Pos
	waived bool // its races are meant
}

// visitWaived records an access whose races are meant. A plain one leaves no
// history, so that it hides no race between others.
func (k *checker) visitWaived(history *race.Cell, site int, kind race.Kind, l lane) {
	switch kind {
	case race.Read, race.Watch:
	case race.Write:
		if !history.Written() {
			k.order.Initialise(history)
		}
	default: // it may be the flag of a hand-over
		k.order.Visit(history, site, kind, l)
	}
}

// site numbers a place in the source for package race.
func (c *compiler) site(at diag.Pos) int {
	if len(c.sites) == race.MaxSites {
		c.refuse("%w: the shader accesses memory in too many places to be checked", driver.ErrLimit)
	}
	c.sites = append(c.sites, site{at, c.isWaived(at)})
	return len(c.sites) - 1
}

func (c *compiler) checkIndex(e *tree.Index, outer place, index, limit reg) {
	if c.mode == Unchecked {
		return
	}
	c.emit(func(w *wave) {
		i, n := w.row(index), w.row(limit)
		for _, l := range w.atLeast(i, n) {
			if f := w.report(diag.OutOfRange, e.At, l); f != nil {
				value := eval.ToInt(e.I.Type().Kind, i[l])
				f.Variable, f.Index = outer.name, []int64{value}
				f.Message = fmt.Sprintf("index %d is outside %s, which has length %d; test the index first", value, outer.name, n[l])
				if outer.t.Items() == 0 {
					f.Message += ", or bind a larger buffer"
				}
			}
		}
	})
}

// atLeast lists the active lanes in which a >= b.
//
//go:norace
func (w *wave) atLeast(a, b *row) (lanes []lane) {
	for _, l := range w.active {
		if a[l&laneMask] >= b[l&laneMask] {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// watched is a checked access to shared memory or a buffer.
type watched struct {
	place
	site    int
	address reg
	cells   []cell
}

func (c *compiler) checkAccess(p place, cells []cell, kind race.Kind) {
	if c.mode == Unchecked || p.space != tree.Shared && p.space != tree.Storage {
		return
	}
	a := &watched{p, c.site(p.at), c.addressOf(p), cells}
	coherent := p.isCoherent() && p.space == tree.Storage
	c.emit(func(w *wave) {
		if p.spread || w.checker.shadows[p.region] != nil {
			w.checker.ordered(w, kind, coherent, a.visit)
		}
	})
}

// ordered calls visit with the kind of an access, which on coherent memory may be
// part of a hand-over between groups.
func (k *checker) ordered(w *wave, kind race.Kind, coherent bool, visit func(*wave, race.Kind) (flagged bool)) {
	switch {
	case coherent && kind == race.Read:
		kind = race.Watch
	case coherent && kind == race.Write && k.order.Fenced():
		kind = race.Publish
		k.order.Release(w.active, true)
	}
	if visit(w, kind) && kind == race.Watch {
		k.order.Acquire(nil, true)
	}
}

// visit records the access of each lane. It reports whether any saw a flag.
//
//go:norace
func (a *watched) visit(w *wave, kind race.Kind) (flagged bool) {
	k, addresses, waived := w.checker, w.row(a.address), w.program.sites[a.site].waived
	needsValue := a.space == tree.Shared && kind != race.Write && !w.program.regions[a.region].zeroed
	for _, l := range w.active {
		address, region := addresses[l&laneMask], a.region
		if address >= nowhere {
			continue
		}
		region += int(address >> regionShift)
		s := k.shadows[region]
		if s == nil {
			continue
		}
		reported, alias := false, k.aliases[region]
		for _, scalar := range a.cells {
			offset := address&offsetMask + uint64(scalar.offset)
			first := (alias.start + offset) >> (k.shift & 3)
			last := first
			if alias.is { // another block may have scalars of another size there
				last += uint64(scalar.kind.Size()-1) >> (k.shift & 3)
			}
			for i := first; i <= last; i++ {
				history := s.Cell(i)
				if needsValue && !history.Written() {
					reported = a.unwritten(w, history, kind, l, int(offset), reported)
				}
				flagged = flagged || kind == race.Watch && history.IsFlag()
				if waived {
					k.visitWaived(history, a.site, kind, l)
				} else if earlier, racy := k.order.Visit(history, a.site, kind, l); racy && !reported && !w.program.sites[earlier.Site()].waived {
					reported = true
					a.raced(w, kind, l, region, int(offset), earlier)
				}
			}
		}
	}
	return flagged
}

func (a *watched) raced(w *wave, kind race.Kind, l lane, region, offset int, earlier race.Access) {
	if f := w.report(diag.DataRace, a.at, l); f != nil {
		var element string
		element, f.Variable, f.Index = w.program.element(region, offset)
		w.describeRace(f, element, a.space == tree.Shared, kind, earlier)
	}
}

// unwritten handles an access to shared memory that holds no value yet. It returns
// whether the lane's access has been reported.
func (a *watched) unwritten(w *wave, history *race.Cell, kind race.Kind, l lane, offset int, reported bool) bool {
	if kind == race.Exchange {
		w.checker.order.Initialise(history)
	}
	if kind == race.Exchange || reported {
		return reported
	}
	if f := w.report(diag.UnwrittenRead, a.at, l); f != nil {
		var element string
		element, f.Variable, f.Index = w.program.element(a.region, offset)
		f.Action = kind.String()
		f.Message = "nothing has written " + element + ", and GLSL leaves shared memory undefined until then; write it first, then call barrier()"
	}
	return true
}

func (c *compiler) checkAtomic(e *tree.Builtin, p place, cells []cell, u update) {
	c.checkHandOver(e, p.space != tree.Shared, len(e.Args) > u.operands+1, func() { c.checkAccess(p, cells, u.access) })
}

// checkHandOver emits the checks of an atomic. With semantics of its own, it is
// taken to be a fence as well.
func (c *compiler) checkHandOver(e *tree.Builtin, device, hasSemantics bool, checkAccess func()) {
	if v := tree.Root(e.Args[0]); c.mode == Unchecked || v != nil && v.Added {
		return
	}
	checkAccess()
	used := c.discarded != tree.Expr(e)
	c.emit(func(w *wave) {
		order := w.checker.order
		if hasSemantics {
			order.Fence(w.active, device)
		}
		if order.Release(w.active, device); used {
			order.Acquire(w.active, device)
		}
	})
}

// checkOrder emits the checks of a barrier or fence.
func (c *compiler) checkOrder(e *tree.Builtin) {
	switch {
	case c.mode == Unchecked:
	case e.Fn == tree.FnSubgroupBarrier || e.Fn == tree.FnControlBarrier && isSubgroupScope(e.Args[0]):
		c.emit(func(w *wave) { w.checker.order.SubgroupBarrier(w.active) })
	case e.IsBarrier():
		c.emit(func(w *wave) { w.barrier(e.At) })
	default:
		device := FencesDevice(e)
		c.emit(func(w *wave) { w.checker.order.Fence(w.active, device) })
	}
}

func isSubgroupScope(e tree.Expr) bool {
	const scopeSubgroup = 3 // gl_ScopeSubgroup
	k, ok := e.(*tree.Const)
	return ok && k.Bits[0] == scopeSubgroup
}

// barrier orders every lane even if some are missing, so that one bug is one finding.
func (w *wave) barrier(at diag.Pos) {
	w.checker.order.Barrier()
	if len(w.active) == len(w.lanes) {
		return
	}
	f := w.report(diag.DivergentBarrier, at, w.active[0])
	if f == nil {
		return
	}
	missing := w.lanes[slices.IndexFunc(w.lanes, func(l lane) bool { return !slices.Contains(w.active, l) })]
	other, why := w.access(at, w.first, missing), "took another path"
	if w.exits[missing] == returned {
		why = "has returned"
	}
	f.Other = &other
	f.Message = fmt.Sprintf("only %d of the group's %d invocations reach this barrier: %s %s; let all of them reach it, and put the condition around the work instead",
		len(w.active), len(w.lanes), other.Invocation, why)
}

func (c *compiler) checkTexel(e *tree.Builtin, r *texelRef, kind race.Kind) {
	if c.mode == Unchecked {
		return
	}
	site, name, coherent := c.site(e.At), nameOf(e.Args[0]), false
	if v := tree.Root(e.Args[0]); v != nil {
		coherent = place{memory: v.Memory}.isCoherent()
	}
	visit := func(w *wave, kind race.Kind) (flagged bool) {
		for _, l := range w.active {
			level, at := r.resolve(w, l)
			i := level.Index(at)
			if i < 0 {
				r.outside(w, w.report(diag.OutOfRange, e.At, l), l, name, kind)
			} else if cells := w.checker.images[level]; cells != nil {
				history := cells.Cell(uint64(i))
				flagged = flagged || history.IsFlag()
				if w.program.sites[site].waived {
					w.checker.visitWaived(history, site, kind, l)
				} else if earlier, racy := w.checker.order.Visit(history, site, kind, l); racy && !w.program.sites[earlier.Site()].waived {
					if f := w.report(diag.DataRace, e.At, l); f != nil {
						w.describeRace(f, r.describe(w, f, l, name), false, kind, earlier)
					}
				}
			}
		}
		return flagged
	}
	c.emit(func(w *wave) { w.checker.ordered(w, kind, coherent, visit) })
}

// describe gives a finding its variable and index, and returns the texel's name.
func (r *texelRef) describe(w *wave, f *diag.Finding, l lane, name string) string {
	point, offset := w.ints(r.point, l), w.ints(r.offset, l)
	for axis := range r.point {
		f.Index = append(f.Index, int64(point[axis]+offset[axis]))
	}
	f.Variable = name
	return "texel " + tuple(f.Index) + " of " + name
}

func (r *texelRef) outside(w *wave, f *diag.Finding, l lane, name string, kind race.Kind) {
	if f == nil {
		return
	}
	f.Action, f.Message = kind.String(), r.describe(w, f, l, name)
	level := r.level(w, l)
	if level == nil {
		f.Message += fmt.Sprintf(" is in level %d, which the image does not have; test the level against textureQueryLevels", w.ints(r.lod, l)[0])
		return
	}
	size := level.Size
	if r.t.Dim == tree.Dim1D {
		size[1] = size[2]
	}
	f.Message += " is outside the image, whose size is " + tuple(size[:len(r.point)]) + "; test the coordinate first, or clamp it"
}

func tuple[T int | int64](values []T) string {
	s := ""
	for _, v := range values {
		s += fmt.Sprint(",", v)
	}
	return "(" + s[1:] + ")"
}

// nameOf returns the variable that e is part of, with its members, or "".
func nameOf(e tree.Expr) string {
	switch e := e.(type) {
	case *tree.Ref:
		return e.Var.Name
	case *tree.Member:
		return joinName(nameOf(e.X), e.X.Type().Fields[e.Field].Name)
	case *tree.Convert:
		return nameOf(e.X)
	case *tree.Construct:
		if e.T.IsOpaque() {
			return nameOf(e.Args[0])
		}
	case *tree.Index, *tree.Swizzle:
		return nameOf(tree.Parent(e))
	}
	return ""
}

func joinName(outer, member string) string {
	if outer == "" {
		return member
	}
	return outer + "." + member
}
