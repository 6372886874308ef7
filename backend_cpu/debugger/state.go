package debugger

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/tape"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// state holds the variables as a tape is played.
type state struct {
	slots   []uint64
	parts   []part
	partOf  []int // by slot; -1 for one that is not shown
	touched []int // parts, since the last step
}

// part is a scalar or vector in a variable.
type part struct {
	variable, index int
	t               *tree.Type
	slot            int
}

var spaces = map[tree.Space]string{tree.Local: "local", tree.Param: "local", tree.Private: "global", tree.Shared: "shared"}

func newState(t *tape.Tape) (*state, []Variable) {
	s := &state{slots: make([]uint64, t.Slots), partOf: slices.Repeat([]int{-1}, t.Slots)}
	variables := make([]Variable, len(t.Variables))
	for i, from := range t.Variables {
		v := &variables[i]
		*v = Variable{Name: from.Name, Type: from.Type.String(), Space: spaces[from.Space], Outer: -1}
		if from.Outer != nil {
			v.Outer = from.Outer.Number
		}
		if isData(from.Type) {
			next := from.FirstSlot
			v.Clipped = !eachPart(from.Type, "", func(t *tree.Type, selectors string) bool {
				if next+t.Rows > from.FirstSlot+tape.MaxScalars {
					return false
				}
				for slot := range t.Rows {
					s.partOf[next+slot] = len(s.parts)
				}
				s.parts, v.Parts, next = append(s.parts, part{i, len(v.Parts), t, next}), append(v.Parts, selectors), next+t.Rows
				return true
			})
		}
	}
	return s, variables
}

// eachPart calls f with each scalar and vector in a t for as long as that returns true, and reports whether it always did.
func eachPart(t *tree.Type, selectors string, f func(*tree.Type, string) bool) bool {
	switch t.Class {
	case tree.Struct:
		return !slices.ContainsFunc(t.Fields, func(field tree.Field) bool { return !eachPart(field.Type, selectors+"."+field.Name, f) })
	case tree.Array, tree.Matrix:
		for i := range t.Items() {
			if !eachPart(t.Item(), fmt.Sprintf("%s[%d]", selectors, i), f) {
				return false
			}
		}
		return true
	default:
		return f(t, selectors)
	}
}

func (s *state) set(slot int, bits uint64) {
	if s.slots[slot] = bits; s.partOf[slot] >= 0 {
		s.touched = append(s.touched, s.partOf[slot])
	}
}

// changes returns the parts that have been set since it was last called.
func (s *state) changes() (sets []Set) {
	slices.Sort(s.touched)
	for _, i := range slices.Compact(s.touched) {
		p := s.parts[i]
		sets = append(sets, Set{p.variable, p.index, spellValue(p.t, s.slots[p.slot:][:p.t.Rows])})
	}
	s.touched = s.touched[:0]
	return sets
}
