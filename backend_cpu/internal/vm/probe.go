package vm

import "github.com/tandem-gpu/tandem/shaders/tree"

// probes is told of each thing that is compiled, and may emit instructions that look on.
// Only a Replay has any that do, so other programs run as if there were none. It is an
// interface so that they do not link them either.
type probes interface {
	// statement comes before the code of s, and call before that of the callee. Each
	// returns what is to follow that code.
	statement(s tree.Stmt) (end func())
	call(e *tree.Call) (end func())
	// loop comes before the first round, and round first in each.
	loop(s *tree.Loop)
	round(s *tree.Loop)

	// The rest come after the code of what they are told of.
	value(e tree.Expr, value []reg)
	fetched(p place, value []reg)
	declared(d *tree.Decl, p place)
	stored(by tree.Expr, p place, value []reg)
	updated(e *tree.Builtin, p place, u update, old, x, y reg)
	texel(e *tree.Builtin, r *texelRef, args [][]reg, result []reg)
	// chose is told of the condition or selector of s, which is nil for the ?: operator.
	chose(s tree.Stmt, e tree.Expr, value reg)
	returned(s *tree.Return)
	barrier(e *tree.Builtin)
}

type noProbes struct{}

func nothing() {}

func (noProbes) statement(tree.Stmt) func()                          { return nothing }
func (noProbes) call(*tree.Call) func()                              { return nothing }
func (noProbes) loop(*tree.Loop)                                     {}
func (noProbes) round(*tree.Loop)                                    {}
func (noProbes) value(tree.Expr, []reg)                              {}
func (noProbes) fetched(place, []reg)                                {}
func (noProbes) declared(*tree.Decl, place)                          {}
func (noProbes) stored(tree.Expr, place, []reg)                      {}
func (noProbes) updated(*tree.Builtin, place, update, reg, reg, reg) {}
func (noProbes) texel(*tree.Builtin, *texelRef, [][]reg, []reg)      {}
func (noProbes) chose(tree.Stmt, tree.Expr, reg)                     {}
func (noProbes) returned(*tree.Return)                               {}
func (noProbes) barrier(*tree.Builtin)                               {}
