package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
	"github.com/tandem-gpu/tandem/web/internal/contents"
)

// maxPageCells bounds a page of the table: 256 rows of the widest.
const maxPageCells = 256 * inspect.MaxColumns

// endpoints answer the page's questions about one kernel or resource, which the
// parameters program, process, device and id name. Closing the request stops the work.
var endpoints = map[string]func(*query) error{
	"api/code":     (*query).serveCode,
	"api/capture":  (*query).serveCapture,
	"api/layout":   (*query).serveLayout,
	"api/rows":     (*query).serveRows,
	"api/summary":  (*query).serveSummary,
	"api/diff":     (*query).serveDiff,
	"api/picture":  (*query).servePicture,
	"api/survey":   (*query).serveSurvey,
	"api/download": (*query).serveDownload,

	"api/capture-file": (*query).serveCaptureFile,
	"api/writers":      (*query).serveWriters,
	"api/steps":        (*query).serveSteps,
}

// badRequest is the asker's mistake, not the program's.
type badRequest struct{ error }

func badRequestf(format string, args ...any) error { return badRequest{fmt.Errorf(format, args...)} }

// query is one request to an endpoint.
type query struct {
	w      http.ResponseWriter
	ctx    context.Context
	method string
	params url.Values
	bad    error // the first parameter that could not be parsed; nothing is read after it

	link           link
	device, target inspect.ID
}

func (h *handler) serveEndpoint(w http.ResponseWriter, r *http.Request, serve func(*query) error) (err error) {
	q := &query{w: w, ctx: r.Context(), method: r.Method, params: r.URL.Query()}
	program := q.number("program", 0)
	q.device, q.target = inspect.ID(q.number("device", 0)), inspect.ID(q.number("id", 0))
	if q.link, err = h.hub.find(int(program), q.params.Get("process")); err != nil {
		return err
	}
	return serve(q)
}

func (q *query) number(name string, otherwise int64) int64 {
	if !q.params.Has(name) {
		return otherwise
	}
	n, err := strconv.ParseInt(q.params.Get(name), 10, 64)
	if err != nil || n < 0 {
		q.bad = badRequestf("%s must be a whole number, 0 or more; got %q", name, q.params.Get(name))
		return otherwise
	}
	return n
}

func (q *query) float(name string, otherwise float64) float64 {
	if !q.params.Has(name) {
		return otherwise
	}
	v, err := strconv.ParseFloat(q.params.Get(name), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		q.bad = badRequestf("%s must be a finite number; got %q", name, q.params.Get(name))
	}
	return v
}

func (q *query) call(request dashlink.Request) (*dashlink.Reply, error) {
	if q.bad != nil {
		return nil, q.bad
	}
	request.Device = q.device
	reply, err := q.link.call(q.ctx, request)
	if err != nil {
		return nil, err
	}
	return reply, reply.Err()
}

func (q *query) reader(resource inspect.ID) contents.Read {
	return func(offset, size int64) ([]byte, error) {
		reply, err := q.call(dashlink.Request{Op: dashlink.OpRead, Target: resource, Offset: offset, Size: size})
		if err != nil {
			return nil, err
		}
		if int64(len(reply.Data)) != size {
			return nil, fmt.Errorf("the program sent %d bytes for a read of %d", len(reply.Data), size)
		}
		return reply.Data, nil
	}
}

func (q *query) layout() (inspect.Layout, error) {
	reply, err := q.call(dashlink.Request{Op: dashlink.OpLayout, Target: q.target})
	if err != nil {
		return inspect.Layout{}, err
	}
	return reply.Layout, nil
}

// table opens the rows that the parameters table, start and count select.
func (q *query) table() (*contents.Table, inspect.Layout, error) {
	index, start, count := q.number("table", 0), q.number("start", 0), q.number("count", math.MaxInt64)
	layout, err := q.layout()
	if err != nil {
		return nil, layout, err
	}
	t, err := contents.Open(layout, index, q.reader(q.target))
	if err != nil {
		return nil, layout, badRequest{err}
	}
	t.Select(start, count)
	return t, layout, nil
}

// line is one line of an answer: any number of Progress, then a Result or an Error.
type line struct {
	Progress float64 `json:",omitempty"`
	Result   any     `json:",omitempty"`
	Error    string  `json:",omitempty"`
}

func (q *query) send(l line) {
	q.w.Header().Set("Content-Type", "application/x-ndjson")
	if json.NewEncoder(q.w).Encode(l) == nil && l.Progress > 0 {
		_ = http.NewResponseController(q.w).Flush() // where it cannot, progress is only late
	}
}

func (q *query) progress(share float64) { q.send(line{Progress: share}) }

// finish ends an answer whose status may have been sent already.
func (q *query) finish(result any, err error) error {
	switch {
	case q.bad != nil:
		return q.bad
	case err != nil:
		q.send(line{Error: err.Error()})
	default:
		q.send(line{Result: result})
	}
	return nil
}

func (q *query) serveCode() error {
	reply, err := q.call(dashlink.Request{Op: dashlink.OpCode, Target: q.target})
	if err != nil {
		return err
	}
	return q.finish(reply.Code, nil)
}

func (q *query) serveCapture() error {
	if q.method != http.MethodPost && q.method != http.MethodDelete {
		return badRequestf("use POST to capture a kernel's next run, and DELETE to free the capture")
	}
	if _, err := q.call(dashlink.Request{Op: dashlink.OpCapture, Target: q.target, On: q.method == http.MethodPost}); err != nil {
		return err
	}
	return q.finish(true, nil)
}

func (q *query) serveLayout() error {
	layout, err := q.layout()
	if err != nil {
		return err
	}
	return q.finish(layout, nil)
}

func (q *query) serveRows() error {
	t, _, err := q.table()
	if err != nil {
		return err
	}
	if most := int64(maxPageCells / len(t.Columns)); t.Count > most {
		return badRequestf("a page holds at most %d of these rows; give a smaller count, or download them", most)
	}
	return q.finish(t.Text())
}

func (q *query) serveSummary() error {
	column, width := q.number("column", 0), q.number("width", 256)
	t, _, err := q.table()
	if err != nil {
		return err
	}
	if column >= int64(len(t.Columns)) {
		return badRequestf("there is no column %d; this table has %d", column, len(t.Columns))
	}
	var plot contents.Plot
	switch kind := q.params.Get("plot"); kind {
	case "":
	case "line":
		plot = contents.NewLine(t.Count)
	case "histogram":
		plot = new(contents.Histogram)
	case "heat":
		plot = contents.NewHeat(t.Count, width)
	default:
		return badRequestf("there is no plot %q; use line, histogram or heat", kind)
	}
	t.Progress = q.progress
	return q.finish(t.Summarize(int(column), plot))
}

func (q *query) serveDiff() error {
	after, from := inspect.ID(q.number("after", 0)), q.number("from", 0)
	t, _, err := q.table()
	if err != nil {
		return err
	}
	t.Progress = q.progress
	return q.finish(t.Compare(q.reader(after), from))
}

func (q *query) serveSurvey() error {
	width := q.number("width", 256)
	t, _, err := q.table()
	if err != nil {
		return err
	}
	return q.finish(t.Survey(width))
}

func (q *query) servePicture() error {
	look := contents.Look{Layer: q.number("layer", 0), Low: q.float("low", 0), High: q.float("high", 1), Alpha: q.number("alpha", 0) != 0}
	t, layout, err := q.table()
	if err != nil {
		return err
	}
	picture, err := t.Picture(layout.Extent, look)
	if errors.Is(err, contents.ErrNoLayer) {
		return badRequest{err}
	} else if err != nil {
		return err
	}
	q.w.Header().Set("Content-Type", "image/png")
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(q.w, picture)
}
