// Package static serves files from memory to a browser on the same machine, for
// `tandem serve` and the playground.
package static

import (
	"bytes"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tandem-gpu/tandem/internal/web/origin"
)

// Admit reports whether a request may be answered, and refuses it if not. It must
// be addressed to loopback, which keeps another web site from reading the server by
// DNS rebinding, and not be made by such a site's script. A link has no Origin.
func Admit(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case !origin.IsLoopback(r.Host):
		http.Error(w, "This server answers only to localhost or 127.0.0.1.", http.StatusForbidden)
	case r.Header.Get("Origin") != "" && !origin.Same(r):
		http.Error(w, "This server does not answer other web sites.", http.StatusForbidden)
	default:
		return true
	}
	return false
}

// Serve answers with one of files, whose names are separated by slashes.
func Serve(w http.ResponseWriter, r *http.Request, files map[string][]byte) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	data, ok := files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	if path.Ext(name) == ".js" { // Some Windows registries call scripts plain text.
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
