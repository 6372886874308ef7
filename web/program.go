package web

import (
	"encoding/json"
	"slices"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// What the hub keeps of one program, for viewers that are late or slow.
const (
	maxHistoryBytes  = 8 << 20
	maxClosedDevices = 8
)

// program is one process or page. State is kept as JSON, made once for all viewers.
type program struct {
	id      int    // in URLs; the same after a restart
	run     int    // new each time that it joins; its events are numbered within that
	process string // new after a restart; the IDs of its devices, resources and kernels hold within that
	name    string
	link    link // nil once it has ended

	began   inspect.Time // on the hub's clock
	now     inspect.Time // on its own
	devices json.RawMessage
	dropped uint64
	history history

	closed []inspect.Snapshot // belongs to the goroutine that updates
}

func (p *program) ended() bool { return p.link == nil }

// encodeDevices lists the open devices, then the latest closed ones.
func (p *program) encodeDevices(devices []inspect.Snapshot) json.RawMessage {
	var all []inspect.Snapshot
	for _, d := range devices {
		if d.Closed {
			p.closed = append(p.closed, d)
		} else if !slices.ContainsFunc(devices, func(last inspect.Snapshot) bool { return last.Closed && last.ID == d.ID }) {
			all = append(all, d)
		}
	}
	p.closed = slices.Delete(p.closed, 0, max(0, len(p.closed)-maxClosedDevices))
	return mustJSON(append(all, p.closed...))
}

// batch is the events of one update.
type batch struct {
	count int
	json  json.RawMessage
}

func encodeEvents(events []inspect.Event) batch {
	return batch{count: len(events), json: mustJSON(events)}
}

// mustJSON encodes a value with no floats, maps or interfaces, which cannot fail.
func mustJSON(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// history is a program's latest events, which are numbered from 0.
type history struct {
	batches []batch
	first   int // the number of the first event kept
	bytes   int
}

func (h *history) add(b batch) {
	if b.count == 0 {
		return
	}
	h.batches = append(h.batches, b)
	h.bytes += len(b.json)
	for h.bytes > maxHistoryBytes {
		h.first += h.batches[0].count
		h.bytes -= len(h.batches[0].json)
		h.batches[0] = batch{}
		h.batches = h.batches[1:]
	}
}

// since returns the kept events from number from on, with the numbers of the
// first of them and of the one after the last.
func (h *history) since(from int) (events []json.RawMessage, first, next int) {
	next = h.first
	for _, b := range h.batches {
		if next >= from {
			events = append(events, b.json)
		}
		next += b.count
	}
	return events, max(from, h.first), next
}
