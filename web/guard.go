package web

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/tandem-gpu/tandem/internal/web/origin"
	"github.com/tandem-gpu/tandem/internal/web/token"
)

var (
	errOtherSite = errors.New("the dashboard does not answer other web sites; open it at its own URL")
	errNeedToken = errors.New("this needs the dashboard's token: open the whole URL that the program printed or logged, with its ?token=… " +
		"(web.Serve and web.URL return it; web.Token or " + token.Variable + " chooses the token)")
)

// admitViewer returns why a request for data is refused, or nil. Where the request
// comes from proves nothing: loopback is open to every user of the machine, and to
// all whom a proxy on it serves.
func (h *handler) admitViewer(r *http.Request) error {
	if !origin.Same(r) {
		return errOtherSite
	}
	return h.admitProgram(r)
}

// admitProgram is admitViewer for a program that joins. A wasm program comes
// from a page of any origin, so only the token counts.
func (h *handler) admitProgram(r *http.Request) error {
	if !token.In(r, h.token) {
		return errNeedToken
	}
	return nil
}

// serveProof shows a page that this server knows the token. A page that has lost
// its connection asks before it sends the token again, as another user may have
// taken the port meanwhile.
func (h *handler) serveProof(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, token.Sign(h.token, r.URL.Query().Get("challenge"))) // a browser that has gone needs no answer
}

// announce logs the address of a page that was opened without the token, at most once
// a minute. It names the listener, since the request's Host is the asker's to choose.
func (h *handler) announce(r *http.Request) {
	if !h.announces || token.In(r, h.token) {
		return
	}
	now, last := time.Now(), h.announced.Load()
	asked, err := url.ParseRequestURI(r.RequestURI)
	if err != nil || last != nil && now.Sub(*last) < time.Minute || !h.announced.CompareAndSwap(last, &now) {
		return
	}
	page := url.URL{Path: asked.Path}
	if addr, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		if page.Scheme, page.Host = "http", addr.String(); r.TLS != nil {
			page.Scheme = "https"
		}
	}
	log.Println("tandem: the dashboard is at", withToken(page.String(), h.token))
}
