package tree

// These functions make the nodes that passes add. They check nothing.

// NewRef returns a use of v.
func NewRef(v *Var) *Ref { return &Ref{Node{v.At, v.Type}, v} }

// NewScalar returns the scalar constant with the given bits.
func NewScalar(k Kind, bits uint64) *Const {
	return &Const{Node: Node{T: ScalarOf(k)}, Bits: []uint64{bits}}
}

// NewUint returns a uint constant.
func NewUint(n int) *Const { return NewScalar(Uint, uint64(uint32(n))) }

// NewInt returns an int constant.
func NewInt(n int) *Const { return NewScalar(Int, uint64(uint32(n))) }

// NewBool returns a bool constant.
func NewBool(b bool) *Const {
	if b {
		return NewScalar(Bool, 1)
	}
	return NewScalar(Bool, 0)
}

// NewZero returns the zero value of a data type.
func NewZero(t *Type) *Const { return &Const{Node: Node{T: t}, Bits: make([]uint64, t.Components())} }

// NewMember returns field i of x.
func NewMember(x Expr, i int) *Member { return &Member{Node{x.Pos(), x.Type().Fields[i].Type}, x, i} }

// NewIndex returns x[i].
func NewIndex(x, i Expr) *Index { return &Index{Node{x.Pos(), x.Type().Item()}, x, i} }

// NewSwizzle returns the given components of the vector x.
func NewSwizzle(x Expr, lanes ...int) *Swizzle {
	t := VectorOf(x.Type().Kind, len(lanes))
	if inner, ok := x.(*Swizzle); ok {
		picked := make([]int, len(lanes))
		for i, lane := range lanes {
			picked[i] = inner.Lanes[lane]
		}
		x, lanes = inner.X, picked
	}
	return &Swizzle{Node{x.Pos(), t}, x, lanes}
}

// NewUnary returns op x.
func NewUnary(op Op, x Expr) *Unary { return &Unary{Node{x.Pos(), x.Type()}, op, x} }

// NewBinary returns x op y, for any operator but a product that changes shape.
func NewBinary(op Op, x, y Expr) *Binary {
	t := x.Type()
	switch op {
	case Eq, Ne, Lt, Le, Gt, Ge:
		t = ScalarOf(Bool)
	case Shl, Shr:
	default:
		if t.Class == Scalar {
			t = y.Type()
		}
	}
	return &Binary{Node{x.Pos(), t}, op, x, y}
}

// NewConvert returns x with the kind k: x itself if it has that kind.
func NewConvert(k Kind, x Expr) Expr {
	if x.Type().Kind == k {
		return x
	}
	return &Convert{Node{x.Pos(), x.Type().WithKind(k)}, x, false}
}

// NewConstruct returns a constructor of t.
func NewConstruct(t *Type, args ...Expr) *Construct { return &Construct{Node{args[0].Pos(), t}, args} }

// NewBuiltin returns a call of a built-in function that gives a t.
func NewBuiltin(fn Function, t *Type, args ...Expr) *Builtin { return &Builtin{Node{T: t}, fn, args} }

// NewCall returns a call of fn.
func NewCall(fn *Func, args ...Expr) *Call { return &Call{Node{fn.At, fn.Result}, fn, args} }

// NewStore returns the statement x = y.
func NewStore(x, y Expr) *Eval { return &Eval{&Assign{Node: Node{x.Pos(), x.Type()}, X: x, Y: y}} }

// NewBlock returns a block of the statements.
func NewBlock(list ...Stmt) *Block { return &Block{list} }

// NewIf returns an if statement with no else.
func NewIf(cond Expr, then ...Stmt) *If { return &If{Cond: cond, Then: &Block{then}} }
