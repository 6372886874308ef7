// Package toolchain asks the user's go command for what a wasm page needs.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Go runs the go command in dir, for the browser's platform, and returns its
// standard output. When it fails, the error's text is what it printed.
func Go(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	err := cmd.Run()
	switch {
	case err == nil:
		return strings.TrimSpace(stdout.String()), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("the go command is not on PATH: install Go from https://go.dev/dl")
	case stderr.Len() > 0:
		return "", errors.New(strings.TrimSpace(stderr.String()))
	}
	return "", fmt.Errorf("go %s: %w", args[0], err)
}

// ExecScript returns wasm_exec.js. It has to come from the Go release that
// built the program, which dir's go.mod may choose.
func ExecScript(ctx context.Context, dir string) ([]byte, error) {
	root, err := Go(ctx, dir, "env", "GOROOT")
	if err != nil {
		return nil, fmt.Errorf("looking for Go's wasm_exec.js: %w", err)
	}
	script, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, fmt.Errorf("this Go lacks the script that starts wasm programs; install Go 1.24 or later: %w", err)
	}
	return script, nil
}
