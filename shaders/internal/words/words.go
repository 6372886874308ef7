// Package words reaches the members of a block at their byte offsets in a plain array. That
// serves layouts which OpenGL cannot declare, and blocks that share a binding.
package words

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Memory is such an array. A byte offset is a uint, which Load and Store may evaluate more than once.
type Memory interface {
	Load(k tree.Kind, at tree.Expr) tree.Expr
	Store(at, value tree.Expr) []tree.Stmt
	// Atomic returns a call of an atomic function, with the scalar at an offset in place of its first argument.
	Atomic(call *tree.Builtin, at tree.Expr) tree.Expr
}

// Block is where a block lies in a Memory.
type Block struct {
	Memory
	Layout *layout.Type
	Start  tree.Expr // its byte offset
	// Length gives the length of its run-time array, which starts at a byte offset.
	Length func(array *layout.Type, at tree.Expr) tree.Expr
	// Guarded takes an index that is out of range to an offset past the end of the Memory.
	Guarded bool
}

// nowhere is such an offset. It stays one whatever offset within a block is added to it.
const nowhere = 1 << 31

var uintType = tree.ScalarOf(tree.Uint)

// form is a value's type and the way that it lies in a Memory.
type form struct {
	memory Memory
	t      *tree.Type
	layout *layout.Type // of a matrix, array or struct
	lanes  [4]int       // the offsets of a vector's components
}

// location is a part of a Block.
type location struct {
	form
	at tree.Expr // the byte offset
}

// Plus returns a copy of a byte offset with so many more bytes.
func Plus(at tree.Expr, bytes int) tree.Expr {
	if c, ok := at.(*tree.Const); ok {
		return tree.NewUint(int(c.Bits[0]) + bytes)
	}
	if bytes == 0 {
		return clone(at)
	}
	return with(clone(at), tree.Add, bytes)
}

func with(x tree.Expr, op tree.Op, n int) tree.Expr { return tree.NewBinary(op, x, tree.NewUint(n)) }

func clone(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }

func (l location) part(t *layout.Type, at tree.Expr) location {
	if t.Class <= tree.Vector {
		size := t.Kind.Size()
		return location{form{l.memory, t.Type, nil, [4]int{0, size, 2 * size, 3 * size}}, at}
	}
	return location{form{memory: l.memory, t: t.Type, layout: t}, at}
}

func (l location) member(i int) location {
	m := l.layout.Members[i]
	return l.part(m.Type, Plus(l.at, m.Offset))
}

func (l location) item(i tree.Expr) location {
	c, constant := i.(*tree.Const)
	step := func(stride int) tree.Expr {
		if constant {
			return Plus(l.at, int(c.Bits[0])*stride)
		}
		return tree.NewBinary(tree.Add, l.at, tree.NewBinary(tree.Mul, tree.NewConvert(tree.Uint, i), tree.NewUint(stride)))
	}
	item := form{memory: l.memory, t: l.t.Item()}
	switch {
	case l.t.Class == tree.Array:
		return l.part(l.layout.Element, step(l.layout.Stride))
	case l.t.Class == tree.Matrix:
		for row := range l.t.Rows {
			item.lanes[row] = l.layout.Offset(0, row)
		}
		return location{item, step(l.layout.Offset(1, 0))}
	case constant:
		return location{item, Plus(l.at, l.lanes[c.Bits[0]%4])}
	}
	offsets := tree.NewZero(l.t.WithKind(tree.Uint))
	for lane := range offsets.Bits {
		offsets.Bits[lane] = uint64(l.lanes[lane])
	}
	return location{item, tree.NewBinary(tree.Add, l.at, tree.NewIndex(offsets, i))}
}

func (l location) swizzle(e *tree.Swizzle) location {
	if len(e.Lanes) == 1 {
		return l.item(tree.NewUint(e.Lanes[0]))
	}
	picked := form{memory: l.memory, t: e.T}
	for i, lane := range e.Lanes {
		picked.lanes[i] = l.lanes[lane]
	}
	return location{picked, l.at}
}

// parts calls f with each direct part of l and of value. For an array it does so
// once, inside the loop that it returns.
func (l location) parts(value tree.Expr, f func(location, tree.Expr) tree.Stmt) (list []tree.Stmt) {
	switch l.t.Class {
	case tree.Struct:
		for i := range l.t.Fields {
			list = append(list, f(l.member(i), tree.NewMember(clone(value), i)))
		}
	case tree.Array:
		i := &tree.Var{Name: "i", Type: uintType}
		list = append(list, &tree.Loop{
			Init: []tree.Stmt{&tree.Decl{Var: i, Init: tree.NewUint(0)}},
			Cond: with(tree.NewRef(i), tree.Lt, l.t.Len),
			Post: &tree.Assign{Node: tree.Node{T: uintType}, Op: tree.Add, X: tree.NewRef(i), Y: tree.NewUint(1)},
			Body: tree.NewBlock(f(l.item(tree.NewRef(i)), tree.NewIndex(value, tree.NewRef(i)))),
		})
	default:
		for i := range l.t.Items() {
			list = append(list, f(l.item(tree.NewInt(i)), tree.NewIndex(clone(value), tree.NewInt(i))))
		}
	}
	return list
}

type rewriter struct {
	blocks  map[*tree.Var]*Block
	helpers []*tree.Func
	made    map[helperKey]*tree.Func
}

type helperKey struct {
	name string
	form
}

// helper calls a function for a form. The first time, body makes it from uses of its parameters.
func (r *rewriter) helper(key helperKey, result *tree.Type, params []string, args []tree.Expr, body func([]tree.Expr) []tree.Stmt) tree.Expr {
	fn := r.made[key]
	if fn == nil {
		fn = &tree.Func{Name: key.name, Result: result}
		uses := make([]tree.Expr, len(args))
		for i, arg := range args {
			fn.Params = append(fn.Params, &tree.Var{Name: params[i], Type: arg.Type(), Space: tree.Param})
			uses[i] = tree.NewRef(fn.Params[i])
		}
		fn.Body = tree.NewBlock(body(uses)...)
		r.made[key], r.helpers = fn, append(r.helpers, fn)
	}
	return tree.NewCall(fn, args...)
}

var accessParams = []string{"offset", "value"}

func (r *rewriter) load(l location) tree.Expr {
	return r.helper(helperKey{"load_" + l.t.Base().String(), l.form}, l.t, accessParams, []tree.Expr{l.at}, func(p []tree.Expr) []tree.Stmt {
		if l.t.Class == tree.Scalar {
			return []tree.Stmt{&tree.Return{X: l.memory.Load(l.t.Kind, p[0])}}
		}
		result := &tree.Var{Name: "result", Type: l.t, Added: true}
		loads := location{l.form, p[0]}.parts(tree.NewRef(result), func(from location, to tree.Expr) tree.Stmt { return tree.NewStore(to, r.load(from)) })
		return slices.Concat([]tree.Stmt{&tree.Decl{Var: result}}, loads, []tree.Stmt{&tree.Return{X: tree.NewRef(result)}})
	})
}

func (r *rewriter) store(l location, value tree.Expr) tree.Expr {
	return r.helper(helperKey{"store_" + l.t.Base().String(), l.form}, tree.VoidType, accessParams, []tree.Expr{l.at, value}, func(p []tree.Expr) []tree.Stmt {
		if l.t.Class == tree.Scalar {
			return l.memory.Store(p[0], p[1])
		}
		return location{l.form, p[0]}.parts(p[1], func(to location, from tree.Expr) tree.Stmt { return &tree.Eval{X: r.store(to, from)} })
	})
}

// step returns the offset of item i of so many, or nowhere if there is no such item.
func (r *rewriter) step(at, i, length tree.Expr, stride int) tree.Expr {
	args := []tree.Expr{at, tree.NewConvert(tree.Uint, i), tree.NewConvert(tree.Uint, length), tree.NewUint(stride)}
	return r.helper(helperKey{name: "item_at"}, uintType, []string{"offset", "i", "length", "stride"}, args, func(p []tree.Expr) []tree.Stmt {
		item := tree.NewBinary(tree.Add, p[0], tree.NewBinary(tree.Mul, clone(p[1]), p[3]))
		return []tree.Stmt{&tree.Return{X: below(p[1], p[2], item, nowhere)}}
	})
}

// below returns i < length ? then : otherwise.
func below(i, length, then tree.Expr, otherwise uint64) tree.Expr {
	return &tree.Select{Node: tree.Node{T: uintType}, Cond: tree.NewBinary(tree.Lt, i, length), Then: then, Else: tree.NewScalar(tree.Uint, otherwise)}
}

// locate finds the part of a Block that e selects, and rewrites its indices.
func (r *rewriter) locate(e tree.Expr) location {
	block := r.blocks[tree.Root(e)]
	switch e := e.(type) {
	case *tree.Member:
		return r.locate(e.X).member(e.Field)
	case *tree.Swizzle:
		return r.locate(e.X).swizzle(e)
	case *tree.Index:
		l := r.locate(e.X)
		r.visit(&e.I)
		n := l.t.Items()
		if c, ok := e.I.(*tree.Const); !block.Guarded || ok && c.Bits[0] < uint64(n) {
			return l.item(e.I)
		}
		var length tree.Expr = tree.NewUint(n)
		if n == 0 {
			length = block.Length(l.layout, l.at)
		}
		switch l.t.Class {
		case tree.Vector:
			l.at = r.step(l.at, clone(e.I), length, 0)
			return l.item(e.I)
		case tree.Matrix:
			l.at = r.step(l.at, e.I, length, l.layout.Offset(1, 0))
		default:
			l.at = r.step(l.at, e.I, length, l.layout.Stride)
		}
		return l.item(tree.NewUint(0))
	}
	return location{form{memory: block.Memory, t: block.Layout.Type, layout: block.Layout}, clone(block.Start)}
}

// Rewrite turns every access to one of the blocks into calls of helper functions. The
// module is flat, so indices have no effects and no out argument lies in a block.
func Rewrite(m *tree.Module, blocks map[*tree.Var]*Block) {
	if len(blocks) > 0 {
		r := rewriter{blocks: blocks, made: map[helperKey]*tree.Func{}}
		m.Roots(r.visit)
		m.Funcs = append(r.helpers, m.Funcs...)
	}
}

func (r *rewriter) visit(e *tree.Expr) {
	inWords := func(e tree.Expr) bool { return r.blocks[tree.Root(e)] != nil }
	switch x := (*e).(type) {
	case *tree.Assign:
		if inWords(x.X) {
			l := r.locate(x.X)
			r.visit(&x.Y)
			if x.Op != "" {
				x.Y = &tree.Binary{Node: x.Node, Op: x.Op, X: r.load(location{l.form, clone(l.at)}), Y: x.Y}
			}
			*e = r.store(l, x.Y)
			return
		}
	case *tree.Length:
		if inWords(x.X) {
			l := r.locate(x.X)
			*e = r.blocks[tree.Root(x.X)].Length(l.layout, l.at)
			return
		}
	case *tree.Builtin:
		if x.IsAtomic() && inWords(x.Args[0]) {
			l := r.locate(x.Args[0])
			for i := range x.Args[1:] {
				r.visit(&x.Args[1+i])
			}
			*e = l.memory.Atomic(x, l.at)
			return
		}
	default:
		if inWords(x) {
			*e = r.load(r.locate(x))
			return
		}
	}
	tree.Operands(*e, r.visit)
}
