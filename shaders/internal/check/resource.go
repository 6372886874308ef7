package check

import (
	"cmp"
	"sort"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// resources is what the checker remembers of blocks and uniforms.
type resources struct {
	defaultLayouts map[qualifierSet]blockLayout // by storage qualifier
	blockNames     map[blockName]diag.Pos
	resourceCount  int

	loose, push, sharedBlock *tree.Var
	counters                 map[int]*tree.Var // by binding
	counterOffsets           map[int]int       // of the next counter, by binding
}

type blockName struct {
	storage qualifierSet
	name    string
}

type blockLayout struct {
	packing  string
	rowMajor bool
}

func newResources() resources {
	return resources{
		defaultLayouts: map[qualifierSet]blockLayout{}, blockNames: map[blockName]diag.Pos{},
		counters: map[int]*tree.Var{}, counterOffsets: map[int]int{},
	}
}

func (l blockLayout) with(q *qualifiers) blockLayout {
	if q.has&qPacking != 0 {
		l.packing = q.packing
	}
	if q.has&qMatrix != 0 {
		l.rowMajor = q.rowMajor
	}
	return l
}

func (l blockLayout) packingIn(space tree.Space) tree.Packing {
	switch {
	case l.packing == "scalar":
		return tree.ScalarPacking
	case l.packing == "std140", l.packing != "std430" && space == tree.Uniform:
		return tree.Std140
	}
	return tree.Std430
}

func (c *checker) addResource(v *tree.Var) {
	c.countResources(elements(v.Type), v.At)
	c.m.Globals = append(c.m.Globals, v)
}

func (c *checker) countResources(n int, pos diag.Pos) {
	if c.resourceCount += n; c.resourceCount > maxResources {
		c.fail(pos, "the shader has more than the limit of %d buffers, images and samplers; make the array smaller", maxResources)
	}
}

// elements counts the innermost elements of an array; anything else is one.
func elements(t *tree.Type) int {
	n := 1
	for ; t.Class == tree.Array; t = t.Elem {
		n *= t.Len
	}
	return n
}

// uniform declares a uniform that is outside any block.
func (c *checker) uniform(d declared) {
	const always = qUniform | qPrecision | qPrecise | qLocation
	switch base := d.Type.Base(); {
	case base.Class == tree.AtomicCounter:
		d.q.allow(c, "an atomic counter", always|qBinding|qOffset)
		c.counter(d)
		return
	case base.Class == tree.Image:
		d.q.allow(c, "an image", always|qBinding|qSet|qFormat|qMemory)
		c.checkFormat(d.q, base)
	case base.IsOpaque():
		d.q.allow(c, "a "+base.String(), always|qBinding|qSet|qMemory)
		d.q.memory = 0 // a texture is only ever read
	case c.isBundle(base):
		d.q.allow(c, "a uniform outside a block", always)
		c.uniformBundle(d)
		return
	default:
		d.q.allow(c, "a uniform outside a block", always)
		c.plainUniform(d)
		return
	}
	d.Space, d.Set, d.Binding, d.Format, d.Memory = tree.Handle, d.q.set, d.q.binding, d.q.format, d.q.memory
	c.declare(d.src.Name).v = d.Var
	c.addResource(d.Var)
}

func (c *checker) checkFormat(q *qualifiers, image *tree.Type) {
	if info, ok := q.format.Info(); ok && info.Kind() != image.Kind {
		fitting := *image
		fitting.Kind = info.Kind()
		c.fail(q.pos(qFormat), "format %s does not fit an %s; declare an %s, or change the format", q.format, image, &fitting)
	}
}

func (c *checker) plainUniform(d declared) {
	f := tree.Field{Name: d.Name, Type: d.Type, At: d.At}
	if d.init != nil {
		var known bool
		if f.Default, known = d.init.(*tree.Const); !known {
			c.fail(d.src.Init.Start(), "the initializer of uniform '%s' is not a constant expression; use literals and constants", d.Name)
		}
	}
	if c.loose == nil {
		c.loose = &tree.Var{Type: c.newStruct("Uniforms", true), At: d.At, Space: tree.Loose, Binding: -1, Packing: tree.Std140}
		c.addResource(c.loose)
	}
	c.addNamedMember(c.loose, f)
}

// addNamedMember adds a field to a block, and puts its name in scope.
func (c *checker) addNamedMember(block *tree.Var, f tree.Field) {
	sym := c.declare(syntax.Ident{Text: f.Name, Pos: f.At})
	c.addField(block.Type, f)
	sym.v, sym.isMember, sym.member = block, true, len(block.Type.Fields)-1
}

// counter places an atomic_uint in the block of its binding (GLSL 4.60, section 4.4.6).
func (c *checker) counter(d declared) {
	const size = 4
	binding := max(d.q.binding, 0)
	offset := c.counterOffsets[binding]
	if d.q.has&qOffset != 0 {
		offset = d.q.offset
	}
	if offset%size != 0 {
		c.fail(d.At, "the offset of counter '%s' is %d; make it a multiple of %d", d.Name, offset, size)
	}
	if c.implicit[d.Type] {
		c.fail(d.At, "the array of counters '%s' needs a size; add one", d.Name)
	}
	block := c.counters[binding]
	if block == nil {
		block = &tree.Var{Type: c.newStruct("Counters", true), At: d.At, Space: tree.Counters, Binding: binding}
		c.counters[binding] = block
		c.addResource(block)
	}
	c.countResources(1, d.At)
	end := offset + size*elements(d.Type)
	for _, f := range block.Type.Fields {
		if offset < f.Offset+size*elements(f.Type) && f.Offset < end {
			c.fail(d.At, "counter '%s' overlaps '%s'; give it another offset or binding", d.Name, f.Name)
		}
	}
	c.counterOffsets[binding] = end
	c.addNamedMember(block, tree.Field{Name: d.Name, Type: d.Type, At: d.At, Offset: offset, HasOffset: true})
}

func (c *checker) block(b *syntax.Interface) {
	if c.try(func() { c.defineBlock(b) }) {
		return
	}
	if b.Instance.Name.Text != "" {
		c.poison(b.Instance.Name)
		return
	}
	for _, d := range b.Body.Members {
		for _, n := range d.Names {
			c.poison(n.Name)
		}
	}
}

func (c *checker) defineBlock(b *syntax.Interface) {
	q := c.qualifiers(b.Qualifiers)
	v := &tree.Var{Name: b.Instance.Name.Text, At: b.Name.Pos, Set: q.set, Binding: q.binding, Memory: q.memory}
	c.placeBlock(v, q, b)
	l := c.defaultLayouts[q.has&qStorage]
	if v.Space == tree.Push {
		l.packing = ""
	}
	l = l.with(q)
	v.Packing, v.Type = l.packingIn(v.Space), c.newStruct(b.Name.Text, true)
	if len(b.Body.Members) == 0 {
		c.fail(b.Name.Pos, "block %s is empty; give it a member", b.Name.Text)
	}
	for i, d := range b.Body.Members {
		c.blockMembers(v, q, l, d, i == len(b.Body.Members)-1)
	}
	c.checkOffsets(v)
	if v.Name != "" {
		v.Type = c.implicitlySized(c.arrayOf(v.Type, b.Instance.Dims, v.At), b.Instance.Name)
		c.declare(b.Instance.Name).v = v
	}
	if v.Space == tree.Push && v.Type.Class == tree.Array {
		c.fail(b.Instance.Name.Pos, "the push-constant block cannot be an array; put an array inside it")
	}
	if v.Space == tree.Shared { // a lone shared block is a shared struct
		c.checkValueSize(v.Type, v.At)
		v.Name = cmp.Or(v.Name, "shared"+b.Name.Text)
		c.m.Structs = append(c.m.Structs, v.Type.Base())
	}
	c.addResource(v)
}

// placeBlock gives v its space, and checks the block's own qualifiers and name.
func (c *checker) placeBlock(v *tree.Var, q *qualifiers, b *syntax.Interface) {
	const laidOut = qPacking | qMatrix | qAlign | qPrecision | qPrecise
	storage := q.has & qStorage
	switch {
	case !c.atTopLevel():
		c.fail(b.Pos, "a block cannot be declared inside a function; move it to the top level")
	case storage == qBuffer:
		q.allow(c, "a buffer block", qBuffer|laidOut|qBinding|qSet|qMemory)
		v.Space = tree.Storage
	case storage == qUniform && q.has&qPush != 0:
		q.allow(c, "a push-constant block", qUniform|laidOut|qPush|qMemory)
		if c.push != nil {
			c.fail(b.Name.Pos, "a shader has one push-constant block, and there is one at %s; merge them", c.place(c.push.At))
		}
		v.Space, v.Memory, c.push = tree.Push, 0, v
	case storage == qUniform:
		q.allow(c, "a uniform block", qUniform|laidOut|qBinding|qSet|qMemory)
		v.Space, v.Memory = tree.Uniform, 0
	case storage == qShared:
		q.allow(c, "a shared block", qShared|laidOut|qMemory)
		if c.sharedBlock != nil {
			c.fail(b.Name.Pos, "shared blocks that overlay each other are not supported; keep one, and convert with the bit-cast functions")
		}
		v.Space, c.sharedBlock = tree.Shared, v
	default:
		c.fail(b.Pos, "a compute shader's blocks are buffer or uniform blocks; write one of those words before '%s'", b.Name.Text)
	}
	c.checkName(b.Name)
	key := blockName{storage, b.Name.Text}
	if old, twice := c.blockNames[key]; twice {
		c.fail(b.Name.Pos, "there is already a block named '%s', at %s; rename one of them", key.name, c.place(old))
	}
	c.blockNames[key] = b.Name.Pos
}

func (c *checker) blockMembers(v *tree.Var, outer *qualifiers, l blockLayout, d *syntax.Decl, last bool) {
	q := c.qualifiers(d.Qualifiers)
	q.allow(c, "a member of this block", outer.has&qStorage|qMatrix|qOffset|qAlign|qPrecision|qPrecise|qMemory)
	base := c.memberType(d)
	if c.measure(base).opaque {
		c.fail(d.Type.Name.Pos, "a block cannot hold a %s; declare it as a uniform outside the block", base)
	}
	for i, n := range d.Names {
		f := tree.Field{
			Name: n.Name.Text, At: n.Name.Pos, Type: c.arrayOf(base, n.Dims, n.Name.Pos), Precise: c.isPrecise(q) || c.isPrecise(outer),
			Offset: q.offset, HasOffset: q.has&qOffset != 0, Align: cmp.Or(q.align, outer.align), RowMajor: l.with(q).rowMajor,
		}
		if v.Space == tree.Storage {
			f.Memory = v.Memory | q.memory
		}
		if v.Space == tree.Storage && last && i == len(d.Names)-1 && f.Type.Class == tree.Array {
			c.checkInnerSizes(f.Type, n.Name)
		} else {
			f.Type = c.implicitlySized(f.Type, n.Name)
		}
		if v.Name == "" {
			c.addNamedMember(v, f)
		} else {
			c.addField(v.Type, f)
		}
	}
}

// checkOffsets holds explicit offsets to GLSL 4.60, section 4.4.5. As in Vulkan, they may come in any order.
func (c *checker) checkOffsets(v *tree.Var) {
	l := layout.Block(v)
	if l.Size > maxBlockBytes {
		c.fail(v.At, "block %s takes %d bytes, past the limit of %d; leave the size of its last array out", l.Name, l.Size, maxBlockBytes)
	}
	order := make([]int, len(l.Members))
	for i, f := range l.Fields {
		if align := l.Members[i].Type.Align; f.HasOffset && f.Offset%align != 0 {
			c.fail(f.At, "the offset of '%s' is %d; make it a multiple of %d, the alignment of %s", f.Name, f.Offset, align, f.Type)
		}
		order[i] = i
	}
	sort.SliceStable(order, func(i, j int) bool { return l.Members[order[i]].Offset < l.Members[order[j]].Offset })
	for i := 1; i < len(order); i++ {
		before, m := l.Members[order[i-1]], l.Members[order[i]]
		if m.Offset < before.Offset+before.Type.Size || !isSized(before.Type.Type) {
			c.fail(l.Fields[max(order[i-1], order[i])].At, "'%s' at offset %d overlaps '%s' at offset %d; move one of them", m.Name, m.Offset, before.Name, before.Offset)
		}
	}
}
