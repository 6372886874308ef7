package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/chromium"
)

// binding names the function by which the page reports.
const binding = "tandemReport"

// A chromiumTab reports over the debugging pipe, which keeps the reports' order and
// delivers them while the program is still busy.
type chromiumTab struct {
	tab     context.Context
	end     func()
	console *console
	started bool // the program's page has been opened
}

func startChromium(ctx context.Context, path string, console *console) (*chromiumTab, error) {
	tab, stop, err := chromium.Start(ctx, path)
	return &chromiumTab{tab: tab, end: stop, console: console}, err
}

func (c *chromiumTab) tempDir() string { return chromium.TempDir(c.tab) }

func (c *chromiumTab) reports() http.Handler { return nil }

func (c *chromiumTab) stop() { c.end() }

func (c *chromiumTab) open(_ context.Context, url string) error {
	if err := chromedp.Listen(c.tab, c.handle); err != nil {
		return err
	}
	if _, err := chromedp.Call(c.tab, runtime.AddBinding, runtime.AddBindingParams{Name: binding}); err != nil {
		return err
	}
	// The program may end, or take its tab down, before the page counts as loaded.
	go func() {
		if err := chromedp.Do(c.tab, chromedp.Navigate(url)); err != nil && c.tab.Err() == nil {
			c.console.end(0, fmt.Errorf("loading the program's page: %w", err))
		}
		<-c.tab.Done()
		c.console.end(0, errors.New("the browser ended before the program did; it may have been killed for lack of memory"))
	}()
	return nil
}

func (c *chromiumTab) handle(event any) {
	switch event := event.(type) {
	case *runtime.EventBindingCalled:
		c.console.report(event.Payload)
	case *runtime.EventConsoleAPICalled:
		c.print(event)
	case *log.EventEntryAdded:
		if c.console.browserLog {
			fmt.Fprintln(c.console, "browser:", event.Entry.Text)
		}
	case *page.EventFrameNavigated:
		c.navigated(event)
	case *inspector.EventTargetCrashed:
		c.console.end(0, errors.New("the program's browser tab crashed; it may have run out of memory"))
	case *inspector.EventDetached:
		c.console.end(0, errors.New("the program's browser tab was closed"))
	}
}

func (c *chromiumTab) navigated(event *page.EventFrameNavigated) {
	if event.Frame.ParentID != "" || !c.started && event.Frame.URL == "about:blank" {
		return
	}
	if c.started {
		c.console.end(0, errors.New("the program left or reloaded its page, which ended it"))
	}
	c.started = true
}

// print passes on a call of console.log or its kin, to the stream Node.js would use.
func (c *chromiumTab) print(call *runtime.EventConsoleAPICalled) {
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		if json.Unmarshal(arg.Value, &words[i]) != nil {
			words[i] = cmp.Or(arg.Description, string(arg.Value), string(arg.Type))
		}
	}
	stream := c.console.stdout
	if call.Type == "error" || call.Type == "warning" {
		stream = c.console.stderr
	}
	c.console.print(stream, []byte(strings.Join(words, " ")+"\n"))
}
