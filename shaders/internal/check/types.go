package check

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var (
	boolType  = tree.ScalarOf(tree.Bool)
	intType   = tree.ScalarOf(tree.Int)
	uintType  = tree.ScalarOf(tree.Uint)
	floatType = tree.ScalarOf(tree.Float)
)

type namedType struct {
	*tree.Type
	keyword bool // in every dialect; the others' names are free for the author's use
}

var builtinTypes = sync.OnceValue(func() map[string]namedType {
	types := make(map[string]namedType, 320)
	add := func(t *tree.Type, keyword bool) { types[t.String()] = namedType{t, keyword} }
	add(tree.VoidType, true)
	add(&tree.Type{Class: tree.AtomicCounter}, true)
	types["sampler"] = namedType{Type: &tree.Type{Class: tree.Sampler}}
	types["samplerShadow"] = namedType{Type: &tree.Type{Class: tree.Sampler, Shadow: true}}
	for k := tree.Bool; k <= tree.Uint8; k++ {
		addNumericTypes(types, k)
	}
	for _, t := range opaqueShapes() {
		for _, t.Kind = range []tree.Kind{tree.Float, tree.Int, tree.Uint} {
			for _, t.Class = range []tree.Class{tree.Image, tree.Combined, tree.Texture} {
				if !t.Shadow || t.Class == tree.Combined && t.Kind == tree.Float {
					add(new(t), t.Class != tree.Texture)
				}
			}
		}
	}
	return types
})

func addNumericTypes(types map[string]namedType, k tree.Kind) {
	core := k <= tree.Double
	sized := map[tree.Kind][2]string{
		tree.Int: {"int32_t", "i32"}, tree.Uint: {"uint32_t", "u32"},
		tree.Float: {"float32_t", "f32"}, tree.Double: {"float64_t", "f64"},
	}[k]
	add := func(name, shape string, t *tree.Type) {
		types[name] = namedType{t, core}
		if sized[1] != "" {
			types[sized[1]+shape] = namedType{Type: t}
		}
	}
	types[k.String()] = namedType{tree.ScalarOf(k), core}
	if sized[0] != "" {
		types[sized[0]] = namedType{Type: tree.ScalarOf(k)}
	}
	prefix := strings.TrimSuffix(tree.VectorOf(k, 2).String(), "vec2")
	for rows := 2; rows <= 4; rows++ {
		n := strconv.Itoa(rows)
		add(prefix+"vec"+n, "vec"+n, tree.VectorOf(k, rows))
		if !k.IsFloat() {
			continue
		}
		add(prefix+"mat"+n, "mat"+n, tree.MatrixOf(k, rows, rows))
		for cols := 2; cols <= 4; cols++ {
			shape := "mat" + strconv.Itoa(cols) + "x" + n
			add(prefix+shape, shape, tree.MatrixOf(k, cols, rows))
		}
	}
}

func opaqueShapes() []tree.Type {
	shapes := []tree.Type{
		{Dim: tree.Dim3D}, {Dim: tree.DimBuffer}, {Dim: tree.DimRect}, {Dim: tree.DimRect, Shadow: true},
		{Dim: tree.Dim2D, Multisampled: true}, {Dim: tree.Dim2D, Multisampled: true, Arrayed: true},
	}
	for _, dim := range []tree.Dim{tree.Dim1D, tree.Dim2D, tree.DimCube} {
		for i := range 4 {
			shapes = append(shapes, tree.Type{Dim: dim, Arrayed: i&1 != 0, Shadow: i&2 != 0})
		}
	}
	return shapes
}

func isTypeKeyword(name string) bool { return builtinTypes()[name].keyword }

// lookupType returns the type that a name stands for, or nil.
func (c *checker) lookupType(name string) *tree.Type {
	if sym := c.names[name]; sym != nil {
		if sym.isPoison() {
			panic(bailout{})
		}
		return sym.typ
	}
	return builtinTypes()[name].Type
}

func (s *symbol) isPoison() bool { return s.v == nil && s.typ == nil && s.overloads == nil }

func (c *checker) namedType(name syntax.Ident) *tree.Type {
	t := c.lookupType(name.Text)
	if t != nil {
		return t
	}
	if sym := c.names[name.Text]; sym != nil {
		c.fail(name.Pos, "'%s' is not a type here: it is declared at %s; rename one of them", name.Text, c.place(sym.Pos))
	}
	advice := foreignType(name.Text)
	if name.Text == "coopmat" {
		advice = coopmatForm
	} else if advice == "" {
		candidates := append(keys(builtinTypes()), c.visible(func(s *symbol) bool { return s.typ != nil })...)
		advice = remedy(name.Text, candidates, "declare the struct before this line")
	}
	c.failUnknown(name.Pos, "unknown type '%s'; %s", name.Text, advice)
	return nil
}

// foreignType gives the GLSL spelling of a vector type of HLSL, OpenCL or CUDA.
func foreignType(name string) string {
	last := len(name) - 1
	if t := builtinTypes()[name[:last]].Type; t != nil && t.Class == tree.Scalar && name[last] >= '2' && name[last] <= '4' {
		return "in GLSL it is " + tree.VectorOf(t.Kind, int(name[last]-'0')).String()
	}
	return ""
}

// typeOf resolves a written type, defining its struct if it has one.
func (c *checker) typeOf(t *syntax.Type) *tree.Type {
	if t.Struct == nil {
		return c.arrayOf(c.writtenType(t.Name, t.Params), t.Dims, t.Name.Pos)
	}
	var s *tree.Type
	if !c.try(func() { s = c.defineStruct(t) }) {
		c.poison(t.Name)
		panic(bailout{})
	}
	return c.arrayOf(s, t.Dims, t.Name.Pos)
}

// arrayOf wraps t in the dimensions. One left empty has Len 0.
func (c *checker) arrayOf(t *tree.Type, dims []*syntax.Expr, pos diag.Pos) *tree.Type {
	if len(dims) == 0 {
		return t
	}
	if t.Class == tree.Void {
		c.fail(pos, "there are no arrays of void; give the elements a type")
	}
	for _, size := range slices.Backward(dims) {
		t = tree.ArrayOf(t, 0)
		if size != nil {
			c.sizeArray(t, size)
			pos = size.Start()
		}
		c.checkMeasure(c.measure(t), pos)
	}
	return t
}

func (c *checker) sizeArray(t *tree.Type, size *syntax.Expr) {
	k := c.constantInteger(size, "an array's size")
	t.Len = integer(k)
	if c.specialized[k] {
		c.specializedArrays[t] = true
		if t.Len == 0 { // common where the default is a placeholder
			c.r.Warnf(size.Start(), "the specialization constants make this array's size 0, so it is given 1 element; set the constants")
			t.Len = 1
		}
	}
	if t.Len <= 0 {
		c.fail(size.Start(), "an array's size must be at least 1, and this is %d", t.Len)
	}
	if t.Len > maxArrayScalars {
		c.checkMeasure(measure{scalars: t.Len}, size.Start())
	}
}

// isSized reports whether every dimension of t has a length.
func isSized(t *tree.Type) bool {
	for ; t.Class == tree.Array; t = t.Elem {
		if t.Len == 0 {
			return false
		}
	}
	return true
}

// measure is the extent of a type, kept so that nested structs are not walked again.
type measure struct {
	scalars, members, depth int
	features                tree.Features
	opaque                  bool
}

type structInfo struct {
	measure
	index   map[string]int // of each field
	isBlock bool

	handles       []handlePath
	handleMembers map[string]handleMember
}

func (c *checker) measure(t *tree.Type) measure {
	switch t.Class {
	case tree.Array:
		m := c.measure(t.Elem)
		m.scalars *= max(t.Len, 1)
		m.depth++
		return m
	case tree.Struct:
		return c.structs[t].measure
	case tree.Cooperative:
		return measure{scalars: t.Tile.Rows * t.Tile.Cols, features: t.Elem.Kind.Feature() | tree.FeatureCooperativeMatrix}
	}
	return measure{scalars: t.Components(), features: t.Kind.Feature(), opaque: t.IsOpaque()}
}

func (c *checker) checkMeasure(m measure, pos diag.Pos) {
	switch {
	case m.scalars > maxArrayScalars:
		c.fail(pos, "this type holds more than the limit of %d scalars; make the array smaller, or in a buffer leave its size out", maxArrayScalars)
	case m.depth > maxTypeDepth:
		c.fail(pos, "arrays and structs are nested deeper than the limit of %d levels; flatten the type", maxTypeDepth)
	case m.members > maxMembers:
		c.fail(pos, "this type has more than the limit of %d members, counting those of nested structs; use arrays", maxMembers)
	}
}

// checkValueSize refuses a type that is too large to live outside a buffer.
func (c *checker) checkValueSize(t *tree.Type, pos diag.Pos) {
	if !t.IsNumeric() && c.measure(t).scalars > maxValueScalars {
		c.fail(pos, "%s holds more than the limit of %d scalars for a variable or value; keep it in a buffer and use its elements", t, maxValueScalars)
	}
}

func (c *checker) newStruct(name string, isBlock bool) *tree.Type {
	t := &tree.Type{Class: tree.Struct, Name: name}
	c.structs[t] = &structInfo{index: map[string]int{}, isBlock: isBlock}
	return t
}

func (c *checker) addField(t *tree.Type, f tree.Field) {
	info := c.structs[t]
	c.checkName(syntax.Ident{Text: f.Name, Pos: f.At})
	if _, twice := info.index[f.Name]; twice || info.handleMembers[f.Name].Type != nil {
		c.fail(f.At, "%s already has a member '%s'; rename one of them", t, f.Name)
	}
	if f.Type.Class == tree.Void {
		c.fail(f.At, "member '%s' cannot be void; give it a type", f.Name)
	}
	if info.isBlock {
		c.checkStorable(f.Type, f.At)
	}
	m := c.measure(f.Type)
	info.scalars += m.scalars
	info.members += m.members + 1
	info.depth = max(info.depth, m.depth+1)
	info.features |= m.features
	info.opaque = info.opaque || m.opaque
	c.checkMeasure(info.measure, f.At)
	if m.opaque && !info.isBlock {
		c.addHandles(t, f)
	}
	if hasData(f.Type) || info.isBlock {
		info.index[f.Name] = len(t.Fields)
		t.Fields = append(t.Fields, f)
	}
}

func (c *checker) memberType(d *syntax.Decl) *tree.Type {
	if d.Type.Struct != nil {
		c.fail(d.Type.Name.Pos, "a struct cannot be defined inside a struct or block; define it before")
	}
	for _, n := range d.Names {
		if n.Init != nil {
			c.fail(n.Init.Start(), "member '%s' cannot have an initializer; remove it", n.Name.Text)
		}
	}
	return c.typeOf(&d.Type)
}

func (c *checker) defineStruct(def *syntax.Type) *tree.Type {
	name := def.Name.Text
	if name == "" {
		name = "Anonymous"
	}
	t := c.newStruct(name, false)
	if len(def.Struct.Members) == 0 {
		c.fail(def.Name.Pos, "struct %s is empty; give it a member", name)
	}
	for _, d := range def.Struct.Members {
		q := c.qualifiers(d.Qualifiers)
		q.allow(c, "a struct's member", qPrecision|qPrecise)
		base := c.memberType(d)
		for _, n := range d.Names {
			f := tree.Field{Name: n.Name.Text, At: n.Name.Pos, Type: c.arrayOf(base, n.Dims, n.Name.Pos), Precise: c.isPrecise(q)}
			if !isSized(f.Type) {
				c.fail(f.At, "member '%s' needs a size; only the last member of a buffer block may leave it out", f.Name)
			}
			c.addField(t, f)
		}
	}
	if def.Name.Text != "" {
		c.declare(def.Name).typ = t
	}
	if hasData(t) {
		c.m.Structs = append(c.m.Structs, t)
	}
	return t
}
