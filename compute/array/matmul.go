package array

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	products "github.com/tandem-gpu/tandem/compute/internal/product"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// MatMul sets c to the matrix product a·b, as NumPy's matmul does. The last two axes of a and b are
// matrices, and the others are a batch, which is broadcast. An a with one axis is a row, and such a b a column;
// c then lacks that axis. Operands are read where they lie, with any strides.
//
// a and b may have any elements. If either is complex, so are the sums. Otherwise they are float64 if any
// of the three arrays is; integers that wrap round if all three are; and else float32. They convert to T as in Copy.
func MatMul[T Element](ctx context.Context, c *Array[T], a, b Any) error {
	j := begin(ctx, "MatMul", named{"c", c}, named{"a", a}, named{"b", b})
	if !j.Recall() {
		matMul(j, writable(j, "c", c.erased()), erase(a), erase(b), productName, nil)
	}
	return j.End()
}

// MatMulMap is MatMul that stores the value of an expression, such as "max(product + bias, 0)", which the product's
// own kernel computes. It is as Map's, and may also name product, the element of a·b. c may be among the arguments.
func MatMulMap[T Element](ctx context.Context, c *Array[T], a, b Any, expr string, args compute.Args) error {
	j := begin(ctx, "MatMulMap", named{"c", c}, named{"a", a}, named{"b", b})
	if recall(j, &args, expr) {
		return j.End()
	}
	_, taken := args[productName]
	j.Require(!taken, "args has %q, which is the name of the element of a·b; give the argument another", productName)
	matMul(j, writable(j, "c", c.erased()), erase(a), erase(b), expr, args)
	return j.End()
}

// productName is what an expression calls the element of a·b.
const productName = "product"

// matMul is MatMulMap, with args as for formulaOf.
func matMul(j *job.Job, c, a, b view, expr string, args compute.Args) {
	batch, terms := productShape(j, c, a, b)
	sum := sumKind(c.kind, a.kind, b.kind)
	plain := expr == productName && len(args) == 0
	j.Require(!plain || !sum.complex || c.kind.complex, "the product is complex, and c is not; store abs, real or imag of it with MatMulMap")
	if j.Err != nil {
		return
	}
	p := products.Problem{Sum: sum.element(), Alpha: 1}
	f := frameOf(c)
	if !plain || sum != c.kind {
		p.Finish = finishOf(j, f, sum, expr, args)
	}
	if j.Err != nil || c.len() == 0 {
		return
	}
	// Each view gets the problem's axes: the batch, then rows, columns and terms.
	rank, noRows, noCols := len(batch), a.rank() == 1, b.rank() == 1
	results := f.each(func(v view) view { return v.withAxis(rank, noRows).withAxis(rank+1, noCols).repeat(rank+2, terms) })
	shape := results.shape()
	spread := func(v view, lacks func(view) view) products.Operand {
		if overlap(c, v) {
			v = copied(j, v)
		}
		v, _ = lacks(v).broadcast(shape)
		return v.operand()
	}
	p.Shape, p.C = batchLast(shape), results.views[0].operand()
	p.A = spread(a, func(v view) view { return v.repeat(v.rank()-1, 1) })
	p.B = spread(b, func(v view) view {
		v = v.withAxis(1, noCols)
		return v.permute(axesLast(v.shape, []int{v.rank() - 2})).repeat(v.rank()-2, 1)
	})
	for _, v := range results.views[1:] {
		p.Extras = append(p.Extras, v.operand())
	}
	products.Multiply(j, p)
}

// productShape checks the shapes of a product, and returns that of its batch and the length of its sums.
func productShape(j *job.Job, c, a, b view) (batch []int, terms int) {
	require := func(ok bool, format string, args ...any) bool {
		if !ok {
			j.Require(false, "a has the shape %v and b has %v; %s", tuple(a.shape), tuple(b.shape), fmt.Sprintf(format, args...))
		}
		return j.Err == nil
	}
	if !require(a.rank() > 0 && b.rank() > 0, "each needs an axis, so multiply by one number with Map") {
		return nil, 0
	}
	inA, inB := max(a.rank()-2, 0), max(b.rank()-2, 0) // the axes of their batches
	terms = a.shape[a.rank()-1]
	require(terms == b.shape[inB], "a's rows have %d elements, and b's columns have %d", terms, b.shape[inB])
	batch, ok := broadcastShapes(a.shape[:inA], b.shape[:inB])
	require(ok, "their leading axes do not broadcast")
	shape := slices.Concat(batch, a.shape[inA:a.rank()-1], b.shape[inB+1:])
	require(slices.Equal(c.shape, shape), "their product has the shape %v, and c has %v", tuple(shape), tuple(c.shape))
	return batch, terms
}

// sumKind returns the kind that a product is computed in.
func sumKind(c, a, b kind) kind {
	all := []kind{c, a, b}
	switch {
	case a.complex || b.complex:
		return kindComplex
	case slices.Contains(all, kindDouble):
		return kindDouble
	case slices.ContainsFunc(all, func(k kind) bool { return k.scalar.IsFloat() }):
		return kindFloat
	}
	signed := a.value().scalar.IsSigned() && b.value().scalar.IsSigned() || a.scalar.IsSigned() || b.scalar.IsSigned()
	if max(c.size(), a.size(), b.size()) == 8 {
		return scalarKind(choose(signed, tree.Int64, tree.Uint64))
	}
	return choose(signed, kindInt, kindUint)
}

// finishOf checks an expression on a product's result, and adds the arrays that it names to c's frame.
func finishOf(j *job.Job, f *frame, sum kind, expr string, args compute.Args) *products.Finish {
	all := compute.Args{productName: given{sum}}
	maps.Copy(all, args)
	made := formulaOf(j, f, "finish", all, result{expr, f.views[0].kind})
	finish := &products.Finish{Kernel: job.Kernel{User: made.user, Header: made.declared, Bare: needsNoGuards(j, expr, all, f.views[0].kind)}, Args: made.args}
	var values []string
	for _, o := range made.operands {
		switch {
		case o.source == "finishGiven":
			values = append(values, "product")
		case o.source != "":
			values = append(values, o.source)
		case o.port == 0:
			values, finish.ReadsOld = append(values, o.kind.glsl()+"(old)"), true
		default:
			values = append(values, fmt.Sprintf("%s(EXTRA%d)", o.kind.glsl(), o.port-1))
		}
	}
	finish.Value = "finish0(" + strings.Join(values, ", ") + ")"
	return finish
}

// needsNoGuards reports whether an expression has one meaning on the device as it is: sums, products, min, max and abs, stored as a float.
func needsNoGuards(j *job.Job, expr string, args compute.Args, result kind) bool {
	ordersNaNs := !j.Device.Info().Quirks.Has(quirk.FiniteFloats)
	return result.value() == kindFloat && !strings.ContainsAny(job.Plain(expr), "/%<>=[") && !slices.ContainsFunc(job.Names(expr), func(name string) bool {
		value, isArgument := args[name]
		_, isTable := value.(Table)
		return isTable || !isArgument && name[0] > '9' && (!ordersNaNs || !slices.Contains([]string{"min", "max", "abs"}, name))
	})
}

// withAxis inserts an axis of length 1, if the view lacks it.
func (v view) withAxis(axis int, lacks bool) view {
	if lacks {
		return v.repeat(axis, 1)
	}
	return v
}

// batchLast returns a number for each of a product's axes, in the order of package product.
func batchLast(numbers []int) []int {
	batch := len(numbers) - products.Batch
	order := slices.Concat(numbers[batch:], numbers[:batch])
	slices.Reverse(order[products.Batch:]) // so that neighbouring workgroups have neighbouring matrices
	return order
}

func (k kind) element() products.Element { return products.Element{GLSL: k.glsl(), Size: k.size()} }

func (v view) operand() products.Operand {
	return products.Operand{Element: v.kind.element(), Data: v.bytes, At: v.offset, Steps: batchLast(v.strides)}
}
