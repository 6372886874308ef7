package main

import (
	"math"
	"slices"
)

// inGo is the block in plain Go and float64, a token at a time.
func inGo(c config, w weights[[]float32], input []float32) (output []float64) {
	for sequence := range slices.Chunk(input, c.tokens*c.width()) {
		var seen [][]float64 // the query, key and value of each token so far
		for token := range slices.Chunk(sequence, c.width()) {
			x := widened(token)
			seen = append(seen, through(w.qkv, normalised(w.beforeAttention, x)))
			add(x, 1, through(w.mix, attention(c, seen)))
			hidden := through(w.up, normalised(w.beforeFeedForward, x))
			for i, v := range hidden {
				hidden[i] = v / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(v+0.044715*v*v*v)))
			}
			add(x, 1, through(w.down, hidden))
			output = append(output, x...)
		}
	}
	return output
}

// attention returns what the last token takes from all those seen.
func attention(c config, seen [][]float64) []float64 {
	attended := make([]float64, c.width())
	for start := 0; start < c.width(); start += c.headWidth {
		part := func(token []float64, which int) []float64 { return token[which*c.width()+start:][:c.headWidth] }
		scores := make([]float64, len(seen))
		for t, token := range seen {
			for i, query := range part(seen[len(seen)-1], 0) {
				scores[t] += query * part(token, 1)[i] / math.Sqrt(float64(c.headWidth))
			}
		}
		greatest, total := slices.Max(scores), 0.0
		for _, score := range scores {
			total += math.Exp(score - greatest)
		}
		for t, token := range seen {
			add(attended[start:], math.Exp(scores[t]-greatest)/total, part(token, 2))
		}
	}
	return attended
}

func normalised(n norm[[]float32], x []float64) []float64 {
	var mean, variance float64
	for _, v := range x {
		mean += v / float64(len(x))
	}
	for _, v := range x {
		variance += (v - mean) * (v - mean) / float64(len(x))
	}
	y := widened(n.bias)
	for i, v := range x {
		y[i] += (v - mean) / math.Sqrt(variance+epsilon) * float64(n.gain[i])
	}
	return y
}

func through(l linear[[]float32], x []float64) []float64 {
	y := widened(l.bias)
	for i, v := range x {
		add(y, v, l.matrix[i*len(y):][:len(y)])
	}
	return y
}

func add[T float32 | float64](y []float64, factor float64, x []T) {
	for i, v := range x {
		y[i] += factor * float64(v)
	}
}

func widened(x []float32) []float64 {
	y := make([]float64, len(x))
	add(y, 1, x)
	return y
}
