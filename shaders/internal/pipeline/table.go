package pipeline

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/hook"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/arith"
	"github.com/tandem-gpu/tandem/shaders/internal/coopmat"
	"github.com/tandem-gpu/tandem/shaders/internal/debug"
	"github.com/tandem-gpu/tandem/shaders/internal/emulate"
	"github.com/tandem-gpu/tandem/shaders/internal/glsl"
	"github.com/tandem-gpu/tandem/shaders/internal/guard"
	"github.com/tandem-gpu/tandem/shaders/internal/large"
	"github.com/tandem-gpu/tandem/shaders/internal/launch"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/ranges"
	"github.com/tandem-gpu/tandem/shaders/internal/tune"
	"github.com/tandem-gpu/tandem/shaders/internal/wgsl"
	"github.com/tandem-gpu/tandem/shaders/internal/words"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// passes is the table of passes, in the order in which they run. Each function says what
// it does and why, and testdata has an example of each. The table goes on in nativePasses.
var passes = []Pass{
	// What the host needs. These add blocks, which it then binds.
	{Name: "debug", For: Variant, When: func(u *Unit) bool { return u.DebugBytes > 0 }, Needed: true,
		Run: func(u *Unit) { u.Debug = debug.Apply(u.Module, u.DebugBytes) }},
	// This adds nothing, but must see the loops as the author wrote them.
	{Name: "peel", For: Variant, When: isTuned, Run: func(u *Unit) { tune.Peel(u.Module) }},
	{Name: "move-tables", For: Variant, When: hasSpareBuffer, Run: func(u *Unit) {
		if large.Tables(u.Module, u.ifSlowArrays(16, 64)) {
			u.usedBuffers++
		}
	}},
	{Name: "hide-exits", For: Variant, When: launched, Quirk: quirk.MiscountedLoops, Run: func(u *Unit) { pass.HideExits(u.Module) }},
	{Name: "exact-lengths", For: Variant, Guard: true, When: func(u *Unit) bool { return launched(u) && u.Launch.Ragged != 0 },
		Run: func(u *Unit) { launch.ExactLengths(u.Module, u.isMeasured) }},
	{Name: "launch-ids", For: Variant, After: "exact-lengths", When: launched, Needed: true,
		Run: func(u *Unit) { u.launch = launch.ReplaceInputs(u.Module, u.isMeasured, *u.Launch) }},
	// This comes before any pass that takes two blocks to be apart.
	{Name: "pool-blocks", For: Variant, After: "launch-ids", When: func(u *Unit) bool { return launched(u) && u.Launch.Pooling != "" }, Needed: true,
		Run: poolBlocks},
	{Name: "loop-exits", For: Variant, After: "launch-ids", When: launched, Quirk: quirk.LateLanes,
		Run: func(u *Unit) { u.launch.AddExits() }},
	{Name: "launch-entry", For: Variant, After: "loop-exits", When: launched, Needed: true,
		Run: func(u *Unit) { u.launch.WrapEntry() }},
	{Name: "move-locals", For: Variant, After: "launch-entry", When: movesLocals, Run: moveLocals},
	{Name: "move-shared", For: Variant, After: "move-locals", When: movesShared, Needed: true, Run: func(u *Unit) {
		coopmat.Detach(u.Module, func(v *tree.Var) bool { return slices.Contains(u.excess, v) })
		large.Shared(u.Module, u.excess, !u.Unguarded, u.Report)
	}},

	// Down to the part of the language that every writer prints.
	{Name: "drop-debug", For: code, Needed: true, Run: func(u *Unit) { pass.DropDebug(u.Module) }},
	{Name: "move-initializers", For: code, Needed: true, Run: func(u *Unit) {
		pass.MoveInitializers(u.Module, func(c *tree.Const) bool { return u.Output != WGSL || wgsl.IsFinite(c) })
	}},
	{Name: "specialize", For: code, After: "move-initializers", Needed: true, Run: func(u *Unit) { pass.Specialize(u.Module, u.Report) }},
	// OpenGL's drivers do this by themselves. It comes first so that it sees the author's marks.
	{Name: "unroll-indexing", For: WGSL | SPIRV, After: "specialize", Run: func(u *Unit) { pass.UnrollIndexing(u.Module, !u.Quirks.Has(quirk.BranchyLoops)) }},
	{Name: "unroll", For: code, Run: func(u *Unit) { pass.Unroll(u.Module) }},
	{Name: "flatten", For: code, After: "move-initializers", Needed: true, Leaves: hook.Flat,
		Run: func(u *Unit) { pass.Flatten(u.Module, u.Output == GLSL && u.Quirks.Has(quirk.StructArguments)) }},
	{Name: "split-resources", For: code, After: "flatten", Needed: true, Run: func(u *Unit) {
		for v, element := range pass.SplitResources(u.Module) {
			u.First[v] = u.First[element.Array] + element.Index
		}
	}},
	{Name: "drop-uncalled", For: code, After: "split-resources", Needed: true, Run: func(u *Unit) { pass.DropUncalled(u.Module) }},

	// This comes before barriers, which then need not doubt a test that all invocations agree on.
	{Name: "settle", For: WGSL | SPIRV, After: "flatten", Quirk: quirk.LostJoins, Run: func(u *Unit) { ranges.Settle(u.Module) }},

	// One meaning on every device.
	{Name: "barriers", For: code, After: "drop-uncalled", Needed: true, Run: lowerBarriers},
	{Name: "subgroups", For: code, After: "barriers", When: emulatesSubgroups, Needed: true, Run: emulateSubgroups},
	{Name: "narrow-groups", For: code, After: "subgroups", When: isTooWide, Needed: true, Run: narrowGroups},
	{Name: "zero-outputs", For: code, After: "flatten", Guard: true, Run: func(u *Unit) { guard.Outputs(u.Module) }},
	// A guard would first copy the whole array into a variable, which takes Firefox minutes to compile.
	{Name: "loop-copies", For: code, After: "flatten", Quirk: quirk.SlowCopies, Run: func(u *Unit) { pass.LoopCopies(u.Module) }},
	// This comes after any pass that may evaluate both sides of a ?:, which it writes.
	{Name: "guard-indices", For: code, After: "barriers", Guard: true, Run: func(u *Unit) {
		guard.Indices(u.Module, u.Robust, u.Output == GLSL && u.Quirks.Has(quirk.DeadIndices), u.storesParts)
	}},
	// This follows the guards, which need the author's arrays, and writes arithmetic for the passes below.
	{Name: "emulate-types", For: code, After: "guard-indices", When: lacksTypes, Needed: true, Run: func(u *Unit) {
		u.AddedSharedBytes += emulate.Types(u.Module, u.Lacks, u.Output == WGSL, u.Robust, u.Quirks, u.Report)
		pass.Flatten(u.Module, u.Output == GLSL && u.Quirks.Has(quirk.StructArguments))
	}},

	// The same values on every device. These follow the guards of indices, which can bound x % 4 but not a call.
	{Name: "integers", For: code, After: "flatten", Guard: true, Quirk: quirk.UndefinedIntegers, Run: func(u *Unit) { u.arith.Integers() }},
	{Name: "identities", For: code, After: "flatten", Run: func(u *Unit) { u.arith.Identities() }},
	{Name: "hide-steps", For: code, After: "flatten", Guard: true, Quirk: quirk.MergedSteps, Run: func(u *Unit) { u.arith.HideSteps() }},
	{Name: "precise", For: code, After: "identities", When: func(u *Unit) bool { return u.Module.Precise }, Run: func(u *Unit) { u.arith.Precise() }},
	{Name: "hide-zeros", For: code, After: "precise", When: func(u *Unit) bool { return u.Module.Precise }, Run: func(u *Unit) { u.arith.HideZeros() }},
	{Name: "formulas", For: code, After: "precise", Run: func(u *Unit) { u.arith.Formulas() }},
	{Name: "domains", For: code, After: "formulas", Guard: true, Run: func(u *Unit) { u.arith.Domains() }},
	{Name: "conversions", For: code, After: "precise", Guard: true, Run: func(u *Unit) { u.arith.Conversions() }},
	{Name: "comparisons", For: code, After: "precise", Guard: true, Quirk: quirk.OrderedNaNs, Run: func(u *Unit) { u.arith.Comparisons() }},
	{Name: "hide-comparands", For: code, After: "precise", Guard: true, Quirk: quirk.ChosenExtremes, Run: func(u *Unit) { u.arith.HideComparands() }},
	{Name: "finite-functions", For: code, After: "domains", Guard: true, Quirk: quirk.FiniteFunctions, Run: func(u *Unit) { u.arith.FiniteFunctions() }},
	{Name: "non-finite", For: WGSL | SPIRV, After: "domains", Guard: true, Quirk: quirk.FiniteFloats, Run: func(u *Unit) { u.arith.NonFinite() }},
	{Name: "whole-doubles", For: code, After: "domains", Quirk: quirk.UnroundedDoubles, Run: func(u *Unit) { u.arith.WholeDoubles() }},
	{Name: "fuse", For: code, After: "formulas", Quirk: quirk.UnfusedFma, Run: func(u *Unit) { u.arith.Fuse() }},
	{Name: "hide-roundings", For: code, After: "fuse", Quirk: quirk.UndoneConversions, Run: func(u *Unit) { u.arith.HideRoundings() }},
	{Name: "hide-halves", For: code, After: "fuse", Quirk: quirk.UndoneHalves, Run: func(u *Unit) { u.arith.HideHalves() }},
	{Name: "unsigned-floats", For: WGSL | SPIRV, After: "fuse", Quirk: quirk.TwiceRounded, Run: func(u *Unit) { u.arith.UnsignedFloats() }},
	{Name: "wgsl-functions", For: WGSL, After: "fuse", Needed: true, Run: func(u *Unit) { u.arith.WGSLFunctions() }},
	{Name: "special-doubles", For: WGSL | SPIRV, After: "wgsl-functions", Quirk: quirk.FoldedDoubles, Run: func(u *Unit) { u.arith.HideSpecialDoubles() }},
	{Name: "hide-results", For: WGSL, After: "fuse", Run: func(u *Unit) { u.arith.HideResults() }},

	// What drivers get wrong. These come last, as earlier passes may write such forms.
	{Name: "whole-vectors", For: code, After: "flatten", Quirk: quirk.ComponentStores, Run: func(u *Unit) { pass.WholeVectors(u.Module) }},
	{Name: "scalar-division", For: WGSL | SPIRV, After: "flatten", Quirk: quirk.VectorDivision, Run: func(u *Unit) { pass.ScalarDivision(u.Module) }},
	{Name: "hide-vectors", For: WGSL | SPIRV, After: "flatten", Quirk: quirk.FoldedZeros, Run: func(u *Unit) { u.arith.HideVectors() }},
	{Name: "hide-negation", For: code, After: "flatten", Quirk: quirk.NegatedLargest, Run: func(u *Unit) { u.arith.HideNegation() }},
	{Name: "hide-wraps", For: code, After: "guard-indices", Quirk: quirk.WrappedCounters, Run: func(u *Unit) { ranges.HideWraps(u.Module, arith.Zero) }},
	{Name: "bypass-forks", For: WGSL | SPIRV, After: "guard-indices", Quirk: quirk.SearchedForks, Run: func(u *Unit) { pass.BypassForks(u.Module) }},

	{Name: "join-rounds", For: WGSL, After: "guard-indices", When: isTuned, Run: func(u *Unit) { tune.JoinRounds(u.Module, true) }},
}

// nativePasses is the end of the table, which only GLSL and SPIR-V need. It is a variable of its
// own so that a program which writes only WGSL, as a web page does, is linked without it.
var nativePasses = []Pass{
	{Name: "wide-products", For: GLSL | SPIRV, After: "flatten", Quirk: quirk.WideProducts, Run: func(u *Unit) { u.arith.WideProducts() }},
	{Name: "hide-scales", For: GLSL | SPIRV, After: "flatten", Quirk: quirk.SignedScales, When: usesInt64, Run: func(u *Unit) { u.arith.HideScales() }},
	{Name: "hide-unsigned", For: GLSL, After: "flatten", Quirk: quirk.MergedConversions, Run: func(u *Unit) { u.arith.HideUnsigned() }},
	{Name: "half-conversions", For: GLSL, After: "fuse", Quirk: quirk.UnconvertedHalves, Run: func(u *Unit) { u.arith.HalfConversions() }},
	{Name: "hold-floats", For: GLSL, After: "half-conversions", Quirk: quirk.NegatedBits, Run: func(u *Unit) { u.arith.HoldFloats() }},
	{Name: "double-constants", For: GLSL, After: "conversions", Quirk: quirk.InexactDoubles, Run: func(u *Unit) { u.arith.DoubleConstants() }},
	{Name: "zero-variables", For: GLSL | SPIRV, After: "guard-indices", Needed: true, Run: func(u *Unit) { guard.Variables(u.Module, !u.Unguarded) }},
	{Name: "plain-loops", For: GLSL, After: "flatten", Quirk: quirk.LoopHeaders, Run: func(u *Unit) { pass.PlainLoops(u.Module) }},
	{Name: "guard-stores", For: GLSL, After: "whole-vectors", Quirk: quirk.NestedStores, Run: func(u *Unit) { pass.GuardStores(u.Module) }},
	{Name: "copy-columns", For: GLSL, After: "whole-vectors", Quirk: quirk.MatrixCopies, Run: func(u *Unit) { pass.CopyColumns(u.Module) }},
	{Name: "hold-choices", For: GLSL, After: "flatten", Quirk: quirk.NestedChoices, Run: func(u *Unit) { pass.HoldChoices(u.Module) }},
	{Name: "clamp-indices", For: GLSL | SPIRV, After: "guard-stores", When: func(u *Unit) bool { return u.Unguarded },
		Run: func(u *Unit) { guard.Clamp(u.Module, u.Robust) }},
	{Name: "copy-indices", For: GLSL | SPIRV, After: "zero-variables", Quirk: quirk.SteppedIndices, Run: func(u *Unit) { guard.CopyIndices(u.Module) }},
	// This is join-rounds, after the last passes that need bounds on indices.
	{Name: "join-native-rounds", For: GLSL | SPIRV, After: "copy-indices", When: isTuned, Run: func(u *Unit) { tune.JoinRounds(u.Module, false) }},
	{Name: "hide-components", For: GLSL, After: "whole-vectors", Quirk: quirk.DroppedBranches, Run: func(u *Unit) { pass.HideComponents(u.Module) }},
	{Name: "split-chains", For: GLSL | SPIRV, After: "barriers", Quirk: quirk.DeepBranches, Run: func(u *Unit) { pass.SplitChains(u.Module) }},
	{Name: "fence-barriers", For: GLSL, After: "zero-variables", Quirk: quirk.UnfencedBarriers, Run: func(u *Unit) { glsl.FenceBarriers(u.Module) }},

	// Down to GLSL 4.30.
	{Name: "bind", For: GLSL, After: "split-resources", Needed: true, Leaves: hook.Printable, Run: func(u *Unit) { u.gl.Bind() }},
	{Name: "glsl-builtins", For: GLSL, After: "bind", Needed: true, Run: func(u *Unit) { u.gl.Builtins() }},
	{Name: "signed-builtins", For: GLSL, After: "glsl-builtins", Quirk: quirk.SignedBuiltins, Run: func(u *Unit) { u.gl.SignedBuiltins() }},
	{Name: "compare-for-not", For: GLSL, After: "glsl-builtins", Quirk: quirk.SwizzledNot, Run: func(u *Unit) { u.gl.CompareForNot() }},
	{Name: "wide-builtins", For: GLSL, After: "glsl-builtins", Quirk: quirk.WideBuiltins, Run: func(u *Unit) { u.gl.WideBuiltins() }},
	{Name: "word-blocks", For: GLSL, After: "glsl-builtins", Needed: true, Run: func(u *Unit) { u.gl.WordBlocks() }},
	{Name: "hide-constants", For: GLSL, After: "word-blocks", Quirk: quirk.RepeatedLoads, Run: func(u *Unit) { glsl.HideConstants(u.Module) }},
	{Name: "keep-loads", For: GLSL, After: "hide-constants", Quirk: quirk.MovedLoads, Run: func(u *Unit) { u.gl.KeepLoads() }},
}

// translatedPasses end the table for WGSL that native wgpu translates for Metal or
// Direct3D 12. A web page is linked without these too.
var translatedPasses = []Pass{
	{Name: "float-signs", For: WGSL, After: "wgsl-functions", Quirk: quirk.IntegerSign, Run: func(u *Unit) { u.arith.FloatSigns() }},
	{Name: "exact-packing", For: WGSL, After: "finite-functions", Quirk: quirk.RoughPacking, Run: func(u *Unit) { u.arith.ExactPacking() }},
	{Name: "highest-bits", For: WGSL, After: "flatten", Quirk: quirk.AllOnes, Run: func(u *Unit) { u.arith.HighestBits() }},
	{Name: "wrap-ints", For: WGSL, After: "loop-copies", Quirk: quirk.SignedOverflow, Run: func(u *Unit) { u.arith.WrapInts() }},
	{Name: "least-ints", For: WGSL, After: "wrap-ints", Quirk: quirk.LeastInt, Run: func(u *Unit) { u.arith.LeastInts() }},
	{Name: "fixed-stores", For: WGSL, After: "whole-vectors", Quirk: quirk.VaryingStores, Run: func(u *Unit) { pass.FixedStores(u.Module) }},
	{Name: "plain-switches", For: WGSL, After: "barriers", Quirk: quirk.SwitchJumps, Run: func(u *Unit) { pass.PlainSwitches(u.Module) }},
}

func launched(u *Unit) bool { return u.Launch != nil }

func usesInt64(u *Unit) bool {
	return tree.Any(u.Module, func(e tree.Expr) bool { return e.Type().Kind == tree.Int64 || e.Type().Kind == tree.Uint64 })
}

func isTuned(u *Unit) bool { return u.Tuned }

func hasSpareBuffer(u *Unit) bool { return launched(u) && u.Launch.Spare > u.usedBuffers }

// ifSlowArrays picks the most scalars in an array that stays in the code. Up to the
// second number, a driver that unrolls a loop over it gains more than a buffer saves.
func (u *Unit) ifSlowArrays(slow, otherwise int) int {
	if u.Quirks.Has(quirk.IndexLadders) {
		return slow
	}
	return otherwise
}

// movesLocals asks for a spare buffer only where the gain is speed. Elsewhere the host makes room for one.
func movesLocals(u *Unit) bool {
	return hasSpareBuffer(u) || movesShared(u) || launched(u) && !u.Quirks.Has(quirk.SlowLocals)
}

// moveLocals leaves a GPU's arrays alone, as its own memory is faster than a buffer, up to
// a size that it may not take: NVIDIA's drivers refuse one of 4,096 words, or lose the device.
func moveLocals(u *Unit) {
	if u.Quirks.Has(quirk.SlowLocals) {
		large.Locals(u.Module, u.ifSlowArrays(64, 256), large.CoreGroups, !u.Unguarded)
	} else {
		large.Locals(u.Module, 2048, large.BusyGroups, !u.Unguarded)
	}
}

func poolBlocks(u *Unit) {
	list := u.pooled()
	coopmat.Detach(u.Module, func(v *tree.Var) bool {
		return slices.ContainsFunc(list, func(b words.Pooled) bool { return b.Var == v })
	})
	words.Pool(u.Module, list, !u.Unguarded)
}

// pooled lists the blocks that the host wants in pools.
func (u *Unit) pooled() (list []words.Pooled) {
	own := make([]*tree.Var, len(u.Resources))
	for v, first := range u.First {
		own[first] = v
	}
	for i := range u.Resources {
		if form, pool := u.Launch.Pooling.Of(i); form != shape.Unpooled {
			r := &u.Resources[i]
			list = append(list, words.Pooled{Resource: r, Var: own[i-r.Element], Form: form, Pool: pool, Range: u.launch.Range(len(list))})
		}
	}
	return list
}

// isMeasured reports whether the host gives the length of a block's last array.
func (u *Unit) isMeasured(v *tree.Var) bool {
	i, ok := u.First[v]
	return ok && u.Launch.Measures(i, &u.Resources[i])
}

func lacksTypes(u *Unit) bool {
	return slices.ContainsFunc(u.Module.Uses, func(use tree.FeatureUse) bool {
		return use.Feature&u.Lacks&emulate.Features != 0 || use.Feature == tree.FeatureDouble && u.Output == WGSL
	})
}

// storesParts reports whether a store to a block may become atomic operations.
func (u *Unit) storesParts(r *resource.Resource) bool {
	return r.Written && emulate.SharesWords(r.Layout, u.Lacks)
}
