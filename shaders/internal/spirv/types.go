package spirv

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

var (
	boolType  = tree.ScalarOf(tree.Bool)
	intType   = tree.ScalarOf(tree.Int)
	uintType  = tree.ScalarOf(tree.Uint)
	floatType = tree.ScalarOf(tree.Float)
)

// kinds is a set of kinds.
type kinds uint16

func (s kinds) has(k tree.Kind) bool   { return s&(1<<k) != 0 }
func (s kinds) with(k tree.Kind) kinds { return s | 1<<k }

// unsignedLike returns the unsigned kind of k's size.
func unsignedLike(k tree.Kind) tree.Kind {
	return [...]tree.Kind{1: tree.Uint8, 2: tree.Uint16, 4: tree.Uint, 8: tree.Uint64}[k.Size()]
}

// value is the result of an instruction.
type value struct {
	id    id
	t     *tree.Type
	fixed bool // it is a constant
}

func ids(values []value) []id {
	list := make([]id, len(values))
	for i, v := range values {
		list[i] = v.id
	}
	return list
}

// count returns how many fields or items a t has.
func count(t *tree.Type) int { return len(t.Fields) + t.Items() }

// partOf returns the type of field or item i of a t.
func partOf(t *tree.Type, i int) *tree.Type {
	if t.Class == tree.Struct {
		return t.Fields[i].Type
	}
	return t.Item()
}

// typeOf returns the type of values. Memory that has a layout takes another: see storedType.
func (w *writer) typeOf(t *tree.Type) id {
	if known := w.types[t]; known != 0 {
		return known
	}
	var made id
	switch t.Class {
	case tree.Void:
		made = w.declareType(opTypeVoid)
	case tree.Scalar:
		made = w.scalarType(t.Kind)
	case tree.AtomicCounter:
		made = w.scalarType(tree.Uint)
	case tree.Vector:
		made = w.declareType(opTypeVector, w.typeOf(t.Item()), uint32(t.Rows))
	case tree.Matrix:
		made = w.declareType(opTypeMatrix, w.typeOf(t.Item()), uint32(t.Cols))
	case tree.Array:
		made = w.arrayType(w.typeOf(t.Elem), t.Len, 0)
	case tree.Cooperative:
		made = w.cooperativeType(t)
	case tree.Struct:
		made = w.structType(t, func(i int) id { return w.typeOf(t.Fields[i].Type) })
	default:
		panic("a value of type " + t.String())
	}
	w.types[t] = made
	return made
}

func (w *writer) scalarType(k tree.Kind) id {
	switch k.Feature() {
	case tree.FeatureDouble:
		w.needCapability(vulkan.ShaderFloat64, capFloat64)
	case tree.FeatureHalf:
		w.needCapability(vulkan.ShaderFloat16, capFloat16)
	case tree.FeatureInt64:
		w.needCapability(vulkan.ShaderInt64, capInt64)
	case tree.FeatureInt16:
		w.needCapability(vulkan.ShaderInt16, capInt16)
	case tree.FeatureInt8:
		w.needCapability(vulkan.ShaderInt8, capInt8)
	}
	switch width := uint32(8 * k.Size()); {
	case k == tree.Bool:
		return w.declareType(opTypeBool)
	case k.IsFloat():
		w.floats = w.floats.with(k)
		return w.declareType(opTypeFloat, width)
	default:
		return w.declareType(opTypeInt, width, flag(k.IsSigned()))
	}
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// arrayType returns the array of n items, or with 0 that of run-time length. With no stride it has no layout.
func (w *writer) arrayType(item id, n, stride int) id {
	t, first := w.intern(opTypeArray, item, uint32(n), uint32(stride))
	if !first {
		return t
	}
	if n == 0 {
		w.put(&w.globals, opTypeRuntimeArray, t, item)
	} else {
		length := w.uint(n)
		w.put(&w.globals, opTypeArray, t, item, length)
	}
	if stride != 0 {
		w.decorate(t, decorArrayStride, uint32(stride))
	}
	return t
}

// structType returns a new struct with the names of t.
func (w *writer) structType(t *tree.Type, member func(int) id) id {
	operands := []uint32{w.newID()}
	w.name(operands[0], t.Name)
	for i, f := range t.Fields {
		operands = append(operands, member(i))
		w.nameMember(operands[0], i, f.Name)
	}
	w.put(&w.globals, opTypeStruct, operands...)
	return operands[0]
}

func (w *writer) uint(n int) id { return w.constant(uintType, []uint64{uint64(uint32(n))}).id }

func (w *writer) zero(t *tree.Type) value { return w.constant(t, make([]uint64, t.Components())) }

// filled returns the scalar or vector whose components all have these bits.
func (w *writer) filled(t *tree.Type, bits uint64) value {
	return w.constant(t, slices.Repeat([]uint64{bits}, t.Rows))
}

// number is filled for a number that is not negative.
func (w *writer) number(t *tree.Type, n int) value {
	if t.Kind.IsFloat() {
		return w.filled(t, eval.FromFloat(t.Kind, float64(n)))
	}
	return w.filled(t, uint64(n))
}

// constant returns the t whose scalars are as in tree.Const.Bits.
func (w *writer) constant(t *tree.Type, bits []uint64) value {
	op, operands := opConstant, []uint32(nil)
	switch {
	case t.Class == tree.Scalar && t.Kind == tree.Bool:
		if op = opConstantFalse; bits[0] != 0 {
			op = opConstantTrue
		}
	case t.Class == tree.Scalar:
		operands = scalarWords(t.Kind, bits[0])
	case t.Class == tree.Cooperative:
		op, operands = opConstantComposite, []uint32{w.constant(t.Elem, bits).id}
	case t.Class != tree.Vector && slices.Max(bits) == 0 && !t.HoldsCooperative():
		op = opConstantNull
	default:
		op = opConstantComposite
		for i := range count(t) {
			part := partOf(t, i)
			n := part.Components()
			operands, bits = append(operands, w.constant(part, bits[:n]).id), bits[n:]
		}
	}
	return value{w.declareConstant(op, w.typeOf(t), operands...), t, true}
}

// scalarWords returns a literal number. A short one that is signed fills its word with its sign (section 2.2.1).
func scalarWords(k tree.Kind, bits uint64) []uint32 {
	switch {
	case k.Size() == 8:
		return []uint32{uint32(bits), uint32(bits >> 32)}
	case k.IsSigned():
		return []uint32{uint32(eval.ToInt(k, bits))}
	}
	return []uint32{uint32(bits)}
}
