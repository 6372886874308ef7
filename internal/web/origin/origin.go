// Package origin tells where a request to one of Tandem's local servers comes
// from and is meant for. The dashboard, `tandem serve` and the playground decide
// by it whom to answer.
package origin

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Same reports whether the request is from the server's own page, or from no page.
// Browsers set both headers themselves; a script cannot.
func Same(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin":
		return true
	case "", "none":
	default:
		return false
	}
	if r.Header.Get("Origin") == "" {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || origin.Host == "" {
		return false
	}
	// A proxy may have rewritten Host. A page of another site cannot add this header.
	return strings.EqualFold(origin.Host, r.Host) || strings.EqualFold(origin.Host, r.Header.Get("X-Forwarded-Host"))
}

// IsLoopback reports whether a host, with or without a port, is this machine's own.
func IsLoopback(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}
