package site

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

// A program whose Env names a dashboard hub gets the hub's client linked in,
// through a file that the go command sees in its main package and that is on no disk there.
const (
	hubSetting = "TANDEM_DASH"
	hubClient  = "github.com/tandem-gpu/tandem/wasm/dash"
	hubImport  = "package main\n\nimport _ \"" + hubClient + "\"\n"
	hubFile    = "tandem_dash.go"
)

// withHubClient returns the last arguments of go build, the pattern among them.
// It leaves the program as it is where the client cannot be added: in a module
// that lacks Tandem or vendors only part of it, and in the module cache.
func (p *Program) withHubClient(ctx context.Context, src *sources, scratch string) ([]string, error) {
	dir, pattern := p.target()
	plain := []string{"--", pattern}
	added := filepath.Join(src.dir, hubFile)
	if _, err := os.Lstat(added); err == nil || p.Env[hubSetting] == "" || !src.folders[src.dir] {
		return plain, nil
	}
	if _, err := toolchain.Go(ctx, dir, slices.Concat([]string{"list", "-deps"}, p.BuildFlags, []string{hubClient})...); err != nil {
		return plain, nil //nolint:nilerr // the program runs without a dashboard
	}
	text, overlay := filepath.Join(scratch, hubFile), filepath.Join(scratch, "overlay.json")
	replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{added: text}}) // Strings always marshal.
	if err := os.WriteFile(text, []byte(hubImport), 0o600); err != nil {
		return nil, err
	}
	args := append([]string{"-overlay=" + overlay}, plain...)
	if dir == "" && filepath.Ext(pattern) == ".go" {
		args = append(args, filepath.Join(filepath.Dir(pattern), hubFile))
	}
	return args, os.WriteFile(overlay, replace, 0o600)
}
