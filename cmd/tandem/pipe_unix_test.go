//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Only a process of its own can meet SIGPIPE.
func TestAClosedPipeLosesNoOtherOutput(t *testing.T) {
	self := selfPath(t)
	for _, c := range []struct {
		line, want string // want is in y.txt
		status     int
	}{
		{"--out y=- --out y=y.txt", "2\n4\n", 0},
		{"--out x=- --out y=- --out y=y.txt", "2\n4\n", 0},
		{"--out y=npy:- --out y=y.txt", "2\n4\n", 0},
		{"--out y=- --out y=y.txt --steps 5 --every 2", "10\n20\n", 0},
		{"--out y=txt:/dev/stdout --out y=y.txt", "2\n4\n", 1},
		{"--in y=extra.csv --out y=y.txt", "3\n5\n", 0}, // a warning meets the pipe
		{"--out y=- --steps 2000000000 --every 2", "", statusClosedPipe},
	} {
		t.Run(c.line, func(t *testing.T) {
			inFolder(t, "s.comp", saxpyShader, "extra.csv", "y,z\n1,7\n1,7\n")
			reader, writer, err := os.Pipe()
			if err != nil || reader.Close() != nil {
				t.Fatal(err)
			}
			defer writer.Close()
			line := "run s.comp --device cpu --n 2 --set a=2 --set x=1,2 " + c.line
			if !strings.Contains(line, "--in") {
				line += " --zero y=2"
			}
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, self, strings.Fields(line)...)
			cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), beCommand+"=1"), writer, writer
			_ = cmd.Run()
			if got, _ := os.ReadFile("y.txt"); string(got) != c.want || cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("%v, and y.txt holds %q", cmd.ProcessState, got)
			}
		})
	}
}
