package web

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

// This file fetches a capture from its program. The parameters kernel and captured, its time, name it.

// fetching is held while a capture is read or replayed. One at a time bounds the memory, and leaves the program its other cores.
var fetching = make(chan struct{}, 1)

var errBadRecipe = errors.New("the program described its capture wrongly")

func (q *query) recipe() (inspect.Recipe, error) {
	kernel, at := inspect.ID(q.number("kernel", 0)), inspect.Time(q.number("captured", 0))
	reply, err := q.call(dashlink.Request{Op: dashlink.OpRecipe, Target: kernel})
	if err != nil {
		return inspect.Recipe{}, err
	}
	if reply.Recipe.At != at {
		return inspect.Recipe{}, errors.New("a later capture has replaced this one")
	}
	var total int64
	for _, c := range reply.Recipe.Copies {
		if c.Size < 0 {
			return inspect.Recipe{}, errBadRecipe
		}
		if total += min(c.Size, capture.MaxSize+1); total > capture.MaxSize {
			return inspect.Recipe{}, badRequestf("a capture of more than %d MiB cannot be replayed or saved; capture a smaller launch", capture.MaxSize>>20)
		}
	}
	return reply.Recipe, nil
}

// withCapture calls use with the capture that a recipe gives. It tells progress what share has been read.
func (q *query) withCapture(recipe inspect.Recipe, progress func(float64), use func(*capture.Capture) error) error {
	select {
	case fetching <- struct{}{}:
		defer func() { <-fetching }()
	case <-q.ctx.Done():
		return q.ctx.Err()
	}
	c, err := capture.Load(bytes.NewReader(recipe.File))
	if err != nil {
		return err
	}
	if recipe.Counts != 0 {
		counts, err := q.reader(recipe.Counts)(0, 12)
		if err != nil {
			return err
		}
		for axis, size := range recipe.GroupSize {
			c.Count[axis] = int64(binary.LittleEndian.Uint32(counts[4*axis:])) * int64(size)
		}
	}
	for n, from := range recipe.Copies {
		i := slices.IndexFunc(c.Arguments, func(a capture.Argument) bool { return a.Name == from.Argument })
		if i < 0 {
			return errBadRecipe
		}
		to := &c.Arguments[i].Before
		if from.After {
			to = &c.Arguments[i].After
		}
		*to = slices.Grow(slices.Clip(*to), int(from.Size))
		for offset := int64(0); offset < from.Size; offset += dashlink.MaxRead {
			if offset > 0 {
				progress((float64(n) + float64(offset)/float64(from.Size)) / float64(len(recipe.Copies)))
			}
			data, err := q.reader(from.ID)(offset, min(from.Size-offset, dashlink.MaxRead))
			if err != nil {
				return fmt.Errorf("reading %s: %w", from.Argument, err)
			}
			*to = append(*to, data...)
		}
	}
	return use(c)
}

// serveCaptureFile sends the file that tandem run replays.
func (q *query) serveCaptureFile() error {
	recipe, err := q.recipe()
	if err != nil {
		return err
	}
	var whole *capture.Capture
	if err := q.withCapture(recipe, func(float64) {}, func(c *capture.Capture) error { whole = c; return nil }); err != nil {
		return err
	}
	file := &attachment{w: q.w, name: fileName(q.params.Get("name")) + ".tcap"}
	return file.end(whole.Save(file))
}
