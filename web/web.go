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
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"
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

// Token sets the secret that admits viewers who are not on loopback, and
// programs that join a hub. They add it to the URL as ?token=. The default is
// the environment variable TANDEM_DASH_TOKEN. With neither, [Serve] makes one
// up where it needs one, and [Handler] admits only viewers on loopback.
func Token(token string) Option { return func(c *config) { c.token = token } }

// Hub shows the programs that [Join] the dashboard, in place of this process.
func Hub() Option { return func(c *config) { c.hub = true } }

// Record collects events from now on, with or without a viewer, so that a page
// opened later shows the latest of them. The program pays as if it were watched.
func Record() Option { return func(c *config) { c.record = true } }

func configure(options []Option) config {
	c := config{addr: "127.0.0.1:0", token: os.Getenv("TANDEM_DASH_TOKEN")}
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
func Handler(options ...Option) http.Handler {
	return newHandler(context.Background(), configure(options))
}

// Serve serves the dashboard in the background until ctx ends, and returns the
// URL to open. The URL holds the token if one is needed.
func Serve(ctx context.Context, options ...Option) (string, error) {
	c := configure(options)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.addr)
	if err != nil {
		return "", fmt.Errorf("cannot serve the dashboard: %w; give a free host:port, or port 0 for any", err)
	}
	addr := listener.Addr().(*net.TCPAddr)
	page := url.URL{Scheme: "http", Host: reachable(addr), Path: "/"}
	if c.hub || !addr.IP.IsLoopback() {
		if c.token == "" {
			c.token = rand.Text()
		}
		page.RawQuery = url.Values{"token": {c.token}}.Encode()
	}
	server := &http.Server{Handler: newHandler(ctx, c), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it returns once closed, below
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return page.String(), nil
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
