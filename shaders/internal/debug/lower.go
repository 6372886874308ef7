// Package debug turns debugPrintfEXT and assert into stores to a buffer that any
// device can run, and reads that buffer back as lines and findings.
//
// The buffer is an array of words. It starts with the words used so far, the
// number of lines that did not fit, and for each assert a count and the id of the
// first invocation that failed it: so a flood of lines never hides an assert. Each
// line after that is the number of its call from 1, an invocation's id, and values.
package debug

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Block is the name of the buffer block that Apply adds.
const Block = "TandemDebug"

const (
	wordUsed = iota
	wordDropped
	wordAsserts

	headWords = 4 // of an assert or line: one word, then gl_GlobalInvocationID
)

// Log describes what a rewritten shader leaves in its buffer.
type Log struct {
	files     *diag.FileSet
	groupSize [3]int
	room      int // words for lines
	asserts   []call
	prints    []call
}

// call is one use of debugPrintfEXT or assert.
type call struct {
	at    diag.Pos
	text  string
	types []*tree.Type // of the values printed
}

// firstLine returns the word at which lines start.
func (l *Log) firstLine() int { return wordAsserts + headWords*len(l.asserts) }

// Size returns the bytes of the buffer, which must be zeroed before each launch.
func (l *Log) Size() int { return 4 * (l.firstLine() + l.room) }

var (
	uintType = tree.ScalarOf(tree.Uint)
	uvec2    = tree.VectorOf(tree.Uint, 2)
)

type rewriter struct {
	*Log
	m      *tree.Module
	buffer *tree.Var
}

// Apply rewrites m, and adds Block after its other globals, with room for so many
// bytes of lines.
func Apply(m *tree.Module, room int) *Log {
	words := &tree.Type{Class: tree.Struct, Name: Block, Fields: []tree.Field{{Name: "words", Type: tree.ArrayOf(uintType, 0)}}}
	r := &rewriter{
		Log: &Log{files: m.Files, groupSize: m.LocalSize}, m: m,
		buffer: &tree.Var{Name: "tandem_debug", Type: words, Space: tree.Storage, Binding: -1, Added: true},
	}
	// Where lines start depends on the number of asserts, so those go first.
	asserts := r.replace(tree.FnAssert, r.assert)
	r.room = room / 4
	prints := r.replace(tree.FnPrintf, r.print)
	if len(prints) == 0 {
		r.room = 0
	}
	m.Funcs, m.Globals = slices.Concat(asserts, prints, m.Funcs), append(m.Globals, r.buffer)
	return r.Log
}

// replace turns each call of a built-in into one of a new function, and returns those.
func (r *rewriter) replace(builtin tree.Function, body func(call, []*tree.Var) tree.Stmt) (funcs []*tree.Func) {
	tree.Replace(r.m, func(b *tree.Builtin) tree.Expr {
		if b.Fn != builtin {
			return b
		}
		c, fn := call{at: b.At}, &tree.Func{Name: "tandem_" + builtin.String(), At: b.At, Result: tree.VoidType}
		var args []tree.Expr
		for _, arg := range b.Args {
			if text, isText := arg.(*tree.Text); isText {
				c.text = text.Value
				continue
			}
			args, c.types = append(args, arg), append(c.types, arg.Type())
			fn.Params = append(fn.Params, &tree.Var{Name: "value", Type: arg.Type(), Space: tree.Param, Binding: -1})
		}
		fn.Body, funcs = tree.NewBlock(body(c, fn.Params)), append(funcs, fn)
		return tree.NewCall(fn, args...)
	})
	return funcs
}

func (r *rewriter) word(index tree.Expr) tree.Expr {
	return tree.NewIndex(tree.NewMember(tree.NewRef(r.buffer), 0), index)
}

// add adds to a word atomically, and gives its old value.
func (r *rewriter) add(word, n int) tree.Expr {
	return tree.NewBuiltin(tree.FnAtomicAdd, uintType, r.word(tree.NewUint(word)), tree.NewUint(n))
}

func (r *rewriter) id() []tree.Expr {
	return components(func() tree.Expr { return tree.NewRef(r.m.Input(tree.GlobalInvocationID)) })
}

func (r *rewriter) assert(c call, params []*tree.Var) tree.Stmt {
	start := r.firstLine()
	r.asserts = append(r.asserts, c)
	var stores []tree.Stmt
	for i, id := range r.id() {
		stores = append(stores, tree.NewStore(r.word(tree.NewUint(start+1+i)), id))
	}
	isFirst := tree.NewBinary(tree.Eq, r.add(start, 1), tree.NewUint(0))
	return tree.NewIf(tree.NewUnary(tree.Not, tree.NewRef(params[0])), tree.NewIf(isFirst, stores...))
}

func (r *rewriter) print(c call, params []*tree.Var) tree.Stmt {
	r.prints = append(r.prints, c)
	words := append([]tree.Expr{tree.NewUint(len(r.prints))}, r.id()...)
	for _, p := range params {
		for _, scalar := range components(func() tree.Expr { return tree.NewRef(p) }) {
			words = append(words, encode(scalar)...)
		}
	}
	at := &tree.Var{Name: "at", Type: uintType, Binding: -1}
	fits := func() tree.Expr {
		return tree.NewBinary(tree.Lt, tree.NewRef(at), tree.NewUint(max(r.room-len(words)+1, 0)))
	}
	var stores []tree.Stmt
	for i, w := range words {
		stores = append(stores, tree.NewStore(r.word(tree.NewBinary(tree.Add, tree.NewRef(at), tree.NewUint(r.firstLine()+i))), w))
	}
	return tree.NewBlock(
		// Once the buffer is full, nothing more is reserved, so the count cannot wrap round.
		&tree.Decl{Var: at, Init: r.add(wordUsed, 0)},
		tree.NewIf(fits(), tree.NewStore(tree.NewRef(at), r.add(wordUsed, len(words)))),
		&tree.If{Cond: fits(), Then: tree.NewBlock(stores...), Else: tree.NewBlock(&tree.Eval{X: r.add(wordDropped, 1)})},
	)
}

// components returns each scalar of the scalar or vector that value makes.
func components(value func() tree.Expr) []tree.Expr {
	t := value().Type()
	if t.Class == tree.Scalar {
		return []tree.Expr{value()}
	}
	list := make([]tree.Expr, t.Rows)
	for i := range list {
		list[i] = tree.NewSwizzle(value(), i)
	}
	return list
}

// encode returns the words of a scalar: one, or two for 64 bits. A half becomes a float.
func encode(x tree.Expr) []tree.Expr {
	halves := func(unpack tree.Function, k tree.Kind) []tree.Expr {
		return components(func() tree.Expr {
			return tree.NewBuiltin(unpack, uvec2, tree.NewConvert(k, new(tree.Cloner).Expr(x)))
		})
	}
	switch x.Type().Kind {
	case tree.Float, tree.Half:
		return []tree.Expr{tree.NewBuiltin(tree.FnFloatBitsToUint, uintType, tree.NewConvert(tree.Float, x))}
	case tree.Double:
		return halves(tree.FnUnpackDouble2x32, tree.Double)
	case tree.Int64, tree.Uint64:
		return halves(tree.FnUnpackUint2x32, tree.Uint64)
	}
	return []tree.Expr{tree.NewConvert(tree.Uint, x)}
}
