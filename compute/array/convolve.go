package array

import (
	"context"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/array/internal/radix"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A Mode says which part of a convolution is wanted, as in SciPy. The lengths are for an axis on which x has n elements and the filter m.
type Mode int

const (
	// Full is all that the two give where they overlap: n + m - 1 elements.
	Full Mode = iota
	// Same is the middle n elements of Full, from number (m - 1) / 2.
	Same
	// Valid is where one lies wholly within the other: |n - m| + 1 elements.
	Valid
)

func (m Mode) String() string {
	if m < Full || m > Valid {
		return "an unknown mode"
	}
	return []string{"Full", "Same", "Valid"}[m]
}

// Convolve sets dst to the convolution of x and filter along their last axis, with zeros beyond their ends, as
// scipy.signal.convolve does. Their other axes broadcast together, and dst has those too. Their elements convert to T,
// or for Half to float32. If either has no element along the axis, Full and Valid have none, and Same is zero.
//
// The products are summed directly, except that Halves, float32s and complex64s go through the FFT if the filter, x and
// the result all have over 128 elements, or in Convolve2D 256. An element's error is then within 10⁻⁶ × ‖x‖₂ × ‖filter‖₂
// however small it is itself, and a NaN or an infinity spreads further than the filter reaches.
// Scratch: up to a few times dst or x.
func Convolve[T Element](ctx context.Context, dst *Array[T], x, filter Any, mode Mode) error {
	return convolve(ctx, "Convolve", dst, x, filter, convolution{axes: 1, mode: mode})
}

// Convolve2D is Convolve along the last two axes. For Valid, one of x and filter must be at least as long as the other on both.
func Convolve2D[T Element](ctx context.Context, dst *Array[T], x, filter Any, mode Mode) error {
	return convolve(ctx, "Convolve2D", dst, x, filter, convolution{axes: 2, mode: mode})
}

// Correlate is Convolve with the filter reversed and conjugated, as scipy.signal.correlate.
func Correlate[T Element](ctx context.Context, dst *Array[T], x, filter Any, mode Mode) error {
	return convolve(ctx, "Correlate", dst, x, filter, convolution{axes: 1, mode: mode, correlate: true})
}

// Correlate2D is Correlate along the last two axes. It is what a neural network's convolution computes.
func Correlate2D[T Element](ctx context.Context, dst *Array[T], x, filter Any, mode Mode) error {
	return convolve(ctx, "Correlate2D", dst, x, filter, convolution{axes: 2, mode: mode, correlate: true})
}

// A convolution has a signal and a filter of dst's rank, whose last axes are the ones that are convolved.
type convolution struct {
	axes           int
	mode           Mode
	correlate      bool
	dst, x, filter view
	start          []int // where dst lies in the full result
}

func convolve(ctx context.Context, name string, dst, x, filter Any, c convolution) error {
	j := begin(ctx, name, named{"dst", dst}, named{"x", x}, named{"filter", filter})
	if j.Recall(c.mode) {
		return j.End()
	}
	c.dst, c.x, c.filter = writable(j, "dst", erase(dst)), erase(x), erase(filter)
	if c.check(j); j.Err != nil || c.dst.len() == 0 {
		return j.End()
	}
	if c.x.len() == 0 || c.filter.len() == 0 {
		mapTo(j, c.dst, "0", nil)
		return j.End()
	}
	c.prepare(j)
	k, taps := c.dst.kind.value(), product(c.lengths(c.filter))
	if (k == kindFloat || k.complex) && min(taps, product(c.lengths(c.dst))) > c.mostTaps() {
		c.bySpectra(j)
	} else {
		c.directly(j)
	}
	return j.End()
}

func (c *convolution) batch(v view) []int   { return v.shape[:v.rank()-c.axes] }
func (c *convolution) lengths(v view) []int { return v.shape[v.rank()-c.axes:] }

// mostTaps is how many products the direct kernel adds for an element. More are slower than the FFT on the CPU device, and would lose accuracy.
func (c *convolution) mostTaps() int { return 128 * c.axes }

// check works out where the result starts, and holds dst to its shape.
func (c *convolution) check(j *job.Job) {
	x, filter := tuple(c.x.shape), tuple(c.filter.shape)
	j.Require(Full <= c.mode && c.mode <= Valid, "the mode is %d; give array.Full, array.Same or array.Valid", int(c.mode))
	j.Require(c.dst.kind.complex || !c.x.kind.complex && !c.filter.kind.complex, "x or filter is complex, and dst is not")
	if j.Require(min(len(x), len(filter)) >= c.axes, "x has the shape %v and filter has %v; each needs %s", x, filter, choose(c.axes == 1, "an axis", "two axes")); j.Err != nil {
		return
	}
	want, ok := broadcastShapes(c.batch(c.x), c.batch(c.filter))
	j.Require(ok, "x has the shape %v and filter has %v, whose leading axes do not broadcast together", x, filter)
	longer, shorter := false, false
	for axis, n := range c.lengths(c.x) {
		m := c.lengths(c.filter)[axis]
		if j.Err == nil {
			want = append(want, choose(c.mode != Same && min(n, m) == 0, 0, []int{n + m - 1, n, abs(n-m) + 1}[c.mode]))
			c.start = append(c.start, []int{0, (m - 1) / 2, min(n, m) - 1}[c.mode])
		}
		longer, shorter = longer || n > m, shorter || n < m
	}
	j.Require(c.mode != Valid || !longer || !shorter, "x has the shape %v and filter has %v, and for Valid one must lie within the other", x, filter)
	j.Require(slices.Equal(c.dst.shape, want), "dst has the shape %v, and for %v, x of shape %v and filter of shape %v give %v", tuple(c.dst.shape), c.mode, x, filter, tuple(want))
}

// prepare leaves a plain convolution of views with dst's rank and its kind's value, in which the filter is the smaller.
func (c *convolution) prepare(j *job.Job) {
	k := c.dst.kind.value()
	ready := func(v view, conjugate bool) view {
		for v.rank() < c.dst.rank() {
			v = v.repeat(0, 1)
		}
		if v.kind.value() == k && !conjugate {
			return apartFrom(j, c.dst, v)
		}
		converted := scratch(j, k, v.shape)
		mapTo(j, converted, choose(conjugate, "conj(x)", "x"), compute.Args{"x": v})
		return converted
	}
	if c.x, c.filter = ready(c.x, false), ready(c.filter, c.correlate && c.filter.kind.complex); c.correlate {
		c.filter = c.reversed(c.filter)
	}
	if product(c.lengths(c.filter)) > product(c.lengths(c.x)) {
		c.x, c.filter = c.filter, c.x
	}
}

func (c *convolution) reversed(v view) view {
	for axis := v.rank() - c.axes; axis < v.rank(); axis++ {
		v = v.cut(axis, v.shape[axis]-1, v.shape[axis], -1)
	}
	return v
}

// part returns the first so many elements along each of the last axes.
func (c *convolution) part(v view, lengths []int) view {
	for i, length := range lengths {
		v = v.cut(v.rank()-c.axes+i, 0, length, 1)
	}
	return v
}

// windows returns so many windows of x along each axis, one every step, with last axes for the elements of each.
// The first starts with the first element that dst's first depends on. Where they pass x's ends, it is copied among zeros.
func (c *convolution) windows(j *job.Job, counts, sizes, steps []int) view {
	first, inside := len(c.batch(c.x)), c.x
	shape, margins := slices.Clone(c.x.shape), make([]int, c.axes)
	for i, n := range c.lengths(c.x) {
		from := c.start[i] - (c.lengths(c.filter)[i] - 1)
		shape[first+i], margins[i] = (counts[i]-1)*steps[i]+sizes[i], max(-from, 0)
		inside = inside.cut(first+i, max(from, 0), min(from+shape[first+i], n)-max(from, 0), 1)
	}
	whole := inside
	if !slices.Equal(shape, inside.shape) {
		whole = zeros(j, c.x.kind, shape)
		middle := whole
		for i, margin := range margins {
			middle = middle.cut(first+i, margin, inside.shape[first+i], 1)
		}
		copyTo(j, middle, inside)
	}
	whole = whole.splice(whole.rank(), whole.rank(), sizes, whole.strides[first:])
	for i, count := range counts {
		whole = whole.cut(first+i, 0, count, steps[i])
	}
	return whole
}

// spread returns the filter, or its spectrum, with an axis of length 1 for each that counts windows.
func (c *convolution) spread(v view) view {
	for range c.axes {
		v = v.repeat(v.rank()-c.axes, 1)
	}
	return v
}

// directly sums the products. A long sum, or one whose window no binding holds, is a reduction like any other.
func (c *convolution) directly(j *job.Job) {
	k, sizes, rank := c.dst.kind.value(), c.lengths(c.filter), c.dst.rank()
	args := compute.Args{"x": c.windows(j, c.lengths(c.dst), sizes, []int{1, 1}), "tap": c.spread(c.reversed(c.filter))}
	all := frameOf(c.dst.splice(rank, rank, sizes, make([]int, c.axes)))
	take := formulaOf(j, all, "take", args, result{"x * tap", k})
	finish := formulaOf(j, all, "finish", compute.Args{"s": given{k}}, result{"s", c.dst.kind})
	if j.Err != nil {
		return
	}
	if _, far := all.tooLong(rank, room(j)/2); far || product(sizes) > c.mostTaps() {
		sum := fold{statistic: operatorOf(j, algo.OpAdd, k), shape: all.shape(), axes: upTo(rank + c.axes)[rank:], expr: "x * tap", args: args, finish: "s"}
		sum.into(j, sum.firsts(all.views[0]))
		return
	}
	f, rank := all.sorted(0, 0, rank).merged(0, rank)
	if rank == 0 {
		f, rank = f.each(func(v view) view { return v.repeat(0, 1) }), 1
	}
	for piece := range f.pieces(0, rank, room(j), false) {
		cols, rows := piece.shape()[rank-1], product(piece.shape()[:rank-1])
		args := compute.Args{"height": product(sizes[:c.axes-1]), "width": sizes[c.axes-1]}
		header := piece.walk(j, args, narrow, rank-1, rank, rank+c.axes-1, rank+c.axes) + take.header(args, false) + finish.header(args, false) + finish.stores(false)
		macros := job.Macros{"T": k.glsl(), "WIDTH": choose(rows == 1, job.Threads, choose(cols > 8, 32, 4))}
		j.Launch(job.Kernel{File: "convolve.comp", User: take.user + finish.user, Header: header, Macros: macros}, compute.Count(cols, rows, 1), args)
	}
}

// bySpectra is the method of overlap and save. It multiplies the spectra of windows that are
// a few times as long as the filter by the filter's, and keeps the part of each that did not wrap round.
func (c *convolution) bySpectra(j *job.Job) {
	k, first := c.dst.kind.value(), len(c.batch(c.dst))
	var counts, sizes, steps []int
	for i, m := range c.lengths(c.filter) {
		n := c.lengths(c.dst)[i]
		count := ceilDiv(n, job.PowerOfTwo(max(4*m, 32))-m+1)
		size := radix.Ample(ceilDiv(n, count) + m - 1)
		counts, sizes, steps = append(counts, ceilDiv(n, size-m+1)), append(sizes, size), append(steps, size-m+1)
	}
	shape := slices.Concat(c.batch(c.dst), counts, sizes)
	_, err := count(shape)
	j.Note(err)
	axes := upTo(len(shape))[len(shape)-c.axes:]
	spectrumOf := func(v view) view {
		if k.complex {
			spectrum := scratch(j, k, v.shape)
			complexAlong(j, spectrum, v, axes, false)
			return spectrum
		}
		spectrum := scratch(j, kindComplex, halved(v.shape, len(shape)-1))
		realForward(j, spectrum, v, axes)
		return spectrum
	}
	blocks, filter := scratch(j, k, shape), zeros(j, k, slices.Concat(c.batch(c.filter), sizes))
	copyTo(j, c.part(filter, c.lengths(c.filter)), c.filter)
	j.Releasing(func() {
		x, response := spectrumOf(c.windows(j, counts, sizes, steps)), spectrumOf(c.spread(filter))
		products := x
		if !slices.Equal(c.batch(c.x), c.batch(c.dst)) {
			products = scratch(j, kindComplex, slices.Concat(c.batch(c.dst), x.shape[first:]))
		}
		if mapTo(j, products, "x * response", compute.Args{"x": x, "response": response}); k.complex {
			complexAlong(j, blocks, products, axes, true)
		} else {
			realInverse(j, blocks, products, axes)
		}
	})
	// Each axis that counts blocks goes before that of their elements, and the two become one.
	order, joined := upTo(first), slices.Clone(c.dst.shape)
	for i, axis := range axes {
		blocks = blocks.cut(axis, sizes[i]-steps[i], steps[i], 1)
		order, joined[first+i] = append(order, first+i, axis), counts[i]*steps[i]
	}
	whole, ok := blocks.permute(order).reshape(joined)
	if !ok {
		whole, _ = copied(j, blocks.permute(order)).reshape(joined)
	}
	copyTo(j, c.dst, c.part(whole, c.lengths(c.dst)))
}
