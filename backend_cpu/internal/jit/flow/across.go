package flow

// Statements by which the lanes that run together learn of each other. They share each Result.
type (
	// Vote sets a bit of Result for each active lane in which the mask Cond is set.
	Vote struct{ Cond, Result Value }

	// Share stores a word for every lane in Own, from the index At on: Value where the lane is active,
	// and else Otherwise. Result is At, as a value that other chunks are not taken to share.
	Share struct {
		At                       int
		Value, Otherwise, Result Value
	}
)

func (*Vote) stmt()  {}
func (*Share) stmt() {}

// Vote emits one, and returns its Result.
func (b *Builder) Vote(cond Value) Value {
	v := &Vote{cond, b.set(false)}
	b.Emit(v)
	return v.Result
}

// Share emits one, and returns its Result.
func (b *Builder) Share(at int, value, otherwise Value) Value {
	s := &Share{at, value, otherwise, b.set(false)}
	b.Emit(s)
	return s.Result
}
