//go:build !js

package headless

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/browser"
	"github.com/tandem-gpu/tandem/internal/chromium"
)

//go:embed relay.js
var relayScript string

// patience bounds a browser's start, which takes about a second.
const patience = time.Minute

// start opens a device in a new browser. ctx bounds the start, and not the device's life.
func start(ctx context.Context) (*device, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the browser gave no WebGPU device within a minute"))
	defer cancel()
	life, kill := context.WithCancel(context.Background())
	spare := context.AfterFunc(ctx, kill)
	d := &device{kill: kill, mapped: make(chan []byte, 1)}
	if err := d.connect(life); !spare() || err != nil {
		d.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return d, nil
}

func (d *device) connect(life context.Context) error {
	tab, stop, err := chromium.Start(life, "")
	if err != nil {
		return err
	}
	d.stop = stop
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	// Only the browser is told the path, through its pipe. That keeps out other users
	// of the machine and web sites, for the moment that the server runs.
	path, sockets := "/"+rand.Text()+"/", make(chan *websocket.Conn)
	server := &http.Server{Handler: site(tab, path, sockets), ReadHeaderTimeout: patience}
	go func() { _ = server.Serve(listener) }() // It ends with an error when closed.
	defer server.Close()

	if err := chromedp.Do(tab, chromedp.Navigate("http://"+listener.Addr().String()+path+"headless/")); err != nil {
		return fmt.Errorf("loading a page: %w", err)
	}
	select {
	case d.socket = <-sockets:
	case <-tab.Done():
		return errors.New(browserEnded)
	}
	var hello struct {
		browser.Facts
		Error string
	}
	if err := d.socket.ReadJSON(&hello); err != nil {
		return errors.New(browserEnded)
	}
	if hello.Error != "" {
		return errors.New(hello.Error)
	}
	d.caps = browser.Describe(hello.Facts)
	return nil
}

// site serves the page under path, and passes on the socket that it opens.
func site(tab context.Context, path string, sockets chan<- *websocket.Conn) http.Handler {
	mux := http.NewServeMux()
	for _, file := range []struct{ name, mediaType, text string }{
		{"headless/{$}", "text/html", `<!doctype html><script type="module" src="relay.js"></script>`},
		{"headless/relay.js", "text/javascript", relayScript},
		{"internal/browser/replay.js", "text/javascript", browser.Script},
	} {
		mux.HandleFunc("GET "+path+file.name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", file.mediaType)
			_, _ = io.WriteString(w, file.text) // Without its scripts the page never connects.
		})
	}
	mux.HandleFunc("GET "+path+"headless/socket", func(w http.ResponseWriter, r *http.Request) {
		upgrader := websocket.Upgrader{ReadBufferSize: 64 << 10, WriteBufferSize: 64 << 10}
		if socket, err := upgrader.Upgrade(w, r, nil); err == nil {
			select {
			case sockets <- socket:
			case <-tab.Done():
				_ = socket.Close()
			}
		}
	})
	return mux
}
