package runner

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// binding names the function by which the page reports. Its argument is "1" or
// "2" and base64 bytes for that stream, or "x" and the exit status.
const binding = "tandemReport"

type ending struct {
	status int
	err    error
}

// A console turns a tab's events into the program's output and ending. Only
// end may be called outside the tab's event loop.
type console struct {
	stdout, stderr io.Writer
	browserLog     bool
	started        bool // the program's page has been opened
	exited         bool
	ended          chan ending
}

func newConsole(p *Program) *console {
	return &console{
		stdout:     cmp.Or(p.Stdout, io.Discard),
		stderr:     cmp.Or(p.Stderr, io.Discard),
		browserLog: p.BrowserLog,
		ended:      make(chan ending, 1),
	}
}

// end records how the program ended. The first call counts.
func (c *console) end(status int, err error) {
	select {
	case c.ended <- ending{status, err}:
	default:
	}
}

func (c *console) handle(event any) {
	if c.exited {
		return
	}
	switch event := event.(type) {
	case *runtime.EventBindingCalled:
		if err := c.report(event.Payload); err != nil {
			c.end(0, fmt.Errorf("passing on the program's output: %w", err))
		}
	case *runtime.EventConsoleAPICalled:
		c.print(event)
	case *log.EventEntryAdded:
		if c.browserLog {
			fmt.Fprintln(c.stderr, "browser:", event.Entry.Text)
		}
	case *page.EventFrameNavigated:
		c.navigated(event)
	case *inspector.EventTargetCrashed:
		c.end(0, errors.New("the program's browser tab crashed; it may have run out of memory"))
	case *inspector.EventDetached:
		c.end(0, errors.New("the program's browser tab was closed"))
	}
}

func (c *console) navigated(event *page.EventFrameNavigated) {
	if event.Frame.ParentID != "" || !c.started && event.Frame.URL == "about:blank" {
		return
	}
	if c.started {
		c.end(0, errors.New("the program left or reloaded its page, which ended it"))
	}
	c.started = true
}

func (c *console) report(payload string) error {
	if status, ok := strings.CutPrefix(payload, "x"); ok {
		code, err := strconv.Atoi(status)
		c.exited = true
		c.end(code, err)
		return nil
	}
	stream := c.stderr
	if strings.HasPrefix(payload, "1") {
		stream = c.stdout
	}
	data, err := base64.StdEncoding.DecodeString(payload[min(1, len(payload)):])
	if err == nil {
		_, err = stream.Write(data)
	}
	return err
}

// print passes on a call of console.log or its kin, to the stream Node.js would use.
func (c *console) print(call *runtime.EventConsoleAPICalled) {
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		if json.Unmarshal(arg.Value, &words[i]) != nil {
			words[i] = cmp.Or(arg.Description, string(arg.Value), string(arg.Type))
		}
	}
	stream := c.stdout
	if call.Type == "error" || call.Type == "warning" {
		stream = c.stderr
	}
	fmt.Fprintln(stream, strings.Join(words, " "))
}
