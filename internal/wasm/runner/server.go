package runner

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/tandem-gpu/tandem/internal/pagescript"
)

//go:embed page
var pageFiles embed.FS

// A site is what the page loads, and what it calls.
type site struct {
	binary, script []byte // the program, and Go's wasm_exec.js
	policy         string
	process        process
	files          *fileSystem
	reports        http.Handler // or nil
}

// serve starts the page's server on loopback, and returns the page's address.
// Everything lies under a secret path that only the browser is told, which keeps
// out other users of the machine and other web sites alike.
func serve(s site) (string, *http.Server, error) {
	description, err := json.Marshal(s.process)
	if err != nil {
		return "", nil, err
	}
	page, err := fs.Sub(pageFiles, "page")
	if err != nil {
		return "", nil, err
	}
	secret := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.Handle("GET "+secret+"/", isolated(s.policy, http.StripPrefix(secret, http.FileServerFS(page))))
	mux.Handle("GET "+secret+"/main.wasm", content("application/wasm", s.binary))
	mux.Handle("GET "+secret+"/wasm_exec.js", content("text/javascript", s.script))
	mux.Handle("GET "+secret+"/"+pagescript.File, content("text/javascript", pagescript.Module(s.binary)))
	mux.Handle("GET "+secret+"/process.json", content("application/json", description))
	mux.Handle("POST "+secret+"/fs", s.files)
	if s.reports != nil {
		mux.Handle("GET "+secret+"/reports", s.reports)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It ends with an error when closed.
	return "http://" + listener.Addr().String() + secret + "/", server, nil
}

func content(mediaType string, data []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(data) // The page reports a broken download.
	})
}

// isolated makes the page cross-origin isolated, which gives benchmarks a clock
// of 5 µs instead of 100, and gives it its policy.
func isolated(policy string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Embedder-Policy", "credentialless")
		if policy != "" {
			w.Header().Set("Content-Security-Policy", policy)
		}
		next.ServeHTTP(w, r)
	})
}
