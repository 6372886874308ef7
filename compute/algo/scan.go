package algo

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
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
	if j.Recall(op) {
		return j.End()
	}
	sameLength(j, named{"dst", dst}, named{"src", src})
	o := operatorOf[T](j, op)
	if src.Len() == 0 { // still find a wrong expression
		reduce(j, nil, src, nil, o)
	}
	scan(j, dst, src, o, inclusive)
	return j.End()
}

// scan reduces each tile, scans those totals, and then scans each tile from its total.
// It reads src only once if it can: see lookback.glsl. That adds in no fixed order, which
// floats would show, and may read a tile of src again, which must not have been overwritten.
// A processor reads integers once too, where it leaves them all to one workgroup.
func scan[T Number](j *job.Job, dst, src *compute.Buffer[T], op operator[T], inclusive bool) {
	same := inPlace(j, job.Words(j, dst), "src", job.Words(j, src))
	k, args := op.kernel(j, "scan.comp"), compute.Args{"identity": op.identity}
	k.Macros["INCLUSIVE"], k.Macros["IN_PLACE"] = inclusive, same
	var carries *compute.Buffer[T]
	tile := j.Tile()
	switch tiles := ceilDiv(src.Len(), tile); {
	case tiles < 2:
	case glslType[T]() != "float" && src.Len() <= min(j.ScanAlone, j.Most):
		tile = src.Len() &^ (16*job.Lanes - 1)
		k.Macros["ALONE"], args["span"], args["Total"] = true, tile, job.Scratch[T](j, 1)
	case !j.Processor && tiles <= j.FewTiles: // which saves a launch
		k.Macros["CARRIES"], k.Macros["TOTALS"], args["carries"] = true, true, reduceTiles(j, nil, src, nil, op)
	case j.Window > 0 && op.addsIntegers && !same && src.Len() <= j.Most:
		states := job.Scratch[uint32](j, 2*tiles)
		mapTo(j, states, "0u", nil) // among kernels, WebGPU takes longer over a Fill
		k.Bare, k.Macros["WINDOW"], args["states"], args["spins"] = true, j.Window, states, j.Spins
	default:
		carries = reduceTiles(j, nil, src, nil, op)
		scan(j, carries, carries, op, false)
	}
	for from, to := range j.Pieces(src.Len()) {
		if args["dst"] = job.View(j, dst, from, to); !same {
			args["src"] = job.View(j, src, from, to)
		}
		if k.Macros["TOTALS"] != nil {
			args["origin"] = from / tile
		} else if carries != nil {
			k.Macros["CARRIES"], args["carries"] = true, job.View(j, carries, from/j.Tile(), ceilDiv(to, j.Tile()))
		}
		launchTiles(j, k, to-from, tile, args)
	}
}
