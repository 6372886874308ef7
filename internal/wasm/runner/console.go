package runner

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

type ending struct {
	status int
	err    error
}

// A console turns a page's reports into the program's output and ending.
type console struct {
	stdout, stderr io.Writer
	browserLog     bool
	ended          chan ending

	mu   sync.Mutex // guards over, and writing
	over bool
}

func newConsole(p *Program) *console {
	return &console{
		stdout:     cmp.Or(p.Stdout, io.Discard),
		stderr:     cmp.Or(p.Stderr, io.Discard),
		browserLog: p.BrowserLog,
		ended:      make(chan ending, 1),
	}
}

// end records how the program ended. The first call counts, and nothing is printed after it.
func (c *console) end(status int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.over {
		c.over = true
		c.ended <- ending{status, err}
	}
}

// report takes "1" or "2" and base64 bytes for that stream, or "x" and the exit status.
func (c *console) report(payload string) {
	if status, ok := strings.CutPrefix(payload, "x"); ok {
		c.end(strconv.Atoi(status))
		return
	}
	stream := c.stderr
	if strings.HasPrefix(payload, "1") {
		stream = c.stdout
	}
	data, err := base64.StdEncoding.DecodeString(payload[min(1, len(payload)):])
	if err != nil {
		c.end(0, fmt.Errorf("reading the program's output: %w", err))
	}
	c.print(stream, data)
}

func (c *console) print(stream io.Writer, data []byte) {
	var err error
	c.mu.Lock()
	if !c.over {
		_, err = stream.Write(data)
	}
	c.mu.Unlock()
	if err != nil {
		c.end(0, fmt.Errorf("passing on the program's output: %w", err))
	}
}

// Write prints the browser's own messages.
func (c *console) Write(message []byte) (int, error) {
	c.print(c.stderr, message)
	return len(message), nil
}
