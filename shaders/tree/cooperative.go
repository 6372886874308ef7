package tree

import (
	"fmt"
	"slices"
)

// The parts that a cooperative matrix can play in a product, as gl_MatrixUseA and its kin number them.
const (
	UseA = iota
	UseB
	UseAccumulator
)

// Tile is the parameters of a cooperative matrix, but for the type of its components.
type Tile struct {
	Rows, Cols, Use int
	Workgroup       bool // holds it, and not a subgroup
}

func (t Tile) format(component *Type) string {
	return fmt.Sprintf("coopmat<%s, gl_Scope%sgroup, %d, %d, gl_MatrixUse%s>", component,
		when(t.Workgroup, "Work")+when(!t.Workgroup, "Sub"), t.Rows, t.Cols, [...]string{"A", "B", "Accumulator"}[t.Use])
}

// HoldsCooperative reports whether t is a cooperative matrix, or has one among its parts.
func (t *Type) HoldsCooperative() bool {
	t = t.Base()
	return t.Class == Cooperative || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.HoldsCooperative() })
}

// MatrixPointer returns the element of an array at which e loads or stores a cooperative matrix, or nil if e does neither.
func MatrixPointer(e Expr) *Index {
	if b, ok := e.(*Builtin); ok && (b.Fn == FnCoopMatLoad || b.Fn == FnCoopMatStore) {
		return b.Args[0].(*Index)
	}
	return nil
}

// Team is what GLSL asks of the callers of a function: so many invocations in a row call it
// together, their scalar arguments agree, and those for const parameters are multiples of Step.
type Team struct{ Lanes, Step int }

// MatrixShape is a product of cooperative matrices that a device's subgroups
// compute natively: A is M by K, B is K by N, and C and the result are M by N.
type MatrixShape struct {
	M, N, K    int
	A, B, C    string // the components' types, as in "float16_t", "float" and "int8_t"
	Saturating bool
}

// String returns such as "16x8x32 int8_t*int8_t+int saturating".
func (s MatrixShape) String() string {
	return fmt.Sprintf("%dx%dx%d %s*%s+%s%s", s.M, s.N, s.K, s.A, s.B, s.C, when(s.Saturating, " saturating"))
}
