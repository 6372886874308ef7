// Package runner runs a Go wasm program in headless Chromium as if it were a
// local process. It is the whole of `tandem wasm-exec`.
//
// The page fetches the program and reaches files over loopback HTTP, under a
// secret path. Output and the exit status come back over the debugging pipe,
// which keeps their order and delivers them while the program is still busy.
package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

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
	tab, stop, err := chromium.Start(ctx, p.Browser)
	if err != nil {
		return 0, err
	}
	defer stop()

	console := newConsole(p)
	files, err := newFileSystem(p, chromium.TempDir(tab))
	if err != nil {
		return 0, err
	}
	defer files.closeAll()
	process, err := describeProcess(p, files, console.stderr)
	if err != nil {
		return 0, err
	}
	url, server, err := serve(binary, script, process, files)
	if err != nil {
		return 0, err
	}
	defer server.Close()
	return load(ctx, tab, url, console)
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

// load opens the page and waits for the program's end.
func load(ctx, tab context.Context, url string, console *console) (int, error) {
	if err := chromedp.Listen(tab, console.handle); err != nil {
		return 0, err
	}
	if _, err := chromedp.Call(tab, runtime.AddBinding, runtime.AddBindingParams{Name: binding}); err != nil {
		return 0, err
	}
	// The program may end, or take its tab down, before the page counts as loaded.
	go func() {
		if err := chromedp.Do(tab, chromedp.Navigate(url)); err != nil && tab.Err() == nil {
			console.end(0, fmt.Errorf("loading the program's page: %w", err))
		}
	}()
	select {
	case end := <-console.ended:
		return end.status, end.err
	case <-tab.Done():
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return 0, errors.New("the browser ended before the program did; it may have been killed for lack of memory")
	}
}
