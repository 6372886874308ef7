package debugger

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file spells values and expressions.

const (
	shownItems = 16  // of an array
	shownCode  = 200 // bytes of an expression
)

func spellScalar(k tree.Kind, bits uint64) string {
	if !k.IsFloat() {
		return fmt.Sprint(eval.GoValue(k, bits))
	}
	x, format := eval.ToFloat(k, bits), byte('g')
	if size := math.Abs(x); size >= 1e-4 && size < 1e9 {
		format = 'f'
	}
	text := strconv.FormatFloat(x, format, -1, max(32, 8*k.Size()))
	if !strings.ContainsAny(text, ".eIN") {
		text += ".0"
	}
	return text
}

// spellValue spells a value, of which scalars may be only the first.
func spellValue(t *tree.Type, scalars []uint64) string {
	if t.Class == tree.Scalar {
		return spellScalar(t.Kind, scalars[0])
	}
	brackets, count := "()", t.Items()
	switch t.Class {
	case tree.Struct:
		brackets, count = "{}", len(t.Fields)
	case tree.Array:
		brackets = "[]"
	default:
	}
	var items []string
	for i := 0; i < count && len(scalars) > 0 && (i < shownItems || t.Class == tree.Struct); i++ {
		item, label := t.Item(), ""
		if t.Class == tree.Struct {
			item, label = t.Fields[i].Type, t.Fields[i].Name+": "
		}
		n := min(item.Components(), len(scalars))
		items, scalars = append(items, label+spellValue(item, scalars[:n])), scalars[n:]
	}
	if len(items) < count {
		items = append(items, fmt.Sprintf("… %d more", count-len(items)))
	}
	return brackets[:1] + strings.Join(items, ", ") + brackets[1:]
}

// isData reports whether values of a type have a spelling.
func isData(t *tree.Type) bool {
	if t = t.Base(); t.Class == tree.Struct {
		return !slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return !isData(f.Type) })
	}
	return t.IsNumeric()
}

// The ranks of GLSL 4.60, section 5.1. A lower one binds more tightly.
const (
	rankPostfix = 2
	rankPrefix  = 3
	rankSelect  = 15
	rankAssign  = 16
	rankComma   = 17
)

var ranks = map[tree.Op]int{
	tree.Mul: 4, tree.Div: 4, tree.Rem: 4, tree.Add: 5, tree.Sub: 5, tree.Shl: 6, tree.Shr: 6,
	tree.Lt: 7, tree.Le: 7, tree.Gt: 7, tree.Ge: 7, tree.Eq: 8, tree.Ne: 8,
	tree.BitAnd: 9, tree.BitXor: 10, tree.BitOr: 11, tree.And: 12, tree.Xor: 13, tree.Or: 14,
}

// written returns e without the conversions that the checker added.
func written(e tree.Expr) tree.Expr {
	for {
		c, ok := e.(*tree.Convert)
		if !ok || c.Explicit {
			return e
		}
		e = c.X
	}
}

type spelling struct {
	text string
	rank int
}

// speller spells each expression once.
type speller map[tree.Expr]spelling

func (s speller) code(e tree.Expr) string { return s.within(e, rankComma) }

// within spells e for a place that takes up to a rank without brackets.
func (s speller) within(e tree.Expr, rank int) string {
	e = written(e)
	known, ok := s[e]
	if !ok {
		if known.text, known.rank = s.spell(e); len(known.text) > shownCode {
			known.text = strings.ToValidUTF8(known.text[:shownCode], "") + "…"
		}
		s[e] = known
	}
	if known.rank > rank {
		return "(" + known.text + ")"
	}
	return known.text
}

func (s speller) spell(e tree.Expr) (text string, rank int) {
	switch e := e.(type) {
	case *tree.Const:
		if text = spellConstant(e); text[0] == '-' {
			return text, rankPrefix
		}
	case *tree.Ref:
		text = e.Var.Name
	case *tree.Member, *tree.Swizzle, *tree.Index:
		text = selection(s.within(tree.Parent(e), rankPostfix), e, s.code)
	case *tree.Length:
		text = s.within(e.X, rankPostfix) + ".length()"
	case *tree.Unary:
		return string(e.Op) + s.within(e.X, rankPostfix), rankPrefix
	case *tree.Binary:
		return s.within(e.X, ranks[e.Op]) + " " + string(e.Op) + " " + s.within(e.Y, ranks[e.Op]-1), ranks[e.Op]
	case *tree.Assign:
		return s.code(e.X) + " " + string(e.Op) + "= " + s.within(e.Y, rankAssign), rankAssign
	case *tree.IncDec:
		if !e.Postfix {
			return string(e.Op+e.Op) + s.code(e.X), rankPrefix
		}
		text = s.code(e.X) + string(e.Op+e.Op)
	case *tree.Select:
		return s.within(e.Cond, rankSelect-1) + " ? " + s.within(e.Then, rankSelect) + " : " + s.within(e.Else, rankSelect), rankSelect
	case *tree.Comma:
		return s.code(e.X) + ", " + s.within(e.Y, rankAssign), rankComma
	case *tree.Convert:
		text = s.call(e.T.String(), e.X)
	case *tree.Construct:
		text = s.call(e.T.String(), e.Args...)
	case *tree.Call:
		text = s.call(e.Func.Name, e.Args...)
	case *tree.Builtin:
		text = s.call(e.Fn.String(), e.Args...)
	}
	return text, rankPostfix
}

func (s speller) call(name string, args ...tree.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = s.within(arg, rankAssign)
	}
	return name + "(" + strings.Join(texts, ", ") + ")"
}

// selection spells a member, a swizzle or an item of what is spelt parent.
func selection(parent string, e tree.Expr, index func(tree.Expr) string) string {
	switch e := e.(type) {
	case *tree.Member: // a block may have no name
		return strings.TrimPrefix(parent+"."+e.X.Type().Fields[e.Field].Name, ".")
	case *tree.Swizzle:
		parent += "."
		for _, lane := range e.Lanes {
			parent += "xyzw"[lane : lane+1]
		}
	case *tree.Index:
		parent += "[" + index(e.I) + "]"
	}
	return parent
}

func spellConstant(k *tree.Const) string {
	switch {
	case k.Var != nil:
		return k.Var.Name
	case k.T.Class == tree.Scalar && k.T.Kind == tree.Uint:
		return spellValue(k.T, k.Bits) + "u"
	case k.T.Class == tree.Scalar:
		return spellValue(k.T, k.Bits)
	}
	value := spellValue(k.T, k.Bits)
	return k.T.String() + "(" + value[1:len(value)-1] + ")"
}
