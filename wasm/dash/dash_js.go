package dash

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall/js"
	"time"

	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

const (
	setting      = "TANDEM_DASH"
	greetingWait = 2 * time.Second
	retryPeriod  = time.Second

	socketOpen = 1 // WebSocket.OPEN

	// maxBacklog is how many bytes the browser may hold for a hub that has
	// stopped reading. Sending never blocks, so past it we hang up.
	maxBacklog = 4 * dashlink.MaxMessage
)

func init() {
	url := os.Getenv(setting)
	if global := js.Global().Get(setting); url == "" && global.Type() == js.TypeString {
		url = global.String()
	}
	if url == "" {
		return
	}
	if err := Join(url); err != nil {
		fmt.Fprintln(os.Stderr, "tandem:", err)
	}
}

// Join shows this program in the hub at url, which may be relative to the
// page, and joins again whenever the link breaks. It waits for the hub's
// greeting, so that the program's first runs are seen; do not call it from a
// JavaScript callback. If the hub does not answer, Join says so and keeps trying.
func Join(url string) error {
	address, err := socketAddress(url)
	if err != nil {
		return err
	}
	outcome := make(chan error, 1)
	report := func(err error) {
		select {
		case outcome <- err:
		default:
		}
	}
	go func() {
		for {
			report(converse(address, func() { report(nil) }))
			time.Sleep(retryPeriod)
		}
	}()
	select {
	case err = <-outcome:
	case <-time.After(greetingWait):
		err = errors.New("no answer")
	}
	if err != nil {
		return fmt.Errorf("cannot join the dashboard hub yet (%w); check that `tandem dash` runs, and that its URL and token are the ones given", err)
	}
	return nil
}

// socketAddress turns the URL of the hub's page into that of its socket.
func socketAddress(page string) (address string, err error) {
	defer catch(&err, "the dashboard hub's address is not a URL")
	location, newURL := js.Global().Get("location"), js.Global().Get("URL")
	hub := newURL.New(page, location.Get("href"))
	path := hub.Get("pathname").String()
	if path == "" || path[len(path)-1] != '/' {
		path += "/"
	}
	hub.Set("pathname", path+dashlink.JoinPath)
	hub.Set("hash", "")
	if hub.Get("protocol").String() == "https:" {
		hub.Set("protocol", "wss:")
	} else {
		hub.Set("protocol", "ws:")
	}
	hub.Get("searchParams").Call("set", "name", programName(location))
	hub.Get("searchParams").Call("set", dashlink.ProcessParameter, dashlink.NewIdentity())
	return hub.Get("href").String(), nil
}

func programName(location js.Value) string {
	if document := js.Global().Get("document"); document.Truthy() && document.Get("title").Truthy() {
		return document.Get("title").String()
	}
	return location.Get("host").String() + location.Get("pathname").String()
}

// catch turns a JavaScript exception, which syscall/js raises as a panic, into an error.
func catch(err *error, what string) {
	if thrown := recover(); thrown != nil {
		*err = fmt.Errorf("%s: %v", what, thrown)
	}
}

// converse serves one connection until it ends.
func converse(address string, greeted func()) (err error) {
	defer catch(&err, "the browser refused the connection")
	socket := js.Global().Get("WebSocket").New(address, dashlink.Protocol)
	socket.Set("binaryType", "arraybuffer")
	defer socket.Call("close")

	agent := dashlink.NewAgent(func(data []byte) { send(socket, data) })
	agent.FlushOnClose = true
	defer agent.Close()

	ended := make(chan error, 1)
	var once sync.Once
	end := func(err error) { once.Do(func() { ended <- err }) }
	defer listen(socket, "onclose", func(js.Value) { end(errors.New("the connection closed")) })()
	defer listen(socket, "onmessage", func(event js.Value) {
		if err := receive(agent, event.Get("data")); err != nil {
			end(err)
			return
		}
		greeted()
	})()
	return closeAfterExit(socket, ended)
}

// closeAfterExit waits for ended. The page, and so the socket, outlives the Go
// program, which has no hook for its own exit. So the browser is told to close
// the socket shortly, and that is put off for as long as the program runs.
func closeAfterExit(socket js.Value, ended <-chan error) error {
	closeSocket := socket.Get("close").Call("bind", socket)
	for {
		timer := js.Global().Call("setTimeout", closeSocket, 3*retryPeriod.Milliseconds())
		select {
		case err := <-ended:
			return err
		case <-time.After(retryPeriod):
			js.Global().Call("clearTimeout", timer)
		}
	}
}

// listen sets one of the socket's handlers, and returns what removes it.
func listen(socket js.Value, name string, handle func(event js.Value)) (remove func()) {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	socket.Set(name, handler)
	return func() {
		socket.Set(name, js.Null())
		handler.Release()
	}
}

func receive(agent *dashlink.Agent, message js.Value) error {
	if !message.InstanceOf(js.Global().Get("ArrayBuffer")) || message.Get("byteLength").Int() > dashlink.MaxRequest {
		return dashlink.ErrMalformed
	}
	array := js.Global().Get("Uint8Array").New(message)
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return agent.Receive(data)
}

func send(socket js.Value, data []byte) {
	if socket.Get("readyState").Int() != socketOpen {
		return
	}
	if socket.Get("bufferedAmount").Int() > maxBacklog {
		socket.Call("close")
		return
	}
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	socket.Call("send", array)
}
