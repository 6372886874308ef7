package main

import (
	"strings"
	"testing"
	"time"
)

func TestProgressBar(t *testing.T) {
	var out strings.Builder
	quiet := newProgressBar(&out)
	quiet.Show(0.5)
	if quiet.Clear(); out.Len() > 0 {
		t.Fatalf("wrote %q to what is not a terminal", &out)
	}
	bar := &progressBar{out: &out, start: time.Now().Add(-time.Hour)}
	bar.Show(0.5)
	bar.Clear()
	wantPhrases(t, out.String(), "\r[###############---------------]  50%, 1h0m", "    \r")
}
