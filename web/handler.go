package web

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

//go:embed assets/*.js assets/*.css assets/*.html assets/*.svg
var assets embed.FS

// contentTypes are stated because the system's table, on Windows above all,
// may give a script a type that browsers refuse.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

var safetyHeaders = map[string]string{
	"Content-Security-Policy":      "default-src 'self'; style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer", // the URL may hold the token
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
}

type handler struct {
	ctx   context.Context // its end closes the sockets, which the HTTP server has let go of
	token string
	hub   *hub

	announces bool // the program may not know its token
	announced atomic.Pointer[time.Time]
}

func newHandler(ctx context.Context, c config, token string) *handler {
	h := &handler{ctx: ctx, token: token, hub: newHub(c.hub)}
	if c.record {
		h.hub.addViewers(1)
		context.AfterFunc(ctx, func() { h.hub.addViewers(-1) })
	}
	return h
}

// ServeHTTP routes by the last two segments of the path, and the page uses
// relative URLs alone, so neither needs to know the prefix.
func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range safetyHeaders {
		w.Header().Set(name, value)
	}
	dir, name := path.Split(r.URL.Path)
	switch route := path.Base(dir) + "/" + name; {
	case route == dashlink.JoinPath:
		h.serveJoin(w, r)
	case route == "api/proof":
		h.serveProof(w, r)
	case route == "api/live" || route == "api/access" || endpoints[route] != nil:
		h.serveData(w, r, route)
	case strings.HasPrefix(route, "assets/") && path.Ext(name) != "":
		serveAsset(w, r, route)
	default:
		h.servePage(w, r)
	}
}

func (h *handler) serveData(w http.ResponseWriter, r *http.Request, route string) {
	if err := h.admitViewer(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	switch route {
	case "api/access": // a browser does not tell a page why its socket was refused
		w.WriteHeader(http.StatusNoContent)
	case "api/live":
		h.serveViewer(w, r)
	default:
		if err := h.serveEndpoint(w, r, endpoints[route]); err != nil {
			http.Error(w, err.Error(), statusOf(err))
		}
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, inspect.ErrGone), errors.Is(err, errEnded):
		return http.StatusGone
	case errors.As(err, new(badRequest)):
		return http.StatusBadRequest
	}
	return http.StatusBadGateway
}

// servePage needs no guard: the page and its scripts hold no data.
func (h *handler) servePage(w http.ResponseWriter, r *http.Request) {
	// RequestURI is as the browser sent it, before any http.StripPrefix.
	asked, query, hasQuery := strings.Cut(r.RequestURI, "?")
	if asked == "" || strings.HasSuffix(asked, "/") {
		h.announce(r)
		serveAsset(w, r, "assets/index.html")
		return
	}
	location := "./" + path.Base(asked) + "/"
	if hasQuery {
		location += "?" + query
	}
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusTemporaryRedirect)
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	data, err := fs.ReadFile(assets, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(data) // a browser that has gone needs no answer
}
