//go:build !js

package headless

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/browser"
)

const browserEnded = "the browser or its tab ended; it may have run out of memory"

// A device is a GPUDevice behind relay.js, which describes the messages.
type device struct {
	browser.Calls
	caps       *binding.Caps
	socket     *websocket.Conn
	kill, stop func() // stop also waits for the browser's end

	sending sync.Mutex // keeps keys and messages in one order, and guards message
	message []byte

	reading sync.Mutex  // one ReadMapped at a time
	mapped  chan []byte // its answer; closed with the socket
}

// listen takes the page's messages until the socket closes.
func (d *device) listen() {
	defer close(d.mapped)
	for {
		var report struct {
			Key     int
			Fault   binding.Fault
			Message string
		}
		kind, message, err := d.socket.ReadMessage()
		if err == nil && kind == websocket.BinaryMessage {
			d.mapped <- message
			continue
		}
		if err != nil || json.Unmarshal(message, &report) != nil {
			d.Report(0, binding.DeviceLost, browserEnded)
			return
		}
		d.Report(report.Key, report.Fault, report.Message)
	}
}

func (d *device) Caps() *binding.Caps { return d.caps }

// Run, like the other calls, leaves it to listen to report a broken socket.
func (d *device) Run(c *binding.Commands, data []byte, r *binding.Result) {
	d.sending.Lock()
	defer d.sending.Unlock()
	if !d.Expect(r) {
		return
	}
	d.message = binary.LittleEndian.AppendUint32(d.message[:0], uint32(len(c.Words())))
	for _, word := range c.Words() {
		d.message = binary.LittleEndian.AppendUint32(d.message, word)
	}
	d.message = append(d.message, data...)
	_ = d.socket.WriteMessage(websocket.BinaryMessage, d.message)
}

func (d *device) NewPipeline(ctx context.Context, id binding.ID, wgsl, entry string, layout binding.ID) error {
	r := new(binding.Result)
	d.sending.Lock()
	if d.Expect(r) {
		_ = d.socket.WriteJSON(map[string]any{"id": id, "wgsl": wgsl, "entry": entry, "layout": layout})
	}
	d.sending.Unlock()
	return d.Wait(ctx, r)
}

func (d *device) Mapped(binding.ID, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func (d *device) ReadMapped(buffer binding.ID, offset int, dst []byte) error {
	d.reading.Lock()
	defer d.reading.Unlock()
	d.sending.Lock()
	_ = d.socket.WriteJSON(map[string]any{"id": buffer, "offset": offset, "size": len(dst)})
	d.sending.Unlock()
	data := <-d.mapped
	if err := d.Lost(); err != nil {
		return err
	}
	if copy(dst, data) != len(dst) {
		return browser.ErrUnmapped
	}
	return nil
}

// Close ends the browser, and with it any work that would never end.
func (d *device) Close() {
	d.Lose(binding.ErrClosed)
	if d.stop != nil {
		d.stop()
	}
	if d.kill(); d.socket != nil {
		_ = d.socket.Close() // Its other end is gone.
	}
}
