package array

import (
	"context"
	"math"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Mean stores the mean of x along some axes, or with no axes along all. It is Sum divided by the count, and a NaN if that is 0.
func Mean[T Float | complex64](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	j := begin(ctx, "Mean", named{"dst", dst}, named{"x", x})
	if j.Recall(axes) {
		return j.End()
	}
	f, out := foldFor(j, dst.erased(), compute.Args{"x": x}, axes)
	f.statistic, f.expr = operatorOf(j, algo.OpAdd, working(out, erase(x))), "x"
	f.finish, f.finishArgs = "s / n", compute.Args{"n": float64(f.length())}
	f.into(j, out)
	return j.End()
}

// Variance stores the mean squared deviation of x from its mean along some axes, as NumPy's var does. It reads x
// once, and loses no accuracy to an offset that is far larger than the spread. dst has a shape as in Reduce.
func Variance[T Float](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	return variance(begin(ctx, "Variance", named{"dst", dst}, named{"x", x}), dst.erased(), erase(x), 0, axes)
}

// SampleVariance is Variance with a divisor of one less than the count, as with NumPy's ddof=1.
func SampleVariance[T Float](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	return variance(begin(ctx, "SampleVariance", named{"dst", dst}, named{"x", x}), dst.erased(), erase(x), 1, axes)
}

func variance(j *job.Job, dst, x view, fewer int, axes []int) error {
	if j.Recall(axes) {
		return j.End()
	}
	requireReal(j, x)
	f, dst := foldFor(j, dst, compute.Args{"x": x}, axes)
	f.statistic, f.expr = moments(working(dst, x)), "x"
	f.finish, f.finishArgs = "s.w / n", compute.Args{"n": float64(max(f.length()-fewer, 0))}
	f.into(j, dst)
	return j.End()
}

func requireReal(j *job.Job, x view) {
	j.Require(!x.kind.complex, "x is complex; pass array.Real(x) or array.Imag(x)")
}

// working returns the kind to compute a statistic in: one that holds every element of x, as well as the result.
func working(dst, x view) kind {
	wide := x.kind == kindDouble || x.kind.scalar.IsInteger() && x.kind.size() >= 4
	return choose(wide && !dst.kind.complex, kindDouble, dst.kind.value())
}

func moments(k kind) statistic {
	return statistic{name: "MOMENTS", element: k, total: k.times(4), identity: [4]float64{}, macros: job.Macros{"REAL": k.glsl()}}
}

// normalising returns a fold of x along the axes whose result has x's shape, as dst must.
func normalising(j *job.Job, dst, x view, axes []int) *fold {
	requireReal(j, x)
	requireShape(j, "dst", dst, "x", x)
	f := &fold{shape: writable(j, "dst", dst).shape, expr: "x", args: compute.Args{"x": x}, finishArgs: compute.Args{"x": x}}
	f.choose(j, choose(len(axes) == 0, []int{-1}, axes))
	return f
}

// Softmax sets dst to exp(x) divided by its sum along some axes, or with no axes along the last. No element is
// too large for it. One of minus infinity gives 0, which is how to mask it; a row of nothing else gives NaNs.
func Softmax[T Float](ctx context.Context, dst *Array[T], x Any, axes ...int) error {
	j := begin(ctx, "Softmax", named{"dst", dst}, named{"x", x})
	if j.Recall(axes) {
		return j.End()
	}
	f, k := normalising(j, dst.erased(), erase(x), axes), working(dst.erased(), erase(x))
	lowest := choose(k == kindDouble, -math.MaxFloat64, -math.MaxFloat32)
	f.statistic, f.finish = statistic{name: "EXPONENTIALS", element: k, total: k.times(2), identity: [2]float64{lowest, 0}}, "exp(x - s.x) * (1.0 / s.y)"
	f.over(j, dst.erased())
	return j.End()
}

// A Norm has the settings of LayerNorm and RMSNorm.
type Norm struct {
	// The result is multiplied by Gain, and then Bias is added. Each is broadcast to its shape, or is nil.
	Gain, Bias Any
	// Epsilon is added to the variance or the mean square. If it is 0 it is 1e-5.
	Epsilon float64
}

// LayerNorm sets dst to (x - mean) / sqrt(variance + epsilon) * gain + bias, with the mean and the Variance
// along some axes, or with no axes along the last.
func LayerNorm[T Float](ctx context.Context, dst *Array[T], x Any, norm Norm, axes ...int) error {
	j := begin(ctx, "LayerNorm", named{"dst", dst}, named{"x", x})
	if norm.recall(j, axes) {
		return j.End()
	}
	f := normalising(j, dst.erased(), erase(x), axes)
	f.statistic, f.finishArgs["library"] = moments(working(dst.erased(), erase(x))), library("deviation.glsl")
	return norm.apply(j, f, dst.erased(), "deviation(x, s.y, s.z) * inversesqrt(s.w / n + epsilon)")
}

// RMSNorm sets dst to x / sqrt(mean of x² + epsilon) * gain + bias, with the mean along some axes, or with no axes along the last.
func RMSNorm[T Float](ctx context.Context, dst *Array[T], x Any, norm Norm, axes ...int) error {
	j := begin(ctx, "RMSNorm", named{"dst", dst}, named{"x", x})
	if norm.recall(j, axes) {
		return j.End()
	}
	f, k := normalising(j, dst.erased(), erase(x), axes), working(dst.erased(), erase(x))
	f.statistic, f.expr = operatorOf(j, algo.OpAdd, k), k.glsl()+"(x) * x"
	return norm.apply(j, f, dst.erased(), "x * inversesqrt(s / n + epsilon)")
}

func (norm Norm) recall(j *job.Job, axes []int) bool {
	return recall(j, &compute.Args{"Gain": norm.Gain, "Bias": norm.Bias}, norm.Epsilon, axes)
}

func (norm Norm) apply(j *job.Job, f *fold, dst view, expr string) error {
	j.Require(norm.Epsilon >= 0, "Epsilon is %v; it cannot be negative", norm.Epsilon)
	f.finish, f.finishArgs["n"], f.finishArgs["epsilon"] = expr, float64(f.length()), choose(norm.Epsilon == 0, 1e-5, norm.Epsilon)
	if norm.Gain != nil {
		f.finish, f.finishArgs["Gain"] = f.finish+" * Gain", norm.Gain
	}
	if norm.Bias != nil {
		f.finish, f.finishArgs["Bias"] = f.finish+" + Bias", norm.Bias
	}
	f.over(j, dst)
	return j.End()
}
