package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/internal/wasm/site"
	"github.com/tandem-gpu/tandem/internal/web/token"
	"github.com/tandem-gpu/tandem/web"
)

func serveCommand() *cobra.Command {
	var page pageFlags
	var port uint16
	cmd := &cobra.Command{
		Use:   "serve [PACKAGE] [-- ARG...]",
		Short: "Run a Go program in your browser, and reload it as you edit",
		Long: `Build a Go main package, by default the current folder, for the browser and serve
it on loopback, in a page that shows its output, panics and build errors. A change
to a Go file, or to a shader or other file that it embeds, rebuilds it and reloads
the page. Opened with the token in the printed URL, the page links to a dashboard
of the program's devices, buffers and timings.

The files of a folder "static" in the package are served too. An index.html there
replaces the default page.`,
		Example: `  tandem serve .
  tandem serve . --port 9000 --env TANDEM_DEVICE=cpu`,
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := page.program(cmd, args)
			if err != nil {
				return err
			}
			listener, err := listenOnLoopback(port, cmd.Flags().Changed("port"))
			if err != nil {
				return err
			}
			program.Token = token.ForListener(listener)
			return serveProgram(cmd, listener, serverWithHub(program), web.URL("/", web.Token(program.Token)))
		},
	}
	page.addTo(cmd)
	cmd.Flags().Uint16VarP(&port, "port", "p", 8080, "the `port` on 127.0.0.1; 0 takes any free one")
	return cmd
}

// hubPath is where the dashboard is, beside the program's page.
const hubPath = "/_tandem/dash/"

// serverWithHub serves the program and a dashboard, which the program joins
// unless --env names another hub or none.
func serverWithHub(program site.Program) *site.Server {
	if _, chosen := program.Env["TANDEM_DASH"]; chosen {
		return site.NewServer(program)
	}
	secret := web.Token(program.Token)
	program.Env["TANDEM_DASH"] = web.URL(hubPath, secret)
	server := site.NewServer(program)
	server.Handle(hubPath, web.Handler(web.Hub(), secret))
	return server
}

// listenOnLoopback takes any free port if port is busy, unless the user chose it.
func listenOnLoopback(port uint16, chosen bool) (net.Listener, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	switch {
	case err == nil:
		return listener, nil
	case chosen:
		return nil, fmt.Errorf("%w; choose another --port, or 0 for any free one", err)
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

func servePages(listener net.Listener, handler http.Handler) *http.Server {
	pages := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = pages.Serve(listener) }() // It ends with an error when closed.
	return pages
}

func sayServing(cmd *cobra.Command, listener net.Listener, page string) {
	fmt.Fprintf(cmd.OutOrStdout(), "Serving http://%s%s (Ctrl-C stops)\n", listener.Addr(), page)
}

func serveProgram(cmd *cobra.Command, listener net.Listener, server *site.Server, page string) error {
	defer servePages(listener, server).Close()
	return server.Run(cmd.Context(), func() { sayServing(cmd, listener, page) }, func(err error) {
		now := time.Now().Format(time.TimeOnly)
		if err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s the build failed:\n%v\n", now, err)
		} else {
			fmt.Fprintln(cmd.OutOrStdout(), now, "built")
		}
	})
}
