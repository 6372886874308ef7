package web

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/web/internal/contents"
)

// This file answers the debugger's questions about one number of a captured output. The
// parameter id is the copy from before the run, and table, row and column choose the number.

// What a trace shows of its loops. The page holds it all, and asks again for rounds that are left out.
const (
	shownRounds = 200
	shownSteps  = 4000
)

// A replayed is the answer to a question, or why the replay gives none, which asking again would not change.
type replayed struct {
	Refusal string
	Writers *writers        `json:",omitempty"`
	Trace   *debugger.Trace `json:",omitempty"`
}

// writers is debugger.Writers with its values as text.
type writers struct {
	*debugger.Writers
	Before, Captured, Replayed string
	List                       []writer
	Size                       [3]int64 // of the launch
}

type writer struct {
	diag.Invocation
	diag.Position
	Writes int64
	Value  string
}

// A question is what a replay is asked about.
type question struct {
	capture *capture.Capture
	options debugger.Options // whose Watch is the number
	column  inspect.Column
}

// replay sends what ask makes of the captured launch.
func (q *query) replay(ask func(question) (replayed, error)) error {
	row, index := q.number("row", 0), q.number("column", 0)
	t, _, err := q.table()
	if err != nil {
		return err
	}
	recipe, err := q.recipe()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(recipe.Copies, func(c inspect.Copy) bool { return c.ID == q.target })
	if i < 0 || row >= t.Rows || index >= int64(len(t.Columns)) {
		return badRequestf("the capture has no such element")
	}
	const reading = 0.2 // of the progress bar
	column := t.Columns[index]
	options := debugger.Options{
		Watch:    debugger.Element{Name: recipe.Copies[i].Argument, Offset: int(t.Offset + row*t.Stride + column.Offset), Size: int(column.Scalar.Size())},
		Progress: func(share float64) { q.progress(reading + (1-reading)*share) },
	}
	var answer replayed
	err = q.withCapture(recipe, func(share float64) { q.progress(reading * share) }, func(c *capture.Capture) (err error) {
		if answer, err = ask(question{c, options, column}); err != nil {
			answer = replayed{Refusal: err.Error()}
		}
		return q.ctx.Err()
	})
	return q.finish(answer, err)
}

func (q *query) serveWriters() error {
	return q.replay(func(asked question) (replayed, error) {
		found, err := debugger.FindWriters(q.ctx, asked.capture, asked.options.Watch, asked.options)
		if err != nil {
			return replayed{}, err
		}
		text := func(value []byte) string { return contents.Number(asked.column, value) }
		answer := &writers{Writers: found, Before: text(found.Before), Replayed: text(found.Replayed), Size: asked.capture.Count}
		if found.Captured != nil {
			answer.Captured = text(found.Captured)
		}
		for _, w := range found.List {
			answer.List = append(answer.List, writer{w.Invocation, w.Position, w.Writes, text(w.Value)})
		}
		return replayed{Writers: answer}, nil
	})
}

// serveSteps traces the invocation x, y, z in the order of serveWriters, so that the two tell of one replay.
func (q *query) serveSteps() error {
	var invocation [3]uint32
	for axis, name := range []string{"x", "y", "z"} {
		id := q.number(name, 0)
		if invocation[axis] = uint32(id); int64(invocation[axis]) != id {
			return badRequestf("an invocation's id has 32 bits; got %d", id)
		}
	}
	write, from := q.number("write", 0), debugger.Round{Loop: q.number("loop", 0), Round: q.number("round", 0)}
	return q.replay(func(asked question) (replayed, error) {
		o := asked.options
		o.InOrder, o.Rounds, o.Steps, o.WatchedWrite, o.From = true, shownRounds, shownSteps, write, from
		trace, err := debugger.Follow(q.ctx, asked.capture, invocation, o)
		return replayed{Trace: trace}, err
	})
}
