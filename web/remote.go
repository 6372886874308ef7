package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

const maxNameLength = 80

// serveJoin is the hub's end of the link to one program.
func (h *handler) serveJoin(w http.ResponseWriter, r *http.Request) {
	if status, err := h.checkJoin(r); err != nil {
		http.Error(w, err.Error(), status)
		return
	}
	upgrader := websocket.Upgrader{CheckOrigin: anyOrigin, Subprotocols: []string{dashlink.Protocol}}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	ctx, hangUp := closeWith(h.ctx, conn)
	defer hangUp()
	l := newRemoteLink(ctx)
	p, err := h.hub.add(parameter(r, "name", "program"), parameter(r, dashlink.ProcessParameter, dashlink.NewIdentity()), l)
	if err != nil {
		_ = write(conn, websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseTryAgainLater, err.Error()))
		return
	}
	defer func() {
		if h.ctx.Err() == nil { // else it is the hub that ends, and a page's last frame must not blame the program
			h.hub.end(p)
		}
	}()
	go func() {
		defer hangUp()
		l.writeRequests(conn)
	}()
	conn.SetReadLimit(dashlink.MaxMessage)
	for {
		message, err := readMessage(conn)
		switch {
		case err == nil && message.Update != nil:
			h.hub.update(p, *message.Update)
		case err != nil || message.Reply == nil || !l.deliver(message.Reply):
			return
		}
	}
}

func (h *handler) checkJoin(r *http.Request) (status int, err error) {
	if err := h.admitProgram(r); err != nil {
		return http.StatusForbidden, err
	}
	if !h.hub.open {
		return http.StatusNotFound, badRequestf("this dashboard is not a hub; start one with `tandem dash` or web.Hub")
	}
	if offered := websocket.Subprotocols(r); !slices.Contains(offered, dashlink.Protocol) {
		return http.StatusBadRequest, fmt.Errorf("the hub speaks %s and the program %q; build both from one version of Tandem", dashlink.Protocol, offered)
	}
	return http.StatusOK, nil
}

// parameter returns what a program says of itself, cut to a name's length.
func parameter(r *http.Request, name, otherwise string) string {
	text := []rune(r.URL.Query().Get(name))
	return cmp.Or(string(text[:min(len(text), maxNameLength)]), otherwise)
}

func readMessage(conn *websocket.Conn) (dashlink.Message, error) {
	_, data, err := conn.ReadMessage()
	if err != nil {
		return dashlink.Message{}, err
	}
	return dashlink.Decode[dashlink.Message](data)
}

// remoteLink reaches a program that has joined.
type remoteLink struct {
	ctx      context.Context // ends with the connection
	watched  atomic.Bool
	switched chan struct{} // watched has been set
	requests chan dashlink.Request
	slots    chan struct{} // one is held from a request until its reply

	mu      sync.Mutex // guards the rest
	lastSeq uint64
	waiting map[uint64]chan *dashlink.Reply
}

func newRemoteLink(ctx context.Context) *remoteLink {
	return &remoteLink{
		ctx:      ctx,
		switched: make(chan struct{}, 1),
		requests: make(chan dashlink.Request, dashlink.MaxPending),
		slots:    make(chan struct{}, dashlink.MaxPending),
		waiting:  map[uint64]chan *dashlink.Reply{},
	}
}

func (l *remoteLink) watch(on bool) {
	l.watched.Store(on)
	select {
	case l.switched <- struct{}{}:
	default:
	}
}

func (l *remoteLink) call(ctx context.Context, request dashlink.Request) (*dashlink.Reply, error) {
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.ctx.Done():
		return nil, errEnded
	}
	replied := make(chan *dashlink.Reply, 1)
	l.mu.Lock()
	l.lastSeq++
	request.Seq = l.lastSeq
	l.waiting[request.Seq] = replied
	l.mu.Unlock()
	select {
	case l.requests <- request:
	case <-l.ctx.Done():
	}
	select {
	case reply := <-replied:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.ctx.Done():
		return nil, errEnded
	}
}

// deliver hands a reply to its caller, and reports whether it was asked for.
func (l *remoteLink) deliver(reply *dashlink.Reply) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	replied, asked := l.waiting[reply.Seq]
	if asked {
		delete(l.waiting, reply.Seq)
		replied <- reply
		<-l.slots
	}
	return asked
}

// writeRequests returns when the connection ends. Its pings keep proxies from
// closing a quiet link, and make the system notice a peer that has vanished.
func (l *remoteLink) writeRequests(conn *websocket.Conn) {
	for err := error(nil); err == nil; {
		select {
		case <-l.switched:
			err = write(conn, websocket.BinaryMessage, dashlink.Encode(dashlink.Request{Op: dashlink.OpWatch, On: l.watched.Load()}))
		case request := <-l.requests:
			err = write(conn, websocket.BinaryMessage, dashlink.Encode(request))
		case <-time.After(heartbeat):
			err = write(conn, websocket.PingMessage, nil)
		case <-l.ctx.Done():
			return
		}
	}
}
