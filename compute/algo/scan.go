package algo

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
)

// InclusiveScan sets dst[i] to the combination of src[0] to src[i]: with OpAdd, to the
// running sum. dst is as long as src, and may be src. Each result is a tree of
// logarithmic depth, so a float sum has the error of a pairwise one, and is the same in
// every run. Scratch: under 0.1% of src.
func InclusiveScan[T Number](ctx context.Context, dst, src *compute.Buffer[T], op Op) error {
	return checkedScan(ctx, "InclusiveScan", dst, src, op, true)
}

// ExclusiveScan is InclusiveScan with src[i] left out of dst[i], so dst[0] is op's identity.
func ExclusiveScan[T Number](ctx context.Context, dst, src *compute.Buffer[T], op Op) error {
	return checkedScan(ctx, "ExclusiveScan", dst, src, op, false)
}

func checkedScan[T Number](ctx context.Context, name string, dst, src *compute.Buffer[T], op Op, inclusive bool) error {
	j := begin(ctx, name, named{"dst", dst}, named{"src", src})
	j.sameLength(named{"dst", dst}, named{"src", src})
	o := operatorOf[T](j, op)
	if src.Len() == 0 { // still find a wrong expression
		reduce(j, nil, src, nil, o)
	}
	scan(j, dst, src, o, inclusive)
	return j.end()
}

// scan reduces each tile, scans those totals, and then scans each tile from its total.
// It reads src only once if it can: see lookback.glsl. That adds in no fixed order, which
// floats would show, and may read a tile of src again, which must not have been overwritten.
// A processor reads integers once too, where it leaves them all to one workgroup.
func scan[T Number](j *job, dst, src *compute.Buffer[T], op operator[T], inclusive bool) {
	same := inPlace(j, words(j, dst), "src", words(j, src))
	k, args := op.kernel(j, "scan.comp"), compute.Args{"identity": op.identity}
	k.macros["INCLUSIVE"], k.macros["IN_PLACE"] = inclusive, same
	var carries *compute.Buffer[T]
	tile := j.tile()
	switch tiles := ceilDiv(src.Len(), tile); {
	case tiles < 2:
	case glslType[T]() != "float" && src.Len() <= min(j.scanAlone, j.most):
		tile = src.Len() &^ (16*lanes - 1)
		k.macros["ALONE"], args["span"], args["Total"] = true, tile, scratch[T](j, 1)
	case j.window > 0 && op.addsIntegers && !same && src.Len() <= j.most:
		states := scratch[uint32](j, 2*tiles)
		mapTo(j, states, "0u", nil) // among kernels, WebGPU takes longer over a Fill
		k.bare, k.macros["WINDOW"], args["states"], args["spins"] = true, j.window, states, j.spins
	default:
		carries = reduceTiles(j, nil, src, nil, op)
		scan(j, carries, carries, op, false)
	}
	for from, to := range j.pieces(src.Len()) {
		if args["dst"] = view(j, dst, from, to); !same {
			args["src"] = view(j, src, from, to)
		}
		if carries != nil {
			k.macros["CARRIES"], args["carries"] = true, view(j, carries, from/j.tile(), ceilDiv(to, j.tile()))
		}
		j.launchTiles(k, to-from, tile, args)
	}
}
