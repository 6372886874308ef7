package main

import (
	"cmp"
	"context"
	"math"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
)

type tensor = *array.Array[float32]

// A block holds its weights on a device, and all the arrays that it computes, so applying it allocates none.
type block struct {
	config
	weights[tensor]
	x, normed, projected, scores, attended, expanded tensor

	owned []tensor
}

func newBlock(dev *compute.Device, c config, w weights[[]float32]) (*block, error) {
	b := &block{config: c}
	var failed error
	own := func(t tensor, err error) tensor {
		b.owned, failed = append(b.owned, t), cmp.Or(failed, err)
		return t
	}
	uploadNorm := func(n norm[[]float32]) norm[tensor] {
		return norm[tensor]{own(array.Upload(dev, n.gain)), own(array.Upload(dev, n.bias))}
	}
	uploadLinear := func(l linear[[]float32]) linear[tensor] {
		return linear[tensor]{own(array.Upload(dev, l.matrix, -1, len(l.bias))), own(array.Upload(dev, l.bias))}
	}
	perToken := func(width int) tensor { return own(array.New[float32](dev, c.batch, c.tokens, width)) }

	b.beforeAttention, b.qkv, b.mix = uploadNorm(w.beforeAttention), uploadLinear(w.qkv), uploadLinear(w.mix)
	b.beforeFeedForward, b.up, b.down = uploadNorm(w.beforeFeedForward), uploadLinear(w.up), uploadLinear(w.down)
	b.x, b.normed, b.attended = perToken(c.width()), perToken(c.width()), perToken(c.width())
	b.projected, b.expanded = perToken(3*c.width()), perToken(c.hidden())
	b.scores = own(array.New[float32](dev, c.batch, c.heads, c.tokens, c.tokens))
	if failed != nil {
		b.close()
		return nil, failed
	}
	return b, nil
}

func (b *block) close() {
	for _, t := range b.owned {
		_ = t.Close()
	}
}

// apply takes and returns a number for each sequence, token and channel.
func (b *block) apply(ctx context.Context, x []float32) ([]float32, error) {
	if err := cmp.Or(b.x.Write(ctx, x), b.attend(ctx), b.feedForward(ctx)); err != nil {
		return nil, err
	}
	return b.x.Download(ctx)
}

// attend adds multi-head causal attention to x.
func (b *block) attend(ctx context.Context) error {
	// These are views with the axes sequence, head, token and channel. Nothing is moved.
	all := b.projected.Reshape(b.batch, b.tokens, 3, b.heads, b.headWidth).Transpose(2, 0, 3, 1, 4)
	queries, keys, values := all.At(0, 0), all.At(0, 1), all.At(0, 2)
	byHead := b.attended.Reshape(b.batch, b.tokens, b.heads, b.headWidth).Transpose(0, 2, 1, 3)
	return cmp.Or(
		b.normalise(ctx, b.beforeAttention),
		array.MatMulMap(ctx, b.projected, b.normed, b.qkv.matrix, "product + bias", compute.Args{"bias": b.qkv.bias}),
		// Token i2 sees token i3 unless that comes later.
		array.MatMulMap(ctx, b.scores, queries, keys.T(), "i3 <= i2 ? scale * product : masked",
			compute.Args{"scale": 1 / math.Sqrt(float64(b.headWidth)), "masked": math.Inf(-1)}),
		array.Softmax(ctx, b.scores, b.scores),
		array.MatMul(ctx, byHead, b.scores, values),
		b.addTo(ctx, b.attended, b.mix),
	)
}

// gelu is that of product + bias, in the usual form with tanh.
const gelu = "0.5 * (product + bias) * (1.0 + tanh(0.7978845608 * (product + bias) * (1.0 + 0.044715 * (product + bias) * (product + bias))))"

// feedForward adds two linear layers, with a GELU between them, to x.
func (b *block) feedForward(ctx context.Context) error {
	return cmp.Or(
		b.normalise(ctx, b.beforeFeedForward),
		array.MatMulMap(ctx, b.expanded, b.normed, b.up.matrix, gelu, compute.Args{"bias": b.up.bias}),
		b.addTo(ctx, b.expanded, b.down),
	)
}

func (b *block) normalise(ctx context.Context, n norm[tensor]) error {
	return array.LayerNorm(ctx, b.normed, b.x, array.Norm{Gain: n.gain, Bias: n.bias, Epsilon: epsilon})
}

// addTo adds a linear layer's output to x, which is the residual connection.
func (b *block) addTo(ctx context.Context, input tensor, l linear[tensor]) error {
	return array.MatMulMap(ctx, b.x, input, l.matrix, "x + product + bias", compute.Args{"x": b.x, "bias": l.bias})
}
