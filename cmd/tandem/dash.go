package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/token"
	"github.com/tandem-gpu/tandem/web"
)

func dashCommand() *cobra.Command {
	var addr string
	var record bool
	cmd := &cobra.Command{
		Use:   "dash",
		Short: "Serve a dashboard that other programs join",
		Long: `Serve the dashboard as a hub. Programs that cannot listen, such as wasm in a
browser, join it and show side by side, with their buffers, kernels and timings.

Viewing and joining need the token in the printed URL. It is TANDEM_DASH_TOKEN if
that is set. Otherwise it is made once and kept in your cache folder, so that
programs and pages find the hub again after a restart.`,
		Example: `  tandem dash
  tandem dash --addr 127.0.0.1:9000 --record`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, port, err := net.SplitHostPort(addr)
			if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
				return usagef("--addr takes HOST:PORT, such as 127.0.0.1:7070, and got %q", addr)
			}
			options := []web.Option{web.Hub(), web.Addr(addr), web.Token(token.ForHub())}
			if record {
				options = append(options, web.Record())
			}
			url, err := web.Serve(cmd.Context(), options...)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Dashboard: %s (Ctrl-C stops)\nA program joins with web.Join(ctx, URL), or in wasm with dash.Join(URL).\n", url)
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:7070", "the `host:port` to listen on; port 0 takes any free one")
	cmd.Flags().BoolVar(&record, "record", false, "collect events even while no page is open")
	return cmd
}

// recordDashboard serves this process's dashboard, collecting from now on. The page opens
// too late to ask for a capture, so the job's last step is captured, and its first in case
// it fails before that. The function it returns prints the URL, and waits until the user interrupts.
func recordDashboard(ctx context.Context, job *runner.Job, w io.Writer) (show func(), err error) {
	job.BeforeStep = func(step int) {
		if step != 1 && step != job.Steps {
			return
		}
		for _, device := range inspect.Devices() {
			for _, kernel := range device.Snapshot().Kernels {
				_ = device.Capture(kernel.ID, true) // Only a kernel that is gone refuses.
			}
		}
	}
	url, err := web.Serve(ctx, web.Record())
	return func() {
		for _, device := range inspect.Devices() {
			device.Finish()
		}
		fmt.Fprintf(w, "Dashboard: %s (Ctrl-C stops)\n", url)
		<-ctx.Done()
	}, err
}
