package web

import (
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The requests here are made up and handed to the handler; none crosses a network.
func TestWhoMayRead(t *testing.T) {
	const here, away = "127.0.0.1:5000", "192.0.2.7:5000"
	for _, c := range []struct {
		name, peer, url, header string
		admitted                bool
	}{
		{"loopback", here, "http://127.0.0.1:1/", "", false},
		{"localhost", here, "http://LOCALHOST/", "Origin: http://localhost", false},
		{"IPv6", "[::1]:5000", "http://[::1]:1/", "Origin: http://[::1]:1", false},
		{"the page itself", here, "http://127.0.0.1:1/", "Sec-Fetch-Site: same-origin", false},
		{"empty token", here, "http://127.0.0.1:1/?token=", "", false},
		{"cookie", here, "http://127.0.0.1:1/", "Cookie: token=secret", false},
		{"loopback with the token", here, "http://127.0.0.1:1/?token=secret", "", true},
		{"localhost with the token", here, "http://LOCALHOST/?token=secret", "Origin: http://localhost", true},
		{"IPv6 with the token", "[::1]:5000", "http://[::1]:1/?token=secret", "Origin: http://[::1]:1", true},
		{"rebound name", here, "http://other.example:1/", "Origin: http://other.example:1", false},
		{"name that starts as loopback", here, "http://127.0.0.1.other.example/", "", false},
		{"other site", here, "http://127.0.0.1:1/", "Origin: http://other.example", false},
		{"other port", here, "http://127.0.0.1:1/?token=secret", "Origin: http://127.0.0.1:2", false},
		{"sandboxed page", here, "http://127.0.0.1:1/?token=secret", "Origin: null", false},
		{"other site's image", here, "http://127.0.0.1:1/?token=secret", "Sec-Fetch-Site: cross-site", false},
		{"other port's image", here, "http://127.0.0.1:1/?token=secret", "Sec-Fetch-Site: same-site", false},
		{"other site with the token", here, "http://127.0.0.1:1/?token=secret", "Origin: http://other.example", false},
		{"through a proxy", here, "http://127.0.0.1:1/", "X-Forwarded-For: 192.0.2.7", false},
		{"through a proxy with the token", here, "http://127.0.0.1:1/?token=secret", "X-Forwarded-For: 192.0.2.7", true},
		{"other machine", away, "http://localhost/", "", false},
		{"wrong token", away, "http://gpu.example/?token=secre", "", false},
		{"token", away, "http://gpu.example/?token=secret", "Origin: http://gpu.example", true},
		{"bearer token", away, "http://gpu.example/", "Authorization: Bearer secret", true},
	} {
		routes := []string{"api/access", "api/live"}
		for route := range endpoints {
			routes = append(routes, route)
		}
		for _, route := range routes {
			r := httptest.NewRequest(http.MethodGet, c.url, nil)
			r.URL.Path, r.RemoteAddr = "/"+route, c.peer
			if name, value, ok := strings.Cut(c.header, ": "); ok {
				r.Header.Set(name, value)
			}
			w := httptest.NewRecorder()
			Handler(Token("secret")).ServeHTTP(w, r)
			if admitted := w.Code != http.StatusForbidden; admitted != c.admitted {
				t.Errorf("%s, %s: status %d", c.name, route, w.Code)
			}
		}
	}
}

func TestNoTokenAdmitsNobodyElse(t *testing.T) {
	for _, url := range []string{"/api/access?token=", "/api/join?token="} {
		w := httptest.NewRecorder()
		Handler(Hub(), Token("")).ServeHTTP(w, httptest.NewRequest(http.MethodGet, url, nil))
		if w.Code != http.StatusForbidden || !strings.Contains(w.Body.String(), "TANDEM_DASH_TOKEN") {
			t.Errorf("%s: %d %s", url, w.Code, w.Body)
		}
	}
}

func TestJoiningNeedsTheTokenEvenOnLoopback(t *testing.T) {
	base, _ := serve(t, Hub())
	if _, err := Join(t.Context(), base); err == nil || !strings.Contains(err.Error(), "token") {
		t.Errorf("joining without the token: %v", err)
	}
	plain, _ := serve(t, Token("secret"))
	if _, err := Join(t.Context(), plain+"?token=secret"); err == nil || !strings.Contains(err.Error(), "not a hub") {
		t.Errorf("joining a plain dashboard: %v", err)
	}
}

// newUser gives the test a cache folder of its own, and no chosen token.
func newUser(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, folder)
	}
	t.Setenv("TANDEM_DASH_TOKEN", "")
}

// access returns the status with which the dashboard at a page's URL answers a request for data.
func access(t *testing.T, page string) int {
	t.Helper()
	response, err := http.Get(strings.Replace(page, "/?", "/api/access?", 1))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestServeListensOnLoopbackAndEachPortHasItsToken(t *testing.T) {
	newUser(t)
	var bases, tokens [2]string
	for i := range bases {
		page, err := Serve(t.Context())
		bases[i], tokens[i], _ = strings.Cut(page, "?")
		if err != nil || !strings.HasPrefix(page, "http://127.0.0.1:") || access(t, page) != http.StatusNoContent {
			t.Fatalf("the URL is %s: %v", page, err)
		}
	}
	for _, query := range []string{"", tokens[1]} {
		if status := access(t, bases[0]+"?"+query); status != http.StatusForbidden {
			t.Errorf("with %q: status %d", query, status)
		}
	}
}

func TestAMountedHandlerTellsOnlyItsProgramTheAddress(t *testing.T) {
	newUser(t)
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	mux := http.NewServeMux()
	mux.Handle("/gpu/", http.StripPrefix("/gpu", Handler()))
	mux.Handle("/chosen/", Handler(Token("a b&c")))
	server := httptest.NewServer(mux)
	page := URL(server.URL + "/gpu/")
	_, made, _ := strings.Cut(page, "?token=")
	if access(t, page) != http.StatusNoContent || access(t, server.URL+"/gpu/?") != http.StatusForbidden ||
		access(t, URL(server.URL+"/chosen/", Token("a b&c"))) != http.StatusNoContent {
		t.Errorf("%s should be the only way in", page)
	}
	for _, path := range []string{"/chosen/", "/gpu/", "/gpu/", "/gpu/api/access", "/gpu/api/proof", "/gpu/assets/api.js"} {
		if _, body := get(t, "%s%s", server.URL, path); strings.Contains(body, made) {
			t.Errorf("%s gives the token away", path)
		}
	}
	if server.Close(); strings.Count(logged.String(), "\n") != 1 || !strings.HasSuffix(logged.String(), " "+page+"\n") {
		t.Errorf("logged %q, want %s once", &logged, page)
	}
}

func TestURLKeepsTheQueryAndTheView(t *testing.T) {
	if got, want := URL("/gpu/?a=1#/buffers?id=2", Token("x y")), "/gpu/?a=1&token=x+y#/buffers?id=2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
