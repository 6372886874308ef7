package array

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Reduce combines the values of an expression along some axes with op, or with no axes along all. The expression is as in
// Map, over the shape that the arrays in args broadcast to, and its values are never stored. dst has that shape without
// the axes, or with each of them as 1. The values convert to T and are combined as Ts, or for Half as float32s.
//
// The operands form a tree, so a float sum is as accurate as a pairwise one. They keep their row-major order
// unless op is known to commute. No operands give op's identity. Scratch: at most 4% of the values.
func Reduce[T Element](ctx context.Context, dst *Array[T], op algo.Op, expr string, args compute.Args, axes ...int) error {
	return reduce(begin(ctx, "Reduce", named{"dst", dst}), dst.erased(), op, expr, args, axes)
}

// Sum is Reduce of x with algo.OpAdd.
func Sum[T Element](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	return reduce(begin(ctx, "Sum", named{"dst", dst}, named{"x", x}), dst.erased(), algo.OpAdd, "x", compute.Args{"x": x}, axes)
}

// Min is Reduce of x with algo.OpMin, in which a NaN wins.
func Min[T Float | Integer](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	return reduce(begin(ctx, "Min", named{"dst", dst}, named{"x", x}), dst.erased(), algo.OpMin, "x", compute.Args{"x": x}, axes)
}

// Max is Reduce of x with algo.OpMax, in which a NaN wins.
func Max[T Float | Integer](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	return reduce(begin(ctx, "Max", named{"dst", dst}, named{"x", x}), dst.erased(), algo.OpMax, "x", compute.Args{"x": x}, axes)
}

func reduce(j *job.Job, dst view, op algo.Op, expr string, args compute.Args, axes []int) error {
	if recall(j, &args, op, expr, axes) {
		return j.End()
	}
	f, dst := foldFor(j, dst, args, axes)
	f.statistic, f.expr, f.taken, f.finish = operatorOf(j, op, dst.kind), expr, dst.kind.operand(), "s"
	f.into(j, dst)
	return j.End()
}

// foldFor returns a fold of the arrays in args, and dst in its kept shape.
func foldFor(j *job.Job, dst view, args compute.Args, axes []int) (*fold, view) {
	f := &fold{args: withViews(j, args)}
	f.shape = commonShape(j, f.args)
	if f.choose(j, axes); j.Err != nil {
		return f, dst
	}
	dropped := picked(f.shape, axesLast(f.shape, f.axes)[:len(f.shape)-len(f.axes)])
	if slices.Equal(dst.shape, dropped) || len(dropped) == 0 && dst.len() == 1 {
		dst, _ = dst.reshape(f.kept())
	}
	j.Require(slices.Equal(dst.shape, f.kept()), "dst has the shape %v, and the shape %v reduced along the axes %v is %v or %v",
		tuple(dst.shape), tuple(f.shape), tuple(f.axes), tuple(dropped), tuple(f.kept()))
	return f, writable(j, "dst", dst)
}

// choose sets the axes from a caller's, for which none means all.
func (f *fold) choose(j *job.Job, axes []int) {
	var err error
	f.axes, err = axesIn(f.shape, choose(len(axes) == 0, upTo(len(f.shape)), axes))
	j.Note(err)
	slices.Sort(f.axes)
}

// commonShape returns the shape that the views among args broadcast to.
func commonShape(j *job.Job, args compute.Args) (shape []int) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		v, ok := args[name].(view)
		if !ok {
			continue
		}
		for _, earlier := range names {
			other := args[earlier].(view).shape
			_, ok := broadcastShapes(other, v.shape)
			j.Require(ok, "%s has the shape %v and %s has %v, which do not broadcast together", earlier, tuple(other), name, tuple(v.shape))
		}
		shape, _ = broadcastShapes(shape, v.shape)
		names = append(names, name)
	}
	j.Require(len(names) > 0, "args has no array that is not Indexed, so there is no shape to reduce")
	_, err := count(shape)
	j.Note(err)
	return shape
}

// operand returns the kind that an operator's operands and result convert to, for a destination of k.
func (k kind) operand() kind { return choose(k.scalar == tree.Half, kindFloat, k) }

// operatorOf returns the statistic that combines elements of a kind with op. Its user text has the function OPERATE(a, b).
func operatorOf(j *job.Job, op algo.Op, k kind) statistic {
	value, traits := k.value(), job.TraitsOf(op.Expr)
	s := statistic{name: "OPERATOR", element: value, total: value, identity: identityOf(j, op.Identity, k), ordered: !traits.Commutes}
	operands := scope{parameters: []parameter{{name: "a", kind: value}, {name: "b", kind: value}}, double: value == kindDouble, complex: k.complex}
	// A small integer wraps round at each step, as it would in Go.
	s.user = operands.function(j, "operator", op.Expr, k.operand())
	s.macros = job.Macros{"OPERATE(a, b)": value.glsl() + "(operator(a, b))"}
	if value.scalar.IsFloat() && traits.OnFloats != "" {
		s.macros["OPERATE(a, b)"] = traits.OnFloats + "(a, b)"
	}
	return s
}

// identityOf returns an Op's identity as the Go value of a uniform.
func identityOf(j *job.Job, identity float64, k kind) any {
	if !k.scalar.IsInteger() {
		j.Require(k == kindDouble || job.FitsFloat32(identity), "the Op's Identity, %v, is past the range of a float32", identity)
		return choose[any](k.complex, complex(identity, 0), identity)
	}
	least, greatest := k.bounds()
	if math.IsInf(identity, 0) {
		return choose[any](identity < 0, least, greatest)
	}
	j.Require(identity == math.Trunc(identity) && identity >= float64(least) && identity < float64(greatest)+1,
		"the Op's Identity, %v, is not a whole number from %d to %d", identity, least, greatest)
	return choose[any](identity < 0, int64(identity), uint64(identity))
}

// ArgMin stores the index of the first least element along some axes, or with no axes along all. With several
// axes it is a row-major index within them. As in Min a NaN wins, and -0 equals +0. dst has a shape as in Reduce.
func ArgMin[I Index, T Float | Integer](ctx context.Context, dst *Array[I], x *Array[T], axes ...int) error {
	return place(begin(ctx, "ArgMin", named{"dst", dst}, named{"x", x}), dst.erased(), x.erased(), algo.Ascending, axes)
}

// ArgMax is ArgMin for the greatest element. A NaN wins here too.
func ArgMax[I Index, T Float | Integer](ctx context.Context, dst *Array[I], x *Array[T], axes ...int) error {
	return place(begin(ctx, "ArgMax", named{"dst", dst}, named{"x", x}), dst.erased(), x.erased(), algo.Descending, axes)
}

func place(j *job.Job, dst, x view, order algo.Order, axes []int) error {
	if j.Recall(axes) {
		return j.End()
	}
	f, dst := foldFor(j, dst, compute.Args{"x": x}, axes)
	if j.Err != nil {
		return j.End()
	}
	j.Require(f.length() > 0 || dst.len() == 0, "x, of shape %v, has no element along the axes %v", tuple(x.shape), tuple(f.axes))
	inRow := slices.Repeat([]int{1}, x.rank())
	for _, axis := range f.axes {
		inRow[axis] = x.shape[axis]
	}
	long := x.kind.size() == 8
	pair := kindUint.times(choose(long, 4, 2))
	f.statistic = statistic{name: "PLACE", element: pair, total: pair, identity: slices.Repeat([]uint32{math.MaxUint32}, pair.lanes), macros: job.Macros{
		"LONG": long, "KEY_" + x.kind.value().glsl(): true, "FLIP": choose(order == algo.Descending, "~0u", "0u"),
	}}
	f.expr, f.finish, f.args["index"] = choose(long, "uvec4(x, index, 0)", "uvec2(x, index)"), choose(long, "s.z", "s.y"), positions(inRow)
	if x.kind.scalar == tree.Half {
		f.expr = "uvec2(floatBitsToUint(x), index)"
	} else if x.kind.size() >= 4 {
		f.args["x"] = x.as(x.kind.bits())
	}
	f.into(j, dst)
	return j.End()
}
