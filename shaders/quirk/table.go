package quirk

// Quirk is one thing that some driver gets wrong.
type Quirk uint8

// The quirks, which the table below describes.
const (
	None Quirk = iota

	LoopHeaders
	ComponentStores
	NestedStores
	OnlyItem
	MatrixCopies
	RepeatedLoads
	StructArguments
	SignedBuiltins
	RowMajorStores
	StaleLoads
	SharedBools
	MovedLoads
	SwizzledNot
	NestedChoices
	VectorDivision
	LostJoins
	NegatedLargest
	SignedScales
	MergedConversions
	NegatedBits
	DeadIndices
	DroppedBranches
	WrappedCounters

	LoopBudget
	LateLanes
	UnfencedBarriers
	WideBuiltins
	FourthUniform
	SlowCopies
	MiscountedLoops
	SteppedIndices
	DeepBranches
	YieldingSubgroups
	YieldingFences

	SlowLocals
	IndexLadders

	BranchyLoops
	SearchedForks
	GatheredVectors
	FoldedZeros

	UndefinedIntegers
	OrderedNaNs
	ChosenExtremes
	FiniteFunctions
	FiniteFloats
	FlushedDoubles
	MergedSteps
	UndoneHalves
	UndoneConversions
	TwiceRounded
	UnfusedFma
	WideProducts
	UnroundedDoubles
	InexactDoubles
	UnconvertedHalves
	PartialTypes
	FoldedDoubles
	SignedSizes
)

type entry struct {
	drivers driver
	seen    version // where the fault was found; 0 if the driver tells no version
	after   version // the last that is known not to have it yet, or 0
	fixed   version // the first that is known to be free of it, or 0
	harmful bool    // the workaround would cost another driver speed or a limit
	symptom string
	test    string
}

const miscompiled = "TestFormsThatDriversMiscompile"

var table = [...]entry{
	LoopHeaders: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "part of a loop's condition is worked out only once, and its step runs once more after a break"},
	ComponentStores: {drivers: nvidia, seen: 580_00, test: miscompiled,
		symptom: "a store to a component in a local array with a varying index lands in the wrong place"},
	NestedStores: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "a load misses a store at a varying index into nested local arrays and structs"},
	OnlyItem: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "a store at a varying index into an array of one element is lost"},
	MatrixCopies: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "a copy of a local matrix misses an earlier store to one column"},
	RepeatedLoads: {drivers: nvidiaGL, seen: 580_00, test: "TestALoadedValueOutlivesAStoreToItsPlace",
		symptom: "a known index into an array of run-time length is refused, or its load repeated after a store that may change it"},
	StructArguments: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "a struct in a coherent, volatile or restrict block is refused as an argument"},
	SignedBuiltins: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "a count of a uint's bits is taken to be unsigned, and sign is wrong for some negative ints"},
	RowMajorStores: {drivers: nvidiaGL, seen: 580_00, test: "TestMatrixStoresSharedBoolsAndLoadsAfterAtomics",
		symptom: "a store to a row-major matrix is misplaced or refused"},
	StaleLoads: {drivers: nvidiaGL, seen: 580_00, test: "TestMatrixStoresSharedBoolsAndLoadsAfterAtomics",
		symptom: "a plain load misses the invocation's own atomic just before it"},
	SharedBools: {drivers: nvidiaVulkan, seen: 580_00, test: "TestMatrixStoresSharedBoolsAndLoadsAfterAtomics",
		symptom: "bools in shared memory are garbled"},
	MovedLoads: {drivers: nvidiaGL, seen: 580_00, test: "TestALoadedValueOutlivesABarrier",
		symptom: "a load from a known place in shared memory or a buffer is repeated after a barrier"},
	SwizzledNot: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "not of a swizzle of a comparison loses the swizzle"},
	NestedChoices: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "in an atomic's argument, the conditions of nested ?: are taken for one if they are parts of one vector"},
	VectorDivision: {drivers: nvidiaVulkan, seen: 580_00, test: miscompiled,
		symptom: "a branch that divides a vector of integers is dropped"},
	LostJoins: {drivers: nvidiaVulkan, seen: 580_00, test: "TestBarriersHoldAfterALoopOfUnequalRounds",
		symptom: "under a test of the local id that all pass alike, invocations that leave a loop first run on through barriers"},
	NegatedLargest: {drivers: nvidia, seen: 580_00, test: miscompiled,
		symptom: "a variable that starts as the largest int keeps its value when a loop negates it"},
	SignedScales: {drivers: nvidia, seen: 580_00, test: "TestWidenedIntegersKeepTheirSign",
		symptom: "an integer that is widened to 64 bits and shifted left by 31 gets the wrong sign"},
	MergedConversions: {drivers: nvidiaGL, seen: 580_00, test: "TestWidenedIntegersKeepTheirSign",
		symptom: "if the same bits are converted both as an int and as a uint, one result serves for both"},
	NegatedBits: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "b - a is taken for the negation of a - b, and if its bits are read, they are negated as an integer"},
	DeadIndices: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "an index that turns out to be a constant out of range is refused, though it is never reached"},
	DroppedBranches: {drivers: nvidiaGL, seen: 580_00, test: miscompiled,
		symptom: "a branch is dropped if it stores to a vector's component, and then copies the vector's parts to a local array"},
	WrappedCounters: {drivers: nvidia | mesa, harmful: true, test: "TestCountersThatRoundOrWrap",
		symptom: "a loop is miscounted if its counter wraps round, and refused or compiled without end if it has constant bounds that are 2³¹ apart"},

	LoopBudget: {drivers: mesa, seen: 22_03, fixed: 26_01, harmful: true, test: "TestCases",
		symptom: "all of a thread's loops share 65,535 rounds, and then end without a word"},
	LateLanes: {drivers: mesa, seen: 22_03, harmful: true, test: "TestLanesThatLeaveALoopFirstKeepTheirValues",
		symptom: "a loop that works before its test gives one round too many to the lanes that leave first"},
	UnfencedBarriers: {drivers: llvmpipe, seen: 22_03, test: "TestCases",
		symptom: "a load of shared memory moves past a barrier that has no fence"},
	WideBuiltins: {drivers: llvmpipe, seen: 22_03, test: "TestWideOperands",
		symptom: "nested min and max of 64-bit integers crash the compiler, and ldexp scales a double zero"},
	FourthUniform: {drivers: lavapipe, seen: 22_03, harmful: true, test: "TestThreeUniformBlocks",
		symptom: "the driver crashes as it looks for constants in a fourth uniform buffer"},
	SlowCopies: {drivers: mesa | nvidia | swiftShader, seen: 22_03, test: "TestHugeArrayIsCopiedByLoop",
		symptom: "a copy of a whole array is written out, in a time that grows with its square"},
	MiscountedLoops: {drivers: mesa, seen: 22_03, harmful: true, test: miscompiled,
		symptom: "a loop ends after one round if a test of its stepped counter would hold for the first value, and one whose counter rounds or wraps is miscounted"},
	SteppedIndices: {drivers: mesa, seen: 22_03, harmful: true, test: miscompiled,
		symptom: "an invocation's own array is indexed with the next value of a variable, if that has been computed already"},
	DeepBranches: {drivers: mesa, seen: 22_03, harmful: true, test: "TestALongChainOfElseIfsTakesOneBranch",
		symptom: "inside 80 branches, of which each else is one, further conditions are ignored"},
	YieldingSubgroups: {drivers: lavapipe, seen: 26_02, harmful: true, test: "TestASubgroupBarrierInOneSubgroup",
		symptom: "a subgroup's barrier counts as one of the workgroup, so a subgroup that waits at more of them falls behind and never ends"},
	YieldingFences: {drivers: lavapipe, seen: 22_03, fixed: 26_02, harmful: true, test: "TestABarrierAfterUnequalFences",
		symptom: "a fence counts as a barrier, so invocations that pass more of them fall behind"},

	SlowLocals: {drivers: mesa | swiftShader, seen: 22_03, harmful: true, test: "TestLargeLocalArrays",
		symptom: "an invocation's own array of thousands of words takes many seconds to compile"},
	IndexLadders: {drivers: lavapipe, seen: 22_03, harmful: true, test: "TestConstantTables",
		symptom: "each varying index into a constant or an own array becomes a branch for every element"},

	BranchyLoops: {drivers: mesa | swiftShader, harmful: true, test: "TestManyBranchesWithoutLoop",
		symptom: "the time to compile a loop is exponential in the branches that it holds"},
	SearchedForks: {drivers: swiftShader, harmful: true, test: "TestManyBranchesInALoop",
		symptom: "each short branch in a loop doubles the time and memory that compiling takes"},
	FoldedZeros: {drivers: swiftShader, harmful: true, test: miscompiled,
		symptom: "an operation on constant vectors of integers or bools is wrong if a component comes from a variable of zeros"},
	GatheredVectors: {drivers: swiftShader, test: "TestCopyOfPackedVectorsToPaddedOnes",
		symptom: "the device crashes if vec3s that were gathered without a loop are stored as an array"},

	UndefinedIntegers: {drivers: nvidia | mesa, test: "TestIntegerOperations",
		symptom: "division by zero, % of a negative number and a bit field out of range give any value"},
	OrderedNaNs: {drivers: nvidiaGL | llvmpipe, test: "TestComparisons",
		symptom: "!(a < b) becomes a >= b, or a < b ? a : b becomes min(a, b), though one may be a NaN"},
	ChosenExtremes: {drivers: nvidiaVulkan, seen: 580_00, harmful: true, test: "TestComparisons",
		symptom: "a < b ? a : b becomes min(a, b), though one may be a NaN; a negation is right"},
	FiniteFunctions: {drivers: swiftShader, test: "TestTranscendentalFunctions",
		symptom: "log, exp, fract and packHalf2x16 give finite numbers or garbage for a NaN and outside their range"},
	FlushedDoubles: {drivers: mesa, after: 22_03, seen: 26_02, harmful: true, test: "TestBitsOfNativeDoubles",
		symptom: "a denormal double is taken for zero"},
	FiniteFloats: {drivers: lavapipe, after: 22_03, seen: 26_02, harmful: true, test: "TestCommonFunctions",
		symptom: "min and max may give a NaN for one, and the sign of a constant infinity is misjudged"},
	MergedSteps: {drivers: nvidia, seen: 580_00, test: "TestCountersThatRoundOrWrap",
		symptom: "several steps of a float that counts a loop's rounds are taken as one, which changes their number"},
	UndoneHalves: {drivers: nvidia | mesa, harmful: true, test: "TestAConversionRoundsThoughItIsUndone",
		symptom: "a conversion to a half and back is left out, with its rounding"},
	UndoneConversions: {drivers: mesa, seen: 22_03, harmful: true, test: "TestAConversionRoundsThoughItIsUndone",
		symptom: "two conversions in a row are taken for one, so a value is not rounded, or an integer's zero has a sign"},
	TwiceRounded: {drivers: swiftShader, harmful: true, test: "TestAConversionRoundsThoughItIsUndone",
		symptom: "a uint from 2³¹ on is rounded twice on its way to a float"},
	UnfusedFma: {drivers: mesa | swiftShader, test: "TestPrecise",
		symptom: "fma rounds its product"},
	WideProducts: {drivers: mesa, seen: 22_03, harmful: true, test: "TestIntegerOperations",
		symptom: "umulExtended with a large constant as its first factor crashes the compiler"},
	UnroundedDoubles: {drivers: mesa, seen: 22_03, harmful: true, test: "TestBitsOfNativeDoubles",
		symptom: "trunc leaves the fraction of a double past 2²⁴, and the rounding of a double loses the sign of zero"},
	InexactDoubles: {drivers: nvidiaGL, seen: 580_00, harmful: true, test: "TestWideArithmetic",
		symptom: "a constant double can be wrong in its last bit"},
	SignedSizes: {drivers: mesa | swiftShader, test: "TestBufferPastSignedSizesIsRefused",
		symptom: "the sizes of OpenGL's buffers are kept in 32 bits, some of them signed"},
	PartialTypes: {drivers: nvidiaGL, seen: 580_00, harmful: true, test: "TestEmulatedForms",
		symptom: "8- and 16-bit integers do not wrap round, halves have no matrices, and a varying index into small vectors or own 64-bit integers is refused"},
	FoldedDoubles: {drivers: nvidiaVulkan, seen: 580_00, harmful: true, test: "TestWideArithmetic",
		symptom: "a sum or product of doubles is zero if it has a constant that is infinite, a NaN or minus zero"},
	UnconvertedHalves: {drivers: nvidiaGL, seen: 580_00, harmful: true, test: "TestHalvesConvertToAndFromEachType",
		symptom: "a float that was made from bits is cut to 16 of them, and not converted to a half; a half made from a double is garbled, and so is the reverse"},
}
