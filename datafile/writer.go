package datafile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/internal/shaders/number"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// NewWriter returns a writer that takes a buffer's bytes, in pieces of any size,
// and writes them to w in a format. The shape is the number of elements, or their
// number along each axis, slowest first; only .npy keeps the axes.
//
// Close ends the output and leaves w open. It fails if elements are missing.
func NewWriter(w io.Writer, format Format, e *Element, shape ...int) (io.WriteCloser, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	count, ok := product(shape, math.MaxInt/e.stride)
	if !ok || len(shape) == 0 {
		return nil, fmt.Errorf("%s is not a possible shape; give the number of elements", tuple(shape))
	}
	out := &writer{Element: e, out: bufio.NewWriterSize(w, 64<<10), count: count}
	var start string
	switch format {
	case Bin:
	case NPY:
		if start = string(e.npyStart(shape)); !e.dense(e.slots[0].scalar) {
			out.encode = e.appendPacked
		}
	case CSV, TSV, Text:
		separator := map[Format]string{CSV: ",", TSV: "\t", Text: " "}[format]
		if format != Text || e.isStruct() {
			start = e.header(separator)
		}
		out.encode = e.tableTemplate(separator).fill
	case JSON:
		start, out.between, out.end, out.encode = "[", ",", "\n]\n", e.jsonTemplate("\n  ", "").fill
	case JSONL:
		out.encode = e.jsonTemplate("", "\n").fill
	default:
		return nil, fmt.Errorf("unknown format %q", format)
	}
	_, err := out.out.WriteString(start)
	return out, err
}

type writer struct {
	*Element
	out          *bufio.Writer
	encode       func(text, element []byte) []byte // nil to pass bytes through
	between, end string
	count        int    // elements promised
	taken        int    // bytes taken
	partial      []byte // the start of an element
	text         []byte
	started      bool
}

func (w *writer) Write(data []byte) (int, error) {
	if w.taken += len(data); w.taken > w.count*w.stride {
		return 0, w.wrongSize()
	}
	if w.encode == nil {
		return w.out.Write(data)
	}
	for rest := data; len(rest) > 0; {
		n := min(len(rest), w.stride-len(w.partial))
		w.partial, rest = append(w.partial, rest[:n]...), rest[n:]
		if len(w.partial) < w.stride {
			break
		}
		if w.text = w.text[:0]; w.started {
			w.text = append(w.text, w.between...)
		}
		w.text, w.partial, w.started = w.encode(w.text, w.partial), w.partial[:0], true
		if _, err := w.out.Write(w.text); err != nil {
			return len(data) - len(rest), err
		}
	}
	return len(data), nil
}

func (w *writer) Close() error {
	if w.taken != w.count*w.stride {
		return w.wrongSize()
	}
	_, _ = w.out.WriteString(w.end) // Flush reports its error.
	w.end = ""
	return w.out.Flush()
}

func (w *writer) wrongSize() error {
	return fmt.Errorf("got %d bytes to write, but %d of %s take %d", w.taken, w.count, w.typeName, w.count*w.stride)
}

// appendPacked appends an element as .npy holds it.
func (e *Element) appendPacked(out, element []byte) []byte {
	for _, s := range e.slots {
		if s.kind == tree.Bool {
			out = append(out, byte(min(s.load(element), 1)))
		} else {
			out = append(out, element[s.offset:s.offset+s.size]...)
		}
	}
	return out
}

func (e *Element) header(separator string) string {
	names := e.columnNames()
	for i, name := range names {
		// A spreadsheet would run a cell that starts so as a formula.
		if strings.ContainsAny(cmp.Or(strings.TrimLeft(name, " "), " ")[:1], "=+-@\t\r\n") {
			name = "'" + name
		}
		if strings.ContainsAny(name, separator+",;\t\"\r\n") {
			name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
		names[i] = name
	}
	return strings.Join(names, separator) + "\n"
}

// A template is an element's text, with gaps for its values.
type template struct {
	slots  []slot
	around []string // before each value, and after the last
	json   bool
}

func (e *Element) tableTemplate(separator string) *template {
	t := &template{slots: e.slots, around: []string{""}}
	for range e.slots[1:] {
		t.around = append(t.around, separator)
	}
	t.around = append(t.around, "\n")
	return t
}

func (e *Element) jsonTemplate(before, after string) *template {
	t := &template{slots: e.slots, around: []string{before}, json: true}
	t.addJSON(e.root)
	t.add(after)
	return t
}

func (t *template) add(text string) { t.around[len(t.around)-1] += text }

func (t *template) addJSON(n *node) {
	switch {
	case n.fields != nil:
		before := "{"
		for _, f := range n.fields {
			key, _ := json.Marshal(f.name) // Strings always marshal.
			t.add(before + string(key) + ": ")
			t.addJSON(f.node)
			before = ", "
		}
		t.add("}")
	case n.item != nil:
		before := "["
		for range n.length {
			t.add(before)
			t.addJSON(n.item)
			before = ", "
		}
		t.add("]")
	default:
		t.around = append(t.around, "")
	}
}

func (t *template) fill(text, element []byte) []byte {
	for i, s := range t.slots {
		text = append(text, t.around[i]...)
		bits := s.load(element)
		if t.json && s.kind.IsFloat() {
			if word := jsonWord(eval.ToFloat(s.kind, bits)); word != "" {
				text = append(text, word...)
				continue
			}
		}
		text = number.Append(text, s.kind, bits)
	}
	return append(text, t.around[len(t.slots)]...)
}

// jsonWord returns a string for a float that JSON has no number for. JavaScript's
// Number and Python's float both read these.
func jsonWord(x float64) string {
	switch {
	case math.IsNaN(x):
		return `"NaN"`
	case math.IsInf(x, 1):
		return `"Infinity"`
	case math.IsInf(x, -1):
		return `"-Infinity"`
	}
	return ""
}
