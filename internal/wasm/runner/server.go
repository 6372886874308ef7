package runner

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"io/fs"
	"net"
	"net/http"
	"time"
)

//go:embed page
var pageFiles embed.FS

// serve starts the page's server on loopback, and returns the page's address.
// Everything lies under a secret path that only the browser is told, which keeps
// out other users of the machine and other web sites alike.
func serve(binary, script []byte, p process, files *fileSystem) (string, *http.Server, error) {
	description, err := json.Marshal(p)
	if err != nil {
		return "", nil, err
	}
	page, err := fs.Sub(pageFiles, "page")
	if err != nil {
		return "", nil, err
	}
	secret := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.Handle("GET "+secret+"/", isolated(http.StripPrefix(secret, http.FileServerFS(page))))
	mux.Handle("GET "+secret+"/main.wasm", content("application/wasm", binary))
	mux.Handle("GET "+secret+"/wasm_exec.js", content("text/javascript", script))
	mux.Handle("GET "+secret+"/process.json", content("application/json", description))
	mux.Handle("POST "+secret+"/fs", files)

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
// of 5 µs instead of 100.
func isolated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Embedder-Policy", "credentialless")
		next.ServeHTTP(w, r)
	})
}
