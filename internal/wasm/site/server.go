package site

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/internal/wasm/static"
	"github.com/tandem-gpu/tandem/internal/web/token"
)

// A Server is an http.Handler for a program's latest build, which [Server.Run]
// keeps current. It answers only requests that are addressed to loopback, so
// that another web site cannot read it by DNS rebinding.
type Server struct {
	program Program
	mux     *http.ServeMux
	done    chan struct{} // closed when Run ends

	mu      sync.Mutex // guards the fields below
	site    files
	public  []byte // the manifest for a page without the token
	status  status
	changed chan struct{} // closed and replaced when status changes
}

// A status is what open pages are told. They reload when Version differs from
// the one they loaded.
type status struct {
	Version  string `json:"version"`
	Building bool   `json:"building"`
	Error    string `json:"error"`
}

// unbuilt is the version of a site that has no main.wasm; page/loader.js knows it.
const unbuilt = "unbuilt"

// NewServer returns a server that shows a waiting page until its first build.
func NewServer(p Program) *Server {
	s := &Server{
		program: p,
		mux:     http.NewServeMux(),
		done:    make(chan struct{}),
		site:    ownFiles(),
		status:  status{Version: unbuilt, Building: true},
		changed: make(chan struct{}),
	}
	s.setManifest(p.Package, unbuilt)
	s.mux.HandleFunc("GET /_tandem/status", s.serveStatus)
	s.mux.HandleFunc("/", s.serveFile)
	return s
}

// Handle adds a handler beside the site, behind the same check of the Host header.
func (s *Server) Handle(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if static.Admit(w, r) {
		s.mux.ServeHTTP(w, r)
	}
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	site := s.site // A build replaces it whole.
	if r.URL.Path == "/"+manifestName && s.program.Token != "" && !token.In(r, s.program.Token) {
		site = files{manifestName: s.public}
	}
	s.mu.Unlock()
	static.Serve(w, r, site)
}

// serveStatus sends the status at once and at each change. The upgrader refuses
// pages of another origin.
func (s *Server) serveStatus(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has replied.
	}
	defer conn.Close()
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _, _ = conn.NextReader() // A page sends nothing until it closes.
	}()
	for {
		s.mu.Lock()
		current, changed := s.status, s.changed
		s.mu.Unlock()
		if conn.SetWriteDeadline(time.Now().Add(10*time.Second)) != nil || conn.WriteJSON(current) != nil {
			return
		}
		select {
		case <-changed:
		case <-gone:
			return
		case <-s.done:
			return
		}
	}
}

// hangUp ends the status connections, which an http.Server no longer tracks.
func (s *Server) hangUp() { close(s.done) }

func (s *Server) startBuild() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.announce(status{Version: s.status.Version, Building: true, Error: s.status.Error})
}

// finishBuild serves a new site. After a failure the last good one stays.
func (s *Server) finishBuild(name string, site files, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.announce(status{Version: s.status.Version, Error: err.Error()})
		return
	}
	site[manifestName] = s.program.manifest(name, "") // Arguments are part of the version.
	version := site.version()
	s.site = site
	s.setManifest(name, version)
	s.announce(status{Version: version})
}

// setManifest needs s.mu.
func (s *Server) setManifest(name, version string) {
	public := s.program
	public.Env = maps.Clone(public.Env)
	delete(public.Env, hubSetting)
	s.site[manifestName], s.public = s.program.manifest(name, version), public.manifest(name, version)
}

// announce needs s.mu.
func (s *Server) announce(next status) {
	s.status = next
	close(s.changed)
	s.changed = make(chan struct{})
}
