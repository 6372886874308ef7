package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute"
)

// slack is the most that a score may be off. Rounding to halves changes each number by up to 1 part in 2,048.
const slack = 6e-4

// check has several goroutines add to one index and search it at once, and compares each result with plain Go.
func check(ctx context.Context, dev *compute.Device, dimensions int) error {
	const workers, rounds, batch = 3, 3, 25
	x, err := newIndex(dev, dimensions, workers*rounds*batch)
	if err != nil {
		return err
	}
	defer x.close()
	type outcome struct {
		query
		hits []hit
		seen int // at least this many items had been added
	}
	all, outcomes, errs := make([]item, x.most), make([]outcome, workers*rounds), make([]error, workers*rounds)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			for round := range rounds {
				items := make([]item, batch)
				for i := range items {
					items[i] = item{randomVector(random, dimensions), fmt.Sprint("tag ", random.IntN(8))}
				}
				first, err1 := x.add(items)
				copy(all[first:], items)
				q := query{Vector: randomVector(random, dimensions), K: 20}
				if round > 0 {
					q.Tag = &items[0].Tag
				}
				if round > 1 {
					q.MinScore = new(float32(0))
				}
				hits, err2 := x.search(ctx, q)
				outcomes[worker*rounds+round], errs[worker*rounds+round] = outcome{q, hits, first + batch}, errors.Join(err1, err2)
			}
		})
	}
	if group.Wait(); cmp.Or(errs...) != nil {
		return cmp.Or(errs...)
	}
	for _, o := range outcomes {
		if err := judge(all, o.seen, o.query, o.hits); err != nil {
			return fmt.Errorf("a search on %v is wrong: %w", dev, err)
		}
	}
	return nil
}

func randomVector(random *rand.Rand, dimensions int) vector {
	v := make(vector, dimensions)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

func cosine(a, b vector) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	return ab / math.Sqrt(aa*bb)
}

// judge wants hits that pass the filter, with true scores and in order, and none of the first seen items to deserve a place that it lacks.
func judge(all []item, seen int, q query, hits []hit) error {
	bar := math.Inf(-1)
	if q.MinScore != nil {
		bar = float64(*q.MinScore)
	}
	tagged := func(id int) bool { return q.Tag == nil || all[id].Tag == *q.Tag }
	placeOf := func(id int) int { return slices.IndexFunc(hits, func(h hit) bool { return h.ID == id }) }
	for i, h := range hits {
		switch score := float64(h.Score); {
		case i >= q.K || placeOf(h.ID) != i || i > 0 && h.Score > hits[i-1].Score:
			return fmt.Errorf("%v does not belong at place %d", h, i)
		case !tagged(h.ID) || h.Tag != all[h.ID].Tag || score < bar:
			return fmt.Errorf("%v does not pass the filter", h)
		case !(math.Abs(score-cosine(q.Vector, all[h.ID].Vector)) <= slack):
			return fmt.Errorf("%v should have the score %v", h, cosine(q.Vector, all[h.ID].Vector))
		}
	}
	if len(hits) == q.K {
		bar = float64(hits[q.K-1].Score)
	}
	for id, it := range all[:seen] {
		if score := cosine(q.Vector, it.Vector); tagged(id) && score > bar+slack && placeOf(id) < 0 {
			return fmt.Errorf("item %d is missing, with the score %v", id, score)
		}
	}
	return nil
}
