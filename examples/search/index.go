package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
)

type item struct {
	Vector vector `json:"vector"`
	Tag    string `json:"tag"`
}

// A query asks for the K best items, of those that have the tag and reach the score, where these are given.
type query struct {
	Vector   vector   `json:"vector"`
	K        int      `json:"k"`
	Tag      *string  `json:"tag"`
	MinScore *float32 `json:"minScore"`
}

type hit struct {
	ID    int     `json:"id"`
	Score float32 `json:"score"`
	Tag   string  `json:"tag"`
}

const mostHits, mostTagBytes = 1000, 256

var (
	errRequest = errors.New("bad request")
	errFull    = errors.New("the index is full")
)

// An index holds items, whose ids count from 0. Any goroutine may use it.
type index struct {
	dev              *compute.Device
	dimensions, most int
	vectors          *compute.Buffer[compute.Half] // of length 1, so that a dot product is a cosine
	labels           *compute.Buffer[int32]        // the number of each item's tag
	turns            chan struct{}                 // bounds the searches that hold device memory

	mu      sync.RWMutex // guards the rest, and the buffers' ends
	tags    []string     // of each item
	numbers map[string]int32
}

func newIndex(dev *compute.Device, dimensions, most int) (*index, error) {
	vectors, err1 := compute.Alloc[compute.Half](dev, 0)
	labels, err2 := compute.Alloc[int32](dev, 0)
	return &index{
		dev: dev, dimensions: dimensions, most: most, vectors: vectors, labels: labels, turns: make(chan struct{}, 8), numbers: map[string]int32{},
	}, errors.Join(err1, err2)
}

func (x *index) close() error { return errors.Join(x.vectors.Close(), x.labels.Close()) }

// unit returns a vector's direction.
func (x *index) unit(v vector) ([]float32, error) {
	if len(v) != x.dimensions {
		return nil, fmt.Errorf("%w: the vector has %d numbers, and the index takes %d", errRequest, len(v), x.dimensions)
	}
	largest, squares, direction := max(slices.Max(v), -slices.Min(v)), 0.0, make([]float32, len(v))
	if largest == 0 {
		return nil, fmt.Errorf("%w: the vector is all zeros, so it has no direction", errRequest)
	}
	for _, c := range v {
		squares += (c / largest) * (c / largest)
	}
	for i, c := range v {
		direction[i] = float32(c / largest / math.Sqrt(squares))
	}
	return direction, nil
}

// add stores all the items or none, and returns the id of the first. It does not wait for searches.
func (x *index) add(items []item) (first int, err error) {
	var halves []compute.Half
	for i, it := range items {
		direction, err := x.unit(it.Vector)
		if err == nil && len(it.Tag) > mostTagBytes {
			err = fmt.Errorf("%w: the tag has %d bytes, and the most is %d", errRequest, len(it.Tag), mostTagBytes)
		}
		if err != nil {
			return 0, fmt.Errorf("%w (item %d)", err, i)
		}
		for _, c := range direction {
			halves = append(halves, compute.ToHalf(c))
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if first = len(x.tags); len(items) > x.most-first {
		return 0, fmt.Errorf("%w: it holds %d items of %d, and these are %d more", errFull, first, x.most, len(items))
	}
	labels := make([]int32, len(items))
	for i, it := range items {
		if _, known := x.numbers[it.Tag]; !known {
			x.numbers[it.Tag] = int32(len(x.numbers))
		}
		labels[i] = x.numbers[it.Tag]
	}
	if err := errors.Join(appendAt(x.vectors, first*x.dimensions, halves), appendAt(x.labels, first, labels)); err != nil {
		return 0, err
	}
	for _, it := range items {
		x.tags = append(x.tags, it.Tag)
	}
	return first, nil
}

// appendAt is Append, over whatever lies past the end from an add that found memory for only one buffer.
func appendAt[T any](buffer *compute.Buffer[T], end int, data []T) error {
	stale := min(buffer.Len()-end, len(data))
	if err := buffer.Write(end, data[:stale]); err != nil {
		return err
	}
	_, err := buffer.Append(data[stale:])
	return err
}

// search returns the best of the items that had been added when it began, best first. If the context ends, its queued work is dropped.
func (x *index) search(ctx context.Context, q query) ([]hit, error) {
	direction, err := x.unit(q.Vector)
	if err != nil {
		return nil, err
	}
	if q.K < 1 || q.K > mostHits {
		return nil, fmt.Errorf("%w: k is %d; it must be from 1 to %d", errRequest, q.K, mostHits)
	}
	filter := compute.Args{"wanted": -1, "least": math.Inf(-1)}
	if q.MinScore != nil {
		filter["least"] = *q.MinScore
	}
	x.mu.RLock()
	tags, known := x.tags, true
	if q.Tag != nil {
		filter["wanted"], known = x.numbers[*q.Tag]
	}
	x.mu.RUnlock()
	hits := []hit{}
	if !known || len(tags) == 0 {
		return hits, nil
	}
	select {
	case x.turns <- struct{}{}:
		defer func() { <-x.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	scores, ids, err := x.best(compute.Cancellable(ctx), len(tags), direction, q.K, filter)
	for i, id := range ids {
		if id >= 0 { // the rest are -1 if fewer than k pass
			hits = append(hits, hit{int(id), scores[i], tags[id]})
		}
	}
	return hits, err
}

// best ranks the first n items. A view keeps its elements while the buffer grows.
func (x *index) best(ctx context.Context, n int, direction []float32, k int, filter compute.Args) ([]float32, []int32, error) {
	var s scratch
	defer s.close()
	vectors, labels := viewOf(&s, x.vectors).Slice(0, 0, n*x.dimensions).Reshape(n, x.dimensions), viewOf(&s, x.labels).Slice(0, 0, n)
	q, scores, passes := borrow[float32](&s, x.dev, x.dimensions), borrow[float32](&s, x.dev, n), borrow[int32](&s, x.dev, n)
	top, ids := borrow[float32](&s, x.dev, k), borrow[int32](&s, x.dev, k)
	if s.err != nil {
		return nil, nil, s.err
	}
	filter["label"], filter["score"] = labels, scores
	if err := errors.Join(
		q.Write(ctx, direction),
		array.MatMul(ctx, scores, vectors, q),
		array.Map(ctx, passes, "(wanted < 0 || label == wanted) && score >= least", filter),
		array.TopK(ctx, top, ids, scores, passes, 0),
	); err != nil {
		return nil, nil, err
	}
	found, err := top.Download(ctx)
	if err != nil {
		return nil, nil, err
	}
	which, err := ids.Download(ctx)
	return found, which, err
}

// A scratch holds the device memory of one search, and the first error in getting it.
type scratch struct {
	closers []func() error
	err     error
}

func (s *scratch) close() {
	for _, giveBack := range s.closers {
		_ = giveBack() // the search's results stand
	}
}

func borrow[T array.Element](s *scratch, dev *compute.Device, n int) *array.Array[T] {
	buffer, err := compute.Scratch[T](dev, n)
	if s.err = cmp.Or(s.err, err); err != nil {
		return nil
	}
	s.closers = append(s.closers, buffer.Close)
	return viewOf(s, buffer)
}

func viewOf[T array.Element](s *scratch, buffer *compute.Buffer[T]) *array.Array[T] {
	a, err := array.From(buffer)
	s.err = cmp.Or(s.err, err)
	return a
}
