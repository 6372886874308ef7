package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/tandem-gpu/tandem/internal/origin"
)

var (
	errOtherSite = errors.New("the dashboard does not answer other web sites; open it at its own URL")
	errNeedToken = errors.New("this needs the dashboard's token: add ?token=… to the URL " +
		"(the program sets it with web.Token or TANDEM_DASH_TOKEN)")
)

// admitViewer returns why a request for data is refused, or nil.
func admitViewer(r *http.Request, token string) error {
	if !origin.Same(r) {
		return errOtherSite
	}
	if onLoopback(r) || hasToken(r, token) {
		return nil
	}
	return errNeedToken
}

// admitProgram is admitViewer for a program that joins. A wasm program comes
// from a page of any origin, so only the token counts.
func admitProgram(r *http.Request, token string) error {
	if hasToken(r, token) {
		return nil
	}
	return errNeedToken
}

func hasToken(r *http.Request, token string) bool {
	given, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if query := r.URL.Query(); !isBearer || query.Has("token") {
		given = query.Get("token")
	}
	return token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

// onLoopback reports whether the request was made on this machine, for this
// machine. DNS rebinding gives another site's name a loopback address, so the
// name asked for matters as much as the peer; and a proxy on this machine
// makes everybody's requests come from loopback.
func onLoopback(r *http.Request) bool {
	for _, header := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Via"} {
		if r.Header.Get(header) != "" {
			return false
		}
	}
	return origin.IsLoopback(r.RemoteAddr) && origin.IsLoopback(r.Host)
}
