package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/internal/wasm/play"
)

// playPort differs from that of serve because the browser keeps edits by address,
// so the playground should get the same port each time.
const playPort = 8484

func playCommand() *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "play",
		Short: "Edit and run shaders in your browser, starting from a gallery",
		Long: `Serve the playground on loopback. It shows a shader's WGSL and errors as you type,
runs it on the browser's WebGPU, and shows its buffers and images. The browser
keeps your shaders, for each port apart.

Unless this command came from a release archive, its first start builds the
playground's WebAssembly with the go command, and caches it.`,
		Example: "  tandem play",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := listenOnLoopback(port, cmd.Flags().Changed("port"))
			if err != nil {
				return err
			}
			defer listener.Close()
			handler, err := play.Handler(cmd.Context(), func() {
				fmt.Fprintln(cmd.OutOrStdout(), "Building the playground; the next start will not need to.")
			})
			if err != nil {
				return err
			}
			defer servePages(listener, handler).Close()
			sayServing(cmd, listener, "/")
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().Uint16VarP(&port, "port", "p", playPort, "the `port` on 127.0.0.1; 0 takes any free one")
	return cmd
}
