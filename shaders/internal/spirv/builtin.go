package spirv

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (w *writer) builtin(e *tree.Builtin) value {
	switch {
	case isSync(e):
		w.sync(syncOf(e))
		return value{t: e.T}
	case e.IsImage():
		return w.image(e)
	case e.IsAtomic():
		return w.atomic(e)
	case e.IsTexture():
		return w.texture(e)
	case e.Fn.Class() == tree.ClassCooperative:
		return w.cooperative(e)
	case e.IsSubgroup():
		return w.subgroup(e)
	case e.Direction(len(e.Args)-1) == tree.Out:
		return w.withOutputs(e)
	}
	args := w.exprs(e.Args)
	switch e.Fn.Class() {
	case tree.ClassBitCast, tree.ClassPack, tree.ClassUnpack:
		return w.repack(e, args[0])
	}
	return w.math(e.Fn, e.T, args)
}

// extended calls an instruction of GLSL.std.450.
func (w *writer) extended(instruction uint32, t *tree.Type, args ...value) value {
	return w.op(opExtInst, t, append([]uint32{w.std, instruction}, ids(args)...)...)
}

// transcendental are the functions that Vulkan wants only a few bits of for a half, so they are worked out as floats.
var transcendental = map[tree.Function]uint32{
	tree.FnSin: stdSin, tree.FnCos: stdCos, tree.FnTan: stdTan, tree.FnAsin: stdAsin, tree.FnAcos: stdAcos, tree.FnAtan: stdAtan,
	tree.FnSinh: stdSinh, tree.FnCosh: stdCosh, tree.FnTanh: stdTanh, tree.FnAsinh: stdAsinh, tree.FnAcosh: stdAcosh, tree.FnAtanh: stdAtanh,
	tree.FnPow: stdPow, tree.FnExp: stdExp, tree.FnLog: stdLog, tree.FnExp2: stdExp2, tree.FnLog2: stdLog2,
	tree.FnSqrt: stdSqrt, tree.FnInverseSqrt: stdInverseSqrt,
}

// plain are those that GLSL.std.450 has just as GLSL does.
var plain = map[tree.Function]uint32{
	tree.FnRadians: stdRadians, tree.FnDegrees: stdDegrees, tree.FnFloor: stdFloor, tree.FnTrunc: stdTrunc, tree.FnCeil: stdCeil,
	tree.FnRound: stdRoundEven, tree.FnRoundEven: stdRoundEven, tree.FnFract: stdFract, tree.FnLdexp: stdLdexp,
	tree.FnLength: stdLength, tree.FnDistance: stdDistance, tree.FnCross: stdCross, tree.FnNormalize: stdNormalize,
	tree.FnFaceForward: stdFaceForward, tree.FnReflect: stdReflect, tree.FnRefract: stdRefract,
	tree.FnDeterminant: stdDeterminant, tree.FnInverse: stdMatrixInverse,
}

// kinded are those with a form for each kind, and whose arguments may be scalars beside vectors.
// The forms for floats pass over a NaN, which FMin and its kin need not.
var kinded = map[tree.Function]byKind{
	tree.FnAbs: {stdFAbs, stdSAbs}, tree.FnSign: {0, stdSSign}, tree.FnMix: {stdFMix},
	tree.FnMin: {stdNMin, stdSMin, stdUMin}, tree.FnMax: {stdNMax, stdSMax, stdUMax}, tree.FnClamp: {stdNClamp, stdSClamp, stdUClamp},
}

// core are those that are instructions of SPIR-V itself.
var core = map[tree.Function]byKind{
	tree.FnIsNaN: {opIsNan}, tree.FnIsInf: {opIsInf}, tree.FnDot: {opDot}, tree.FnOuterProduct: {opOuterProduct}, tree.FnTranspose: {opTranspose},
	tree.FnAny: {3: opAny}, tree.FnAll: {3: opAll}, tree.FnNot: {3: opLogicalNot},
	tree.FnBitfieldExtract: {0, opBitFieldSExtract, opBitFieldUExtract}, tree.FnBitfieldInsert: {0, opBitFieldInsert, opBitFieldInsert},
	tree.FnBitfieldReverse: {0, opBitReverse, opBitReverse},
}

// math calls a pure function that gives a t.
func (w *writer) math(fn tree.Function, t *tree.Type, args []value) value {
	x, k := args[0], args[0].t.Kind
	scalar := x.t.Class == tree.Scalar
	switch {
	case fn.Comparison() != "":
		return w.lanewise(fn.Comparison(), x, args[1])
	case fn == tree.FnMatrixCompMult, fn == tree.FnDot && scalar:
		return w.lanewise(tree.Mul, x, args[1])
	case fn == tree.FnMod:
		return w.lanewise(tree.Rem, x, args[1])
	case fn == tree.FnMix && args[2].t.Kind == tree.Bool:
		return w.choose(args[2], args[1], x)
	case fn == tree.FnFma:
		return w.rounded(opExtInst, t, w.std, stdFma, x.id, args[1].id, args[2].id)
	case fn == tree.FnSign && k.IsFloat(), fn == tree.FnNormalize && scalar: // FSign gives anything for a NaN
		side := func(op tree.Op) value { return w.convert(tree.Int, w.lanewise(op, x, w.zero(t))) }
		return w.convert(k, w.lanewise(tree.Sub, side(tree.Gt), side(tree.Lt))) // as integers, which have no minus zero
	case fn == tree.FnStep:
		return w.step(x, args[1])
	case fn == tree.FnSmoothstep: // SmoothStep gives anything if the edges descend
		ratio := w.lanewise(tree.Div, w.lanewise(tree.Sub, args[2], x), w.lanewise(tree.Sub, args[1], x))
		u := w.extended(stdNClamp, t, ratio, w.zero(t), w.number(t, 1))
		return w.lanewise(tree.Mul, w.lanewise(tree.Mul, u, u), w.lanewise(tree.Sub, w.number(t, 3), w.lanewise(tree.Mul, w.number(t, 2), u)))
	case fn == tree.FnBitCount, fn == tree.FnFindLSB, fn == tree.FnFindMSB:
		return w.countBits(fn, t, x)
	case transcendental[fn] != 0 && k == tree.Half:
		for i := range args {
			args[i] = w.convert(tree.Float, args[i])
		}
		return w.convert(k, w.math(fn, t.WithKind(tree.Float), args))
	case fn == tree.FnAtan && len(args) == 2:
		return w.extended(stdAtan2, t, args...)
	case transcendental[fn]|plain[fn] != 0:
		return w.extended(transcendental[fn]|plain[fn], t, args...)
	case kinded[fn].of(k) != 0:
		for i := range args {
			args[i] = w.splat(args[i], t.Rows)
		}
		return w.extended(uint32(kinded[fn].of(k)), t, args...)
	case core[fn].of(k) != 0:
		return w.op(core[fn].of(k), t, ids(args)...)
	}
	panic("no instruction for " + fn.String())
}

func (w *writer) step(edge, x value) value {
	return w.choose(w.lanewise(tree.Lt, x, edge), w.zero(x.t), w.number(x.t, 1))
}

// countBits writes bitCount, findLSB and findMSB, which Vulkan has only for 32 bits.
func (w *writer) countBits(fn tree.Function, t *tree.Type, x value) value {
	switch k := x.t.Kind; {
	case k.Size() == 8:
		return w.compose(t, func(i int) value { return w.convert(t.Kind, w.countBits64(fn, w.extract(x, i))) })
	case fn == tree.FnBitCount:
		return w.op(opBitCount, t, x.id)
	case fn == tree.FnFindLSB:
		return w.extended(stdFindILsb, t, x)
	case k.IsSigned():
		return w.extended(stdFindSMsb, t, x)
	}
	return w.extended(stdFindUMsb, t, x)
}

func (w *writer) countBits64(fn tree.Function, x value) value {
	if fn == tree.FnFindMSB && x.t.Kind.IsSigned() { // a negative number's highest zero
		x = w.lanewise(tree.BitXor, x, w.lanewise(tree.Shr, x, w.number(intType, 63)))
	}
	both := w.countBits(fn, tree.VectorOf(tree.Int, 2), w.bitcast(tree.VectorOf(tree.Uint, 2), x))
	low, high := w.extract(both, 0), w.extract(both, 1)
	if fn == tree.FnBitCount {
		return w.lanewise(tree.Add, low, high)
	}
	// Setting bit 5 adds 32 to a position and leaves -1, for no bit, as it is.
	if high = w.lanewise(tree.BitOr, high, w.number(intType, 32)); fn == tree.FnFindMSB {
		return w.extended(stdSMax, intType, low, high)
	}
	return w.extended(stdUMin, intType, low, high)
}

// repack writes the functions that read bits as another type, or that pack floats into fewer.
func (w *writer) repack(e *tree.Builtin, x value) value {
	var forms [2][2]uint32 // to pack and to unpack; for two components and for four
	unpacks := e.Fn.Class() == tree.ClassUnpack
	switch {
	case e.Fn.Has(tree.Halves):
		forms = [2][2]uint32{{stdPackHalf2x16}, {stdUnpackHalf2x16}}
	case e.Fn.Has(tree.Snorm):
		forms = [2][2]uint32{{stdPackSnorm2x16, stdPackSnorm4x8}, {stdUnpackSnorm2x16, stdUnpackSnorm4x8}}
	case e.Fn.Has(tree.Unorm):
		if forms = [2][2]uint32{{stdPackUnorm2x16, stdPackUnorm4x8}, {stdUnpackUnorm2x16, stdUnpackUnorm4x8}}; !unpacks {
			x = w.extended(stdNMax, x.t, x, w.zero(x.t)) // for a NaN
		}
	default:
		return w.bitcast(e.T, x)
	}
	return w.extended(forms[flag(unpacks)][max(x.t.Rows, e.T.Rows)/4], e.T, x)
}

// withOutputs writes the functions that give two values, which SPIR-V returns as a struct.
func (w *writer) withOutputs(e *tree.Builtin) value {
	first, last := w.expr(e.Args[0]), e.Args[len(e.Args)-1]
	op, operands := opExtInst, []uint32{w.std, stdModfStruct, first.id}
	switch e.Fn {
	case tree.FnModf:
	case tree.FnFrexp:
		operands[1] = stdFrexpStruct
	default:
		op = map[tree.Function]opcode{
			tree.FnUaddCarry: opIAddCarry, tree.FnUsubBorrow: opISubBorrow, tree.FnUmulExtended: opUMulExtended, tree.FnImulExtended: opSMulExtended,
		}[e.Fn]
		operands = []uint32{first.id, w.expr(e.Args[1]).id}
	}
	pair := w.result(op, w.declareType(opTypeStruct, w.typeOf(first.t), w.typeOf(last.Type())), operands...)
	result, other := w.op(opCompositeExtract, first.t, pair, 0), w.op(opCompositeExtract, last.Type(), pair, 1)
	if e.T.Class == tree.Void { // a product's high word, then its low one
		w.store(w.place(e.Args[2]), other)
		other = result
	}
	w.store(w.place(last), other)
	return result
}
