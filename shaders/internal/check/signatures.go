package check

// signatureTable lists the built-in functions. Each line is
//
//	names | kinds | result parameters...
//
// and stands for one overload for each kind and size. A name may be followed by
// "=" and the name that the tree knows it by. A line with names alone is for
// functions whose overloads depend on their arguments; see builtinFunction.overloads.
//
// The kinds are letters: see kindLetters. A type is a GLSL name, or S for a scalar
// of the kind, T for a scalar or vector, V for a vector, Q for a square matrix, M for
// any matrix, N for its transpose, and C and R for its column and row; a kind's letter
// after one of these replaces the kind. The arguments' directions are in tree.Function.
const signatureTable = `
radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log exp2 log2 | fh | T T
atan pow | fh | T T T
sqrt inversesqrt floor trunc round roundEven ceil fract normalize | fdh | T T
abs sign | fidhlsc | T T
mod | fdh | T T T
mod | fdh | T T S
modf | fdh | T T T
min max | fiudhlLsScC | T T T
min max | fiudhlLsScC | V V S
clamp min3 max3 mid3 | fiudhlLsScC | T T T T
clamp | fiudhlLsScC | V V S S
mix smoothstep fma faceforward | fdh | T T T T
mix | fdh | V V V S
mix | fiubdhlLsScC | T T T Tb
step reflect | fdh | T T T
step | fdh | V S V
smoothstep | fdh | V S S V
isnan isinf | fdh | Tb T
frexp | fdh | T T Ti
ldexp | fdh | T T Ti
floatBitsToInt | f | Ti T
floatBitsToUint | f | Tu T
intBitsToFloat | f | T Ti
uintBitsToFloat | f | T Tu
doubleBitsToInt64 | d | Tl T
doubleBitsToUint64 | d | TL T
int64BitsToDouble | d | T Tl
uint64BitsToDouble | d | T TL
float16BitsToInt16 halfBitsToInt16=float16BitsToInt16 | h | Ts T
float16BitsToUint16 halfBitsToUint16=float16BitsToUint16 | h | TS T
int16BitsToFloat16 int16BitsToHalf=int16BitsToFloat16 | h | T Ts
uint16BitsToFloat16 uint16BitsToHalf=uint16BitsToFloat16 | h | T TS
packUnorm2x16 packSnorm2x16 packHalf2x16 | f | uint vec2
packUnorm4x8 packSnorm4x8 | f | uint vec4
unpackUnorm2x16 unpackSnorm2x16 unpackHalf2x16 | f | vec2 uint
unpackUnorm4x8 unpackSnorm4x8 | f | vec4 uint
packDouble2x32 | f | double uvec2
unpackDouble2x32 | f | uvec2 double
packFloat2x16 | f | uint f16vec2
unpackFloat2x16 | f | f16vec2 uint
packInt2x32 pack64 | f | int64_t ivec2
packUint2x32 pack64 | f | uint64_t uvec2
unpackInt2x32 unpack32 | f | ivec2 int64_t
unpackUint2x32 unpack32 | f | uvec2 uint64_t
packInt2x16 pack32 | f | int i16vec2
packUint2x16 pack32 | f | uint u16vec2
unpackInt2x16 unpack16 | f | i16vec2 int
unpackUint2x16 unpack16 | f | u16vec2 uint
packInt4x16 pack64 | f | int64_t i16vec4
packUint4x16 pack64 | f | uint64_t u16vec4
unpackInt4x16 unpack16 | f | i16vec4 int64_t
unpackUint4x16 unpack16 | f | u16vec4 uint64_t
pack16 | f | int16_t i8vec2
pack16 | f | uint16_t u8vec2
pack32 | f | int i8vec4
pack32 | f | uint u8vec4
unpack8 | f | i8vec4 int
unpack8 | f | u8vec4 uint
unpack8 | f | i8vec2 int16_t
unpack8 | f | u8vec2 uint16_t
noise1 | f | float T
noise2 | f | vec2 T
noise3 | f | vec3 T
noise4 | f | vec4 T
length | fdh | S T
distance dot | fdh | S T T
cross | f | vec3 vec3 vec3
cross | f | dvec3 dvec3 dvec3
cross | f | f16vec3 f16vec3 f16vec3
refract | fdh | T T T S
matrixCompMult | fdh | M M M
outerProduct | fdh | M C R
transpose | fdh | N M
determinant | fdh | S Q
inverse | fdh | Q Q
lessThan lessThanEqual greaterThan greaterThanEqual | fiudhlLsScC | Vb V V
equal notEqual | fiubdhlLsScC | Vb V V
any all | b | S V
not | b | V V
uaddCarry usubBorrow | u | T T T T
umulExtended | u | void T T T T
imulExtended | i | void T T T T
bitfieldExtract | iu | T T int int
bitfieldInsert | iu | T T T int int
bitfieldReverse | iu | T T
bitCount findLSB findMSB | iu | Ti T
bitCount findLSB findMSB | lL | Tl T
dotEXT | uCS | uint V V
dotEXT | ics | int V V
dotEXT | lL | S V V
dotEXT | i | int V Vu
dotEXT | i | int Vu V
dotEXT | c | int V VC
dotEXT | c | int VC V
dotEXT | s | int V VS
dotEXT | s | int VS V
dotEXT | l | int64_t V VL
dotEXT | l | int64_t VL V
dotAccSatEXT | uCS | uint V V uint
dotAccSatEXT | ics | int V V int
dotAccSatEXT | lL | S V V S
dotAccSatEXT | i | int V Vu int
dotAccSatEXT | i | int Vu V int
dotAccSatEXT | c | int V VC int
dotAccSatEXT | c | int VC V int
dotAccSatEXT | s | int V VS int
dotAccSatEXT | s | int VS V int
dotAccSatEXT | l | int64_t V VL int64_t
dotAccSatEXT | l | int64_t VL V int64_t
dotPacked4x8EXT | iu | S S S
dotPacked4x8EXT | i | S S Su
dotPacked4x8EXT | i | S Su S
dotPacked4x8AccSatEXT | iu | S S S S
dotPacked4x8AccSatEXT | i | S S Su S
dotPacked4x8AccSatEXT | i | S Su S S
atomicAdd atomicMin atomicMax atomicExchange | uiLlfdh | S S S
atomicAdd atomicMin atomicMax atomicExchange | uiLlfdh | S S S int int int
atomicAnd atomicOr atomicXor | uiLl | S S S
atomicAnd atomicOr atomicXor | uiLl | S S S int int int
atomicCompSwap | uiLl | S S S S
atomicCompSwap | uiLl | S S S S int int int int int
atomicLoad | uiLlfdh | S S int int int
atomicStore | uiLlfdh | void S S int int int
atomicCounter atomicCounterIncrement atomicCounterDecrement | u | S atomic_uint
atomicCounterAdd atomicCounterSubtract atomicCounterMin atomicCounterMax | u | S atomic_uint S
atomicCounterAnd atomicCounterOr atomicCounterXor atomicCounterExchange | u | S atomic_uint S
atomicCounterCompSwap atomicCounterCompSwapARB=atomicCounterCompSwap | u | S atomic_uint S S
atomicCounterAddARB=atomicCounterAdd atomicCounterSubtractARB=atomicCounterSubtract | u | S atomic_uint S
atomicCounterMinARB=atomicCounterMin atomicCounterMaxARB=atomicCounterMax atomicCounterAndARB=atomicCounterAnd | u | S atomic_uint S
atomicCounterOrARB=atomicCounterOr atomicCounterXorARB=atomicCounterXor atomicCounterExchangeARB=atomicCounterExchange | u | S atomic_uint S
barrier memoryBarrier memoryBarrierAtomicCounter memoryBarrierBuffer memoryBarrierShared memoryBarrierImage groupMemoryBarrier | f | void
controlBarrier | f | void int int int int
memoryBarrier | f | void int int int
subgroupBarrier subgroupMemoryBarrier subgroupMemoryBarrierBuffer subgroupMemoryBarrierShared subgroupMemoryBarrierImage | f | void
subgroupElect | b | S
subgroupAll allInvocations=subgroupAll allInvocationsARB=subgroupAll allThreadsNV=subgroupAll | b | S S
subgroupAny anyInvocation=subgroupAny anyInvocationARB=subgroupAny anyThreadNV=subgroupAny | b | S S
allInvocationsEqual=subgroupAllEqual allInvocationsEqualARB=subgroupAllEqual allThreadsEqualNV=subgroupAllEqual | b | S S
subgroupAllEqual | fiubdhlLsScC | bool T
subgroupBroadcast subgroupShuffle subgroupShuffleXor subgroupShuffleUp subgroupShuffleDown subgroupQuadBroadcast | fiubdhlLsScC | T T uint
subgroupBroadcastFirst subgroupQuadSwapHorizontal subgroupQuadSwapVertical subgroupQuadSwapDiagonal | fiubdhlLsScC | T T
subgroupRotate | fiubdhlLsScC | T T uint
subgroupClusteredRotate | fiubdhlLsScC | T T uint uint
readInvocationARB=subgroupBroadcast | fiu | T T uint
readFirstInvocationARB=subgroupBroadcastFirst | fiu | T T
subgroupBallot | b | uvec4 S
ballotARB | b | uint64_t S
ballotThreadNV | b | uint S
subgroupInverseBallot | b | S uvec4
subgroupBallotBitExtract | b | S uvec4 uint
subgroupBallotBitCount subgroupBallotInclusiveBitCount subgroupBallotExclusiveBitCount subgroupBallotFindLSB subgroupBallotFindMSB | u | S uvec4
subgroupAdd subgroupInclusiveAdd subgroupExclusiveAdd subgroupMul subgroupInclusiveMul subgroupExclusiveMul | fiudhlLsScC | T T
subgroupMin subgroupInclusiveMin subgroupExclusiveMin subgroupMax subgroupInclusiveMax subgroupExclusiveMax | fiudhlLsScC | T T
subgroupAnd subgroupInclusiveAnd subgroupExclusiveAnd subgroupOr subgroupInclusiveOr subgroupExclusiveOr | iublLsScC | T T
subgroupXor subgroupInclusiveXor subgroupExclusiveXor | iublLsScC | T T
subgroupClusteredAdd subgroupClusteredMul subgroupClusteredMin subgroupClusteredMax | fiudhlLsScC | T T uint
subgroupClusteredAnd subgroupClusteredOr subgroupClusteredXor | iublLsScC | T T uint
expectEXT | iublLsScC | T T T
assumeEXT assert | b | void S
assert | b | void S string
debugPrintfEXT nonuniformEXT coopMatLoad coopMatStore coopMatMulAdd
textureSize textureQueryLevels textureSamples texelFetch texelFetchOffset textureGather textureGatherOffset textureGatherOffsets
texture textureOffset textureLod textureLodOffset textureGrad textureGradOffset
textureProj textureProjOffset textureProjLod textureProjLodOffset textureProjGrad textureProjGradOffset
texture1D=texture texture2D=texture texture3D=texture textureCube=texture texture2DRect=texture texture2DArray=texture
texture1DLod=textureLod texture2DLod=textureLod texture3DLod=textureLod textureCubeLod=textureLod texture2DArrayLod=textureLod
texture1DProj=textureProj texture2DProj=textureProj texture3DProj=textureProj texture2DProjLod=textureProjLod
imageSize imageSamples imageLoad imageStore imageAtomicLoad imageAtomicStore imageAtomicCompSwap imageAtomicExchange
imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr imageAtomicXor
`

// kindLetters has the letter of each tree.Kind, in order.
const kindLetters = " biufdhlLsScC"
