// Search is a service that finds the stored embeddings most like a query, by cosine similarity. It keeps
// them on the device as halves, and has no kernel of its own. Before it listens, it checks the device against plain Go.
//
//	go run ./examples/search -dimensions 3
//	curl localhost:8080/items -d '{"items": [{"vector": [1, 0, 0], "tag": "red"}, {"vector": [0, 1, 1], "tag": "cyan"}]}'
//	curl localhost:8080/search -d '{"vector": [0, 0, 1], "k": 5, "tag": "cyan", "minScore": 0.5}'
//
// The items are lost when it ends. It has no accounts, so whoever can reach its address can add items and search.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
)

type settings struct {
	address          string
	dimensions, most int
	timeout          time.Duration
	checkOnly        bool
}

var defaults = settings{address: "127.0.0.1:8080", dimensions: 384, most: 1 << 20, timeout: 10 * time.Second}

func main() {
	log.SetFlags(0)
	s := defaults
	flag.StringVar(&s.address, "listen", s.address, "the address to listen on")
	flag.IntVar(&s.dimensions, "dimensions", s.dimensions, "the length of a vector")
	flag.IntVar(&s.most, "most", s.most, "the most items to hold")
	flag.DurationVar(&s.timeout, "timeout", s.timeout, "how long a search may take")
	flag.BoolVar(&s.checkOnly, "check", false, "check the device, and end")
	if flag.Parse(); flag.NArg() != 0 {
		log.Fatalf("search takes only flags, and got %q; see -help", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, s); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s settings) error {
	if s.dimensions < 1 || s.dimensions > 1<<16 || s.most < 1 || s.timeout <= 0 {
		return errors.New("-dimensions must be from 1 to 65536, and -most and -timeout above 0")
	}
	dev, err := compute.Open(ctx)
	if err != nil {
		return err
	}
	defer dev.Close()
	if err := check(ctx, dev, s.dimensions); err != nil {
		return err
	}
	if fmt.Printf("searches on %v agree with plain Go\n", dev); s.checkOnly {
		return nil
	}
	items, err := newIndex(dev, s.dimensions, min(s.most, math.MaxInt32/s.dimensions)) // an array has no more elements
	if err != nil {
		return err
	}
	defer items.close()
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return err
	}
	fmt.Printf("listening on http://%v\n", listener.Addr())
	return serve(ctx, listener, items, s.timeout)
}

// serve answers requests until the context ends, and then lets those under way finish.
func serve(ctx context.Context, listener net.Listener, items *index, timeout time.Duration) error {
	local := isLoopback(listener.Addr().String())
	server := &http.Server{Handler: routes(items, timeout, local), ReadTimeout: time.Minute, WriteTimeout: 2*time.Minute + timeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		return server.Shutdown(grace)
	}
}
