// Package web is the dashboard: a live view, in a browser, of a program's
// devices, buffers, kernels and timings. One line serves it:
//
//	url, err := web.Serve(ctx)
//
// Importing the package starts nothing, and devices collect nothing until a
// page is open. It is the last step of the data flow: it reads package inspect,
// in this process or, as a hub, in the programs that join it.
package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-gpu/tandem/internal/web/token"
)

// Option changes how the dashboard is served.
type Option func(*config)

type config struct {
	addr   string
	token  string
	hub    bool
	record bool
}

// Addr makes [Serve] listen on host:port, in place of a free loopback port.
func Addr(addr string) Option { return func(c *config) { c.addr = addr } }

// Token chooses the secret that admits viewers, and programs that join a hub. They
// add it to the URL as ?token=. The default is the environment variable
// TANDEM_DASH_TOKEN. With neither, the token is made from a secret in the user's
// cache folder, so that it is the same when the program starts again.
func Token(secret string) Option { return func(c *config) { c.token = secret } }

// Hub shows the programs that [Join] the dashboard, in place of this process.
func Hub() Option { return func(c *config) { c.hub = true } }

// Record collects events from now on, with or without a viewer, so that a page
// opened later shows the latest of them. The program pays as if it were watched.
func Record() Option { return func(c *config) { c.record = true } }

func configure(options []Option) config {
	c := config{addr: "127.0.0.1:0", token: os.Getenv(token.Variable)}
	for _, option := range options {
		if option != nil {
			option(&c)
		}
	}
	return c
}

// Handler returns the dashboard, to be mounted under any prefix:
//
//	mux.Handle("/debug/gpu/", web.Handler())
//
// Its page shows data only if opened with the token: see [URL]. Unless the program
// chose the token, opening the page without it makes the handler log the whole
// address, through package log.
func Handler(options ...Option) http.Handler {
	c := configure(options)
	h := newHandler(context.Background(), c, c.mountedToken())
	h.announces = c.token == ""
	return h
}

// URL adds the token to the address at which a [Handler] is mounted. Give it the
// same options. The address may be a path alone.
//
//	log.Println(web.URL("http://localhost:8080/debug/gpu/"))
func URL(address string, options ...Option) string {
	return withToken(address, configure(options).mountedToken())
}

func (c config) mountedToken() string {
	if c.token != "" {
		return c.token
	}
	return token.ForProgram(executableName())
}

func withToken(address, secret string) string {
	address, view, hasView := strings.Cut(address, "#")
	if strings.Contains(address, "?") {
		address += "&"
	} else {
		address += "?"
	}
	if address += "token=" + url.QueryEscape(secret); hasView {
		address += "#" + view
	}
	return address
}

// Serve serves the dashboard in the background until ctx ends, and returns the
// URL to open, which holds the token.
func Serve(ctx context.Context, options ...Option) (string, error) {
	c := configure(options)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.addr)
	if err != nil {
		return "", fmt.Errorf("cannot serve the dashboard: %w; give a free host:port, or port 0 for any", err)
	}
	if c.token == "" {
		c.token = token.ForListener(listener)
	}
	page := url.URL{Scheme: "http", Host: reachable(listener.Addr().(*net.TCPAddr)), Path: "/"}
	server := &http.Server{Handler: newHandler(ctx, c, c.token), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it returns once closed, below
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return withToken(page.String(), c.token), nil
}

// reachable names addr so that a browser can use it: a listener on all
// interfaces goes by the machine's name.
func reachable(addr *net.TCPAddr) string {
	if !addr.IP.IsUnspecified() {
		return addr.String()
	}
	host, err := os.Hostname()
	if err != nil {
		host = "localhost"
	}
	return net.JoinHostPort(host, strconv.Itoa(addr.Port))
}
