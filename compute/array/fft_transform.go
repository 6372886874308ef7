package array

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array/internal/radix"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A term is one end of a transform, with an expression that is fused into its kernel and may call glsl/fourier.glsl.
// The views among its args broadcast to the shape of its own.
type term struct {
	view
	expr string
	args compute.Args
}

// A transform is the forward DFT of n points along the last axis. Its methods reduce it to those that one kernel can do.
type transform struct {
	n int
	// from's expression gives the points, and names its view x. If that has fewer than n, the others are zero.
	from term
	// to's expression gives what is stored in its view, which may take fewer than n. It has a %s for the
	// point. The two views are the same or apart.
	to term
	// These are for a real signal of 2n samples, which are the points' parts in turn. With realIn, to gets the first n + 1
	// points of its spectrum. With realOut, from is those and has no expression but x, and the result is the conjugate.
	realIn, realOut bool
}

// with returns a term whose expression is a format's, of the old one, and that has more args.
func (t term) with(format string, more compute.Args) term {
	t.expr, t.args = fmt.Sprintf(format, t.expr), t.argsWith(more)
	return t
}

func (t term) argsWith(more compute.Args) compute.Args {
	args := compute.Args{"library": library("fourier.glsl")}
	maps.Copy(args, t.args)
	maps.Copy(args, more)
	return args
}

// each changes all of a term's views alike.
func (t term) each(change func(view) view) term {
	t.args = maps.Clone(t.args)
	for name, value := range t.args {
		if v, ok := value.(view); ok {
			v, _ = v.broadcast(t.shape)
			t.args[name] = change(v)
		}
	}
	t.view = change(t.view)
	return t
}

// points is the length of a row.
func (v view) points() int { return v.shape[v.rank()-1] }

// first returns the start of each row.
func (v view) first(n int) view { return v.cut(v.rank()-1, 0, n, 1) }

// folded returns each row as so many rows, one after another.
func (v view) folded(rows int) view {
	last, cols := v.rank()-1, v.points()/rows
	return v.splice(last, last+1, []int{rows, cols}, []int{cols * v.strides[last], v.strides[last]})
}

// columns returns the columns of folded as rows.
func (v view) columns(rows int) view { return v.folded(rows).rowsAlong(v.rank() - 1) }

// withRoots adds the n and the unit that turn takes.
func withRoots(n int, args compute.Args) compute.Args {
	args["n"], args["unit"] = uint32(n), float32(math.Pi/2/float64(n))
	return args
}

// scratchLike returns scratch whose axes lie in memory in the order of a view's.
func scratchLike(j *job.Job, k kind, like view, shape []int) view {
	order, back := like.byStride(0, like.rank()), make([]int, like.rank())
	for place, axis := range order {
		back[axis] = place
	}
	return scratch(j, k, picked(shape, order)).permute(back)
}

// zeros is scratch that has been cleared.
func zeros(j *job.Job, k kind, shape []int) view {
	v := scratch(j, k, shape)
	job.Fill(j, v.bytes, 0)
	return v
}

// shapeWith returns a view's shape with another length of row.
func (v view) shapeWith(points int) []int { return append(slices.Clone(v.shape[:v.rank()-1]), points) }

func (t transform) run(j *job.Job) {
	j.Releasing(func() {
		switch {
		case j.Err != nil:
		case t.realOut && (!radix.Smooth(t.n) || !t.fits(j)):
			t.zipping().run(j)
		case !radix.Smooth(t.n) && t.realIn:
			t.throughResult(j)
		case !radix.Smooth(t.n):
			t.bluestein(j)
		case t.fits(j):
			t.short(j)
		case t.from.points() < t.n:
			t.throughInput(j)
		case t.to.points() != t.n:
			t.throughResult(j)
		default:
			t.fourStep(j)
		}
	})
}

// short is for a length that a workgroup holds. It moves rows that reach over much of a binding.
func (t transform) short(j *job.Job) {
	far := func(end term) (found bool) {
		end.each(func(v view) view {
			found = found || v.bytes != nil && v.reach(v.rank()-1)*v.kind.size() > room(j)/2
			return v
		})
		return found
	}
	switch {
	case far(t.from):
		t.zipping().throughInput(j)
	case far(t.to):
		t.zipping().throughResult(j)
	default:
		t.launch(j)
	}
}

// zipping returns the transform without realOut, whose work from's expression then does.
func (t transform) zipping() transform {
	if x := t.from.view; t.realOut {
		args := compute.Args{"opposite": x.cut(x.rank()-1, t.n, t.n, -1), "k": positions([]int{t.n})}
		t.from, t.realOut = term{x.first(t.n), "zipped(x, opposite, turn(k, n, unit), k == 0)", withRoots(2*t.n, args)}, false
	}
	return t
}

// throughInput first stores all the points in contiguous scratch.
func (t transform) throughInput(j *job.Job) {
	points := choose(t.from.points() < t.n, zeros, scratch)(j, kindComplex, t.from.shapeWith(t.n))
	mapTo(j, points.first(t.from.points()), t.from.expr, t.from.argsWith(compute.Args{"x": t.from.view}))
	t.from = term{points, "x", nil}
	t.run(j)
}

// throughResult stores the whole transform in contiguous scratch, and works out to's expression from there.
func (t transform) throughResult(j *job.Job) {
	points, last := scratch(j, kindComplex, t.to.shapeWith(t.n)), t.to.rank()-1
	transform{n: t.n, from: t.from, to: term{points, "%s", nil}}.run(j)
	store := func(to term, point string, args compute.Args) {
		mapTo(j, to.view, fmt.Sprintf(to.expr, point), to.argsWith(args))
	}
	if !t.realIn {
		store(t.to, "s", compute.Args{"s": points.first(t.to.points())})
		return
	}
	// Points 0 and n both come from point 0.
	unzip := func(first, count, step int, s, opposite view) {
		part := func(v view) view { return v.cut(v.rank()-1, first, count, step) }
		store(t.to.each(part), "(0.5 * unzipped(s, opposite, turn(k, n, unit)))",
			withRoots(2*t.n, compute.Args{"s": s, "opposite": opposite, "k": part(positions([]int{t.n + 1}))}))
	}
	unzip(0, 2, t.n, points.first(1), points.first(1))
	unzip(1, t.n-1, 1, points.cut(last, 1, t.n-1, 1), points.cut(last, t.n-1, t.n-1, -1))
}

// fourStep takes a row as a matrix. One kernel transforms its columns, turns the
// points, and stores the transpose. The columns of that are transformed in their turn.
func (t transform) fourStep(j *job.Job) {
	height := heightFor(j, t.n)
	width := t.n / height
	between := scratchLike(j, kindComplex, t.to.view, t.to.shape)
	turning := withRoots(t.n, compute.Args{"column": positions([]int{width, 1}), "k": positions([]int{height})})
	transform{
		n:    height,
		from: t.from.each(func(v view) view { return v.columns(height) }),
		to:   term{between.folded(width), "%s * turn(column * k, n, unit)", turning},
	}.run(j)
	transform{n: width, from: term{between.columns(width), "x", nil}, to: t.to.each(func(v view) view { return v.columns(width) })}.run(j)
}

// heightFor returns a factor of n for which a workgroup holds some columns. It is near to the root that leaves the fewest steps.
func heightFor(j *job.Job, n int) (height int) {
	most := j.Points / fewestAcross
	steps := max(math.Ceil(math.Log2(float64(n))/math.Log2(float64(most))), 2)
	off := func(factor int) float64 { return math.Abs(math.Log2(float64(factor)) - math.Log2(float64(n))/steps) }
	for factor := 2; factor <= min(most, n/2); factor++ {
		if n%factor == 0 && (height == 0 || off(factor) <= off(height)) && holds(j, factor, fewestAcross) {
			height = factor
		}
	}
	return height
}

// bluestein is for a length with a large prime factor. As 2jk is j² + k² - (k - j)², the transform
// is a convolution with a chirp, which transforms of any ample length can do.
func (t transform) bluestein(j *job.Job) {
	if int64(t.n) > job.MostElements/4 {
		j.Fail(compute.ErrLimit, "a transform of %d points has a prime factor above 13, and the most for such a length is %d", t.n, job.MostElements/4)
		return
	}
	m := radix.Ample(2*t.n - 1)
	spectra := scratchLike(j, kindComplex, t.to.view, t.to.shapeWith(m))
	chirp, response := scratch(j, kindComplex, []int{m}), scratch(j, kindComplex, []int{m})
	mapTo(j, chirp, "chirp(min(i, m - i), n / 2u, unit)", withRoots(2*t.n, compute.Args{"m": m, "library": library("fourier.glsl")}))
	transform{n: m, from: term{chirp, "x", nil}, to: term{response, "%s * scale", compute.Args{"scale": float32(1 / float64(m))}}}.run(j)
	transform{n: m, from: t.from.with("(%s) * wave", compute.Args{"wave": chirp.first(t.from.points())}), to: term{spectra, "%s", nil}}.run(j)
	// The chirp is even, so its conjugate's spectrum is its spectrum's conjugate.
	to := term{t.to.view, fmt.Sprintf(t.to.expr, "(conj(%s) * wave)"), t.to.argsWith(compute.Args{"wave": chirp.first(t.to.points())})}
	transform{n: m, from: term{spectra, "conj(x) * response", compute.Args{"response": response}}, to: to}.run(j)
}
