package wgsl

import (
	"github.com/tandem-gpu/tandem/shaders/internal/arith"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// renamed are the functions that WGSL has, under its name for them.
var renamed = map[tree.Function]string{
	tree.FnInverseSqrt: "inverseSqrt", tree.FnRoundEven: "round", tree.FnFaceForward: "faceForward", tree.FnBitfieldReverse: "reverseBits",
	tree.FnBitCount: "countOneBits", tree.FnFindLSB: "firstTrailingBit", tree.FnFindMSB: "firstLeadingBit",
	tree.FnPackHalf2x16: "pack2x16float", tree.FnUnpackHalf2x16: "unpack2x16float",
}

func (w *writer) builtin(e *tree.Builtin) code {
	switch {
	case e.IsImage():
		return w.image(e)
	case e.IsAtomic():
		return w.atomic(e)
	case e.IsSubgroup():
		return w.subgroup(e)
	case e.Fn == tree.FnWorkgroupBarrier, e.Fn == tree.FnStorageBarrier:
		return call(e.Fn.String())
	case e.Fn == tree.FnWorkgroupUniformLoad:
		p := w.place(e.Args[0])
		p.code = code{text: "workgroupUniformLoad(&" + p.inline().text + ")"}
		return w.read(p)
	case e.IsTexture():
		return w.texture(e)
	case len(e.Args) == 0:
		return w.unsupported(e.At, e.Fn.String(), "do without it")
	case e.Fn == tree.FnBitfieldExtract, e.Fn == tree.FnBitfieldInsert:
		return w.bitfield(e)
	}
	args := w.arguments(e, e.Args)
	if allConstant(args) {
		args[0] = w.deferred(args[0], e.Args[0].Type())
	}
	return w.math(e, args)
}

// math writes a function that is one call or operator in WGSL.
func (w *writer) math(e *tree.Builtin, args []code) code {
	t := e.Args[0].Type()
	switch e.Fn {
	case tree.FnRadians, tree.FnDegrees, tree.FnSin, tree.FnCos, tree.FnTan, tree.FnAsin, tree.FnAcos, tree.FnSinh, tree.FnCosh, tree.FnTanh, tree.FnAsinh, tree.FnAcosh, tree.FnAtanh, tree.FnPow,
		tree.FnExp, tree.FnLog, tree.FnExp2, tree.FnLog2, tree.FnSqrt, tree.FnAbs, tree.FnSign, tree.FnFloor, tree.FnTrunc, tree.FnRound, tree.FnCeil, tree.FnFract, tree.FnFma,
		tree.FnLength, tree.FnDistance, tree.FnCross, tree.FnReflect, tree.FnRefract, tree.FnTranspose, tree.FnDeterminant, tree.FnAny, tree.FnAll:
		return call(e.Fn.String(), args...)
	case tree.FnAtan:
		return call([...]string{"atan", "atan2"}[len(args)-1], args...)
	case tree.FnMin, tree.FnMax, tree.FnStep, tree.FnClamp, tree.FnSmoothstep, tree.FnMix, tree.FnLdexp:
		return w.componentwise(e, args)
	case tree.FnDot:
		if t.Class == tree.Scalar {
			return infix(args[0], tree.Mul, args[1])
		}
		return call("dot", args...)
	case tree.FnNormalize:
		if t.Class == tree.Scalar {
			return call("sign", args...)
		}
		return call("normalize", args...)
	case tree.FnFloatBitsToInt, tree.FnFloatBitsToUint, tree.FnIntBitsToFloat, tree.FnUintBitsToFloat:
		return call("bitcast<"+w.typeName(e.T)+">", args...)
	case tree.FnPackFloat2x16: // naga, which Firefox uses too, has no bitcast between widths
		return call("pack2x16float", w.as(tree.Float, args[0], t))
	case tree.FnUnpackFloat2x16:
		return call(w.typeName(e.T), call("unpack2x16float", args...))
	case tree.FnBitCount, tree.FnFindLSB, tree.FnFindMSB:
		return w.as(e.T.Kind, call(renamed[e.Fn], args...), t)
	case tree.FnNot:
		return code{text: "!" + args[0].within(primary), level: unary}
	case tree.FnMatrixCompMult:
		return w.byColumns(argument{"a", t, args[0]}, tree.Mul, argument{"b", t, args[1]})
	}
	switch name := renamed[e.Fn]; {
	case e.Fn.Comparison() != "":
		return relation(args[0], e.Fn.Comparison(), args[1], t)
	case e.Fn.Has(tree.Unorm | tree.Snorm):
		return call(normalizer(e), args...)
	case name != "":
		return call(name, args...)
	}
	return w.unsupported(e.At, e.Fn.String(), "do without it")
}

// normalizer returns WGSL's name for packUnorm4x8 or one of its kin.
func normalizer(e *tree.Builtin) string {
	verb, shape, encoding := "pack", "2x16", "unorm"
	if e.Fn.Class() == tree.ClassUnpack {
		verb = "unpack"
	}
	if max(e.T.Rows, e.Args[0].Type().Rows) == 4 {
		shape = "4x8"
	}
	if e.Fn.Has(tree.Snorm) {
		encoding = "snorm"
	}
	return verb + shape + encoding
}

// componentwise writes a function that GLSL lets mix scalars with vectors, or
// whose constant arguments WGSL is strict about.
func (w *writer) componentwise(e *tree.Builtin, args []code) code {
	name, suspect := e.Fn.String(), -1
	switch {
	case e.Fn == tree.FnMix && e.Args[2].Type().Kind == tree.Bool:
		name = "select"
	case e.Fn == tree.FnClamp && !arith.Ascending(e.Args[1], e.Args[2]) && args[2].constant:
		suspect = 1
	case e.Fn == tree.FnSmoothstep && !arith.Ascending(e.Args[0], e.Args[1]) && args[1].constant:
		suspect = 0
	case e.Fn == tree.FnLdexp:
		suspect = 1
	}
	for i, arg := range e.Args {
		if i == suspect {
			args[i] = w.deferred(args[i], arg.Type())
		}
		if e.Fn != tree.FnMix {
			args[i] = w.widen(args[i], arg.Type(), e.T.Rows)
		}
	}
	return call(name, args...)
}

func (w *writer) bitfield(e *tree.Builtin) code {
	n := len(e.Args) - 2
	args := w.arguments(e, e.Args[:n])
	offset, count := w.unsigned(e.Args[n]), w.unsigned(e.Args[n+1])
	if offset.constant && count.constant {
		fits := pass.IsConst(e.Args[n]) && pass.IsConst(e.Args[n+1]) &&
			e.Args[n].(*tree.Const).Bits[0]+e.Args[n+1].(*tree.Const).Bits[0] <= 32
		if !fits || allConstant(args) {
			count = w.deferred(count, uintType)
		}
	}
	return call([...]string{"extractBits", "insertBits"}[n-1], append(args, offset, count)...)
}
