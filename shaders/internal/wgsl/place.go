package wgsl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// place is a variable or a part of one, or a part of any other value.
type place struct {
	code
	t     *tree.Type
	shape *shape // nil where the code has the value's own type

	// Code with a shape may have to go into a helper, as naga takes no pointer to
	// a buffer. So it has #names for the indices that vary, and a name to go by.
	indices []argument
	label   string

	bare    bool     // a block that is declared as its only member
	windows []window // of a block
	column  string   // for a column of a row-major matrix, which code is the whole of

	words  bool // code is an array of vec4u, with the place at offset + terms
	offset int
	terms  string
}

// isPlain reports whether the place's code can be read and assigned as it is.
func (p place) isPlain() bool { return !p.words && (p.shape == nil || p.shape.plain) }

// inline returns the place's code with its indices filled in.
func (p place) inline() code { return p.filled(p.code) }

func (p place) filled(c code) code {
	if len(p.indices) > 0 {
		c.text = substitute(c.text, p.indices)
	}
	return c
}

func (w *writer) place(e tree.Expr) place { return w.placeIn(e, false) }

// placeIn is place; addressed says that a selection further on needs a variable.
func (w *writer) placeIn(e tree.Expr, addressed bool) place {
	switch e := e.(type) {
	case *tree.Ref:
		return w.variablePlace(e.Var)
	case *tree.Const:
		if addressed {
			return place{code: w.table(e), t: e.T}
		}
	case *tree.Member:
		return w.part(w.placeIn(e.X, addressed), e.Field)
	case *tree.Swizzle:
		if len(e.Lanes) == 1 {
			return w.part(w.placeIn(e.X, addressed), e.Lanes[0])
		}
	case *tree.Index:
		p := w.placeIn(e.X, addressed || needsAddress(e))
		if c, ok := e.I.(*tree.Const); ok {
			return w.constantItem(p, c)
		}
		i := w.deferred(w.expr(e.I), e.I.Type())
		if p.constant = false; !p.isPlain() {
			name := "i" + strconv.Itoa(len(p.indices))
			p.indices = append(slices.Clip(p.indices), argument{name, e.I.Type(), i})
			i.text = "#" + name
		} else if len(p.indices) > 0 {
			p.code, p.indices = p.inline(), nil
		}
		return w.item(p, i.text)
	}
	return place{code: w.expr(e), t: e.Type()}
}

func (w *writer) constantItem(p place, c *tree.Const) place {
	i, n := max(int(int32(c.Bits[0])), 0), p.t.Items()
	if n > 0 {
		i = min(i, n-1)
	}
	if c.Var != nil && p.isPlain() && uint64(i) == c.Bits[0] {
		return w.item(p, w.constant(c).text)
	}
	return w.part(p, i)
}

func (w *writer) variablePlace(v *tree.Var) place {
	p := place{code: code{text: w.vars[v]}, t: v.Type, label: w.vars[v]}
	switch {
	case v.Space == tree.Input:
		p.code = w.input(v.Input)
	case v.Space == tree.Param && v.Direction != tree.In:
		p.code = code{text: "*" + p.text, level: unary}
	case v.Space > tree.Constant:
		w.used[v] = true
		if m := w.memory[v]; m != nil {
			p.shape, p.windows, p.bare = m.shape, m.windows, isBare(v)
		}
	}
	return p
}

// part returns field or item i of p.
func (w *writer) part(p place, i int) place {
	switch {
	case p.t.Class != tree.Struct && (!p.isPlain() || p.t.Class != tree.Vector):
		return w.item(p, strconv.Itoa(i))
	case p.t.Class == tree.Vector:
		p.code, p.t, p.shape = p.then(lanes(i)), p.t.Item(), nil
		return p
	case p.isPlain():
		p.code, p.t, p.shape = p.then(w.selector(p.t, i)), p.t.Fields[i].Type, nil
		return p
	case p.words:
		p.offset += p.shape.Members[i].Offset
	default:
		name, offset := p.shape.fields[i], p.shape.Members[i].Offset
		if win, ok := windowAt(p.windows, offset); ok {
			name, p.words, p.offset = win.name, true, offset-win.start
		}
		if !p.bare {
			p.code = p.then("." + name)
		}
	}
	if !p.bare {
		p.label = strings.TrimSuffix(p.label, "_") + "_" + p.shape.fields[i]
	}
	p.t, p.shape, p.bare, p.windows = p.t.Fields[i].Type, p.shape.members[i], false, nil
	return p
}

// item returns the element, column or component of p that index picks.
func (w *writer) item(p place, index string) place {
	t := p.t.Item()
	switch {
	case p.isPlain():
		p.code, p.shape = p.then("["+index+"]"), nil
	case p.column != "":
		column := p.column
		p.column = ""
		p = p.step(index)
		if p.isPlain() {
			p.code, p.shape = p.then("["+column+"]"), nil
		} else {
			p = p.step(column)
		}
	case p.t.Class == tree.Matrix && p.shape.RowMajor:
		p.column = index
	default:
		p = p.step(index)
	}
	p.t = t
	return p
}

// step goes to an item of the place's shape, whatever that stands for.
func (p place) step(index string) place {
	s := p.shape
	stride := s.Stride
	if s.Class == tree.Vector {
		stride = s.Kind.Size()
	}
	switch n, err := strconv.Atoi(index); {
	case p.words && err == nil:
		p.offset += n * stride
	case p.words:
		p.terms += "u32(" + index + ") * " + strconv.Itoa(stride) + "u + "
	case s.padded:
		p.code = p.then("[" + index + "].value")
	default:
		p.code = p.then("[" + index + "]")
	}
	p.shape = s.item
	return p
}

// isWhole reports whether one access reaches all of p.
func (p place) isWhole() bool {
	switch {
	case p.isPlain() || p.t.Class == tree.Scalar || p.t.Class == tree.AtomicCounter:
		return true
	case p.words || p.column != "":
		return false
	}
	return !p.shape.listed && p.t.Class != tree.Struct
}

func (w *writer) load(p place) code {
	if p.isWhole() {
		return p.filled(w.read(p))
	}
	t := transfer{w: w, lines: []string{"var #value: " + w.typeName(p.t) + ";"}}
	t.copy(p, "#value")
	return w.outline("load_"+p.label, p.t, p.indices, append(t.lines, w.returning(p.t, "#value"))...)
}

// store returns the statement that puts value in p.
func (w *writer) store(p place, value code) string {
	if p.isWhole() {
		p.code = p.inline()
		return w.write(p, value)
	}
	t, name := transfer{w: w, storing: true}, "value"
	if t.copy(p, "#value"); t.looped {
		t.lines, name = append([]string{"var #value = #given;"}, t.lines...), "given"
	}
	return w.outline("store_"+p.label, tree.VoidType, append(slices.Clip(p.indices), argument{name, p.t, value}), t.lines...).text
}

// read returns the value in a whole place.
func (w *writer) read(p place) code {
	c := p.code
	switch {
	case p.isPlain():
		return c
	case p.words:
		return w.word(p)
	case p.t.Class == tree.Matrix:
		return call("transpose", c)
	case p.shape.atomic:
		if c = call("atomicLoad", code{text: "&" + c.text}); w.has(quirk.PlainAtomics) && !p.shape.free {
			c.text = "atomicOr(&" + p.text + ", " + w.atomicZero(p.t) + ")"
		}
		if p.t.Kind == tree.Int {
			return c
		}
	}
	return w.fromBits(c, p.t)
}

// write returns the statement that puts value in a whole place.
func (w *writer) write(p place, value code) string {
	switch {
	case p.isPlain():
	case p.t.Class == tree.Matrix:
		value = call("transpose", value)
	case p.shape.atomic:
		if p.t.Kind != tree.Int {
			value = w.toBits(value, p.t)
		}
		if w.has(quirk.PlainAtomics) && !p.shape.free {
			return "atomicExchange(&" + p.text + ", " + value.text + ")"
		}
		return "atomicStore(&" + p.text + ", " + value.text + ")"
	default:
		value = w.toBits(value, p.t)
	}
	return p.text + " = " + value.text
}

// fromBits returns the value of type t that the u32s in c stand for.
func (w *writer) fromBits(c code, t *tree.Type) code {
	switch t.Kind {
	case tree.Bool:
		return call(w.typeName(t), c)
	case tree.Int, tree.Float:
		return call("bitcast<"+w.typeName(t)+">", c)
	}
	return c
}

func (w *writer) toBits(c code, t *tree.Type) code {
	switch t.Kind {
	case tree.Bool:
		return w.as(tree.Uint, c, t)
	case tree.Int, tree.Float:
		return call("bitcast<"+w.typeName(t.WithKind(tree.Uint))+">", c)
	}
	return c
}

// word reads a scalar from a block that is an array of vec4u.
func (w *writer) word(p place) code {
	c, offset := p.then(subscript(p.offset/16)+lanes(p.offset/4%4)), p.terms+strconv.Itoa(p.offset)+"u"
	if p.terms != "" {
		fetch := w.helper("word_of_"+strings.ReplaceAll(p.text, ".", "_"), "(#offset: u32) -> u32", "return "+p.text+"[#offset / 16u][#offset / 4u % 4u];")
		c = call(fetch, code{text: offset})
	}
	if p.t.Kind == tree.Half {
		return call(w.typeName(p.t), call("unpack2x16float", c).then("[("+offset+") / 2u % 2u]"))
	}
	return w.fromBits(c, p.t)
}

// maxTransfer bounds the lines of a helper, which nested structs can make
// exponential in the source.
const maxTransfer = 1 << 16

// transfer writes the statements that copy between a value and a place, piece by piece.
type transfer struct {
	w       *writer
	storing bool
	lines   []string
	depth   int // of loops
	looped  bool
}

func (t *transfer) add(line string) { t.lines = append(t.lines, strings.Repeat(indent, t.depth)+line) }

func (t *transfer) copy(p place, value string) {
	switch w := t.w; {
	case len(t.lines) > maxTransfer:
		w.unsupported(w.at, "way to copy a value this large with this layout", "copy its members one by one")
	case p.isWhole() && t.storing:
		t.add(w.write(p, code{text: value}) + ";")
	case p.isWhole():
		t.add(value + " = " + w.read(p).text + ";")
	case p.t.Class == tree.Array && (p.t.Len > 1 && p.t.Components() > maxUnrolled || !t.storing && p.t.Base().Rows == 3 && w.opts.Quirks.Has(quirk.GatheredVectors)):
		counter := "#n" + strconv.Itoa(t.depth)
		t.add(countTo(counter, p.t.Len))
		t.depth, t.looped = t.depth+1, true
		t.copy(w.item(p, counter), value+"["+counter+"]")
		t.depth--
		t.add("}")
	default:
		items(p.t, func(i int, _ *tree.Type) { t.copy(w.part(p, i), value+w.selector(p.t, i)) })
	}
}

// arguments writes the arguments of a call or constructor.
func (w *writer) arguments(e tree.Expr, list []tree.Expr) []code {
	_, isConstruct := e.(*tree.Construct)
	args := make([]code, len(list))
	for i, arg := range list {
		if !isConstruct {
			if direction, _ := pass.Passing(e, i); direction != tree.In {
				args[i] = w.pointer(tree.Root(arg))
				continue
			}
		}
		args[i] = w.expr(arg)
	}
	return args
}

func (w *writer) pointer(v *tree.Var) code {
	if v.Direction != tree.In {
		return code{text: w.vars[v]}
	}
	return code{text: "&" + w.vars[v], level: unary}
}
