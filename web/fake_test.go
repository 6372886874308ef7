package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// patience bounds every wait for something that should happen at once.
const patience = 30 * time.Second

// fakeDevice has one resource, whose byte at each offset is that offset modulo 251.
type fakeDevice struct {
	inspect.Device
	id        inspect.ID
	layout    inspect.Layout
	bytesRead atomic.Int64
	failFrom  int64
}

func newFakeDevice(t *testing.T, size int64) *fakeDevice {
	t.Helper()
	table := inspect.Table{Name: "data", Stride: 1, Rows: size, Columns: []inspect.Column{{Name: "value", Scalar: inspect.Uint8}}}
	d := &fakeDevice{id: inspect.NewID(), layout: inspect.Layout{Size: size, Tables: []inspect.Table{table}}, failFrom: size}
	inspect.Register(d)
	t.Cleanup(func() { inspect.Unregister(d) })
	return d
}

func (d *fakeDevice) ID() inspect.ID                            { return d.id }
func (d *fakeDevice) Snapshot() inspect.Snapshot                { return inspect.Snapshot{ID: d.id, Name: "fake"} }
func (d *fakeDevice) Layout(inspect.ID) (inspect.Layout, error) { return d.layout, nil }

func (d *fakeDevice) Read(_ context.Context, _ inspect.ID, offset int64, dst []byte) error {
	if offset+int64(len(dst)) > d.failFrom {
		return inspect.ErrGone
	}
	d.bytesRead.Add(int64(len(dst)))
	for i := range dst {
		dst[i] = byte((offset + int64(i)) % 251)
	}
	return nil
}

// secret is the token of the dashboards that serve starts. get and dial send it.
const secret = "secret"

var bearer = http.Header{"Authorization": {"Bearer " + secret}}

// serve starts a dashboard, and returns its URL without and with the token.
func serve(t *testing.T, options ...Option) (base, full string) {
	t.Helper()
	full, err := Serve(t.Context(), append(options, Token(secret))...)
	if err != nil {
		t.Fatal(err)
	}
	base, _, _ = strings.Cut(full, "?")
	t.Cleanup(func() { eventually(t, "watching ends with the server", func() bool { return !inspect.Watching() }) })
	return base, full
}

func get(t *testing.T, format string, args ...any) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf(format, args...), nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header = bearer
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(data)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until " + what)
		}
	}
}

func dial(t *testing.T, url string, protocols ...string) *websocket.Conn {
	t.Helper()
	conn, response, err := (&websocket.Dialer{Subprotocols: protocols}).Dial("ws"+strings.TrimPrefix(url, "http"), bearer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), response.Body.Close() })
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	return conn
}

// seenProgram is a programFrame as a page reads it.
type seenProgram struct {
	ID, Run, First int
	Name, Process  string
	Ended          bool
	Dropped        int
	Devices        []inspect.Snapshot
	Events         [][]inspect.Event
}

// until reads frames as a page does, until one satisfies done.
func until(t *testing.T, viewer *websocket.Conn, done func([]seenProgram) bool) []seenProgram {
	t.Helper()
	for {
		var f struct{ Programs []seenProgram }
		_, data, err := viewer.ReadMessage()
		if err == nil {
			err = json.Unmarshal(data, &f)
		}
		if err == nil {
			err = viewer.WriteMessage(websocket.TextMessage, []byte(acknowledgement))
		}
		if err != nil {
			t.Fatal(err)
		}
		if done(f.Programs) {
			return f.Programs
		}
	}
}

func anyFrame([]seenProgram) bool { return true }
