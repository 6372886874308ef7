// Package runner runs a Go wasm program in headless Chromium or Firefox as if it
// were a local process. It is the whole of `tandem wasm-exec`.
//
// The page fetches the program and reaches files over loopback HTTP, under a
// secret path. Output and the exit status come back in a way of each browser's own.
package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/tandem-gpu/tandem/internal/chromium"
	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

// A Program is a binary built with GOOS=js GOARCH=wasm, and its surroundings.
type Program struct {
	Path string   // the binary
	Args []string // its arguments, without its name
	Env  []string // its environment, as NAME=VALUE

	// A nil Stdin is empty, and a nil Stdout or Stderr discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// The program can always read the working directory and the Go module
	// around it, and write to a private os.TempDir. These add folders.
	Readable, Writable []string

	Browser    string // a program or its path; if empty, TANDEM_BROWSER or one on PATH
	BrowserLog bool   // copy the browser's own messages to Stderr
	Policy     string // the page's Content-Security-Policy, if any
}

// A browser shows the program's page, and passes what that reports to a console.
type browser interface {
	// tempDir returns a folder that lasts as long as the browser.
	tempDir() string
	// reports returns the handler to which the page reports, or nil if it needs none.
	reports() http.Handler
	// open starts loading the page. A later failure goes to the console.
	open(ctx context.Context, url string) error
	// stop ends the browser, and waits for that.
	stop()
}

// firefoxes lists Firefox's usual names and places.
var firefoxes = []string{
	"firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox", `C:\Program Files\Mozilla Firefox\firefox.exe`,
}

// start takes Firefox if it is named, or is the only browser.
func (p *Program) start(ctx context.Context, console *console) (browser, error) {
	path, err := chromium.Find(p.Browser)
	for _, name := range firefoxes {
		if errors.Is(err, chromium.ErrNotFound) {
			if found, missing := chromium.Find(name); missing == nil {
				path, err = found, nil
			}
		}
	}
	switch {
	case errors.Is(err, chromium.ErrNotFound):
		return nil, errors.New("found no Chromium, Chrome, Edge or Firefox: install one, or name its program in TANDEM_BROWSER")
	case err != nil:
		return nil, err
	case chromium.IsFirefox(path):
		return newFirefox(path, console)
	}
	return startChromium(ctx, path, console)
}

// Run runs the program to its end and returns its exit status. An error means
// that it could not start, that its tab or browser died, or that ctx ended.
func (p *Program) Run(ctx context.Context) (int, error) {
	binary, err := readBinary(p.Path)
	if err != nil {
		return 0, err
	}
	script, err := toolchain.ExecScript(ctx, "")
	if err != nil {
		return 0, err
	}
	console := newConsole(p)
	browser, err := p.start(ctx, console)
	if err != nil {
		return 0, err
	}
	defer browser.stop()

	files, err := newFileSystem(p, browser.tempDir())
	if err != nil {
		return 0, err
	}
	defer files.closeAll()
	process, err := describeProcess(p, files, console.stderr)
	if err != nil {
		return 0, err
	}
	url, server, err := serve(site{binary, script, p.Policy, process, files, browser.reports()})
	if err != nil {
		return 0, err
	}
	defer server.Close()
	if err := browser.open(ctx, url); err != nil {
		return 0, err
	}
	select {
	case end := <-console.ended:
		if end.err == nil || ctx.Err() == nil {
			return end.status, end.err
		}
	case <-ctx.Done():
	}
	return 0, ctx.Err()
}

func readBinary(path string) ([]byte, error) {
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(binary, []byte("\x00asm")) {
		return nil, fmt.Errorf("%s is not WebAssembly: build it with GOOS=js GOARCH=wasm", path)
	}
	return binary, nil
}
