package spirv

// The numbers here are those of the SPIR-V specification, chapter 3, and of GLSL.std.450.

// opcode is an instruction.
type opcode uint16

const (
	opSource, opName, opMemberName, opString, opLine                       opcode = 3, 5, 6, 7, 8
	opExtension, opExtInstImport, opExtInst                                opcode = 10, 11, 12
	opMemoryModel, opEntryPoint, opExecutionMode, opCapability             opcode = 14, 15, 16, 17
	opTypeVoid, opTypeBool, opTypeInt, opTypeFloat                         opcode = 19, 20, 21, 22
	opTypeVector, opTypeMatrix                                             opcode = 23, 24
	opTypeImage, opTypeSampler, opTypeSampledImage                         opcode = 25, 26, 27
	opTypeArray, opTypeRuntimeArray, opTypeStruct                          opcode = 28, 29, 30
	opTypePointer, opTypeFunction                                          opcode = 32, 33
	opConstantTrue, opConstantFalse, opConstant                            opcode = 41, 42, 43
	opConstantComposite, opConstantNull                                    opcode = 44, 46
	opFunction, opFunctionParameter, opFunctionEnd, opFunctionCall         opcode = 54, 55, 56, 57
	opVariable, opImageTexelPointer, opLoad, opStore                       opcode = 59, 60, 61, 62
	opAccessChain, opArrayLength, opDecorate, opMemberDecorate             opcode = 65, 68, 71, 72
	opVectorExtractDynamic, opVectorShuffle                                opcode = 77, 79
	opCompositeConstruct, opCompositeExtract, opTranspose                  opcode = 80, 81, 84
	opSampledImage, opImageSampleExplicitLod, opImageSampleDrefExplicitLod opcode = 86, 88, 90
	opImageFetch, opImageGather, opImageDrefGather                         opcode = 95, 96, 97
	opImageRead, opImageWrite, opImage                                     opcode = 98, 99, 100
	opImageQuerySizeLod, opImageQuerySize                                  opcode = 103, 104
	opImageQueryLevels, opImageQuerySamples                                opcode = 106, 107

	opConvertFToU, opConvertFToS, opConvertSToF, opConvertUToF       opcode = 109, 110, 111, 112
	opUConvert, opSConvert, opFConvert, opBitcast                    opcode = 113, 114, 115, 124
	opSNegate, opFNegate, opIAdd, opFAdd, opISub, opFSub             opcode = 126, 127, 128, 129, 130, 131
	opIMul, opFMul, opUDiv, opSDiv, opFDiv                           opcode = 132, 133, 134, 135, 136
	opUMod, opSRem, opFMod                                           opcode = 137, 138, 141
	opMatrixTimesScalar, opVectorTimesMatrix                         opcode = 143, 144
	opMatrixTimesVector, opMatrixTimesMatrix                         opcode = 145, 146
	opOuterProduct, opDot                                            opcode = 147, 148
	opIAddCarry, opISubBorrow, opUMulExtended, opSMulExtended        opcode = 149, 150, 151, 152
	opAny, opAll, opIsNan, opIsInf                                   opcode = 154, 155, 156, 157
	opLogicalEqual, opLogicalNotEqual, opLogicalOr, opLogicalAnd     opcode = 164, 165, 166, 167
	opLogicalNot, opSelect, opIEqual, opINotEqual                    opcode = 168, 169, 170, 171
	opUGreaterThan, opSGreaterThan                                   opcode = 172, 173
	opUGreaterThanEqual, opSGreaterThanEqual                         opcode = 174, 175
	opULessThan, opSLessThan, opULessThanEqual, opSLessThanEqual     opcode = 176, 177, 178, 179
	opFOrdEqual, opFUnordNotEqual, opFOrdLessThan, opFOrdGreaterThan opcode = 180, 183, 184, 186
	opFOrdLessThanEqual, opFOrdGreaterThanEqual                      opcode = 188, 190
	opShiftRightLogical, opShiftRightArithmetic, opShiftLeftLogical  opcode = 194, 195, 196
	opBitwiseOr, opBitwiseXor, opBitwiseAnd, opNot                   opcode = 197, 198, 199, 200
	opBitFieldInsert, opBitFieldSExtract, opBitFieldUExtract         opcode = 201, 202, 203
	opBitReverse, opBitCount                                         opcode = 204, 205

	opControlBarrier, opMemoryBarrier                                      opcode = 224, 225
	opAtomicLoad, opAtomicStore, opAtomicExchange, opAtomicCompareExchange opcode = 227, 228, 229, 230
	opAtomicIAdd, opAtomicISub, opAtomicFAdd                               opcode = 234, 235, 6035
	opAtomicSMin, opAtomicUMin, opAtomicSMax, opAtomicUMax                 opcode = 236, 237, 238, 239
	opAtomicAnd, opAtomicOr, opAtomicXor                                   opcode = 240, 241, 242

	opPhi, opLoopMerge, opSelectionMerge, opLabel opcode = 245, 246, 247, 248
	opBranch, opBranchConditional, opSwitch       opcode = 249, 250, 251
	opReturn, opReturnValue, opUnreachable        opcode = 253, 254, 255

	// The names of these start with OpGroupNonUniform.
	opGroupElect, opGroupAll, opGroupAny, opGroupAllEqual                   opcode = 333, 334, 335, 336
	opGroupBroadcast, opGroupBroadcastFirst                                 opcode = 337, 338
	opGroupBallot, opGroupInverseBallot, opGroupBallotBitExtract            opcode = 339, 340, 341
	opGroupBallotBitCount, opGroupBallotFindLSB, opGroupBallotFindMSB       opcode = 342, 343, 344
	opGroupShuffle, opGroupShuffleXor, opGroupShuffleUp, opGroupShuffleDown opcode = 345, 346, 347, 348
	opGroupIAdd, opGroupFAdd, opGroupIMul, opGroupFMul                      opcode = 349, 350, 351, 352
	opGroupSMin, opGroupUMin, opGroupFMin                                   opcode = 353, 354, 355
	opGroupSMax, opGroupUMax, opGroupFMax                                   opcode = 356, 357, 358
	opGroupBitwiseAnd, opGroupBitwiseOr, opGroupBitwiseXor                  opcode = 359, 360, 361
	opGroupLogicalAnd, opGroupLogicalOr, opGroupLogicalXor                  opcode = 362, 363, 364
	opGroupQuadBroadcast, opGroupQuadSwap                                   opcode = 365, 366
)

// The instructions of GLSL.std.450.
const (
	stdRoundEven, stdTrunc, stdFAbs, stdSAbs, stdSSign                   = 2, 3, 4, 5, 7
	stdFloor, stdCeil, stdFract, stdRadians, stdDegrees                  = 8, 9, 10, 11, 12
	stdSin, stdCos, stdTan, stdAsin, stdAcos, stdAtan                    = 13, 14, 15, 16, 17, 18
	stdSinh, stdCosh, stdTanh, stdAsinh, stdAcosh, stdAtanh, stdAtan2    = 19, 20, 21, 22, 23, 24, 25
	stdPow, stdExp, stdLog, stdExp2, stdLog2, stdSqrt, stdInverseSqrt    = 26, 27, 28, 29, 30, 31, 32
	stdDeterminant, stdMatrixInverse, stdModfStruct                      = 33, 34, 36
	stdUMin, stdSMin, stdUMax, stdSMax, stdUClamp, stdSClamp             = 38, 39, 41, 42, 44, 45
	stdFMix, stdFma, stdFrexpStruct, stdLdexp                            = 46, 50, 52, 53
	stdPackSnorm4x8, stdPackUnorm4x8, stdPackSnorm2x16, stdPackUnorm2x16 = 54, 55, 56, 57
	stdPackHalf2x16, stdUnpackSnorm2x16, stdUnpackUnorm2x16              = 58, 60, 61
	stdUnpackHalf2x16, stdUnpackSnorm4x8, stdUnpackUnorm4x8              = 62, 63, 64
	stdLength, stdDistance, stdCross, stdNormalize                       = 66, 67, 68, 69
	stdFaceForward, stdReflect, stdRefract                               = 70, 71, 72
	stdFindILsb, stdFindSMsb, stdFindUMsb, stdNMin, stdNMax, stdNClamp   = 73, 74, 75, 79, 80, 81
)

// The capabilities.
const (
	capShader, capFloat16, capFloat64, capInt64, capInt64Atomics, capInt16, capInt8 = 1, 9, 10, 11, 12, 22, 39

	capImageGatherExtended, capStorageImageMultisample, capImageCubeArray = 25, 27, 34
	capSampled1D, capImage1D, capSampledCubeArray                         = 43, 44, 45
	capSampledBuffer, capImageBuffer, capImageMSArray                     = 46, 47, 48
	capStorageImageExtendedFormats, capImageQuery                         = 49, 50

	// The seven after this one are in the order of vulkan.Subgroups.
	capGroupNonUniform = 61

	// Each of these is followed by its like for uniform buffers, and then for push constants.
	capStorageBuffer16BitAccess, capStorageBuffer8BitAccess = 4433, 4448

	capDenormPreserve, capSignedZeroInfNanPreserve, capRoundingModeRTE = 4464, 4466, 4467
	capAtomicFloat32Add, capAtomicFloat64Add                           = 6033, 6034
)

// The decorations.
const (
	decorBlock, decorRowMajor, decorColMajor, decorArrayStride, decorMatrixStride = 2, 4, 5, 6, 7
	decorBuiltIn, decorRestrict, decorVolatile, decorCoherent                     = 11, 19, 21, 23
	decorNonWritable, decorNonReadable                                            = 24, 25
	decorBinding, decorDescriptorSet, decorOffset, decorNoContraction             = 33, 34, 35, 42
)

// The storage classes.
const (
	classUniformConstant, classInput, classUniform, classWorkgroup, classPrivate = 0, 1, 2, 4, 6
	classFunction, classPushConstant, classImage, classStorageBuffer             = 7, 9, 11, 12
)

// The scopes, and the bits of memory semantics. GL_KHR_memory_scope_semantics has the same numbers.
const (
	scopeDevice, scopeWorkgroup, scopeSubgroup, scopeInvocation = 1, 2, 3, 4

	acquire, release, acquireRelease        = 0x2, 0x4, 0x8
	bufferMemory, sharedMemory, imageMemory = 0x40, 0x100, 0x800

	storageMemory = bufferMemory | imageMemory
	allMemory     = storageMemory | sharedMemory
)

// The rest.
const (
	magic, version13 = 0x07230203, 0x00010300

	languageESSL, languageGLSL                    = 1, 2
	addressingLogical, modelGLSL450, modelCompute = 0, 1, 5

	modeLocalSize, modeDenormPreserve, modeSignedZeroInfNanPreserve, modeRoundingModeRTE = 17, 4459, 4461, 4462

	groupReduce, groupInclusiveScan, groupExclusiveScan, groupClusteredReduce = 0, 1, 2, 3

	withLod, withGrad, withConstOffset, withOffset, withConstOffsets, withSample = 0x2, 0x4, 0x8, 0x10, 0x20, 0x40

	noControl, loopUnroll = 0, 1
)
