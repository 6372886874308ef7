package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/tandem-gpu/tandem/web"
)

func ExampleServe() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop() // ends the dashboard

	url, err := web.Serve(ctx)
	if err != nil {
		panic(err)
	}
	// Open the URL in a browser. It shows every device that the program opens.
	fmt.Println(strings.HasPrefix(url, "http://127.0.0.1:"))
	// Output: true
}

func ExampleHandler() {
	mux := http.NewServeMux()
	mux.Handle("/debug/gpu/", web.Handler())
	mux.Handle("/metrics/gpu", web.Metrics())

	for _, path := range []string{"/debug/gpu/", "/metrics/gpu"} {
		reply := httptest.NewRecorder()
		mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		fmt.Println(path, reply.Code, reply.Header().Get("Content-Type"))
	}
	// Output:
	// /debug/gpu/ 200 text/html; charset=utf-8
	// /metrics/gpu 200 text/plain; version=0.0.4; charset=utf-8
}

func ExampleURL() {
	secret := web.Token("example") // without it, Handler and URL agree on one that they make
	http.NewServeMux().Handle("/debug/gpu/", web.Handler(secret))
	fmt.Println(web.URL("http://localhost:8080/debug/gpu/", secret))
	// Output: http://localhost:8080/debug/gpu/?token=example
}

func ExampleJoin() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	hub, err := web.Serve(ctx, web.Hub()) // or the URL that `tandem dash` prints
	if err != nil {
		panic(err)
	}

	leave, err := web.Join(ctx, hub)
	if err != nil {
		panic(err)
	}
	defer leave()
	fmt.Println("joined")
	// Output: joined
}
