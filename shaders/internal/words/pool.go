package words

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Pooled is a buffer block that is to lie in a pool.
type Pooled struct {
	*resource.Resource
	Var   *tree.Var // the module's own, which may be an array of blocks
	Form  shape.Form
	Pool  int
	Range tree.Expr // as shape.RangesMember has it
}

// Pool adds the pools, and makes each access to one of the blocks an access to its pool. A store through
// one name is then seen through any other. With guarded, an index out of a block's range is out of the pool's too.
// The module must ask for the length of none of the blocks' arrays.
func Pool(m *tree.Module, list []Pooled, guarded bool) {
	var pools []*pool
	r := rewriter{made: map[helperKey]*tree.Func{}}
	isArray, wordwise := map[*tree.Var]bool{}, false
	for _, b := range list {
		for len(pools) <= b.Pool {
			pools = append(pools, &pool{v: &tree.Var{Name: "pool", Space: tree.Storage, Binding: -1, Added: true}, swaps: &r})
		}
		pools[b.Pool].add(m, b)
		if wordwise = wordwise || b.Form != shape.Elements; b.Var.Type.Class == tree.Array {
			isArray[b.Var] = true
		}
	}
	if wordwise || len(isArray) > 0 {
		pass.MoveInitializers(m, func(*tree.Const) bool { return true })
		pass.Flatten(m, false)
	}
	globals := slices.Clone(m.Globals) // the author's blocks stay, so that resources keep their numbers
	variables := map[pass.Element]*tree.Var{}
	for v, element := range pass.Split(m, func(v *tree.Var) bool { return isArray[v] }) {
		variables[element] = v
	}
	for i, p := range pools {
		p.v.Type = &tree.Type{Class: tree.Struct, Name: shape.PoolBlock(i), Fields: []tree.Field{p.field()}}
		globals = append(globals, p.v)
	}
	m.Globals = globals

	blocks, arrays := map[*tree.Var]*Block{}, map[*tree.Var]*Pooled{}
	for i := range list {
		b := &list[i]
		v := b.Var
		if isArray[v] {
			v = variables[pass.Element{Array: v, Index: b.Element}]
		}
		switch {
		case v == nil:
		case b.Form == shape.Elements:
			arrays[v] = b
		default:
			length := func(*layout.Type, tree.Expr) tree.Expr { return tree.NewSwizzle(clone(b.Range), 1) }
			blocks[v] = &Block{pools[b.Pool], b.Layout, tree.NewSwizzle(b.Range, 0), length, guarded}
		}
	}
	Rewrite(m, blocks)

	m.Rewrite(func(e tree.Expr) tree.Expr {
		if x, ok := e.(*tree.Index); ok && x.X.Type().Items() == 0 && arrays[tree.Root(x)] != nil {
			b := arrays[tree.Root(x)]
			x.X, x.I = pools[b.Pool].array(), r.element(tree.NewConvert(tree.Uint, x.I), clone(b.Range), guarded)
		}
		return e
	})
	m.Funcs = append(r.helpers, m.Funcs...)
}

// element returns the index in a pool of element i of a range.
func (r *rewriter) element(i, within tree.Expr, guarded bool) tree.Expr {
	if !guarded {
		return tree.NewBinary(tree.Add, tree.NewSwizzle(within, 0), i)
	}
	return r.helper(helperKey{name: "element_at"}, uintType, []string{"i", "range"}, []tree.Expr{i, within}, func(p []tree.Expr) []tree.Stmt {
		index := tree.NewBinary(tree.Add, tree.NewSwizzle(clone(p[1]), 0), clone(p[0]))
		return []tree.Stmt{&tree.Return{X: below(p[0], tree.NewSwizzle(p[1], 1), index, math.MaxUint32)}}
	})
}

// pool is the Memory of the blocks that share a binding.
type pool struct {
	shape.Contents
	v     *tree.Var
	last  Pooled    // of its blocks
	swaps *rewriter // gets the functions of bySwapping
}

func (p *pool) add(m *tree.Module, b Pooled) {
	p.Add(shape.ContentsOf(m, b.Var))
	if p.last = b; b.Form == shape.Elements {
		p.v.Packing = b.Var.Packing
	}
	p.v.Memory |= b.Var.Memory & (tree.Coherent | tree.Volatile)
	for _, f := range b.Type.Fields {
		p.v.Memory |= f.Memory & (tree.Coherent | tree.Volatile)
	}
}

func (p *pool) field() tree.Field {
	switch own := p.last.Type.Fields[0]; p.last.Form {
	case shape.Elements:
		return tree.Field{Name: "elements", Type: own.Type, RowMajor: own.RowMajor, Precise: own.Precise}
	case shape.Scalars:
		return tree.Field{Name: "scalars", Type: tree.ArrayOf(tree.ScalarOf(p.Kinds.Only()), 0)}
	}
	return tree.Field{Name: "words", Type: tree.ArrayOf(tree.ScalarOf(p.WordKind()), 0)}
}

func (p *pool) array() tree.Expr { return tree.NewMember(tree.NewRef(p.v), 0) }

func (p *pool) kind() tree.Kind { return p.v.Type.Fields[0].Type.Elem.Kind }

// cell returns the item of the array that holds the byte so far past an offset.
func (p *pool) cell(at tree.Expr, past int) tree.Expr {
	return tree.NewIndex(p.array(), with(Plus(at, past), tree.Div, p.kind().Size()))
}

// firstBit returns where in its word the byte at an offset starts.
func firstBit(at tree.Expr) tree.Expr { return with(with(clone(at), tree.BitAnd, 3), tree.Mul, 8) }

// across shifts x by what is left of a word after the byte at an offset starts, which may be all 32 bits.
func across(x tree.Expr, op tree.Op, at tree.Expr) tree.Expr {
	return tree.NewBinary(op, with(x, op, 1), with(firstBit(at), tree.BitXor, 31))
}

// bits returns a uint that starts with the size bytes at an offset.
func (p *pool) bits(at tree.Expr, size int) tree.Expr {
	word := tree.NewConvert(tree.Uint, p.cell(at, 0))
	if size < 4 || p.last.Form == shape.Bytes {
		word = tree.NewBinary(tree.Shr, word, firstBit(at))
	}
	if size > 1 && p.last.Form == shape.Bytes {
		word = tree.NewBinary(tree.BitOr, word, across(tree.NewConvert(tree.Uint, p.cell(at, 4)), tree.Shl, at))
	}
	return word
}

// Load implements Memory.
func (p *pool) Load(k tree.Kind, at tree.Expr) tree.Expr {
	if p.last.Form == shape.Scalars {
		return tree.NewConvert(k, p.cell(at, 0))
	}
	if k.Size() < 8 {
		return fromBits(k, p.bits(at, k.Size()))
	}
	halves := tree.NewConstruct(tree.VectorOf(tree.Uint, 2), p.bits(at, 4), p.bits(Plus(at, 4), 4))
	if k == tree.Double {
		return tree.NewBuiltin(tree.FnPackDouble2x32, tree.ScalarOf(k), halves)
	}
	return tree.NewConvert(k, tree.NewBuiltin(tree.FnPackUint2x32, tree.ScalarOf(tree.Uint64), halves))
}

// Store implements Memory.
func (p *pool) Store(at, value tree.Expr) []tree.Stmt {
	k := value.Type().Kind
	if p.last.Form == shape.Scalars {
		return []tree.Stmt{tree.NewStore(p.cell(at, 0), tree.NewConvert(p.kind(), value))}
	}
	if k.Size() < 8 {
		return p.setBits(at, toBits(value), k.Size())
	}
	unpack := tree.FnUnpackDouble2x32
	if k != tree.Double {
		unpack, value = tree.FnUnpackUint2x32, tree.NewConvert(tree.Uint64, value)
	}
	half := func(i int) tree.Expr {
		return tree.NewSwizzle(tree.NewBuiltin(unpack, tree.VectorOf(tree.Uint, 2), clone(value)), i)
	}
	return append(p.setBits(at, half(0), 4), p.setBits(Plus(at, 4), half(1), 4)...)
}

// setBits stores the first size bytes of a uint. In a part of a word it clears the bits that must be zero
// and then sets the rest, atomically: that spares the neighbours, and invocations that store one value agree.
func (p *pool) setBits(at, bits tree.Expr, size int) (list []tree.Stmt) {
	if size == 4 && p.last.Form != shape.Bytes {
		return []tree.Stmt{tree.NewStore(p.cell(at, 0), tree.NewConvert(p.kind(), bits))}
	}
	mask := tree.NewScalar(tree.Uint, 1<<(8*size)-1)
	update := func(past int, shift func(tree.Expr) tree.Expr) {
		zeros := shift(tree.NewBinary(tree.BitAnd, tree.NewUnary(tree.BitNot, clone(bits)), mask))
		operands := [...]tree.Expr{tree.NewUnary(tree.BitNot, zeros), shift(tree.NewBinary(tree.BitAnd, clone(bits), mask))}
		for i, action := range [...]tree.Action{tree.ActAnd, tree.ActOr} {
			fn := tree.FindFunction(tree.ClassAtomic, action, 0)
			list = append(list, &tree.Eval{X: tree.NewBuiltin(fn, tree.ScalarOf(p.kind()), p.cell(at, past), tree.NewConvert(p.kind(), operands[i]))})
		}
	}
	update(0, func(x tree.Expr) tree.Expr { return tree.NewBinary(tree.Shl, x, firstBit(at)) })
	if size > 1 && p.last.Form == shape.Bytes {
		update(4, func(x tree.Expr) tree.Expr { return across(x, tree.Shr, at) })
	}
	return list
}

// Atomic implements Memory.
func (p *pool) Atomic(call *tree.Builtin, at tree.Expr) tree.Expr {
	k := call.Args[0].Type().Kind
	if call.Args[0] = p.cell(at, 0); k == p.kind() {
		return call
	}
	if shape.IsTyped(k, call.Fn.Action()) {
		return p.bySwapping(call.Fn, at, call.Args[1])
	}
	for i := range call.Fn.Action().Operands() {
		call.Args[1+i] = tree.NewConvert(p.kind(), toBits(call.Args[1+i]))
	}
	if call.T.Class == tree.Void {
		return call
	}
	call.T = tree.ScalarOf(p.kind())
	return fromBits(k, tree.NewConvert(tree.Uint, call))
}

// bySwapping adds a value to a uint's bits, or takes the least or the greatest, in a loop of atomicCompSwap.
func (p *pool) bySwapping(fn tree.Function, at, value tree.Expr) tree.Expr {
	t := value.Type()
	key := helperKey{fn.String() + "_" + t.String(), form{memory: p}}
	return p.swaps.helper(key, t, accessParams, []tree.Expr{at, value}, func(args []tree.Expr) []tree.Stmt {
		atomic := func(action tree.Action, operands ...tree.Expr) tree.Expr {
			return tree.NewBuiltin(tree.FindFunction(tree.ClassAtomic, action, 0), uintType, append([]tree.Expr{p.cell(args[0], 0)}, operands...)...)
		}
		old := atomic(tree.ActOr, tree.NewUint(0))
		first := pass.Hold("old", &old)
		var next tree.Expr = tree.NewBinary(tree.Add, fromBits(t.Kind, clone(old)), args[1])
		if action := fn.Action(); action == tree.ActMin {
			next = tree.NewBuiltin(tree.FnMin, t, fromBits(t.Kind, clone(old)), args[1])
		} else if action == tree.ActMax {
			next = tree.NewBuiltin(tree.FnMax, t, fromBits(t.Kind, clone(old)), args[1])
		}
		seen := atomic(tree.ActCompSwap, clone(old), toBits(next))
		round := tree.NewBlock(pass.Hold("seen", &seen), tree.NewIf(tree.NewBinary(tree.Eq, clone(seen), clone(old)), &tree.Break{}), tree.NewStore(clone(old), seen))
		return []tree.Stmt{first, &tree.Loop{Body: round}, &tree.Return{X: fromBits(t.Kind, old)}}
	})
}

// fromBits returns the scalar of up to four bytes that a uint starts with.
func fromBits(k tree.Kind, bits tree.Expr) tree.Expr {
	switch k {
	case tree.Float:
		return tree.NewBuiltin(tree.FnUintBitsToFloat, tree.ScalarOf(k), bits)
	case tree.Half:
		return tree.NewSwizzle(tree.NewBuiltin(tree.FnUnpackFloat2x16, tree.VectorOf(k, 2), bits), 0)
	}
	return tree.NewConvert(k, bits)
}

// toBits is the reverse of fromBits.
func toBits(x tree.Expr) tree.Expr {
	switch t := x.Type(); t.Kind {
	case tree.Float:
		return tree.NewBuiltin(tree.FnFloatBitsToUint, uintType, x)
	case tree.Half:
		return tree.NewBuiltin(tree.FnPackFloat2x16, uintType, tree.NewConstruct(tree.VectorOf(t.Kind, 2), x, tree.NewZero(t)))
	}
	return tree.NewConvert(tree.Uint, x)
}
