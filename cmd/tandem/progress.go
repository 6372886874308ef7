package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	// progressDelay keeps the bar out of short runs.
	progressDelay    = 300 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	progressWidth    = 30
)

// A progressBar redraws one line of a terminal. A nil one does nothing.
type progressBar struct {
	out         io.Writer
	start, next time.Time
	drawn       int // characters on the line
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// newProgressBar returns nil unless out is a terminal.
func newProgressBar(out io.Writer) *progressBar {
	if !isTerminal(out) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	now := time.Now()
	return &progressBar{out: out, start: now, next: now.Add(progressDelay)}
}

// Show draws the share of the work that is done, unless it did so just now.
func (b *progressBar) Show(done float64) {
	now := time.Now()
	if b == nil || now.Before(b.next) || done <= 0 {
		return
	}
	b.next = now.Add(progressInterval)
	filled := int(min(done, 1) * progressWidth)
	left := time.Duration(float64(now.Sub(b.start)) * (1 - done) / done).Round(time.Second)
	line := fmt.Sprintf("[%s%s] %3.0f%%, %v left", strings.Repeat("#", filled), strings.Repeat("-", progressWidth-filled), 100*done, left)
	fmt.Fprintf(b.out, "\r%-*s", b.drawn, line)
	b.drawn = max(b.drawn, len(line))
}

// Clear frees the line for other output.
func (b *progressBar) Clear() {
	if b != nil && b.drawn > 0 {
		fmt.Fprintf(b.out, "\r%*s\r", b.drawn, "")
		b.drawn = 0
	}
}
