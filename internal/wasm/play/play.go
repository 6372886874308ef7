// Package play is the playground that `tandem play` serves: a page, in page/, that
// edits and runs GLSL through the JavaScript module. Everything happens in the
// browser; the server has only fixed files.
package play

import (
	"context"
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"github.com/tandem-gpu/tandem/internal/wasm/jsmodule"
	"github.com/tandem-gpu/tandem/internal/wasm/static"
)

//go:embed page
var page embed.FS

// policy keeps the page to its own files.
const policy = "default-src 'self'; img-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'; frame-ancestors 'none'"

// Handler returns the playground, which answers only to a loopback host name.
// building is as for [jsmodule.Files].
func Handler(ctx context.Context, building func()) (http.Handler, error) {
	files, err := jsmodule.Files(ctx, building)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(page, "page", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "page/")], err = page.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if static.Admit(w, r) {
			w.Header().Set("Content-Security-Policy", policy)
			static.Serve(w, r, files)
		}
	}), nil
}
