package tree

import "strings"

// The built-in functions that code refers to one by one. The others are known by
// their class, action and traits: see FindFunction.
const (
	NoFunction Function = iota

	// Angles and exponentials.
	FnRadians
	FnDegrees
	FnSin
	FnCos
	FnTan
	FnAsin
	FnAcos
	FnAtan
	FnSinh
	FnCosh
	FnTanh
	FnAsinh
	FnAcosh
	FnAtanh
	FnPow
	FnExp
	FnLog
	FnExp2
	FnLog2
	FnSqrt
	FnInverseSqrt

	// Common functions.
	FnAbs
	FnSign
	FnFloor
	FnTrunc
	FnRound
	FnRoundEven
	FnCeil
	FnFract
	FnMod
	FnMin
	FnMax
	FnClamp
	FnMix
	FnStep
	FnSmoothstep
	FnIsNaN
	FnIsInf
	FnFma
	FnLdexp
	FnModf
	FnFrexp

	// Geometry and matrices.
	FnLength
	FnDistance
	FnDot
	FnCross
	FnNormalize
	FnFaceForward
	FnReflect
	FnRefract
	FnMatrixCompMult
	FnOuterProduct
	FnTranspose
	FnDeterminant
	FnInverse

	// Comparisons.
	FnLessThan
	FnLessThanEqual
	FnGreaterThan
	FnGreaterThanEqual
	FnEqual
	FnNotEqual
	FnAny
	FnAll
	FnNot

	// Integers.
	FnUaddCarry
	FnUsubBorrow
	FnUmulExtended
	FnImulExtended
	FnBitfieldExtract
	FnBitfieldInsert
	FnBitfieldReverse
	FnBitCount
	FnFindLSB
	FnFindMSB

	// Bits.
	FnFloatBitsToInt
	FnFloatBitsToUint
	FnIntBitsToFloat
	FnUintBitsToFloat
	FnPackHalf2x16
	FnUnpackHalf2x16
	FnPackFloat2x16
	FnPackDouble2x32
	FnPackUint2x32
	FnUnpackFloat2x16
	FnUnpackDouble2x32
	FnUnpackUint2x32

	// Images and textures.
	FnImageSize
	FnImageSamples
	FnImageLoad
	FnImageStore
	FnTextureSize
	FnTextureQueryLevels
	FnTextureSamples

	// Synchronization.
	FnAtomicAdd
	FnBarrier
	FnControlBarrier
	FnMemoryBarrier
	FnMemoryBarrierAtomicCounter
	FnMemoryBarrierBuffer
	FnMemoryBarrierShared
	FnMemoryBarrierImage
	FnGroupMemoryBarrier

	// Subgroups.
	FnSubgroupBarrier
	FnSubgroupElect
	FnSubgroupAll
	FnSubgroupAny
	FnSubgroupAllEqual
	FnSubgroupBallot
	FnSubgroupInverseBallot
	FnSubgroupBallotBitExtract
	FnSubgroupBallotBitCount
	FnSubgroupBallotInclusiveBitCount
	FnSubgroupBallotExclusiveBitCount
	FnSubgroupBallotFindLSB
	FnSubgroupBallotFindMSB
	FnSubgroupBroadcast
	FnSubgroupBroadcastFirst
	FnSubgroupShuffle
	FnSubgroupShuffleXor
	FnSubgroupShuffleUp
	FnSubgroupShuffleDown
	FnSubgroupQuadBroadcast
	FnSubgroupQuadSwapHorizontal
	FnSubgroupQuadSwapVertical
	FnSubgroupQuadSwapDiagonal

	// Cooperative matrices. A load takes the first element, which it uses in place, the stride and the
	// layout, and gives the matrix. A store takes that last. A product's last argument says whether it saturates.
	// A pass may give a conversion a second argument, by which its result is multiplied.
	FnCoopMatLoad
	FnCoopMatStore
	FnCoopMatMulAdd
	FnCoopMatConvert

	// These do nothing unless debugging is on.
	FnPrintf
	FnAssert

	// The checker writes these in terms of others, so no checked tree has them.
	FnMin3
	FnMax3
	FnMid3
	FnNonuniform
	FnExpect
	FnAssume
	FnSubgroupRotate
	FnSubgroupClusteredRotate
	FnIntegerDot
	FnIntegerDotAccSat
	FnPackedDot
	FnPackedDotAccSat

	// WGSL's own, which only passes call.
	FnWorkgroupBarrier
	FnStorageBarrier
	FnWorkgroupUniformLoad
)

// functions defines each built-in function.
var functions = append([]definition{
	FnRadians: {name: "radians"}, FnDegrees: {name: "degrees"}, FnSin: {name: "sin"}, FnCos: {name: "cos"}, FnTan: {name: "tan"},
	FnAsin: {name: "asin"}, FnAcos: {name: "acos"}, FnAtan: {name: "atan"}, FnSinh: {name: "sinh"}, FnCosh: {name: "cosh"},
	FnTanh: {name: "tanh"}, FnAsinh: {name: "asinh"}, FnAcosh: {name: "acosh"}, FnAtanh: {name: "atanh"}, FnPow: {name: "pow"},
	FnExp: {name: "exp"}, FnLog: {name: "log"}, FnExp2: {name: "exp2"}, FnLog2: {name: "log2"}, FnSqrt: {name: "sqrt"},
	FnInverseSqrt: {name: "inversesqrt"},

	FnAbs: {name: "abs"}, FnSign: {name: "sign"}, FnFloor: {name: "floor"}, FnTrunc: {name: "trunc"}, FnRound: {name: "round"},
	FnRoundEven: {name: "roundEven"}, FnCeil: {name: "ceil"}, FnFract: {name: "fract"}, FnMod: {name: "mod"}, FnMin: {name: "min"},
	FnMax: {name: "max"}, FnClamp: {name: "clamp"}, FnMix: {name: "mix"}, FnStep: {name: "step"}, FnSmoothstep: {name: "smoothstep"},
	FnIsNaN: {name: "isnan"}, FnIsInf: {name: "isinf"}, FnFma: {name: "fma"}, FnLdexp: {name: "ldexp"}, FnModf: {name: "modf", outputs: 1},
	FnFrexp: {name: "frexp", outputs: 1},

	FnLength: {name: "length"}, FnDistance: {name: "distance"}, FnDot: {name: "dot"}, FnCross: {name: "cross"},
	FnNormalize: {name: "normalize"}, FnFaceForward: {name: "faceforward"}, FnReflect: {name: "reflect"}, FnRefract: {name: "refract"},
	FnMatrixCompMult: {name: "matrixCompMult"}, FnOuterProduct: {name: "outerProduct"}, FnTranspose: {name: "transpose"},
	FnDeterminant: {name: "determinant"}, FnInverse: {name: "inverse"},

	FnLessThan: {name: "lessThan", op: Lt}, FnLessThanEqual: {name: "lessThanEqual", op: Le}, FnGreaterThan: {name: "greaterThan", op: Gt},
	FnGreaterThanEqual: {name: "greaterThanEqual", op: Ge}, FnEqual: {name: "equal", op: Eq}, FnNotEqual: {name: "notEqual", op: Ne},
	FnAny: {name: "any"}, FnAll: {name: "all"}, FnNot: {name: "not"},

	FnUaddCarry: {name: "uaddCarry", outputs: 2}, FnUsubBorrow: {name: "usubBorrow", outputs: 2},
	FnUmulExtended: {name: "umulExtended", outputs: 2}, FnImulExtended: {name: "imulExtended", outputs: 2},
	FnBitfieldExtract: {name: "bitfieldExtract"}, FnBitfieldInsert: {name: "bitfieldInsert"}, FnBitfieldReverse: {name: "bitfieldReverse"},
	FnBitCount: {name: "bitCount"}, FnFindLSB: {name: "findLSB"}, FnFindMSB: {name: "findMSB"},

	FnFloatBitsToInt: {name: "floatBitsToInt", class: ClassBitCast}, FnFloatBitsToUint: {name: "floatBitsToUint", class: ClassBitCast},
	FnIntBitsToFloat: {name: "intBitsToFloat", class: ClassBitCast}, FnUintBitsToFloat: {name: "uintBitsToFloat", class: ClassBitCast},
	FnPackHalf2x16:   {name: "packHalf2x16", class: ClassPack, traits: Halves},
	FnUnpackHalf2x16: {name: "unpackHalf2x16", class: ClassUnpack, traits: Halves}, FnPackFloat2x16: {name: "packFloat2x16", class: ClassPack},
	FnPackDouble2x32: {name: "packDouble2x32", class: ClassPack}, FnPackUint2x32: {name: "packUint2x32", class: ClassPack},
	FnUnpackFloat2x16: {name: "unpackFloat2x16", class: ClassUnpack}, FnUnpackDouble2x32: {name: "unpackDouble2x32", class: ClassUnpack},
	FnUnpackUint2x32: {name: "unpackUint2x32", class: ClassUnpack},

	FnImageSize: {name: "imageSize", class: ClassImageQuery}, FnImageSamples: {name: "imageSamples", class: ClassImageQuery},
	FnImageLoad:  {name: "imageLoad", class: ClassImage, action: ActLoad},
	FnImageStore: {name: "imageStore", class: ClassImage, action: ActStore}, FnTextureSize: {name: "textureSize", class: ClassTextureQuery},
	FnTextureQueryLevels: {name: "textureQueryLevels", class: ClassTextureQuery},
	FnTextureSamples:     {name: "textureSamples", class: ClassTextureQuery},

	FnAtomicAdd: {name: "atomicAdd", class: ClassAtomic, action: ActAdd}, FnBarrier: {name: "barrier", class: ClassBarrier},
	FnControlBarrier: {name: "controlBarrier", class: ClassBarrier}, FnMemoryBarrier: {name: "memoryBarrier", class: ClassFence},
	FnMemoryBarrierAtomicCounter: {name: "memoryBarrierAtomicCounter", class: ClassFence},
	FnMemoryBarrierBuffer:        {name: "memoryBarrierBuffer", class: ClassFence},
	FnMemoryBarrierShared:        {name: "memoryBarrierShared", class: ClassFence},
	FnMemoryBarrierImage:         {name: "memoryBarrierImage", class: ClassFence},
	FnGroupMemoryBarrier:         {name: "groupMemoryBarrier", class: ClassFence},

	FnSubgroupBarrier: {name: "subgroupBarrier", class: ClassSubgroupBarrier}, FnSubgroupElect: {name: "subgroupElect", class: ClassVote},
	FnSubgroupAll: {name: "subgroupAll", class: ClassVote}, FnSubgroupAny: {name: "subgroupAny", class: ClassVote},
	FnSubgroupAllEqual: {name: "subgroupAllEqual", class: ClassVote}, FnSubgroupBallot: {name: "subgroupBallot", class: ClassBallot},
	FnSubgroupInverseBallot:           {name: "subgroupInverseBallot", class: ClassBallot},
	FnSubgroupBallotBitExtract:        {name: "subgroupBallotBitExtract", class: ClassBallot},
	FnSubgroupBallotBitCount:          {name: "subgroupBallotBitCount", class: ClassBallot},
	FnSubgroupBallotInclusiveBitCount: {name: "subgroupBallotInclusiveBitCount", class: ClassBallot},
	FnSubgroupBallotExclusiveBitCount: {name: "subgroupBallotExclusiveBitCount", class: ClassBallot},
	FnSubgroupBallotFindLSB:           {name: "subgroupBallotFindLSB", class: ClassBallot},
	FnSubgroupBallotFindMSB:           {name: "subgroupBallotFindMSB", class: ClassBallot},
	FnSubgroupBroadcast:               {name: "subgroupBroadcast", class: ClassShuffle},
	FnSubgroupBroadcastFirst:          {name: "subgroupBroadcastFirst", class: ClassShuffle},
	FnSubgroupShuffle:                 {name: "subgroupShuffle", class: ClassShuffle}, FnSubgroupShuffleXor: {name: "subgroupShuffleXor", class: ClassShuffle},
	FnSubgroupShuffleUp:          {name: "subgroupShuffleUp", class: ClassShuffle},
	FnSubgroupShuffleDown:        {name: "subgroupShuffleDown", class: ClassShuffle},
	FnSubgroupQuadBroadcast:      {name: "subgroupQuadBroadcast", class: ClassQuad},
	FnSubgroupQuadSwapHorizontal: {name: "subgroupQuadSwapHorizontal", class: ClassQuad},
	FnSubgroupQuadSwapVertical:   {name: "subgroupQuadSwapVertical", class: ClassQuad},
	FnSubgroupQuadSwapDiagonal:   {name: "subgroupQuadSwapDiagonal", class: ClassQuad},

	FnCoopMatLoad:   {name: "coopMatLoad", class: ClassCooperative, action: ActLoad},
	FnCoopMatStore:  {name: "coopMatStore", class: ClassCooperative, action: ActStore},
	FnCoopMatMulAdd: {name: "coopMatMulAdd", class: ClassCooperative}, FnCoopMatConvert: {name: "coopmat", class: ClassCooperative},

	FnPrintf: {name: "debugPrintfEXT", class: ClassDebug}, FnAssert: {name: "assert", class: ClassDebug},

	FnMin3: {name: "min3"}, FnMax3: {name: "max3"}, FnMid3: {name: "mid3"}, FnNonuniform: {name: "nonuniformEXT"},
	FnExpect: {name: "expectEXT"}, FnAssume: {name: "assumeEXT"}, FnSubgroupRotate: {name: "subgroupRotate", class: ClassShuffle},
	FnSubgroupClusteredRotate: {name: "subgroupClusteredRotate", class: ClassShuffle, traits: Clustered},
	FnIntegerDot:              {name: "dotEXT"}, FnIntegerDotAccSat: {name: "dotAccSatEXT"},
	FnPackedDot: {name: "dotPacked4x8EXT"}, FnPackedDotAccSat: {name: "dotPacked4x8AccSatEXT"},

	FnWorkgroupBarrier: {name: "workgroupBarrier", class: ClassTarget}, FnStorageBarrier: {name: "storageBarrier", class: ClassTarget},
	FnWorkgroupUniformLoad: {name: "workgroupUniformLoad", class: ClassTarget},
}, families()...)

// families defines the functions that have no constant.
func families() (list []definition) {
	add := func(class FnClass, traits Traits, names string) {
		for name := range strings.FieldsSeq(names) {
			list = append(list, definition{name: name, class: class, traits: traits})
		}
	}
	acting := func(prefix string, class FnClass, traits Traits, first, last Action) {
		for a := first; a <= last; a++ {
			list = append(list, definition{name: prefix + a.String(), class: class, action: a, traits: traits})
		}
	}
	add(ClassNoise, 0, "noise1 noise2 noise3 noise4")
	add(ClassBitCast, 0, `doubleBitsToInt64 doubleBitsToUint64 int64BitsToDouble uint64BitsToDouble
		float16BitsToInt16 float16BitsToUint16 int16BitsToFloat16 uint16BitsToFloat16`)
	for i, verb := range []string{"pack", "unpack"} {
		for traits, forms := range [...]string{0: "Int2x32 Int2x16 Uint2x16 Int4x16 Uint4x16 8 16 32 64", Unorm: "Unorm2x16 Unorm4x8", Snorm: "Snorm2x16 Snorm4x8"} {
			for form := range strings.FieldsSeq(forms) {
				add(ClassPack+FnClass(i), Traits(traits), verb+form)
			}
		}
	}

	for i, suffix := range []string{"", "Offset"} {
		offset := Offset * Traits(i)
		add(ClassFetch, offset, "texelFetch"+suffix)
		add(ClassGather, offset, "textureGather"+suffix)
		for j, stem := range []string{"texture", "textureProj"} {
			traits := offset | Proj*Traits(j)
			add(ClassSample, traits, stem+suffix)
			add(ClassSample, traits|Lod, stem+"Lod"+suffix)
			add(ClassSample, traits|Grad, stem+"Grad"+suffix)
		}
	}
	add(ClassGather, FourOffsets, "textureGatherOffsets")

	acting("atomic", ClassAtomic, 0, ActMin, ActStore)
	acting("imageAtomic", ClassImageAtomic, 0, ActAdd, ActStore)
	acting("atomicCounter", ClassCounter, 0, ActAdd, ActCompSwap)
	acting("atomicCounter", ClassCounter, 0, ActSubtract, ActDecrement)
	list = append(list, definition{name: "atomicCounter", class: ClassCounter, action: ActLoad})

	acting("subgroup", ClassScan, 0, ActMul, ActXor)
	acting("subgroupInclusive", ClassScan, Inclusive, ActMul, ActXor)
	acting("subgroupExclusive", ClassScan, Exclusive, ActMul, ActXor)
	acting("subgroupClustered", ClassScan, Clustered, ActMul, ActXor)
	add(ClassSubgroupBarrier, 0, "subgroupMemoryBarrier subgroupMemoryBarrierBuffer subgroupMemoryBarrierShared subgroupMemoryBarrierImage")
	add(ClassBallot, LowBits, "ballotARB ballotThreadNV")
	return list
}
