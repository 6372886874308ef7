package algo

import (
	"context"
	"math"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Reduce combines all the elements of x with op, and waits for the result, which for
// an empty buffer is op's identity. The operands form a balanced tree that depends only
// on the length and the device, so a float sum is a pairwise sum, and the same in every
// run. Scratch: under 0.1% of x.
func Reduce[T Number](ctx context.Context, x *compute.Buffer[T], op Op) (T, error) {
	return reduceNow(ctx, "Reduce", x, op)
}

// ReduceInto is Reduce without the wait. It stores the result in dst, which has one
// element, and may be a view that starts anywhere.
func ReduceInto[T Number](ctx context.Context, dst, x *compute.Buffer[T], op Op) error {
	j := begin(ctx, "ReduceInto", named{"x", x})
	return resultInto(j, "dst", dst, func() *compute.Buffer[T] { return reduce(j, dst, x, nil, operatorOf[T](j, op)) }, nil, op)
}

// Sum is Reduce with OpAdd.
func Sum[T Number](ctx context.Context, x *compute.Buffer[T]) (T, error) {
	return reduceNow(ctx, "Sum", x, OpAdd)
}

// Min is Reduce with OpMin. For an empty buffer it returns T's greatest value, or +Inf.
func Min[T Number](ctx context.Context, x *compute.Buffer[T]) (T, error) {
	return reduceNow(ctx, "Min", x, OpMin)
}

// Max is Reduce with OpMax. For an empty buffer it returns T's least value, or -Inf.
func Max[T Number](ctx context.Context, x *compute.Buffer[T]) (T, error) {
	return reduceNow(ctx, "Max", x, OpMax)
}

func reduceNow[T Number](ctx context.Context, name string, x *compute.Buffer[T], op Op) (T, error) {
	return reduced(begin(ctx, name, named{"x", x}), x, nil, op)
}

// reduced waits for what reduce gives, and ends the job. The host adds up the last few
// totals sooner than one more launch would. It does so in a GPU's order, which gives the same bits.
func reduced[T Number](j *job.Job, x, y *compute.Buffer[T], op Op) (T, error) {
	const quads = 4 * job.Threads // a thread adds its own two, which lie so far apart
	if !j.Recall(op) {
		o := operatorOf[T](j, op)
		most := choose(o.addsIntegers || o.adds && !j.Processor, 2*quads, 1)
		before := j.Launches
		totals := reduceTiles(j, nil, x, y, o)
		for j.Err == nil && totals.Len() > most {
			before = j.Launches
			totals = reduceTiles(j, nil, totals, nil, o)
		}
		job.Read(j, totals, j.Launches == before+1)
	}
	sums, err := job.EndWith[T](j)
	for apart := 1; apart < len(sums); apart *= 2 {
		if apart == 4 && len(sums) > quads {
			for i := quads; i < len(sums); i += 4 {
				sums[i-quads] += sums[i]
			}
			sums = sums[:quads]
		}
		for i := 0; i+apart < len(sums); i += 2 * apart {
			sums[i] += sums[i+apart]
		}
	}
	return sums[0], err
}

// Dot waits for the sum of x[i] * y[i], which it adds up as Reduce does.
func Dot[T Number](ctx context.Context, x, y *compute.Buffer[T]) (T, error) {
	j := begin(ctx, "Dot", named{"x", x}, named{"y", y})
	sameLength(j, named{"x", x}, named{"y", y})
	return reduced(j, x, y, OpAdd)
}

// DotInto is Dot without the wait; dst is as in ReduceInto.
func DotInto[T Number](ctx context.Context, dst, x, y *compute.Buffer[T]) error {
	j := begin(ctx, "DotInto", named{"x", x}, named{"y", y})
	sameLength(j, named{"x", x}, named{"y", y})
	return resultInto(j, "dst", dst, func() *compute.Buffer[T] { return reduce(j, dst, x, y, operatorOf[T](j, OpAdd)) }, nil)
}

// reduce returns the buffer that holds the reduction of x or, if y is not nil, of x * y.
// That is scratch, or dst if it is not nil and there are several levels.
func reduce[T Number](j *job.Job, dst, x, y *compute.Buffer[T], op operator[T]) *compute.Buffer[T] {
	totals := reduceTiles(j, nil, x, y, op)
	for j.Err == nil && totals.Len() > 1 {
		totals = reduceTiles(j, choose(totals.Len() <= j.Tile(), dst, nil), totals, nil, op)
	}
	return totals
}

// reduceTiles is one level of reduce. It stores a value for each tile, and at least one,
// in totals or if that is nil in scratch.
func reduceTiles[T Number](j *job.Job, totals, x, y *compute.Buffer[T], op operator[T]) *compute.Buffer[T] {
	n := x.Len()
	if totals == nil {
		totals = job.Scratch[T](j, max(ceilDiv(n, j.Tile()), 1))
	}
	if n == 0 { // reducing the identity still finds a wrong expression
		n, x, y = 1, job.Scratch[T](j, 1), nil
		job.Fill(j, x, op.identity)
	}
	k, args := op.kernel(j, "reduce.comp"), compute.Args{"identity": op.identity}
	k.Macros["COMMUTES"] = op.commutes
	for from, to := range j.Pieces(n) {
		args["src"], args["dst"] = job.View(j, x, from, to), job.View(j, totals, from/j.Tile(), ceilDiv(to, j.Tile()))
		if y != nil {
			k.Macros["DOT"], args["other"] = true, job.View(j, y, from, to)
		}
		launchReduce(j, k, to-from, args)
	}
	return totals
}

// launchReduce runs reduce.comp on n elements. A processor's kernel has no WIDE form.
func launchReduce(j *job.Job, k job.Kernel, n int, args compute.Args) {
	if !j.Processor {
		launchTiles(j, k, n, j.Tile(), args)
	} else if n > 0 {
		k.Macros["WIDE"], args["n"], args["first"] = false, n, 0
		j.Launch(k, groups(ceilDiv(n, j.Tile())), args)
	}
}

// ArgMin waits for the index of the first least element of x, or -1 if x is empty.
// If x has a NaN it is that of the first, as Min gives NaN. -0 equals +0.
func ArgMin[T Number](ctx context.Context, x *compute.Buffer[T]) (int, error) {
	return placeNow(begin(ctx, "ArgMin", named{"x", x}), x, Ascending)
}

// ArgMax is ArgMin for the greatest element. A NaN wins here too.
func ArgMax[T Number](ctx context.Context, x *compute.Buffer[T]) (int, error) {
	return placeNow(begin(ctx, "ArgMax", named{"x", x}), x, Descending)
}

// ArgMinInto is ArgMin without the wait; dst is as in ReduceInto. For an empty x it stores math.MaxUint32.
func ArgMinInto[T Number](ctx context.Context, dst *compute.Buffer[uint32], x *compute.Buffer[T]) error {
	j := begin(ctx, "ArgMinInto", named{"x", x})
	return resultInto(j, "dst", dst, func() *compute.Buffer[uint32] { return place(j, x, Ascending) }, nil)
}

// ArgMaxInto is ArgMinInto for the greatest element.
func ArgMaxInto[T Number](ctx context.Context, dst *compute.Buffer[uint32], x *compute.Buffer[T]) error {
	j := begin(ctx, "ArgMaxInto", named{"x", x})
	return resultInto(j, "dst", dst, func() *compute.Buffer[uint32] { return place(j, x, Descending) }, nil)
}

func placeNow[T Number](j *job.Job, x *compute.Buffer[T], order Order) (int, error) {
	index, err := result(j, func() *compute.Buffer[uint32] { return place(j, x, order) }, nil)
	if err != nil || index == math.MaxUint32 {
		return -1, err
	}
	return int(index), nil
}

// place returns scratch that holds the index of the element that an order puts first.
func place[T Number](j *job.Job, x *compute.Buffer[T], order Order) *compute.Buffer[uint32] {
	tiles := ceilDiv(x.Len(), j.Tile())
	pairs := job.Scratch[uint32](j, 2*max(tiles, 1)) // of a key and an index
	if tiles == 0 {
		job.Fill(j, pairs, math.MaxUint32)
	}
	k := job.Kernel{File: "reduce.comp", Threads: j.Team(), Macros: job.Macros{
		"PLACES": true, "COMMUTES": true, "QUADS": j.Quads, "T": "uint", "T4": "uvec4", keyMacro[T](): true, "FLIP": choose(order == Descending, "~0u", "0u"),
	}}
	for from, to := range j.Pieces(x.Len()) {
		dst := job.View(j, pairs, from/j.Tile()*2, pairs.Len())
		launchReduce(j, k, to-from, compute.Args{"src": job.Words(j, job.View(j, x, from, to)), "dst": dst, "origin": from})
	}
	k.Macros = job.Macros{"PLACES": true, "COMMUTES": true, "QUADS": j.Quads, "T": "uvec2", "WIDE": false}
	for tiles > 1 {
		n, src := tiles, pairs
		tiles = ceilDiv(n, j.Tile())
		pairs = job.Scratch[uint32](j, 2*tiles)
		j.Launch(k, groups(tiles), compute.Args{"src": src, "dst": pairs, "n": n, "first": 0})
	}
	return job.View(j, pairs, 1, 2)
}
