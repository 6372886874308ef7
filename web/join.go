package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

const (
	joinTimeout  = 10 * time.Second
	rejoinPeriod = time.Second
	leaveTimeout = time.Second
)

// Join shows this process in a hub, given the URL that `tandem dash` prints,
// token included. If the link breaks later, it joins again in the background.
// It stays until ctx ends or leave is called; leave also waits, a second at
// most, until the hub has the last events. A wasm program uses package
// wasm/dash instead.
func Join(ctx context.Context, hubURL string) (leave func(), err error) {
	address, err := socketAddress(hubURL)
	if err != nil {
		return nil, err
	}
	m, err := dialHub(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("cannot join the dashboard hub: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	left := make(chan struct{})
	go func() {
		defer close(left)
		for ctx.Err() == nil {
			if m != nil {
				m.serve(ctx)
			}
			await(ctx, nil, rejoinPeriod)
			m, _ = dialHub(ctx, address) // the hub may be away for any length of time
		}
		if m != nil {
			m.close()
		}
	}()
	return func() {
		cancel()
		<-left
	}, nil
}

func socketAddress(hubURL string) (string, error) {
	u, err := url.Parse(hubURL)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return "", errors.New("the dashboard hub's address must be the URL that `tandem dash` prints, such as http://127.0.0.1:7070/?token=…")
	}
	u = u.JoinPath(dashlink.JoinPath)
	u.Scheme, u.Fragment = strings.Replace(u.Scheme, "http", "ws", 1), ""
	query := u.Query()
	if query.Set(dashlink.ProcessParameter, dashlink.NewIdentity()); !query.Has("name") {
		query.Set("name", executableName())
	}
	u.RawQuery = query.Encode()
	return u.String(), nil
}

// member is a native program's end of one connection to a hub.
type member struct {
	conn    *websocket.Conn
	agent   *dashlink.Agent
	writing sync.Mutex
}

// dialHub connects and waits for the hub's greeting, which says whether anybody
// is watching, so that the program's very first runs are seen.
func dialHub(ctx context.Context, address string) (*member, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	conn, response, err := (&websocket.Dialer{Subprotocols: []string{dashlink.Protocol}}).DialContext(ctx, address, nil)
	if response != nil {
		defer func() { _ = response.Body.Close() }()
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		reason, _ := io.ReadAll(response.Body) // the dialer keeps its first kilobyte
		return nil, fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(reason)))
	} else if err != nil {
		return nil, fmt.Errorf("%w; check that `tandem dash` runs there", err)
	}
	conn.SetReadLimit(dashlink.MaxRequest)
	m := &member{conn: conn}
	m.agent = dashlink.NewAgent(m.send)
	defer context.AfterFunc(ctx, m.close)()
	if err := m.receive(); err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

// serve answers the hub until the link breaks or ctx ends.
func (m *member) serve(ctx context.Context) {
	defer m.close()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(leaveTimeout, m.close)
		m.agent.Flush()
		// The hub answers a close only after it has read all before it.
		goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
		_ = m.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(leaveTimeout))
	})()
	for err := error(nil); err == nil; {
		err = m.receive()
	}
}

func (m *member) receive() error {
	_, data, err := m.conn.ReadMessage()
	if err != nil {
		return err
	}
	return m.agent.Receive(data)
}

func (m *member) send(data []byte) {
	m.writing.Lock()
	defer m.writing.Unlock()
	if write(m.conn, websocket.BinaryMessage, data) != nil {
		m.close()
	}
}

func (m *member) close() {
	_ = m.conn.Close()
	m.agent.Close()
}
