package web

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// The live socket carries one frame at a time: the page answers each with
// acknowledgement once it has taken it in. So nothing queues for a slow page,
// in the hub or in the browser; its next frame just covers more.
const (
	acknowledgement = "next"

	framePeriod = 100 * time.Millisecond // at least, however many programs there are
	heartbeat   = 10 * time.Second
	peerTimeout = time.Minute
)

// frame is the hub's state, as assets/types.d.ts describes it.
type frame struct {
	Instance string
	Hub      bool
	Programs []programFrame `json:"-"`
}

type programFrame struct {
	ID, Run int
	Name    string
	Process string
	Ended   bool
	Began   inspect.Time
	Now     inspect.Time
	Dropped uint64
	First   int               // the number of the first event below
	Devices json.RawMessage   `json:"-"`
	Events  []json.RawMessage `json:"-"` // batches that this viewer has not had
}

// encode splices in the parts that are JSON already. Left to encoding/json,
// every event would be parsed again for every viewer.
func (f frame) encode() []byte {
	b := append(unclosed(f), `,"Programs":[`...)
	for _, p := range f.Programs {
		b = append(append(b, unclosed(p)...), `,"Events":[`...)
		for _, events := range p.Events {
			b = append(append(b, events...), ',')
		}
		b = append(bytes.TrimSuffix(b, []byte(",")), ']')
		if p.Devices != nil {
			b = append(append(b, `,"Devices":`...), p.Devices...)
		}
		b = append(b, "},"...)
	}
	return append(bytes.TrimSuffix(b, []byte(",")), "]}"...)
}

func unclosed(object any) []byte { return bytes.TrimSuffix(mustJSON(object), []byte("}")) }

// cursors say, by program run, which event a viewer needs next.
type cursors map[int]int

// frame returns what is new to a viewer, its cursors after that, and a channel
// that is closed when there is more.
func (h *hub) frame(seen cursors) (frame, cursors, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f, next := frame{Instance: h.instance, Hub: h.open}, cursors{}
	for _, p := range h.programs {
		pf := programFrame{ID: p.id, Run: p.run, Name: p.name, Process: p.process, Ended: p.ended(), Began: p.began, Now: p.now, Dropped: p.dropped, Devices: p.devices}
		pf.Events, pf.First, next[p.run] = p.history.since(seen[p.run])
		f.Programs = append(f.Programs, pf)
	}
	return f, next, h.changed
}

// anyOrigin is for upgrades that have passed admitViewer or admitProgram.
func anyOrigin(*http.Request) bool { return true }

func (h *handler) serveViewer(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: anyOrigin}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	ctx, hangUp := closeWith(h.ctx, conn)
	defer hangUp()
	h.hub.addViewers(1)
	defer h.hub.addViewers(-1)

	ready := make(chan struct{}, 1)
	go func() {
		defer hangUp()
		readAcknowledgements(conn, ready)
	}()
	var seen cursors
	for {
		f, next, changed := h.hub.frame(seen)
		seen = next
		if write(conn, websocket.TextMessage, f.encode()) != nil {
			return
		}
		await(ctx, nil, framePeriod)
		if !await(ctx, ready, peerTimeout) {
			return
		}
		await(ctx, changed, heartbeat)
	}
}

// readAcknowledgements returns when the page closes or breaks the protocol.
func readAcknowledgements(conn *websocket.Conn, ready chan<- struct{}) {
	conn.SetReadLimit(int64(len(acknowledgement)))
	for {
		_, data, err := conn.ReadMessage()
		if err != nil || string(data) != acknowledgement {
			return
		}
		select {
		case ready <- struct{}{}:
		default:
			return
		}
	}
}

// await reports whether signal came before the timeout and the end of ctx.
func await(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	select {
	case <-signal:
		return true
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	return false
}

// closeWith returns a context whose end closes conn, and so wakes its users.
func closeWith(parent context.Context, conn *websocket.Conn) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return ctx, cancel
}

func write(conn *websocket.Conn, kind int, data []byte) error {
	if err := conn.SetWriteDeadline(time.Now().Add(peerTimeout)); err != nil {
		return err
	}
	return conn.WriteMessage(kind, data)
}
